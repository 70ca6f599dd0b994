"""What is known of NLM's publication types by their names."""

# Publishers give these themselves. Any other is missing from a citation until NLM has indexed it.
FROM_PUBLISHERS = frozenset({"Editorial", "Letter", "News", "Published Erratum", "Review"})
# Nearly every citation is a Journal Article, and the others are facts that no text shows.
_NEVER_SUGGESTED = frozenset(
    {"Journal Article", "English Abstract", "Retracted Publication", "Duplicate Publication", "Preprint"}
)
_FUNDING = "Research Support"


def is_suggested(name: str) -> bool:
    return name not in _NEVER_SUGGESTED and not name.startswith(_FUNDING)

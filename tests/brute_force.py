"""Phrase counts the slow and obvious way, sharing no code with the product."""

import re
from collections import Counter

from hypothesis import strategies as st

STOP_WORDS = ["of", "the", "a", "was"]
_WORDS = ["cell", "Cell", "β1", "wall", "1", "2", "12", "of", "the", "a", "A", "was", "s"]
_GAPS = [" "] * 8 + ["-", "  ", ", ", " - ", "'", ".", "\n", " ("]
TEXTS = st.lists(st.tuples(st.sampled_from(_WORDS), st.sampled_from(_GAPS)), max_size=14).map(
    lambda pairs: "".join(map("".join, pairs))
)


def _tagged(text):
    """Each word with a letter for its role: content, link, stop, capital letter or possessive; | for a break."""
    tagged = []
    for gap, word in re.findall(r"(\W*)(\w+)", text):
        role = "l" if word in ("of", "the") else "x" if word.lower() in STOP_WORDS else "c"
        if gap == "'" and word == "s" and tagged:
            role = "p"
        elif gap != "-" and gap.strip(" "):
            tagged.append(("|", ""))
        if word == "A" and tagged and tagged[-1][0] in "cp":
            role = "A"
        tagged.append((role, word.lower()))
    return tagged


def _occurrences(text, paper):
    tagged = _tagged(text)
    roles = "".join(role for role, _ in tagged) + "|"
    for start in range(len(tagged)):
        for stop in range(start + 1, min(start + (3 if paper else 6), len(tagged)) + 1):
            shape = roles[start].replace("p", "c") + roles[start + 1 : stop]
            if re.fullmatch("c+" if paper else "[cA]([clAp]*[cA])?", shape) and shape.count("l") <= 2:
                spelled = "".join(("'" if role == "p" else " ") + word for role, word in tagged[start:stop])[1:]
                yield spelled, roles[stop] != "c" or shape[-1] == "A"


class Recount:
    """Gives any phrase's documents, occurrences, ends and co-occurrences."""

    def __init__(self, documents, paper=False):
        found = [[pair for text in document for pair in _occurrences(text or "", paper)] for document in documents]
        self.held = [{phrase for phrase, _ in pairs} for pairs in found]
        self.seen = Counter(pair for pairs in found for pair in pairs)
        self.phrases = {phrase for phrase, _ in self.seen if " " in phrase and not phrase.startswith("a ")}

    def __getitem__(self, phrase):
        first, rest = re.fullmatch(r"(\w+)(?:'s| of\b| the\b)* (.*)", phrase).groups()
        return (
            sum(phrase in held for held in self.held),
            self.seen[phrase, False] + self.seen[phrase, True],
            self.seen[phrase, True],
            sum({first, rest} <= held for held in self.held),
        )

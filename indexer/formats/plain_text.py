"""A plain text: where its title ends, and whether it is one text at all."""

import re
from collections import Counter

from indexer import identifiers
from indexer.errors import InputError
from indexer.formats.records import Record, Text

INLINE_MARKUP = "i", "b", "p", "sub", "sup", "em"  # a text may begin with it
_LONGEST_TITLE, _NARROWEST_PAGE, _WIDEST_PAGE = 300, 40, 200  # characters
_LABEL = re.compile(r"(?:(?P<abstract>abstract|summary|background|introduction)|title)[ \t]*(?::|\.?\n|\.?$)", re.I)
_UNFINISHED = re.compile(r"(?:[-,;:(]|\b(?:a|an|the|of|in|on|at|to|by|for|from|with|and|or|is|are|was|were|that))$")
_SENTENCE_END = re.compile(r"[a-z]{3}\.(?:\s+[A-Z]|$)")
# What begins a line in exports that we do not read: a name with a colon or alone, or a short tag.
_FIELD_LABEL = re.compile(
    r"^[ \t]*(?:((?i:title|abstract|authors?|author names|source|journal|doi|pmid))(?:\(s\))?[ \t]*(?:[:=\t]|\r?$)"
    r"|(TI|T1|AB|N2|AU|A1|SO|%[TXA])(?: ?[:-]| +- | (?=[A-Z])))",
    re.M,
)
_NAMES_A_RECORD = {"title", "ti", "t1", "%t", "pmid"}
_REFERENCE = re.compile(r"\((?:19|20)\d\d[a-z]?\)|\b(?:19|20)\d\d\b[^;]{0,12};\s?\d")
_LONGEST_REFERENCE = 1000  # characters
_FEWEST_REFERENCES, _SHARE_OF_REFERENCES = 3, 0.8  # among the lines of a list of references


def record(content: str) -> Record:
    text = from_plain(content)
    return Record(title=text.title, abstract=text.abstract, verbatim=content)


def refuse_records(content: str) -> None:
    """Read as one text, several records would get one blend of headings."""
    labels = Counter((name or tag).lower() for name, tag in _FIELD_LABEL.findall(content))
    repeated = {label for label, count in labels.items() if count > 1}
    lines = [line for line in content.splitlines() if line.strip()]
    references = sum(map(_is_reference, lines))
    if (repeated & _NAMES_A_RECORD and len(labels) > 1) or {"abstract", "source"} <= repeated:
        seems = f"several records with the fields {', '.join(sorted(repeated))}, in a layout that we do not know"
    elif references >= _FEWEST_REFERENCES and references > _SHARE_OF_REFERENCES * len(lines):
        seems = "a list of references"
    else:
        return
    raise InputError(f"this seems to be {seems}; export them as RIS, PubMed's format or CSV")


def _is_reference(line: str) -> bool:
    return len(line) < _LONGEST_REFERENCE and bool(_REFERENCE.search(line) or identifiers.doi(line))


def from_plain(content: str) -> Text:
    """The first lines are the title if they stand apart from the rest, and so is a whole text of a title's length."""
    content = content.replace("\0", " ").replace("\r\n", "\n").replace("\r", "\n").strip()
    if label := _LABEL.match(content):
        content = content[label.end() :].strip() or content
        if label["abstract"]:
            return Text(None, content)
    lines = content.split("\n")
    ends = (n for n in range(1, len(lines)) if _ends_title(lines[n - 1].strip(), lines[n : n + 2]))
    size = next(ends, len(lines))
    title = "\n".join(lines[:size]).strip()
    if len(title) > _LONGEST_TITLE or (size > 1 and _SENTENCE_END.search(title)):
        return Text(None, content)
    return Text(title, "\n".join(lines[size:]).strip() or None)


def _ends_title(line: str, rest: list[str]) -> bool:
    """Whether the line end after this line is the writer's, and not that of a page too narrow for the sentence."""
    following = rest[0].strip()
    if not following or line.endswith((".", "?", "!")) or _LABEL.match(following) or len(following) > _WIDEST_PAGE:
        return True
    if following[0].islower() or _UNFINISHED.search(line):
        return False
    # A capital may begin the body, or go on with a title, whose last line is short and ends no sentence.
    is_last = len(rest) == 1 or not rest[1].strip()
    looks_wrapped = len(line) > max(len(following), _NARROWEST_PAGE)
    return not (is_last and looks_wrapped and not following.endswith("."))

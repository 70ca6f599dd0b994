"""MEDLINE's ways of writing titles, abstracts, dates and identifiers, whatever the file format."""

import re
from collections.abc import Iterable

from indexer.errors import InputError
from indexer.formats.records import Citation

_PLACEHOLDER = re.compile(r"\[?(not available|no title available|in process citation)\.?\]?\.?", re.I)
_TRANSLATED = re.compile(r"\[((?:[^\[\]]++|\[[^\[\]]*\])*)\](\.?)")
_TRUNCATED = re.compile(r"\s*\(ABSTRACT TRUNCATED(?: AT \d+ WORDS)?\)")
_NOTICE = re.compile(
    r"(publisher: )?abstracts? (in \w+ )?(is |are )?available (in \w+ )?from (the )?publisher\.?", re.I
)
_ENGLISH = "eng", "en", "english"
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_ORCID = re.compile(r"(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dX])")
_RETRACTED_TYPE = "Retracted Publication"
_MOST_DIGITS = 18  # that a bigint always holds
MAX_KEY_CHARACTERS = 500  # of an identifier or a heading's name; an entry in an index holds about 2,700 bytes

Section = tuple[str | None, str | None, str | None]  # label, category and text


def title(written: str | None) -> str | None:
    if not written or _PLACEHOLDER.fullmatch(written):
        return None
    if translated := _TRANSLATED.fullmatch(written):
        inner = translated[1].removesuffix("(author's transl)").strip()
        return inner + ("" if inner.endswith((".", "?", "!")) else translated[2]) or None
    return written


def set_abstract(citation: Citation, sections: Iterable[Section]) -> None:
    lines, labels, is_labelled = [], [], False
    for label, category, text in sections:
        if text and "(ABSTRACT TRUNCATED" in text:
            text = _TRUNCATED.sub("", text)
        if text and not _NOTICE.fullmatch(text):
            lines.append(text)
            labels.append((label, category))
            is_labelled |= bool(label)
    citation.abstract = "\n".join(lines) or None
    if is_labelled:
        citation.section_labels = [{"label": label, "category": category} for label, category in labels]


def is_english(language: str | None) -> bool:
    """NLM's DTD takes an abstract for English unless it says otherwise."""
    return not language or language.lower() in _ENGLISH


def add_foreign_abstract(citation: Citation, language: str | None, sections: Iterable[Section]) -> None:
    lines = [
        f"{label}: {text}" if label else text for label, _, text in sections if text and not _NOTICE.fullmatch(text)
    ]
    if lines:
        citation.other_abstracts = [*(citation.other_abstracts or []), {"language": language, "text": "\n".join(lines)}]


def year(date: str | None) -> int | None:
    found = _YEAR.search(date or "")
    return int(found[0]) if found else None


def orcid(written: str | None) -> str | None:
    found = _ORCID.search(written or "")
    return "-".join(found.groups()) if found else None


def pmid(written: str | None) -> int | None:
    """In a field of NLM's, which holds nothing but the number."""
    digits = (written or "").strip()
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= _MOST_DIGITS else None


def required_pmid(written: str | None) -> int:
    number = pmid(written)
    if number is None:
        raise InputError(f"a record's PMID is {repr(written[:40]) if written else 'missing'}, not a number")
    return number


def is_retracted(citation: Citation) -> bool:
    if _RETRACTED_TYPE in citation.publication_types:
        return True
    return citation.links is not None and any(link["type"] == "RetractionIn" for link in citation.links)

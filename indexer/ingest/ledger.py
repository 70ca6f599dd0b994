"""The places of NLM's files in its distribution."""

import re

_NLM_NAME = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4,5})\.xml(?:\.gz)?")
_YEAR = 100_000


def sequence(name: str) -> int | None:
    """2601335 for pubmed26n1335.xml.gz; None for a name that is not NLM's."""
    found = _NLM_NAME.fullmatch(name)
    return int(found[1]) * _YEAR + int(found[2]) if found else None


def year_of(place: int) -> int:
    return place // _YEAR


def first_of_year(place: int) -> int:
    return year_of(place) * _YEAR + 1


def name_of(place: int) -> str:
    return f"pubmed{year_of(place):02}n{place % _YEAR:04}.xml.gz"

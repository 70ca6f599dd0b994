"""The kinds of record in MeSH."""

from enum import StrEnum


class Kind(StrEnum):
    DESCRIPTOR = "descriptor"
    QUALIFIER = "qualifier"
    CONCEPT = "concept"  # a supplementary one

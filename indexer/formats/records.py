"""What the readers produce. The parts of a citation are Structs, which are built five times as fast as named tuples."""

from dataclasses import dataclass, field
from datetime import date

from msgspec import Struct


class Qualifier(Struct):
    ui: str | None
    name: str
    major: bool


class Heading(Struct):
    ui: str | None
    name: str
    major: bool  # the descriptor's own flag
    qualifiers: list[Qualifier]


class Author(Struct):
    last_name: str | None = None
    fore_name: str | None = None
    initials: str | None = None
    collective_name: str | None = None
    orcid: str | None = None
    affiliations: str | None = None  # a line each


class Reference(Struct):
    cited_pmid: int | None
    cited_doi: str | None
    citation: str | None


Entry = dict[str, str | int | bool | None]  # of a list that is stored as JSON
Entries = list[Entry]


class Citation(Struct):
    """The fields up to `mesh_date` are the columns of the same names."""

    pmid: int
    version: int = 1
    title: str | None = None
    abstract: str | None = None
    original_title: str | None = None
    journal: str | None = None
    journal_abbreviation: str | None = None
    journal_id: str | None = None
    issn_print: str | None = None
    issn_electronic: str | None = None
    issn_linking: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    year: int | None = None
    publication_date: str | None = None
    electronic_date: date | None = None
    entry_date: date | None = None
    completed_date: date | None = None
    revised_date: date | None = None
    doi: str | None = None
    pmcid: str | None = None
    status: str | None = None
    indexing_method: str | None = None
    retracted: bool = False
    languages: list[str] = []
    publication_types: list[str] = []
    copyright: str | None = None
    section_labels: Entries | None = None
    keywords: Entries | None = None
    substances: Entries | None = None
    grants: Entries | None = None
    links: Entries | None = None
    other_abstracts: Entries | None = None
    listed_date: date | None = None
    mesh_date: date | None = None
    headings: list[Heading] = []
    authors: list[Author] = []
    references: list[Reference] = []


class Deletion(Struct):
    pmid: int
    version: int


@dataclass(slots=True)
class MeshRecord:
    ui: str
    name: str
    mesh_class: int | None
    note: str | None
    entry_terms: list[str]
    tree_numbers: list[str]
    qualifiers: dict[str, str]  # the allowed ones: name by UI
    mapped_to: list[str]
    actions: list[str] | None  # pharmacological


@dataclass(frozen=True, slots=True)
class Text:
    """Something to suggest headings for. With `pmid`, that stored citation is not taken as its neighbour."""

    title: str | None = None
    abstract: str | None = None
    id: str | None = None
    journal: str | None = None
    pmid: int | None = None
    year: int | None = None


@dataclass(slots=True)
class Record:
    """A work as a user's file describes it. Identifiers and years are as they are written there."""

    id: str | None = None
    title: str | None = None
    abstract: str | None = None
    year: str | None = None
    pmid: str | None = None
    doi: str | None = None
    pmcid: str | None = None
    issn: str | None = None  # any number of them
    first_year: str | None = None
    last_year: str | None = None
    author: str | None = None  # the first; others may follow
    journal: str | None = None
    form: str | None = None  # such as book, thesis or article
    language: str | None = None
    other_titles: str | None = None  # this and the next three have a line for each
    series: str | None = None
    subjects: str | None = None  # other than MeSH, with -- before each subdivision
    class_numbers: str | None = None
    embargo: str | None = None  # this and the next as in KBART
    coverage_depth: str | None = None
    serial: bool = False
    headings: Entries = field(default_factory=list)
    place: int = 0  # its row or line in the file
    verbatim: str | None = None  # the whole of a plain text, exactly as it is

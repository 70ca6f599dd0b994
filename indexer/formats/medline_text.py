"""MEDLINE text, which PubMed saves as .nbib or .txt."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime

from indexer import identifiers
from indexer.formats import conventions
from indexer.formats.records import Author, Citation, Entries, Entry, Heading, Qualifier
from indexer.formats.tagged import Fields, Style

MEDLINE_STYLE = Style(
    r"([A-Z]{2,4})\s*[-–](?:\s|$)",
    "PMID",
    "TI BTI TT",
    wrap=6,
    tag_in_wrap=r"([A-Z]{2} |FAU|LID|AID|OWN|JID) - |(PMID|STAT|DCOM)- ",
)
_SUFFIX = re.compile(r",? (Jr|Sr|[2-9](?:nd|rd|th))\.?$")
_LABEL = re.compile(r"(?:^|(?<=[.?!)] ))([A-Z]{3,}(?:[ ,/&-]{1,3}[A-Z]+){0,7}): ")
_AGENCY_ACRONYM = re.compile(r"[A-Z_]{2,6}")
LINKS = {
    "RIN": "RetractionIn", "ROF": "RetractionOf", "EIN": "ErratumIn", "EFR": "ErratumFor", "CIN": "CommentIn", "CON": "CommentOn",
    "UIN": "UpdateIn", "UOF": "UpdateOf", "ECI": "ExpressionOfConcernIn", "ECF": "ExpressionOfConcernFor",
}  # fmt: skip
TEXT_TAGS = {
    "journal_abbreviation": "TA", "journal_id": "JID", "volume": "VI", "issue": "IP", "pages": "PG",
    "publication_date": "DP", "pmcid": "PMC", "status": "STAT", "copyright": "CI",
}  # fmt: skip
DATE_TAGS = {
    "electronic_date": "DEP", "listed_date": "EDAT", "mesh_date": "MHDA", "completed_date": "DCOM", "revised_date": "LR",
}  # fmt: skip


def citation(fields: Fields) -> Citation:
    values = defaultdict(list)
    for tag, value in fields:
        if value:
            values[tag].append(value)

    def first(*tags: str) -> str | None:
        return next((value for tag in tags for value in values[tag]), None)

    record = Citation(conventions.required_pmid(first("PMID")))
    for column, tag in TEXT_TAGS.items():
        setattr(record, column, first(tag))
    for column, tag in DATE_TAGS.items():
        setattr(record, column, _date(first(tag)))
    record.entry_date = _date(first("CRDT", "EDAT"))
    for issn in values["IS"]:
        kind = "electronic" if "Electronic" in issn else "linking" if "Linking" in issn else "print"
        setattr(record, f"issn_{kind}", issn.split()[0])
    record.original_title = conventions.title(first("TT"))
    record.title = conventions.title(first("TI", "BTI")) or record.original_title
    _read_abstracts(record, first("AB"), _other_abstracts(fields) if values["OAB"] else [])
    record.journal, record.year = first("JT", "BTI"), conventions.year(record.publication_date)
    record.doi = identifiers.doi(
        next((value for value in values["LID"] + values["AID"] if value.endswith("[doi]")), None)
    )
    record.languages, record.publication_types = values["LA"], values["PT"]
    record.keywords = [
        {"keyword": word.lstrip("*"), "major": word[0] == "*", "owner": first("OTO")} for word in values["OT"]
    ] or None
    record.substances = [entry for value in values["RN"] for entry in _substance(value)] or None
    record.grants = list(map(_grant, values["GR"])) or None
    record.links = [_link(kind, value) for tag, kind in LINKS.items() for value in values[tag]] or None
    record.retracted = conventions.is_retracted(record)
    record.authors = _authors(fields, full_names=bool(values["FAU"]))
    record.headings = [heading for value in values["MH"] if (heading := _heading(value)).name]
    return record


def _read_abstracts(record: Citation, abstract: str | None, others: list[tuple[str, str | None]]) -> None:
    conventions.set_abstract(record, sections(abstract or ""))
    for text, language in others:
        if not conventions.is_english(language):
            conventions.add_foreign_abstract(record, language, sections(text.removeprefix("Publisher: ")))
        elif not record.abstract:
            conventions.set_abstract(record, sections(text))


def _other_abstracts(fields: Fields) -> list[tuple[str, str | None]]:
    """Each with the language that follows it, if one does."""
    others: list[tuple[str, str | None]] = []
    for tag, value in fields:
        if tag == "OAB":
            others.append((value, None))
        elif tag == "OABL" and others:
            others[-1] = others[-1][0], value
    return others


def sections(abstract: str) -> list[tuple[str | None, None, str]]:
    """An abstract whose labels are written into it, as "METHODS: "."""
    parts = _LABEL.split(abstract) if _LABEL.match(abstract) else []
    labels, texts = parts[1::2], parts[2::2]
    if len(labels) < 2:  # one label alone is more likely an acronym
        return [(None, None, abstract)]
    return [(label, None, text.strip()) for label, text in zip(labels, texts, strict=True)]


def _date(written: str | None) -> date | None:
    with suppress(ValueError):
        return datetime.strptime((written or "").replace("/", "")[:8], "%Y%m%d").date()
    return None


def _heading(written: str) -> Heading:
    descriptor, *qualifiers = (
        Qualifier(None, part.strip("* "), part.lstrip().startswith("*")) for part in written.split("/")
    )
    return Heading(None, descriptor.name, descriptor.major, [qualifier for qualifier in qualifiers if qualifier.name])


def _substance(written: str) -> Entries:
    number, _, name = written.partition(" (")
    return [{"ui": None, "name": name.removesuffix(")"), "type": "Chemical", "registry_number": number}] if name else []


def _grant(written: str) -> Entry:
    """Written as number/acronym/agency/country. The first two may be missing, and a number may have slashes."""
    rest, _, country = written.rpartition("/")
    *number, agency = rest.split("/")
    if len(number) > 1 and _AGENCY_ACRONYM.fullmatch(number[-1]):
        number.pop()
    return {"grant_id": "/".join(number) or None, "agency": agency or None, "country": country or None}


def _link(kind: str, written: str) -> Entry:
    source, _, pmid = written.partition("PMID:")
    return {"type": kind, "linked_pmid": conventions.pmid(pmid), "source": source.strip()}


def _authors(fields: Fields, full_names: bool) -> list[Author]:
    """What follows a name belongs to it."""
    authors: list[dict[str, str | None]] = []
    affiliations = defaultdict(list)
    for tag, value in fields:
        if tag == "FAU":
            last_name, _, fore_name = _SUFFIX.sub("", value).partition(", ")
            authors.append({"last_name": last_name, "fore_name": fore_name or None})
        elif tag == "CN":
            authors.append({"collective_name": value})
        elif tag == "AU":
            name = _SUFFIX.sub("", value)
            last_name, initials = name.rsplit(" ", 1) if " " in name else (name, None)
            if not (full_names and authors):
                authors.append({"last_name": last_name})
            authors[-1]["initials"] = initials
        elif tag == "AD" and authors:
            affiliations[len(authors) - 1].append(value)
        elif tag == "AUID" and authors and value.startswith("ORCID"):
            authors[-1]["orcid"] = conventions.orcid(value)
    return [
        Author(**author, affiliations="\n".join(affiliations[place]) or None) for place, author in enumerate(authors)
    ]

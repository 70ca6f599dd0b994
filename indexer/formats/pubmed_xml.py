"""PubMed XML: articles, books and deletions, in every DTD since MedlineCitationSet."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from indexer import identifiers
from indexer.errors import InputError
from indexer.formats import conventions, xml
from indexer.formats.records import Author, Citation, Deletion, Entries, Entry, Heading, Qualifier, Reference
from indexer.formats.source import Source
from indexer.formats.xml_elements import Element, Parts, children, listed, text

_RETRACTED_UI = "D016441"
_VERSION = re.compile(r"[0-9]{1,4}")
_WITH_MARKUP = [
    *("ArticleTitle", "VernacularTitle", "BookTitle", "Title", "AbstractText", "CopyrightInformation", "Keyword"),
    *("Affiliation", "CollectiveName", "Citation", "RefSource", "Agency", "DispFormula"),
    *("b", "i", "u", "sub", "sup", "em", "strong", "p", "sc", "scp", "italic", "bold", "span", "mml:mtext"),
]
_EVENTS: dict[str | None, str] = {"entrez": "entry_date", "pubmed": "listed_date", "medline": "mesh_date"}


def pieces(source: Source) -> Iterator[xml.Piece]:
    is_old_layout = source.xml_root and source.xml_root[1] == "MedlineCitationSet"
    record_tags = ["MedlineCitation"] if is_old_layout else ["PubmedArticle", "PubmedBookArticle"]
    return xml.pieces(source, record_tags, _WITH_MARKUP)


def parse(piece: xml.Piece) -> Iterator[Citation | Deletion]:
    for record in piece.records():
        if record.tag in ("PubmedArticle", "PubmedBookArticle"):
            parts = children(record)
            body = parts.get("MedlineCitation", parts.get("BookDocument"))
            if body is None:
                raise InputError(f"a <{record.tag}> holds no citation")
            yield _citation(body, parts.get("PubmedData", parts.get("PubmedBookData")))
        elif record.tag == "MedlineCitation":
            yield _citation(record, None)
        elif record.tag in ("DeleteCitation", "DeleteDocument"):
            yield from (Deletion(*_identity(pmid)) for pmid in record.iter("PMID"))
        else:
            raise InputError(f"<{record.tag!s}> is not a PubMed record")


def _identity(pmid: Element | None) -> tuple[int, int]:
    number = conventions.required_pmid(text(pmid))
    version = "1" if pmid is None else pmid.get("Version", "1")
    if not _VERSION.fullmatch(version):
        raise InputError(f"PMID {number} has the version {version[:40]!r}, not a number")
    return number, int(version)


def _citation(body: Element, pubmed_data: Element | None) -> Citation:
    parts, data = children(body), children(pubmed_data)
    citation = Citation(*_identity(parts.get("PMID")))
    citation.status = body.get("Status", "Book" if "Book" in parts else None)
    citation.indexing_method = body.get("IndexingMethod")
    citation.completed_date = _date(parts.get("DateCompleted"))
    citation.revised_date = _date(parts.get("DateRevised"))
    # A book holds directly what an article holds in <Article>.
    article = parts.get("Article", body)
    parts |= children(article)
    book = children(parts.get("Book"))
    _read_text(citation, body, parts, book)
    _read_publication(citation, parts, book)
    _read_identifiers(citation, article, parts, data)
    _read_lists(citation, body, parts)

    citation.languages = [name for language in article.iterchildren("Language") if (name := text(language))]
    listing = parts.get("PublicationTypeList")
    for kind in article.iterchildren("PublicationType") if listing is None else listed(listing):
        citation.retracted |= kind.get("UI") == _RETRACTED_UI
        if name := text(kind):
            citation.publication_types.append(name)
    citation.retracted |= conventions.is_retracted(citation)
    authors = listed(parts.get("AuthorList", book.get("AuthorList")))
    # A name that is not valid is a misspelling, which NLM keeps beside the one that an erratum gave.
    citation.authors = [_author(author) for author in authors if author.get("ValidYN") != "N"]
    if citation.authors and "Affiliation" in parts:  # before 2014, only the first author had one
        citation.authors[0].affiliations = text(parts["Affiliation"])
    citation.headings = _headings(parts.get("MeshHeadingList"))
    if "ReferenceList" in data or "ReferenceList" in parts:
        lists = body if book or pubmed_data is None else pubmed_data
        citation.references = list(map(_reference, lists.iter("Reference")))
    return citation


def _read_text(citation: Citation, body: Element, parts: Parts, book: Parts) -> None:
    citation.original_title = conventions.title(text(parts.get("VernacularTitle")))
    title = text(parts.get("ArticleTitle")) or text(book.get("BookTitle"))
    citation.title = conventions.title(title) or citation.original_title
    abstracts = [parts["Abstract"]] if "Abstract" in parts else []
    for other in body.iterchildren("OtherAbstract") if "OtherAbstract" in parts else ():
        if conventions.is_english(other.get("Language")):
            abstracts.append(other)
        else:
            conventions.add_foreign_abstract(citation, other.get("Language"), _sections(other))
    for abstract in abstracts:
        conventions.set_abstract(citation, _sections(abstract))
        if citation.abstract:
            citation.copyright = text(children(abstract).get("CopyrightInformation"))
            break


def _sections(abstract: Element) -> list[conventions.Section]:
    return [(s.get("Label"), s.get("NlmCategory"), text(s)) for s in listed(abstract) if s.tag == "AbstractText"]


def _read_publication(citation: Citation, parts: Parts, book: Parts) -> None:
    journal = children(parts.get("Journal"))
    issue = children(journal.get("JournalIssue")) or book
    catalogued = children(parts.get("MedlineJournalInfo"))
    citation.journal = text(journal.get("Title", book.get("BookTitle")))
    citation.journal_abbreviation = text(catalogued.get("MedlineTA", journal.get("ISOAbbreviation")))
    citation.journal_id = text(catalogued.get("NlmUniqueID"))
    citation.issn_linking = text(catalogued.get("ISSNLinking"))
    if (issn := journal.get("ISSN")) is not None:
        if issn.get("IssnType") == "Electronic":
            citation.issn_electronic = text(issn)
        else:
            citation.issn_print = text(issn)
    citation.volume = text(issue.get("Volume"))
    citation.issue = text(issue.get("Issue"))
    pages = children(parts.get("Pagination"))
    citation.pages = text(pages.get("MedlinePgn", pages.get("StartPage")))
    citation.publication_date = " ".join(filter(None, map(text, listed(issue.get("PubDate"))))) or None
    citation.electronic_date = _date(parts.get("ArticleDate"))
    citation.year = conventions.year(citation.publication_date)


def _read_identifiers(citation: Citation, article: Element, parts: Parts, data: Parts) -> None:
    given = {}
    for item in *listed(parts.get("ArticleIdList")), *listed(data.get("ArticleIdList")):
        given[item.get("IdType")] = item.text
    citation.pmcid = (given.get("pmc") or "").strip().upper() or None
    citation.doi = identifiers.doi(given.get("doi"))
    if "ELocationID" in parts:
        locations = [item for item in article.iterchildren("ELocationID") if item.get("EIdType") == "doi"]
        invalid = {identifiers.doi(item.text) for item in locations if item.get("ValidYN") == "N"}
        dois = [identifiers.doi(item.text) for item in locations] + [citation.doi]
        citation.doi = next((doi for doi in dois if doi and doi not in invalid), None)
    for event in listed(data.get("History")):
        if column := _EVENTS.get(event.get("PubStatus")):
            setattr(citation, column, _date(event))


def _read_lists(citation: Citation, body: Element, parts: Parts) -> None:
    if "KeywordList" in parts:
        citation.keywords = [
            {"keyword": text(keyword), "major": keyword.get("MajorTopicYN") == "Y", "owner": keywords.get("Owner")}
            for keywords in body.iterchildren("KeywordList")
            for keyword in listed(keywords)
        ]
    substances: Entries = []
    for chemical in map(children, listed(parts.get("ChemicalList"))):
        if (name := chemical.get("NameOfSubstance")) is not None:
            number = text(chemical.get("RegistryNumber"))
            substances.append({"ui": name.get("UI"), "name": text(name), "type": "Chemical", "registry_number": number})
    for concept in listed(parts.get("SupplMeshList")):
        substances.append({"ui": concept.get("UI"), "name": text(concept), "type": concept.get("Type")})
    citation.substances = substances or None
    citation.grants = list(map(_grant, listed(parts.get("GrantList")))) or None
    citation.links = list(map(_link, listed(parts.get("CommentsCorrectionsList")))) or None


def _grant(element: Element) -> Entry:
    parts = children(element)
    number, agency, country = map(text, map(parts.get, ("GrantID", "Agency", "Country")))
    return {"grant_id": number, "agency": agency, "country": country}


def _link(element: Element) -> Entry:
    parts = children(element)
    pmid, source = conventions.pmid(text(parts.get("PMID"))), text(parts.get("RefSource"))
    return {"type": element.get("RefType"), "linked_pmid": pmid, "source": source}


def _date(element: Element | None) -> date | None:
    return None if element is None or len(element) < 3 else _day(element[0].text, element[1].text, element[2].text)


@lru_cache(20_000)
def _day(year: str | None, month: str | None, day: str | None) -> date | None:
    try:
        return date(int(year or ""), int(month or ""), int(day or ""))
    except ValueError, OverflowError:  # NLM's own files hold days that do not exist
        return None


def _author(element: Element) -> Author:
    author, affiliations = Author(), []
    for part in element[:]:
        match part.tag:
            case "LastName":
                author.last_name = part.text
            case "ForeName" | "FirstName":
                author.fore_name = part.text
            case "Initials":
                author.initials = part.text
            case "AffiliationInfo":
                affiliations.append(text(children(part).get("Affiliation")))
            case "Affiliation":
                affiliations.append(text(part))
            case "CollectiveName":
                author.collective_name = text(part)
            case "Identifier" if part.get("Source") == "ORCID":
                author.orcid = conventions.orcid(part.text)
    if affiliations:
        author.affiliations = "\n".join(filter(None, affiliations)) or None
    return author


def _headings(listing: Element | None) -> list[Heading]:
    headings: list[Heading] = []
    for part in () if listing is None else listing.iter("DescriptorName", "QualifierName"):
        ui, name, major = part.get("UI"), (part.text or "").strip(), part.get("MajorTopicYN") == "Y"
        if part.tag == "DescriptorName":
            headings.append(Heading(ui, name, major, []))
        elif headings:
            headings[-1].qualifiers.append(Qualifier(ui, name, major))
    return [heading for heading in headings if heading.ui or heading.name]


def _reference(element: Element) -> Reference:
    reference = Reference(None, None, None)
    for part in element[:]:
        if part.tag == "Citation":
            reference.citation = text(part)
            continue
        for identifier in part[:]:
            if (kind := identifier.get("IdType", "pubmed")) == "pubmed":
                reference.cited_pmid = conventions.pmid(identifier.text)
            elif kind == "doi":
                reference.cited_doi = identifiers.doi(identifier.text)
    return reference

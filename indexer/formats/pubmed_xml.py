"""PubMed XML: articles, books and deletions, in every DTD since MedlineCitationSet."""

import re
from collections.abc import Iterator
from datetime import date

from indexer.errors import InputError
from indexer.formats import conventions, xml
from indexer.formats.records import Author, Citation, Deletion, Entries, Heading, Qualifier, Reference
from indexer.formats.source import Source
from indexer.formats.xml import Element, children, fields, text

_RETRACTED_UI = "D016441"


def pieces(source: Source) -> Iterator[xml.Piece]:
    old = source.xml_root and source.xml_root[1] == "MedlineCitationSet"
    return xml.pieces(source, ["MedlineCitation"] if old else ["PubmedArticle", "PubmedBookArticle"])


def parse(piece: xml.Piece) -> Iterator[Citation | Deletion]:
    root = piece.parse()
    for record in root if str(root.tag).endswith("Set") else [root]:
        if record.tag in ("DeleteCitation", "DeleteDocument"):
            yield from (Deletion(*_identity(pmid)) for pmid in record.iter("PMID"))
        elif record.tag == "MedlineCitation":
            yield _citation(record, None)
        elif record.tag in ("PubmedArticle", "PubmedBookArticle"):
            parts = children(record)
            body = parts.get("MedlineCitation", parts.get("BookDocument"))
            if body is None:
                raise InputError(f"a <{record.tag}> holds no citation")
            yield _citation(body, parts.get("PubmedData", parts.get("PubmedBookData")))
        else:
            raise InputError(f"<{record.tag!s}> is not a PubMed record")


def _identity(pmid: Element | None) -> tuple[int, int]:
    number = conventions.required_pmid(text(pmid))
    version = "1" if pmid is None else pmid.get("Version", "1")
    if not re.fullmatch(r"[0-9]{1,4}", version):
        raise InputError(f"PMID {number} has the version {version[:40]!r}, not a number")
    return number, int(version)


def _citation(body: Element, pubmed_data: Element | None) -> Citation:
    parts = children(body)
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
    _read_identifiers(citation, article, parts, pubmed_data)
    _read_lists(citation, body, parts)

    citation.languages = [name for language in article.iterchildren("Language") if (name := text(language))]
    types = list(parts.get("PublicationTypeList", article).iterchildren("PublicationType"))
    citation.publication_types = [name for kind in types if (name := text(kind))]
    citation.retracted = conventions.is_retracted(citation) or any(kind.get("UI") == _RETRACTED_UI for kind in types)
    citation.authors = [_author(author) for author in parts.get("AuthorList", book.get("AuthorList", ()))]
    if citation.authors and "Affiliation" in parts:  # before 2014, only the first author had one
        citation.authors[0] = citation.authors[0]._replace(affiliations=text(parts["Affiliation"]))
    citation.headings = [heading for item in parts.get("MeshHeadingList", ()) if (heading := _heading(item))]
    lists = body if book or pubmed_data is None else pubmed_data
    citation.references = [_reference(reference) for reference in lists.iter("Reference")]
    return citation


def _read_text(citation: Citation, body: Element, parts: xml.Parts, book: xml.Parts) -> None:
    citation.original_title = conventions.title(text(parts.get("VernacularTitle")))
    title = text(parts.get("ArticleTitle")) or text(book.get("BookTitle"))
    citation.title = conventions.title(title) or citation.original_title
    abstracts = [parts["Abstract"]] if "Abstract" in parts else []
    if "OtherAbstract" in parts:
        abstracts += sorted(body.iterchildren("OtherAbstract"), key=lambda other: other.get("Language", "eng") != "eng")
    for abstract in abstracts:
        sections = abstract.iterchildren("AbstractText")
        conventions.set_abstract(citation, ((s.get("Label"), s.get("NlmCategory"), text(s)) for s in sections))
        if citation.abstract:
            citation.copyright = text(next(abstract.iterchildren("CopyrightInformation"), None))
            break


def _read_publication(citation: Citation, parts: xml.Parts, book: xml.Parts) -> None:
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
    citation.publication_date = " ".join(filter(None, map(text, issue.get("PubDate", ())))) or None
    citation.electronic_date = _date(parts.get("ArticleDate"))
    citation.year = conventions.year(citation.publication_date)


def _read_identifiers(citation: Citation, article: Element, parts: xml.Parts, pubmed_data: Element | None) -> None:
    data = children(pubmed_data)
    located = [location for location in article.iterchildren("ELocationID") if location.get("EIdType") == "doi"]
    listed = {item.get("IdType"): item.text for holder in (parts, data) for item in holder.get("ArticleIdList", ())}
    invalid = {conventions.doi(location.text) for location in located if location.get("ValidYN") == "N"}
    dois = map(conventions.doi, [*(location.text for location in located), listed.get("doi")])
    citation.doi = next((doi for doi in dois if doi and doi not in invalid), None)
    citation.pmcid = (listed.get("pmc") or "").strip().upper() or None
    for event in data.get("History", ()):
        if event.get("PubStatus") == "entrez":
            citation.entry_date = _date(event)


def _read_lists(citation: Citation, body: Element, parts: xml.Parts) -> None:
    if "KeywordList" in parts:
        citation.keywords = [
            {"keyword": text(keyword), "major": keyword.get("MajorTopicYN") == "Y", "owner": keywords.get("Owner")}
            for keywords in body.iterchildren("KeywordList")
            for keyword in keywords
        ]
    substances: Entries = []
    for chemical in map(children, parts.get("ChemicalList", ())):
        if (name := chemical.get("NameOfSubstance")) is not None:
            number = text(chemical.get("RegistryNumber"))
            substances.append({"ui": name.get("UI"), "name": text(name), "type": "Chemical", "registry_number": number})
    substances += [{"ui": s.get("UI"), "name": text(s), "type": s.get("Type")} for s in parts.get("SupplMeshList", ())]
    citation.substances = substances or None
    citation.grants = [
        {"grant_id": grant.get("GrantID"), "agency": grant.get("Agency"), "country": grant.get("Country")}
        for grant in map(fields, parts.get("GrantList", ()))
    ] or None
    citation.links = [
        {
            "type": link.get("RefType"),
            "linked_pmid": conventions.pmid(link.findtext("PMID")),
            "source": link.findtext("RefSource"),
        }
        for link in parts.get("CommentsCorrectionsList", ())
    ] or None


def _date(element: Element | None) -> date | None:
    if element is None:
        return None
    try:
        return date(int(element[0].text or ""), int(element[1].text or ""), int(element[2].text or ""))
    except (ValueError, IndexError, OverflowError):  # NLM's own files hold days that do not exist
        return None


def _author(element: Element) -> Author:
    last_name = fore_name = initials = collective_name = orcid = None
    affiliations = []
    for part in element:
        match part.tag:
            case "LastName":
                last_name = part.text
            case "ForeName" | "FirstName":
                fore_name = part.text
            case "Initials":
                initials = part.text
            case "AffiliationInfo" | "Affiliation":
                affiliations += [name for affiliation in part.iter("Affiliation") if (name := text(affiliation))]
            case "CollectiveName":
                collective_name = text(part)
            case "Identifier" if part.get("Source") == "ORCID":
                orcid = conventions.orcid(part.text)
    return Author(last_name, fore_name, initials, collective_name, orcid, "\n".join(affiliations) or None)


def _heading(element: Element) -> Heading | None:
    names = [Qualifier(n.get("UI"), (n.text or "").strip(), n.get("MajorTopicYN") == "Y") for n in element]
    return Heading(*names[0], names[1:]) if names and (names[0].ui or names[0].name) else None


def _reference(element: Element) -> Reference:
    citation = pmid = doi = None
    for part in element.iter("Citation", "ArticleId"):
        if part.tag == "Citation":
            citation = text(part)
        elif (kind := part.get("IdType", "pubmed")) == "pubmed":
            pmid = conventions.pmid(part.text)
        elif kind == "doi":
            doi = conventions.doi(part.text)
    return Reference(pmid, doi, citation)

"""The formats that we know: how each is recognised, what reads it, and which tag or column gives each field.

A file is of the first format whose sign it has. A vendor's tagged format needs one entry of `_tagged`.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from indexer.errors import InputError
from indexer.formats import archives, bibtex, documents, excel, identifier_lists, plain_text, row_readers
from indexer.formats.fields import FieldTags, Only, tags
from indexer.formats.marc import binary
from indexer.formats.marc import files as marc_files
from indexer.formats.records import Record
from indexer.formats.row_readers import Rows
from indexer.formats.source import Source
from indexer.formats.tagged import Style

type Sign = Callable[[Source], object]


@dataclass(frozen=True, eq=False)
class Format:
    """It has `rows` and `fields`, or `records`, or `advice`. PubMed's own formats are read as citations, and tables by their header."""

    name: str
    sign: Sign
    rows: Callable[[Source], Iterable[Rows]] | None = None
    fields: FieldTags | None = None
    records: Callable[[Source], Iterable[Record]] | None = None
    advice: str | None = None  # for a format that is refused


def _starts(signature: bytes) -> Sign:
    return lambda source: source.start.startswith(signature)


def _zip(kind: str) -> Sign:
    return lambda source: archives.zip_kind(source) == kind


def _root(names: str, inside: str = "") -> Sign:
    return lambda source: source.xml_root and re.fullmatch(names, source.xml_root[1]) and re.search(inside, source.head)


def _lines(*patterns: str) -> Sign:
    """Each pattern must start a line."""
    return lambda source: all(
        re.search(rf"(?:\A|[\r\n])[ \t\ufeff]*(?:{pattern})", source.head) for pattern in patterns
    )


def _tagged(name: str, sign: Sign, style: Style, **fields: str | list[str | Only]) -> Format:
    return Format(name, sign, partial(row_readers.of_tagged, style), tags(title=style.titles, **fields))


def _one_text(read: Callable[[Source], str]) -> Callable[[Source], list[Record]]:
    return lambda source: [plain_text.record(read(source))]


_PMID_COLUMNS = "pmid pubmedid medlinepmid pm"
_LABELLED_PMID = r"pmid|pubmed\W*[0-9]|pubmed\.ncbi"
# As PubMed, Ovid, Embase, Scopus, Web of Science, RefWorks, Zotero, screening tools and KBART call them.
# Web of Science's UT comes first, since its ID holds keywords.
COLUMNS = tags(
    id=f"ut utuniquewosid id recordid documentid key internalid referenceid refid {_PMID_COLUMNS} eid pui embaseaccessionid ui an "
    "accessionnumber titleid",
    title="title articletitle documenttitle primarytitle titleprimary ti t1 originaltitle",
    abstract="abstract abstracttext abstractnote ab n2 summary text",
    journal="journal journalbook sourcetitle publicationtitle journalname periodicalfull containertitle jf jn t2 jo ja so",
    author="firstauthor authors author authornames authorsprimary au",
    year="year publicationyear pubyear py y1 yr date issued",
    pmid=_PMID_COLUMNS,
    doi="doi do di",
    link="url ur",
    pmcid="pmcid pmc",
    issn="issn eissn pissn issnl sn printissn onlineissn printidentifier onlineidentifier",
    first_year="firstyear startyear fromyear datefirstissueonline coveragebegin",
    last_year="lastyear endyear toyear datelastissueonline coverageend",
    headings="mesh meshterms meshheadings meshmajor mh",
    form="form itemtype documenttype publicationtype type",
    isbn="isbn isbn13",
    language="language",
    other_titles="translatedtitle alternativetitle othertitle",
    series="series seriestitle",
    subjects="subjects subject subjectheadings lcsh keywords authorkeywords",
    class_numbers="classnumber callnumber classmark classification lcc ddc dewey",
    embargo="embargoinfo embargo",
    coverage_depth="coveragedepth",
)

PUBMED_XML = Format("PubMed XML", _root("Pubmed(Book)?Article(Set)?|MedlineCitationSet"))
MESH_XML = Format(
    "MeSH XML",
    _root("(Descriptor|Qualifier|Supplemental)RecordSet"),
    advice="it holds no texts, and `indexer load` reads it",
)
MEDLINE = Format("MEDLINE text", _lines(r"PMID ?[-–]\s*\d+\s+[A-Z]{2,4}\s*[-–]\s"))
MARC = Format("MARC 21", binary.is_binary, records=marc_files.records)
MARCXML = Format("MARCXML", _root(".*", r"<(\w+:)?(leader|controlfield|datafield)\b"), records=marc_files.records)
MNEMONIC = Format("MarcEdit's .mrk", _lines(r"=(LDR|000)  "), records=marc_files.mnemonic_records)
JSON = Format("JSON", lambda source: re.match(r"""\s*\[?\s*\{\s*["'}]""", source.head), row_readers.of_json, COLUMNS)
WORKBOOK = Format("an Excel workbook", excel.is_workbook, fields=COLUMNS)
DSPACE = Format(
    "DSpace CSV",
    lambda source: re.match(r'\s*"?id"?[,;\t].*\bdc\.title\b', source.head),
    row_readers.of_dspace,
    tags(
        id="id", title="dc.title", abstract="dc.description.abstract", author="dc.contributor.author dc.creator",
        year="dc.date.issued", doi="dc.identifier.doi", link="dc.identifier dc.identifier.uri", pmid="dc.identifier.pmid",
        headings="dc.subject.mesh", form="dc.type", language="dc.language.iso dc.language", other_titles="dc.title.alternative",
        series="dc.relation.ispartofseries", subjects="dc.subject.lcsh dc.subject dc.subject.other",
        class_numbers="dc.subject.lcc dc.subject.ddc",
    ),
)  # fmt: skip
RIS = _tagged(
    "RIS",
    _lines(r"TY\s{1,2}[-–]\s"),
    Style(r"([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)", "TY", "TI T1 CT BT TT", last="ER"),
    id="ID AN",
    abstract="AB N2",
    journal="JF T2 JO JA J2",
    author="AU A1",
    year="PY Y1 DA",
    type="TY",
    pmid=[
        "PM",
        Only("AN", "DB", r"\A(?![\s\S]*embase)[\s\S]*^(pubmed|(ovid )?medline.*|cmedm|mdc|mnh)$"),
        Only("ID", "DB", r"^(pubmed|ovid medline.*)$"),
        Only("AN", "DP", "^NLM$"),
        Only("C2", "DB", "scopus"),
        Only("C5", "DB", "embase"),
        *(Only(tag, tag, _LABELLED_PMID) for tag in ("C3", "AN", "N1", "UR")),
    ],
    pmcid=[Only("C2", "C2", "^PMC")],
    doi="DO DI L3",
    link="UR L2 M3",
    issn="SN",
    headings="MH",
    subjects="KW",
)
IDENTIFIERS = Format(
    "a list of identifiers",
    identifier_lists.is_list,
    identifier_lists.rows,
    tags(id="pmid pmcid doi", pmid="pmid", pmcid="pmcid", doi="doi"),
)
TEXT = Format("text", lambda source: True, fields=COLUMNS)

_FOR_REFERENCES = "export the records as RIS, PubMed's format or CSV"
FORMATS = [
    WORKBOOK,
    Format("a Word document", _zip("Word document"), records=_one_text(documents.word_text)),
    Format("a document of another office program", _zip("other document"), advice="save it as .xlsx, .docx, CSV or PDF"),
    Format("a zip within a zip", _zip("archive"), advice="unpack the outer one"),
    Format("an old Word document", _starts(excel.OLD_OFFICE), advice="save it as .docx"),
    Format("a PDF", _starts(b"%PDF-"), records=_one_text(documents.pdf_text)),
    Format("RTF", _starts(rb"{\rtf"), advice="save it as .docx or plain text"),
    MARC,
    Format("a binary file", lambda source: "\0" in source.head, advice="it holds NUL bytes, which text does not"),
    PUBMED_XML,
    MESH_XML,
    MARCXML,
    Format(
        "EndNote XML",
        _root("(?i)xml|records", "<record[ >]"),
        row_readers.of_endnote_xml,
        tags(
            id="rec-number", title="title", abstract="abstract", journal="secondary-title full-title", author="author",
            year="year", doi="electronic-resource-num", link="url", issn="isbn", type="ref-type",
            pmid=[
                Only("accession-num", "remote-database-provider", "^NLM$"),
                Only("accession-num", "remote-database-name", "^(pubmed|medline)$"),
            ],
        ),
    ),
    Format(
        "OAI-PMH Dublin Core",
        _root(r"(\w+:)?OAI-PMH"),
        row_readers.of_oai,
        tags(
            id="identifier", title="dc:title", abstract="dc:description", author="dc:creator", year="dc:date", link="dc:identifier",
            form="dc:type", language="dc:language", subjects="dc:subject",
            pmid=[Only("dc:identifier", "dc:identifier", _LABELLED_PMID)],
        ),
    ),
    Format(
        "an HTML page", _root("(?i)html"),
        advice="it may be the error page of a failed download; if it holds a table, save that as .xlsx or CSV",
    ),
    JSON,
    DSPACE,
    _tagged(
        "Ovid tagged text",
        _lines(r"<\d+\.? ?>\s*[\r\n]\s*[A-Z][A-Z0-9]\s{1,2}- "),
        Style(r"(<(?=\d+\.? ?>)|[A-Z][A-Z0-9](?=\s{1,2}-(?: |$)))(?:\s+-)?", "<", "TI", wrap=6, tag_in_wrap=r"<\d+>$|\w\w  - "),
        id="UI AN", abstract="AB", journal="JN", author="AU", year="YR DP SO", doi="DO", issn="IS", type="PT",
        pmid=["PM", Only("UI", "DB", "medline"), Only("UI", "ST", "medline|in-process|publisher|in-data")],
    ),
    _tagged(
        "Ovid text with long labels",
        _lines(r"<\d+>\s*[\r\n][A-Z][a-z].*\r?\n  \S", r"Title\s*[\r\n]"),
        Style(r"(<(?=\d+>)|[A-Z][\w/() -]{1,40}$)", "<", "Title", wrap=2),
        id=["Unique Identifier", "Accession Number"], abstract="Abstract", journal=["Journal Name"], author="Authors Author",
        year=["Year of Publication", "Source"], doi=["Digital Object Identifier", "DOI"],
        pmid=["PMID", Only("Unique Identifier", "Database", "medline"), Only("Unique Identifier", "Status", "medline")],
    ),
    MEDLINE,
    RIS,
    _tagged(
        "Web of Science tagged text",
        _lines(r"PT [A-Z]\s*[\r\n]", r"(AU|TI) \S", r"ER\s*([\r\n]|\Z)|FN "),
        Style(
            r"([A-Z][A-Z0-9])(?: |$)", "PT", "TI", last="ER", wrap=3, outside="FN VR EF",
            tag_in_wrap=r"PT [A-Z]$|ER$|(TI|AB|SO|UT) |(PY|PM) \d+$|DI 10\.|AU \w+, \w",
        ),
        id="UT", abstract="AB", journal="SO", author="AU", year="PY EA", pmid="PM", doi="DI", issn="SN EI", type="PT",
    ),
    _tagged(
        "EndNote tagged text",
        _lines(r"%0 \w", r"%[A-Z] \S"),
        Style(r"(%\S)(?:\s|$)", "%0", "%T"),
        id="%M %F", abstract="%X", journal="%J %B", author="%A", year="%D", doi="%R", link="%U", issn="%@", type="%0",
        pmid=[Only("%M", "%W", "^NLM$"), Only("%M", "%~", "^(pubmed|medline)$")],
    ),
    _tagged(
        "RefWorks tagged text",
        _lines(r"RT [A-Z][a-z]", r"T1 \S"),
        Style(r"([A-Z][A-Z0-9]|PMID|PMCID)(?: |$)", "RT", "T1"),
        id="ID", abstract="AB", journal="JF JO", author="A1", year="YR", pmid="PMID", doi="DO", issn="SN", type="RT",
    ),
    MNEMONIC,
    Format(
        "BibTeX",
        _lines(r"@[A-Za-z]+\s*[{(][^\r\n=]*,\s*[\w-]+\s*="),
        bibtex.rows,
        tags(
            id="key", title="title booktitle", abstract="abstract", journal="journal journaltitle", author="author",
            year="year date", doi="doi", link="url", pmcid="pmcid", issn="issn", type=["entry type"],
            pmid=["pmid", "pubmed_id", Only("eprint", "eprinttype", "pubmed|pmid"), Only("note", "note", _LABELLED_PMID)],
        ),
    ),
    Format(
        "PubMed's text for reading",
        lambda source: re.match(r"\s*1[.:] ", source.head) and re.search(r"(?s)PMID: \d.*\n2[.:] ", source.head),
        advice='export the records again with the format "PubMed"',
    ),
    Format(
        "JSON with a line of other text above it",
        lambda source: re.match(r'.*\n\s*\[?\s*\{\s*"\w+":', source.head.lstrip()),
        advice="remove that line",
    ),
    IDENTIFIERS,
    TEXT,
]  # fmt: skip


def identify(source: Source) -> Format:
    if not source.head.strip():
        raise InputError("the file is empty")
    if error := re.search(r"<ERROR>(.*?)</ERROR>", source.head, re.S):
        raise InputError(f"this is an error message from NCBI, not records: {error[1]}")
    found = next(known for known in FORMATS if known.sign(source))
    if found is TEXT and source.xml_root and source.xml_root[1].lower() not in plain_text.INLINE_MARKUP:
        raise InputError(f"this is XML with the root <{source.xml_root[1]}>, which we do not know; {_FOR_REFERENCES}")
    if found is TEXT and source.head.lstrip().startswith(("<?xml", "<!")):
        raise InputError("the XML ends before its first element")
    return found


def require(source: Source, allowed: Iterable[Format], wanted: str) -> Format:
    found = identify(source)
    if found not in allowed:
        advice = None if found is MESH_XML else found.advice  # MeSH's advice is only for those who asked for texts
        raise InputError(f"this is {found.name}; {advice or wanted}")
    return found

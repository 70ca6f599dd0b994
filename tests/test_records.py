"""Every format gives the same records, and what is none of them is refused."""

import io
import json
import random
import re
import subprocess
import sys
import zipfile
import zlib
from contextlib import suppress

import corpus
import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Columns, IndexerError, identifiers
from indexer.formats import citations, documents, reading

PROSE = "We followed the children with asthma for 5% of a year, and found that wheeze fell in those who were given a spacer."
WORKS = [
    {"n": 1, "title": "Asthma in Zürich", "abstract": PROSE, "doi": "10.1000/a_1", "pmid": 101},
    {"n": 2, "title": "Malaria", "abstract": "Fever.", "doi": "10.1000/b", "pmid": 102},
]
_DC = 'xmlns:o="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/"'
# What stands before the records, each record, and what stands after them.
TAGGED = {
    "scopus": ("", "TY  - JOUR\nTI  - {title}\nAU  - Doe, A.\nAB  - {abstract}\nDO  - {doi}\nC2  - {pmid}\nDB  - Scopus\nER  - \n\n", ""),
    "embase": ("", "TY  - JOUR\nC5  - {pmid}\nDB  - Embase\nDB  - Medline\nT1  - {title}\nN2  - {abstract}\nL2  - http://dx.doi.org/{doi}\nER  - \n", ""),  # noqa: E501
    "cochrane": ("", "Record #{n} of 2\n\nTY  -  JOUR\nTI  -  {title}\nC3  -  PUBMED {pmid}\nAB  -  {abstract}\nDO  -  {doi}\nER  -  \n\n", ""),  # noqa: E501
    "ebsco": ("", "DB  - cmedm\nT1  - {title}\nTY  - JOUR\nAB  - {abstract}\nAN  - {pmid}\nL3  - {doi}\nER  - \n\n", ""),
    "web of science": ("FN Export\nVR 1.0\n", "PT J\nAU Doe, A\n   DI Roe, B\nTI {title}\nAB {abstract}\nDI {doi}\nPM {pmid}\nER\n\n", "EF"),  # noqa: E501
    "ovid": ("Database: Ovid\n\n", "<{n}>\nUI  - {pmid}\nDB  - Ovid MEDLINE(R)\nTI  - {title}\nDO  - {doi}\nAB  - {abstract}\n\nLink to it: x\n\n", ""),  # noqa: E501
    "endnote": ("", "%0 Journal Article\n%T {title}\n%X {abstract}\n%R {doi}\n%M {pmid}\n%W NLM\n\n", ""),
    "refworks": ("", "RT Journal Article\nT1 {title}\nAB {abstract}\nDO {doi}\nPMID {pmid}\n\n", ""),
    "medline": ("", "PMID- {pmid}\nTI  - {title}\nAB  - {abstract}\nLID - {doi} [doi]\n\n", ""),
    "marcedit": ("", "=LDR  00000nam\\a2200000\\a\\4500\n=024  7\\$a{doi}$2doi\n=035  \\\\$a(PMID){pmid}\n=245  10$a{title} /$cDoe.\n=520  \\\\$a{abstract}\n\n", ""),  # noqa: E501
}  # fmt: skip
OTHERS = {
    "ovid with labels": ("", "<{n}>\nUnique Identifier\n  {pmid}\nStatus\n  MEDLINE\nTitle\n  {title}\nAbstract\n  {abstract}\nDOI\n  {doi}\n\n", ""),  # noqa: E501
    "bibtex": ("% mine\n", "@article{{same,\n title = {{{{{title}}}}},\n abstract = \"{abstract}\",\n doi = {{{doi}}}, pmid = {pmid}}}\n", ""),  # noqa: E501
    "endnote xml": ("<xml><records>", "<record><titles><title><style>{title}</style></title></titles><abstract>{abstract}</abstract><electronic-resource-num>{doi}</electronic-resource-num><accession-num>{pmid}</accession-num><remote-database-provider>NLM</remote-database-provider></record>", "</records></xml>"),  # noqa: E501
    "oai": ('<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords><record><header status="deleted"/></record>', f"<record><header><identifier>oai:{{n}}</identifier></header><metadata><o:dc {_DC}><dc:title>{{title}}</dc:title><dc:description>{{abstract}}</dc:description><dc:identifier>pmid:{{pmid}}</dc:identifier><dc:identifier>https://doi.org/{{doi}}</dc:identifier></o:dc></metadata></record>", "</ListRecords></OAI-PMH>"),  # noqa: E501
    "dspace": ("id,dc.title[de],dc.title[en],dc.description.abstract,dc.identifier.doi,dc.identifier.pmid\n", 'u{n},Titel,{title},"{abstract}",{doi},{pmid}\n', ""),  # noqa: E501
    "grants": ("Project Number;Project Title;Project Abstract;DOI;PMID\n", "R{n};{title};{abstract};{doi};{pmid}\n", "Total;;;;203\n"),
    "unnamed prose": ("Title Primary\tWhat we did\tDI\tPubMed ID\n", "{title}\t{abstract}\t{doi}\t{pmid}.0\n", ""),
    "json": ("", '{{"title": "{title}", "Project_Abstract": "{abstract}", "DOI": "{doi}", "pmid": {pmid}}}\n', ""),
}  # fmt: skip


def written(layout, works=WORKS):
    before, each, after = (TAGGED | OTHERS)[layout]
    return before + "".join(each.format(**work) for work in works) + after


@pytest.fixture
def read(tmp_path):
    def records(content, **columns):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(reading.records(tmp_path / "file", asked=Columns(**columns)))

    return records


def essence(records):
    return [(r.title, r.abstract, identifiers.doi(r.doi), identifiers.pmid(r.pmid)) for r in records]


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name.replace("_dot_", "."), text)
    return content.getvalue()


@pytest.mark.parametrize("layout", TAGGED | OTHERS)
def test_each_format_gives_the_same_records(read, layout):
    works = [work | {"abstract": PROSE} for work in WORKS] if layout == "unnamed prose" else WORKS
    expected, text = [(w["title"], w["abstract"], w["doi"], w["pmid"]) for w in works], written(layout, works)
    assert essence(read(text)) == expected
    assert essence(read(text.replace("\n", "\r\n").encode("utf-16"))) == expected
    assert essence(read(zipped(a=text, b=text, README="Not data.", _dot_hidden="x"))) == expected * 2


@pytest.mark.parametrize("layout", TAGGED)
def test_mutated_tagged_files_give_the_same_records_or_an_error(read, layout):
    rng, (before, each, after) = random.Random(layout), TAGGED[layout]
    works = [WORKS[0], WORKS[1], WORKS[0] | {"n": 3, "title": "Third", "pmid": 103}]
    expected, accepted = essence(read(written(layout, works))), 0
    for _ in range(150):
        records = [each.format(**work).replace("\n   DI Roe, B", "").splitlines() for work in works]
        lines = rng.choice(records)
        fields = [n for n, line in enumerate(lines) if line and not line.startswith(("Link", "Record"))]
        one, other = rng.choice(fields), rng.choice(fields)
        match rng.randrange(5):
            case 0:
                lines[one] = rng.choice([" ", "  ", "\t", "      "]) + lines[one]
            case 1:
                lines.insert(other, lines.pop(one))
            case 2:
                lines.insert(one, rng.choice(["", "  "]))
            case 3:
                lines.insert(other, lines[one])
            case 4:
                records = [["  " + line for line in record] for record in records]
        text = before + "".join(line + "\n" for record in records for line in record) + after
        with suppress(IndexerError):
            assert essence(read(text)) == expected, text
            accepted += 1
    assert accepted > 100


@pytest.mark.parametrize(
    "text",
    [
        "Asthma in schools\nWe used video, text, and audio for teaching.\nWheeze fell, as did absence.\n",
        "We compared video, text, and audio.\nWheeze, cough, and absence fell.\n",
        "Title\nAsthma in schools\nAbstract\nWheeze fell.\n",
        "BACKGROUND: Why.\nMETHODS: How.\nRESULTS: What (2019).\n",
    ],
)
def test_prose_is_one_text(read, text):
    assert [record.verbatim for record in read(text)] == [text]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Title: One\nAbstract: Wheeze.\n\nTitle: Two\nAbstract: Fever.\n", "several records"),
        ("1. J. 2019;1:2.\n\nOne.\n\nPMID: 1\n\n2. J. 2019;1:3.\n\nTwo.\n\nPMID: 2\n", 'format "PubMed"'),
        ("".join(f"Doe, A. ({year}). A study. Letters.\n" for year in range(2000, 2005)), "list of references"),
        (f'id,title,aims,results\n1,A,"{PROSE}","{PROSE}"\n', 'any of "aims", "results" might be the abstract'),
        ("101\n102\nand so on\n103\n", "line 3 holds something else"),
        (written("scopus")[:-12], "cut short"),
        ("@article{a,\n title = {One},\n@article{b,\n title = {Two}}", "line 1 is damaged"),
        ("1,Asthma,Wheeze fell\n2,Malaria,Fever fell\n3,Gout,Pain fell\n", "without a header"),
        ("<shelf><book/></shelf>", "root <shelf>"),
        (r"{\rtf1 Asthma}", "save it as .docx"),
        (zipped(inner=zipped(a="Asthma")), "zip within a zip"),
        (zipped(mimetype="x"), "another office program"),
    ],
    ids=range(12),
)
def test_what_is_not_understood_is_refused(read, content, cause):
    with pytest.raises(IndexerError, match=cause):
        read(content)


def test_columns_are_chosen_named_and_reported(read, caplog):
    table = f'Ref no,Name,aims,results\n7,Asthma,"{PROSE}",Good\n'
    caplog.set_level("INFO", "indexer")
    [record] = read(table, title="name", abstract="Results")
    assert (record.id, record.title, record.abstract) == ("7", "Asthma", "Good")
    assert caplog.messages[-1].endswith(
        'a table, 1 record; id from "Ref no", title from "Name", abstract from "results"'
    )
    assert read(table, title="Name", abstract="none")[0].abstract is None
    assert [r.id for r in read("(internal) id,pubmed id,title\n41,0,A\n42,0,B\n")] == ["41", "42"]
    with pytest.raises(IndexerError, match='no column "Heading"; there are "Ref no"'):
        read(table, title="Heading")


@pytest.mark.parametrize(
    "content",
    [
        f'Grant Ref,Title,Project Title,Abstract submitted?,Description\nG1,Prof,Asthma,Yes,"{PROSE}"\n',
        f'Lead,Grant ID,PI Title,Project Name,Abstract Word Count,Aims\nDoe,G1,Dr,Asthma,25,"{PROSE}"\nSubtotal,,,,25,\n',
        f'Ref,What is the title of your project?,What will you do?\nG1,Asthma,"{PROSE}"\n',
        f'PT\tTI\tID\tAB\tUT\tFU\nJ\tAsthma\tRISK; THERAPY\t{PROSE}\tG1\t"Unclosed\n',
        json.dumps(
            {"meta": {"count": 1}, "message": {"items": [{"id": "G1", "title": ["Asthma"], "abstract": PROSE}]}}
        ),
    ],
    ids=range(5),
)
def test_misleading_names_of_columns(read, content):
    assert [(record.id, record.title, record.abstract) for record in read(content)] == [("G1", "Asthma", PROSE)]


def test_a_list_of_identifiers_means_stored_citations(trained, cli):
    result = cli(trained, "suggest", "-", "--format", "jsonl", stdin="7, PMID: 99999\nhttps://doi.org/10.1000/Made.8\n")
    answers = list(map(json.loads, result.stdout.splitlines()))
    assert [bool(answer["headings"]) for answer in answers] == [True, False, True]
    assert "1 not among the stored citations: 99999" in result.stderr
    held_out = "\n".join(str(pmid) for (pmid,) in trained.sql("SELECT pmid FROM medline.held_out LIMIT 9"))
    assert "Measured 9 citations" in cli(trained, "evaluate", "-", stdin=held_out).stderr
    assert "Measured 1 citations" in cli(trained, "evaluate", "-", stdin="title,mesh\nWheeze,Asthma; Humans\n").stderr


def pdf(content, pages=1):
    stream = zlib.compress(content)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, b"".join(b"%d 0 R " % (4 + n) for n in range(pages))),
        b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(stream), stream),
        *[b"<</Type/Page/Parent 2 0 R/Contents 3 0 R/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>>>"]
        * pages,
    ]
    body, offsets = b"%PDF-1.4\n", b""
    for number, item in enumerate(objects, 1):
        body, offsets = body + b"%d 0 obj\n%s\nendobj\n" % (number, item), offsets + b"%010d 00000 n \n" % len(body)
    size = len(objects) + 1
    return body + b"xref\n0 %d\n0000000000 65535 f \n%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (
        size, offsets, size, len(body),
    )  # fmt: skip


def word(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    document.save(content := io.BytesIO())
    return content.getvalue()


def test_a_pdf_and_a_word_document_are_one_text(read):
    assert essence(read(pdf(b"BT /F 9 Tf (Asthma in schools) Tj ET"))) == [("Asthma in schools", None, None, None)]
    assert essence(read(word("Asthma", "Wheeze fell."))) == [("Asthma", "Wheeze fell.\n\nIn a table.", None, None)]
    with pytest.raises(IndexerError, match="OCR"):
        read(pdf(b""))


def test_limits_on_zip_pdf_and_word_hold_under_a_cap_on_memory(tmp_path):
    noise = random.Random(0).randbytes(1 << 20)  # keeps the ratio low, so that the limit on XML is what refuses
    files = {
        "150 times": zipped(a=" " * (64 << 20)),
        "10,000 files": zipped(**{f"f{n}": "" for n in range(10_001)}),
        "past a limit": pdf(b" " * (64 << 20)),
        "3,000 pages": pdf(b"", documents.MAX_PAGES + 1),
        "2,000,000 characters": word("wheeze " * 300_000),
        "32 MB of XML": zipped(**{"word/document.xml": "<a/>" * (9 << 20), "noise": noise}),
    }
    for number, content in enumerate(files.values()):
        (tmp_path / str(number)).write_bytes(content)
    program = """if True:
        import pathlib, resource
        from indexer.formats import reading
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
        for path in sorted(pathlib.Path().iterdir()):
            try:
                list(reading.records(path))
            except Exception as error:
                print(error)"""
    errors = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [limit in error for limit, error in zip(files, errors.stdout.splitlines(), strict=True)] == [True] * 6


def test_citations_as_people_save_them(index, tmp_path):
    (tmp_path / "a.nbib").write_text(
        "PMID- 1\nTI  - One\n      HIV - 1.\nFAU - Roe, John F Jr\nAU  - Roe JF Jr\n\n PMID- 2\nTI  - Two\nAU  - Poe AG 3rd\n"
    )
    assert [(c.title, c.authors[0].fore_name, c.authors[0].initials) for c in citations.read(tmp_path / "a.nbib")] == [
        ("One HIV - 1.", "John F", "JF"),
        ("Two", None, "AG"),
    ]
    replies = [corpus.write(tmp_path / "r.xml", [corpus.article(pmid)]).read_text() for pmid in (3, 4, 5)]
    (tmp_path / "b.zip").write_bytes(zipped(**{"../joined.xml": replies[0] + replies[1], "in/last.xml": replies[2]}))
    assert [(loaded.file, loaded.records) for loaded in index.load(tmp_path / "b.zip")] == [
        ("joined.xml", 2),
        ("last.xml", 1),
    ]


def test_python_and_sql_read_identifiers_alike(index):
    parts = [
        "10.1000/",
        "10.12345/A",
        "%2F",
        "PMID:",
        "pmc",
        "pubmed.ncbi.nlm.nih.gov/",
        "123",
        "0",
        *"().,; /?\n",
        "x",
    ]

    @settings(max_examples=400)
    @given(st.lists(st.sampled_from(parts), max_size=6).map("".join))
    def check(text):
        query = "SELECT medline.normalize_pmid(t), medline.normalize_doi(t), medline.normalize_pmcid(t) FROM concat(%s::text) t"
        assert index.sql(query, [text]) == [(identifiers.pmid(text), identifiers.doi(text), identifiers.pmcid(text))]

    check()
    assert re.fullmatch(r"10\.1000/a\(1\)", identifiers.doi("(see https://doi.org/10.1000%2FA(1)."))


@pytest.mark.parametrize(
    ("written_title", "title"),
    [
        ('"Unclosed letters', '"Unclosed letters'),
        ('"Quoted" letters', '"Quoted" letters'),
        ('"From a spreadsheet, ""letters"""', 'From a spreadsheet, "letters"'),
        ('"On two\nlines"', "On two\nlines"),
    ],
)
def test_a_quotation_mark_in_kbart_swallows_no_row(read, written_title, title):
    kbart = f'publication_title\tprint_identifier\n{written_title}\t1234-5679\nPlain\t0028-0836\nThe 12"\t0091-6749\n'
    found = read(kbart)
    assert [(record.title, record.issn) for record in found] == [
        (title, "1234-5679"),
        ("Plain", "0028-0836"),
        ('The 12"', "0091-6749"),
    ]


def test_the_fence_around_a_pasted_table_is_no_record(read):
    assert [r.id for r in read("```csv\nid,title\na,Asthma\nb,Gout\n```\n")] == ["a", "b"]

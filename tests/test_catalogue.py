from datetime import date

import pytest
from corpus import article, deletion, heading, write
from psycopg import sql

from indexer import IndexerError
from indexer.db.copy import json_of

ASTHMA = "D900011"
LONG = "A long title that only one work has"


@pytest.mark.parametrize(
    ("kind", "expected", "spellings"),
    [
        (
            "pmid",
            123,
            [" 123 ", "123.0", "PMID: 123", "(PMID)123", "https://pubmed.ncbi.nlm.nih.gov/123/", "info:pmid/123"],
        ),
        ("pmid", None, ["PMC123", "(OCoLC)123", "10.1000/123", "9" * 30, ""]),
        (
            "doi",
            "10.1000/a(1)b",
            ["doi: 10.1000/A(1)B.", "https://dx.doi.org/10.1000%2Fa%281%29b?via=x", "10.1000/a(1)b [doi]"],
        ),
        ("doi", "10.1000/a", ["(doi:10.1000/a)."]),
        ("pmcid", "PMC12", ["12", "pmc12", "PMCID: PMC12", "https://www.ncbi.nlm.nih.gov/pmc/articles/PMC12/"]),
        ("issn", "0028-083X", ["0028083x", "ISSN 0028–083X (Print)", "28083X"]),
        ("issn", None, ["978-3-86680-192-9", "9783866801929"]),
    ],
)
def test_identifiers_as_catalogues_hold_them(index, kind, expected, spellings):
    index.sql("CREATE TABLE t AS SELECT unnest(%s::text[]) AS written", [spellings])
    index.sql(f"CREATE INDEX ON t (medline.normalize_{kind}(written))")
    assert index.sql(f"SELECT medline.normalize_{kind}(written) FROM t") == [(expected,)] * len(spellings)


def test_links_say_how_they_matched_and_never_guess(index, tmp_path):
    def doi(name):
        return f'<ArticleIdList><ArticleId IdType="doi">10.1000/{name}</ArticleId></ArticleIdList>'

    twin = "Twin studies of the selfsame title"
    records = [article(1, "Crohn's β-cell: a non-small trial.", data=doi("a")), article(2, LONG, data=doi("b"))]
    index.load(write(tmp_path / "a.xml", [*records, article(3, twin), article(4, twin), article(5, "Editorial")]))
    rows = {
        "by pmid": (None, None, "PMID 1", None, 1, "pmid"),
        "by doi": ("Ganz anders", None, None, "https://doi.org/10.1000/B", 2, "doi"),
        "by title": ("CROHNS BETA CELL A NONSMALL TRIAL", "c2020", None, None, 1, "title and year"),
        "other year": (LONG, "2021", None, None, None, None),
        "other doi": (LONG, "2020", None, "10.1000/preprint", None, None),
        "? conflict": (None, None, "1", "10.1000/b", None, None),
        "? no pmid": ("Bridges of Königsberg", None, "2", None, None, None),
        "? short": ("Editorial", "2020", None, None, None, None),
        "? twins": (twin, "2020", None, None, None, None),
        "later": ("A work that MEDLINE has yet to take in", "2020", None, None, None, None),
    }
    table, names = 'My "books"; DROP TABLE x --%s', ["the id", 'a"b', "1) --", "%(x)s", "DOI"]
    index.sql(
        sql.SQL("CREATE TABLE {} ({} text)").format(
            sql.Identifier(table), sql.SQL(" text, ").join(map(sql.Identifier, names))
        )
    )
    for key, row in rows.items():
        index.sql(sql.SQL("INSERT INTO {} VALUES ({}, {}, {}, {}, {})").format(sql.Identifier(table), key, *row[:4]))

    def link():
        return index.catalogue.link(
            table, **dict(zip(["id", "title", "year", "pmid", "doi"], names, strict=True))
        ).examined

    def found():
        return {
            row[0]: row[1:]
            for row in index.sql("SELECT record_id, pmid, method, candidates IS NOT NULL FROM medline.catalogue_record")
        }

    assert (link(), link()) == (10, 0)
    assert found() == {key: (*row[4:], key[0] == "?") for key, row in rows.items()}
    index.load(write(tmp_path / "b.xml", [article(6, rows["later"][0]), deletion(4)]))
    assert link() == 5
    assert (found()["later"][0], found()["? twins"][0]) == (6, 3)


def test_serials_link_by_issn_and_years(trained, cli, tmp_path):
    (tmp_path / "journals.csv").write_text(
        "Title;ISSN;First year;Last year\nLetters;12345679;2018;\nOther;0000-0000;;\n"
    )
    assert trained.catalogue.import_files(tmp_path / "journals.csv").linked == 1
    assert trained.sql(
        "SELECT min(year), count(*), min(method) FROM medline.catalogue_link JOIN medline.document USING (pmid)"
    ) == [(2018, 90, "issn")]
    assert "No headings" not in cli(trained, "catalogue", "report").stderr
    (tmp_path / "articles.csv").write_text(f"id,title,issn\n1,{LONG},1234-5679\n")
    assert "read as whole journals" in cli(trained, "catalogue", "import", tmp_path / "articles.csv").stderr
    assert "read as whole journals" not in cli(trained, "catalogue", "import", tmp_path / "journals.csv").stderr


KBART = """publication_title\tprint_identifier\tdate_first_issue_online\tdate_last_issue_online\
\ttitle_id\tembargo_info\tcoverage_depth\tpublication_type
Full\t1234-5679\t1990-01-01\t\tfull\t\tfulltext\tserial
Embargo\t1234-5679\t1990\t\tembargo\tp2y\tfulltext\tserial
Window\t1234-5679\t1990\t\twindow\tR3Y;P1Y\t\tserial
Abstracts\t1234-5679\t1990\t\tabstracts\t\tAbstracts\tserial
Gap\t1234-5679\t{0}-07-15\t{0}-12-31\tgap\t\tfulltext\tserial
Gap\t1234-5679\t1950\t1960\tgap\t\tfulltext\tserial
A long title that only one work has\t9783866801929\t\t\tbook\t\tfulltext\tmonograph
"""


def test_holdings_respect_embargoes_windows_and_depth(index, tmp_path):
    now = date.today().year
    issues = {1: (now - 3, "Mar"), 2: (now - 3, "Jul"), 3: (now - 2, "Dec"), 4: (now - 1, "Jan"), 5: (now, "Jan")}
    records = [
        article(pmid, LONG, headings=[heading(ASTHMA)], date=f"<Year>{year}</Year><Month>{month}</Month>")
        for pmid, (year, month) in issues.items()
    ]
    index.load(
        write(tmp_path / "a.xml", [*records, article(6, headings=[heading(ASTHMA)], journal="Other", issn="0028-0836")])
    )
    (tmp_path / "kbart.txt").write_text(KBART.format(now - 3))
    done = index.catalogue.import_files(tmp_path / "kbart.txt")
    assert (done.records, done.linked) == (7, 5)  # not the abstracts, nor the book
    linked = index.sql("SELECT record_id, array_agg(pmid ORDER BY pmid) FROM medline.catalogue_link GROUP BY 1")
    assert dict(linked) == {"full": [1, 2, 3, 4, 5], "embargo": [1, 2, 3], "window": [3, 4], "gap": [2]}
    assert index.sql("SELECT title, form, candidates FROM medline.catalogue_record WHERE NOT serial") == [
        (LONG, "book", None)
    ]
    assert ("not full text", "abstracts") in [row[1:3] for row in index.catalogue.report()]
    assert [row.detail for row in index.catalogue.report(subject="Asthma")] == [
        "5 of 6 stored citations on Asthma (83.3%)",
        "1 of 1 in Other",
    ]
    index.sql("UPDATE medline._citation SET (journal, journal_abbreviation) = (NULL, NULL) WHERE pmid = 6")
    assert index.sql("SELECT * FROM medline.catalogue_coverage('Asthma')")[1:] == [(None, 1, 0)]

    (tmp_path / "kbart.txt").write_text(KBART.format(now).replace("p2y", "a year"))
    with pytest.raises(IndexerError, match='record embargo is "a year"'):
        index.catalogue.import_files(tmp_path / "kbart.txt")


@pytest.mark.parametrize(
    ("name", "content", "is_linked"),
    [
        ("a.ris", f"TY  - BOOK\nTI  - {LONG}\nPY  - 2020\nER  -\n", False),
        ("a.ris", f"TY  - JOUR\nTI  - {LONG}\nPY  - 2020\nER  -\n", True),
        ("a.bib", f"@phdthesis{{a, title = {{{LONG}}}, year = 2020}}", False),
        ("a.csv", f"Title,Year,ISBN\n{LONG},2020,9783866801929\n", False),
        ("a.csv", f"Title,Year,Type\n{LONG},2020,Doctoral Thesis\n", False),
        ("a.mrk", f"=LDR  00000nam a2200000 a 4500\n=245  00$a{LONG}\n", False),
        ("a.mrk", f"=LDR  00000nab a2200000 a 4500\n=245  00$a{LONG}\n", True),
    ],
)
def test_a_book_is_never_linked_by_its_title(index, tmp_path, name, content, is_linked):
    index.load(write(tmp_path / "a.xml", [article(1, LONG)]))
    (tmp_path / name).write_text(content)
    assert index.catalogue.import_files(tmp_path / name).linked == is_linked


def test_nul_is_blanked_and_text_that_spells_its_escape_is_kept(index):
    assert index.sql("SELECT %s::jsonb", [json_of(["a\0b", r"a\u0000b", "a\\\0b"])]) == [
        (["a b", r"a\u0000b", "a\\ b"],)
    ]

import csv
import io

import openpyxl
import pymarc
import pytest
from corpus import article, deletion, write
from psycopg import sql
from pymarc import Field, Indicators, Record, Subfield

from indexer import IndexerError, Training
from indexer.db.copy import json_of

ASTHMA, ASPIRIN = "D900011", "D900021"
TITLE = "Aspirin and wheeze airway platelet in asthma"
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


def test_serials_link_by_issn_and_years(trained, tmp_path):
    (tmp_path / "journals.csv").write_text(
        "Title;ISSN;First year;Last year\nLetters;12345679;2018;\nOther;0000-0000;;\n"
    )
    assert trained.catalogue.import_files(tmp_path / "journals.csv").linked == 1
    assert trained.sql(
        "SELECT min(year), count(*), min(method) FROM medline.catalogue_link JOIN medline.document USING (pmid)"
    ) == [(2018, 90, "issn")]


def marc(key, title, *fields):
    record = Record(leader="00000nam a2200000 a 4500")
    record.add_field(Field("001", data=key), Field("245", Indicators("1", "0"), [Subfield("a", title + " /")]))
    record.add_field(
        *(
            Field(tag, Indicators(*marks), [Subfield(part[0], part[1:]) for part in parts])
            for tag, marks, *parts in fields
        )
    )
    return record


RECORDS = [
    marc("001", TITLE, ("500", "  ", "81\\c", "aCafé"), ("999", "  ", "aLocal")),
    marc("=2", TITLE, ("650", "12", "aAsthma.")),
    marc("3", "The sonnets of Petrarch"),
    marc("4", TITLE, ("050", " 4", "aPR6005")),
    marc(
        "5",
        "Linked",
        ("024", "7 ", "a10.1000/Made.7", "2doi"),
        ("650", " 2", "aCancer, Lung"),
        ("650", " 2", "aDropsy"),
    ),
]


def as_file(path, records=RECORDS):
    if path.suffix == ".xml":
        path.write_bytes(
            b"<collection>" + b"\n".join(pymarc.record_to_xml(r, namespace=True) for r in records) + b"</collection>"
        )
    else:
        path.write_bytes(b"".join(record.as_marc() for record in records))
    return path


def read_back(path):
    return pymarc.parse_xml_to_array(path) if path.suffix == ".xml" else list(pymarc.MARCReader(path.read_bytes()))


def added(path):
    return [
        [str(field) for field in new if str(field) not in map(str, old)]
        for old, new in zip(RECORDS, read_back(path), strict=True)
    ]


@pytest.mark.parametrize("suffix", [".mrc", ".xml"])
def test_enrichment_adds_few_fields_once_and_keeps_the_rest(trained, cli, tmp_path, suffix):
    source, once, twice = as_file(tmp_path / f"in{suffix}"), tmp_path / f"once{suffix}", tmp_path / f"twice{suffix}"
    assert "$aAsthma" in cli(trained, "catalogue", "enrich", source, "-o", once, "--dry-run").stdout
    assert not once.exists()
    assert trained.catalogue.enrich(source, once, agency="XX").changed == 3
    for old, new in zip(RECORDS, read_back(once), strict=True):
        assert [str(field) for field in new if str(field) in map(str, old)] == list(map(str, old))
    first = read_back(once)[0]
    assert [field.tag for field in first] == ["001", "245", "500", "650", "650", "883", "883", "999"]
    [asthma] = [field for field in first.get_fields("650") if field["a"] == "Asthma"]
    assert (asthma.indicators, asthma["x"], asthma["0"]) == (
        ("1", "2"),
        "drug therapy",
        f"https://id.nlm.nih.gov/mesh/{ASTHMA}",
    )
    assert {f["8"] for f in first.get_fields("883")} == {f["8"] for f in first.get_fields("650")} == {"2\\p", "3\\p"}
    assert list(map(len, added(once)[1:4])) == [2, 0, 0]
    assert added(once)[4]
    assert "883" not in read_back(once)[4]  # NLM's own, by link

    assert trained.catalogue.enrich(once, twice).changed == 0
    assert twice.read_bytes() == once.read_bytes()
    with pytest.raises(IndexerError, match="another file"):
        trained.catalogue.enrich(source, source)


def test_marc8_bytes_and_damaged_records_pass_through(trained, tmp_path):
    marc8 = RECORDS[0].as_marc().replace("é".encode(), b"\xe2e")
    marc8, damaged = marc8[:9] + b" " + marc8[10:], RECORDS[1].as_marc()[:-9] + b"\x1d"
    (tmp_path / "in.mrc").write_bytes(damaged + marc8 + b"\n" + damaged[:40])
    done = trained.catalogue.enrich(tmp_path / "in.mrc", tmp_path / "out.mrc")
    assert (done.records, done.changed, done.damaged) == (3, 1, 2)
    middle = (tmp_path / "out.mrc").read_bytes().removeprefix(damaged).removesuffix(b"\n" + damaged[:40])
    assert b"Caf\xe2e" in middle
    assert next(pymarc.MARCReader(middle))["500"]["a"] == "Café"


@pytest.mark.parametrize("sheet", ["review.csv", "review.xlsx"])
def test_decisions_outlive_retraining_and_reimport(trained, tmp_path, sheet):
    trained.catalogue.import_files(as_file(tmp_path / "books.mrc"))
    path = tmp_path / sheet
    assert trained.catalogue.export_review(path) == 3
    if sheet.endswith("csv"):
        # As Excel would save it.
        rows = list(csv.reader(io.StringIO(path.read_text("utf-8-sig").replace(",001,", ",1,"))))
    else:
        assert {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row} <= {
            "s",
            "n",
            "inlineStr",
        }
        rows = list(map(list, openpyxl.load_workbook(path).active.values))
    assert all(TITLE in row[4] for row in rows[1:])
    for row in rows[1:]:
        row[0] = "Accept" if row[-1] == ASTHMA else "no"
    with (tmp_path / "done.csv").open("w") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    assert trained.catalogue.read_review(tmp_path / "done.csv") == (1, 2)

    trained.train(Training(dimensions=8, sample=200))
    trained.catalogue.import_files(as_file(tmp_path / "books-2.xml"))
    assert not trained.sql("SELECT FROM medline.catalogue_heading WHERE ui = %s AND source = 'suggested'", [ASPIRIN])
    trained.catalogue.enrich(as_file(tmp_path / "export.mrc"), tmp_path / "out.mrc", accepted_only=True)
    assert list(map(len, added(tmp_path / "out.mrc"))) == [2, 0, 0, 0, 0]

    (tmp_path / "done.csv").write_text(
        f"decision,catalogue,record_id,ui\nreject,books,001,{ASTHMA}\nmaybe,books,3,{ASTHMA}\n"
    )
    with pytest.raises(IndexerError, match="'maybe'"):
        trained.catalogue.read_review(tmp_path / "done.csv")
    assert trained.sql("SELECT count(*) FROM medline.catalogue_decision WHERE accepted") == [(1,)]


def test_one_view_of_headings_and_a_report(trained, tmp_path):
    trained.catalogue.import_files(as_file(tmp_path / "books.xml"))
    trained.sql("UPDATE medline._citation SET retracted = true WHERE pmid = 7")
    assert trained.sql("SELECT DISTINCT record_id, source FROM medline.catalogue_heading ORDER BY 1, 2") == [
        ("001", "suggested"), ("5", "cataloguer"), ("5", "nlm"), ("=2", "cataloguer"), ("=2", "suggested"),
    ]  # fmt: skip
    findings = {row.finding: row.detail for row in trained.catalogue.report()}
    assert findings.pop("retracted").startswith("PMID 7")
    assert "we suggest 1 of its 2 headings" in findings.pop("agreement")
    assert findings == {"renamed heading": "Cancer, Lung is now Lung Neoplasms", "unknown heading": "Dropsy"}


def watch_reading(index):
    """Counts the texts that are read, and has those that begin with "Die" go unread."""
    index.sql("""
        CREATE SEQUENCE public.readings;
        ALTER FUNCTION medline._study_of RENAME TO _real_study_of;
        CREATE FUNCTION medline._study_of(model medline._model, title text, abstract text, journal text, year int, pmid bigint)
        RETURNS medline._study LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM nextval('public.readings') WHERE title IS NOT NULL;
            RETURN CASE WHEN title ^@ 'Die' THEN ROW('{}', 'not English')::medline._study
                        ELSE medline._real_study_of(model, title, abstract, journal, year, pmid) END;
        END $$""")


def test_enrichment_reads_a_record_once(trained, tmp_path):
    watch_reading(trained)
    done = trained.catalogue.enrich(as_file(tmp_path / "in.mrc", RECORDS[:1]), None)
    assert any("$xdrug therapy" in field for _, field in done.added)
    assert trained.sql("SELECT last_value FROM public.readings") == [(1,)]


def test_unread_records_are_counted_and_named(trained, cli, tmp_path):
    watch_reading(trained)
    source = as_file(tmp_path / "books.mrc", [RECORDS[0], *(marc(f"de{n}", "Die Lunge") for n in range(7))])
    trained.catalogue.import_files(source)
    for command in ["enrich", source, "--dry-run"], ["suggest"], ["review", "-o", tmp_path / "review.csv"]:
        said = cli(trained, "catalogue", *command).stderr
        assert "7 records whose text was not read: de0" in said
        assert "(not English) and 2 more" in said
    assert trained.sql("SELECT DISTINCT record_id FROM medline.catalogue_heading") == [("001",)]


def test_a_record_over_the_limit_of_a_text_stops_nothing(trained, tmp_path):
    summary = "Notes." + " " * 2_000_000 + "The end."
    trained.sql(
        "CREATE TABLE public.books AS SELECT 1 AS id, %s::text AS title, %s::text AS abstract", [TITLE, summary]
    )
    trained.catalogue.link("public.books", id="id", title="title", abstract="abstract")
    assert trained.catalogue.export_review(tmp_path / "review.csv") > 0


def test_nul_is_blanked_and_text_that_spells_its_escape_is_kept(index):
    assert index.sql("SELECT %s::jsonb", [json_of(["a\0b", r"a\u0000b", "a\\\0b"])]) == [
        (["a b", r"a\u0000b", "a\\ b"],)
    ]

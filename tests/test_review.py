import csv
import io

import openpyxl
import pytest
from books import ASPIRIN, ASTHMA, MALARIA, RECORDS, TITLE, added, as_file, marc

from indexer import IndexerError, Training

HEADER = "decision,heading,subheadings,major,catalogue,record_id,ui,title\n"


@pytest.fixture
def library(trained, tmp_path):
    trained.catalogue.import_files(as_file(tmp_path / "books.mrc"))
    return trained


def read(library, tmp_path, *rows):
    (tmp_path / "done.csv").write_text(HEADER + "\n".join(rows))
    return library.catalogue.read_review(tmp_path / "done.csv")


def accepted_fields(library, tmp_path):
    library.catalogue.enrich(tmp_path / "books.mrc", tmp_path / "out.mrc", accepted_only=True)
    return [line.partition("$0")[0].partition("$c")[0].partition("$d")[0] for line in added(tmp_path / "out.mrc")[0]]


@pytest.mark.parametrize("sheet", ["review.csv", "review.xlsx"])
def test_decisions_outlive_retraining_and_reimport(library, tmp_path, sheet):
    path = tmp_path / sheet
    assert library.catalogue.export_review(path) == 2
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
    [asthma] = [dict(zip(rows[0], row, strict=True)) for row in rows if ASTHMA in row]
    assert (asthma["subheadings"], asthma["sentence"]) == ("drug therapy", TITLE)
    assert asthma["grounds"].startswith("subject, title")
    for row in rows[1:]:
        row[0] = "Accept" if row[-1] == ASTHMA else "no"
    with (tmp_path / "done.csv").open("w") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    assert library.catalogue.read_review(tmp_path / "done.csv") == (1, 1)

    library.train(Training(dimensions=8, sample=200))
    library.catalogue.import_files(as_file(tmp_path / "books-2.xml"))
    assert not library.sql("SELECT FROM medline.catalogue_heading WHERE ui = %s AND record_id = '001'", [ASPIRIN])
    library.catalogue.enrich(as_file(tmp_path / "export.mrc"), tmp_path / "out.mrc", accepted_only=True)
    assert list(map(len, added(tmp_path / "out.mrc"))) == [2, 0, 0, 0, 0]


def test_what_is_reviewed_is_what_is_written(library, tmp_path):
    library.sql("CALL medline.decide('books', '001', 'Asthma', true)")
    assert accepted_fields(library, tmp_path) == ["=650  \\2$82\\p$aAsthma", "=883  1\\$82\\p$amedline-indexer"]

    rows = [
        f"accept,Asthma,Genetics,no,books,001,{ASTHMA}",
        f"accept,malaria,,yes,books,001,{ASPIRIN}",
        ',"Cancer, Lung/drug therapy",,,,1,',
    ]
    assert read(library, tmp_path, *rows) == (3, 1)
    assert sorted(accepted_fields(library, tmp_path)) == [
        "=650  12$aMalaria",
        "=650  22$82\\p$aAsthma$xgenetics",
        "=650  \\2$aLung Neoplasms$xdrug therapy",
        "=883  1\\$82\\p$amedline-indexer",
    ]
    sources = "SELECT name, source, accepted FROM medline.catalogue_heading WHERE record_id = '001' ORDER BY 1"
    assert library.sql(sources) == [
        ("Asthma", "suggested", True),
        ("Lung Neoplasms", "cataloguer", True),
        ("Malaria", "cataloguer", True),
    ]

    library.catalogue.export_review(tmp_path / "all.csv", everything=True)
    before = library.sql(sources)
    library.catalogue.read_review(tmp_path / "all.csv")
    assert library.sql(sources) == before
    (tmp_path / "undo.csv").write_text(
        (tmp_path / "all.csv").read_text().replace("\naccept,", "\nundo,").replace("\nreject,", "\nundo,")
    )
    library.catalogue.read_review(tmp_path / "undo.csv")
    assert library.sql(sources) == [("Aspirin", "suggested", None), ("Asthma", "suggested", None)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"maybe,Asthma,,,books,001,{ASTHMA}", "'maybe'"),
        (f"accept,Astma,,,books,001,{ASTHMA}", 'did you mean "Asthma"'),
        (f"accept,Asthma,therapeutic use,,books,001,{ASTHMA}", "cannot take"),
        (f"accept,Asthma,nonsense,,books,001,{ASTHMA}", "no subheading"),
        (f"accept,Asthma,,perhaps,books,001,{ASTHMA}", "major"),
        (f"reject,Malaria,,,books,001,{ASTHMA}", "typed over"),
        (f"accept,Aspirin,,,books,001,{ASPIRIN}", "row 2 says reject"),
        (f"accept,Asthma,,,books,001,{ASTHMA},Teeth of the world", 'not "Teeth of the world"'),
        ("accept,Malaria,,,,,", "no record_id"),
        ("accept,Malaria,,,books,77,", 'no record "77"'),
    ],
)
def test_an_error_names_its_row_and_stores_nothing(library, tmp_path, row, cause):
    with pytest.raises(IndexerError, match=f"row 4: .*{cause}"):
        read(library, tmp_path, f"reject,Aspirin,,,books,001,{ASPIRIN}", "", row)
    assert not library.sql("TABLE medline.catalogue_decision")


def test_an_accepted_pair_is_written_beside_the_records_own(library, cli, tmp_path):
    read(library, tmp_path, "accept,Asthma,GE,,books,=2,", f"reject,Aspirin,,,books,001,{ASPIRIN}")
    library.catalogue.enrich(tmp_path / "books.mrc", tmp_path / "out.mrc", accepted_only=True)
    assert [line.partition("$0")[0] for line in added(tmp_path / "out.mrc")[1]] == ["=650  \\2$aAsthma$xgenetics"]

    library.catalogue.enrich(tmp_path / "books.mrc", tmp_path / "out.mrc")
    read(library, tmp_path, f"reject,Asthma,,,books,001,{ASTHMA}")
    assert (
        "such as 001, already hold headings"
        in cli(library, "catalogue", "enrich", tmp_path / "out.mrc", "--dry-run").stderr
    )


def test_another_work_under_an_old_id_inherits_nothing(library, cli, tmp_path):
    def import_titled(title):
        said = cli(
            library, "catalogue", "import", as_file(tmp_path / "books.mrc", [marc("001", title), *RECORDS[1:]])
        ).stderr
        return "1 decisions are set aside" in said, library.sql(
            "SELECT ui FROM medline.catalogue_heading WHERE accepted"
        )

    library.sql("CALL medline.decide('books', '001', 'Malaria', true)")
    assert import_titled(TITLE.replace("wheeze", "wheese") + " : a guide") == (False, [(MALARIA,)])
    assert import_titled("Teeth of the world") == (True, [])
    assert ("decisions set aside", "001") in [row[1:3] for row in library.catalogue.report()]
    library.sql("CALL medline.decide('books', '001', 'Malaria', false)")
    assert import_titled(TITLE) == (True, [(MALARIA,)])

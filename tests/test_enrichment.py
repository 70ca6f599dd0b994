import math
import re

import pymarc
import pytest
from books import ASTHMA, MEDICAL, RECORDS, TITLE, added, as_file, lines_of, marc, mesh, subject
from corpus import MESH, THERAPY, write_mesh

from indexer import IndexerError
from indexer.db import scripts

URI = "https://id.nlm.nih.gov/mesh/"


def headings(index, tmp_path, record, **options):
    done = index.catalogue.enrich(as_file(tmp_path / "one.mrc", [record]), None, **options)
    found = [re.sub(r"\$x", "/", re.search(r"\$a(.*)\$0", field)[1]) for _, field in done.added if field < "=883"]
    return found or next(iter(done.reasons.counts))


@pytest.mark.parametrize("suffix", [".mrc", ".xml", ".mrk"])
def test_enrichment_adds_few_fields_once_and_keeps_the_rest(trained, cli, tmp_path, suffix):
    source, once, twice = as_file(tmp_path / f"in{suffix}"), tmp_path / f"once{suffix}", tmp_path / f"twice{suffix}"
    assert "$aAsthma" in cli(trained, "catalogue", "enrich", source, "-o", once, "--dry-run").stdout
    assert not once.exists()
    assert trained.catalogue.enrich(source, once, agency="XX").changed == 2
    for old, new in zip(RECORDS, lines_of(once), strict=True):
        assert [line for line in new if line in map(str, old)] == list(map(str, old))
    assert [line[1:4] for line in lines_of(once)[0]][3:] == ["500", *["650"] * 4, "883", "883", "999"]
    assert any(line.endswith(f"$aAsthma$xdrug therapy$0{URI}{ASTHMA}{THERAPY}") for line in added(once)[0])
    assert [line[:8] for line in added(once)[0][:2]] == ["=650  12", "=650  22"]
    assert added(once)[1:4] == [[], [], []]
    for fields in added(once)[0], added(once)[4]:  # by suggestion, and by link
        links = [{re.search(r"\$8(\d+)", line)[1] for line in fields if line[1] == first} for first in "68"]
        assert links[0] == links[1] != set()

    assert trained.catalogue.enrich(once, twice).changed == 0
    assert twice.read_bytes() == once.read_bytes()
    with pytest.raises(IndexerError, match="another file"):
        trained.catalogue.enrich(source, source)


def test_marc_can_be_written_as_mrk_but_not_the_reverse(trained, tmp_path):
    trained.catalogue.enrich(as_file(tmp_path / "in.mrc"), tmp_path / "out.mrc")
    trained.catalogue.enrich(tmp_path / "in.mrc", tmp_path / "out.mrk")
    assert lines_of(tmp_path / "out.mrk") == lines_of(tmp_path / "out.mrc")
    with pytest.raises(IndexerError, match=r"name it \.mrk"):
        trained.catalogue.enrich(tmp_path / "out.mrk", tmp_path / "back.mrc")
    with pytest.raises(IndexerError, match=r"cannot be written as MARCXML; name it \.mrc"):
        trained.catalogue.enrich(tmp_path / "in.mrc", tmp_path / "out.xml")


def test_all_that_a_record_says_is_used(trained, tmp_path):
    more = {"D002648": ("Child", ["M01.060"], []), "D900040": ("Malawi", ["Z01.058"], [])}
    path = write_mesh(tmp_path / "desc2026.xml", MESH | more)
    path.write_text(re.sub(r'"1"(><DescriptorUI>D900040)', r'"4"\1', path.read_text()))
    trained.load(path)
    cases = [
        (marc("1", "A long breath", ("096", "  ", "aWF 553 A1")), ["Asthma"]),
        (marc("1", "A long breath", ("082", "04", "a616.4/62")), ["Diabetes Mellitus"]),
        (marc("1", "The bad air", subject("aMalaria", "xGenetic aspects")), ["Malaria/genetics"]),
        (marc("1", "Paludisme", ("242", "00", "aMalaria"), MEDICAL, language="fre"), ["Malaria"]),
        (marc("1", "Malaria in children in Malawi", MEDICAL), ["Malaria", "Child", "Malawi"]),
        (marc("1", "Malaria : the last frontier", MEDICAL), ["Malaria"]),
        (marc("1", "Malaria", ("655", " 2", "aAtlas")), ["Malaria"]),
        (marc("1", "In Malawi", subject("aMalawi", "xMaps"), MEDICAL), "no heading is likely enough"),
        (marc("1", "Malaria", language="ita"), "it is not in English"),
        (marc("1", "Malaria", literary="1"), "it is fiction, music or a map"),
        (marc("1", "Malaria", kind="rm"), "it is an object, and not classed in medicine"),
        (marc("1", "Malaria", ("050", " 4", "aPN86"), ("090", "  ", "aR801"), ("082", "  ", "a801/.95")),
         "it is classed outside medicine and biology"),
        (marc("1", "Malaria", mesh("aAsthma")), "it has MeSH from a cataloguer"),
    ]  # fmt: skip
    assert [headings(trained, tmp_path, record) for record, _ in cases] == [expected for _, expected in cases]
    assert headings(trained, tmp_path, cases[-2][0], medical=True) == ["Malaria"]
    assert headings(trained, tmp_path, cases[-1][0], also_catalogued=True) == ["Malaria"]


def test_without_mesh_a_book_that_names_no_descriptor_gets_a_heading_and_a_warning(trained, cli, tmp_path):
    trained.sql("UPDATE medline._mesh SET (in_mesh, entry_terms, tree_numbers) = (false, '{}', '{}')")
    title = "Seizure and platelet bleeding"
    source = as_file(tmp_path / "books.mrc", [marc("1", title), marc("2", "The sonnets of Petrarch")])
    result = cli(trained, "catalogue", "enrich", source, "--dry-run", "--threshold", 0.25)
    assert "$aAspirin" in result.stdout
    assert "MeSH is not loaded" in result.stderr
    assert "it does not seem to be biomedical (1): 2" in result.stderr
    assert trained.sql("SELECT biomedical FROM medline.assess_text(%s)", [title]) == [(None,)]


def test_scores_are_the_logistic_function_of_the_declared_weights(trained, tmp_path):
    trained.catalogue.import_files(as_file(tmp_path / "books.mrc"))
    weights = [feature.weight for name in ("clue", "book") for feature in scripts.features().section(name)]
    candidates = trained.sql(
        """SELECT c.score, c.evidence::real[] FROM medline._record r, medline._current() m,
           unnest(medline._book_candidates(m, medline._with_passage(m, medline._book_of(r)))) c"""
    )
    assert candidates
    for score, evidence in candidates:
        assert score == pytest.approx(1 / (1 + math.exp(-math.sumprod(weights, evidence))), abs=1e-4)


def test_every_record_without_headings_has_a_reason(trained, cli, tmp_path):
    records = [*RECORDS, *(marc(f"de{n}", "Die Lunge", language="ger") for n in range(7))]
    source = as_file(tmp_path / "books.mrc", records)
    trained.catalogue.import_files(source)
    expected = dict(trained.sql("SELECT record_id, reason FROM medline.catalogue_without_headings"))
    assert expected.keys() == {"3", "4", *(f"de{n}" for n in range(7))}
    skipping = ["enrich", source, "--dry-run", "--skipped", tmp_path / "skipped.csv"]
    for command in skipping, ["suggest"], ["review", "-o", tmp_path / "review.csv"]:
        said = cli(trained, "catalogue", *command).stderr
        assert "No headings because it is not in English (7): de0, de1, de2, de3, de4 and 2 more" in said
    assert "de6,Die Lunge,it is not in English" in (tmp_path / "skipped.csv").read_text()
    assert {row.record_id: row.detail for row in trained.catalogue.report() if row.finding == "no headings"} == expected

    trained.catalogue.import_files(source, medical=True)
    trained.catalogue.import_files(source)
    assert ("Asthma",) in trained.sql("SELECT name FROM medline.catalogue_heading WHERE record_id = '4'")
    assert trained.catalogue.enrich(source, None).changed == 3


def test_marc8_bytes_and_damaged_records_pass_through(trained, tmp_path):
    marc8 = RECORDS[0].as_marc().replace("é".encode(), b"\xe2e")
    marc8, damaged = marc8[:9] + b" " + marc8[10:], RECORDS[1].as_marc()[:-9] + b"\x1d"
    (tmp_path / "in.mrc").write_bytes(damaged + marc8 + b"\n" + damaged[:40])
    done = trained.catalogue.enrich(tmp_path / "in.mrc", tmp_path / "out.mrc")
    assert (done.records, done.changed, done.damaged) == (3, 1, 2)
    middle = (tmp_path / "out.mrc").read_bytes().removeprefix(damaged).removesuffix(b"\n" + damaged[:40])
    assert b"Caf\xe2e" in middle
    assert next(pymarc.MARCReader(middle))["500"]["a"] == "Café"


@pytest.mark.parametrize(
    ("written", "title"),
    [(b"10\x1faSj\xf6gren", "Sjögren"), (b"10\x1faSj\xe8ogren", "Sjögren"), (b"10\xe2\x80\x8e\x1faAsthma", "Asthma")],
)
def test_titles_in_latin1_or_after_a_stray_indicator(index, tmp_path, written, title):
    stand_in = "x" * (len(written) - len("10.a /"))
    record = marc("1", stand_in).as_marc().replace(f"10\x1fa{stand_in} /".encode(), written)
    (tmp_path / "one.mrc").write_bytes(record[:9] + b" " + record[10:])
    index.catalogue.import_files(tmp_path / "one.mrc")
    assert index.sql("SELECT title FROM medline.catalogue_record") == [(title,)]


def test_articles_are_indexed_as_articles_and_a_long_one_stops_nothing(trained, tmp_path):
    summary = "Notes." + " " * 2_000_000 + "The end."
    trained.sql(
        "CREATE TABLE public.works AS SELECT form, %s::text AS title, %s::text AS abstract FROM unnest('{article,thesis}'::text[]) form",
        [TITLE, summary],
    )
    trained.catalogue.link("public.works", id="form", title="title", abstract="abstract", form="form", medical=True)
    assert trained.catalogue.export_review(tmp_path / "review.csv") > 0
    assert trained.sql("SELECT record_id FROM medline.catalogue_heading WHERE name = 'Humans'") == [("article",)]

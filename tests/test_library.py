"""Learning from a library's own MeSH, and keeping that MeSH current."""

import random

import pytest
from books import ASTHMA, EPILEPSY, MALARIA, MEDICAL, added, as_file, lines_of, marc, mesh, subject
from corpus import GENETICS, ILLNESSES, MESH, THERAPY, write_mesh

from indexer import IndexerError
from indexer.api import upkeep

URI = "https://id.nlm.nih.gov/mesh/"
HOUSE_STYLE = {"Falling sickness": "Epilepsy", "Ague": "Malaria", "Sugar": "Diabetes Mellitus"}


def shelf(first, count, name_of=HOUSE_STYLE.get):
    terms = list(HOUSE_STYLE) * count
    return [
        marc(
            str(n),
            f"Asthma volume {n}",
            MEDICAL,
            subject(f"a{terms[n % count]}"),
            mesh(f"a{name_of(terms[n % count])}"),
        )
        for n in range(first, first + count)
    ]


def test_training_is_kept_only_if_it_helps(trained, cli, tmp_path):
    unseen = as_file(tmp_path / "unseen.mrc", shelf(100, 9))
    trained.catalogue.import_files(unseen, name="books")
    with pytest.raises(IndexerError, match="needs 20 books"):
        trained.catalogue.train()

    trained.catalogue.import_files(as_file(tmp_path / "books.mrc", shelf(0, 30, lambda _: "Asthma")))
    assert trained.catalogue.train() == (30, 1, 1, False)
    assert not trained.sql("TABLE medline.catalogue_model")
    assert trained.catalogue.evaluate(unseen) == (9, 9, 9, 0, 0, 0, 0)

    trained.catalogue.import_files(as_file(tmp_path / "books.mrc", shelf(0, 60)))
    assert "It helps, and is kept" in cli(trained, "catalogue", "train").stderr
    assert trained.catalogue.evaluate(unseen).f == 1
    assert "learned from 60 of these" in cli(trained, "catalogue", "evaluate", tmp_path / "books.mrc").stderr
    other_field = as_file(tmp_path / "other.mrc", [marc("1", "Quinine", MEDICAL, mesh("aQuinine"))])
    assert trained.catalogue.evaluate(other_field).f == 1

    trained.sql("UPDATE medline._recipe SET made_by = 'an older version' WHERE part = 'catalogue model'")
    with pytest.raises(IndexerError, match="db upgrade"):
        trained.catalogue.evaluate(unseen)
    assert upkeep.upgrade(trained.database.url) == ["catalogue model"]
    assert trained.catalogue.evaluate(unseen).f == 1
    trained.catalogue.forget_training()
    assert trained.catalogue.evaluate(unseen).f == 0


def test_a_record_is_never_its_own_precedent(trained, tmp_path):
    rng, names = random.Random(0), [name for name, _ in ILLNESSES.values()]
    records = [
        marc(str(n), f"Notes{n}", MEDICAL, subject(f"aTopic{n}"), subject("aAsthma"), mesh(f"a{rng.choice(names)}"))
        for n in range(40)
    ]
    trained.catalogue.import_files(as_file(tmp_path / "books.mrc", records))
    assert trained.catalogue.train().f_after < 0.5


def test_review_decisions_teach(trained, tmp_path):
    records = [marc(str(n), f"Asthma volume {n}", MEDICAL, subject("aAgue")) for n in range(41)]
    trained.catalogue.import_files(as_file(tmp_path / "books.mrc", records))
    rows = "".join(f"accept,Malaria,{n},{ASTHMA}\n" for n in range(40))
    (tmp_path / "done.csv").write_text("decision,heading,record_id,ui\n" + rows)
    trained.catalogue.read_review(tmp_path / "done.csv")
    trained.catalogue.suggest()
    assert trained.catalogue.train().is_kept
    assert trained.sql("SELECT ui FROM medline.catalogue_heading WHERE record_id = '40'") == [(MALARIA,)]


def test_evaluation_counts_as_by_hand_and_ignores_what_a_machine_added(trained, tmp_path):
    records = [
        marc("1", "Asthma", MEDICAL, mesh("aAsthma"), mesh("aAspirin"), mesh("aDropsy")),
        marc("2", "Malaria", MEDICAL, mesh("aEpilepsy")),
    ]
    trained.catalogue.enrich(as_file(tmp_path / "in.mrc", records), tmp_path / "out.mrc", also_catalogued=True)
    assert trained.catalogue.evaluate(tmp_path / "out.mrc") == (2, 3, 2, 1, 0.5, 0.333, 0.4)


OLD = [
    marc("1", "Renamed", ("500", "  ", "aCafé & <more>"), mesh("aAsthma", "xdrug therapy."), subject("aAsthma")),
    marc("2", "Replaced", mesh("aEpilepsy.", f"0(DNLM){EPILEPSY}"), ("650", " 7", "aMalaria", "xfamilial & genetic", "vAtlas", "2mesh")),
    marc("3", "Doubtful", mesh("aDropsy"), mesh("aQuinine"), mesh("aAspirin", "xgenetics"), mesh("aAspirin", "xmanpower"),
         mesh("aAspirin", "xnonsense"), mesh("aAspirin", f"0{URI}{MALARIA}")),
    marc("4", "Current", mesh("aMALARIA", "xDrug Therapy.")),
]  # fmt: skip
FOR_A_PERSON = {
    "unknown heading",
    "retired heading",
    "disallowed subheading",
    "retired subheading",
    "unknown subheading",
    "conflicting heading",
}


@pytest.mark.parametrize("suffix", [".mrc", ".xml", ".mrk"])
def test_update_rewrites_what_is_certain_and_nothing_else(index, tmp_path, suffix):
    edition = MESH | {
        ASTHMA: ("Wheezing Disease", ["C01.011"], []),
        "D900115": ("Seizure Disorders", ["C01.015"], ["Epilepsy"]),
    }
    del edition[EPILEPSY], edition["D900023"]
    index.load(write_mesh(tmp_path / "desc2025.xml"))
    index.load(write_mesh(tmp_path / "desc2026.xml", edition))
    source, once, twice = (
        as_file(tmp_path / f"in{suffix}", OLD),
        tmp_path / f"once{suffix}",
        tmp_path / f"twice{suffix}",
    )
    done = index.catalogue.update(source, once)
    assert added(once, OLD) == [
        [f"=650  12$aWheezing Disease$xdrug therapy.$0{URI}{ASTHMA}{THERAPY}"],
        [
            "=650  12$aSeizure Disorders.$0(DNLM)D900115",
            f"=650  \\7$aMalaria$xgenetics$vAtlas$2mesh$0{URI}{MALARIA}{GENETICS}",
        ],
        [],
        [],
    ]
    assert list(map(len, lines_of(once))) == [len(record.fields) for record in OLD]
    assert once.read_bytes().endswith(source.read_bytes().partition(b"Doubtful")[2])
    assert {(change.record_id, change.finding) for change in done.changes if change.needs_person} == {
        ("3", f) for f in FOR_A_PERSON
    }
    assert index.catalogue.update(once, twice).changed == 0
    assert twice.read_bytes() == once.read_bytes()

    index.catalogue.import_files(source)
    assert {row[1:] for row in index.catalogue.report()} == {(c.finding, c.record_id, c.detail) for c in done.changes}


def test_one_view_of_headings_and_a_report(trained, tmp_path):
    records = [
        marc("1", "Asthma", MEDICAL),
        marc("2", "Asthma", mesh("aAsthma"), mesh("aCancer, Lung")),
        marc("3", "A", ("024", "7 ", "a10.1000/Made.7", "2doi")),
    ]
    trained.catalogue.import_files(as_file(tmp_path / "books.xml", records))
    trained.sql("UPDATE medline._citation SET retracted = true WHERE pmid = 7")
    assert trained.sql("SELECT DISTINCT record_id, source FROM medline.catalogue_heading ORDER BY 1, 2") == [
        ("1", "suggested"), ("2", "cataloguer"), ("2", "suggested"), ("3", "nlm"),
    ]  # fmt: skip
    findings = {row.finding: row.detail for row in trained.catalogue.report()}
    assert findings.pop("retracted").startswith("PMID 7")
    assert "we suggest 1 of its 2 headings" in findings.pop("agreement")
    assert findings == {"renamed heading": "Cancer, Lung is now Lung Neoplasms"}

import json
from concurrent.futures import ThreadPoolExecutor

import corpus
import pytest
from corpus import article, deletion, titles, write

from indexer import IndexerError
from indexer.ingest import sync


@pytest.fixture
def nlm(site):
    site.publish("baseline", 25, 1, [article(1, "One"), article(2, "Two")])
    site.publish("baseline", 25, 2, [article(3, "Three"), article(4, "Four"), article(9, "Nine")])
    retracted = '<PublicationTypeList><PublicationType UI="D016441">Retracted Publication</PublicationType></PublicationTypeList>'
    site.publish(
        "updatefiles", 25, 3, [article(1, "Uno", revised=2025, inside=retracted), article(5, "Five"), deletion(2)]
    )
    return site


CURRENT = {1: "Uno", 3: "Three", 4: "Four", 5: "Five", 9: "Nine"}


@pytest.mark.parametrize("place", ["url", "root"])
def test_applies_everything_in_order_and_once(index, nlm, cli, place):
    (nlm.root / "mesh").mkdir()
    corpus.write_mesh(nlm.root / "mesh/desc2025.gz")
    assert [file.records for file in index.sync(getattr(nlm, place))] == [len(corpus.MESH), 2, 3, 2]
    assert titles(index) == CURRENT
    nlm.requests.clear()
    assert cli(index, "sync", "--from", getattr(nlm, place)).stderr == "Nothing new\n"
    assert not nlm.requests
    assert sorted(index.sql("SELECT pmid, change FROM medline.changes_since('pubmed25n0002')")) == [
        (1, "retracted"), (1, "revised"), (2, "deleted"), (5, "added"),
    ]  # fmt: skip
    assert index.sql("SELECT count(*) FROM medline.changes_since(current_date)") == [(9,)]
    status = json.loads(cli(index, "status", "--format", "json").stdout)
    assert (status["documents"], status["last_nlm_file"], status["mesh_edition"]) == (5, "pubmed25n0003.xml.gz", 2025)
    assert status["lag_days"] > 0


def test_a_mirror_without_mesh_is_pointed_out(index, nlm, cli):
    said = cli(index, "sync", "--from", nlm.root).stderr
    assert "The mirror has no MeSH" in said
    assert "Updated the search index with" in said


def test_passing_faults_are_retried_and_a_download_resumes(index, nlm):
    nlm.faults = {"pubmed25n0001.xml.gz": ["busy", "html", "garble", "drop"], "pubmed25n0002.xml.gz.md5": ["html"]}
    index.sync(nlm.url)
    assert titles(index) == CURRENT
    assert [bool(part) for name, part in nlm.requests if name == "pubmed25n0001.xml.gz"] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("fault", "cause"), [("html", "HTML page"), ("garble", "checksum"), ("busy", "503"), ("drop", "connection")]
)
def test_a_lasting_fault_stops_at_its_file_and_the_next_run_goes_on(index, nlm, fault, cause):
    nlm.faults = {"pubmed25n0002.xml.gz": [fault] * 99}
    with pytest.raises(IndexerError, match=cause) as error:
        index.sync(nlm.url.replace("//", "//me:hunter2@"))
    assert "pubmed25n0002" in str(error.value)
    assert "hunter2" not in str(error.value)
    assert titles(index) == {1: "One", 2: "Two"}
    nlm.faults.clear()
    index.sync(nlm.url)
    assert titles(index) == CURRENT


def test_a_gap_is_refused(index, nlm):
    nlm.publish("updatefiles", 25, 5, [article(6)])
    with pytest.raises(IndexerError, match="gap: pubmed25n0004"):
        index.sync(nlm.url)
    assert titles(index) == CURRENT


def test_latest_leaves_no_gap_and_the_baseline_later_undoes_nothing(index, nlm):
    index.sync(nlm.url, latest=1)
    assert titles(index) == {1: "Uno", 5: "Five"}
    for number in 4, 5:
        nlm.publish("updatefiles", 25, number, [])
    assert [file.file[-11:-7] for file in index.sync(nlm.url, latest=1)] == ["0004", "0005"]
    index.sync(nlm.url)
    assert titles(index) == CURRENT


def test_a_first_full_download_needs_consent(index, nlm, cli, monkeypatch):
    monkeypatch.setattr(sync, "ASK_ABOVE_BYTES", 100)
    with pytest.raises(IndexerError, match=r"3 files of about 0 GB.*--yes"):
        index.sync(nlm.url)
    assert not nlm.requests
    assert "3 files" in cli(index, "sync", "--from", nlm.url, "--yes").stderr
    assert titles(index) == CURRENT


def test_a_new_baseline_sweeps_only_once_whole_and_never_the_users_own(index, nlm, tmp_path):
    index.load(write(tmp_path / "mine.xml", [article(4, "Mine"), article(77, "Mine")]))
    index.sync(nlm.url)
    nlm.publish("baseline", 26, 1, [article(1, "Eins")])
    nlm.publish("baseline", 26, 2, [article(5, "Five")])
    nlm.faults = {"pubmed26n0002.xml.gz": ["busy"] * 6}
    with pytest.raises(IndexerError):
        index.sync(nlm.url)
    assert titles(index).keys() == {1, 3, 4, 5, 9, 77}
    index.sync(nlm.url)
    assert titles(index).keys() == {1, 4, 5, 9, 77}  # 9 may be in a file that is not listed yet
    nlm.publish("updatefiles", 26, 3, [article(6)])
    index.sync(nlm.url)
    index.load(write(tmp_path / "pubmed25n0004.xml", [article(3, "Late")]))
    assert titles(index).keys() == {1, 4, 5, 6, 77}
    assert index.sql("SELECT pmid FROM medline.change_log WHERE change = 'deleted' ORDER BY 1") == [(2,), (3,), (9,)]


def test_two_syncs_at_once_do_the_work_once(index, nlm):
    with ThreadPoolExecutor() as pool:
        assert sorted(map(len, pool.map(index.sync, [nlm.url] * 2))) == [0, 3]
    assert len(nlm.requests) == len(set(nlm.requests)) == 6


def test_a_new_mesh_edition_reports_its_changes_and_a_part_of_one_retires_nothing(trained, tmp_path):
    headings = trained.sql("SELECT count(*) FROM medline.heading")
    trained.load(corpus.write_mesh(tmp_path / "desc2026-part.xml", {"D900011": corpus.MESH["D900011"]}))
    assert not trained.sql("SELECT FROM medline.descriptor WHERE retired")
    edition = corpus.MESH | {"D900098": ("Mpox", ["C01.098"], []), "D900014": ("Paludism", ["C01.014"], [])}
    del edition["D900015"]
    [loaded] = trained.load(corpus.write_mesh(tmp_path / "desc2026.xml", edition))
    assert loaded.mesh_changes == {"added": 1, "renamed": 1, "retired": 1}
    assert trained.sql("SELECT change, name, old_name FROM medline.mesh_change ORDER BY 1") == [
        ("added", "Mpox", None), ("renamed", "Paludism", "Malaria"), ("retired", "Epilepsy", None),
    ]  # fmt: skip
    trained.load(corpus.write_mesh(tmp_path / "desc2024.xml", corpus.MESH | {"D900097": ("Dropsy", ["C01.097"], [])}))
    assert trained.sql("SELECT name FROM medline.descriptor WHERE retired ORDER BY 1") == [("Dropsy",), ("Epilepsy",)]
    assert trained.sql("SELECT count(*) FROM medline.heading") == headings


def test_the_baseline_folder_alone_is_not_taken_for_the_mirror(index, nlm):
    index.sync(nlm.root)
    with pytest.raises(IndexerError, match="the folder above"):
        index.sync(nlm.root / "baseline")

"""A model that travels as a file."""

import json
import zipfile

import corpus
import httpx
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from serving import serving

from indexer import IndexerError, Text
from indexer.api import upkeep
from indexer.db import vectors
from indexer.db.backup import backup
from indexer.headings.serving import catch_up
from indexer.headings.training import store
from indexer.headings.transfer import columns

TEXTS = [
    Text("Aspirin and wheeze in asthma", "We studied asthma in patients. Airway inhaler of the platelet.", "Journal 1"),
    Text("Quinine and mosquito fever in malaria"),
]
STATE = """SELECT ARRAY(SELECT id FROM medline._model), (SELECT count(*) FROM medline._mesh),
                  (SELECT count(*) FROM pg_tables WHERE schemaname = 'medline')"""


@pytest.fixture(scope="module")
def exported(server, trained_template, tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "model.zip"
    with server.index(trained_template) as index:
        index.model.export_file(file)
    return file


def answers(index, **options):
    found = index.suggest_many(TEXTS, subheadings=True, **options)
    return {(a, h.name, *(q.name for q in h.qualifiers)): h.score for a, one in enumerate(found) for h in one.headings}


def rewritten(file, target, change):
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)
    return target


def test_an_empty_database_answers_as_the_original(trained, index, exported, cli, tmp_path):
    assert "National Library of Medicine" in cli(index, "model", "import", exported).stderr
    assert index.status()["documents"] == 0
    assert answers(index, explain=True) == pytest.approx(answers(trained, explain=True), abs=0.02)
    assert list(answers(index, method="paper"))[:2] == list(answers(trained, method="paper"))[:2]
    assert index.sql("SELECT name FROM medline.find_descriptors('astma', 1)") == [("Asthma",)]
    with serving(index.database.url) as url:
        assert "Asthma" in httpx.post(url, data={"title": TEXTS[0].title, "abstract": ""}).text
    (tmp_path / "books.csv").write_text(f"id,title\n1,{TEXTS[0].title}\n")
    index.catalogue.import_files(tmp_path / "books.csv")
    assert ("Asthma",) in index.sql("SELECT name FROM medline.catalogue_heading")
    for query in trained.sql("SELECT min(pmid) FROM medline.learned_from")[0][0], "wheeze airway asthma":
        assert (
            len({found.pmid for found in index.similar(query)} & {found.pmid for found in trained.similar(query)}) > 10
        )
    learned = corpus.write(tmp_path / "a.xml", corpus.articles(900))
    assert index.evaluate(learned).trained_on == 800


def test_the_file_says_what_it_is_and_holds_no_text(exported, index, cli):
    with zipfile.ZipFile(exported) as file:
        manifest, content = json.loads(file.read("model.json")), b"".join(map(file.read, file.namelist()))
    assert (manifest["learned_from"]["citations"], manifest["learned_from"]["last_year"]) == (800, 2019)
    assert (manifest["measured"]["citations"], manifest["mesh_edition"]) == (100, 2025)
    assert manifest["measured"]["micro_f"] > 0.9
    assert b"We studied" not in content and b"cohort" not in content
    assert manifest["recipe"]["code"] in cli(index, "model", "show", exported).stdout


def with_manifest(**changes):
    def change(name, content):
        if name == "model.json":
            manifest = json.loads(content)
            return json.dumps(manifest | {"recipe": manifest["recipe"] | changes})
        return content

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (with_manifest(code="0123"), "another recipe"),
        (with_manifest(columns={"pg_class": {}}), "another recipe"),
        (with_manifest(stemmer="12 ab"), "PostgreSQL 12"),
        (lambda name, content: None if name == "term/0.msgpack" else content, "term/0.msgpack is missing"),
        (lambda name, content: content[:-9] if name == "label/0.msgpack" else content, "damaged"),
        (lambda name, content: msgspec.msgpack.encode({}) if name == "name/0.msgpack" else content, "damaged"),
        (lambda name, content: msgspec.msgpack.encode({}) if name == "networks.msgpack" else content, "damaged"),
        (lambda name, content: b"{}" if name == "model.json" else content, "cannot read"),
    ],
)
def test_an_altered_file_is_refused_and_changes_nothing(index, exported, tmp_path, change, cause):
    before = index.sql(STATE)
    with pytest.raises(IndexerError, match=cause):
        index.model.import_file(rewritten(exported, tmp_path / "altered.zip", change))
    assert index.sql(STATE) == before


def test_a_damaged_file_leaves_the_current_model(trained, exported, tmp_path):
    before, content = (trained.sql(STATE), answers(trained)), exported.read_bytes()
    middle = len(content) // 2
    for damaged, cause in [
        (content[:middle], "its end is missing"),
        (content[:middle] + bytes(64) + content[middle + 64 :], "damaged"),
        (b"<html>Not found</html>", "not a file that"),
    ]:
        (tmp_path / "model.zip").write_bytes(damaged)
        with pytest.raises(IndexerError, match=cause):
            trained.model.import_file(tmp_path / "model.zip")
    assert (trained.sql(STATE), answers(trained)) == before


def test_the_model_and_its_mesh_come_into_use_together(index, exported, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(store.Draft, "switch_to", lambda *_: 1 / 0)
        index.model.import_file(exported)
    assert index.sql("SELECT id::text FROM medline.model UNION ALL SELECT ui FROM medline.descriptor") == []


@pytest.mark.parametrize(("edition", "name"), [(2024, "Asthma"), (2026, "Own Name")])
def test_the_later_edition_of_mesh_stands_and_stored_citations_are_served(index, exported, tmp_path, edition, name):
    own = corpus.write_mesh(tmp_path / f"desc{edition}.xml", corpus.MESH | {"D900011": ("Own Name", ["C01.011"], [])})
    index.load(own, corpus.write(tmp_path / "a.xml", corpus.articles(5, 5000, indexed=False)))
    index.model.import_file(exported)
    assert index.sql("SELECT name FROM medline.descriptor WHERE ui = 'D900011'") == [(name,)]
    for view in "suggestion", "document_vector":
        assert index.sql(f"SELECT count(DISTINCT pmid) FROM medline.{view} WHERE pmid >= 5000") == [(5,)]


def test_an_imported_model_is_never_trained_over(index, exported, tmp_path, monkeypatch):
    monkeypatch.setattr(catch_up, "RETRAIN_FROM", 20)
    index.model.import_file(exported)
    index.load(corpus.write(tmp_path / "a.xml", corpus.articles(40, 5000)))
    assert index.sql("SELECT documents FROM medline.model") == [(800,)]
    index.sql("UPDATE medline._recipe SET made_by = 'earlier' WHERE part = 'model'")
    with pytest.raises(IndexerError, match="indexer model import"):
        upkeep.upgrade(index.database.url)
    index.model.import_file(exported)
    assert answers(index)


def test_an_imported_database_is_backed_up_and_never_restored_over(index, exported, tmp_path):
    index.model.import_file(exported)
    backup(tmp_path / "medline.dump", index.database.url)
    with pytest.raises(IndexerError, match="already holds"):
        upkeep.restore(tmp_path / "medline.dump", index.database.url)


def test_export_replaces_only_a_model(trained, index, tmp_path):
    (tmp_path / "thesis.docx").write_text("Mine")
    with pytest.raises(IndexerError, match="is not a model"):
        trained.model.export_file(tmp_path / "thesis.docx")
    with pytest.raises(IndexerError, match="no model yet"):
        index.model.export_file(tmp_path / "model.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]


@given(st.integers(0, 1000), st.integers(1, 6), st.sampled_from([1, 7, 70_000]))
def test_vectors_come_back_within_half_a_level(seed, rows, width):
    random = np.random.default_rng(seed)
    matrix = sparse.random_array((rows, width), density=min(0.5, 20 / width), rng=random, dtype=np.float32).tocsr()
    matrix.data -= 0.5
    back = columns.unpacked(columns.packed(list(vectors.sparsevecs(matrix)), "sparsevec"), "sparsevec")
    assert abs(vectors.unpack_sparse(list(back)) - matrix).max() <= 0.5 / 253
    dense = matrix[:, :200].toarray()
    absent, *back = columns.unpacked(columns.packed([None, *vectors.vectors(dense)], "vector"), "vector")
    assert absent is None and np.abs(vectors.unpack(b"".join(back)) - dense).max() <= 0.5 / 253

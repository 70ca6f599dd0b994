import math
from collections import Counter

import corpus
import msgspec
import numpy as np
import pytest

from indexer import IndexerError, Training
from indexer.db.connection import connect
from indexer.headings.training import store

KEYS = "SELECT array_agg(medline._key(word)) FROM unnest(medline._words(%s)) word"
TEXTS = ["Wheeze and airway wheeze after aspirin", "Mosquito fever in mice given quinine", "glucose, seizure, tumour"]


def vectors(index, query):
    return {key: np.array(msgspec.json.decode(vector)) for key, vector in index.sql(query)}


def exact_similarities(index, text):
    terms = vectors(index, "SELECT key, embedding FROM medline._word")
    query = sum(terms[word] for word in index.sql(KEYS, [text])[0][0] if word in terms)
    documents = vectors(index, "SELECT pmid, embedding FROM medline.document_vector")
    return {pmid: vector @ query / np.linalg.norm(query) for pmid, vector in documents.items()}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Sjögren’s syndromes", ["sjogren", "syndrom"]),
        ("TNF-α and Δ9, HIV", ["tnf", "alpha", "AND", "delta", "9", "hiv"]),
        ("Vitamin A", ["vitamin", "A"]),
        ("中文", []),
        (None, []),
    ],
)
def test_words(index, text, words):
    assert index.sql("SELECT medline._words(%s)", [text]) == [(words,)]


@pytest.mark.parametrize("text", TEXTS)
def test_the_formula_of_adams_and_bedrick_matches_numpy(trained, text):
    trained.sql("DROP INDEX medline._document_vector_1_0_embedding_idx")  # HNSW is approximate, and built at random
    held_out = {pmid for (pmid,) in trained.sql("TABLE medline.held_out")}
    headings = [row for row in trained.sql("SELECT pmid, ui FROM medline.heading") if row[0] not in held_out]
    similarity = {pmid: value for pmid, value in exact_similarities(trained, text).items() if pmid not in held_out}
    nearest = sorted(similarity, key=similarity.get)[-20:]
    scores = {
        ui: sum(similarity[pmid] for pmid in nearest if (pmid, ui) in headings) * math.log(800 / (1 + carriers))
        for ui, carriers in Counter(ui for _, ui in headings).items()
    }
    found = trained.sql("SELECT ui, score FROM medline.suggest_mesh_paper(%s)", [text])
    assert dict(found) == pytest.approx({ui: score for ui, score in scores.items() if score >= 1.5}, rel=2e-3)
    assert found == sorted(found, key=lambda row: -row[1]) != []
    assert trained.sql("SELECT ui, score FROM medline.suggest_mesh_paper(%s, max_results => 1)", [text]) == found[:1]


def test_the_index_finds_the_exact_neighbours(trained):
    titles = [
        title for (title,) in trained.sql("SELECT title FROM medline.held_out JOIN medline.document USING (pmid)")
    ]
    found = 0
    for text in titles:
        similarity = exact_similarities(trained, text)
        found += len({pmid for pmid, _ in trained.similar(text)} & set(sorted(similarity, key=similarity.get)[-20:]))
    assert found >= 0.95 * 20 * len(titles)


def test_stored_vectors_are_those_that_sql_folds_in(trained):
    [[worst]] = trained.sql(
        """SELECT max(embedding <=> medline._fold(model.id, medline._words(title || ' ' || abstract)))
           FROM medline.document JOIN medline.document_vector USING (pmid), medline.model"""
    )
    assert worst < 1e-4


def test_a_document_is_not_its_own_neighbour_and_limits_are_met(trained):
    similar = trained.sql("SELECT pmid FROM medline.similar_documents(5, 300, -1)")
    assert len(similar) == 300
    assert (5,) not in similar


@pytest.mark.parametrize("text", [None, "", "the of", "qqqzzz 123"])
def test_no_known_word_gives_no_rows(trained, text):
    assert trained.suggest(text) == []
    assert trained.sql("SELECT * FROM medline.suggest_mesh_paper(%s)", [text]) == []
    assert trained.sql("SELECT * FROM medline.similar_documents(%s::text)", [text]) == []


def test_missing_model_or_citations_name_the_command(index):
    with pytest.raises(IndexerError, match="indexer train"):
        index.suggest("asthma")
    with pytest.raises(IndexerError, match="indexer load"):
        index.train()


def test_filters_sampling_and_seed(index, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "SHARD_SIZE", 50)
    index.load(corpus.write(tmp_path / "a.xml", corpus.articles(120)))
    assert index.train(Training(since=2010, journals=["JOURNAL 1"])).documents == 20
    states = []
    for _ in range(2):
        trained = index.train(Training(sample=50, hold_out=0.1, seed=3))
        states.append(index.sql("SELECT * FROM medline.document_vector ORDER BY pmid"))
    assert (trained.documents, trained.held_out, len(states[0])) == (50, 12, 120)
    assert states[0] == states[1]


def test_an_open_transaction_keeps_its_model_and_a_failed_run_changes_nothing(trained, monkeypatch):
    query = "SELECT * FROM medline.suggest_mesh_paper('wheeze airway')"
    with connect(trained.database.url) as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        before = reader.execute(query).fetchall()
        for _ in range(2):
            trained.train(Training(dimensions=4, sample=60))
        assert reader.execute(query).fetchall() == before != trained.sql(query)

    before = trained.sql(query)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(store.Draft, "publish", lambda self: 1 / 0)
        trained.train(Training(dimensions=6, sample=60))
    assert trained.sql(query) == before
    trained.train(Training(sample=60))
    assert trained.sql("SELECT count(*) FROM pg_tables WHERE tablename ~ '^_term_'") == [(2,)]

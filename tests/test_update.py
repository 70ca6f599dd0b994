import itertools
import random

import brute_force
import corpus
from corpus import article, deletion, heading, write
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Training
from indexer.db.connection import Lock
from indexer.headings.serving import catch_up
from indexer.headings.training import store
from indexer.phrases import recount

PMIDS = st.integers(1, 8)
RECORDS = st.tuples(
    brute_force.TEXTS.map(str.split).map(" ".join), st.sets(st.sampled_from(list(corpus.ILLNESSES)), max_size=2)
)
FILES = st.lists(st.tuples(PMIDS, st.none() | RECORDS), min_size=1, max_size=5)
STATE = """SELECT pmid, title, abstract, ARRAY(SELECT ui FROM medline.heading h WHERE h.pmid = d.pmid ORDER BY 1)
           FROM medline.document d ORDER BY 1"""


def as_xml(changes):
    return [
        article(pmid, "Cell wall", r[0], map(heading, sorted(r[1]))) if r else deletion(pmid) for pmid, r in changes
    ]


def test_any_history_ends_as_a_fresh_load_and_a_recount_would(server, empty_template, tmp_path, monkeypatch):
    monkeypatch.setattr(recount, "REBUILD_SHARE", 99)
    monkeypatch.setattr(recount, "CHUNK", 3)
    (tmp_path / "stop.txt").write_text(" ".join(brute_force.STOP_WORDS))
    start = {pmid: ("cell wall of the cell A 1 2 wall's cell, β1 cell 12 wall 1", {"D900011"}) for pmid in range(1, 5)}
    template, numbers = server.clone(empty_template), itertools.count(2)
    with server.open(template) as index:
        index.load(write(tmp_path / "pubmed25n0001.xml", as_xml(start.items())))
        index.phrases.build(stop_words=tmp_path / "stop.txt")

    @settings(max_examples=15)
    @given(st.lists(st.tuples(FILES, st.booleans()), min_size=1, max_size=4), st.randoms(use_true_random=False))
    def check(history, random):
        final = start | {pmid: record for changes, _ in history for pmid, record in changes}
        files = [
            (write(tmp_path / f"pubmed25n{next(numbers):04}.xml", as_xml(changes)), update)
            for changes, update in history
        ]
        random.shuffle(files)
        with server.index(template) as index, server.index(empty_template) as fresh:
            for path, update in files:
                index.load(path, update=update)
            index.update()
            fresh.load(write(tmp_path / "final.xml", as_xml(final.items())))
            assert index.sql(STATE) == fresh.sql(STATE)
            expected = brute_force.Recount([row[1:3] for row in fresh.sql(STATE)])
            rows = index.sql(
                """SELECT phrase, document_count, occurrence_count, end_count, cooccurrence_count,
                          (SELECT count(*) FROM medline.documents_with_phrase(phrase)) FROM medline.ngram"""
            )
            assert len(rows) > 20
            assert [row[1:] for row in rows] == [(*expected[row[0]], expected[row[0]][0]) for row in rows]

    check()


def test_vectors_votes_and_suggestions_follow_the_citations(trained, tmp_path):
    def where(pmid):
        tables = "document_vector", "_example", "suggestion"
        return [name for name in tables if trained.sql(f"SELECT FROM medline.{name} WHERE pmid = %s", [pmid])]

    text = "Quinine bark in seizure", "Tinnitus of the focal cortex with mosquito bednet"
    trained.load(write(tmp_path / "a.xml", [article(2000, *text)]), update=False)
    assert (where(2000), trained.status()["pending_vectors"]) == ([], 1)
    assert trained.update().vectors == 1
    assert where(2000) == ["document_vector", "suggestion"]
    assert trained.update().vectors == 0

    trained.load(write(tmp_path / "b.xml", [article(2000, *text, [heading(corpus.UNSEEN)])]))
    assert where(2000) == ["document_vector", "_example"]
    for method in "ranked", "paper":
        assert corpus.UNSEEN in [h.ui for h in trained.suggest(*text, method=method, threshold=0)]

    trained.load(write(tmp_path / "c.xml", [deletion(2000)]))
    assert where(2000) == []


def test_a_change_during_training_waits_for_the_new_model(trained, tmp_path):
    with trained.database.locked(Lock.MODEL):
        trained.load(write(tmp_path / "a.xml", corpus.articles(1, 2000)))
    assert trained.status()["pending_vectors"] == 1


def test_training_leaves_for_update_only_what_it_did_not_see(trained, tmp_path, monkeypatch):
    def load_meanwhile(draft):
        trained.load(write(tmp_path / "b.xml", corpus.articles(1, 3000)))
        publish(draft)
        pending.extend(trained.sql("SELECT pmid FROM medline._stale ORDER BY 1"))

    publish, pending = store.Draft.publish, []
    monkeypatch.setattr(store.Draft, "publish", load_meanwhile)
    trained.load(write(tmp_path / "a.xml", [*corpus.articles(30, 2000), article(2999, "Asthma")]), update=False)
    trained.train(Training(dimensions=8, sample=100))
    assert pending == [(2999,), (3000,)]
    assert trained.sql("SELECT count(*) FROM medline.document_vector WHERE pmid >= 2000") == [(32,)]


def test_phrases_are_rebuilt_once_a_twentieth_has_changed(index, tmp_path):
    (tmp_path / "gold.txt").write_text("brand new")
    index.load(write(tmp_path / "a.xml", corpus.articles(100)))
    index.phrases.build([tmp_path / "gold.txt"])
    query = "SELECT document_count, known FROM medline.phrase_score WHERE phrase = 'brand new'"
    index.load(write(tmp_path / "b.xml", [article(n, "Brand new") for n in range(200, 204)]))
    assert (index.sql(query), index.status()["phrases_changed_share"]) == ([], 0.04)
    index.load(write(tmp_path / "c.xml", [article(204, "Brand new")]))
    assert (index.sql(query), index.status()["phrases_changed_share"]) == ([(5, True)], 0)


def test_a_huge_load_is_taken_in_by_training_with_the_last_settings(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(catch_up, "RETRAIN_FROM", 100)
    model = "SELECT id, documents, dimensions FROM medline.model"
    trained.load(write(tmp_path / "a.xml", [*corpus.articles(110, 2000), *corpus.articles(200, 3000, indexed=False)]))
    assert trained.sql(model) == [(1, 800, 24)]
    trained.load(write(tmp_path / "b.xml", corpus.articles(400, 4000)))
    assert trained.sql(model) == [(2, 1310, 24)]
    assert trained.status()["pending_vectors"] == 0
    assert trained.sql("SELECT count(*) FROM medline.document_vector") == [(1610,)]


def test_an_endless_abstract_stops_neither_loading_nor_training(index, tmp_path):
    words = ["".join(letters) for letters in itertools.product("bcdfghklmnprtvz", "aiou", repeat=2)] * 3
    random.Random(0).shuffle(words := [f"{word}{number}x" for word in words for number in range(3)])
    text = " ".join(words * 2)
    assert len(text) > 400_000
    endless = [article(n, "Asthma", text, [heading(corpus.HUMANS)]) for n in range(2000, 2004)]
    index.load(write(tmp_path / "a.xml", [*corpus.articles(60), *endless[:3], article(3000, text * 5, text * 5)]))
    index.train(Training(dimensions=8))
    index.load(write(tmp_path / "b.xml", endless[3:]))
    assert index.sql("SELECT count(*) FROM medline._example WHERE pmid >= 2000") == [(4,)]
    assert index.status()["pending_vectors"] == 0


def test_a_citation_that_fails_is_named_and_the_queue_goes_on(trained, tmp_path, caplog):
    trained.sql("ALTER TABLE medline._suggestion ADD CHECK (1 / (pmid - 2001) IS NOT NULL)")
    trained.load(write(tmp_path / "a.xml", corpus.articles(3, 2000, indexed=False)))
    assert "PMID 2001 gets no vector and no suggestions: division by zero" in caplog.text
    assert trained.sql("SELECT DISTINCT pmid FROM medline.suggestion ORDER BY 1") == [(2000,), (2002,)]
    assert trained.status()["pending_vectors"] == 0

"""A build beside other work, and on awkward records."""

import corpus
import pytest

from indexer import Index
from indexer.phrases import build, ranking, recount

COUNTS = """SELECT document_count, occurrence_count, (SELECT array_agg(pmid ORDER BY pmid) FROM medline.documents_with_phrase(phrase))
            FROM medline.ngram WHERE phrase = 'red cell'"""


@pytest.fixture
def load(index, tmp_path, monkeypatch):
    """Loads titles by PMID, or a deletion for None, as another process that will not wait for a lock."""
    monkeypatch.setattr(recount, "REBUILD_SHARE", 99)

    def run(titles, update=False):
        records = [corpus.article(pmid, title) if title else corpus.deletion(pmid) for pmid, title in titles.items()]
        with Index(index.database.url + " options=-clock_timeout=5000") as other:
            other.load(corpus.write(tmp_path / "a.xml", records), update=update)

    run(dict.fromkeys(range(1, 7), "Red cell"))
    return run


def before(monkeypatch, module, name, action):
    original = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: action() or original(*arguments))


@pytest.mark.parametrize("is_first", [True, False])
def test_loads_go_on_during_a_build_and_counts_end_exact(index, load, monkeypatch, is_first):
    if not is_first:
        index.phrases.build()
    load({1: "Red cell, red cell", 2: "Blue cell", 7: "Red cell"})
    before(monkeypatch, build, "measure", lambda: load({1: "Green cell", 3: None, 8: "Red cell"}, update=True))
    before(monkeypatch, ranking, "rank", lambda: load({3: "Red cell, red cell, red cell", 4: None, 9: "Red cell"}))
    index.phrases.build()
    assert index.sql(COUNTS) == [(6, 7, [1, 3, 4, 5, 6, 7])]
    assert index.update().texts == 5
    assert index.sql(COUNTS) == [(6, 8, [3, 5, 6, 7, 8, 9])]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_build_that_is_broken_off_leaves_the_queue_right(index, load, monkeypatch, is_first):
    def interrupt():
        load({1: "Green cell"})
        raise KeyboardInterrupt

    if not is_first:
        index.phrases.build()
    before(monkeypatch, ranking, "rank", interrupt)
    with pytest.raises(KeyboardInterrupt):
        index.phrases.build()
    load({2: "Green cell"}, update=True)
    assert index.status()["pending_phrase_counts"] == 0
    assert index.sql(COUNTS) == ([] if is_first else [(4, 4, [3, 4, 5, 6])])


def test_a_build_keeps_no_lock_on_the_citations(index, load, monkeypatch):
    before(monkeypatch, ranking, "rank", lambda: index.sql("SET lock_timeout = 5000; LOCK medline._citation"))
    assert index.phrases.build().documents == 6


def test_no_record_stops_a_build_or_a_recount(index, load, caplog):
    letters = "".join(chr(0x4E00 + n * n % 20_011) for n in range(5000))  # they do not compress
    titles = [f"Odd {letters}"] * 3 + [f"{'x' * 2_100_000} word"] * 3 + ["red cell " * 340_000]
    load(dict(enumerate(titles, 10)))
    index.phrases.build()
    assert "Left out 2 phrases of over 600 characters" in caplog.text
    assert index.sql(COUNTS)[0][:2] == (7, 340_006)
    load(dict(enumerate(titles, 20)), update=True)
    assert index.sql(COUNTS)[0][:2] == (8, 680_006)

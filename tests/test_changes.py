"""Whoever polls for changes misses none."""

import pytest
from corpus import article, write

from indexer import IndexerError
from indexer.ingest import citations


def now(index):
    return index.sql("SELECT now()")[0][0]


def since(index, mark):
    return sorted(index.sql("SELECT pmid, change FROM medline.changes_since(%s)", [mark]))


def test_a_late_sweep_is_seen_by_time_by_name_and_by_relinking(index, site):
    site.publish("baseline", 25, 1, [article(1), article(9)])
    index.sync(site.url)
    site.publish("baseline", 26, 1, [article(1)])
    index.sync(site.url)
    index.sql("CREATE TABLE holding AS SELECT 1 AS id, '9' AS pmid")
    assert index.catalogue.link("holding", id="id", pmid="pmid").linked == 1
    site.publish("updatefiles", 26, 2, [article(2)])
    marks = []

    def poll(loaded):
        marks.append(now(index))
        index.catalogue.link("holding", id="id", pmid="pmid")

    index.sync(site.url, report=poll)
    assert since(index, marks[0]) == since(index, "pubmed26n0002") == [(9, "deleted")]
    assert since(index, "pubmed26n0001") == [(2, "added"), (9, "deleted")]
    index.catalogue.link("holding", id="id", pmid="pmid")
    assert index.sql("SELECT pmid FROM medline.catalogue_record") == [(None,)]
    assert (since(index, now(index)), index.status()["files"]) == ([], 3)


def test_a_poll_just_before_the_commit_misses_nothing(index, tmp_path, monkeypatch):
    store, marks = citations.store, []

    def store_then_poll(*arguments):
        counts = store(*arguments)
        marks.append(now(index))
        assert since(index, "2000-01-01") == []
        return counts

    monkeypatch.setattr(citations, "store", store_then_poll)
    index.load(write(tmp_path / "a.xml", [article(1)]))
    assert since(index, marks[0]) == [(1, "added")]
    assert since(index, now(index)) == []


def test_a_file_counts_as_new_until_its_time_is_noted(index, site):
    site.publish("baseline", 25, 1, [article(1)])
    index.sql(
        """CREATE FUNCTION crash() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'crashed'; END $$;
           CREATE TRIGGER crash BEFORE UPDATE OF loaded_at ON medline._file FOR EACH ROW EXECUTE FUNCTION crash()"""
    )
    with pytest.raises(IndexerError, match="crashed"):
        index.sync(site.root)
    mark = now(index)
    assert since(index, mark) == [(1, "added")]
    index.sql("DROP FUNCTION crash CASCADE")
    assert index.sync(site.root) == []
    assert (since(index, mark), since(index, now(index))) == ([(1, "added")], [])

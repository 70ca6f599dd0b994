"""The counts that `status` keeps."""

import random
from concurrent.futures import ThreadPoolExecutor

import corpus
from corpus import article, heading, version_deletion

from indexer import Training
from indexer.db.connection import connect

KEPT = "SELECT documents, indexed_documents, unresolved_headings, pending_vectors, pending_phrase_counts FROM medline.status"
REAL = """SELECT (SELECT count(*) FROM medline.document), (SELECT count(DISTINCT pmid) FROM medline.heading),
                 (SELECT count(*) FROM medline.unresolved_heading), (SELECT count(*) FROM medline._stale),
                 (SELECT count(*) FROM medline._recount)"""


def test_the_counts_are_exact_after_any_history(full, site, tmp_path):
    rng = random.Random(0)

    def record():
        pmid, version = rng.randrange(895, 905), rng.choice([1, 1, 2])
        choices = [heading(corpus.HUMANS), heading(None, "Malaria"), heading(None, f"Novelty {rng.randrange(9)}")]
        given = article(
            pmid, rng.choice(["Wheeze", "Fever"]), "", rng.sample(choices, rng.randrange(3)), version=version
        )
        return given if rng.random() < 0.7 else version_deletion(pmid, version)

    for step in range(1, 61):
        lent = {rng.randrange(895, 910): rng.sample(list(corpus.ILLNESSES), rng.randrange(3)) for _ in range(4)}
        novelty = {f"D8{step:05}": (f"Novelty {step // 7}", ["C01.5"], [])}
        path = rng.choice([
            site.publish("baseline", 25, step, [record() for _ in range(8)]),
            corpus.write(tmp_path / "own.xml", [record() for _ in range(3)]),
            corpus.write_bioasq(tmp_path / "own.json", lent),
            corpus.write_mesh(tmp_path / "desc2025-part.xml", novelty),
        ])  # fmt: skip
        full.load(path, update=step % 20 == 0)
        assert full.sql(KEPT) == full.sql(REAL)
    site.publish("baseline", 26, 1, [article(1)])
    site.publish("updatefiles", 26, 2, [article(5000), article(5001, headings=[heading(None, "Novelty 99")])])
    full.sync(site.root, update=False)
    site.publish("baseline", 27, 1, [article(1)])
    site.publish("updatefiles", 27, 2, [])
    for step in (
        lambda: full.sync(site.root, update=False),
        lambda: full.train(Training(dimensions=8)),
        full.phrases.build,
    ):
        step()
        assert full.sql(KEPT) == full.sql(REAL)


def test_writers_to_a_queue_do_not_wait_for_each_other_and_its_tally_stays_short(trained):
    trained.sql("INSERT INTO medline._stale SELECT generate_series(1, 1000)")
    take = "DELETE FROM medline._stale WHERE pmid = %s"
    with connect(trained.database.url) as slow, slow.transaction():
        for pmid in range(1, 151):
            slow.execute(take, [pmid])
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda pmid: trained.sql(f"SET lock_timeout = 2000; {take % pmid}"), range(151, 901)))
        assert trained.status()["pending_vectors"] == 250
    assert trained.status()["pending_vectors"] == 100
    assert trained.sql("SELECT count(*) < 250 FROM medline._tally") == [(True,)]
    trained.sql("TRUNCATE medline._stale")
    assert trained.status()["pending_vectors"] == 0


def test_status_reads_no_table_that_grows_with_the_corpus(full):
    with connect(full.database.url) as other, other.transaction(), connect(full.database.url) as connection:
        other.execute(
            "LOCK medline._citation, medline._heading, medline._named_heading, medline._stale, medline._recount"
        )
        connection.execute("SET lock_timeout = 500")
        assert connection.execute("TABLE medline.status").fetchone()[:2] == (902, 901)

"""Which citations a model learns from, and how many."""

import logging
import random
from collections import Counter
from tempfile import TemporaryFile

import corpus
import numpy as np
import pytest

from indexer import IndexerError, Training
from indexer.headings.training import sampling, sizing, terms
from indexer.ingest import newest

COMMON, UNCOMMON = "D900011", "D900012"


def citation(pmid, year, ui=COMMON, abstract="Wheeze."):
    headings = [corpus.heading(corpus.HUMANS), corpus.heading(ui, f"Name of {ui}")]
    return corpus.article(pmid, "A title", abstract, headings, date=f"<Year>{year}</Year>")


@pytest.fixture
def mirror(index, tmp_path):
    """Of 3,000 citations, a tenth are on UNCOMMON and half have an abstract. Then 30 old titles have a descriptor each."""
    rng = random.Random(0)
    records = [
        citation(pmid, 1975 + pmid % 50, UNCOMMON if rng.random() < 0.1 else COMMON, rng.choice(["", "Wheeze."]))
        for pmid in range(1, 3001)
    ]
    records += [citation(4000 + n, 1950, f"D8000{n:02}", "") for n in range(30)]
    index.load(corpus.write(tmp_path / "a.xml", records))
    return index


def described(index, pmids):
    """The first year, and the shares of the last ten years, of abstracts and of UNCOMMON."""
    return index.sql(
        """SELECT min(year), avg((year >= 2015)::int)::real, avg((abstract IS NOT NULL)::int)::real,
                  avg((pmid IN (SELECT pmid FROM medline.heading WHERE ui = %s))::int)::real
           FROM medline.document WHERE pmid = ANY(%s::bigint[])""",
        [UNCOMMON, pmids.tolist()],
    )[0]


def test_the_choice_covers_every_descriptor_and_favours_the_rare_the_recent_and_abstracts(mirror):
    assert set(sampling.choose(mirror.database, Training(), 70).chosen) >= set(range(4000, 4030))
    chosen = sampling.choose(mirror.database, Training(), 300).chosen
    _, recent, with_abstract, uncommon = described(mirror, chosen[chosen < 4000])
    assert recent > 0.35 and with_abstract > 0.8 and uncommon > 0.15


def test_held_out_and_calibrating_citations_are_an_even_draw_from_the_newest_years(mirror):
    sample = sampling.choose(mirror.database, Training(hold_out=200), 400)
    assert len({*sample.chosen, *sample.calibrating, *sample.held_out}) == 600
    for drawn, earliest in (sample.held_out, 2015), (sample.calibrating, 2005):
        first_year, _, with_abstract, uncommon = described(mirror, drawn)
        assert first_year >= earliest
        assert (with_abstract, uncommon) == pytest.approx((0.5, 0.1), abs=0.1)


def test_the_sample_follows_from_memory_and_training_says_so(index, tmp_path, monkeypatch, caplog):
    assert [sizing.largest_sample(gigabytes * 1e9) for gigabytes in (2, 16, 64)] == [50_000, 1_080_000, 5_080_000]
    (tmp_path / "memory.max").write_text("2000000000\n")
    monkeypatch.setattr(sizing, "_CONTAINER_LIMITS", [tmp_path / "memory.max", tmp_path / "absent"])
    monkeypatch.setattr(sizing, "_SMALLEST_SAMPLE", 80)
    caplog.set_level(logging.INFO, "indexer")
    index.load(corpus.write(tmp_path / "a.xml", corpus.articles(100)))
    assert index.train(Training(dimensions=8)).documents == 80
    assert "80 of 100 indexed citations, as many as fit in half of this machine's 2 GB" in caplog.text
    assert "will take about" in caplog.text


def test_the_pool_may_be_smaller_than_the_sample(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "POOL", 300)
    trained.train(Training(dimensions=24, hold_out=100))
    counts = "SELECT count(*) FROM medline._example WHERE model_id = 2 UNION ALL SELECT count(*) FROM medline.document_vector"
    assert sorted(trained.sql(counts)) == [(300,), (900,)]
    result = trained.evaluate(corpus.write(tmp_path / "a.xml", corpus.articles(900)))
    assert result.trained_on == 800
    assert {(row.group, row.measure): row.value for row in result.measures}["all", "micro_f"] > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_terms_counted_in_batches_equal_a_plain_count(seed, monkeypatch):
    monkeypatch.setattr(terms, "_UNMERGED_TERMS", 20)
    rng = random.Random(seed)
    texts = [[int(rng.gauss(0, 40)) for _ in range(rng.randrange(30))] for _ in range(60)]
    with TemporaryFile() as spill:
        counter = terms.TermCounter(spill)
        for start in range(0, len(texts), 7):
            packed = [
                b"".join(key.to_bytes(8, signed=True) + b"w" for key in text) for text in texts[start : start + 7]
            ]
            counter.add(terms.Batch.of(packed))
        vocabulary, counts = counter.result()
    documents = Counter(key for text in texts for key in set(text))
    assert dict(zip(vocabulary.keys, vocabulary.documents, strict=True)) == {
        k: n for k, n in documents.items() if n > 1
    }
    assert np.array_equal(counts.toarray(), [[text.count(key) for key in vocabulary.keys] for text in texts])


def test_quickstart_says_how_much_and_fetches_only_the_newest_files_that_it_needs(index, site, cli, monkeypatch):
    for number in range(1, 7):
        site.publish("baseline", 26, number, corpus.articles(100, 100 * number, seed=number, indexed=number < 6))
    site.publish("updatefiles", 26, 7, corpus.articles(5, 1000))
    corpus.write_mesh(site.root / "desc2026.gz")
    with monkeypatch.context() as patch, pytest.raises(IndexerError, match=r"at most 6 of the newest files.*--yes"):
        patch.setattr(newest.sync, "ASK_ABOVE_BYTES", 1000)
        index.quickstart(150, site.url)
    assert site.requests == []
    messages = cli(index, "quickstart", "--citations=150", "--from", site.url).stderr
    assert messages.startswith("This fetches MeSH and at most 6") and "but so few prove little" in messages
    fetched = [name for name, _ in site.requests if name.endswith(".xml.gz")]
    assert fetched == [f"pubmed26n000{number}.xml.gz" for number in (6, 5, 4)]
    assert "Asthma" in {heading.name for heading in index.suggest("Aspirin and wheeze in asthma")}
    index.sync(site.url)
    assert index.status()["documents"] == 605

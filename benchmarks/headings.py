"""The accuracy and the speed of suggestions, against Annif's ensemble."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks import corpora
from benchmarks.annif_peer import Annif, best_cut
from benchmarks.datasets import labelled_texts, major_topics, true_uis
from benchmarks.harness import (
    Figure,
    in_turn,
    indexer,
    median_seconds,
    micro_f,
    milliseconds_to_suggest,
    rate,
    seconds,
    suggested_uis,
    timed,
)
from indexer import Index
from indexer.formats import citations, texts

TEXT = "Insulin resistance in obese children"
SAMPLE = 200  # texts of `dev`, for the measures that need few


def run(data: Path) -> Iterator[Figure]:
    annif, dev = Annif(data).trained(), data / "medline/dev.xml.gz"
    yield Figure("Train", f"{corpora.TRAINED.costs(data)['Train'].seconds:.0f} s")
    url = corpora.TRAINED.url(data)
    with Index(url) as index:
        for name in "broad", "recent", "dev":
            yield from _beside_annif(index, annif, data / f"medline/{name}.xml.gz", name)
        ours = median_seconds(lambda: indexer(url, "suggest", "--text", TEXT))
        peer = timed(lambda: annif.run("annif", "suggest", "ensemble", stdin=TEXT))
        yield seconds("Suggest: one text, from a cold start", ours, "Annif", peer)
        yield _with_details(index, dev)
        yield from _other_methods(index, dev)
        yield from _flags_and_qualifiers(index, dev)
        yield _neighbour_recall(index, dev)


def _beside_annif(index: Index, annif: Annif, path: Path, name: str) -> Iterator[Figure]:
    truth = true_uis(path)
    measures = {(row.group, row.measure): row.value for row in index.evaluate(path).measures}
    annif_seconds, annif_scores = annif.suggest(text for text, _ in labelled_texts(path))
    our_seconds = timed(lambda: list(index.suggest_many(path, jobs=1)))
    annif_f = micro_f(best_cut(annif_scores, truth), truth)
    yield Figure(f"Micro-F on `{name}`", f"{measures['all', 'micro_f']:.3f}", f"Annif: {annif_f:.3f}")
    yield Figure(
        f"On `{name}`: LCA-F; calibration error",
        f"{measures['all', 'lca_f']:.3f}; {measures['all', 'calibration_error']:.3f}",
    )
    yield Figure(
        f"On `{name}`, titles only: micro-F; calibration error",
        f"{measures['titles only', 'micro_f']:.3f}; {measures['titles only', 'calibration_error']:.3f}",
    )
    what = f"Suggest for `{name}`: documents a second, one core"
    yield rate(what, len(truth) / our_seconds, "Annif", len(truth) / annif_seconds)


def _with_details(index: Index, dev: Path) -> Figure:
    inputs = list(islice(texts.read(dev), SAMPLE))
    plain, detailed = in_turn(
        lambda: milliseconds_to_suggest(index, inputs),
        lambda: milliseconds_to_suggest(index, inputs, explain=True, subheadings=True),
    )
    return Figure(
        "A suggestion with explanations and subheadings",
        f"{detailed:.1f} ms",
        f"without: {plain:.1f} ms",
        f"{detailed / plain:.1f}×",
    )


def _other_methods(index: Index, dev: Path) -> Iterator[Figure]:
    truth = true_uis(dev)
    bare = suggested_uis(index, (replace(text, journal=None, year=None) for text in texts.read(dev)))
    yield Figure("Micro-F on `dev` without journal and year", f"{micro_f(bare, truth):.3f}")
    by_paper = suggested_uis(index, dev, method="paper")
    yield Figure("Micro-F on `dev` with `--method paper`", f"{micro_f(by_paper, truth):.3f}")


def _flags_and_qualifiers(index: Index, dev: Path) -> Iterator[Figure]:
    """The baselines take our descriptors, and give each its most usual flag and its commonest qualifier."""
    flags, qualifiers = defaultdict(Counter), defaultdict(Counter)
    for ui, major, used in index.sql(
        """SELECT ui, major, ARRAY(SELECT qualifier_ui FROM medline.heading_qualifier q WHERE (q.pmid, q.ui) = (h.pmid, h.ui))
           FROM medline.heading h WHERE pmid IN (SELECT pmid FROM medline.heading WHERE major)"""
    ):
        flags[ui][major] += 1
        qualifiers[ui].update(used or [None])

    flagged = list(filter(major_topics, citations.read(dev)))
    answers = [answer.headings for answer in index.suggest_many(map(texts.from_citation, flagged), subheadings=True)]
    truth = [{heading.ui for heading in major_topics(citation)} for citation in flagged]
    ours = micro_f(({h.ui for h in answer if h.major} for answer in answers), truth)
    usual = micro_f(({h.ui for h in answer if flags[h.ui][True] > flags[h.ui][False]} for answer in answers), truth)
    yield Figure("Major topics: F", f"{ours:.3f}", f"most usual flag: {usual:.3f}")
    truth = [{(h.ui, q.ui) for h in citation.headings for q in h.qualifiers} for citation in flagged]
    ours = micro_f(({(h.ui, q.ui) for h in answer for q in h.qualifiers} for answer in answers), truth)
    usual = micro_f(
        ({(h.ui, q) for h in answer for q, _ in qualifiers[h.ui].most_common(1) if q} for answer in answers), truth
    )
    yield Figure("Descriptor-qualifier pairs: F", f"{ours:.3f}", f"commonest qualifier: {usual:.3f}")


def _neighbour_recall(index: Index, dev: Path) -> Figure:
    """The `+ 0` keeps the planner from the HNSW index, so that the search is exact."""
    [[share]] = index.sql(
        """SELECT avg((pmid IN (SELECT pmid FROM medline.similar_documents(text, 20, -1)))::int)
           FROM medline.model, unnest(%s::text[]) text, medline._fold(id, medline._words(text)) query,
                LATERAL (SELECT pmid FROM medline._document_vector WHERE model_id = id
                         ORDER BY (embedding <#> query) + 0 LIMIT 20) exact""",
        [[text for text, _ in islice(labelled_texts(dev), SAMPLE)]],
    )
    return Figure("Share of the exact 20 neighbours that HNSW finds", f"{share:.1%}")

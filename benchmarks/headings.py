"""The accuracy and the speed of suggestions, against Annif's ensemble."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mean, median

from benchmarks import annif_peer
from benchmarks.annif_peer import Annif
from benchmarks.harness import WORK, Figure, fresh_database, indexer, kept_seconds, micro_f, rate, seconds, timed
from indexer import Index, Text
from indexer.formats import citations, texts

TEXT = "Insulin resistance in obese children"


def run(data: Path) -> Iterator[Figure]:
    files, dev = sorted(data.glob("medline/train-*")), data / "medline/dev.xml.gz"
    annif = Annif(WORK / "annif")
    url = fresh_database("headings")
    yield Figure(
        "Load MeSH and the training citations",
        f"{kept_seconds('load', indexer(url, 'load', *data.glob('mesh/*.gz'), *files).seconds):.1f} s",
    )
    indexer(url, "sql", "VACUUM")  # as autovacuum would, in the middle of the next measure
    # Ours is timed before and after the peer, since the machine's speed drifts.
    training = [indexer(fresh_database("first", template="headings"), "train")]
    annif_training = annif.train(data / "mesh/desc2024.xml.gz", annif_peer.labelled_texts(files))
    training.append(indexer(url, "train"))
    yield seconds("Train", kept_seconds("train", mean(run.seconds for run in training)), "Annif", annif_training)

    with Index(url) as index:
        for name in "broad", "recent", "dev":
            yield from _beside_annif(index, annif, data / f"medline/{name}.xml.gz", name)
        ours = median(indexer(url, "suggest", "--text", TEXT).seconds for _ in range(3))
        peer = timed(lambda: annif.run("annif", "suggest", "ensemble", stdin=TEXT))
        yield seconds("Suggest: one text, from a cold start", ours, "Annif", peer)
        yield _with_details(index, list(islice(texts.read(dev), 400)))
        yield from _other_methods(index, dev)
        yield from _flags_and_qualifiers(index, dev)
        yield _neighbour_recall(index, tuple(text for text, _ in islice(annif_peer.labelled_texts([dev]), 200)))
    yield _restored(url, data / "medline/recent.xml.gz")


def _beside_annif(index: Index, annif: Annif, path: Path, name: str) -> Iterator[Figure]:
    inputs, truth = zip(*annif_peer.labelled_texts([path]), strict=True)
    measures = {(row.group, row.measure): row.value for row in index.evaluate(path).measures}
    annif_seconds, annif_scores = annif.suggest(list(inputs))
    ours = timed(lambda: list(index.suggest_many(path, jobs=1)))
    peer = annif_peer.best_f(annif_scores, truth)
    yield Figure(f"Micro-F on `{name}`", f"{measures['all', 'micro_f']:.3f}", f"Annif: {peer:.3f}")
    yield Figure(
        f"On `{name}`: LCA-F; calibration error",
        f"{measures['all', 'lca_f']:.3f}; {measures['all', 'calibration_error']:.3f}",
    )
    yield Figure(
        f"On `{name}`, titles only: micro-F; calibration error",
        f"{measures['titles only', 'micro_f']:.3f}; {measures['titles only', 'calibration_error']:.3f}",
    )
    yield rate(
        f"Suggest for `{name}`: documents a second, one core", len(inputs) / ours, "Annif", len(inputs) / annif_seconds
    )


def _with_details(index: Index, inputs: list[Text]) -> Figure:
    def milliseconds(**options: bool) -> float:
        return timed(lambda: list(index.suggest_many(inputs, jobs=1, **options))) * 1000 / len(inputs)

    rounds = [(milliseconds(), milliseconds(explain=True, subheadings=True)) for _ in range(3)]
    plain, detailed = map(median, zip(*rounds, strict=True))
    return Figure(
        "A suggestion with explanations and subheadings",
        f"{detailed:.1f} ms",
        f"without: {plain:.1f} ms",
        f"{detailed / plain:.1f}×",
    )


def _other_methods(index: Index, dev: Path) -> Iterator[Figure]:
    truth = [uis for _, uis in annif_peer.labelled_texts([dev])]
    bare = index.suggest_many(replace(text, journal=None, year=None) for text in texts.read(dev))
    for what, answers in (
        ("without journal and year", bare),
        ("by the paper's method", index.suggest_many(dev, method="paper")),
    ):
        yield Figure(f"Micro-F on `dev` {what}", f"{micro_f(({h.ui for h in a.headings} for a in answers), truth):.3f}")


def _flags_and_qualifiers(index: Index, dev: Path) -> Iterator[Figure]:
    """The baselines take our descriptors, and give each its most usual flag and its commonest qualifier."""
    flags, qualifiers = defaultdict(Counter), defaultdict(Counter)
    for ui, major, used in index.sql(
        """SELECT ui, major, ARRAY(SELECT qualifier_ui FROM medline.heading_qualifier q WHERE (q.pmid, q.ui) = (h.pmid, h.ui))
           FROM medline.heading h WHERE pmid IN (SELECT pmid FROM medline.heading WHERE major)"""
    ):
        flags[ui][major] += 1
        qualifiers[ui].update(used or [None])

    def majors(citation):
        return {h.ui for h in citation.headings if h.major or any(q.major for q in h.qualifiers)}

    flagged = list(filter(majors, citations.read(dev)))
    answers = [answer.headings for answer in index.suggest_many(map(texts.from_citation, flagged), subheadings=True)]
    truth = list(map(majors, flagged))
    ours = micro_f(({h.ui for h in answer if h.major} for answer in answers), truth)
    usual = micro_f(({h.ui for h in answer if flags[h.ui][True] > flags[h.ui][False]} for answer in answers), truth)
    yield Figure("Major topics: F", f"{ours:.3f}", f"most usual flag: {usual:.3f}")
    truth = [{(h.ui, q.ui) for h in citation.headings for q in h.qualifiers} for citation in flagged]
    ours = micro_f(({(h.ui, q.ui) for h in answer for q in h.qualifiers} for answer in answers), truth)
    usual = micro_f(
        ({(h.ui, q) for h in answer for q, _ in qualifiers[h.ui].most_common(1) if q} for answer in answers), truth
    )
    yield Figure("Descriptor-qualifier pairs: F", f"{ours:.3f}", f"commonest qualifier: {usual:.3f}")


def _neighbour_recall(index: Index, inputs: tuple[str, ...]) -> Figure:
    [[share]] = index.sql(
        """SELECT avg((pmid IN (SELECT pmid FROM medline.similar_documents(text, 20, -1)))::int)
           FROM medline.model, unnest(%s::text[]) text, medline._fold(id, medline._words(text)) query,
                LATERAL (SELECT pmid FROM medline._document_vector WHERE model_id = id
                         ORDER BY (embedding <#> query) + 0 LIMIT 20) exact""",
        [list(inputs)],
    )
    return Figure("Share of the exact 20 neighbours that HNSW finds", f"{share:.1%}")


def _restored(url: str, path: Path) -> Figure:
    copy = fresh_database("restored", schema=False)
    indexer(url, "db", "backup", WORK / "headings.dump")
    indexer(copy, "db", "restore", WORK / "headings.dump")
    before, after = (
        [
            {h["ui"] for h in json.loads(line)["headings"]}
            for line in indexer(at, "suggest", path, "--format=jsonl").output.splitlines()
        ]
        for at in (url, copy)
    )
    return Figure("Agreement (F) of a restored dump with the original", f"{micro_f(after, before):.3f}")

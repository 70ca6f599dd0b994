"""Training beside Annif on citations that lack one field: its time, and its accuracy on that unseen field."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpora
from benchmarks.annif_peer import MLLM_RECORDS, Annif, best_cut
from benchmarks.datasets import labelled_texts, training_files
from benchmarks.harness import Figure, indexer, micro_f, seconds, suggested_uis
from indexer import Index
from indexer.formats import texts

FIELD = "Dementia"
_SUBTREE = """
    SELECT below.ui FROM medline.descriptor JOIN medline.descriptor_tree root USING (ui)
    JOIN medline.descriptor_tree below ON starts_with(below.tree_number, root.tree_number) WHERE name = %s"""


def run(data: Path) -> Iterator[Figure]:
    """Both learn from the first training file, since Annif would take half an hour for all of them."""
    files, url = training_files(data), corpora.MESH.copy(data)
    indexer(url, "load", "--no-update", files[0])
    with Index(url) as index:
        subtree = {ui for (ui,) in index.sql(_SUBTREE, [FIELD])}
        index.sql("DELETE FROM medline._citation WHERE pmid IN (SELECT pmid FROM medline.documents_under(%s))", [FIELD])
        index.sql("VACUUM ANALYZE")
        others = [(text, uis) for text, uis in labelled_texts(files[0]) if uis.isdisjoint(subtree)]
        annif = Annif(data, others, MLLM_RECORDS // len(files))  # so that MLLM has its usual share of the time
        yield seconds(f"Train on {len(others):,} citations", indexer(url, "train").seconds, "Annif", annif.train())

        in_field = [
            (text, plain_text, uis)
            for file in files
            for text, (plain_text, uis) in zip(texts.read(file), labelled_texts(file), strict=True)
            if not uis.isdisjoint(subtree)
        ]
        inputs, plain_texts, truth = map(list, zip(*in_field, strict=True))
        ours, paper = (micro_f(suggested_uis(index, inputs, method=method), truth) for method in ("ranked", "paper"))
    _, scores = annif.suggest(plain_texts)
    yield Figure(
        f"Micro-F on {len(truth):,} citations on {FIELD.lower()}, after learning from {len(others):,} others",
        f"{ours:.3f}",
        f"Annif: {micro_f(best_cut(scores, truth), truth):.3f}; `--method paper`: {paper:.3f}",
    )

"""The service against Annif's, and under strain."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path

from benchmarks import corpora, synthetic
from benchmarks.annif_peer import Annif
from benchmarks.clients import after, answers_a_second, listening, post_texts, serving
from benchmarks.datasets import labelled_texts
from benchmarks.harness import WORK, Figure, indexer, micro_f, rate
from indexer import Index
from indexer.headings.serving.refresh import refresh

CLIENTS, STRAINING_CLIENTS = 8, 64
SECONDS = 15  # of a measure
OUR_WARM_UP, ANNIF_WARM_UP = 5, 25  # seconds; each of Annif's workers must read its models
UPDATED, STRAINING_TEXTS, NEW_SAMPLE = 500, 200, 4000
ANNIF_SERVICE = "uvicorn", "annif:create_app", "--factory", "--workers=2", "--log-level=error"
THROUGH_HTTP = """
[through-http]
language=en
vocab=mesh
backend=http
endpoint=http://127.0.0.1:{port}/v1/projects/mesh/suggest
"""


def run(data: Path) -> Iterator[Figure]:
    inputs = [text for text, _ in labelled_texts(data / "medline/dev.xml.gz")][UPDATED:]
    annif, url = Annif(data).trained(), corpora.TRAINED.copy(data)
    with listening(lambda port: annif.start(*ANNIF_SERVICE, f"--port={port}")) as port:
        peer = _rate_once_warm(port, "ensemble", inputs, ANNIF_WARM_UP)
    with serving(url) as port:
        ours = _rate_once_warm(port, "mesh", inputs, OUR_WARM_UP)
        yield rate(f"Requests a second, {CLIENTS} clients", ours, "Annif, 2 workers", peer)
        (annif.folder / "http.cfg").write_text(THROUGH_HTTP.format(port=port))
        listed = annif.run("annif", "suggest", "-p", "http.cfg", "through-http", stdin=inputs[0])
        yield Figure("Headings that Annif's `http` backend gets for a text", str(len(listed.splitlines())))
        yield _strained(data, url, port, inputs[:STRAINING_TEXTS])


def _rate_once_warm(port: int, project: str, inputs: list[str], warm_up: float) -> float:
    post_texts(port, project, inputs, CLIENTS, after(warm_up))
    return answers_a_second(port, project, inputs, CLIENTS, SECONDS)


def _strained(data: Path, url: str, port: int, inputs: list[str]) -> Figure:
    def calm_answers() -> dict[str, set[str]]:
        unasked = iter(inputs)
        answers = post_texts(port, "mesh", inputs, 1, is_over=lambda: next(unasked, None) is None)
        return {answer.text: answer.uris for answer in answers}

    def change_model() -> None:
        synthetic.write_update(data, WORK / "update.xml.gz", UPDATED)
        indexer(url, "load", "--no-update", WORK / "update.xml.gz")
        with Index(url) as index:
            refresh(index.database)  # `update` would first index the whole corpus for searching
        indexer(url, "train", f"--sample={NEW_SAMPLE}")

    by_old_model = calm_answers()
    with ThreadPoolExecutor(1) as beside:
        changing = beside.submit(change_model)
        strained = post_texts(port, "mesh", inputs, STRAINING_CLIENTS, is_over=changing.done)
        changing.result()
    by_new_model = calm_answers()
    worst = min(
        max(micro_f([answer.uris], [known[answer.text]]) for known in (by_old_model, by_new_model))
        for answer in strained
        if answer.status == HTTPStatus.OK
    )
    statuses = sorted(Counter(answer.status for answer in strained).items())
    return Figure(
        f"{STRAINING_CLIENTS} clients through an update and a new model: statuses; least agreement (F) with either model",
        f"{', '.join(f'{count:,} × {status}' for status, count in statuses)}; {worst:.2f}",
    )

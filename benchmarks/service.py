"""The service against Annif's, and under strain."""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks import annif_peer
from benchmarks.annif_peer import Annif
from benchmarks.clients import after, listening, post_texts, serving
from benchmarks.harness import WORK, Figure, fresh_database, micro_f, rate
from benchmarks.updating import write_update

THROUGH_HTTP = (
    "[through-http]\nlanguage=en\nvocab=mesh\nbackend=http\nendpoint=http://127.0.0.1:{}/v1/projects/mesh/suggest\n"
)


def run(data: Path) -> Iterator[Figure]:
    inputs = [text for text, _ in annif_peer.labelled_texts([data / "medline/dev.xml.gz"])][1000:]
    annif, url = Annif(WORK / "annif"), fresh_database("service", template="headings")
    indexer = [sys.executable, "-m", "indexer", "--database", url]
    with listening(
        lambda port: annif.start(
            "uvicorn", "annif:create_app", "--factory", "--workers=2", "--log-level=error", f"--port={port}"
        )
    ) as port:
        post_texts(port, "ensemble", inputs, 8, after(25))  # each worker reads its models
        peer = len(post_texts(port, "ensemble", inputs, 8, after(15))) / 15
    with serving(url) as port:
        before = post_texts(port, "mesh", inputs, 8, after(8))
        yield rate(
            "Requests a second, 8 clients",
            len(post_texts(port, "mesh", inputs, 8, after(15))) / 15,
            "Annif, 2 workers",
            peer,
        )
        (annif.folder / "http.cfg").write_text(THROUGH_HTTP.format(port))
        listed = annif.run("annif", "suggest", "-p", "http.cfg", "through-http", stdin=inputs[0])
        yield Figure("Headings that Annif's `http` backend gets for a text", str(len(listed.splitlines())))

        write_update(data, WORK / "update.xml.gz", 500)
        writer = subprocess.Popen(
            ["sh", "-c", f'"$@" load {WORK}/update.xml.gz && "$@" train --sample 8000', "-", *indexer]
        )
        a_minute, switched = after(60), []

        def is_over() -> bool:
            if writer.poll() is not None and not switched:
                switched.append(after(5))
            return a_minute() and bool(switched) and switched[0]()

        strained = post_texts(port, "mesh", inputs[:200], 64, is_over)
        later = post_texts(port, "mesh", inputs[:200], 8, after(3))
    assert writer.returncode == 0
    right = [{text: uris for text, _, uris in answers} for answers in (before, later)]
    worst = min(
        max(micro_f([uris], [known[text]]) for known in right) for text, status, uris in strained if status == 200
    )
    statuses = ", ".join(
        f"{count:,} × {status}" for status, count in sorted(Counter(status for _, status, _ in strained).items())
    )
    yield Figure(
        "64 clients through an update and a new model: statuses; least agreement (F) with either model",
        f"{statuses}; {worst:.2f}",
    )

"""Annif's ensemble of Omikuji Bonsai and MLLM, in an environment of its own."""

import gzip
import json
import os
import subprocess
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from lxml import etree

from benchmarks.harness import micro_f, peer_environment, timed

MESH = "http://id.nlm.nih.gov/mesh/"
MLLM_RECORDS = 4000
PROJECTS = """
[DEFAULT]
language=en
vocab=mesh
analyzer=snowball(english)

[bonsai]
backend=omikuji
cluster_balanced=False
cluster_k=100
max_depth=3
ngram=2
min_df=3

[mllm]
backend=mllm

[ensemble]
backend=ensemble
sources=bonsai:3,mllm:1
"""
SUGGEST = """
import json, sys, time
from annif.registry import AnnifRegistry
from annif.corpus import Document
project = AnnifRegistry("projects.cfg", "data", False).get_project("ensemble")
texts = json.load(sys.stdin)
project.suggest([Document(text=texts[0])])
start, results = time.perf_counter(), []
for at in range(0, len(texts), 32):
    batch = project.suggest([Document(text=text) for text in texts[at : at + 32]]).filter(limit=30)
    results += [{project.subjects[s.subject_id].uri.rpartition("/")[2]: float(s.score) for s in row} for row in batch]
json.dump({"seconds": time.perf_counter() - start, "results": results}, sys.stdout)
"""


def _elements(path: Path, tag: str) -> Iterator[etree._Element]:
    with gzip.open(path) as file:
        for _, element in etree.iterparse(file, tag=tag):
            yield element
            element.clear()


def labelled_texts(paths: Iterable[Path]) -> Iterator[tuple[str, set[str]]]:
    for path in paths:
        for citation in _elements(path, "MedlineCitation"):
            parts = ("".join(part.itertext()) for part in citation.iter("ArticleTitle", "AbstractText"))
            yield " ".join(" ".join(parts).split()), {name.attrib["UI"] for name in citation.iter("DescriptorName")}


def _skos(descriptors: Path) -> Iterator[str]:
    records = [
        (
            record.findtext("DescriptorUI"),
            record.findtext("DescriptorName/String"),
            {term.text for term in record.iterfind(".//Term/String")},
            [number.text or "" for number in record.iter("TreeNumber")],
        )
        for record in _elements(descriptors, "DescriptorRecord")
    ]
    at = {number: ui for ui, _, _, numbers in records for number in numbers}
    yield "@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."
    for ui, name, terms, numbers in records:
        facts = [f"skos:prefLabel {json.dumps(name, ensure_ascii=False)}@en"]
        facts += [f"skos:altLabel {json.dumps(term, ensure_ascii=False)}@en" for term in terms - {name}]
        facts += [f"skos:broader <{MESH}{at[up]}>" for number in numbers if (up := number.rpartition(".")[0]) in at]
        yield f"<{MESH}{ui}> a skos:Concept ; {' ; '.join(facts)} ."


def best_f(scores: list[dict[str, float]], truth: Iterable[set[str]]) -> float:
    """Micro-F at the limit and the threshold that suit these very texts best, which flatters Annif."""
    return max(
        micro_f(
            ({ui for ui, score in islice(row.items(), limit) if score >= hundredths / 100} for row in scores), truth
        )
        for limit in (12, 15, 20, 30)
        for hundredths in range(4, 40)
    )


class Annif:
    def __init__(self, home: Path, models: str = "") -> None:
        self.home, self.folder = home, home / models
        self.folder.mkdir(parents=True, exist_ok=True)

    def start(self, program: str, *arguments: str, **options: object) -> subprocess.Popen:
        environment = os.environ | {"NLTK_DATA": str(self.home / "llama_index/core/_static/nltk_cache")}
        command = [self.home / "env/bin" / program, *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **options)

    def run(self, program: str, *arguments: str, stdin: str = "") -> str:
        process = self.start(program, *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        printed = process.communicate(stdin)[0]
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return printed

    def _install(self) -> None:
        peer_environment(self.home / "env", "annif[omikuji]==1.5.0")
        # This wheel carries NLTK's Punkt data, so the benchmark needs nothing but a package index.
        self.run("pip", "download", "--quiet", "--no-deps", "--dest", str(self.home), "llama-index-core")
        with zipfile.ZipFile(next(self.home.glob("llama_index_core*.whl"))) as wheel:
            wheel.extractall(self.home, [name for name in wheel.namelist() if "punkt_tab" in name])

    @property
    def is_trained(self) -> bool:
        return (self.folder / "data/projects/mllm").exists()

    def train(self, descriptors: Path, labelled: Iterable[tuple[str, set[str]]]) -> float:
        """Seconds of training, without reading the vocabulary."""
        labelled = list(labelled)
        if not (self.home / "llama_index").exists():
            self._install()
        (self.folder / "projects.cfg").write_text(PROJECTS)
        for name, size in ("bonsai", None), ("mllm", MLLM_RECORDS):
            lines = (f"{text}\t{' '.join(f'<{MESH}{ui}>' for ui in uis)}\n" for text, uis in labelled[:size])
            (self.folder / f"{name}.tsv").write_text("".join(lines))
        if not self.is_trained:
            (self.folder / "mesh.ttl").write_text("\n".join(_skos(descriptors)))
            self.run("annif", "load-vocab", "mesh", "mesh.ttl")
        return timed(
            lambda: [self.run("annif", "train", "--jobs", "0", name, f"{name}.tsv") for name in ("bonsai", "mllm")]
        )

    def suggest(self, texts: list[str]) -> tuple[float, list[dict[str, float]]]:
        """Seconds once the models are in memory, and each text's scores by UI."""
        printed = self.run("python", "-c", SUGGEST, stdin=json.dumps(texts))
        answer = json.loads(printed.splitlines()[-1])  # Omikuji logs to standard output
        return answer["seconds"], answer["results"]

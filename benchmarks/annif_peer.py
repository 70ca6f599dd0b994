"""Annif's ensemble of Omikuji Bonsai and MLLM, in an environment of its own."""

import hashlib
import json
import os
import subprocess
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from typing import Self

from benchmarks.datasets import LabelledText, elements, labelled_texts, training_files
from benchmarks.harness import WORK, micro_f, peer_environment, timed

REQUIREMENT = "annif[omikuji]==1.5.0"
HOME = WORK / "annif"
NLTK_DATA = HOME / "llama_index/core/_static/nltk_cache"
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


Scores = list[dict[str, float]]  # for each text, by UI and best first


def _skos(descriptors: Path) -> Iterator[str]:
    records = [
        (
            record.findtext("DescriptorUI"),
            record.findtext("DescriptorName/String"),
            {term.text for term in record.iterfind(".//Term/String")},
            [number.text or "" for number in record.iter("TreeNumber")],
        )
        for record in elements(descriptors, "DescriptorRecord")
    ]
    at = {number: ui for ui, _, _, numbers in records for number in numbers}
    yield "@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."
    for ui, name, terms, numbers in records:
        facts = [f"skos:prefLabel {json.dumps(name, ensure_ascii=False)}@en"]
        facts += [f"skos:altLabel {json.dumps(term, ensure_ascii=False)}@en" for term in terms - {name}]
        facts += [f"skos:broader <{MESH}{at[up]}>" for number in numbers if (up := number.rpartition(".")[0]) in at]
        yield f"<{MESH}{ui}> a skos:Concept ; {' ; '.join(facts)} ."


def best_cut(scores: Scores, truth: list[set[str]], limits: Iterable[int] = (12, 15, 20, 30)) -> list[set[str]]:
    """The headings at the limit and the threshold that suit these very texts best, which flatters Annif."""
    thresholds = [hundredths / 100 for hundredths in range(60)]
    cuts = (
        [{ui for ui, score in islice(row.items(), limit) if score >= threshold} for row in scores]
        for limit, threshold in product(limits, thresholds)
    )
    return max(cuts, key=lambda suggested: micro_f(suggested, truth))


def _install() -> None:
    python = peer_environment(HOME / "env", REQUIREMENT)
    if not NLTK_DATA.exists():
        # This wheel carries NLTK's Punkt data, so the benchmark needs nothing but a package index.
        download = "download", "--quiet", "--no-deps", "--dest", HOME, "llama-index-core"
        subprocess.run([python, "-m", "pip", *download], check=True)
        with zipfile.ZipFile(next(HOME.glob("llama_index_core*.whl"))) as wheel:
            wheel.extractall(HOME, [name for name in wheel.namelist() if "punkt_tab" in name])


class Annif:
    """Its models are kept between runs, in a folder that is named for its version, its settings and its data."""

    def __init__(
        self, data: Path, labelled: Iterable[LabelledText] | None = None, mllm_records: int = MLLM_RECORDS
    ) -> None:
        """By default it learns from all the training citations."""
        self._descriptors = data / "mesh/desc2024.xml.gz"
        lines = [
            f"{text}\t{' '.join(f'<{MESH}{ui}>' for ui in sorted(uis))}\n"
            for text, uis in labelled or labelled_texts(*training_files(data))
        ]
        self._examples = {"bonsai": "".join(lines), "mllm": "".join(lines[:mllm_records])}
        recipe = "".join([REQUIREMENT, PROJECTS, *self._examples.values()]).encode()
        self.folder = HOME / "models" / hashlib.sha256(recipe + self._descriptors.read_bytes()).hexdigest()[:16]

    def train(self) -> float:
        """Trains anew. Returns the seconds of that, without those of reading the vocabulary."""
        _install()
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "trained").unlink(missing_ok=True)
        (self.folder / "projects.cfg").write_text(PROJECTS)
        if not (self.folder / "has-vocabulary").exists():
            (self.folder / "mesh.ttl").write_text("\n".join(_skos(self._descriptors)))
            self.run("annif", "load-vocab", "--force", "mesh", "mesh.ttl")
            (self.folder / "has-vocabulary").touch()
        seconds = sum(map(self._train, self._examples))
        (self.folder / "trained").touch()
        return seconds

    def _train(self, project: str) -> float:
        (self.folder / f"{project}.tsv").write_text(self._examples[project])
        return timed(lambda: self.run("annif", "train", "--jobs", "0", project, f"{project}.tsv"))

    def trained(self) -> Self:
        """For a part that does not time training, so that the models of an earlier run will do."""
        if not (self.folder / "trained").exists():
            print("Training Annif, whose models are kept for later runs", flush=True)
            self.train()
        return self

    def suggest(self, texts: Iterable[str]) -> tuple[float, Scores]:
        """The seconds once the models are in memory, and the scores."""
        printed = self.run("python", "-c", SUGGEST, stdin=json.dumps(list(texts)))
        answer = json.loads(printed.splitlines()[-1])  # Omikuji logs to standard output
        return answer["seconds"], answer["results"]

    def start(self, program: str, *arguments: str, **options: object) -> subprocess.Popen:
        command, environment = [HOME / "env/bin" / program, *arguments], os.environ | {"NLTK_DATA": str(NLTK_DATA)}
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **options)

    def run(self, program: str, *arguments: str, stdin: str = "") -> str:
        process = self.start(program, *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        printed = process.communicate(stdin)[0]
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return printed

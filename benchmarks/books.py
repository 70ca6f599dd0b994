"""Headings for real book records, against their cataloguers' and against Annif's."""

import csv
import gzip
import re
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import pymarc

from benchmarks import corpora, fit_books
from benchmarks.annif_peer import Annif, best_cut
from benchmarks.fit_books import FOLDS, fold_of
from benchmarks.harness import WORK, Figure, indexer, micro_f
from indexer import Index
from indexer.formats import reading
from indexer.formats.marc import meaning

MIXED_RECORDS, MEDICAL_RECORDS = 10_000, 2000  # in the timed files
ANNIF_LIMITS = range(1, 8)  # of headings for a book
FOLDER = WORK / "books"
Topics = list[set[str]]


def run(data: Path) -> Iterator[Figure]:
    FOLDER.mkdir(exist_ok=True)
    url = corpora.TRAINED.copy(data)
    medical, general = (_read(data / f"books/{name}.mrc.gz") for name in ("medical", "general"))
    with Index(url) as index:
        truth = _topics(index, medical)
        for record in medical:
            record.remove_field(*filter(meaning.is_mesh, record.fields))
        yield from _speed(url, medical, general)
        yield _complaints(index, medical)
        yield _abstracts(index, data)
        yield from _cross_validated(index, data, medical, general, truth)
    yield _learning(corpora.TRAINED.copy(data), data)  # a new copy has the weights that we ship


def _read(path: Path) -> list[pymarc.Record]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return list(pymarc.MARCReader(file, force_utf8=True))


def _written(name: str, records: Iterable[bytes]) -> Path:
    with (path := FOLDER / name).open("wb") as file:
        file.writelines(records)
    return path


def _enriched(index: Index, records: list[pymarc.Record]) -> list[pymarc.Record]:
    index.catalogue.enrich(_written("in.mrc", (record.as_marc() for record in records)), FOLDER / "out.mrc")
    return _read(FOLDER / "out.mrc")


def _topics(index: Index, records: list[pymarc.Record]) -> Topics:
    """The descriptors in 650 that MeSH knows by name or entry term."""
    known = dict(index.sql("SELECT term, ui FROM medline._mesh_terms WHERE kind = 'descriptor'"))
    names = (
        [f.get("a", "").lower().rstrip(". ") for f in record.get_fields("650") if meaning.is_mesh(f)]
        for record in records
    )
    return [{known[name] for name in listed if name in known} for listed in names]


def _precision(given: Topics, truth: Topics) -> float:
    return sum(len(ours & true) for ours, true in zip(given, truth, strict=True)) / sum(map(len, given))


def _speed(url: str, medical: list[pymarc.Record], general: list[pymarc.Record]) -> Iterator[Figure]:
    def enrich(records: list[pymarc.Record], count: int) -> str:
        source = _written("many.mrc", islice(cycle([record.as_marc() for record in records]), count))
        done = indexer(url, "catalogue", "enrich", source, "-o", FOLDER / "out.mrc")
        return f"{done.seconds:.0f} s, {done.megabytes} MB"

    enrich(medical, len(medical))  # builds the index of titles
    yield Figure(f"Enrich {MIXED_RECORDS:,} records of both sets", enrich(medical + general, MIXED_RECORDS))
    yield Figure(f"Enrich {MEDICAL_RECORDS:,} records of `medical` alone", enrich(medical, MEDICAL_RECORDS))


def _complaints(index: Index, medical: list[pymarc.Record]) -> Figure:
    def complaints(path: Path) -> Counter[str]:
        linted = subprocess.run(
            ["marclint", "--quiet", path], capture_output=True, text=True, errors="replace", check=True
        )
        dumped = subprocess.run(["yaz-marcdump", "-n", path], capture_output=True, text=True, check=True)
        return Counter([*re.findall(r"(?m)^\d{3}: .*", linted.stdout), *(dumped.stdout + dumped.stderr).splitlines()])

    _enriched(index, medical)
    new = complaints(FOLDER / "out.mrc") - complaints(FOLDER / "in.mrc")
    return Figure("New complaints of MARC::Lint and yaz-marcdump", str(new.total()))


def _abstracts(index: Index, data: Path) -> Figure:
    with (path := FOLDER / "broad.csv").open("w") as file:
        rows = ((f"b{r.id}", r.title, r.abstract) for r in reading.records(data / "medline/broad.xml.gz"))
        csv.writer(file).writerows([("id", "title", "abstract"), *rows])
    index.catalogue.import_files(path)
    index.catalogue.suggest()
    [[of_all, of_odd]] = index.sql(
        """SELECT avg((reason IS NOT NULL)::int), avg((reason IS NOT NULL)::int) FILTER (WHERE record_id ~ '[13579]$')
           FROM medline.catalogue_record LEFT JOIN medline.catalogue_without_headings USING (catalogue, record_id)"""
    )
    return Figure("Records of `broad` that go without headings: all; odd PMIDs", f"{of_all:.1%}; {of_odd:.1%}")


def _cross_validated(
    index: Index, data: Path, medical: list[pymarc.Record], general: list[pymarc.Record], truth: Topics
) -> Iterator[Figure]:
    """Each fold is enriched with weights that were fitted without it."""
    headings, biomedical = fit_books.heading_examples(index, data), fit_books.biomedical_examples(index, data)
    given: dict[int, set[str]] = {}
    touched = 0
    for fold in range(FOLDS):
        fit_books.install(index, "_book_weights", fit_books.fitted(headings, fold))
        fit_books.install(
            index, "_biomedical_weights", fit_books.fitted(biomedical, fold, fit_books.BIOMEDICAL_PENALTY)
        )
        places = [place for place in range(len(medical)) if fold_of(place) == fold]
        given |= zip(places, _topics(index, _enriched(index, [medical[place] for place in places])), strict=True)
        before = [record for place, record in enumerate(general) if fold_of(place) == fold]
        touched += sum(
            len(new.fields) > len(old.fields) for old, new in zip(before, _enriched(index, before), strict=True)
        )
    ours = [given[place] for place in range(len(medical))]
    annif = _annif(data, medical, truth)
    for name, measure in ("F", micro_f), ("Precision", _precision):
        yield Figure(f"{name} on `medical`", f"{measure(ours, truth):.3f}", f"Annif: {measure(annif, truth):.3f}")
    yield Figure(
        "On every second book, whose MeSH was not looked at: F; precision",
        f"{micro_f(ours[1::2], truth[1::2]):.3f}; {_precision(ours[1::2], truth[1::2]):.3f}",
    )
    yield Figure(
        "Topics for a book: ours; the cataloguers'",
        f"{sum(map(len, ours)) / len(ours):.1f}; {sum(map(len, truth)) / len(truth):.1f}",
    )
    yield Figure("Books of `general` that gain a heading", f"{touched / len(general):.2%}")


def _annif(data: Path, medical: list[pymarc.Record], truth: Topics) -> Topics:
    texts = [" ".join(filter(None, [r.title, r.subjects, r.abstract])) for r in map(meaning.described, medical)]
    _, scores = Annif(data).trained().suggest(texts)
    return best_cut(scores, truth, ANNIF_LIMITS)


def _learning(url: str, data: Path) -> Figure:
    with Index(url) as index:
        index.catalogue.import_files(data / "books/medical.mrc.gz")
        learned = index.catalogue.train()
    return Figure("`catalogue train` on `medical`: F without; with", f"{learned.f_before:.3f}; {learned.f_after:.3f}")

"""Measuring the model's suggestions for indexed citations that it has not learned from."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import xxhash

from indexer import inputs, parallel, progress
from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.formats import archives, known, texts
from indexer.formats.citations import of as citations_in
from indexer.formats.publication_types import is_suggested
from indexer.formats.records import Citation, Heading, Text
from indexer.formats.source import opened
from indexer.headings.evaluation import report
from indexer.headings.evaluation.hierarchy import Hierarchy
from indexer.headings.evaluation.report import Case, Measure
from indexer.headings.serving.suggest import suggest
from indexer.headings.settings import Method, Suggesting
from indexer.headings.training import store

MOST_CITATIONS = 50_000  # bounds time and memory; more would narrow no interval that anyone reads
_BATCH = 500
_FIRST_MADE_UP_PMID = 10**15  # for records that have none; far above any real one
_LEAST_SCORE = 0.02  # of the candidates that curves and calibration look at


@dataclass(frozen=True)
class Evaluation:
    measures: list[Measure]
    cases: list[Case]  # one for each citation measured
    trained_on: int  # citations left out because the model learned from them
    unindexed: int  # citations left out because they have no headings
    not_drawn: int  # citations beyond MOST_CITATIONS

    def plot(self, path: Path) -> None:
        """Draw the precision-recall and calibration curves."""
        from indexer.headings.evaluation import plots

        plots.draw(self.cases, path)


def evaluate(database: Database, file: inputs.File | None, method: Method | str) -> Evaluation:
    database.rows("SELECT medline._current()")
    citations, not_drawn = _draw(_indexed_records(database, file)) if file else _draw_held_out(database)
    truth = _descriptors(database, citations)
    [[learned]] = database.rows(
        "SELECT ARRAY(SELECT pmid FROM medline._seen WHERE pmid = ANY(%b::bigint[]))",
        [[citation.pmid for citation in citations]],
    )
    indexed = {citation.pmid for citation in citations if truth[citation.pmid]}
    fair = indexed - set(learned)
    if not fair:
        raise InputError(
            f"{file.path}: the model learned from {len(indexed):,} of its citations, and the rest have no headings"
            if file
            else "no citations are held out; give a file, or run `indexer train --hold-out 0.1`"
        )
    chosen = [citation for citation in citations if citation.pmid in fair]

    def cases(given: list[Text]) -> list[Case]:
        answers = zip(chosen, _answers(database, given, Suggesting(method)), strict=True)
        return [Case(truth[citation.pmid], *answer, citation.indexing_method) for citation, answer in answers]

    whole = list(map(texts.from_citation, chosen))
    with progress.step("Suggesting headings"):
        measured, titles = cases(whole), cases([replace(text, abstract=None) for text in whole])
    tree = database.rows("SELECT ui, tree_number FROM medline.descriptor_tree")
    frequency = database.rows("SELECT ui, documents FROM medline._label JOIN medline._current_model USING (model_id)")
    measures = report.report(measured, Hierarchy.from_tree_numbers(tree) if tree else None, dict(frequency))
    measures += report.summary("titles only", titles)
    if method == Method.RANKED and store.knows_publication_types(database):
        measures += _of_publication_types(database, [citation for citation in chosen if citation.publication_types])
    return Evaluation(measures, measured, len(indexed - fair), len(citations) - len(indexed), not_drawn)


def _of_publication_types(database: Database, citations: list[Citation]) -> list[Measure]:
    answers = suggest(database, map(texts.from_citation, citations), Suggesting(limit=0, publication_types=True))
    cases = [
        Case(set(filter(is_suggested, c.publication_types)), {t.name for t in answer.publication_types or ()}, {}, None)
        for c, answer in zip(citations, answers, strict=True)
    ]
    return report.summary("publication types", cases) if any(case.truth for case in cases) else []


def _answers(database: Database, given: list[Text], options: Suggesting) -> Iterable[tuple[set[str], dict[str, float]]]:
    """What is suggested for each text by default, and the probabilities of its candidates."""
    if options.method == Method.PAPER:
        return [({heading.ui for heading in answer.headings}, {}) for answer in suggest(database, given, options)]
    return [
        (
            {h.ui for h in answer.headings if h.score >= (answer.threshold or 0)},
            {h.ui: h.score for h in answer.headings},
        )
        for answer in suggest(database, given, replace(options, threshold=_LEAST_SCORE))
    ]


def _indexed_records(database: Database, file: inputs.File) -> Iterator[Citation]:
    """NLM's formats hold their own truth. Another record has that of its stored citation, or else its own MeSH."""
    made_up_pmids = count(_FIRST_MADE_UP_PMID)
    for path, name in archives.files_in(file.path, file.name):
        with opened(path, name) as source:
            kind = known.identify(source)
            if kind in (known.PUBMED_XML, known.MEDLINE) or (kind is known.JSON and '"meshMajor"' in source.head):
                yield from citations_in(source)
                continue
        for batch in parallel.batched(inputs.File(path, file.columns, name).records(), _BATCH):
            for record, stored in zip(batch, inputs.citations_of(database, batch), strict=True):
                [text] = texts.from_records([record])
                own = [Heading(str(h.get("ui") or "") or None, str(h["name"]), False, []) for h in record.headings]
                citation = stored or Citation(text.pmid or next(made_up_pmids), journal=text.journal, year=text.year)
                citation.headings = citation.headings or own
                if not inputs.is_reference(record):
                    citation.title, citation.abstract = text.title, text.abstract
                yield citation


def _draw(citations: Iterable[Citation]) -> tuple[list[Citation], int]:
    """At most MOST_CITATIONS in the order of their PMIDs, the same ones each time, and how many were passed over."""
    read = count()  # advances once for each citation
    counted = (citation for citation, _ in zip(citations, read, strict=False))
    drawn = heapq.nsmallest(
        MOST_CITATIONS, counted, lambda citation: xxhash.xxh3_64_intdigest(citation.pmid.to_bytes(8))
    )
    last_copies = {citation.pmid: citation for citation in drawn}
    return [last_copies[pmid] for pmid in sorted(last_copies)], next(read) - len(drawn)


def _draw_held_out(database: Database) -> tuple[list[Citation], int]:
    [[held_out]] = database.rows("SELECT count(*) FROM medline.held_out")
    rows = database.rows(
        """SELECT pmid, c.title, c.abstract, c.journal, c.year, indexing_method, publication_types,
                  ARRAY(SELECT ui FROM medline.heading WHERE pmid = c.pmid)
           FROM (SELECT pmid FROM medline.held_out ORDER BY hashint8(pmid) LIMIT %s) drawn
           JOIN medline._abridged c USING (pmid) JOIN medline.document USING (pmid) ORDER BY pmid""",
        [MOST_CITATIONS],
    )
    citations = []
    for pmid, title, abstract, journal, year, method, types, uis in rows:
        headings = [Heading(ui, "", False, []) for ui in uis]
        citation = Citation(pmid, title=title, abstract=abstract, journal=journal, year=year, headings=headings)
        citation.indexing_method, citation.publication_types = method, types
        citations.append(citation)
    return citations, max(held_out - MOST_CITATIONS, 0)


def _descriptors(database: Database, citations: list[Citation]) -> dict[int, set[str]]:
    """Each citation's true descriptors. A name that MeSH lacks stands for itself, and counts as missed."""
    names = {heading.name for citation in citations for heading in citation.headings if not heading.ui}
    uis = dict(
        database.rows(
            """SELECT name, ui FROM unnest(%s::text[]) name
               JOIN medline._mesh_terms ON kind = 'descriptor' AND term = lower(name COLLATE "C")""",
            [list(names)],
        )
    )
    return {c.pmid: {h.ui or uis.get(h.name, h.name) for h in c.headings} for c in citations}

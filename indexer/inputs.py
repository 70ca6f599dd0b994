"""A user's records, in which a bare PMID or DOI stands for the stored citation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from indexer import identifiers, parallel, progress
from indexer.db.connection import Database
from indexer.db.copy import json_of
from indexer.errors import InputError
from indexer.formats import reading
from indexer.formats.columns import Columns
from indexer.formats.records import Citation, Record
from indexer.wording import first_few

_BATCH = 500
_MOST_NAMED = 20
_FOUND = """
    SELECT {} FROM ROWS FROM (json_to_recordset(%s) AS (pmid bigint, doi text, pmcid text)) WITH ORDINALITY asked,
        LATERAL (SELECT coalesce((SELECT pmid FROM medline._citation WHERE pmid = asked.pmid),
                                 (SELECT min(pmid) FROM medline._citation WHERE doi = asked.doi COLLATE "C"),
                                 (SELECT min(pmid) FROM medline._citation WHERE pmcid = asked.pmcid COLLATE "C"))) stored (found)
    ORDER BY ordinality"""


@dataclass(frozen=True)
class File:
    """A file of records, with what a command's options say of it."""

    path: Path
    columns: Columns | None = None
    name: str | None = None  # for messages

    def records(self) -> Iterator[Record]:
        return reading.records(self.path, self.name, self.columns)


def is_reference(record: Record) -> bool:
    return not record.title and not record.abstract and any(_identifiers(record).values())


def completed(database: Database, records: Iterable[Record], fill: bool = True) -> Iterator[Record]:
    """With `fill`, each reference gains the text of its citation. Those that are not stored stay empty, and are named at the end."""
    missing = []
    for record, citation in with_citations(database, records):
        if citation and fill:
            record = replace(reading.from_citation(citation), id=record.id or str(citation.pmid), place=record.place)
        elif not citation and is_reference(record):
            missing.append(_first_identifier(record))
        yield record
    _report_missing(missing)


def with_citations(database: Database, records: Iterable[Record]) -> Iterator[tuple[Record, Citation | None]]:
    """Each record, and the stored citation that it stands for if it is a reference."""
    for batch in parallel.batched(records, _BATCH):
        stored = iter(citations_of(database, list(filter(is_reference, batch))))
        for record in batch:
            yield record, next(stored) if is_reference(record) else None


def pmids_of(database: Database, file: File) -> list[int]:
    """Every record must have an identifier. A PMID is given even if it is not stored."""
    pmids, missing = [], []
    for batch in parallel.batched(file.records(), _BATCH):
        for record, (found,) in zip(batch, _look_up(database, batch, "found"), strict=True):
            if pmid := found or identifiers.pmid(record.pmid):
                pmids.append(pmid)
            elif identifier := _first_identifier(record):
                missing.append(identifier)
            else:
                label = record.id or (record.title or record.abstract or "")[:60]
                raise InputError(f'{file.name or file.path}: the record "{label}" has neither a PMID nor a DOI')
    _report_missing(missing)
    return pmids


def citations_of(database: Database, records: list[Record]) -> list[Citation | None]:
    """The stored citation that each record's identifiers name."""
    rows = _look_up(database, records, "medline._exported(found)::text")
    return [found and msgspec.json.decode(found, type=Citation) for (found,) in rows]


def _look_up(database: Database, records: list[Record], column: str) -> list[tuple[Any, ...]]:
    return database.rows(_FOUND.format(column), [json_of(list(map(_identifiers, records)))]) if records else []


def _identifiers(record: Record) -> dict[str, object]:
    return {
        "pmid": identifiers.pmid(record.pmid),
        "doi": identifiers.doi(record.doi),
        "pmcid": identifiers.pmcid(record.pmcid),
    }


def _first_identifier(record: Record) -> object:
    return next(filter(None, _identifiers(record).values()), None)


def _report_missing(named: list[object]) -> None:
    if named:
        progress.log.warning(f"{len(named):,} not among the stored citations: {first_few(named, _MOST_NAMED)}")

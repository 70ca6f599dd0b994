"""Copying a MARC file a record at a time, with the changes that the database's answers call for."""

from collections.abc import Callable, Iterator
from itertools import tee
from pathlib import Path
from typing import NamedTuple

import pymarc

from indexer import parallel, progress
from indexer.catalogue.records import made_up_id
from indexer.catalogue.stored import BATCH
from indexer.formats import known
from indexer.formats.marc import files
from indexer.formats.marc.meaning import described
from indexer.formats.marc.runs import Damaged, Run
from indexer.formats.records import Record
from indexer.formats.source import opened


class Entry(NamedTuple):
    run: Run
    marc: pymarc.Record
    record: Record
    id: str


class Copied(NamedTuple):
    records: int
    changed: int
    damaged: int


def copy[Answer](
    source: Path,
    target: Path | None,
    ask: Callable[[list[Entry]], list[Answer]],
    change: Callable[[Entry, Answer], bytes],
) -> Copied:
    """`ask` runs on several threads, and `change` in the order of the file. Without a target, nothing is written."""

    def ask_of_readable(batch: list[tuple[Run, Entry | Damaged | None]]) -> Iterator[Answer]:
        return iter(ask([entry for _, entry in batch if isinstance(entry, Entry)]))

    records = changed = damaged = 0
    with opened(source) as file, progress.step("Going through the records", file.size) as advance:
        known.require(file, [known.MARC, known.MARCXML, known.MNEMONIC], "give MARC 21, MARCXML or MarcEdit's .mrk")
        with files.copying(file, source, target) as write:
            batches, asked = tee(parallel.batched(((run, _read(run)) for run in files.runs(file)), BATCH))
            for batch, answers in zip(batches, parallel.in_threads(ask_of_readable, asked), strict=True):
                for run, entry in batch:
                    records += entry is not None
                    content = run.content
                    try:
                        if isinstance(entry, Damaged):
                            raise entry
                        if entry:
                            content = change(entry, next(answers))
                    except Damaged as error:
                        damaged += 1
                        progress.log.warning(f"Record {records} is passed on unchanged: {error}")
                    changed += content != run.content
                    write(content)
                advance(file.raw.tell())
    return Copied(records, changed, damaged)


def _read(run: Run) -> Entry | Damaged | None:
    """None for what stands between records."""
    if not run.is_record:
        return None
    try:
        marc = run.parse()
    except Damaged as error:
        return error
    record = described(marc)
    record.id = record.id or made_up_id(record)
    return Entry(run, marc, record, record.id)

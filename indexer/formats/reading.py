"""The records of a user's file, in any format that known.py lists. Every command that takes texts reads them here."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from indexer import progress
from indexer.errors import InputError
from indexer.formats import archives, citations, columns, fields, known, plain_text, row_readers, tables
from indexer.formats.columns import Columns
from indexer.formats.records import Citation, Record
from indexer.formats.row_readers import Rows
from indexer.formats.source import Source, opened
from indexer.wording import counted

_REPORTED_FIELDS = "id", "title", "abstract"


def records(path: Path, name: str | None = None, asked: Columns | None = None) -> Iterator[Record]:
    """In order, also through the files of a zip. Once a file is read, a line says what was read."""
    for file, file_name in archives.files_in(path, name):
        with opened(file, file_name) as source:
            reading = Reading(source, asked or Columns())
            for record in reading:
                if file != path and record.verbatim is not None:
                    record.id = file_name.rpartition(": ")[2]
                yield record
            progress.log.info(f"{file_name}: {reading.summary()}")


class Reading:
    """One pass through one file."""

    def __init__(self, source: Source, asked: Columns) -> None:
        self.format = known.identify(source)
        if self.format.advice:
            raise InputError(f"this is {self.format.name}; {self.format.advice}")
        self._source, self._asked = source, asked
        self._count = 0
        self._used: dict[str, dict[str, None]] = {}  # for each field, the tags or column keys that gave it
        self._names: dict[str, str] = {}
        self.parts = self._parts()
        if asked.named() and not self.parts:
            raise InputError(f"this is {self.format.name}, which has no columns to choose from")

    def __iter__(self) -> Iterator[Record]:
        if self.parts:
            for part in self.parts:
                yield from self.records_of(part)
        else:
            for record in self._without_rows():
                self._count += 1
                yield record
        if not self._count:
            raise InputError("the file holds no records")

    def records_of(self, part: Rows) -> Iterator[Record]:
        assert self.format.fields
        placed = iter(part.placed)
        sample = list(islice(placed, row_readers.SAMPLE_ROWS))
        field_tags = self._field_tags(self.format.fields, part, [row for _, row in sample])
        self._names |= part.names or {}
        for place, row in chain(sample, placed):
            record = fields.record(row, field_tags, self._used)
            record.place = place
            self._count += 1
            yield record

    def summary(self) -> str:
        if self.format is known.TEXT and not self.parts:
            return "plain text, read as one text"
        kind = "a table" if self.format is known.TEXT else self.format.name
        taken = (
            f"{field} from " + " or ".join(f'"{self._names.get(key, key)}"' for key in self._used[field])
            if field in self._used
            else f"no {field}"
            for field in _REPORTED_FIELDS
        )
        found = f"{kind}, {counted(self._count, 'record')}"
        return f"{found}; {', '.join(taken)}" if self.parts and "title" in (self.format.fields or ()) else found

    def _parts(self) -> list[Rows]:
        if self.format.rows:
            return list(self.format.rows(self._source))
        if not self.format.fields:
            return []
        found = tables.find(self._source, lambda keys: columns.score_header(keys, known.COLUMNS, self._asked))
        found = found or tables.find_unnamed(self._source)
        if not found and self.format is known.WORKBOOK:
            raise InputError("no sheet has a column named title, abstract, pmid or doi")
        return [row_readers.of_table(table, self._source) for table in found]

    def _field_tags(self, usual: fields.FieldTags, part: Rows, sample: list[fields.Row]) -> fields.FieldTags:
        if part.names:
            return columns.choose(part.names, sample, usual, self._asked)
        present = {tag.lower(): tag for row in sample for tag in row}
        for field, tag in self._asked.named().items():
            if tag.lower() not in present and not columns.does_without(field, tag):
                raise InputError(f'no record has the field "{tag}"; they have {", ".join(present.values())}')
        return {
            **usual,
            **{field: [present.get(tag.lower(), tag)] for field, tag in self._asked.named().items()},
        }

    def _without_rows(self) -> Iterator[Record]:
        if self.format.records:
            yield from self.format.records(self._source)
        elif self.format is known.TEXT:
            plain_text.refuse_records(content := self._source.text())
            yield plain_text.record(content)
        else:
            yield from map(from_citation, citations.of(self._source))


def from_citation(citation: Citation) -> Record:
    """NLM's headings are left out, since they are no cataloguer's."""
    issns = citation.issn_print, citation.issn_electronic, citation.issn_linking
    return Record(
        id=str(citation.pmid),
        title=citation.title,
        abstract=citation.abstract,
        year=str(citation.year) if citation.year else None,
        pmid=str(citation.pmid),
        doi=citation.doi,
        pmcid=citation.pmcid,
        issn="; ".join(filter(None, issns)),
        author=citation.authors[0].last_name if citation.authors else None,
        journal=citation.journal or citation.journal_abbreviation,
    )

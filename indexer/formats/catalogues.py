"""Catalogue records from a file of any format."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from indexer.errors import InputError
from indexer.formats import marc, marc_files, tables, texts
from indexer.formats.records import CatalogueRecord
from indexer.formats.source import Format, Source, opened

_COLUMNS = {name: names for name, names in texts.COLUMNS.items() if name != "journal"} | {
    "doi": ["doi", "do", "url", "ur"],
    "pmcid": ["pmcid", "pmc"],
    "first_year": ["firstyear", "startyear", "fromyear", "datefirstissueonline", "coveragebegin"],
    "last_year": ["lastyear", "endyear", "toyear", "datelastissueonline", "coverageend"],
}
_ISSN_COLUMNS = [
    "issn",
    "eissn",
    "pissn",
    "issnl",
    "sn",
    "printissn",
    "onlineissn",
    "printidentifier",
    "onlineidentifier",
]
_MESH_COLUMNS = ["mesh", "meshterms", "meshheadings", "mh"]


def read(path: Path, report: Callable[[str], None]) -> Iterator[CatalogueRecord]:
    """`report` is told of each damaged record."""
    with opened(path) as source:
        found = 0
        for record in _marc(source, report) if source.format in (Format.MARC, Format.MARCXML) else _table(source):
            found += 1
            yield identified(record)
        if not found:
            raise InputError("the file holds no records that can be read")


def identified(record: CatalogueRecord) -> CatalogueRecord:
    """A record without an id gets one from its content, since its place in a file may change."""
    content = repr([record.title, record.year, record.doi, record.pmid, record.issn, record.first_year])
    record.id = record.id or "h" + hashlib.sha256(content.encode()).hexdigest()[:12]
    return record


def lists_serials(fields: Collection[str]) -> bool:
    """Whether a table with these fields lists journals, and not articles."""
    return "issn" in fields and (
        "first_year" in fields or "last_year" in fields or not {"year", "pmid", "doi", "pmcid"} & set(fields)
    )


def _marc(source: Source, report: Callable[[str], None]) -> Iterator[CatalogueRecord]:
    for number, run in enumerate((run for run in marc_files.runs(source) if run.is_record), 1):
        try:
            yield marc.described(run.parse())
        except marc_files.Damaged as error:
            report(f"{source.name}: record {number} is damaged, and was left out: {error}")


def _table(source: Source) -> Iterator[CatalogueRecord]:
    known = {*_ISSN_COLUMNS, *_COLUMNS["title"], *_COLUMNS["pmid"], "doi", "pmcid"}
    is_table = source.format in (Format.TEXT, Format.XLSX, Format.XLS)
    rows = tables.rows(source, lambda keys: len(known.intersection(keys))) if is_table else texts.rows(source)
    if rows is None:
        raise InputError("no column is named title, pmid, doi, pmcid or issn")
    return map(_from_row, rows)


def _from_row(row: Mapping[str, Any]) -> CatalogueRecord:
    values: dict[str, Any] = {name: texts.value(row, names) for name, names in _COLUMNS.items()}
    record = CatalogueRecord(
        **values, issn="; ".join(filter(None, (texts.value(row, [name]) for name in _ISSN_COLUMNS)))
    )
    present = [
        name for name, names in _COLUMNS.items() if not row.keys().isdisjoint(names[:2] if name == "doi" else names)
    ]
    record.serial = (
        row["ty"] == "JFULL"
        if "ty" in row
        else lists_serials(present + ["issn"] * bool(record.issn)) and not record.year
    )
    written = (part.partition("/")[0] for part in re.split(r"[;|\n]", texts.value(row, _MESH_COLUMNS) or ""))
    record.headings = [{"name": part.strip("* "), "major": "*" in part} for part in written if part.strip("* ")]
    return record

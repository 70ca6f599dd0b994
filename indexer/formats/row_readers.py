"""The readers that turn a file into rows, whose fields known.py then names."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from indexer import progress
from indexer.errors import InputError
from indexer.formats import json_records, tables, tagged, xml
from indexer.formats.fields import Row, row_of
from indexer.formats.source import Source
from indexer.formats.tables import Table, column_key
from indexer.formats.xml_elements import local_name, text

SAMPLE_ROWS = 1000  # by which columns are chosen
_TOTAL = re.compile(r"(grand |sub-?)?totals?\W*[0-9,]*", re.I)
_DSPACE_LANGUAGE = re.compile(r"\[(.*)\]$")


class Rows(NamedTuple):
    """Rows that share their columns. The place of each is where `suggest -o` finds it again."""

    placed: Iterable[tuple[int, Row]]
    names: dict[str, str] | None = None  # of the columns by their keys, if users name them as they like
    table: Table | None = None


def of_tagged(style: tagged.Style, source: Source) -> Iterator[Rows]:
    yield Rows((place, row_of(fields)) for place, fields in tagged.placed_records(source.lines(), style))


def of_table(table: Table, source: Source) -> Rows:
    if _has_row_for_each_field(table.header):
        return Rows(enumerate(_by_field(chain([table.header], table.rest))))
    keys = list(map(column_key, table.header))
    rows = ((place, row_of(zip(keys, cells, strict=False))) for place, cells in _without_totals(table.rows(), source))
    return Rows(rows, dict(zip(keys, map(str.strip, table.header), strict=True)), table)


def _without_totals(rows: Iterator[tuple[int, list[str]]], source: Source) -> Iterator[tuple[int, list[str]]]:
    for place, cells in rows:
        label = next(filter(None, map(str.strip, cells)))
        if _TOTAL.fullmatch(label) and sum(bool(re.search(r"[^\W\d]{3}", cell)) for cell in cells) == 1:
            progress.log.warning(f'{source.name}: row {place + 1}, "{label}", was taken for a sum and not a record')
        else:
            yield place, cells


def _has_row_for_each_field(first_row: list[str]) -> bool:
    """Embase's other layout, in which TITLE is followed by a title, and not by the name of another column."""
    name, *values = first_row
    return name == "TITLE" and bool(values) and values[0].count(" ") > 1 and not values[0].isupper()


def _by_field(rows: Iterable[list[str]]) -> Iterator[Row]:
    """Each row is a field, with its name first."""
    pairs: list[tuple[str, str]] = []
    for name, *cells in filter(None, rows):
        if name == "TITLE" and pairs:
            yield row_of(pairs)
            pairs = []
        pairs.append((column_key(name), " ".join(cells)))
    yield row_of(pairs)


def of_dspace(source: Source) -> Iterator[Rows]:
    """A field may have a column for each language, and several values in a cell. What is in English comes first."""
    for table in tables.find(source, _score_dspace_header):
        languages = [(_DSPACE_LANGUAGE.findall(name.strip()) or [""])[0].lower() for name in table.header]
        order = sorted(range(len(languages)), key=lambda n: (not languages[n].startswith("en"), bool(languages[n])))
        keys = [_DSPACE_LANGUAGE.sub("", name.strip().lower()) for name in table.header]
        rows = (
            (place, row_of((keys[n], value) for n in order if n < len(cells) for value in cells[n].split("||")))
            for place, cells in table.rows()
        )
        yield Rows(((place, _english_only(row, "dc.description.abstract")) for place, row in rows), None, table)


def _score_dspace_header(keys: list[str]) -> int:
    return tables.CONVINCING_SCORE if any(key.startswith("dctitle") for key in keys) else 0


def _english_only(row: Row, key: str) -> Row:
    """Repositories put an abstract's translations in the same field. Read as one text, they would spoil the English."""
    if english := [value for value in row.get(key, ()) if re.search(r" (the|and|of|with) ", value)]:
        row[key] = english
    return row


def of_json(source: Source) -> Iterator[Rows]:
    objects = chain.from_iterable(map(_unwrapped, json_records.objects(source, keep_names=True)))
    sample = list(islice(objects, SAMPLE_ROWS))
    names = {column_key(name): name for found in sample for name in found}
    keys = {name: key for key, name in names.items()}
    rows = (
        row_of((keys.get(name) or column_key(name), cell) for name, value in found.items() for cell in _texts(value))
        for found in chain(sample, objects)
    )
    yield Rows(enumerate(rows), names or {"title": "title"})


def _unwrapped(found: dict[str, Any]) -> list[dict[str, Any]]:
    """The reply of a service has its records in a list, and no text of its own."""

    def has_text(item: Any) -> bool:
        return isinstance(item, dict) and any(re.search("(?i)title|abstract|^text$", name) for name in item)

    if has_text(found):
        return [found]
    members = [
        *found.values(),
        *(inner for value in found.values() if isinstance(value, dict) for inner in value.values()),
    ]
    lists = [value for value in members if isinstance(value, list) and any(map(has_text, value))]
    if len(lists) > 1 or not all(isinstance(item, dict) for value in lists for item in value):
        raise InputError("it is unclear which list in this JSON holds the records; give that list alone")
    return lists[0] if lists else [found]


def _texts(value: Any) -> list[str | None]:
    """The values of a key. An object is a name or a date as CSL writes them."""
    if isinstance(value, dict):
        return [json_records.text_of(value.get("family") or value.get("name") or value.get("date-parts"))]
    if isinstance(value, list):
        return [cell for item in value for cell in _texts(item)]
    return [json_records.text_of(value)]


def of_endnote_xml(source: Source) -> Iterator[Rows]:
    """The text of a field is inside <style> elements."""
    rows = (
        row_of((local_name(part), text(part)) for part in record.iter() if local_name(part) != "style")
        for record in xml.streamed(source, "record")
    )
    yield Rows(enumerate(rows))


def of_oai(source: Source) -> Iterator[Rows]:
    def rows() -> Iterator[Row]:
        deleted = 0
        for record in xml.streamed(source, "record", "resumptionToken"):
            if local_name(record) == "resumptionToken":
                if text(record):
                    progress.log.warning(
                        f"{source.name}: this is one page of a harvest; the repository has more records"
                    )
                continue
            header, described = record.find("{*}header"), record.find("{*}metadata/{*}dc")
            if header is not None and header.get("status") == "deleted":
                deleted += 1
            elif described is None:
                raise InputError("a record is not in Dublin Core; harvest with metadataPrefix=oai_dc")
            else:
                parts = ((f"dc:{local_name(part)}", text(part)) for part in described)
                yield _english_only(
                    row_of([("identifier", record.findtext("{*}header/{*}identifier")), *parts]), "dc:description"
                )
        if deleted:
            progress.log.warning(f"{source.name}: passed over {deleted:,} records that the repository has deleted")

    yield Rows(enumerate(rows()))

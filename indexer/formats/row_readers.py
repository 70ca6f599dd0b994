"""The readers that turn a file into rows, whose fields known.py then names."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from indexer import identifiers, progress
from indexer.errors import InputError
from indexer.formats import json_records, tables, tagged, xml
from indexer.formats.fields import Row
from indexer.formats.source import Source
from indexer.formats.tables import Table, column_key

SAMPLE_ROWS = 1000  # by which columns are chosen
_TOTAL = re.compile(r"(grand |sub-?)?totals?\W*[0-9,]*", re.I)
_DSPACE_LANGUAGE = re.compile(r"\[(.*)\]$")
_LATEX_SIGNS = re.compile(r"[\\$]|--")


class Rows(NamedTuple):
    """Rows that share their columns. The place of each is where `suggest -o` finds it again."""

    placed: Iterable[tuple[int, Row]]
    names: dict[str, str] | None = None  # of the columns by their keys, if users name them as they like
    table: Table | None = None


def _row(pairs: Iterable[tuple[str, str | None]]) -> Row:
    row: Row = {}
    for key, value in pairs:
        values = row.setdefault(key, [])
        if value and (value := value.strip()):
            values.append(value)
    return row


def of_tagged(style: tagged.Style, source: Source) -> Iterator[Rows]:
    yield Rows((place, _row(fields)) for place, fields in tagged.placed_records(source.lines(), style))


def of_table(table: Table, source: Source) -> Rows:
    if (
        table.header[0] == "TITLE"
        and len(table.header) > 1
        and table.header[1].count(" ") > 1
        and not table.header[1].isupper()
    ):
        return Rows(enumerate(_by_field(chain([table.header], table.rest))))
    keys = list(map(column_key, table.header))
    rows = ((place, _row(zip(keys, cells, strict=False))) for place, cells in _without_totals(table.rows(), source))
    return Rows(rows, dict(zip(keys, map(str.strip, table.header), strict=True)), table)


def _without_totals(rows: Iterator[tuple[int, list[str]]], source: Source) -> Iterator[tuple[int, list[str]]]:
    for place, cells in rows:
        label = next(filter(None, map(str.strip, cells)))
        if _TOTAL.fullmatch(label) and sum(bool(re.search(r"[^\W\d]{3}", cell)) for cell in cells) == 1:
            progress.log.warning(f'{source.name}: row {place + 1}, "{label}", was taken for a sum and not a record')
        else:
            yield place, cells


def _by_field(rows: Iterable[list[str]]) -> Iterator[Row]:
    """Embase's other layout: a row for each field, with its name first."""
    pairs: list[tuple[str, str]] = []
    for name, *cells in filter(None, rows):
        if name == "TITLE" and pairs:
            yield _row(pairs)
            pairs = []
        pairs.append((column_key(name), " ".join(cells)))
    yield _row(pairs)


def of_dspace(source: Source) -> Iterator[Rows]:
    """A field may have a column for each language, and several values in a cell. What is in English comes first."""
    for table in tables.find(source, lambda keys: 2 * any(key.startswith("dctitle") for key in keys)):
        languages = [(_DSPACE_LANGUAGE.findall(name.strip()) or [""])[0].lower() for name in table.header]
        order = sorted(range(len(languages)), key=lambda n: (not languages[n].startswith("en"), bool(languages[n])))
        keys = [_DSPACE_LANGUAGE.sub("", name.strip().lower()) for name in table.header]
        rows = (
            (place, _row((keys[n], value) for n in order if n < len(cells) for value in cells[n].split("||")))
            for place, cells in table.rows()
        )
        yield Rows(((place, _english_only(row, "dc.description.abstract")) for place, row in rows), None, table)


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
        _row((keys.get(name) or column_key(name), text) for name, value in found.items() for text in _texts(value))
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
    return (
        [text for item in value for text in _texts(item)] if isinstance(value, list) else [json_records.text_of(value)]
    )


def of_bibtex(source: Source) -> Iterator[Rows]:
    from bibtexparser import entrypoint, model
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its failures are raised below
    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    to_text = LatexNodes2Text().latex_to_text

    def plain(latex: str) -> str:
        """Exports often leave %, & and a lone $ unescaped, where LaTeX would drop them or what follows."""
        if _LATEX_SIGNS.search(latex) and len(latex) < 100_000:
            bare = r"(?<!\\)[%&#]" if len(re.findall(r"(?<!\\)\$", latex)) % 2 == 0 else r"(?<!\\)[%&#$]"
            latex = to_text(re.sub(bare, r"\\\g<0>", latex))
        return " ".join(latex.replace("{", "").replace("}", "").split())

    def rows() -> Iterator[Row]:
        for block in entrypoint.parse_string(source.text()).blocks:
            entry = block.ignore_error_block if isinstance(block, model.ParsingFailedBlock) else block
            if entry is None:
                raise InputError(f"the BibTeX entry at line {(block.start_line or 0) + 1} is damaged")
            if isinstance(entry, model.Entry):
                # An entry with a repeated key or field comes with its values still in their quotation marks.
                values = (
                    (f.key.lower(), str(f.value) if entry is block else str(f.value).strip('"')) for f in entry.fields
                )
                texts = ((key, re.sub(r"\\(?=_)", "", v) if key in ("doi", "url") else plain(v)) for key, v in values)
                yield _row(
                    chain(
                        [("key", entry.key), ("entry type", entry.entry_type)],
                        ((key, text.strip("{}")) for key, text in texts),
                    )
                )

    yield Rows(enumerate(rows()))


def of_endnote_xml(source: Source) -> Iterator[Rows]:
    """The text of a field is inside <style> elements."""
    rows = (
        _row((xml.local_name(part), xml.text(part)) for part in record.iter() if xml.local_name(part) != "style")
        for record in xml.streamed(source, "record")
    )
    yield Rows(enumerate(rows))


def of_oai(source: Source) -> Iterator[Rows]:
    def rows() -> Iterator[Row]:
        deleted = 0
        for record in xml.streamed(source, "record", "resumptionToken"):
            if xml.local_name(record) == "resumptionToken":
                if xml.text(record):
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
                parts = ((f"dc:{xml.local_name(part)}", xml.text(part)) for part in described)
                yield _english_only(
                    _row([("identifier", record.findtext("{*}header/{*}identifier")), *parts]), "dc:description"
                )
        if deleted:
            progress.log.warning(f"{source.name}: passed over {deleted:,} records that the repository has deleted")

    yield Rows(enumerate(rows()))


def listed_identifiers(line: str) -> list[Row] | None:
    """The PMIDs, PMCIDs and DOIs of a line. None if it holds anything else."""
    found = []
    items = re.sub(r"(?i)\b(pmids?|pmcid|doi)\b(?!\.org):?\s*", "", line.strip("\ufeff"))
    for item in filter(None, re.split(r'[\s"]+|[,;]+(?=[\s"]|10\.\d{4}|$)' if "/" in items else r'[\s",;]+', items)):
        is_pmc = re.search(r"(?i)\bpmc\d", item)
        kind = "doi" if identifiers.doi(item) else "pmcid" if is_pmc else "pmid" if identifiers.pmid(item) else None
        if kind is None:
            return None
        found.append({kind: [item]})
    return found


def of_identifiers(source: Source) -> Iterator[Rows]:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(source.lines(), 1):
            if (listed := listed_identifiers(line)) is None and number == 1:
                progress.log.warning(f"{source.name}: the first line was taken for the title of the list")
            elif listed is None:
                raise InputError(
                    f"this is a list of identifiers, but line {number} holds something else: {line.strip()[:60]!r}"
                )
            yield from listed or ()

    yield Rows(enumerate(rows()))

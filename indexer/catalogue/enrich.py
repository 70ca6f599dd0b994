"""Writing MeSH into MARC records, with a cataloguer's restraint."""

import codecs
import gzip
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BufferedIOBase
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

import pymarc

from indexer import parallel, progress
from indexer.catalogue.records import GIVEN_COLUMNS, NORMALISED
from indexer.catalogue.settings import Enriching
from indexer.db import late_indexes
from indexer.db.connection import Database
from indexer.db.copy import json_of
from indexer.db.recipes import Part
from indexer.errors import InputError
from indexer.formats import catalogues, marc, marc_files
from indexer.formats.check_tags import CHECK_TAGS
from indexer.formats.marc import MeshField
from indexer.formats.marc_files import Binary, Damaged, Xml
from indexer.formats.records import CatalogueRecord
from indexer.formats.source import opened

# The records are not stored: each is matched, and asked for its headings, as a row that is made on the spot.
_HEADINGS = f"""
    SELECT (SELECT coalesce(json_agg(h), '[]') FROM (
                SELECT h.*, class FROM medline._headings_of(r) h LEFT JOIN medline._mesh USING (ui)
                WHERE source = 'cataloguer' OR NOT retired
                UNION ALL
                SELECT ui, name, 'nlm', NULL, false, NULL, class
                FROM medline._citation c, unnest(publication_types) type JOIN medline._mesh ON ui = medline._descriptor_named(type)
                WHERE c.pmid = r.pmid AND class = 2 AND type !~ '^(Journal Article|Research Support|English Abstract)'
                  AND ui NOT IN (SELECT ui FROM medline._decisions(r) WHERE NOT accepted)) h),
           (SELECT coalesce(json_agg(ARRAY[ui, name] ORDER BY name), '[]') FROM (
                SELECT ui, qualifier_ui FROM medline.heading_qualifier JOIN medline.allowed_qualifier USING (ui, qualifier_ui)
                    WHERE pmid = r.pmid
                UNION ALL
                SELECT ui, qualifier_ui FROM medline.suggest_qualifiers(r.title, left(r.abstract, 100000), NULL, r.pmid, year => r.year)
                WHERE score >= 0.5 AND r.suggestions <> '[]') pair
            JOIN medline.qualifier q (qualifier_ui, name) USING (qualifier_ui))
    FROM json_to_recordset(%(records)s) AS given ({GIVEN_COLUMNS}),
         LATERAL (SELECT id AS record_id, %(catalogue)s::text AS catalogue, {NORMALISED}) n,
         jsonb_populate_record(NULL::medline._record, to_jsonb(n)) bare,
         jsonb_populate_record(bare, CASE WHEN bare.serial THEN '{{}}' ELSE to_jsonb(medline._match(bare)) END) matched,
         jsonb_populate_record(matched, jsonb_build_object(
             'suggested_by', (SELECT id FROM medline.model),
             'suggestions', CASE WHEN EXISTS (SELECT FROM medline._heading WHERE pmid = matched.pmid) THEN '[]'
                 ELSE medline._suggest_for(matched) END)) r"""


@dataclass
class Enriched:
    records: int = 0
    changed: int = 0
    added: list[tuple[str | None, str]] = field(default_factory=list)  # record id and field; only for a dry run
    damaged: int = 0


class _Item(NamedTuple):
    run: Binary | Xml
    parsed: pymarc.Record | Damaged | None  # None for what stands between records
    record: CatalogueRecord | None


def enrich(database: Database, source: Path, target: Path | None, options: Enriching) -> Enriched:
    """Without a target, it is a dry run."""
    if target and target.exists() and source.exists() and target.samefile(source):
        raise InputError("the output must be another file than the input")
    if not options.accepted_only:
        database.rows("SELECT medline._current()")
    late_indexes.ensure(database, Part.TITLE_KEYS)
    done = Enriched()
    with (
        _replacing(target) as output,
        opened(source) as file,
        progress.step("Enriching", source.stat().st_size) as advance,
    ):
        encode = codecs.getincrementalencoder(file.unicode_form)().encode if file.is_utf16 else None
        batches, asked = tee(parallel.batched(map(_read, marc_files.runs(file)), 32))
        answers = parallel.in_threads(partial(_choose, database, options.catalogue or source.stem, options), asked)
        for batch, chosen in zip(batches, answers, strict=True):
            for item, headings in zip(batch, chosen, strict=True):
                content = _with_headings(item, headings, options, done, dry=target is None)
                output.write(encode(content.decode()) if encode else content)
            advance(file.raw.tell())
    return done


def _read(run: Binary | Xml) -> _Item:
    try:
        parsed = run.parse() if run.is_record else None
    except Damaged as error:
        return _Item(run, error, None)
    return _Item(run, parsed, None if parsed is None else catalogues.identified(marc.described(parsed)))


def _with_headings(item: _Item, headings: list[MeshField], options: Enriching, done: Enriched, dry: bool) -> bytes:
    done.records += item.parsed is not None
    try:
        if isinstance(item.parsed, Damaged):
            raise item.parsed
        if item.record and (fields := marc.fields_for(headings, item.parsed, options.agency)):
            content = item.run.with_fields(fields)
            done.changed += 1
            done.added += [(item.record.id, str(added)) for added in fields if dry]
            return content
    except Damaged as error:
        done.damaged += 1
        progress.log.warning(f"Record {done.records} is passed on unchanged: {error}")
    return item.run.content


def _choose(database: Database, catalogue: str, options: Enriching, batch: list[_Item]) -> list[list[MeshField]]:
    records = json_of([item.record or CatalogueRecord() for item in batch])
    return [
        _restrained(headings, qualifiers, options)
        for headings, qualifiers in database.rows(_HEADINGS, {"records": records, "catalogue": catalogue})
    ]


def _restrained(headings: list[dict[str, Any]], qualifiers: list[list[str]], options: Enriching) -> list[MeshField]:
    """The best few are chosen before those already there are taken away, so that a second run adds nothing."""
    present = {h["ui"] for h in headings if h["source"] == "cataloguer"}
    sure = [
        h
        for h in headings
        if not (h["accepted"] or h["source"] == "cataloguer" or options.accepted_only)
        and (h["score"] or 1) >= options.threshold
        and (options.check_tags or h["ui"] not in CHECK_TAGS)
    ]
    sure.sort(key=lambda h: (-(h["score"] or 0), not h["major"], h["class"] != 2, h["ui"]))
    accepted = sorted((h for h in headings if h["accepted"]), key=lambda h: h["ui"])
    return [
        MeshField(
            h["ui"],
            h["name"],
            h["class"],
            h["major"],
            [name for ui, name in qualifiers if ui == h["ui"]][:2],
            h["score"],
            h["accepted"],
        )
        for h in accepted + sure[: max(options.limit - len(accepted), 0)]
        if h["ui"] not in present
    ]


@contextmanager
def _replacing(target: Path | None) -> Iterator[BufferedIOBase]:
    """A file that takes the target's name only once it is whole."""
    if target and not target.parent.is_dir():
        raise InputError(f"{target.parent}: no such folder")
    with tempfile.TemporaryDirectory(dir=target and target.parent, prefix=".enrich-") as folder:
        draft = Path(folder, "draft")
        with gzip.open(draft, "wb") if target and target.suffix == ".gz" else draft.open("wb") as file:
            yield file
        if target:
            draft.replace(target)

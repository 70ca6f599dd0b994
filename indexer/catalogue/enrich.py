"""Writing a few MeSH headings into each record of a MARC file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from indexer import progress
from indexer.catalogue import marc_copy, stored
from indexer.catalogue.marc_copy import Entry
from indexer.catalogue.reasons import Reasons
from indexer.catalogue.settings import Enriching
from indexer.db import late_indexes
from indexer.db.connection import Database
from indexer.db.copy import json_of
from indexer.db.recipes import Part
from indexer.formats.marc.headings import PLACE, PUBLICATION_TYPE, MeshField, fields_for

_MOST_QUALIFIERS = 2  # unless a cataloguer accepted more
_ENRICHMENT = """
    SELECT e.* FROM json_populate_recordset(NULL::medline._given_record, %s) given,
        medline._enrichment(%s, given, %s::real, %s, %s, %s) e"""


@dataclass
class Enriched:
    records: int = 0
    changed: int = 0
    damaged: int = 0
    added: list[tuple[str, str]] = field(default_factory=list)  # record id and field; only for a dry run
    reasons: Reasons = field(default_factory=Reasons)  # of the records that gained nothing


class _Offer(NamedTuple):
    headings: list[dict[str, Any]] | None
    present: list[list[str]] | None  # descriptors, each with a subheading or None
    reason: str | None
    is_overruled: bool | None  # it holds a machine's heading on which a cataloguer has since decided


def enrich(
    database: Database,
    source: Path,
    target: Path | None,
    options: Enriching,
    note_skipped: Callable[[Sequence[str | None]], object],
) -> Enriched:
    """Without a target, it is a dry run."""
    if not options.accepted_only:
        stored.require_model(database)
    late_indexes.ensure(database, Part.TITLE_KEYS)
    done, overruled = Enriched(), set[str]()

    def with_headings(entry: Entry, offer: _Offer) -> bytes:
        if offer.is_overruled:
            overruled.add(entry.id)
        chosen = fields_to_write(offer.headings or [], options)
        # The best few are chosen before those already there are taken away, so that a second run adds nothing.
        if fields := fields_for(list(_missing(chosen, offer.present or [])), entry.marc, options.agency):
            content = entry.run.with_fields(fields)
            if target is None:
                done.added += [(entry.id, str(added)) for added in fields]
            return content
        reason = "it has them already" if chosen else offer.reason or "no topic is left within the limit"
        done.reasons.add(entry.id, reason)
        note_skipped([entry.id, entry.record.title, reason])
        return entry.run.content

    ask = partial(_offers, database, options.catalogue or source.stem, options)
    done.records, done.changed, done.damaged = marc_copy.copy(source, target, ask, with_headings)
    if overruled:
        progress.log.warning(
            f"{len(overruled):,} records, such as {min(overruled)}, already hold headings that a machine added and that you have since "
            "reviewed. Those fields stay as they are; for the result of your review, enrich a file that lacks them"
        )
    return done


def _missing(chosen: list[MeshField], present: list[list[str]]) -> Iterator[MeshField]:
    """A descriptor that the record has is not added again, except with a subheading that a cataloguer accepted."""
    for heading in chosen:
        had = [qualifier for ui, qualifier in present if ui == heading.ui]
        new = {ui: name for ui, name in heading.qualifiers.items() if name not in had}
        if not had or (new and heading.is_reviewed):
            yield heading._replace(qualifiers=new)


def _offers(database: Database, catalogue: str, options: Enriching, batch: list[Entry]) -> list[_Offer]:
    settings = options.threshold, options.medical, options.also_catalogued, options.accepted_only
    return list(
        map(_Offer._make, database.rows(_ENRICHMENT, [json_of([e.record for e in batch]), catalogue, *settings]))
    )


def fields_to_write(headings: list[dict[str, Any]], options: Enriching) -> list[MeshField]:
    """The accepted headings, and the best of the others up to the limit. NLM's have no score."""
    accepted = [h for h in headings if h["accepted"]]
    others = [
        h
        for h in headings
        if not h["accepted"]
        and (h["score"] is None or h["score"] >= (options.threshold or 0))
        and (options.check_tags or not h["is_incidental"])
    ]
    others.sort(key=lambda h: (-(h["score"] or 0), not h["major"], h["class"] != PUBLICATION_TYPE, h["ui"]))
    chosen = accepted + others[: max(options.limit - len(accepted), 0)]
    if all(h["class"] == PLACE and not h["accepted"] for h in chosen):
        return []
    return [
        MeshField(
            h["ui"],
            h["name"],
            h["class"],
            h["major"],
            dict(list((h["qualifiers"] or {}).items())[: None if h["accepted"] else _MOST_QUALIFIERS]),
            None if h["accepted"] else h["score"],
            is_reviewed=bool(h["accepted"]),
            is_by_machine=h["source"] != "cataloguer",
        )
        for h in sorted(chosen, key=lambda h: not h["major"])
    ]

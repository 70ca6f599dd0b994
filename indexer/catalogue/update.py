"""Bringing the MeSH in a MARC file up to the loaded edition."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pymarc import Field

from indexer.catalogue import marc_copy, stored
from indexer.catalogue.marc_copy import Entry
from indexer.db.connection import Database
from indexer.db.copy import json_of
from indexer.errors import InputError
from indexer.formats.marc import meaning
from indexer.formats.marc.headings import edits_for

_REMEMBERED = 100_000  # headings, which a catalogue repeats


class Change(NamedTuple):
    record_id: str
    finding: str
    detail: str
    needs_person: bool


@dataclass
class Updated:
    records: int = 0
    changed: int = 0
    damaged: int = 0
    changes: list[Change] = field(default_factory=list)


class _Checked(NamedTuple):
    ui: str | None
    name: str
    qualifiers: list[str]
    qualifier_ui: str | None
    findings: list[dict[str, Any]]

    @property
    def is_rewritten(self) -> bool:
        return bool(self.ui) and not all(found["needs_person"] for found in self.findings)


def update(database: Database, source: Path, target: Path | None) -> Updated:
    """Without a target, it is a dry run."""
    if not stored.has_mesh(database):
        raise InputError("no edition of MeSH is loaded; run `indexer sync`, or load NLM's file of descriptors")
    done = Updated()

    @lru_cache(_REMEMBERED)
    def check(heading: str) -> _Checked:
        query = "SELECT ui, name, qualifiers, qualifier_ui, to_json(findings) FROM medline._checked_heading(%s)"
        return _Checked(*database.rows(query, [heading])[0])

    def check_all(batch: list[Entry]) -> list[dict[int, _Checked]]:
        return [
            {
                place: check(json_of(meaning.heading(f)))
                for place, f in enumerate(_subjects(entry))
                if meaning.is_mesh(f)
            }
            for entry in batch
        ]

    def rewritten(entry: Entry, checked: dict[int, _Checked]) -> bytes:
        subjects = _subjects(entry)
        edits = [
            edit
            for place, now in checked.items()
            if now.is_rewritten
            for edit in edits_for(place, subjects[place], now.name, now.qualifiers, f"{now.ui}{now.qualifier_ui or ''}")
        ]
        content = entry.run.with_edits(edits) if edits else entry.run.content
        for now in checked.values():
            done.changes += [
                Change(entry.id, found["finding"], found["detail"], found["needs_person"] or not now.ui)
                for found in now.findings
            ]
        done.changes += [Change(entry.id, "repeated heading", text, True) for text in _repeated(subjects, checked)]
        return content

    done.records, done.changed, done.damaged = marc_copy.copy(source, target, check_all, rewritten)
    return done


def _subjects(entry: Entry) -> list[Field]:
    return entry.marc.get_fields(*meaning.SUBJECT_TAGS)


def _repeated(subjects: list[Field], checked: dict[int, _Checked]) -> list[str]:
    """The headings that rewriting has made the same as another."""
    texts = {
        place: "/".join([now.name, *now.qualifiers, *subjects[place].get_subfields("v", "y", "z")]).rstrip(".")
        for place, now in checked.items()
    }
    uses = Counter(texts.values())
    return sorted({text for place, text in texts.items() if uses[text] > 1 and checked[place].is_rewritten})

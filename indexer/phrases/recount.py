"""Keeping the counts of the existing phrases exact as citations change, and rebuilding once many have."""

from typing import Any

import numpy as np
from psycopg import sql

from indexer import progress
from indexer.db import partitions, recipes
from indexer.db.connection import Connection, Database, Lock, scalar, try_lock
from indexer.db.copy import Copier, array_of, table
from indexer.db.recipes import Part
from indexer.phrases import build
from indexer.phrases.corpus import CHUNK, Document, segment
from indexer.phrases.counts import ENDS, Counter
from indexer.phrases.keys import KeyTable
from indexer.phrases.segments import Segmenter

REBUILD_SHARE = 0.05
_COUNTS = ["document_count", "occurrence_count", "end_count", "cooccurrence_count"]


def recount(database: Database) -> tuple[int, bool]:
    """Returns how many texts had changed, and whether the phrases were rebuilt."""
    with database.locked(Lock.LOAD) as connection:
        if not try_lock(connection, Lock.PHRASES):
            progress.log.info("The phrases are being built; the first update after that will count the changed texts")
            return 0, False
        if not scalar(connection, "SELECT EXISTS (SELECT FROM medline._current_build)"):  # the first was broken off
            partitions.drop_unused(connection, build.BUILDS)
            connection.execute("DELETE FROM medline._recount")
            return 0, False
        recipes.require(connection, Part.PHRASES)
        connection.execute("CALL medline._unqueue_unchanged_texts()")
        [[number, stop_words, scores_only, pending, room]] = connection.execute(
            """SELECT id, stop_words, scores_only, (SELECT count(*) FROM medline._recount), %s * documents - changes
               FROM medline.phrase_build""",
            [REBUILD_SHARE],
        )
        if pending < room or not pending:
            segmenter = Segmenter(stop_words, paper=scores_only)
            with progress.step("Recounting phrases", pending) as advance:
                for done in range(0, pending, CHUNK):
                    with connection.transaction():
                        _recount_chunk(connection, number, segmenter)
                    advance(done + CHUNK)
            return pending, False
    build.build(database, build.Recipe.of_current_build(database))
    return pending, True


def _recount_chunk(connection: Connection, number: int, segmenter: Segmenter) -> None:
    queued = connection.execute("SELECT * FROM medline._take_changed_texts(%s)", [CHUNK]).fetchall()
    old, new = [Document(*row[:3]) for row in queued], [Document(row[0], *row[3:]) for row in queued]
    ids, keys, first, rest = _touched(connection, number, np.unique(segment(segmenter, old + new).runs.keys))
    units = KeyTable(np.concatenate([keys, first, rest]))
    own, parts = units.find(keys), np.tile(np.arange(len(units), dtype=np.int32), (2, 1))
    parts[:, own] = units.find(first), units.find(rest)
    before, after = map(Counter(segmenter, units, *parts), (old, new))

    change = np.zeros((len(units), len(_COUNTS)), np.int64)
    for sign, tally in (-1, before), (1, after):
        change[tally.present, : ENDS + 1] += sign * tally.counts
        change[:, -1] += sign * tally.cooccurrences
    changed = np.column_stack([keys, change[own]])[change[own].any(axis=1)]
    connection.execute(
        sql.SQL(
            f"""INSERT INTO {{}} AS c (key, {", ".join(_COUNTS)})
                SELECT * FROM unnest(%s::bigint[], %s::int[], %s::int[], %s::int[], %s::int[]) ORDER BY 1
                ON CONFLICT (key) DO UPDATE SET {", ".join(f"{count} = c.{count} + excluded.{count}" for count in _COUNTS)}"""
        ).format(table(f"_ngram_change_{number}")),
        list(map(array_of, changed.T.tolist())),
    )
    connection.execute("UPDATE medline._build SET changes = changes + %s WHERE id = %s", [len(queued), number])
    connection.execute("DELETE FROM medline._document_phrases WHERE pmid = ANY(%s)", [array_of(after.postings.pmids)])
    if not segmenter.paper:
        held = after.postings.phrases[:, own]
        held.indices = ids[held.indices]
        postings = zip(*build.postings_of(after.postings._replace(phrases=held)).values(), strict=True)
        Copier(connection, f"_document_phrases_{number}", ["pmid", "ids"], packed=["ids"]).write(
            row for row, document in zip(postings, new, strict=True) if document.title or document.abstract
        )


def _touched(connection: Connection, number: int, present: Any) -> Any:
    """The ids, keys and parts of the phrases whose two parts both occur among these keys."""
    [[packed]] = connection.execute(
        "SELECT * FROM medline._touched_phrases(%s, %s)",
        [number, array_of(present.tolist())],
        binary=True,
        prepare=False,
    )
    return np.frombuffer(packed, ">i8").reshape(-1, 4).T.astype(np.int64, order="C")

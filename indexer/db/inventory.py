"""Which objects in our schema we made. Users keep their own there too, and those are never touched."""

from typing import Any, NamedTuple

import psycopg

from indexer.db import scripts
from indexer.errors import DatabaseError

# Sequences and indexes go with their tables.
_OBJECTS = r"""
    SELECT classid, objid, type, CASE WHEN classid = 'pg_proc'::regclass THEN objid::regprocedure::text ELSE identity END
    FROM pg_depend, pg_identify_object(classid, objid, 0)
    WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'medline'::regnamespace
      AND type IN ('table', 'view', 'materialized view', 'type', 'function', 'procedure')"""


class Object(NamedTuple):
    kind: str  # as DROP spells it
    identity: str  # as DROP takes it: with the schema, and a routine with the types of its arguments

    @property
    def name(self) -> str:
        return self.identity.removeprefix("medline.").partition("(")[0]

    @property
    def is_routine(self) -> bool:
        return self.kind in ("function", "procedure")


class Inventory:
    """Follows one installation, in its transaction. Whatever appears meanwhile is ours."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._found_at_start = set(self._objects())
        self._users: set[tuple[int, int]] = set()
        self._set_aside: set[tuple[int, int]] = set()

    def make_room(self) -> set[str]:
        """Rename what the scripts no longer define, and private objects that they define otherwise.

        Those cannot be dropped yet, since public views lean on them until the scripts have run. Returns the names
        that remain.
        """
        rows = self._connection.execute("SELECT kind, identity, fingerprint FROM medline._made")
        listed = {Object(kind, identity): fingerprint for kind, identity, fingerprint in rows}
        remaining = set()
        # Routines come first, since renaming a type or a view changes the identity of those that take it.
        for address, found in sorted(self._objects().items(), key=lambda item: not item[1].is_routine):
            if found not in listed and address in self._found_at_start:
                self._users.add(address)
                if found.name in scripts.definitions():
                    raise DatabaseError(f"your {found.kind} {found.identity} has a name that we need; rename it")
            elif listed.get(found) is not None and _is_outdated(found.name, listed[found]):
                self._set_aside.add(address)
                _, oid = address
                self._connection.execute(f"ALTER {found.kind} {found.identity} RENAME TO {found.name}_old_{oid}")
            else:
                remaining.add(found.name)
        return remaining

    def clear_view_comments(self) -> None:
        ours = [oid for (_, oid), found in self._objects().items() if found.kind == "view"]
        columns = self._connection.execute(
            """SELECT format('COMMENT ON COLUMN %%s.%%I IS NULL;', attrelid::regclass, attname)
               FROM pg_attribute WHERE attrelid = ANY (%s::oid[])""",
            [list(set(ours) - {oid for _, oid in self._users})],
        )
        self._connection.execute("".join(statement for (statement,) in columns))

    def record(self) -> None:
        """Drop what was set aside, and list what is ours now."""
        outdated = [" ".join(found) for address, found in self._objects().items() if address in self._set_aside]
        self._connection.execute("CALL medline._drop_all(%s)", [outdated])
        self._connection.execute("DELETE FROM medline._made")
        self._connection.cursor().executemany(
            "INSERT INTO medline._made VALUES (%s, %s, %s)",
            [
                (*found, scripts.fingerprint(found.name) if found.name in scripts.definitions() else None)
                for address, found in self._objects().items()
                if address not in self._users
            ],
        )

    def _objects(self) -> dict[tuple[int, int], Object]:
        """By their addresses in the catalogue, which renaming does not change."""
        return {(catalogue, oid): Object(*rest) for catalogue, oid, *rest in self._connection.execute(_OBJECTS)}


def _is_outdated(name: str, fingerprint: str) -> bool:
    return name not in scripts.definitions() or (name.startswith("_") and fingerprint != scripts.fingerprint(name))

"""What is derived from our handling of text, and the code that each such part is made by.

A part is stale if it was made by other code than is installed, or with another stemmer than the server has.
`medline._require` then refuses to answer from it, and `indexer db upgrade` makes it anew.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import psycopg

from indexer.db import scripts


class Part(StrEnum):
    """In the order of rebuilding: a part may use those above it."""

    NAMES = "index of names"
    SEARCH_INDEX = "search index"
    TITLE_KEYS = "index of titles"
    PHRASES = "phrase build"
    MODEL = "model"
    LIBRARY = "catalogue model"


@dataclass(frozen=True)
class Recipe:
    routines: list[str]  # in sql/; whatever they use counts too
    modules: list[str] = field(default_factory=list)  # of Python that must agree with the part whenever it is used
    indexes: dict[str, str] = field(default_factory=dict)  # by name
    table: str = "_citation"  # that the indexes are on
    uses_stemmer: bool = True

    def outside_sql(self) -> str:
        sources = (scripts.essence((scripts.PACKAGE / module).read_text("utf-8")) for module in self.modules)
        return scripts.digest([*self.routines, *sources, *self.indexes.values(), str(self.uses_stemmer)])

    def fingerprint(self) -> str:
        return scripts.digest([scripts.fingerprint(*self.routines), self.outside_sql()])


RECIPES = {
    Part.NAMES: Recipe(["_index_names"]),
    Part.SEARCH_INDEX: Recipe(
        ["_search_strings", "_indexed_terms"],
        indexes={"_search_text_terms": "USING gin (medline._indexed_terms(words, fields))"},
        table="_search_text",
        uses_stemmer=False,
    ),
    Part.TITLE_KEYS: Recipe(
        ["_title_key", "_match"],
        indexes={
            "_citation_title": "(medline._title_key(title))",
            "_citation_original_title": "(medline._title_key(original_title)) WHERE original_title IS NOT NULL",
            "_citation_issn": "USING gin ((ARRAY[issn_print, issn_electronic, issn_linking]))",
        },
        uses_stemmer=False,
    ),
    Part.PHRASES: Recipe(["_stem_of_each_line"], modules=["phrases/markup.py", "phrases/segments.py"]),
    Part.MODEL: Recipe(
        [
            "_index_names",
            "_fold",
            "_packed_terms",
            "_packed_traits",
            "_packed_evidence",
            "_packed_type_evidence",
            "_probability",
        ]
    ),
    Part.LIBRARY: Recipe(["_library_evidence"]),
}


def install(connection: psycopg.Connection[Any]) -> None:
    """Tell the database which recipes this program has, and drop the indexes that others made."""
    connection.cursor().executemany(
        """INSERT INTO medline._recipe (part, installed, uses_stemmer) VALUES (%s, %s, %s)
           ON CONFLICT (part) DO UPDATE SET (installed, uses_stemmer) = (excluded.installed, excluded.uses_stemmer)""",
        [(part.value, recipe.fingerprint(), recipe.uses_stemmer) for part, recipe in RECIPES.items()],
    )
    for part in stale(connection):
        for name in RECIPES[part].indexes:
            connection.execute(f"DROP INDEX IF EXISTS medline.{name}")


def stale(connection: psycopg.Connection[Any]) -> list[Part]:
    found = {part for (part,) in connection.execute("SELECT part FROM medline._stale_part")}
    return [part for part in Part if part in found]


def require(connection: psycopg.Connection[Any], part: Part) -> None:
    connection.execute("SELECT medline._require(%s)", [part.value])


def note_made(connection: psycopg.Connection[Any], part: Part) -> None:
    """Call it in the transaction that makes the part, or that switches to it."""
    connection.execute("CALL medline._note_made(%s)", [part.value])

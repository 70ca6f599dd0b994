"""Phrases whose place in MeSH is known, made by hiding a part of MeSH from a database."""

import random
from collections import defaultdict
from typing import NamedTuple

from indexer import Index
from indexer.phrases.gold import upright
from indexer.phrases.segments import normalise

DESCRIPTORS = "mesh/desc2024.xml.gz"
LEAVES_HIDDEN, ENTRY_TERMS_HIDDEN = 6, 2  # one in so many
# Terms with the same stems in any order are hidden together, or a plural or an inversion would give the answer away.
TERMS = """
    SELECT ui, term, place = 1, ARRAY(SELECT word FROM unnest(medline._words(term)) word WHERE word NOT IN ('OF', 'THE') ORDER BY 1)::text
    FROM medline._mesh, unnest(name || entry_terms) WITH ORDINALITY t (term, place) WHERE kind = 'descriptor' ORDER BY ui, place"""


class Case(NamedTuple):
    phrase: str
    relation: str
    right: set[str]  # the descriptor that it named, or else those that stood above it
    for_fitting: bool  # half of the descriptors are, and the others are for testing


def cases(index: Index) -> list[Case]:
    """Hides a part of the loaded MeSH, and builds the phrases. Returns the hidden terms that occur, each in one form."""
    hidden = _hide(index)
    index.sql("VACUUM ANALYZE")
    index.phrases.build()
    commonest = dict(index.sql("SELECT phrase, coalesce(variant_of, phrase) FROM medline.phrase_score WHERE NOT known"))
    by_form = {commonest[case.phrase]: case for case in hidden if case.phrase in commonest}
    return [case._replace(phrase=phrase) for phrase, case in by_form.items()]


def _hide(index: Index) -> list[Case]:
    """A hidden descriptor's citations go to its parent, as they did before NLM added it."""
    owner = {number: ui for ui, number in index.sql("TABLE medline.descriptor_tree")}
    parents, ancestors = defaultdict(set), defaultdict(set)
    for number, ui in owner.items():
        above = [owner[number[:at]] for at, mark in enumerate(number) if mark == "." and number[:at] in owner]
        parents[ui].update(above[-1:])
        ancestors[ui].update(above)
    leaves = {ui for ui in parents if parents[ui]} - set().union(*parents.values())
    gone = {ui for ui in leaves if _drawn("leaf", ui, LEAVES_HIDDEN)}

    kept, hidden, names = defaultdict(list), [], set()
    for ui, term, is_name, stems in index.sql(TERMS):
        if is_name:
            names.add((ui, stems))
        if ui in gone or ((ui, stems) not in names and _drawn(ui, stems, ENTRY_TERMS_HIDDEN)):
            hidden.append((ui, term))
        elif not is_name:
            kept[ui].append(term)
    changed = sorted({ui for ui, _ in hidden})
    with index.database.transaction() as connection:
        cursor = connection.cursor()
        cursor.executemany(
            "UPDATE medline._mesh SET entry_terms = %s WHERE ui = %s", [(kept[ui], ui) for ui in changed]
        )
        cursor.executemany(
            """WITH old AS (DELETE FROM medline._heading WHERE ui = %s RETURNING *)
               INSERT INTO medline._heading (pmid, major, descriptor_major, ui)
               SELECT pmid, major, descriptor_major, %s FROM old ON CONFLICT DO NOTHING""",
            [(ui, min(parents[ui])) for ui in gone],
        )
        for table in "_mesh", "_spelling":
            cursor.execute(f"DELETE FROM medline.{table} WHERE ui = ANY (%s)", [list(gone)])
        cursor.execute("CALL medline._forget_names(%s)", [changed])
        cursor.execute("CALL medline._index_names(%s)", [changed])
    phrases = normalise([upright(term) for _, term in hidden])
    return [
        Case(phrase, *(("new concept", ancestors[ui]) if ui in gone else ("other name", {ui})), _drawn("fit", ui, 2))
        for phrase, (ui, _) in zip(phrases, hidden, strict=True)
    ]


def _drawn(salt: str, name: str, one_in: int) -> bool:
    return random.Random(f"{salt} {name}").randrange(one_in) == 0

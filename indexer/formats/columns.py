"""Which column of a table, or key of JSON, gives each field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import median

from indexer.errors import InputError
from indexer.formats.fields import FieldTags, Only, Row
from indexer.formats.tables import column_key
from indexer.wording import first_few

type _Chosen = dict[str, list[str | Only]]  # the keys of each field
type _Cells = dict[str, list[str]]  # what the first rows hold under each key
_NO_COLUMN = "none"
_ESSENTIAL = "title", "abstract", "pmid", "doi", "pmcid", "issn"  # a table must have one of them
# For a name that no export is known to use, such as "Project Abstract".
_OTHER_TITLES = (
    "source|journal|series|book|short|job|conference|periodical|publication|pi|investigator|contact|funding|opportunity"
)
_LOOSE_NAMES = {  # the likeliest first
    "title": [
        re.compile(rf"^(?!.*\b({_OTHER_TITLES})\b).*\btitle(s?$| of\b)"),
        re.compile(r"^(project|study|grant|award|paper|article|thesis)( name)?$"),
    ],
    "abstract": [re.compile(r"\babstracts?\b(?! (url|link|id|number|no|language|inverted))")],
}
# Cells that show a column to be something else than its name suggests.
_UNLIKE = {
    "title": re.compile(r"((assoc|asst|dr|prof|professor|mrs?|ms|mx|miss|sir|dame)\W*)+", re.I),
    "abstract": re.compile(r"yes|no|y|n|true|false|[\W\d]+", re.I),
}
_LOOSE_ID = re.compile(r"\b(id|number|no|nr|num|code|identifier|ref|reference)\W*$")
_OWN_ID = re.compile(r"^(project|study|grant|award|record) ")
_NEVER_ABSTRACT = re.compile(
    r"author|affiliation|address|reference|citation|keyword|mesh|subject|funding|copyright|terms"
)
_LONGEST_KEY = 30
_MOST_NAMED = 20  # columns, in a message
_FEWEST_WORDS_OF_PROSE = 15
_WORDS_OF_PROSE = re.compile(r" (the|of|and|in|with|to|was|were|is|are|we) ", re.I)


@dataclass(frozen=True)
class Columns:
    """The user's own choice, by the names of columns, keys or tags. An abstract of "none" does without."""

    id: str | None = None
    title: str | None = None
    abstract: str | None = None

    def named(self) -> dict[str, str]:
        return {field: name for field, name in asdict(self).items() if name is not None}


def score_header(keys: list[str], known: FieldTags, asked: Columns) -> int:
    """How many fields a row names."""
    named = {field for field, tags in known.items() if not set(tags).isdisjoint(keys)}
    named |= {field for field, name in asked.named().items() if column_key(name) in keys}
    others = set(keys).difference(*known.values()) if len(keys) > 1 else set()
    named |= {field for field in _LOOSE_NAMES for key in others if key.endswith(field) and len(key) < _LONGEST_KEY}
    return 0 if named.isdisjoint(_ESSENTIAL) else len(named)


def choose(names: Mapping[str, str], sample: Sequence[Row], known: FieldTags, asked: Columns) -> FieldTags:
    """`names` has each column's name by its key, and `sample` the first rows."""
    cells = {key: [row[key][0] for row in sample if row.get(key)] for key in names}
    chosen: _Chosen = {field: list(tags) for field, tags in known.items()}
    for field, name in asked.named().items():
        if column_key(name) not in names and not does_without(field, name):
            raise InputError(f'there is no column "{name}"; there are {_listed(names)}')
        chosen[field] = [column_key(name)]
    for field in _LOOSE_NAMES:
        if field not in asked.named():
            chosen[field] = _text_columns(field, chosen, names, cells)
    if not asked.id:
        chosen["id"] = _id_columns(chosen, names, cells, len(sample))
    if not any(key in names for field in _ESSENTIAL for key in chosen[field]):
        raise InputError(
            f"no column is named title or abstract, or holds PMIDs or DOIs; there are {_listed(names)}. "
            "Name them with --title-column and --abstract-column"
        )
    return chosen


def does_without(field: str, name: str) -> bool:
    return field == "abstract" and name.lower() == _NO_COLUMN


def _text_columns(field: str, chosen: _Chosen, names: Mapping[str, str], cells: _Cells) -> list[str | Only]:
    """Those with the usual names. If they hold nothing, also the one whose name or content suggests the field."""
    unlike = {key for key, held in cells.items() if held and all(map(_UNLIKE[field].fullmatch, held))}
    usual = [key for key in chosen[field] if key not in unlike]
    if any(map(cells.get, map(str, usual))):
        return usual
    free = [key for key in _unused(chosen, cells) if key not in unlike]
    choices = [[key for key in free if pattern.search(_spaced(names[key]))] for pattern in _LOOSE_NAMES[field]]
    if field == "abstract":
        choices.append([key for key in free if _is_prose(key, cells[key])])
    return [*usual, *_the_only(field, next(filter(None, choices), []), names)]


def _id_columns(chosen: _Chosen, names: Mapping[str, str], cells: _Cells, rows: int) -> list[str | Only]:
    """Those with the usual names. If none is filled in every row, one that is named like an id and is unique goes first."""
    usual = chosen["id"]
    if any(len(cells.get(str(key), ())) == rows for key in usual):
        return usual
    for key in _unused(chosen, cells):
        name = _spaced(names[key])
        is_likely = key == next(iter(names)) or _OWN_ID.match(name)
        if is_likely and _LOOSE_ID.search(name) and len(set(cells[key])) == rows:
            return [key, *usual]
    return usual


def _unused(chosen: _Chosen, cells: _Cells) -> list[str]:
    """The columns that hold something, and give no field yet, or only the abstract."""
    taken = {key for field, tags in chosen.items() if field != "abstract" for key in tags}
    return [key for key, held in cells.items() if held and key not in taken]


def _the_only(field: str, keys: list[str], names: Mapping[str, str]) -> list[str]:
    if len(keys) > 1:
        raise InputError(
            f"any of {_listed({key: names[key] for key in keys})} might be the {field}; "
            f"choose one with --{field}-column" + (f", or {_NO_COLUMN}" if field == "abstract" else "")
        )
    return keys


def _is_prose(key: str, cells: list[str]) -> bool:
    return (
        not _NEVER_ABSTRACT.search(key)
        and median(len(cell.split()) for cell in cells) >= _FEWEST_WORDS_OF_PROSE
        and sum(bool(_WORDS_OF_PROSE.search(cell)) for cell in cells) > len(cells) / 2
    )


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name).lower().strip()


def _listed(names: Mapping[str, str]) -> str:
    return first_few([f'"{name[:40]}"' for name in names.values()], _MOST_NAMED)

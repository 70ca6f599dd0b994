"""The text in sql/: what it defines, and fingerprints that change when a definition does."""

import hashlib
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from indexer import identifiers
from indexer.check_tags import CHECK_TAGS
from indexer.db.features import Features

PACKAGE = Path(__file__).parents[1]
ROOT = PACKAGE if (PACKAGE / "sql").is_dir() else PACKAGE.parent  # a wheel, or a checkout
# Each may use those before it.
_FOLDERS = "db", "text", "ingest", "search", "headings", "phrases", "catalogue", "status", "web"
FILES = [file for folder in _FOLDERS for file in sorted((ROOT / "sql" / folder).glob("*.sql"))]
FEATURE_FILES = ROOT / "sql/headings/features.toml", ROOT / "sql/catalogue/features.toml"

# An index is part of the definition above it.
_STATEMENT_START = re.compile(r"^(?=CREATE (?!(?:UNIQUE )?INDEX)|COMMENT ON|DO \$\$)", re.M)
_DEFINITION = re.compile(r"CREATE (OR REPLACE )?(?:FUNCTION|PROCEDURE|VIEW|MATERIALIZED VIEW|TYPE) medline\.(\w+)")
_REMARK = re.compile(r"(?:^|\s)(?:--|#) .*")
_BOOKKEEPING = {"_require", "_note_made"}  # calling these changes no result


class Statement(NamedTuple):
    text: str
    defines: str | None  # the name of a routine, view or type
    is_repeatable: bool  # it may run though what it defines exists


@cache
def features() -> Features:
    return Features(tomllib.loads(features_text()))


def features_text() -> str:
    return "\n".join(file.read_text("utf-8") for file in FEATURE_FILES)


def texts() -> list[str]:
    check_tags = ",".join(sorted(CHECK_TAGS))
    return [identifiers.fill_in(file.read_text("utf-8").replace("{{ check_tags }}", check_tags)) for file in FILES]


@cache
def statements() -> list[Statement]:
    found = []
    for text in (text for script in texts() for text in _STATEMENT_START.split(features().fill_in(script))):
        if definition := _DEFINITION.match(text):
            found.append(Statement(text, definition[2], is_repeatable=bool(definition[1])))
        elif essence(text):
            found.append(Statement(text, None, is_repeatable=True))
    return found


@cache
def definitions() -> dict[str, str]:
    """The essence of each definition, by name. Overloaded functions share an entry."""
    found: dict[str, str] = {}
    for text, name, _ in statements():
        if name:
            found[name] = found.get(name, "") + essence(text)
    return found


def fingerprint(*names: str) -> str:
    """Of these definitions, and of all that they use, however indirectly."""
    used, pending = set[str](), set(names)
    while pending:
        used.add(name := pending.pop())
        mentioned = definitions().keys() & re.findall(r"medline\.(\w+)", definitions()[name])
        pending |= mentioned - used - _BOOKKEEPING
    return digest(definitions()[name] for name in sorted(used))


def essence(source: str) -> str:
    """SQL or Python without its comments and its layout."""
    return " ".join(filter(None, map(str.strip, _REMARK.sub("", source).splitlines())))


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]

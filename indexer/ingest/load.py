"""Loading one file: whole or not at all, and only once."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from indexer import progress
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.errors import InputError
from indexer.formats import mesh_xml, pubmed_xml
from indexer.formats.source import Format, Source, opened
from indexer.ingest import citations, mesh

Item = TypeVar("Item")
_NLM_NAME = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4,5})\.xml(?:\.gz)?")


@dataclass(frozen=True)
class Loaded:
    """What became of a file. `records` and `deletions` count what it holds."""

    file: str
    kind: str
    records: int
    deletions: int
    already_loaded: bool = False


def sequence(name: str) -> int | None:
    """A file's place in NLM's distribution."""
    found = _NLM_NAME.fullmatch(name)
    return int(found[1]) * 100_000 + int(found[2]) if found else None


def load(database: Database, paths: Iterable[Path]) -> Iterator[Loaded]:
    files = _files(paths)
    with database.locked(Lock.LOAD) as connection:
        for path in files:
            yield _load_file(connection, path)
        connection.execute("CALL medline._refresh_statistics()")


def _files(paths: Iterable[Path]) -> list[Path]:
    files = []
    for path in paths:
        if path.is_dir():
            found = sorted(file for file in path.rglob("*") if file.is_file() and _is_data(file.relative_to(path)))
            if not found:
                raise InputError(f"{path}: the folder holds no files to load")
            files += found
        elif path.is_file():
            files.append(path)
        else:
            raise InputError(f"{path}: {'this is not a regular file' if path.exists() else 'no such file'}")
    return files


def _is_data(path: Path) -> bool:
    """False for what lies beside the data in a mirror or a download folder."""
    hidden = any(part.startswith(".") for part in path.parts)
    notes = path.suffix in (".md5", ".md", ".dtd") or path.name.endswith("_stats.html") or path.stem.upper() == "README"
    return not hidden and not notes


def _load_file(connection: Connection, path: Path) -> Loaded:
    with opened(path) as source, connection.transaction():
        if source.format not in (Format.PUBMED_XML, Format.MESH_XML):
            raise InputError(f"this is {source.format.value}, not PubMed XML or MeSH XML")
        kind = mesh_xml.kind(source) if source.format is Format.MESH_XML else "citation"
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "md5").hexdigest()
        known = connection.execute(
            "SELECT records, deletions FROM medline._file WHERE digest = %s", [digest]
        ).fetchone()
        if known:
            return Loaded(path.name, kind, known[0], known[1], already_loaded=True)
        file_id = scalar(
            connection,
            "INSERT INTO medline._file (name, digest, sequence) VALUES (%s, %s, %s) RETURNING id",
            [path.name, digest, sequence(path.name)],
        )
        with progress.step(f"Loading {path.name}", path.stat().st_size) as advance:
            if source.format is Format.MESH_XML:
                pieces = _tracked(mesh_xml.pieces(source), source, advance)
                records, deletions = mesh.store(connection, kind, mesh_xml.edition(source), pieces), 0
            else:
                pieces = _tracked(pubmed_xml.pieces(source), source, advance)
                records, deletions = citations.store(connection, file_id, sequence(path.name), pubmed_xml.parse, pieces)
        if not records and not deletions:
            raise InputError("the file holds no records")
        connection.execute("CALL medline._resolve_headings()")
        connection.execute(
            "UPDATE medline._file SET records = %s, deletions = %s WHERE id = %s", [records, deletions, file_id]
        )
    return Loaded(path.name, kind, records, deletions)


def _tracked(pieces: Iterable[Item], source: Source, advance: Callable[[float], None]) -> Iterator[Item]:
    for piece in pieces:
        advance(source.raw.tell())
        yield piece

"""Loading one file: whole or not at all, and only once."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from indexer import parallel, progress
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.errors import InputError
from indexer.formats import archives, known, mesh_xml
from indexer.formats.citations import reader
from indexer.formats.source import Source, opened
from indexer.ingest import citations, ledger, mesh
from indexer.ingest.ledger import Listed


@dataclass(frozen=True)
class Loaded:
    """What became of a file. `records` and `deletions` count what it holds."""

    file: str
    kind: str
    records: int
    deletions: int
    already_loaded: bool = False
    unresolved: int = 0  # its headings whose names the loaded MeSH lacks
    mesh_changes: dict[str, int] = field(default_factory=dict)  # added, renamed and retired
    skipped: int = 0  # its MeSH records that yielded to those of a later edition, or of a whole one
    reissued: bool = False  # another file of NLM's with its number was loaded before


def load(database: Database, paths: Iterable[Path]) -> Generator[Loaded]:
    files = _files(paths)
    with database.locked(Lock.LOAD) as connection:
        for path in files:
            for file, name in archives.files_in(path):
                yield load_file(connection, file, name=name)
        connection.execute("CALL medline._refresh_statistics()")


def _files(paths: Iterable[Path]) -> list[Path]:
    files = []
    for path in paths:
        if path.is_dir():
            found = sorted(
                file for file in path.rglob("*") if file.is_file() and archives.is_data(file.relative_to(path))
            )
            if not found:
                raise InputError(f"{path}: the folder holds no files to load")
            files += found
        elif path.is_file():
            files.append(path)
        else:
            raise InputError(f"{path}: {'this is not a regular file' if path.exists() else 'no such file'}")
    return files


def load_file(connection: Connection, path: Path, listed: Listed | None = None, name: str | None = None) -> Loaded:
    """The connection must hold Lock.LOAD. `listed` is what a mirror says of the file, if it came from one."""
    loaded = _load_in_transaction(connection, path, listed, name)
    connection.execute("CALL medline._note_load_times()")
    return loaded


def _load_in_transaction(connection: Connection, path: Path, listed: Listed | None, name: str | None) -> Loaded:
    with opened(path, name) as source, connection.transaction():
        is_mesh = known.identify(source) is known.MESH_XML
        citation_reader = None if is_mesh else reader(source)
        kind, richness = ("citation", citation_reader.richness) if citation_reader else (mesh_xml.kind(source), 0)
        digest, sequence = ledger.md5(path), ledger.sequence_of(path.name)
        edition = mesh_xml.edition(source) if is_mesh else None
        earlier_issue = scalar(connection, "SELECT max(id) FROM medline._file WHERE sequence = %s", [sequence])
        # A mirror's issue is the one that stands, even if NLM has gone back to an earlier one.
        if before := connection.execute(
            "SELECT * FROM medline._loaded_before(%s, %s, %s, %s)",
            [digest, sequence, edition, earlier_issue if listed else None],
        ).fetchone():
            file_id, records, deletions = before
            if listed:
                ledger.note_listed(connection, file_id, listed)
            return Loaded(path.name, kind, records, deletions, already_loaded=True)
        file_id = scalar(
            connection,
            "INSERT INTO medline._file (name, digest, sequence, richness, edition) VALUES (%s, %s, %s, %s, %s) RETURNING id",
            [path.name, digest, sequence, richness, edition],
        )
        if listed:
            ledger.note_listed(connection, file_id, listed)
        deletions = skipped = 0
        with progress.step(f"Loading {path.name}", source.size) as advance:
            if citation_reader:
                file = citations.File(file_id, path.name, sequence, richness)
                pieces = _tracked(citation_reader.pieces(source), source, advance)
                records, deletions = citations.store(connection, file, citation_reader.parse, pieces)
            else:
                pieces = _tracked(mesh_xml.pieces(source), source, advance)
                batches = parallel.on_cluster_or_processes(mesh_xml.parse, pieces)
                records, skipped = mesh.store(connection, file_id, kind, edition, batches)
        if not records and not deletions and (is_mesh or not sequence):  # one of NLM's may be empty
            raise InputError("the file holds no records")
        connection.execute(
            "UPDATE medline._file SET records = %s, deletions = %s WHERE id = %s", [records, deletions, file_id]
        )
        [[unresolved, mesh_changes]] = connection.execute("SELECT * FROM medline._outcome_of(%s)", [file_id])
        if earlier_issue:
            _report_omitted(connection, path.name, earlier_issue)
    return Loaded(
        path.name,
        kind,
        records,
        deletions,
        unresolved=unresolved,
        mesh_changes=mesh_changes or {},
        skipped=skipped,
        reissued=earlier_issue is not None,
    )


def _report_omitted(connection: Connection, name: str, earlier_issue: int) -> None:
    """Leaving a citation out is not NLM's way to delete it, and it may have moved to another file."""
    if omitted := scalar(
        connection,
        """SELECT ARRAY(SELECT DISTINCT pmid FROM medline._change c JOIN medline.document d USING (pmid, file_id)
                        WHERE c.file_id = %s ORDER BY pmid)""",
        [earlier_issue],
    ):
        progress.log.warning(f"{name}: kept what only its earlier issue held, {citations.named(omitted)}")


def _tracked[Item](pieces: Iterable[Item], source: Source, advance: Callable[[float], None]) -> Iterator[Item]:
    for piece in pieces:
        advance(source.raw.tell())
        yield piece

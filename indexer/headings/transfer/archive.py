"""The file of a model: a zip of JSON and MessagePack. Nothing in it is code, and it names no table or column for us."""

import zlib
from collections.abc import Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

import msgspec

from indexer.db.connection import Connection
from indexer.db.recipes import Part
from indexer.errors import InputError
from indexer.headings.settings import Training

MANIFEST, NETWORKS = "model.json", "networks.msgpack"
MODEL_TABLES = (
    "_example", "_document_vector", "_term", "_label", "_word", "_journal", "_publication_type", "_learned", "_held_out",
)  # fmt: skip
NAME_TABLES = "_name", "_name_set", "_spelling"
MESH_TABLES = "_mesh", *NAME_TABLES
CREDIT = (
    "Learned from MEDLINE and MeSH, courtesy of the U.S. National Library of Medicine, which does not endorse it. "
    "It does not reflect NLM's later changes."
)
_LARGEST_MEMBER = 1 << 30  # bytes, unpacked; ours stay under a fifth of that
_DAMAGE = BadZipFile, ZstdError, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError, ValueError


class Recipe(msgspec.Struct, frozen=True):
    """A model is of use only to the same code, on a server that stems words alike."""

    code: str
    stemmer: str
    columns: dict[str, dict[str, str]]  # the type of each, by table

    @classmethod
    def of(cls, connection: Connection) -> Recipe:
        [[code, stemmer, columns]] = connection.execute(
            "SELECT installed, medline._stemmer(), medline._portable_columns(%s) FROM medline._recipe WHERE part = %s",
            [[*MODEL_TABLES, *MESH_TABLES], Part.MODEL.value],
        )
        return cls(code, stemmer, columns)


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal["medline-indexer model"]
    credit: str
    made_by: str  # the version of this program
    trained_at: str
    learned_from: dict[str, Any]
    measured: dict[str, Any]
    mesh_edition: int | None
    publication_types: list[str]
    settings: Training
    documents: int
    dimensions: int
    terms: int
    eras: list[int]
    rows: dict[str, list[int]]  # in each member of each table
    recipe: Recipe


def member(table: str, number: int) -> str:
    return f"{table.lstrip('_')}/{number}.msgpack"


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Every checksum has been verified by the time it yields."""
    if not path.is_file():
        raise InputError(f"{path}: {'this is not a regular file' if path.exists() else 'no such file'}")
    with path.open("rb") as file:
        if not is_model(path):
            raise InputError(f"{path}: this is not a file that `indexer model export` wrote; give that zip as it is")
        with naming_damage(path):
            archive = ZipFile(file)
            if max(entry.file_size for entry in archive.infolist()) > _LARGEST_MEMBER:
                raise ValueError(f"a part of it is over the limit of {_LARGEST_MEMBER >> 30} GB")
            if broken := archive.testzip():
                raise ValueError(f"{broken} does not match its checksum")
            if MANIFEST not in archive.namelist():
                raise InputError(
                    f"{path}: there is no {MANIFEST} at the top of this zip; give the exported file as it is"
                )
            try:
                manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            except msgspec.ValidationError as error:
                raise InputError(
                    f"{path}: this version of medline-indexer cannot read its {MANIFEST} ({error})"
                ) from None
            members = {member(table, number) for table, sizes in manifest.rows.items() for number in range(len(sizes))}
            if missing := {NETWORKS, *members} - set(archive.namelist()):
                raise ValueError(f"{min(missing)} is missing")
        yield archive, manifest


def is_model(path: Path) -> bool:
    """Also true of one whose end is cut off, since the name of the first member is at the start."""
    with path.open("rb") as file:
        start = file.read(200)
    return start.startswith(b"PK") and any(name.encode() in start for name in (NETWORKS, MANIFEST, "/0.msgpack"))


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, msgspec.DecodeError, LookupError, TypeError, OverflowError) as error:
        cause = "its end is missing" if "not a zip file" in str(error) else error
        raise InputError(f"{path}: the file is damaged ({cause}); fetch or export it again") from None

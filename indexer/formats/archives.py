"""Zip files: an archive of other files, or the inside of a workbook or a Word document."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Generator
from pathlib import Path, PurePosixPath

from indexer.errors import InputError
from indexer.formats.source import FREE_BYTES, MAX_EXPANSION, Source, opened

MAX_MEMBERS = 10_000
_TOO_MANY = f"the zip holds more than the limit of {MAX_MEMBERS:,} files"
_MAX_DIRECTORY_BYTES = 1000 * MAX_MEMBERS  # an entry has 46 bytes and a name
_LONGEST_NAME = 100  # characters of an unpacked file's name, which the file system limits
_ENCRYPTED = 1  # among a member's flags
_ZIP_START = b"PK\x03\x04", b"PK\x05\x06"  # the second is that of an empty one
_DOCUMENT_PARTS = {"xl/workbook.xml": "workbook", "word/document.xml": "Word document"}
_OTHER_DOCUMENTS = "mimetype", "[Content_Types].xml"  # OpenDocument and EPUB; the rest of Office


def zip_kind(source: Source) -> str | None:
    """workbook, Word document, other document or archive; None for what is no zip. One past a limit is refused."""
    if not source.start.startswith(_ZIP_START):
        return None
    try:
        # The directory is read whole, so its size is looked at first. The end of the file states it.
        if (ending := zipfile._EndRecData(source.stream)) and ending[zipfile._ECD_SIZE] > _MAX_DIRECTORY_BYTES:  # type: ignore[attr-defined]
            raise InputError(_TOO_MANY)
        members = zipfile.ZipFile(source.stream).filelist
    except zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError:
        raise InputError("this zip, workbook or Word document is cut short or damaged") from None
    finally:
        source.stream.seek(0)
    names = {member.filename for member in members}
    kind = next((kind for part, kind in _DOCUMENT_PARTS.items() if part in names), None)
    if len(members) > MAX_MEMBERS:
        raise InputError(_TOO_MANY)
    if sum(member.file_size for member in members) > max(FREE_BYTES, MAX_EXPANSION * source.size):
        raise InputError(f"the {kind or 'zip'} expands more than the limit of {MAX_EXPANSION} times")
    return kind or ("archive" if names.isdisjoint(_OTHER_DOCUMENTS) else "other document")


def is_data(path: PurePosixPath | Path) -> bool:
    """False for what lies beside the data in a mirror, a download folder or a zip."""
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
    notes = path.suffix in (".md5", ".md", ".dtd") or path.name.endswith("_stats.html") or path.stem.upper() == "README"
    return not hidden and not notes and path.name not in ("Thumbs.db", "desktop.ini")


def files_in(path: Path, name: str | None = None) -> Generator[tuple[Path, str]]:
    """The file itself, or each file of a zip in the order of their names; with a name for messages.

    A file of a zip is unpacked under its own name, and is gone when the next is asked for.
    """
    name = name or str(path)
    with opened(path, name) as source:
        is_archive = zip_kind(source) == "archive"
    if not is_archive:
        yield path, name
        return
    with opened(path, name) as source:
        members = [m for m in zipfile.ZipFile(source.stream).filelist if not m.is_dir() and is_data(_inner_path(m))]
        if not members:
            raise InputError("the zip holds no files to read")
    with zipfile.ZipFile(path) as archive:
        for member in sorted(members, key=lambda member: member.filename):
            with tempfile.TemporaryDirectory() as folder:
                unpacked = Path(folder, _inner_path(member).name[-_LONGEST_NAME:])
                inner_name = f"{name}: {member.filename}"
                _unpack(archive, member, unpacked, inner_name)
                yield unpacked, inner_name


def _inner_path(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(*(part for part in member.filename.replace("\\", "/").split("/") if part != ".."))


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path, name: str) -> None:
    try:
        with archive.open(member) as packed, target.open("wb") as file:
            shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        cause = "has a password" if member.flag_bits & _ENCRYPTED else f"cannot be unpacked ({error})"
        raise InputError(f"{name}: this file of the zip {cause}") from None

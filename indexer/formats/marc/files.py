"""Reading a file in any form of MARC, and copying it with changes."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from indexer import progress
from indexer.errors import InputError
from indexer.formats.marc import binary, marcxml, mnemonic
from indexer.formats.marc.meaning import described
from indexer.formats.marc.runs import Damaged, Run
from indexer.formats.records import Record
from indexer.formats.replacing import replacing
from indexer.formats.source import MAX_RECORD_BYTES, TOO_LARGE, Source
from indexer.formats.xml import blocks

_SUFFIXES = {binary.END: ".mrc", marcxml.END: ".xml", mnemonic.END: ".mrk"}  # by how the form ends a record
_FORM_NAMES = {".mrc": "binary MARC 21", ".xml": "MARCXML", ".mrk": "MarcEdit's text"}


def records(source: Source) -> Iterator[Record]:
    for number, run in enumerate((run for run in runs(source) if run.is_record), 1):
        try:
            yield described(run.parse())
        except Damaged as error:
            progress.log.warning(f"{source.name}: record {number} is damaged, and was left out: {error}")


def mnemonic_records(source: Source) -> Iterator[Record]:
    return map(described, mnemonic.records(source.lines()))


def runs(source: Source) -> Iterator[Run]:
    """Joined, their contents are the file again; in UTF-8 if it was in UTF-16."""
    ending, run_of = _form_of(source)
    pending = b""
    for block in blocks(source):
        pending, start = pending + block, 0
        for end in ending.finditer(pending):
            yield run_of(pending[start : end.end()])
            start = end.end()
        if len(pending := pending[start:]) > MAX_RECORD_BYTES:
            raise InputError(TOO_LARGE)
    yield run_of(pending)


def _form_of(source: Source) -> tuple[re.Pattern[bytes], Callable[[bytes], Run]]:
    if binary.is_binary(source):
        return binary.END, binary.Binary
    if not source.xml_root:
        return mnemonic.END, partial(mnemonic.Mnemonic, encoding="utf-8" if source.is_utf16 else source.encoding)
    declared = re.match(r"""<\?xml[^>]*encoding=["']([\w-]+)""", source.head)
    return marcxml.END, partial(marcxml.Xml, encoding=declared[1] if declared and not source.is_utf16 else "utf-8")


@contextmanager
def copying(source: Source, path: Path, target: Path | None) -> Iterator[Callable[[bytes], object]]:
    """Gives a function that takes the content of each run. The copy has the form of the source, unless it is named .mrk."""
    ending, run_of = _form_of(source)
    own = _SUFFIXES[ending]
    suffixes = [suffix.lower() for suffix in target.suffixes] if target else []
    wanted = next((suffix for suffix in reversed(suffixes) if suffix in _FORM_NAMES), own)
    if wanted not in (own, ".mrk"):
        raise InputError(f"a copy of {_FORM_NAMES[own]} cannot be written as {_FORM_NAMES[wanted]}; name it {own}")
    with replacing(target, path) as output:
        if wanted != own:
            yield lambda content: output.write(_as_mnemonic(run_of(content)))
        elif source.is_utf16:
            encode = codecs.getincrementalencoder(source.unicode_form)().encode
            yield lambda content: output.write(encode(content.decode()))
        else:
            yield output.write


def _as_mnemonic(run: Run) -> bytes:
    try:
        return mnemonic.text_of(run.parse()) if run.is_record else b""
    except Damaged as error:
        raise InputError(f"a damaged record cannot be turned into .mrk ({error}); keep the form of the file") from None

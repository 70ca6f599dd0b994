"""BibTeX entries as rows. The libraries are imported on first use, since every other format would wait for them."""

import logging
import re
from collections.abc import Callable, Iterator
from functools import cache

from indexer.errors import InputError
from indexer.formats.fields import Row, row_of
from indexer.formats.row_readers import Rows
from indexer.formats.source import Source

_LATEX_SIGNS = re.compile(r"[\\$]|--")
_LONGEST_LATEX = 100_000  # characters; converting is slow
_VERBATIM_FIELDS = "doi", "url"


def rows(source: Source) -> Iterator[Rows]:
    yield Rows(enumerate(_entries(source)))


def _entries(source: Source) -> Iterator[Row]:
    from bibtexparser import entrypoint, model

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its failures are raised below
    for block in entrypoint.parse_string(source.text()).blocks:
        entry = block.ignore_error_block if isinstance(block, model.ParsingFailedBlock) else block
        if entry is None:
            raise InputError(f"the BibTeX entry at line {(block.start_line or 0) + 1} is damaged")
        if not isinstance(entry, model.Entry):
            continue
        pairs = [("key", entry.key), ("entry type", entry.entry_type)]
        for field in entry.fields:
            # An entry with a repeated key or field comes with its values still in their quotation marks.
            name, value = field.key.lower(), str(field.value) if entry is block else str(field.value).strip('"')
            text = value.replace(r"\_", "_") if name in _VERBATIM_FIELDS else _plain(value)
            pairs.append((name, text.strip("{}")))
        yield row_of(pairs)


def _plain(latex: str) -> str:
    """Exports often leave %, & and a lone $ unescaped, where LaTeX would drop them or what follows."""
    if _LATEX_SIGNS.search(latex) and len(latex) < _LONGEST_LATEX:
        are_dollars_paired = len(re.findall(r"(?<!\\)\$", latex)) % 2 == 0
        unescaped = r"(?<!\\)[%&#]" if are_dollars_paired else r"(?<!\\)[%&#$]"
        latex = _converter()(re.sub(unescaped, r"\\\g<0>", latex))
    return " ".join(latex.replace("{", "").replace("}", "").split())


@cache
def _converter() -> Callable[[str], str]:
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    return LatexNodes2Text().latex_to_text

"""Data goes to standard output, and messages to standard error."""

import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice
from operator import call
from typing import Any

from indexer.formats import export
from indexer.formats.export import Layout

_PAGE = 2000  # rows that share column widths
_SMALL_NUMBER = 0.01  # below this, three decimal places would show too few digits


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """One line, without the control characters that a terminal would obey."""
    return re.sub(r"\s*[\x00-\x1f\x7f-\x9f]+\s*", " ", text).rstrip()


def show(columns: Sequence[str], rows: Iterable[Sequence[Any]], layout: Layout = Layout.TABLE) -> None:
    remaining = iter(rows)
    rows = chain(list(islice(remaining, 1)), remaining)  # an early error leaves no header behind
    if layout is Layout.TABLE:
        _print_table(columns, list(islice(rows, _PAGE)))
        while page := list(islice(rows, _PAGE)):
            _print_table(columns, page)
    elif layout is Layout.CSV:
        export.write_csv(sys.stdout, columns, rows)
    else:
        export.write_json(sys.stdout, (dict(zip(columns, row, strict=True)) for row in rows), layout)


def _print_table(columns: Sequence[str], rows: list[Sequence[Any]]) -> None:
    kinds = [{type(row[place]) for row in rows} for place in range(len(columns))]
    numeric = [bool(found & {int, float, Decimal}) and str not in found for found in kinds]
    cells = [list(map(_cell, row)) for row in [columns, *rows]]
    (_fit_to_terminal if sys.stdout.isatty() else _pad)(cells, numeric)


def _fit_to_terminal(cells: list[list[str]], numeric: list[bool]) -> None:
    from rich import box, console, table, text

    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, is_number in zip(cells[0], numeric, strict=True):
        grid.add_column(text.Text(column), justify="right" if is_number else "left", overflow="fold")
    for row in cells[1:]:
        grid.add_row(*map(text.Text, row))
    console.Console().print(grid)


def _pad(cells: list[list[str]], numeric: list[bool]) -> None:
    """Rich would take longer to lay suggestions out than the database to make them."""
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligners = [str.rjust if is_number else str.ljust for is_number in numeric]
    header, *rows = ("   ".join(map(call, aligners, row, widths, strict=True)) for row in cells)
    print("\n".join(map(str.rstrip, [header, "─" * len(header), *rows])))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < _SMALL_NUMBER else f"{value:.3f}"
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    return "" if value is None else printable(str(value))

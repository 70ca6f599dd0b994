"""Pictures of two panels, each of which plots one share against another."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from indexer.errors import IndexerError, InputError


@contextmanager
def two_panels(path: Path) -> Iterator[Any]:
    """Yields the axes, then saves. The suffix of the path chooses the format. Without one it is PNG."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise IndexerError("plots need Matplotlib: pip install matplotlib") from error

    figure = Figure(figsize=(10, 5), dpi=150, layout="constrained")
    kind, kinds = path.suffix[1:].lower() or "png", figure.canvas.get_supported_filetypes()
    if kind not in kinds:
        raise InputError(f"{path}: the name of a plot must end in one of {', '.join(sorted(kinds))}")
    yield (panels := figure.subplots(1, 2))
    for axes in panels:
        axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
        axes.grid(alpha=0.3)
        axes.legend(loc="best")
    figure.savefig(path, format=kind)

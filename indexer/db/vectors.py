"""NumPy rows in pgvector's binary forms, for COPY. Several times faster than an object for each."""

import struct
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray


def vectors(matrix: NDArray[Any]) -> Iterator[bytes]:
    return _rows(matrix, ">f4")


def halfvecs(matrix: NDArray[Any]) -> Iterator[bytes]:
    return _rows(matrix, ">f2")


def _rows(matrix: NDArray[Any], number: str) -> Iterator[bytes]:
    header = struct.pack(">HH", matrix.shape[1], 0)
    return (header + row.tobytes() for row in matrix.astype(number, order="C"))

"""Rows as compact data. A vector keeps eight bits for each number."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer.db import vectors

_LEVELS = 127  # on each side of zero


class Dense(msgspec.Struct, tag=True):
    is_present: list[bool]
    dimensions: int
    steps: bytes  # for each vector, the size of one level
    levels: bytes


class Sparse(msgspec.Struct, tag=True):
    dimensions: int
    lengths: list[int]
    gaps: bytes  # between places. All their lowest bytes come first, and so on, which compresses better.
    steps: bytes
    levels: bytes


type Column = list[Any] | Dense | Sparse


def packed(values: Sequence[Any], type_name: str) -> Column:
    """Vectors come in pgvector's binary form."""
    if type_name == "sparsevec":
        return _packed_sparse(vectors.unpack_sparse(values))
    if type_name not in vectors.NUMBERS or not any(values):
        return list(values)
    matrix = vectors.unpack(b"".join(filter(None, values)), type_name)
    steps = _steps(np.abs(matrix).max(axis=1))
    levels = np.rint(matrix / steps[:, None]).astype(np.int8)
    return Dense([value is not None for value in values], matrix.shape[1], steps.tobytes(), levels.tobytes())


def unpacked(column: Column, type_name: str) -> Iterable[Any]:
    match column:
        case Dense():
            levels = np.frombuffer(column.levels, np.int8).reshape(-1, column.dimensions)
            rows = list(vectors.packed(levels * np.frombuffer(column.steps, "<f4")[:, None], type_name))[::-1]
            return [rows.pop() if is_present else None for is_present in column.is_present]
        case Sparse():
            return vectors.sparsevecs(_unpacked_sparse(column))
        case _:
            return column


def _steps(largest: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.where(largest > 0, largest / _LEVELS, 1).astype("<f4")


def _packed_sparse(matrix: sparse.csr_array) -> Sparse:
    lengths, steps = np.diff(matrix.indptr), _steps(abs(matrix).max(axis=1).toarray())
    # The step back to the first place of each row wraps around, and so does the sum that undoes it.
    gaps = np.diff(matrix.indices, prepend=0).astype("<u4").view(np.uint8).reshape(-1, 4)
    levels = np.rint(matrix.data / steps.repeat(lengths)).astype(np.int8)
    return Sparse(matrix.shape[1], lengths.tolist(), gaps.T.tobytes(), steps.tobytes(), levels.tobytes())


def _unpacked_sparse(column: Sparse) -> sparse.csr_array:
    gaps = np.frombuffer(column.gaps, np.uint8).reshape(4, -1).T.copy().view("<u4")
    if min(column.lengths) < 0 or sum(column.lengths) != len(gaps):
        raise ValueError("the lengths of its vectors do not add up")
    values = np.frombuffer(column.levels, np.int8) * np.frombuffer(column.steps, "<f4").repeat(column.lengths)
    parts = values, gaps.cumsum(dtype=np.uint32).astype(np.int32), np.cumsum([0, *column.lengths])
    return sparse.csr_array(parts, (len(column.lengths), column.dimensions))

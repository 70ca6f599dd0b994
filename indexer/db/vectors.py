"""NumPy rows in pgvector's binary forms, for COPY. Several times faster than an object for each."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_INT4 = 23  # the type's OID


def vectors(matrix: NDArray[Any]) -> Iterator[bytes]:
    return _rows(matrix, ">f4")


def halfvecs(matrix: NDArray[Any]) -> Iterator[bytes]:
    return _rows(matrix, ">f2")


def _rows(matrix: NDArray[Any], number: str) -> Iterator[bytes]:
    header = struct.pack(">HH", matrix.shape[1], 0)
    return (header + row.tobytes() for row in matrix.astype(number, order="C"))


def sparsevecs(matrix: sparse.csr_array) -> Iterator[bytes]:
    """The matrix loses its explicit zeros and has its indices sorted, as pgvector requires."""
    matrix.eliminate_zeros()
    matrix.sort_indices()
    for start, stop in pairwise(matrix.indptr.tolist()):
        yield (
            struct.pack(">iii", matrix.shape[1], stop - start, 0)
            + matrix.indices[start:stop].astype(">i4").tobytes()
            + matrix.data[start:stop].astype(">f4").tobytes()
        )


def unpack(packed: bytes) -> NDArray[np.float32]:
    """A matrix from vectors of one length that were sent end to end."""
    (dimensions,) = struct.unpack_from(">H", packed)
    return np.frombuffer(packed, ">f4").reshape(-1, dimensions + 1)[:, 1:].astype(np.float32)


def int_arrays(matrix: sparse.csr_array) -> Iterator[bytes]:
    """The columns that each row has, as a PostgreSQL int[]."""
    cells = np.column_stack([np.full(matrix.nnz, 4), matrix.indices]).astype(">i4")  # each with its length
    for start, stop in pairwise(matrix.indptr.tolist()):
        yield struct.pack(">5i", 1, 0, _INT4, stop - start, 1) + cells[start:stop].tobytes()

"""NumPy rows in pgvector's binary forms, for COPY. Several times faster than an object for each."""

import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

NUMBERS = {"vector": ">f4", "halfvec": ">f2"}
_INT4_OID, _INT4_BYTES = 23, 4
_SPARSE_HEADER = struct.Struct(">iii")  # dimensions, entries, and an unused number


def vectors(matrix: NDArray[Any]) -> Iterator[bytes]:
    return packed(matrix, "vector")


def halfvecs(matrix: NDArray[Any]) -> Iterator[bytes]:
    return packed(matrix, "halfvec")


def packed(matrix: NDArray[Any], type_name: str) -> Iterator[bytes]:
    header = struct.pack(">HH", matrix.shape[1], 0)
    return (header + row.tobytes() for row in matrix.astype(NUMBERS[type_name], order="C"))


def sparsevecs(matrix: sparse.csr_array) -> Iterator[bytes]:
    """The matrix loses its explicit zeros and has its indices sorted, as pgvector requires."""
    matrix.eliminate_zeros()
    matrix.sort_indices()
    for start, stop in pairwise(matrix.indptr.tolist()):
        yield (
            _SPARSE_HEADER.pack(matrix.shape[1], stop - start, 0)
            + matrix.indices[start:stop].astype(">i4").tobytes()
            + matrix.data[start:stop].astype(">f4").tobytes()
        )


def unpack(rows: bytes, type_name: str = "vector") -> NDArray[np.float32]:
    """A matrix from vectors of one length that were sent end to end."""
    (dimensions,) = struct.unpack_from(">H", rows)
    row = np.dtype([("header", ">u4"), ("numbers", NUMBERS[type_name], (dimensions,))])
    return np.frombuffer(rows, row)["numbers"].astype(np.float32)


def unpack_sparse(rows: Sequence[bytes]) -> sparse.csr_array:
    (dimensions,) = struct.unpack_from(">i", rows[0])
    # After the header come the places, and then as many values.
    halves = [np.frombuffer(row, ">i4", offset=_SPARSE_HEADER.size).reshape(2, -1) for row in rows]
    places, values = np.hstack(halves, dtype=np.int32)
    starts = np.cumsum([0, *(half.shape[1] for half in halves)])
    return sparse.csr_array((values.view(np.float32), places, starts), (len(rows), dimensions))


def int_arrays(matrix: sparse.csr_array) -> Iterator[bytes]:
    """The columns that each row has, as a PostgreSQL int[]."""
    cells = np.column_stack([np.full(matrix.nnz, _INT4_BYTES), matrix.indices]).astype(">i4")  # each after its length
    dimensions, has_nulls, first_index = 1, 0, 1
    for start, stop in pairwise(matrix.indptr.tolist()):
        yield (
            struct.pack(">5i", dimensions, has_nulls, _INT4_OID, stop - start, first_index)
            + cells[start:stop].tobytes()
        )

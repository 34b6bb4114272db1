"""Array types and the few operations on them that the pipeline's parts share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Sparse = Any  # a scipy CSR array

NOWHERE = -1  # in place of an index

_STEPS = 127
_BLOCK = 4096  # rows


def row_lengths(matrix: Any) -> Floats:
    """Of a dense or CSR matrix, as a column to divide by: it holds no zero."""
    if sparse.issparse(matrix):
        cells = matrix.data**2, matrix.indices, matrix.indptr
        squares = sparse.csr_array(cells, matrix.shape) @ np.ones(matrix.shape[1], np.float32)
    else:
        squares = np.vecdot(matrix, matrix)
    return np.asarray(np.maximum(np.sqrt(squares), 1e-9), np.float32)[:, None]


def unit_rows(matrix: Any) -> Any:
    """A dense or sparse matrix with each row at length 1. Empty rows stay empty."""
    if not sparse.issparse(matrix):
        return matrix / row_lengths(matrix)
    matrix = matrix.tocsr()
    scaled = matrix.data / row_lengths(matrix).repeat(np.diff(matrix.indptr))
    return sparse.csr_array((scaled, matrix.indices, matrix.indptr), matrix.shape, copy=True)


def to_bytes(vectors: Floats) -> NDArray[np.int8]:
    """Directions in a byte for each dimension. `from_bytes` gives them back as unit vectors."""
    peaks = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.asarray(np.round(vectors * (_STEPS / peaks)), dtype=np.int8)


def from_bytes(vectors: NDArray[Any]) -> Floats:
    return np.asarray(unit_rows(vectors.astype(np.float32)))


def count_rows(rows: Sequence[Iterable[int]], width: int) -> Sparse:
    """How often each row names each column."""
    lists = [list(row) for row in rows]
    columns = np.fromiter(chain.from_iterable(lists), dtype=np.int32)
    return count_pairs(owners([len(row) for row in lists]), columns, (len(lists), width))


def count_pairs(rows: Integers, columns: Integers, shape: tuple[int, int]) -> Sparse:
    """How often each (row, column) occurs. A column of `NOWHERE` is left out."""
    kept = columns != NOWHERE
    ones = np.ones(np.count_nonzero(kept), dtype=np.float32)
    places = (rows[kept].astype(np.int32), columns[kept].astype(np.int32))
    return sparse.csr_array((ones, places), shape=shape)


def membership(groups: Integers, count: int) -> Sparse:
    """A row for each item, with a 1 in the column of its group, if it has one."""
    return count_pairs(np.arange(len(groups)), groups, (len(groups), count))


def owners(sizes: Sequence[int] | Integers) -> Integers:
    """For runs of these sizes laid end to end, the run that each item is in."""
    return np.repeat(np.arange(len(sizes)), np.asarray(sizes, dtype=np.intp))


def true_cells(flags: Flags) -> tuple[Integers, Integers]:
    """As `np.nonzero` of a matrix, in a fraction of its time."""
    return np.divmod(np.flatnonzero(flags), flags.shape[1])


def totals_by(groups: Integers, found: Flags, count: int) -> Integers:
    """(groups, properties): how many reviews of each of `count` groups have each property."""
    rows, columns = true_cells(found)
    cells = groups[rows].astype(np.int64) * found.shape[1] + columns
    return np.bincount(cells, minlength=count * found.shape[1]).reshape(count, found.shape[1])


def dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def blocks(rows: Integers) -> Iterator[Integers]:
    return (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))

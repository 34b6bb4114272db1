"""Names for the arrays that kernels take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


class Rows(NamedTuple):
    """A sparse matrix of counts. Row `i` is the entries from `starts[i]` to `starts[i + 1]`."""

    starts: Integers
    columns: Integers
    counts: Integers

    @classmethod
    def of(cls, matrix: Any) -> "Rows":
        """From a scipy CSR matrix, with each row's entries in order of count, then of column.

        Runs of equal counts make the loops over them predictable, and unsigned indices spare
        numba its test for negative ones.
        """
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        order = np.lexsort((matrix.indices, matrix.data, rows))
        columns, counts = matrix.indices[order], matrix.data[order]
        return cls(*(part.astype(np.uint32) for part in (matrix.indptr, columns, counts)))


class Mixture(NamedTuple):
    """What a document's words are drawn from, but for η. Rows are padded to whole vectors."""

    topic_words: Floats  # θ transposed, (words, width), not normalised
    scales: Floats  # what normalises each column of θ
    document_topics: Floats  # φ, not normalised: a row for each document, or one for all
    coupling: float  # λ
    epsilon: float

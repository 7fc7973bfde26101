"""Find and add up the entries of a sparse matrix, without copying it."""

import numpy as np
from scipy import sparse

from tiecast.network.ids import occurrences
from tiecast.runtime.kernels import kernel

ENTRIES_AT_ONCE = 2_000_000


def as_rows(actors: np.ndarray) -> np.ndarray:
    """The one array type that the kernels are compiled for."""
    return np.require(actors, np.int32, ["C", "W"])


def entry_places(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Where each (row, column) lies among the entries of a matrix with sorted indices, or -1."""
    places = np.empty(len(rows), np.int32)
    _find_entries(as_rows(matrix.indptr), as_rows(matrix.indices), as_rows(rows), as_rows(columns), places)
    return places


@kernel
def _find_entries(
    starts: np.ndarray, indices: np.ndarray, rows: np.ndarray, columns: np.ndarray, places: np.ndarray
) -> None:
    for query in range(len(rows)):
        low, high = starts[rows[query]], starts[rows[query] + 1]
        end = high
        while low < high:
            middle = (low + high) >> 1
            if indices[middle] < columns[query]:
                low = middle + 1
            else:
                high = middle
        places[query] = low if low < end and indices[low] == columns[query] else -1


def row_totals(matrix: sparse.csr_array, by_column: np.ndarray | None = None) -> np.ndarray:
    """Float64 sums over each row's entries: of `by_column` at their columns, or else of their values.

    SciPy would first copy all the entries as float64.
    """
    starts, totals = matrix.indptr, np.zeros(matrix.shape[0])
    cuts = np.searchsorted(starts, np.arange(ENTRIES_AT_ONCE, matrix.nnz, ENTRIES_AT_ONCE))
    for rows in np.split(np.arange(len(totals)), cuts):
        if len(rows := rows[starts[rows] < starts[rows + 1]]):
            entries = slice(starts[rows[0]], starts[rows[-1] + 1])
            values = matrix.data[entries] if by_column is None else by_column[matrix.indices[entries]]
            totals[rows] = np.add.reduceat(values, starts[rows] - entries.start, dtype=np.float64)
    return totals


def column_counts(matrix: sparse.csr_array) -> np.ndarray:
    """How many entries each column has."""
    return occurrences(matrix.indices, matrix.shape[1])


def entry_ends(matrix: sparse.csr_array, places: np.ndarray) -> np.ndarray:
    """(places, 2): the row and the column of each of these entries."""
    rows = np.searchsorted(matrix.indptr, places, "right") - 1
    return as_rows(np.column_stack([rows, matrix.indices[places]]))

"""Find entries of a sparse matrix by their row and column."""

import numpy as np
from scipy import sparse

from tiecast.runtime.kernels import kernel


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


def entries_on(skeleton: sparse.csr_array, matrix: sparse.csr_array) -> np.ndarray:
    """The values of `matrix` at each entry of `skeleton`, which must hold all of its entries."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    values = np.zeros(skeleton.nnz, np.float32)
    values[entry_places(skeleton, rows, matrix.indices)] = matrix.data
    return values

"""The matrix products that the embeddings and their classifiers spend their time in."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from tiecast.runtime.kernels import kernel, map_ranges

Matrix: TypeAlias = sparse.csr_array | np.ndarray

ROWS_PER_TASK = 2048


@kernel(fastmath={"contract"})
def _multiply_rows(
    first: int,
    last: int,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    dense: np.ndarray,
    product: np.ndarray,
) -> None:
    for row in range(first, last):
        total = product[row]
        slot, end = starts[row], starts[row + 1]
        # Four rows at a time, so that their fetches from memory overlap.
        while slot + 4 <= end:
            a, b = dense[columns[slot]], dense[columns[slot + 1]]
            c, d = dense[columns[slot + 2]], dense[columns[slot + 3]]
            p, q, r, s = values[slot], values[slot + 1], values[slot + 2], values[slot + 3]
            for index in range(len(total)):
                total[index] += p * a[index] + q * b[index] + r * c[index] + s * d[index]
            slot += 4
        for rest in range(slot, end):
            a, p = dense[columns[rest]], values[rest]
            for index in range(len(total)):
                total[index] += p * a[index]


def times(matrix: Matrix, dense: np.ndarray) -> np.ndarray:
    """`matrix @ dense` in float32; for a sparse matrix, on every thread and with vector instructions."""
    dense = np.ascontiguousarray(dense, dtype=np.float32)
    if isinstance(matrix, np.ndarray):
        return matrix @ dense
    product = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    parts = (
        matrix.indptr.astype(np.int64, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )
    map_ranges(lambda *rows: _multiply_rows(*rows, *parts, dense, product), len(product), ROWS_PER_TASK)
    return product


def scaled(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray | None = None) -> sparse.csr_array:
    """diag(rows) · matrix · diag(columns), sharing the matrix's indices."""
    values = matrix.data * np.repeat(rows.astype(np.float32), np.diff(matrix.indptr))
    if columns is not None:
        values *= columns.astype(np.float32)[matrix.indices]
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row at length 1; a row of zeros stays so."""
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    scales = (1 / np.maximum(lengths, 1e-12)).astype(np.float32)
    return matrix * scales[:, None] if isinstance(matrix, np.ndarray) else scaled(matrix, scales)

"""Bring a user's adjacency matrix to the one form that the kernels take."""

from typing import Any

import numpy as np
from scipy import sparse

from tiecast.errors import InputError


def simple_arcs(adjacency: Any) -> sparse.csr_array:
    """Float32 ones at the nonzero entries off the diagonal, with sorted int32 indices. Leaves its input alone."""
    matrix = sparse.csr_array(adjacency)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, but this one has shape {matrix.shape}.")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    dropped = np.flatnonzero((matrix.data == 0) | (matrix.indices == rows))
    indices = np.delete(matrix.indices, dropped).astype(np.int32, copy=False)
    starts = (matrix.indptr - np.searchsorted(dropped, matrix.indptr)).astype(np.int32)
    return sparse.csr_array((np.ones(len(indices), np.float32), indices, starts), shape=matrix.shape)

"""Profiles without taste: each actor keeps its number of items, and each item its number of holders."""

import numpy as np
from scipy import sparse

from tiecast.graph.entries import as_rows
from tiecast.runtime.kernels import kernel

ROUNDS = 16


def shuffled_holdings(holdings: sparse.csr_array, rng: np.random.Generator) -> sparse.csr_array:
    """A random binary matrix with the same row and column counts, by the Curveball algorithm."""
    starts, items = as_rows(holdings.indptr), as_rows(holdings.indices).copy()
    counts = np.diff(starts)
    holders = np.flatnonzero(counts)
    for turn in range(ROUNDS):
        # Every other round pairs profiles of like size, because a small one can take little from a large one.
        likeness = np.log(counts[holders]) * (turn % 2)
        order = as_rows(holders[np.argsort(likeness + rng.random(len(holders)), kind="stable")])
        marks, pool = np.zeros(holdings.shape[1], np.int32), np.empty(holdings.shape[1], np.int32)
        _trade(starts, items, order, rng.random(len(items)), marks, pool)
    return sparse.csr_array((np.ones(len(items), np.float32), items, starts), shape=holdings.shape)


@kernel
def _trade(
    starts: np.ndarray,
    items: np.ndarray,
    order: np.ndarray,
    draws: np.ndarray,
    marks: np.ndarray,
    pool: np.ndarray,
) -> None:
    """Each two actors in `order` deal out afresh the items that only one of them holds."""
    for first in range(0, len(order) - 1, 2):
        for actor in order[first : first + 2]:
            for entry in range(starts[actor], starts[actor + 1]):
                marks[items[entry]] += 1
        size = 0
        for actor in order[first : first + 2]:
            for entry in range(starts[actor], starts[actor + 1]):
                if marks[items[entry]] == 1:
                    pool[size] = entry
                    size += 1
                    other = pool[int(draws[entry] * size)]
                    items[entry], items[other] = items[other], items[entry]
        for actor in order[first : first + 2]:
            for entry in range(starts[actor], starts[actor + 1]):
                marks[items[entry]] = 0

"""The slowest modes of a random walk on the network, from which the dense embeddings are made."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tiecast.dimensions.eigen import leading_eigenpairs
from tiecast.dimensions.products import scaled, times, unit_rows

MOST_MODES = 512
FEWEST_MODES = 32
LARGEST_HALF = float(np.finfo(np.float16).max)
MOST_ENTRIES_REFINED = 16_000_000
"""A larger result gets three rounds of iteration in place of five, which leaves its last modes rougher."""
# Large networks get fewer modes: these bound the memory of the result and the work of one product.
MOST_ENTRIES = 128_000_000
MOST_WORK = 3_000_000_000


def affordable_modes(graph: sparse.csr_array) -> int:
    n_actors = graph.shape[0]
    limits = (MOST_MODES, n_actors // 8, MOST_ENTRIES // n_actors, MOST_WORK // max(graph.nnz, 1))
    return min(max(min(limits), FEWEST_MODES), n_actors)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Leading eigenpairs of the normalised adjacency, as the walk sees them.

    Attributes:
        values: the positive eigenvalues, descending from 1.
        vectors: actors × modes, scaled so that the first mode is near 1 for every tied actor. Very many are
            kept in half precision.
    """

    values: np.ndarray
    vectors: np.ndarray
    degrees: np.ndarray

    @classmethod
    def of(cls, graph: sparse.csr_array, modes: int, rng: np.random.Generator) -> "Spectrum":
        degrees = np.diff(graph.indptr)
        # Raising every degree keeps dangling trees and tiny components from taking the leading modes.
        scales = (degrees + 2 * np.sqrt(degrees.mean() + 1e-9)) ** -0.5
        normalised = scaled(graph, scales, scales)
        rounds = 5 if len(scales) * modes <= MOST_ENTRIES_REFINED else 3
        values, vectors = leading_eigenpairs(
            lambda block: times(normalised, block), len(scales), modes, rng, rounds
        )
        stationary = degrees * scales
        rescale = np.linalg.norm(stationary) * (degrees > 0) / np.maximum(stationary, 1e-12)
        vectors *= rescale.astype(np.float32)[:, None]
        if vectors.size > MOST_ENTRIES // 2:
            vectors = vectors.clip(-LARGEST_HALF, LARGEST_HALF, out=vectors).astype(np.float16)
        kept = max(1, np.count_nonzero(values > 1e-4))
        return cls(values[:kept] / max(values[0], np.float32(1e-12)), vectors[:, :kept], degrees)

    def directions(self, actors: np.ndarray, decay: float) -> np.ndarray:
        """Unit rows in which later modes count less: the larger `decay`, the coarser the view."""
        depth = np.arange(len(self.values), dtype=np.float32) / len(self.values)
        return unit_rows(self.vectors[actors] * (1 + 16 * depth) ** -decay)

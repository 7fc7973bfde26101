"""The matrix that DeepWalk implicitly factorises, sketched so that its cost is linear in the actors."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from tiecast.dimensions.baselines import Embedding
from tiecast.dimensions.graph import check_positive
from tiecast.dimensions.products import unit_rows
from tiecast.dimensions.spectrum import Spectrum, affordable_modes
from tiecast.runtime.arrays import blocks

CONTEXTS_PER_DIMENSION = 8
SAMPLED_ROWS = 5000
ROWS_AT_ONCE = 2048


class WalkSketch:
    """Principal components of log max(1, the lift of meeting a context actor within `window` steps).

    The contexts are a sample of actors, drawn by degree, and the components are found on a sample of
    rows. Any actor's row is then made on demand, so nothing of size actors × actors ever exists.
    """

    def __init__(self, spectrum: Spectrum, window: int, count: int, rng: np.random.Generator) -> None:
        values, self.vectors, self.degrees = (
            spectrum.values[:count],
            spectrum.vectors[:, :count],
            spectrum.degrees,
        )
        tied = np.flatnonzero(spectrum.degrees)
        waits = rng.standard_exponential(len(tied)) / spectrum.degrees[tied]
        contexts = tied[np.argsort(waits)[: CONTEXTS_PER_DIMENSION * count]]
        visits = np.mean([values**steps for steps in range(1, window + 1)], axis=0)
        self.contexts = (self.vectors[contexts] * visits).T

        sample = self._log_lifts(rng.permutation(tied)[:SAMPLED_ROWS])
        self.mean = sample.mean(axis=0)
        sample -= self.mean
        axes = rng.standard_normal((len(contexts), min(count, len(contexts))), dtype=np.float32)
        for _ in range(2):
            axes = linalg.qr(sample.T @ (sample @ axes), mode="economic")[0]
        projected = sample @ axes
        variances, rotation = linalg.eigh(projected.T @ projected, driver="evd")
        weights = np.maximum(variances, 1e-6 * variances[-1] + 1e-12) ** -0.25
        self.projection = axes @ (rotation * weights)[:, ::-1]

    def rows(self, actors: np.ndarray) -> np.ndarray:
        embedded = np.empty((len(actors), self.projection.shape[1]), np.float32)
        for block in blocks(len(actors), ROWS_AT_ONCE):
            embedded[block] = unit_rows((self._log_lifts(actors[block]) - self.mean) @ self.projection)
        embedded[self.degrees[actors] == 0] = 0
        return embedded

    def _log_lifts(self, actors: np.ndarray) -> np.ndarray:
        lifts = self.vectors[actors] @ self.contexts
        return np.log(np.maximum(lifts, 1, out=lifts), out=lifts)


class NetMF(Embedding):
    """A randomised form of Qiu et al., "Network Embedding as Matrix Factorization" (WSDM 2018).

    >>> import networkx as nx
    >>> NetMF(n_dimensions=8).fit_transform(nx.to_scipy_sparse_array(nx.karate_club_graph())).shape
    (34, 8)
    """

    def __init__(self, n_dimensions: int = 256, *, window: int = 10, random_state: Any = 0) -> None:
        super().__init__(n_dimensions, random_state=random_state)
        self.window = window

    def _embed(self, graph: sparse.csr_array, count: int, rng: np.random.Generator) -> np.ndarray:
        check_positive(window=self.window)
        spectrum = Spectrum.of(graph, min(count, affordable_modes(graph)), rng)
        return WalkSketch(spectrum, self.window, count, rng).rows(np.arange(graph.shape[0]))

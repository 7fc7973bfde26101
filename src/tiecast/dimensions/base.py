"""The interface of the embeddings that describe only the network they were fitted on."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_random_state

from tiecast.dimensions.graph import check_positive, simple_graph
from tiecast.dimensions.products import Matrix


class Embedding(BaseEstimator, ABC):
    """`fit_transform(adjacency)` gives actors × `n_dimensions`, as `EdgeCluster` does.

    Direction, weights and self-loops are ignored. Isolated actors get rows of zeros, and dimensions
    that the network cannot fill are columns of zeros. The result is kept in `dimensions_`.
    """

    def __init__(self, n_dimensions: int = 500, *, random_state: Any = 0) -> None:
        self.n_dimensions = n_dimensions
        self.random_state = random_state

    @abstractmethod
    def _embed(self, graph: sparse.csr_array, count: int, rng: np.random.Generator) -> Matrix:
        """At most `count` dimensions of a graph that has edges, and at least `count` actors, none isolated."""

    def fit(self, adjacency: Any, y: None = None) -> Self:
        check_positive(n_dimensions=self.n_dimensions)
        graph = simple_graph(adjacency)
        tied = np.flatnonzero(np.diff(graph.indptr)).astype(np.int32)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        found = np.zeros((0, 0), np.float32)
        if len(tied):
            found = self._embed(graph[tied][:, tied], min(self.n_dimensions, len(tied)), rng)
        shape = (graph.shape[0], self.n_dimensions)
        if isinstance(found, np.ndarray):
            self.dimensions_ = np.zeros(shape, np.float32)
            self.dimensions_[tied, : found.shape[1]] = found
        else:
            entries = found.tocoo()
            self.dimensions_ = sparse.csr_array((entries.data, (tied[entries.row], entries.col)), shape)
        return self

    def fit_transform(self, adjacency: Any, y: None = None) -> Matrix:
        return self.fit(adjacency).dimensions_

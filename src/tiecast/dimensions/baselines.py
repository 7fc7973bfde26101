"""The social dimensions that EdgeCluster is compared with, and the interface that they share."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_random_state

from tiecast.dimensions.eigen import COLUMNS_AT_ONCE, leading_eigenpairs
from tiecast.dimensions.graph import check_positive, simple_graph
from tiecast.dimensions.products import Matrix, scaled, times, unit_rows
from tiecast.runtime.arrays import blocks

K_MEANS_PASSES = 20
FACTORISATION_PASSES = 40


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


class ModMax(Embedding):
    """The leading eigenvectors of the modularity matrix A − ddᵀ/2m, which is never formed.

    From Tang & Liu, "Relational Learning via Latent Social Dimensions" (KDD 2009). Only eigenvectors
    that add modularity, those with a positive eigenvalue, are kept.
    """

    def _embed(self, graph: sparse.csr_array, count: int, rng: np.random.Generator) -> np.ndarray:
        degrees = np.diff(graph.indptr).astype(np.float32)

        def modularity(block: np.ndarray) -> np.ndarray:
            return times(graph, block) - np.outer(degrees, degrees @ block / graph.nnz)

        values, vectors = leading_eigenpairs(modularity, len(degrees), count, rng, rounds=8)
        return vectors[:, : np.count_nonzero(values > 1e-3)]


class BlockModel(Embedding):
    """Soft memberships of blocks: a non-negative factorisation of the degree-normalised adjacency."""

    def _embed(self, graph: sparse.csr_array, count: int, rng: np.random.Generator) -> np.ndarray:
        from sklearn.decomposition import NMF

        scales = np.diff(graph.indptr) ** -0.5
        model = NMF(count, init="nndsvd", max_iter=FACTORISATION_PASSES, random_state=rng.integers(2**31))
        # The passes are capped on purpose, and an exact fit can round its unused error below zero.
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            np.errstate(invalid="ignore"),
        ):
            memberships = model.fit_transform(scaled(graph, scales, scales))
        # A factorisation leaves each block's scale open; split it evenly between the two factors.
        lengths = np.maximum(np.linalg.norm(memberships, axis=0), 1e-12)
        return memberships * np.sqrt(np.linalg.norm(model.components_, axis=1) / lengths)


class NodeCluster(Embedding):
    """One affiliation per actor: k-means on the rows of the adjacency, by cosine as in EdgeCluster."""

    def _embed(self, graph: sparse.csr_array, count: int, rng: np.random.Generator) -> sparse.csr_array:
        rows, n_actors = unit_rows(graph), graph.shape[0]
        centroids = rows[rng.choice(n_actors, count, replace=False)]
        clusters = rng.integers(count, size=n_actors)
        for _ in range(K_MEANS_PASSES):
            nearest, best = clusters.copy(), np.zeros(n_actors, np.float32)
            for block in blocks(count, COLUMNS_AT_ONCE):
                similarities = times(rows, centroids[block].T.toarray())
                top = similarities.max(axis=1)
                nearest[top > best] = block.start + similarities[top > best].argmax(axis=1)
                best = np.maximum(best, top)
            entries = (np.ones(n_actors, np.float32), (np.arange(n_actors), nearest))
            membership = sparse.csr_array(entries, shape=(n_actors, count))
            if np.array_equal(nearest, clusters):
                break
            clusters, centroids = nearest, unit_rows(membership.T.tocsr() @ rows)
        return membership

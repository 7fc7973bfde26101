"""Sparse social dimensions from a partition of the edges."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_random_state

from tiecast.dimensions.edge_kmeans import EdgeKMeans
from tiecast.dimensions.edge_ledger import EdgeLedger, cluster_counts
from tiecast.dimensions.graph import check_positive, edge_keys, endpoints
from tiecast.errors import InputError


class EdgeCluster(TransformerMixin, BaseEstimator):
    """Partition the edges by k-means; an actor belongs to each cluster that holds one of its edges.

    From Tang & Liu, "Scalable Learning of Collective Behavior Based on Sparse Social Dimensions"
    (CIKM 2009). No actor has more dimensions than edges, and memory is O(n + m) for any k.

    Direction, weights, signs and self-loops are ignored. An isolated actor gets a row of zeros, and a
    cluster that ends up empty a column of zeros, as do the clusters beyond the number of edges.
    Small components that no centroid reaches are dealt whole to the smallest clusters.

    Args:
        n_dimensions: the number of clusters, k.
        max_iter: the most passes over the edges.
        tol: stop when at most this share of the edges moves in a pass.
        random_state: picks the edges that start the clusters.

    Attributes:
        edges_: (m, 2) actors of each edge, the lower first, sorted.
        labels_: the cluster of each of `edges_`.
        cohesion_: the mean cosine of an edge and its centroid, which k-means raises.
        n_iter_: the passes that the last `fit` or `partial_fit` took.

    >>> import networkx as nx
    >>> adjacency = nx.to_scipy_sparse_array(nx.karate_club_graph())
    >>> EdgeCluster(n_dimensions=4).fit_transform(adjacency).shape
    (34, 4)
    """

    def __init__(
        self, n_dimensions: int = 500, *, max_iter: int = 30, tol: float = 1e-3, random_state: Any = 0
    ) -> None:
        self.n_dimensions = n_dimensions
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, adjacency: Any, y: None = None) -> Self:
        check_positive(n_dimensions=self.n_dimensions)
        self.ledger_ = EdgeLedger(self.n_dimensions)
        return self.partial_fit(adjacency)

    def partial_fit(self, adjacency: Any, y: None = None) -> Self:
        """Cluster the edges not seen before, and update the centroids; earlier edges stay where they are.

        `adjacency` may have grown by new actors at its end. Give it the new edges alone, and the cost
        follows their number.
        """
        check_positive(n_dimensions=self.n_dimensions, max_iter=self.max_iter)
        keys, n_actors = edge_keys(adjacency)
        if not hasattr(self, "ledger_"):
            self.ledger_ = EdgeLedger(self.n_dimensions)
        ledger = self.ledger_
        if ledger.n_clusters != self.n_dimensions:
            raise InputError("n_dimensions has changed since the last fit: call fit to start again.")
        ledger.n_actors = max(ledger.n_actors, n_actors)
        keys = keys[ledger.clusters_of(keys) < 0]
        kmeans = self._kmeans(keys, n_actors)
        empty = np.flatnonzero(ledger.squares == 0)[: len(keys)]
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        kmeans.seed(rng.choice(len(keys), len(empty), replace=False), empty)
        self.n_iter_ = kmeans.run(self.max_iter, self.tol)
        kmeans.place_unreached()
        ledger.squares = kmeans.count()
        ledger.add(keys, kmeans.labels())
        return self

    def transform(self, adjacency: Any) -> sparse.csr_array:
        """Actors × dimensions, 1 for a member. An unseen edge counts for its nearest centroid, if any."""
        check_is_fitted(self)
        keys, n_actors = edge_keys(adjacency)
        clusters = self.ledger_.clusters_of(keys)
        kmeans = self._kmeans(keys[clusters < 0], n_actors)
        kmeans.step()
        clusters[clusters < 0] = kmeans.labels()
        shape = (n_actors, self.ledger_.n_clusters)
        return _membership(cluster_counts(keys[clusters >= 0], clusters[clusters >= 0], shape))

    def fit_transform(self, adjacency: Any, y: None = None) -> sparse.csr_array:
        return _membership(self.fit(adjacency).ledger_.batches[0].counts)

    @property
    def edges_(self) -> np.ndarray:
        return np.column_stack(endpoints(self.ledger_.edges()[0]))

    @property
    def labels_(self) -> np.ndarray:
        return self.ledger_.edges()[1]

    @property
    def cohesion_(self) -> float:
        n_edges = sum(len(batch.keys) for batch in self.ledger_.batches)
        return float(np.sqrt(self.ledger_.squares / 2).sum() / max(n_edges, 1))

    def _kmeans(self, keys: np.ndarray, n_actors: int) -> EdgeKMeans:
        """k-means on these edges, with their actors numbered from 0."""
        low, high = endpoints(keys)
        touched = np.zeros(n_actors, dtype=bool)
        touched[low] = touched[high] = True
        actors = np.flatnonzero(touched)
        local = np.empty(n_actors, np.int32)
        local[actors] = np.arange(len(actors))
        return EdgeKMeans(local[low], local[high], self.ledger_.counts_of(actors), self.ledger_.squares)


def _membership(counts: sparse.csr_array) -> sparse.csr_array:
    ones = np.ones(counts.nnz, np.float32)
    return sparse.csr_array((ones, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)

"""The edges clustered so far, stored so that adding a few costs little."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tiecast.dimensions.graph import endpoints
from tiecast.network.links import find_keys


def cluster_counts(keys: np.ndarray, clusters: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """How many of each actor's edges lie in each cluster."""
    places = (np.concatenate(endpoints(keys)), np.tile(clusters, 2))
    # Going by way of columns sorts each row's entries in linear time.
    by_cluster = sparse.csr_array((places[0], places[1], [0, 2 * len(keys)]), shape=(1, shape[1])).tocsc()
    ones = np.ones(2 * len(keys), np.int32)
    counts = sparse.csc_array((ones, by_cluster.data, by_cluster.indptr.astype(np.int32)), shape).tocsr()
    counts.sum_duplicates()
    return counts


@dataclass(frozen=True)
class Batch:
    keys: np.ndarray
    clusters: np.ndarray
    counts: sparse.csr_array


class EdgeLedger:
    """Sorted batches, each under half the size of the one before, so an edge is merged O(log m) times."""

    def __init__(self, n_clusters: int) -> None:
        self.n_clusters = n_clusters
        self.n_actors = 0
        self.squares = np.zeros(n_clusters, np.int64)
        self.batches: list[Batch] = []

    def add(self, keys: np.ndarray, clusters: np.ndarray) -> None:
        while self.batches and len(self.batches[-1].keys) <= 2 * len(keys):
            last = self.batches.pop()
            keys, clusters = _merged([last.keys, keys], [last.clusters, clusters])
        counts = cluster_counts(keys, clusters, (self.n_actors, self.n_clusters))
        self.batches.append(Batch(keys, clusters, counts))

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """Every edge's key, sorted, and its cluster."""
        return _merged([batch.keys for batch in self.batches], [batch.clusters for batch in self.batches])

    def clusters_of(self, keys: np.ndarray) -> np.ndarray:
        """Each edge's cluster, or -1 if it is new."""
        clusters = np.full(len(keys), -1, np.int32)
        for batch in self.batches:
            rows = find_keys(batch.keys, keys)
            clusters[rows >= 0] = batch.clusters[rows[rows >= 0]]
        return clusters

    def counts_of(self, actors: np.ndarray) -> sparse.csr_array:
        """The rows of the sorted `actors`, which may be new, in the counts of edges per cluster."""
        total = sparse.csr_array((len(actors), self.n_clusters), dtype=np.int32)
        for batch in self.batches:
            rows = batch.counts[actors[actors < batch.counts.shape[0]]]
            rows.resize(total.shape)
            total += rows
        return total


def _merged(keys: list[np.ndarray], clusters: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    joined = np.concatenate(keys)
    order = np.argsort(joined, kind="stable")
    return joined[order], np.concatenate(clusters)[order]

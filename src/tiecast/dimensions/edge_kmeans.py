"""Spherical k-means on edges, each an instance whose two features are its endpoints."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tiecast.dimensions.edge_kernels import assign_edges, count_clusters, scale_lists
from tiecast.runtime.kernels import map_ranges

PIECES = 8
SMALLEST_PIECE = 2048


class EdgeKMeans:
    """Cluster the edges `low`–`high`, beside earlier edges that stay where they are.

    Args:
        settled: for each of these edges' actors, its count of earlier edges per cluster.
        squares: the squared norms of the centroids of all earlier edges.
    """

    def __init__(
        self, low: np.ndarray, high: np.ndarray, settled: sparse.csr_array, squares: np.ndarray
    ) -> None:
        self.n_actors, self.n_clusters = settled.shape
        earlier = settled.tocoo()
        sizes = np.diff(settled.indptr) + np.bincount(np.concatenate([low, high]), minlength=self.n_actors)
        low_leads = sizes[low] >= sizes[high]
        hubs = np.where(low_leads, low, high)
        self.order = _grouped(hubs, np.arange(len(low), dtype=np.int32), self.n_actors)
        self.hubs, self.others = hubs[self.order], np.where(low_leads, high, low)[self.order]

        # An entry is an earlier count or a new edge; `assigned` is a view of the latter's clusters.
        self.entry_counts = earlier.data.astype(np.int64)
        self.entry_clusters = np.concatenate([earlier.col, np.full(len(low), -1)], dtype=np.int32)
        self.assigned = self.entry_clusters[earlier.nnz :]
        entries = np.arange(len(self.entry_clusters), dtype=np.uint32)
        owners = np.concatenate([earlier.row, self.hubs, self.others], dtype=np.int32)
        self.entries = _grouped(owners, np.concatenate([entries, entries[earlier.nnz :]]), self.n_actors)
        self.starts = np.concatenate([[0], np.cumsum(sizes)])
        self.ends = self.starts[:-1].copy()
        self.clusters = np.zeros(len(owners), np.uint32)
        self.weights = np.zeros(len(owners), np.float32)
        own_squares = np.bincount(earlier.col, self.entry_counts**2, self.n_clusters).astype(np.int64)
        self.other_squares = squares - own_squares

    def seed(self, edges: np.ndarray, clusters: np.ndarray) -> None:
        labels = self.labels()
        labels[edges] = clusters
        self.assigned[:] = labels[self.order]

    def labels(self) -> np.ndarray:
        """Each edge's cluster, in the order given; -1 where it has none yet."""
        labels = np.empty_like(self.assigned)
        labels[self.order] = self.assigned
        return labels

    def run(self, max_iter: int, tol: float) -> int:
        """Repeat until at most the share `tol` of the edges reached moves; return the number of passes."""
        for done in range(max_iter):
            if self.step() <= tol * np.count_nonzero(self.assigned >= 0):
                return done + 1
        return max_iter

    def step(self) -> int:
        """Recompute the centroids, move every edge to the nearest, and count the moves."""
        lists = (self.starts, self.ends, self.clusters, self.weights)
        scales = (1 / np.sqrt(np.maximum(self.count(), 1))).astype(np.float32)
        tops = (np.empty(self.n_actors, np.int32), np.empty((self.n_actors, 2), np.float32))
        map_ranges(lambda *span: scale_lists(*span, *lists, scales, *tops), *_pieces(self.n_actors))

        def assign(first: int, last: int) -> int:
            scattered = np.zeros(self.n_clusters, np.float32)
            return assign_edges(first, last, self.hubs, self.others, *lists, *tops, scattered, self.assigned)

        return sum(map_ranges(assign, *_pieces(len(self.hubs))))

    def count(self) -> np.ndarray:
        """Rebuild the actors' lists, and return the centroids' squared norms."""

        def count(first: int, last: int) -> np.ndarray:
            totals, squares = np.zeros((2, self.n_clusters), np.int64)
            entries = (self.entries, self.entry_clusters, self.entry_counts)
            count_clusters(
                first, last, self.starts, self.ends, *entries, self.clusters, self.weights, totals, squares
            )
            return squares

        return sum(map_ranges(count, *_pieces(self.n_actors)), self.other_squares)

    def place_unreached(self) -> None:
        """Deal the connected pieces that no centroid reached to the clusters, the smallest cluster first."""
        lost = np.flatnonzero(self.assigned < 0)
        if not len(lost):
            return
        ends = (self.hubs[lost], self.others[lost])
        graph = sparse.csr_array((np.ones(len(lost), bool), ends), shape=(self.n_actors, self.n_actors))
        pieces = np.unique(connected_components(graph, directed=False)[1][ends[0]], return_inverse=True)[1]
        self.assigned[lost] = np.argsort(self.count(), kind="stable")[pieces % self.n_clusters]


def _grouped(groups: np.ndarray, values: np.ndarray, n_groups: int) -> np.ndarray:
    """`values` in stable order of their group, by the counting sort inside SciPy's transposition."""
    column = (values, groups, np.array([0, len(groups)], np.int32))
    return sparse.csc_array(column, shape=(max(n_groups, 1), 1)).tocsr().data


def _pieces(count: int) -> tuple[int, int]:
    return count, max(-(-count // PIECES), SMALLEST_PIECE)

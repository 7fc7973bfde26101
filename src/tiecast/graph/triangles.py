"""Count, list and sample triangles, in time O(m^1.5) however large the hubs are.

Every function takes a skeleton: a symmetric CSR matrix with sorted indices and an empty diagonal.
Its edges are numbered as `skeleton_edges` lists them, which is the order of an undirected network's `links`.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.graph.entries import row_totals
from tiecast.graph.triangles_kernels import count_closers, orient_edges, sum_thirds, write_triangles
from tiecast.network.links import link_matrix, skeleton_of, stable_order
from tiecast.runtime.kernels import map_ranges, map_threads
from tiecast.runtime.randomness import draw_distinct

PIECES = 16
SMALLEST_PIECE = 20_000


@dataclass(frozen=True, eq=False)
class Triangles:
    """Triangles as rows of int32.

    Attributes:
        edges: (t, 3), the numbers of the edges ab, ac and bc, where a < b < c.
        total: how many the network has, which exceeds `t` if these are a sample.
    """

    edges: np.ndarray
    total: int


@dataclass(frozen=True, eq=False)
class Oriented:
    """Each edge as an arc towards the end of higher degree, in CSR form over actors ranked by degree.

    No actor then has more than √(2m) arcs, and a triangle is met once, from its two lowest ranks.
    """

    starts: np.ndarray
    heads: np.ndarray
    edge_of_arc: np.ndarray
    actor_of_rank: np.ndarray

    @classmethod
    def of(cls, edges: np.ndarray, degrees: np.ndarray) -> "Oriented":
        actor_of_rank = stable_order(degrees.astype(np.int64)).astype(np.int32)
        rank = np.empty_like(actor_of_rank)
        rank[actor_of_rank] = np.arange(len(rank), dtype=np.int32)
        starts = np.zeros(len(rank) + 2, np.uint32)
        heads, edge_of_arc = np.empty(len(edges), np.uint32), np.empty(len(edges), np.int32)
        orient_edges(edges, rank, starts, heads, edge_of_arc)
        return cls(starts[:-1], heads, edge_of_arc, actor_of_rank)

    def pieces(self, most: int = PIECES) -> list[tuple[int, int]]:
        """Ranges of ranks that hold about equally many arcs."""
        count = min(most, 1 + len(self.heads) // SMALLEST_PIECE)
        bounds = np.searchsorted(self.starts, np.linspace(0, len(self.heads), count + 1)).tolist()
        return list(pairwise(bounds))

    def workspace(self) -> tuple[np.ndarray, ...]:
        """What the kernels take first: the arcs, and one thread's scratch arrays."""
        return self.starts, self.heads, *np.zeros((2, len(self.starts)), np.uint32)

    def triangles_by_arc(self) -> np.ndarray:
        counts = np.empty(len(self.heads), np.int64)
        map_threads(lambda piece: count_closers(*self.workspace()[:3], *piece, counts), self.pieces())
        return counts


def skeleton_edges(skeleton: sparse.csr_array) -> np.ndarray:
    """(m, 2) int32: each edge once, lower actor first, sorted."""
    rows = np.repeat(np.arange(skeleton.shape[0], dtype=np.int32), np.diff(skeleton.indptr))
    upper = rows < skeleton.indices
    rows = rows[upper]
    return np.column_stack([rows, skeleton.indices[upper].astype(np.int32, copy=False)])


def _oriented(skeleton: sparse.csr_array) -> Oriented:
    return Oriented.of(skeleton_edges(skeleton), np.diff(skeleton.indptr))


def list_triangles(skeleton: sparse.csr_array, limit: int | None = None, seed: int = 0) -> Triangles:
    """Each triangle once or, if there are more than `limit`, a uniform sample of that many.

    A sample takes memory for itself alone.

    >>> list_triangles(sparse.csr_array(1 - np.eye(3))).edges.tolist()
    [[0, 1, 2]]
    """
    graph = _oriented(skeleton)
    ends = np.cumsum(graph.triangles_by_arc())
    total = int(ends[-1]) if len(ends) else 0
    count = total if limit is None else min(total, limit)
    drawn = draw_distinct(total, count, seed) if count < total else None
    edges = np.empty((count, 3), np.int32)

    def write(start: int, stop: int) -> None:
        wanted = np.arange(start, stop) if drawn is None else drawn[start:stop]
        arc = np.searchsorted(ends, wanted[0], side="right")
        first = int(np.searchsorted(graph.starts, graph.starts.dtype.type(arc), side="right")) - 1
        write_triangles(*graph.workspace(), graph.edge_of_arc, ends, first, wanted, edges[start:stop])

    map_ranges(write, count, max(SMALLEST_PIECE, count // PIECES + 1))
    return Triangles(edges, total)


def corners(skeleton: sparse.csr_array, edges: np.ndarray) -> np.ndarray:
    """The actors a, b and c of each row of `Triangles.edges`."""
    ends = skeleton_edges(skeleton)
    return np.column_stack([ends[edges[:, 0]], ends[edges[:, 1], 1]])


def triangle_sums(skeleton: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """For each edge, the sum of the actors' `weights` over the common neighbours of its ends, in their type."""
    graph = _oriented(skeleton)
    ranked = weights[graph.actor_of_rank]

    def add_up(piece: tuple[int, int]) -> np.ndarray:
        by_arc = np.zeros(len(graph.heads), weights.dtype)
        sum_thirds(*graph.workspace(), *piece, ranked, by_arc)
        return by_arc

    by_arc, *others = map_threads(add_up, graph.pieces(4))
    while others:
        by_arc += others.pop(0)
    sums = np.empty_like(by_arc)
    sums[graph.edge_of_arc] = by_arc
    return sums


def triangles_by_entry(skeleton: sparse.csr_array) -> np.ndarray:
    """For each entry of the skeleton, the common neighbours of its two actors."""
    n_actors = skeleton.shape[0]
    # One is added, since a sparse matrix would drop the zeros.
    counts = triangle_sums(skeleton, np.ones(n_actors, np.int32)) + 1
    edges = pd.DataFrame(skeleton_edges(skeleton), columns=["source", "target"], copy=False)
    upper = link_matrix(edges, n_actors, counts)
    del edges
    counts = skeleton_of(upper).data
    counts -= 1
    return counts


def triangles_by_actor(skeleton: sparse.csr_array, by_entry: np.ndarray | None = None) -> np.ndarray:
    """Give the `triangles_by_entry` if you have them."""
    by_entry = triangles_by_entry(skeleton) if by_entry is None else by_entry
    closed = sparse.csr_array((by_entry, skeleton.indices, skeleton.indptr), skeleton.shape)
    return row_totals(closed).astype(np.int64) // 2

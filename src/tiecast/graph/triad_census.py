"""The triad census. Only triangles are visited; every other count follows from the degrees."""

from math import comb
from typing import Any

import numpy as np
from scipy import sparse

from tiecast.graph.entries import row_totals
from tiecast.graph.matrices import simple_arcs
from tiecast.graph.triad_shapes import ABSENT, BACKWARD, FORWARD, MUTUAL, REVERSED, SHAPE_OF_DYADS, SHAPES
from tiecast.graph.triangles import Oriented, skeleton_edges
from tiecast.graph.triangles_kernels import find_closers, mark_heads
from tiecast.runtime.kernels import kernel, map_threads


def triad_census(adjacency: Any) -> dict[str, int]:
    """How many triples of actors have each of the 16 shapes, exactly, under networkx's keys.

    `adjacency` is a square SciPy sparse matrix or array, in which a nonzero entry off the diagonal is an arc
    from its row to its column. A symmetric one has mutual ties only.

    >>> census = triad_census(sparse.csr_array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]))
    >>> census["030C"], sum(census.values())
    (1, 1)
    """
    return census_of_dyads(dyad_states(simple_arcs(adjacency)))


def census_of_dyads(dyads: sparse.csr_array) -> dict[str, int]:
    n_actors = dyads.shape[0]
    degrees = np.zeros((n_actors, 4), np.int64)
    for state in (FORWARD, BACKWARD, MUTUAL):
        degrees[:, state] = row_totals(
            sparse.csr_array((dyads.data == state, dyads.indices, dyads.indptr), dyads.shape)
        )
    counts = [0] * len(SHAPES)

    # Every two dyads at one middle actor, whether or not the third is there.
    wedges = degrees.T @ degrees - np.diag(degrees.sum(axis=0))
    for ba in (FORWARD, BACKWARD, MUTUAL):
        for bc in range(ba, MUTUAL + 1):
            counts[SHAPE_OF_DYADS[REVERSED[ba], bc, ABSENT]] += int(wedges[ba, bc]) // (1 + (ba == bc))
    triangles = _triangles_by_dyads(dyads)
    for ab, bc, ac in np.argwhere(triangles):
        count = int(triangles[ab, bc, ac])
        counts[SHAPE_OF_DYADS[ab, bc, ac]] += count
        for opened in ((ABSENT, bc, ac), (ab, ABSENT, ac), (ab, bc, ABSENT)):
            counts[SHAPE_OF_DYADS[opened]] -= count

    # A dyad lies in n − 2 triads, and a shape's name starts with its mutual and its one-way dyads.
    census = dict(zip(SHAPES, counts, strict=True))
    n_mutual, n_one_way = int(degrees[:, MUTUAL].sum()) // 2, int(degrees[:, FORWARD].sum())
    for lone, digit, total in (("102", 0, n_mutual), ("012", 1, n_one_way)):
        census[lone] = total * (n_actors - 2) - sum(int(shape[digit]) * census[shape] for shape in SHAPES)
    census["003"] = comb(n_actors, 3) - sum(census.values())
    return census


def dyad_states(arcs: sparse.csr_array) -> sparse.csr_array:
    """The skeleton of what `simple_arcs` returns, whose entry (x, y) is the state of that dyad."""
    forward = sparse.csr_array((np.ones(arcs.nnz, np.uint8), arcs.indices, arcs.indptr), shape=arcs.shape)
    return forward + forward.T.tocsr() * np.uint8(BACKWARD)


def _triangles_by_dyads(dyads: sparse.csr_array) -> np.ndarray:
    degrees = np.diff(dyads.indptr)
    states = dyads.data[np.arange(len(degrees), dtype=np.int32).repeat(degrees) < dyads.indices]
    edges = skeleton_edges(dyads)
    graph = Oriented.of(edges, degrees)
    states = states[graph.edge_of_arc]
    turned = graph.actor_of_rank[graph.heads] != edges[:, 1][graph.edge_of_arc]
    states = np.where(turned, REVERSED[states], states)

    def tally(piece: tuple[int, int]) -> np.ndarray:
        counts = np.zeros((4, 4, 4), np.int64)
        _tally_triangles(*graph.workspace(), *piece, states, counts)
        return counts

    return np.sum(map_threads(tally, graph.pieces()), axis=0)


@kernel
def _tally_triangles(
    starts: np.ndarray,
    heads: np.ndarray,
    marks: np.ndarray,
    found: np.ndarray,
    first: int,
    stop: int,
    states: np.ndarray,
    counts: np.ndarray,
) -> None:
    for tail in range(first, stop):
        mark_heads(starts, heads, marks, tail)
        for arc in range(np.int64(starts[tail]), np.int64(starts[tail + 1])):
            for index in range(np.int64(find_closers(starts, heads, marks, found, tail, arc))):
                onward = found[index]
                counts[states[arc], states[onward], states[marks[heads[onward]] - 1]] += 1

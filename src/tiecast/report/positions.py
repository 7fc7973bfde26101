"""Where each actor stands in a drawing of the network."""

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

MOST_LAID_OUT = 400
"""A force-directed layout costs the square of its nodes, so a larger network is merged into this many groups."""
PULL_ACROSS = 0.15
"""How strongly a tie between two communities pulls its ends together, where one inside a community pulls 1."""


def place_actors(skeleton: sparse.csr_array, communities: np.ndarray, seed: int) -> np.ndarray:
    """(actors, 2) from -1 to 1. Isolated actors, and the smallest components of a large network, form a ring."""
    rng, ties = np.random.default_rng(seed), skeleton.tocoo()
    inside = communities[ties.row] == communities[ties.col]
    pull = sparse.csr_array((np.where(inside, 1, PULL_ACROSS), (ties.row, ties.col)), skeleton.shape)
    groups = _groups(skeleton, pull, rng)
    placed, ring = np.flatnonzero(groups >= 0), np.flatnonzero(groups < 0)
    points = np.zeros((len(groups), 2))
    if len(placed):
        members = sparse.csr_array(
            (np.ones(len(placed)), (placed, groups[placed])), (len(groups), groups.max() + 1)
        )
        points = members @ _lay_out(members.T @ pull @ members, seed)
        if members.shape[1] < len(placed):
            # A group's members start on one spot, and move apart towards their own neighbours.
            points = 0.6 * points + 0.4 * (pull @ points) / np.maximum(pull.sum(axis=1), 1e-9)[:, None]
            points += rng.normal(0, 0.06 * np.median(np.abs(points[placed])), points.shape)
        points[placed] = 0.92 * _within_disc(points[placed])
    spots, spot_of, sizes = np.unique(communities[ring], return_inverse=True, return_counts=True)
    angles = 2 * np.pi * spot_of / max(len(spots), 1)
    scatter = rng.uniform(-0.02, 0.02, (len(ring), 2)) * (sizes[spot_of, None] > 1)
    points[ring] = 0.98 * np.column_stack([np.cos(angles), np.sin(angles)]) + scatter
    return points


def _groups(skeleton: sparse.csr_array, pull: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """Each actor joins the nearest of some actors drawn at random, or gets -1 if it can reach none."""
    seeds = np.flatnonzero(np.diff(skeleton.indptr))
    if not len(seeds):
        return np.full(skeleton.shape[0], -1)
    seeds = np.sort(rng.permutation(seeds)[:MOST_LAID_OUT])
    lengths = pull.copy()
    # Unequal lengths keep a hub from drawing all its equally near neighbours into one group.
    lengths.data = rng.uniform(1, 2, pull.nnz) / pull.data
    nearest = dijkstra(lengths, indices=seeds, min_only=True, return_predecessors=True)[2]
    return np.where(nearest < 0, -1, np.searchsorted(seeds, nearest))


def _lay_out(weights: sparse.csr_array, seed: int) -> np.ndarray:
    graph = nx.from_scipy_sparse_array(weights.sqrt())
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    points = np.array(
        list(nx.spring_layout(graph, 2 / np.sqrt(len(graph)), iterations=80, seed=seed % 2**32).values())
    )
    return points - np.median(points, axis=0)


def _within_disc(points: np.ndarray) -> np.ndarray:
    """Loosely tied actors fly far out, and would leave the rest a small knot in the middle."""
    radii = np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
    drawn_in = np.tanh(0.7 * radii / np.quantile(radii, 0.8))
    return points / radii * drawn_in / drawn_in.max()

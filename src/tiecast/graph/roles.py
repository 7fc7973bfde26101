"""Social roles: opinion leaders and structural hole spanners."""

from typing import Literal

import numpy as np
from scipy import sparse

from tiecast.graph.communities import find_communities
from tiecast.graph.triangles import skeleton_edges, triangle_sums
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import kernel

SpannerMethod = Literal["his", "constraint"]

ROLE_SHARE = 0.01
DAMPING = 0.85
HIS_ALPHA, HIS_TOLERANCE, HIS_COMMUNITIES = 0.3, 1e-4, 16


def opinion_leaders(network: Network, share: float = ROLE_SHARE) -> np.ndarray:
    """Booleans that mark the top `share` of the actors by PageRank."""
    return top_share(importance(network), share)


def hole_spanners(
    network: Network, share: float = ROLE_SHARE, method: SpannerMethod = "his", seed: int = 0
) -> np.ndarray:
    """Booleans that mark the top `share` by HIS or by lowest constraint, but nobody who spans nothing."""
    return top_share(spanning(network, method, seed), share)


def top_share(scores: np.ndarray, share: float) -> np.ndarray:
    """The highest positive scores, rounded up to a whole actor. Among equals the lower row wins."""
    marked = np.zeros(len(scores), dtype=bool)
    # Single precision keeps rounding noise from deciding between actors in equivalent positions.
    order = np.argsort(-scores.astype(np.float32), kind="stable")
    marked[order[: int(np.ceil(round(share * len(scores), 6)))]] = True
    return marked & (scores > 0)


@per_object
def importance(network: Network) -> np.ndarray:
    """PageRank, scaled to a mean of 1."""
    return pagerank(network.adjacency) * network.n_actors


@per_object
def spanning(network: Network, method: SpannerMethod, seed: int = 0) -> np.ndarray:
    """How far each actor spans structural holes; higher is more."""
    if method == "constraint":
        return 1 / burt_constraint(network.skeleton)
    return his_scores(network.skeleton, find_communities(network.skeleton, seed), importance(network))


def pagerank(arcs: sparse.csr_array, tolerance: float = 1e-7) -> np.ndarray:
    """Power iteration to an L1 change under `tolerance`. An actor without arcs passes its rank to all."""
    size = max(arcs.shape[0], 1)
    inflow, passed = arcs.astype(np.float64).T, DAMPING / np.maximum(np.diff(arcs.indptr), 1)
    ranks, change = np.full(arcs.shape[0], 1 / size), 1.0
    while change > tolerance:
        updated = inflow @ (ranks * passed)
        updated += (1 - updated.sum()) / size
        ranks, change = updated, np.abs(updated - ranks).sum()
    return ranks


def burt_constraint(skeleton: sparse.csr_array) -> np.ndarray:
    """Burt's (1992) constraint on unweighted ties; infinite for an isolated actor."""
    degrees = np.diff(skeleton.indptr)
    attention = 1 / np.maximum(degrees, 1)
    dependence = (1 + triangle_sums(skeleton, attention)) ** 2
    totals = np.bincount(skeleton_edges(skeleton).ravel(), dependence.repeat(2), len(degrees))
    return np.where(degrees > 0, totals * attention**2, np.inf)


def his_scores(skeleton: sparse.csr_array, communities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """HIS (Lou & Tang, WWW 2013): the largest β(S)·H(v, S) over sets S of the first `HIS_COMMUNITIES`.

    `weights` is each actor's importance in its own community.
    """
    width = HIS_COMMUNITIES
    members = np.flatnonzero(communities < width)
    influence = np.zeros((len(communities), width), np.float32)
    influence[members, communities[members]] = weights[members]
    betas = (0.5 - 0.5 ** np.arange(1, width + 1)).astype(np.float32)
    arcs = skeleton.indptr.astype(np.int64), skeleton.indices.astype(np.int32, copy=False)
    pending = np.ones(len(communities), np.bool_)
    # Influence flows downhill, so letting the strongest go first spares the rest from passing on stale values.
    order = np.argsort(-weights, kind="stable")
    for reach in (*(len(order) // part for part in (256, 16)), len(order)):
        while pending[order[:reach]].any():
            _spread_influence(*arcs, betas, order[:reach], influence, pending, np.empty(width, np.float32))
    return (np.sort(influence, axis=1)[:, ::-1] * betas).max(axis=1)


@kernel(fastmath={"nnan", "nsz"})
def _spread_influence(
    starts: np.ndarray,
    neighbors: np.ndarray,
    betas: np.ndarray,
    order: np.ndarray,
    influence: np.ndarray,
    pending: np.ndarray,
    offer: np.ndarray,
) -> None:
    """One sweep of I(v, C) = max(I(v, C), α·I(u, C) + β(S)·H(u, S)), without listing the sets S.

    The best set whose weakest community is D holds all those in which u is at least as strong as in D.
    """
    # A constant width and single precision throughout let the inner loops run as vector instructions.
    width, alpha, tolerance = HIS_COMMUNITIES, np.float32(HIS_ALPHA), np.float32(HIS_TOLERANCE)
    for actor in order:
        if not pending[actor]:
            continue
        pending[actor], own = False, influence[actor]
        for community in range(width):
            offer[community] = 0
        for weakest in range(width):
            level, size = own[weakest], 0
            for community in range(width):
                size += own[community] >= level
            term = betas[size - 1] * level
            for community in range(width):
                offer[community] = max(offer[community], term if own[community] >= level else np.float32(0))
        for community in range(width):
            offer[community] += alpha * own[community]
        for entry in range(starts[actor], starts[actor + 1]):
            neighbor, grew = np.uint32(neighbors[entry]), False
            for community in range(width):
                grew |= offer[community] > influence[neighbor, community] + tolerance
            if grew:
                pending[neighbor] = True
                for community in range(width):
                    influence[neighbor, community] = max(influence[neighbor, community], offer[community])

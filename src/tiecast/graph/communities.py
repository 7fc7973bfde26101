"""Components, and communities by the Louvain method (Blondel et al. 2008) that revisits only a move's neighbours."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tiecast.graph.entries import row_totals
from tiecast.graph.strongest import unit_matrix
from tiecast.runtime.kernels import kernel

# On networks without clear communities the last moves gain almost nothing, so the work per level is capped.
MOST_PASSES = 6


def find_components(skeleton: sparse.csr_array) -> np.ndarray:
    """Each actor's connected component."""
    # Asked in this way, SciPy neither transposes the matrix nor copies it as float64.
    ties = sparse.csr_array(
        (np.broadcast_to(1.0, skeleton.nnz), skeleton.indices, skeleton.indptr), skeleton.shape
    )
    return connected_components(ties, connection="strong")[1]


def find_communities(skeleton: sparse.csr_array, seed: int = 0) -> np.ndarray:
    """Each actor's community, numbered from the largest down."""
    rng = np.random.default_rng(seed)
    membership, graph = np.arange(skeleton.shape[0]), skeleton
    while graph.nnz:
        size = graph.shape[0]
        strengths, community = row_totals(graph), np.arange(size, dtype=np.int32)
        arcs = graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False), graph.data
        scratch = np.ones(size, np.bool_), np.zeros(size), np.empty(size + 1, np.int32)
        totals, order = strengths.copy(), rng.permutation(size)
        for _ in range(MOST_PASSES):
            _move_actors(*arcs, strengths, strengths.sum(), order, community, totals, *scratch)
        kept, community = np.unique(community, return_inverse=True)
        if len(kept) == size:
            break
        membership = community[membership]
        merge = unit_matrix(community, len(kept))
        graph = merge.T.tocsr() @ (graph @ merge)
    return np.argsort(np.argsort(-np.bincount(membership), kind="stable"))[membership]


@kernel
def _move_actors(
    starts: np.ndarray,
    neighbors: np.ndarray,
    weights: np.ndarray,
    strengths: np.ndarray,
    volume: float,
    order: np.ndarray,
    community: np.ndarray,
    totals: np.ndarray,
    pending: np.ndarray,
    pull: np.ndarray,
    touched: np.ndarray,
) -> None:
    """Move each pending actor to the neighbouring community that raises modularity most."""
    for actor in order:
        if not pending[actor]:
            continue
        own, count = community[actor], 0
        for entry in range(starts[actor], starts[actor + 1]):
            if neighbors[entry] != actor:
                other = community[neighbors[entry]]
                touched[count] = other
                count += pull[other] == 0
                pull[other] += weights[entry]
        totals[own] -= strengths[actor]
        best, best_gain = own, pull[own] * volume - totals[own] * strengths[actor]
        for index in range(count):
            other = touched[index]
            gain = pull[other] * volume - totals[other] * strengths[actor]
            if gain > best_gain:
                best, best_gain = other, gain
            pull[other] = 0
        totals[best] += strengths[actor]
        community[actor], pending[actor] = best, False
        if best != own:
            for entry in range(starts[actor], starts[actor + 1]):
                if community[neighbors[entry]] != best:
                    pending[neighbors[entry]] = True

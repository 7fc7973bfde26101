"""The passes of edge-centric k-means.

The centroids are stored by actor: an actor's list holds the clusters of its edges, in the slots from
`starts[actor]` to `ends[actor]`. No list outgrows its actor's degree, so memory is O(n + m) for any k.
"""

import numpy as np

from tiecast.runtime.kernels import kernel


@kernel
def count_clusters(
    first: int,
    last: int,
    starts: np.ndarray,
    ends: np.ndarray,
    entries: np.ndarray,
    entry_clusters: np.ndarray,
    entry_counts: np.ndarray,
    clusters: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Rebuild the lists of these actors as counts, and add their squares to the centroids' norms."""
    for actor in range(first, last):
        end = starts[actor]
        for slot in range(starts[actor], starts[actor + 1]):
            entry = entries[slot]
            cluster = entry_clusters[entry]
            if cluster >= 0:
                clusters[end] = cluster
                end += totals[cluster] == 0
                totals[cluster] += entry_counts[entry] if entry < len(entry_counts) else 1
        ends[actor] = end
        for slot in range(starts[actor], end):
            cluster = clusters[slot]
            weights[slot] = totals[cluster]
            squares[cluster] += totals[cluster] * totals[cluster]
            totals[cluster] = 0


@kernel
def scale_lists(
    first: int,
    last: int,
    starts: np.ndarray,
    ends: np.ndarray,
    clusters: np.ndarray,
    weights: np.ndarray,
    scales: np.ndarray,
    heaviest: np.ndarray,
    top_weights: np.ndarray,
) -> None:
    """Turn counts into coordinates of unit centroids, noting each actor's two largest."""
    for actor in range(first, last):
        best, top, second = -1, np.float32(0), np.float32(0)
        for slot in range(starts[actor], ends[actor]):
            weight = weights[slot] * scales[clusters[slot]]
            weights[slot] = weight
            if weight > top:
                best, top, second = clusters[slot], weight, top
            elif weight > second:
                second = weight
        heaviest[actor] = best
        top_weights[actor, 0] = top
        top_weights[actor, 1] = second


@kernel
def assign_edges(
    first: int,
    last: int,
    hubs: np.ndarray,
    others: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    clusters: np.ndarray,
    weights: np.ndarray,
    heaviest: np.ndarray,
    top_weights: np.ndarray,
    scattered: np.ndarray,
    assigned: np.ndarray,
) -> int:
    """Move each edge to its most similar centroid (-1 if it touches none), and count the moves.

    Edges come grouped by their hub, the endpoint of higher degree. The hub's list is scattered once,
    so an edge costs only its other endpoint's list.
    """
    moves = 0
    while first < last:
        hub = hubs[first]
        for slot in range(starts[hub], ends[hub]):
            scattered[clusters[slot]] = weights[slot]
        while first < last and hubs[first] == hub:
            other = others[first]
            best, similarity = heaviest[hub], top_weights[hub, 0]
            if top_weights[other, 0] > similarity + top_weights[other, 1]:
                best = heaviest[other]
            elif top_weights[other, 0] + top_weights[hub, 1] > similarity:
                for slot in range(np.uint64(starts[other]), np.uint64(ends[other])):
                    candidate = weights[slot] + scattered[clusters[slot]]
                    if candidate > similarity:
                        best, similarity = clusters[slot], candidate
            moves += best != assigned[first]
            assigned[first] = best
            first += 1
        for slot in range(starts[hub], ends[hub]):
            scattered[clusters[slot]] = 0
    return moves

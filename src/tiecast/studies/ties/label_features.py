"""What the known labels around a tie say about it. The ties asked about, `rows`, must be unlabelled."""

import numpy as np

from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import kernel
from tiecast.studies.ties.layout import Layout

TRIAD_TYPES = 3
PRIOR_TIES = 2.0


def type_shares(labels: np.ndarray, n_types: int) -> np.ndarray:
    counts = np.bincount(labels + 1, minlength=n_types + 1)[1:] + 0.5
    return counts / counts.sum()


def actor_counts(layout: Layout, labels: np.ndarray, n_types: int, rows: np.ndarray) -> np.ndarray:
    """Log counts and shares of each type among the ties that leave and reach both ends."""
    size, shares = layout.network.n_actors * (n_types + 1), type_shares(labels, n_types)
    ends = (layout.source, layout.target)
    counts = [np.bincount(end * np.int64(n_types + 1) + labels + 1, None, size) for end in ends]
    tables = []
    for flat in counts if layout.network.directed else [counts[0] + counts[1]]:
        known = flat.reshape(-1, n_types + 1)[:, 1:].astype(np.float32)
        smoothed = (known + PRIOR_TIES * shares) / (known @ np.ones((n_types, 1)) + PRIOR_TIES)
        tables += [np.log1p(known), 2 * (smoothed - shares)[:, 1:]]
    by_actor = np.hstack(tables, dtype=np.float32)
    return np.hstack([by_actor[end[rows]] for end in ends])


def mirror_flags(layout: Layout, labels: np.ndarray, n_types: int, rows: np.ndarray) -> np.ndarray:
    mirror = layout.mirror[rows]
    return 2 * np.eye(n_types + 1, n_types, dtype=np.float32)[np.where(mirror >= 0, labels[mirror], -1)]


@kernel
def _count_triads(
    edges: np.ndarray,
    row_of: np.ndarray,
    states: np.ndarray,
    closeness: np.ndarray,
    counts: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Arrays are indexed by pair and direction. The pair of corners i and j is `edges[:, i + j - 1]`."""
    for triangle in range(len(edges)):
        for source in range(3):
            for target in range(3):
                if source == target:
                    continue
                row = row_of[edges[triangle, source + target - 1], int(source > target)]
                if row < 0:
                    continue
                third = 3 - source - target
                near, far = edges[triangle, source + third - 1], edges[triangle, target + third - 1]
                for far_way in range(2):
                    far_state = states[far, far_way ^ int(target > third)]
                    if far_state < 0:
                        continue
                    votes[row, far_way, far_state] += closeness[near, int(source > third)]
                    for near_way in range(2):
                        near_state = states[near, near_way ^ int(source > third)]
                        if near_state >= 0:
                            counts[row, near_way, far_way, near_state, far_state] += 1


@per_object
def _closeness(layout: Layout) -> np.ndarray:
    """(pairs, 2): the share of the lower- and of the higher-numbered actor's traffic that is with the other."""
    traffic = np.bincount(layout.pair, layout.traffic)
    ends = np.empty((len(traffic), 2), np.int32)
    ends[layout.pair, 0] = np.minimum(layout.source, layout.target)
    ends[layout.pair, 1] = np.maximum(layout.source, layout.target)
    totals = np.bincount(ends.ravel(), traffic.repeat(2))
    return (traffic[:, None] / np.maximum(totals, 1e-9)[ends]).astype(np.float32)


def triad_counts(layout: Layout, labels: np.ndarray, n_types: int, rows: np.ndarray) -> np.ndarray:
    """Log counts of a tie's triangles by the direction and type, or lack of one, of their other two sides.

    Then the types of the target's ties with the source's contacts, weighted by how close those are.
    Beyond `TRIAD_TYPES`, the later types count as one.
    """
    unknown = min(n_types, TRIAD_TYPES)
    states = np.append(np.where(labels < 0, unknown, np.minimum(labels, unknown - 1)), -1).astype(np.int8)
    row_of = np.full(len(labels) + 1, -1, np.int32)
    row_of[rows] = np.arange(len(rows))
    counts = np.zeros((len(rows), 2, 2, unknown + 1, unknown + 1), np.float32)
    votes = np.zeros((len(rows), 2, unknown + 1), np.float32)
    ties = layout.ties_of_pair
    _count_triads(layout.triangles.edges, row_of[ties], states[ties], _closeness(layout), counts, votes)
    if not layout.network.directed:
        counts, votes = counts.sum(axis=(1, 2)), votes.sum(axis=1)
    return np.hstack([np.log1p(counts).reshape(len(rows), -1), 4 * np.sqrt(votes).reshape(len(rows), -1)])

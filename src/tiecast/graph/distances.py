"""How far apart pairs of actors are, and how many short walks join them."""

import numpy as np
from scipy import sparse

from tiecast.graph.entries import as_rows
from tiecast.graph.pair_sums import share_out
from tiecast.runtime.kernels import kernel


def pair_distances(
    arcs: sparse.csr_array, reversed_arcs: sparse.csr_array, pairs: np.ndarray, farthest: int
) -> np.ndarray:
    """The length of the shortest path from each pair's first actor to its second, or infinity past `farthest`."""
    starts, neighbours = _both_ways(arcs, reversed_arcs)
    pairs, distances = as_rows(pairs), np.empty(len(pairs))

    def work(start: int, stop: int) -> None:
        seen, queues = np.zeros((2, 2, arcs.shape[0]), np.int32)
        bounds = np.zeros((2, 3), np.int64)
        _search(starts, neighbours, pairs[start:stop], farthest, seen, queues, bounds, distances[start:stop])

    share_out(work, len(pairs))
    return distances


def _both_ways(arcs: sparse.csr_array, reversed_arcs: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Row starts for going forwards (0) and backwards (1), into one array of neighbours."""
    if arcs is reversed_arcs:
        return as_rows(np.stack([arcs.indptr, arcs.indptr])), as_rows(arcs.indices)
    starts = np.stack([arcs.indptr, reversed_arcs.indptr + arcs.nnz])
    return as_rows(starts), as_rows(np.concatenate([arcs.indices, reversed_arcs.indices]))


@kernel
def _search(
    starts: np.ndarray,
    neighbours: np.ndarray,
    pairs: np.ndarray,
    farthest: int,
    seen: np.ndarray,
    queues: np.ndarray,
    bounds: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Breadth first from both ends, always widening the side with fewer links to follow.

    A row of `bounds` holds where a side's frontier begins and ends in its queue, and its number of links.
    """
    for pair in range(len(pairs)):
        stamp = pair + 1
        for side in range(2):
            actor = pairs[pair, side]
            seen[side, actor], queues[side, 0] = stamp, actor
            bounds[side, 0], bounds[side, 1] = 0, 1
            bounds[side, 2] = starts[side, actor + 1] - starts[side, actor]
        steps, met = 0, pairs[pair, 0] == pairs[pair, 1]
        while not met and steps < farthest and bounds[0, 2] > 0 and bounds[1, 2] > 0:
            side = 1 if bounds[1, 2] < bounds[0, 2] else 0
            place, end, links = bounds[side, 0], bounds[side, 1], 0
            while place < bounds[side, 1] and not met:
                actor = queues[side, place]
                place += 1
                for entry in range(starts[side, actor], starts[side, actor + 1]):
                    reached = neighbours[entry]
                    if seen[1 - side, reached] == stamp:
                        met = True
                        break
                    if seen[side, reached] != stamp:
                        seen[side, reached], queues[side, end] = stamp, reached
                        end += 1
                        links += starts[side, reached + 1] - starts[side, reached]
            bounds[side, 0], bounds[side, 1], bounds[side, 2] = place, end, links
            steps += 1
        distances[pair] = steps if met else np.inf


def three_step_walks(
    arcs: sparse.csr_array, reversed_arcs: sparse.csr_array, pairs: np.ndarray
) -> np.ndarray:
    """The entries of A³ at the pairs.

    Two steps are taken from one end, once for all the pairs that share it, and one from the other.
    Each pair picks the end that makes this cheaper.
    """
    starts, neighbours = _both_ways(arcs, reversed_arcs)
    n_actors, degrees = arcs.shape[0], np.diff(starts).astype(np.float32)
    costs = [
        (matrix @ degrees[side] / np.maximum(np.bincount(pairs[:, side], minlength=n_actors), 1))[
            pairs[:, side]
        ]
        + degrees[1 - side, pairs[:, 1 - side]]
        for side, matrix in enumerate((arcs, reversed_arcs))
    ]
    sides = (costs[1] < costs[0]).astype(np.int32)
    near, far = np.where(sides, pairs[:, 1], pairs[:, 0]), np.where(sides, pairs[:, 0], pairs[:, 1])
    order = np.argsort(2 * near.astype(np.int64) + sides, kind="stable")
    tasks, walks = as_rows(np.column_stack([sides, near, far])[order]), np.empty(len(pairs))

    def work(start: int, stop: int) -> None:
        found = np.empty(stop - start)
        _count_walks(starts, neighbours, tasks[start:stop], np.zeros((n_actors, 2), np.int32), found)
        walks[order[start:stop]] = found

    share_out(work, len(pairs))
    return walks


@kernel
def _count_walks(
    starts: np.ndarray, neighbours: np.ndarray, tasks: np.ndarray, reached: np.ndarray, walks: np.ndarray
) -> None:
    """A row of `reached` holds the stamp of the last end that reached an actor, and by how many walks."""
    stamp = 0
    for task in range(len(tasks)):
        side, near, far = tasks[task, 0], tasks[task, 1], tasks[task, 2]
        if task == 0 or near != tasks[task - 1, 1] or side != tasks[task - 1, 0]:
            stamp += 1
            for entry in range(starts[side, near], starts[side, near + 1]):
                middle = neighbours[entry]
                for onward in range(starts[side, middle], starts[side, middle + 1]):
                    actor = np.uint32(neighbours[np.uint32(onward)])
                    reached[actor, 1] = reached[actor, 1] * (reached[actor, 0] == stamp) + 1
                    reached[actor, 0] = stamp
        total = 0
        for entry in range(starts[1 - side, far], starts[1 - side, far + 1]):
            actor = np.uint32(neighbours[np.uint32(entry)])
            total += reached[actor, 1] * (reached[actor, 0] == stamp)
        walks[task] = total

"""The chances that random walks join pairs of actors, by local push, in memory that grows with the edges."""

import numpy as np
from scipy import sparse

from tiecast.graph.entries import as_rows, row_totals
from tiecast.graph.pair_sums import unsigned
from tiecast.runtime.kernels import kernel, map_ranges, thread_count

CERTAIN = 1 << 30
"""Chances are whole multiples of one over this. Their sums are exact, so their order cannot change them."""
LANES = 32
"""How many walks advance side by side, where they cover the same ground."""


class RandomWalks:
    """Walks that take each tie of a symmetric matrix in proportion to its positive weight."""

    def __init__(self, ties: sparse.csr_array) -> None:
        self._ties, self._degrees = unsigned(ties), np.diff(ties.indptr)
        self.strengths = row_totals(ties).astype(np.float32)
        self._shares = np.repeat(self.strengths, self._degrees)
        np.divide(ties.data, self._shares, out=self._shares)

    def chances(self, pairs: np.ndarray, steps: int, resolution: int) -> np.ndarray:
        """(steps, pairs): the chance that a walk from the first actor is at the second after 1, 2, ... steps.

        A walk is given up at an actor where its chance per tie is below one over `resolution`, so a step reads
        at most that many ties however large the network is.
        """
        floors = np.minimum(self._degrees * (CERTAIN / resolution) + 1, 2 * CERTAIN - 1).astype(np.int32)
        order, n_actors = np.argsort(pairs[:, 0], kind="stable"), len(floors)
        sources, targets = pairs[order].T
        bounds = np.flatnonzero(np.diff(sources, prepend=-1, append=-1))
        walkers, targets = as_rows(sources[bounds[:-1]]), as_rows(targets)
        lanes = LANES if len(self._shares) < 8 * resolution and len(walkers) > 2 else 1
        found = np.zeros((steps, len(pairs)), np.int32)

        def work(start: int, stop: int) -> None:
            chances, visited = (
                np.zeros((2, n_actors, lanes), np.int32),
                np.empty((2, n_actors + 1), np.uint32),
            )
            scratch = chances, visited, np.zeros(n_actors, np.bool_), np.empty(lanes, np.float32)
            tasks = walkers[start:stop], bounds[start:], targets
            _walk(*self._ties, self._shares, floors, *tasks, *scratch, found)

        map_ranges(work, len(walkers), max(8 * LANES, -(-len(walkers) // thread_count())))
        chances = np.empty(found.shape, np.float32)
        chances[:, order] = found * np.float32(1 / CERTAIN)
        return chances


@kernel
def _walk(
    starts: np.ndarray,
    neighbours: np.ndarray,
    shares: np.ndarray,
    floors: np.ndarray,
    walkers: np.ndarray,
    bounds: np.ndarray,
    targets: np.ndarray,
    chances: np.ndarray,
    visited: np.ndarray,
    listed: np.ndarray,
    leaving: np.ndarray,
    found: np.ndarray,
) -> None:
    """`chances` and `visited` hold this step and the next in turn. A walker's pairs lie between its `bounds`."""
    lanes = len(leaving)
    for first in range(0, len(walkers), lanes):
        count = n_visited = min(lanes, len(walkers) - first)
        for lane in range(count):
            visited[0, lane], chances[0, walkers[first + lane], lane] = walkers[first + lane], CERTAIN
        for step in range(len(found) + 1):
            now, then, reached, n_reached = chances[step % 2], chances[1 - step % 2], visited[1 - step % 2], 0
            for actor in visited[step % 2, :n_visited]:
                # The first step is always taken, and the round after the last one only clears up.
                floor, going = floors[actor] if step else np.int32(1), 0
                for lane in range(lanes):
                    goes = now[actor, lane] >= floor
                    leaving[lane], now[actor, lane] = now[actor, lane] * goes, 0
                    going += goes
                if not going or step == len(found):
                    continue
                for entry in range(starts[actor], starts[actor + 1]):
                    other, share = neighbours[entry], shares[entry]
                    reached[np.uint64(n_reached)] = other
                    n_reached += not listed[other]
                    listed[other] = True
                    for lane in range(lanes):
                        then[other, np.uint64(lane)] += np.int32(leaving[np.uint64(lane)] * share)
            n_visited = n_reached
            for actor in reached[:n_reached]:
                listed[actor] = False
            for lane in range(count if n_reached else 0):
                for pair in range(bounds[first + lane], bounds[first + lane + 1]):
                    found[step, pair] = then[targets[pair], lane]

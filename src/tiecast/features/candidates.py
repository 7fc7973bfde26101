"""The pairs that might link next, listed source by source in blocks of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tiecast.features.activity import actor_activity
from tiecast.graph.entries import as_rows
from tiecast.network.network import Network
from tiecast.runtime.kernels import kernel, map_threads, thread_count

PROMINENT = 200
SHORTEST_LIST = 20
STEPS_PER_CANDIDATE = 25
BLOCK = 300_000


@dataclass(frozen=True, eq=False)
class Block:
    """(p, 2) pairs, each source's together, and the rough `promise` of each."""

    pairs: np.ndarray
    promise: np.ndarray


class Candidates:
    """For each source: its neighbours' neighbours, those who link to it, and the most prominent actors.

    Prominent means recently active or, without times, well linked. Work and memory are held to about
    `budget` pairs, shared out by prominence: a source with more than its share keeps the most promising, and
    only the most prominent neighbours of a hub are reached through it. No share is below `shortest`.
    """

    def __init__(self, network: Network, budget: int, shortest: int = SHORTEST_LIST) -> None:
        skeleton, n_actors = network.skeleton, network.n_actors
        degree = np.diff(skeleton.indptr).astype(np.int64)
        activity = actor_activity(network)["recent_links"].to_numpy(float) if network.timed else degree
        # Rounded, so that no processor's last digit decides the order.
        self.prominence = np.round(activity / max(activity.mean(), 1e-9), 4) + 0.05
        self.importance = self.prominence + 0.25
        """Roughly how likely each source is to link, with a floor for those who come back."""
        shares = (budget * self.importance / self.importance.sum()).clip(shortest, max(n_actors, shortest))
        self._fan = int(degree.max())
        while self._fan > shortest and degree @ degree.clip(max=self._fan) > STEPS_PER_CANDIDATE * budget:
            self._fan = self._fan * 3 // 4
        self._prominent = min(max(PROMINENT, shortest), n_actors)
        reach = skeleton @ (degree.clip(max=self._fan) + 1.0) + self._prominent
        self.bounds = np.minimum(reach, shares.clip(max=n_actors)).astype(np.int64)
        """At least the number of each source's candidates."""

        # Targets go by their rank in prominence, which puts the head of each list first and the memory close.
        self._actor_at = as_rows(np.argsort(-self.prominence, kind="stable"))
        ranked = skeleton[self._actor_at].T.tocsr()
        rank_of = as_rows(np.argsort(self._actor_at))
        arrays = (
            skeleton.indptr,
            skeleton.indices,
            ranked.indices,
            network.adjacency.indptr,
            network.adjacency.indices,
        )
        self._graph = (*map(as_rows, arrays), rank_of, np.sqrt(self.prominence[self._actor_at]))

    def blocks(self, sources: np.ndarray) -> Iterator[Block]:
        """The candidates of `sources`, in their order. Blocks are the same on any number of cores."""
        block_of = np.cumsum(self.bounds[sources]) // BLOCK
        parts = np.split(as_rows(sources), np.flatnonzero(np.diff(block_of)) + 1)
        for first in range(0, len(parts), thread_count()):
            yield from map_threads(self._block, parts[first : first + thread_count()])

    def _block(self, sources: np.ndarray) -> Block:
        n_actors, room = len(self.bounds), self.bounds[sources].sum()
        pairs, promise = np.empty((room, 2), np.int32), np.empty(room)
        scratch = np.zeros(n_actors), np.empty(n_actors + 1, np.int32), np.empty(n_actors)
        limits = self._fan, self._prominent, self.bounds
        count = _list_candidates(*self._graph, sources, *limits, *scratch, pairs, promise)
        pairs[:count, 1] = self._actor_at[pairs[:count, 1]]
        return Block(pairs[:count], promise[:count])


@kernel
def _list_candidates(
    starts: np.ndarray,
    neighbours: np.ndarray,
    ranked_neighbours: np.ndarray,
    link_starts: np.ndarray,
    linked: np.ndarray,
    rank_of: np.ndarray,
    pull: np.ndarray,
    sources: np.ndarray,
    fan: int,
    prominent: int,
    bounds: np.ndarray,
    closeness: np.ndarray,
    found: np.ndarray,
    merit: np.ndarray,
    pairs: np.ndarray,
    promise: np.ndarray,
) -> int:
    """Promise is closeness (resource allocation, plus 1 for a reverse link) times the target's pull."""
    count = 0
    for source in sources:
        # What is barred starts below zero, and so is never found.
        closeness[rank_of[source]] = -np.inf
        for entry in range(link_starts[source], link_starts[source + 1]):
            closeness[rank_of[linked[entry]]] = -np.inf
        size, longest = 0, bounds[source]
        for rank in range(min(prominent, 2 * longest)):
            found[size] = rank
            size += closeness[rank] == 0
            closeness[rank] += 0.001
        for entry in range(starts[source], starts[source + 1]):
            middle = neighbours[entry]
            found[size] = rank_of[middle]
            size += closeness[rank_of[middle]] == 0
            closeness[rank_of[middle]] += 1.0
            degree = starts[middle + 1] - starts[middle]
            for onward in range(starts[middle], starts[middle] + min(degree, fan)):
                target = np.uint32(ranked_neighbours[np.uint64(onward)])
                found[np.uint64(size)] = target
                size += closeness[target] == 0
                closeness[target] += 1.0 / degree
        for place in range(size):
            merit[place] = closeness[found[place]] * pull[found[place]]
            closeness[found[place]] = 0
        closeness[rank_of[source]] = 0
        for entry in range(link_starts[source], link_starts[source + 1]):
            closeness[rank_of[linked[entry]]] = 0
        if size > longest:
            _move_best_first(merit, found, size, longest)
        for place in range(min(size, longest)):
            pairs[count, 0], pairs[count, 1], promise[count] = source, found[place], merit[place]
            count += 1
    return count


@kernel
def _move_best_first(merit: np.ndarray, found: np.ndarray, size: int, wanted: int) -> None:
    """Hoare's selection of the `wanted` highest of the first `size` merits."""
    low, high = 0, size - 1
    while low < high:
        pivot, left, right = merit[wanted], low, high
        while left <= right:
            while merit[left] > pivot:
                left += 1
            while merit[right] < pivot:
                right -= 1
            if left <= right:
                merit[left], merit[right] = merit[right], merit[left]
                found[left], found[right] = found[right], found[left]
                left, right = left + 1, right - 1
        if right < wanted:
            low = left
        if wanted < left:
            high = right

"""Events as the counters read them: plain arrays in time order, with a number for each distinct pair."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from tiecast.graph.entries import as_rows, entry_places
from tiecast.network.links import PairGroups
from tiecast.network.network import Network


@dataclass(frozen=True, eq=False)
class EventLog:
    """Directed events, sorted by time, then source, then target. Make one with `of` or `from_arrays`.

    Attributes:
        pairs: the distinct (source, target) pairs. An entry's place is the pair's number, and its value is the
            pair's first event. The matrix has one row and column more than there are actors, which stands for
            any actor that the log lacks.
        pair_of: each event's pair, by number.
    """

    sources: np.ndarray
    targets: np.ndarray
    times: np.ndarray
    pairs: sparse.csr_array
    pair_of: np.ndarray

    @classmethod
    def of(cls, network: Network, loops: bool = False) -> Self:
        """The events of a timed network, without those from an actor to itself unless `loops`."""
        sources, targets, times = (network.events[name].to_numpy() for name in ("source", "target", "time"))
        if not loops and not (kept := sources != targets).all():
            sources, targets, times = sources[kept], targets[kept], times[kept]
        return cls.from_arrays(sources, targets, times, network.n_actors, network.directed)

    @classmethod
    def from_arrays(
        cls, sources: ArrayLike, targets: ArrayLike, times: ArrayLike, n_actors: int, directed: bool = True
    ) -> Self:
        """Events in any order and on any clock. An undirected one counts as one in each direction."""
        first, second = np.asarray(sources, np.int32), np.asarray(targets, np.int32)
        clock = np.asarray(times, np.float64)
        if not directed:
            turned = first != second
            first, second = np.append(first, second[turned]), np.append(second, first[turned])
            clock = np.append(clock, clock[turned])
        if (clock[1:] < clock[:-1]).any():
            order = np.argsort(clock, kind="stable")
            first, second, clock = first[order], second[order], clock[order]
        pairs, pair_of = numbered_pairs(first, second, (n_actors + 1, n_actors + 1))
        if not (later := clock[1:] > clock[:-1]).all():
            # The order of a file's rows must not matter, so the events of one time are sorted by their pair.
            keys = np.zeros(len(clock), np.int64)
            keys[1:] = later
            np.cumsum(keys, out=keys)
            keys *= pairs.nnz
            keys += pair_of
            keys.sort()
            np.remainder(keys, pairs.nnz, out=pair_of, casting="unsafe")
            del keys
            first = np.arange(n_actors + 1, dtype=np.int32).repeat(np.diff(pairs.indptr))[pair_of]
            second = pairs.indices[pair_of]
        pairs.data[:] = len(clock)
        np.minimum.at(pairs.data, pair_of, np.arange(len(clock), dtype=np.int32))
        # The kernels are compiled for one type of array, and a stored network's are read-only.
        return cls(
            as_rows(first), as_rows(second), np.require(clock, requirements=["C", "W"]), pairs, pair_of
        )

    def __len__(self) -> int:
        return len(self.times)

    @property
    def n_actors(self) -> int:
        return self.pairs.shape[0] - 1

    @property
    def end(self) -> float:
        """The first moment at which every event is an earlier one."""
        return float(np.nextafter(self.times[-1], np.inf)) if len(self) else 0.0

    @cached_property
    def is_first(self) -> np.ndarray:
        """Whether each event is the first of its pair."""
        first = np.zeros(len(self), bool)
        first[self.pairs.data] = True
        return first

    @cached_property
    def pair_ends(self) -> np.ndarray:
        """(distinct pairs, 2): the source and the target of each, by number."""
        return np.column_stack([self.sources[self.pairs.data], self.pairs.indices])

    def numbers(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Each pair's number, or -1 if it has no event."""
        return entry_places(self.pairs, sources, targets)

    def contacted(self, sources: np.ndarray, targets: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Whether each pair has an event strictly before its time."""
        numbers = self.numbers(sources, targets)
        found = numbers >= 0
        found[found] = self.times[self.pairs.data[numbers[found]]] < times[found]
        return found


def numbered_pairs(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> tuple[sparse.csr_array, np.ndarray]:
    """A matrix with an entry of 0 for each distinct (row, column), and each given one's place among them."""
    groups = PairGroups.of(rows, columns, max(shape))
    starts = np.searchsorted(groups.source, np.arange(shape[0] + 1, dtype=np.int32)).astype(np.int32)
    places = groups.by_event(np.arange(len(groups.source), dtype=np.int32))
    return sparse.csr_array((np.zeros_like(groups.target), groups.target, starts), shape=shape), places

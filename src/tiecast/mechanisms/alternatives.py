"""Who else could have been the target: everyone at risk, or a sample of them.

A uniform sample from a large network would hold no earlier partner and no friend of a friend, and so say little
about the terms that matter most. Draws therefore favour such actors, and each row is weighted by the inverse of
its chance of being drawn, which keeps the estimates consistent (McFadden 1978).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from scipy import sparse

from tiecast.features.event_log import EventLog
from tiecast.mechanisms.history import Dyads, History, start_times
from tiecast.mechanisms.terms import Term
from tiecast.runtime.kernels import kernel

CHOSEN = -1
SHARES = {"anyone": 0.4, "popular": 0.2, "partner": 0.2, "two steps": 0.2, "related": 0.15}
"""How often each kind of draw is made, relative to the other kinds that have someone to offer."""


@dataclass(frozen=True, eq=False)
class RiskSet:
    """Who can be a target.

    Attributes:
        since: for each actor, the time after which it can be one: -inf for always, and inf for never.
    """

    since: np.ndarray

    @classmethod
    def of(cls, marked: np.ndarray) -> Self:
        return cls(np.where(marked, -np.inf, np.inf))

    @cached_property
    def actors(self) -> np.ndarray:
        """Those who are ever at risk, in order of arrival."""
        return np.argsort(self.since, kind="stable")[: np.count_nonzero(self.since < np.inf)].astype(np.int32)

    def sizes(self, times: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.since[self.actors], times)

    def admits(self, sources: np.ndarray, targets: np.ndarray, times: np.ndarray) -> np.ndarray:
        return (self.since[targets] < times) & (sources != targets)

    def draw(self, times: np.ndarray, randoms: np.ndarray) -> np.ndarray:
        """Uniformly, for each of the (times, draws) numbers between 0 and 1."""
        return self.actors[(randoms * self.sizes(times)[:, None]).astype(np.int64)]


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Each actor's neighbours in either direction, in the order in which it met them.

    Attributes:
        owners: the two actors of each first meeting, one after the other, in time order.
        times: of the meetings.
    """

    starts: np.ndarray
    neighbours: np.ndarray
    owners: np.ndarray
    times: np.ndarray

    def draw(
        self, sources: np.ndarray, times: np.ndarray, randoms: np.ndarray, steps: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The ends of uniformly drawn walks of one or two steps from each source, and how many walks it has."""
        ends, walks = np.zeros(randoms.shape, np.int32), np.zeros(len(sources), np.int64)
        earlier = 2 * np.searchsorted(self.times, times)
        _draw_walks(self.starts, self.neighbours, self.owners, earlier, sources, randoms, steps, ends, walks)
        return ends, walks


def neighbours_in(log: EventLog) -> Neighbours:
    firsts = np.sort(log.pairs.data)
    back = log.numbers(log.targets[firsts], log.sources[firsts])
    firsts = firsts[(back < 0) | (log.pairs.data[back] > firsts)]
    ends = np.column_stack([log.sources[firsts], log.targets[firsts]])
    # With a column for each end of each meeting, a row lists an actor's neighbours in time order.
    columns = np.arange(ends.size + 1, dtype=np.int32)
    met = sparse.csc_array((ends[:, ::-1].ravel(), ends.ravel(), columns), (log.n_actors, ends.size)).tocsr()
    return Neighbours(met.indptr.astype(np.int64), met.data, ends.ravel(), log.times[firsts])


@kernel
def _draw_walks(
    starts: np.ndarray,
    neighbours: np.ndarray,
    owners: np.ndarray,
    earlier: np.ndarray,
    sources: np.ndarray,
    randoms: np.ndarray,
    steps: int,
    ends: np.ndarray,
    walks: np.ndarray,
) -> None:
    degrees, passed, done = np.zeros(len(starts), np.int64), np.zeros(len(starts), np.int64), 0
    for choice in range(len(sources)):
        for meeting in range(done, earlier[choice]):
            degrees[owners[meeting]] += 1
        done, first, degree = earlier[choice], starts[sources[choice]], degrees[sources[choice]]
        if steps == 2:
            for place in range(degree):
                passed[place + 1] = passed[place] + degrees[neighbours[first + place]]
        walks[choice] = passed[degree] if steps == 2 else degree
        for draw in range(randoms.shape[1] if degree else 0):
            walk = int(randoms[choice, draw] * walks[choice])
            if steps == 2:
                place = int(np.searchsorted(passed[: degree + 1], walk, side="right")) - 1
                ends[choice, draw] = neighbours[starts[neighbours[first + place]] + walk - passed[place]]
            else:
                ends[choice, draw] = neighbours[first + walk]


@dataclass(frozen=True, eq=False)
class Sample:
    """Independent draws of targets for each of some sources.

    Attributes:
        targets: (sources, draws). Some may not be at risk, and are to be dropped.
        kinds: of each draw, as its place in `units`.
        units: by kind of draw and for each source, the chance that one draw takes a given way to a target.
    """

    targets: np.ndarray
    kinds: np.ndarray
    units: dict[str, np.ndarray]
    related: EventLog | None

    def weights(self, dyads: Dyads, sets: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """(weightings, dyads): the inverse of the chance that one draw gives each target.

        The first weighting is for all draws. Then comes one for each kind, which keeps only that kind and the
        uniform draws: a term that is fitted alone would be biased by draws that favour the other terms.

        Args:
            sets: whose draw each dyad is, among the sources.
            kinds: of those draws, with `CHOSEN` for a target that was chosen and not drawn.
        """
        chances = np.array([unit[sets] * self._ways(kind, dyads) for kind, unit in self.units.items()])
        every = chances.sum(axis=0)
        chances[1:] += chances[0]
        kept = (kinds <= 0) | (kinds == np.arange(len(chances))[:, None])
        return np.vstack([1 / every, kept / chances])

    def _ways(self, kind: str, dyads: Dyads) -> np.ndarray | int:
        """In how many ways a draw of this kind can reach each target."""
        if kind == "popular":
            return dyads.received
        if kind == "partner":
            return dyads.contacted | dyads.reversed.contacted
        if kind == "two steps":
            return dyads.paths["common_neighbours"].to_numpy()
        if kind == "related" and self.related is not None:
            return self.related.contacted(dyads.pairs[:, 0], dyads.pairs[:, 1], dyads.times)
        return 1


def kinds_of_draw(terms: Sequence[Term]) -> list[str]:
    """Uniform draws, and then each kind that a term needs."""
    return list(dict.fromkeys(["anyone", *(term.draws for term in terms)]))


def draw_sample(
    history: History,
    terms: Sequence[Term],
    risk: RiskSet,
    sources: np.ndarray,
    times: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> Sample:
    """`count` targets for each source, from what was known before its time. The times are in order."""
    log, randoms, related = history.log, rng.random((len(sources), count)), _related(history, terms)
    neighbours_of = cache(neighbours_in)

    def offer(kind: str) -> tuple[np.ndarray, np.ndarray]:
        """A target for each of the `randoms`, and how many ways each source has to draw one."""
        if kind == "anyone":
            return risk.draw(times, randoms), risk.sizes(times)
        if kind == "popular":
            earlier = np.searchsorted(log.times, times)
            return np.append(log.targets, 0)[(randoms * earlier[:, None]).astype(np.int64)], earlier
        neighbours = neighbours_of(related if related is not None and kind == "related" else log)
        return neighbours.draw(sources, times, randoms, steps=2 if kind == "two steps" else 1)

    names = kinds_of_draw(terms)
    targets, ways = zip(*map(offer, names), strict=True)
    shares = np.array([SHARES[name] for name in names])[:, None] * np.greater(ways, 0)
    shares /= shares.sum(axis=0)
    kinds = (rng.random(randoms.shape) >= shares.cumsum(axis=0)[:-1, :, None]).sum(axis=0, dtype=np.int8)
    units = dict(zip(names, shares / np.maximum(ways, 1), strict=True))
    return Sample(np.choose(kinds, targets).astype(np.int32), kinds, units, related)


def _related(history: History, terms: Sequence[Term]) -> EventLog | None:
    """The ties of the relations that are terms, without direction."""
    names = [term.name.partition(":")[2] for term in terms if term.draws == "related"]
    if not names:
        return None
    ties = history.network.relations[history.network.relations["relation"].isin(names)]
    size = history.network.n_actors
    return EventLog.from_arrays(ties["source"], ties["target"], start_times(ties), size, False)

"""Who else could have been the target: everyone at risk, or a sample of them.

A uniform sample from a large network would hold no earlier partner and no friend of a friend, and so say little
about the terms that matter most. Draws therefore favour such actors, and each row is weighted by the inverse of
its chance of being drawn, which keeps the estimates consistent (McFadden 1978).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tiecast.features.event_log import EventLog
from tiecast.features.events import EventCounters
from tiecast.mechanisms.history import Dyads, History, start_times
from tiecast.mechanisms.terms import Term
from tiecast.runtime.kernels import kernel

DRAWS = 30
SHARES = {"anyone": 0.25, "popular": 0.25, "partner": 0.2, "two steps": 0.3, "related": 0.15}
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
        owners: the actor who gains a neighbour, for each meeting in time order.
        times: of the meetings.
    """

    starts: np.ndarray
    neighbours: np.ndarray
    owners: np.ndarray
    times: np.ndarray

    @classmethod
    def of(cls, log: EventLog) -> Self:
        first = log.is_first
        both = EventLog.from_arrays(
            log.sources[first], log.targets[first], log.times[first], log.n_actors, False
        )
        owners, others, times = (column[both.is_first] for column in (both.sources, both.targets, both.times))
        return cls(
            both.pairs.indptr.astype(np.int64), others[np.argsort(owners, kind="stable")], owners, times
        )

    def draw(
        self, sources: np.ndarray, times: np.ndarray, randoms: np.ndarray, steps: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The ends of uniformly drawn walks of one or two steps from each source, and how many walks it has."""
        ends, walks = np.zeros(randoms.shape, np.int32), np.zeros(len(sources), np.int64)
        earlier = np.searchsorted(self.times, times)
        _draw_walks(self.starts, self.neighbours, self.owners, earlier, sources, randoms, steps, ends, walks)
        return ends, walks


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
                place = np.searchsorted(passed[: degree + 1], walk, side="right") - 1
                ends[choice, draw] = neighbours[starts[neighbours[first + place]] + walk - passed[place]]
            else:
                ends[choice, draw] = neighbours[first + walk]


@dataclass(frozen=True, eq=False)
class Sample:
    """Independent draws of targets for each of some sources.

    Attributes:
        targets: (sources, draws). Some may not be at risk, and are to be dropped.
        units: by kind of draw and for each source, the chance that one draw takes a given way to a target.
    """

    targets: np.ndarray
    units: dict[str, np.ndarray]
    related: EventCounters | None

    def chances(self, dyads: Dyads, sets: np.ndarray) -> np.ndarray:
        """The chance that one draw gives each dyad's target, where `sets` says which source's draw is meant."""
        contacts = dyads.contacts
        ways = {
            "anyone": 1.0,
            "popular": dyads.received,
            "partner": (contacts["pair_events"] + contacts["reverse_events"]).to_numpy() > 0,
        }
        if "two steps" in self.units:
            ways["two steps"] = dyads.paths["common_neighbours"].to_numpy()
        if self.related:
            ways["related"] = (
                self.related.of_pairs(dyads.pairs, ["pair"], dyads.times)["pair_events"].to_numpy() > 0
            )
        return np.sum([self.units[kind][sets] * ways[kind] for kind in ways], axis=0)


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
    log, randoms = history.log, rng.random((len(sources), count))
    earlier, partners = np.searchsorted(log.times, times), Neighbours.of(log)
    offers = {
        "anyone": (risk.draw(times, randoms), risk.sizes(times)),
        "popular": (np.append(log.targets, 0)[(randoms * earlier[:, None]).astype(np.int64)], earlier),
        "partner": partners.draw(sources, times, randoms, 1),
    }
    if not history.network.two_mode:
        offers["two steps"] = partners.draw(sources, times, randoms, 2)
    if related := _related(history, terms):
        offers["related"] = Neighbours.of(related.log).draw(sources, times, randoms, 1)
    shares = np.array([SHARES[kind] * (ways > 0) for kind, (_, ways) in offers.items()])
    shares /= shares.sum(axis=0)
    kinds = (rng.random(randoms.shape) >= shares.cumsum(axis=0)[:-1, :, None]).sum(axis=0)
    units = {kind: share / np.maximum(offers[kind][1], 1) for kind, share in zip(offers, shares, strict=True)}
    return Sample(
        np.choose(kinds, [targets for targets, _ in offers.values()]).astype(np.int32), units, related
    )


def _related(history: History, terms: Sequence[Term]) -> EventCounters | None:
    """The ties of the relations that are terms, without direction."""
    names = [term.name.partition(":")[2] for term in terms if term.name.startswith(("tie:", "reverse_tie:"))]
    if not names:
        return None
    ties = history.network.relations[history.network.relations["relation"].isin(names)]
    size = history.network.n_actors
    return EventCounters(EventLog.from_arrays(ties["source"], ties["target"], start_times(ties), size, False))

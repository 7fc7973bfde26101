"""The targets worth scoring for a source at a time, and weighted samples of all its targets to learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.graph.entries import as_rows
from tiecast.network.links import pair_keys, stable_order
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import kernel
from tiecast.studies.interactions.counters import counters_of, with_relations
from tiecast.studies.interactions.periods import arrivals, horizon_of, log_of

WIDTHS = (10, 10, 5)
"""How many of an actor's latest contacts a walk goes on to, at each of its steps."""
STRANGER_PAIRS = 60_000
FEWEST_STRANGERS = 20
"""A period's candidates hold about so many pairs without a past, and at least so many for each source."""
DORMANT = 0.2
"""The activity that every known actor is credited with, since some come back."""
STRANGER_PROMISE = 0.02
"""In sampling, how much a walk to a stranger counts, where the source's own latest contact counts 1."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Targets for some queries, each query's together.

    Attributes:
        queries: the place of the query that each target is for.
        promise: a rough weight for sampling: the likelier the target, the higher.
    """

    queries: np.ndarray
    targets: np.ndarray
    promise: np.ndarray

    @classmethod
    def of(
        cls,
        network: Network,
        sources: np.ndarray,
        times: np.ndarray,
        popular: np.ndarray,
        strangers: int,
        depth: int = 2**31,
    ) -> Self:
        """Each source's partners in its last `depth` contacts, and so many `strangers`.

        Strangers are found by short walks along the latest contacts, and among the `popular` actors, which are
        given best first, as one row for all queries or a row for each.
        """
        log_times, starts, others, events = _histories(network)
        partners = np.minimum(starts[sources + 1] - starts[sources], min(depth, network.n_actors))
        room = int(np.sum(partners + strangers))
        found = cls(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room))
        asked = (as_rows(sources), np.searchsorted(log_times, times), as_rows(np.atleast_2d(popular)))
        limits = (network.first_target, depth, strangers)
        scratch = (np.zeros(network.n_actors), np.empty(network.n_actors, np.int32))
        lists = (found.queries, found.targets, found.promise)
        return found.take(slice(_list_targets(starts, others, events, *asked, *limits, *scratch, *lists)))

    def take(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.queries[rows], self.targets[rows], self.promise[rows])


@per_object
def _histories(network: Network) -> tuple[np.ndarray, ...]:
    """Each actor's contacts in either direction and its ties in relations, in time order, without direct repeats."""
    log = with_relations(network, network.relations)
    ends = np.column_stack([log.sources, log.targets])
    order = stable_order(ends.ravel().astype(np.int64))
    owners, others = ends.ravel()[order], ends.ravel()[order ^ 1]
    kept = (np.diff(owners, prepend=-1) != 0) | (np.diff(others, prepend=-1) != 0)
    starts = np.searchsorted(owners[kept], np.arange(network.n_actors + 1))
    return log.times, starts, others[kept], as_rows(order[kept] // 2)


@kernel
def _list_targets(
    starts: np.ndarray,
    others: np.ndarray,
    events: np.ndarray,
    sources: np.ndarray,
    earlier: np.ndarray,
    popular: np.ndarray,
    first_target: int,
    depth: int,
    strangers: int,
    weight: np.ndarray,
    found: np.ndarray,
    queries: np.ndarray,
    targets: np.ndarray,
    promise: np.ndarray,
) -> int:
    """Fill `queries`, `targets` and `promise`, and return how many rows they got.

    The latest contact of an actor weighs 1, the one before it 1/2, and so on. `weight` adds these up for each actor
    that is `found`. It is negative for the source's own partners, which marks them as not being strangers.
    """

    def latest(actor: int, now: int, most: int) -> np.ndarray:
        end = starts[actor] + np.searchsorted(events[starts[actor] : starts[actor + 1]], now)
        return others[max(starts[actor], end - most) : end][::-1]

    def reach(actor: int, amount: float, size: int) -> int:
        if actor < first_target or (weight[actor] < 0 < amount):
            return size
        if weight[actor] == 0:
            found[size] = actor
            size += 1
        weight[actor] += amount
        return size

    count = 0
    for query, source in enumerate(sources):
        now, size = earlier[query], 0
        for place, partner in enumerate(latest(source, now, depth)):
            size = reach(partner, -1 / (1 + place), size)
        partners = size
        for place, actor in enumerate(popular[query % len(popular)]):
            size = reach(actor, 1 / (4 + place), size)
        for first, partner in enumerate(latest(source, now, WIDTHS[0])):
            for second, middle in enumerate(latest(partner, now, WIDTHS[1])):
                step = 1 / ((1 + first) * (1 + second))
                if middle != source:
                    size = reach(middle, step, size)
                    for third, actor in enumerate(latest(middle, now, WIDTHS[2] if step > 0.1 else 0)):
                        if actor != source:
                            size = reach(actor, step / (2 + 2 * third), size)
        reached = found[partners:size]
        best = reached[np.argsort(-weight[reached], kind="mergesort")[:strangers]]
        for actor in np.concatenate((found[:partners], best)):
            queries[count], targets[count] = query, actor
            promise[count] = max(-weight[actor], STRANGER_PROMISE * weight[actor])
            count += 1
        weight[found[:size]] = 0
    return count


@per_object
def recent_activity(network: Network, time: float) -> tuple[np.ndarray, np.ndarray]:
    """How much each actor has lately sent and received, relative to the mean; 0 for those unknown at `time`."""
    counts = counters_of(network, (2 * horizon_of(network),)).of_actors(times=time)
    known = arrivals(network) < time
    sent, received = (np.sqrt(counts[name].to_numpy(float)) for name in ("sent_0", "received_0"))
    sent, received = (known * (each / (each[known].mean() or 1) + DORMANT) for each in (sent, received))
    return sent, received


@per_object
def _popular(network: Network, time: float, most: int) -> np.ndarray:
    received = recent_activity(network, time)[1][network.first_target :]
    best = np.argsort(-received, kind="stable")[: min(most, np.count_nonzero(received))]
    return network.first_target + best


def strangers_per_source(network: Network) -> int:
    """More in a small network, so that in the smallest every pair is a candidate."""
    return int(np.clip(STRANGER_PAIRS // network.n_sources, FEWEST_STRANGERS, network.n_actors))


def period_candidates(network: Network, sources: np.ndarray, time: float, fewest: int = 0) -> Candidates:
    """For the period that opens at `time`: all of a source's partners, and at least `fewest` strangers."""
    strangers = max(strangers_per_source(network), min(fewest, network.n_actors))
    popular = _popular(network, time, 2 * strangers + 1)
    listed = Candidates.of(network, sources, np.full(len(sources), time), popular, strangers + 1)
    return listed.take(listed.targets != sources[listed.queries])


def sampled_sources(network: Network, time: float, budget: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Sources known at `time` that have about `budget` candidates, and how many sources each stands for."""
    activity = recent_activity(network, time)[0][: network.n_sources]
    partners = np.bincount(log_of(network).pair_ends.ravel(), minlength=network.n_actors)[: network.n_sources]
    chance = chances(activity, budget, np.minimum(partners + strangers_per_source(network), network.n_actors))
    sources = np.flatnonzero(keyed_uniform(seed, actor_keys(network)[: network.n_sources]) < chance)
    return sources, 1 / chance[sources]


def chances(promise: np.ndarray, budget: float, cost: np.ndarray | float = 1.0) -> np.ndarray:
    """Probabilities of inclusion up to 1, in proportion to `promise`, whose expected total `cost` is `budget`."""
    if np.sum((promise > 0) * cost) <= budget:
        return (promise > 0).astype(float)
    scale = budget / max(np.sum(promise * cost), 1e-300)
    for _ in range(8):
        scale *= budget / max(np.sum(np.minimum(scale * promise, 1) * cost), 1e-300)
    # In coarse steps, so that a few more events seldom change a sample.
    return np.minimum(np.exp2(np.round(4 * np.log2(min(scale, 1e30))) / 4) * promise, 1)


def negative_sample(
    network: Network,
    listed: Candidates,
    keys: np.ndarray,
    known_by: float,
    budget: int,
    at_random: float,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Queries, targets and weights, such that each query's sample stands for all targets that were `known_by` then.

    About `budget` of the `listed` targets are kept, and each query gets `at_random` draws from the others, on average.
    `keys` identify the queries, so that each keeps its draws when events are added.
    """
    chance = chances(listed.promise, budget)
    kept = keyed_uniform(seed, keys[listed.queries], actor_keys(network)[listed.targets]) < chance
    by_arrival = network.first_target + np.argsort(arrivals(network)[network.first_target :], kind="stable")
    known, draws = np.searchsorted(arrivals(network)[by_arrival], known_by), int(np.ceil(at_random))
    queries, turns = np.divmod(np.arange(len(keys) * draws), draws)
    places = keyed_uniform(seed + 1, keys[queries], turns) * (draws / at_random)
    queries, targets = queries[places < 1], by_arrival[(places[places < 1] * known).astype(np.int64)]
    unlisted = ~pd.Index(pair_keys(queries, targets, network.n_actors)).isin(
        pair_keys(listed.queries, listed.targets, network.n_actors)
    )
    return (
        np.append(listed.queries[kept], queries[unlisted]),
        np.append(listed.targets[kept], targets[unlisted]),
        np.append(1 / chance[kept], np.full(unlisted.sum(), known / at_random)),
    )

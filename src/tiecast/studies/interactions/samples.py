"""What the two models learn from: weighted samples of a log's past periods, and of its past events."""

import numpy as np
import pandas as pd

from tiecast.features.event_log import EventLog
from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.models.base import Examples
from tiecast.network.links import find_keys
from tiecast.network.network import Network
from tiecast.studies.interactions.candidates import (
    Candidates,
    chances,
    negative_sample,
    period_candidates,
    recent_activity,
    sampled_sources,
)
from tiecast.studies.interactions.periods import (
    Period,
    arrivals,
    contacts_in,
    keys_of,
    log_of,
    observed,
    pairs_of,
    periods_of,
)

LISTED_PAIRS = 1_500_000
CONTACTS = 20_000
NON_CONTACTS = 50_000
"""Over all training periods, about the most pairs that are listed, and that are kept with and without a contact."""
NON_CONTACTS_EACH = 6
FEWEST_NON_CONTACTS = 4000
"""A small log gets this many pairs without a contact for each with one, and at least so many in all."""

LATEST_EVENTS = np.round(np.geomspace(1, 300, 24) + np.arange(24)).astype(int)
"""How far back in the log to look for the actors that are active when an event happens."""
OTHER_TARGETS = 10.0
OTHER_PAIRS = 0.75
OTHER_SOURCES = 1.5
UNKNOWN_TARGETS = 1.5
UNKNOWN_SOURCES = 1.0
"""What each kind of decoy weighs in all, beside the event that it is drawn for."""
UNKNOWN_STEP = 8
"""Decoys with an unknown actor are much alike, so only one event in so many gets them."""


def joined(parts: list[Examples]) -> Examples:
    fields = zip(*((part.actors, part.times, part.truth, part.weights) for part in parts), strict=True)
    actors, times, truth, weights = map(np.concatenate, fields)
    return Examples(actors, None, times, truth, weights)


def _rows(pairs: np.ndarray, times: np.ndarray | float, truth: bool, weights: np.ndarray | float) -> Examples:
    size = len(pairs)
    return Examples(pairs, None, np.full(size, times), np.full(size, truth), np.full(size, weights))


def period_sample(network: Network, n_periods: int, seed: int) -> Examples | None:
    """Pairs at the opening of the last periods, weighted to stand for all pairs of the actors known by then."""
    periods = periods_of(network)[:n_periods][::-1]
    return (
        joined([_period_rows(network, period, len(periods), seed) for period in periods]) if periods else None
    )


def _period_rows(network: Network, period: Period, n_periods: int, seed: int) -> Examples:
    time, seed, hashes = period.opening, seed + 4 * period.number, actor_keys(network)
    happened = contacts_in(network, period)
    contacts = pairs_of(network, happened)
    contacts = contacts[(arrivals(network)[contacts] < time).all(axis=1)]
    chance = chances(np.ones(len(contacts)), CONTACTS / n_periods)
    kept = keyed_uniform(seed, *hashes[contacts.T]) < chance
    sources, stands_for = sampled_sources(network, time, LISTED_PAIRS / n_periods, seed + 1)
    listed = period_candidates(network, sources, time)
    activity = np.sqrt(recent_activity(network, time)[0][sources] * stands_for)
    listed = Candidates(listed.queries, listed.targets, np.sqrt(listed.promise) * activity[listed.queries])
    budget = int(
        np.clip(NON_CONTACTS_EACH * kept.sum(), FEWEST_NON_CONTACTS / n_periods, NON_CONTACTS / n_periods)
    )
    at_random = min(1.0, budget / 5 / max(len(sources), 1))
    queries, targets, weights = negative_sample(
        network, listed, hashes[sources], time, budget, at_random, seed + 2
    )
    others = np.column_stack([sources[queries], targets])
    silent = (find_keys(happened, keys_of(network, others)) < 0) & (others[:, 0] != others[:, 1])
    rows = joined(
        [
            _rows(contacts[kept], time, True, 1 / chance[kept]),
            _rows(others[silent], time, False, (weights * stands_for[queries])[silent]),
        ]
    )
    return rows.take(np.flatnonzero(observed(network, period, rows.pairs)))


def event_sample(network: Network, n_events: int, seed: int) -> Examples:
    """Events, each with three kinds of decoy at its time: another target, another source, and an earlier pair.

    Other targets teach whom a source chooses. The other two teach who is active, which makes scores comparable
    between sources. Further decoys have an unknown actor at one end. Without them, each actor with no history
    would be one that is about to join, and any unknown id would outscore the known strangers.
    """
    log = log_of(network)
    repeated = np.append(False, (np.diff(log.times) == 0) & (np.diff(log.pair_of) == 0))
    # The first twentieth of the log is left out: its events have hardly any history, unlike any later query.
    events = np.flatnonzero(~repeated & (log.times > log.times[0]) & (log.times >= log.times[len(log) // 20]))
    events = events[keyed_uniform(seed, events) < chances(events + 1.0, n_events)]
    sources, targets, times = log.sources[events], log.targets[events], log.times[events]
    earlier = np.searchsorted(log.times, times)
    latest = (earlier[:, None] - LATEST_EVENTS).clip(min=0)
    either_end = np.where(np.arange(latest.shape[1]) % 2, log.targets[latest], log.sources[latest])
    active = log.targets[latest] if network.two_mode else either_end
    listed = Candidates.of(network, sources, times, active, strangers=24, depth=200)
    # Targets that the log meets only later are decoys too, or else every newcomer would be a true target.
    queries, others, weights = negative_sample(network, listed, events, np.inf, 4 * len(events), 3, seed + 1)
    first_events = np.flatnonzero(log.is_first)
    known = np.searchsorted(first_events, earlier)
    old = [first_events[(keyed_uniform(seed + 3 + draw, events) * known).astype(int)] for draw in range(3)]
    weights *= OTHER_TARGETS * len(events) / max(weights.sum(), 1)
    decoys = joined(
        [
            _rows(np.column_stack([sources[queries], others]), times[queries], False, weights),
            _rows(np.column_stack([log.sources[old[0]], targets]), times, False, OTHER_SOURCES),
            *(_rows(log.pair_ends[log.pair_of[each]], times, False, OTHER_PAIRS / 2) for each in old[1:]),
        ]
    )
    decoys = decoys.take(np.flatnonzero(~happened_at(log, decoys)))
    pairs, some = np.column_stack([sources, targets]), slice(None, None, UNKNOWN_STEP)
    unknown = [
        _rows(np.where(hidden, -1, pairs[some]), times[some], False, UNKNOWN_STEP * weight)
        for hidden, weight in (([False, True], UNKNOWN_TARGETS), ([True, False], UNKNOWN_SOURCES))
    ]
    return joined([_rows(pairs, times, True, 1.0), decoys, *unknown])


def happened_at(log: EventLog, examples: Examples) -> np.ndarray:
    """Whether each pair has an event at just its time, which must be the time of some event."""
    assert examples.times is not None

    def keys(times: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        return np.searchsorted(log.times, times) * (log.pairs.nnz + 1) + numbers + 1

    return pd.Index(keys(examples.times, log.numbers(*examples.pairs.T))).isin(keys(log.times, log.pair_of))

"""A log as a row of periods, each as long as the horizon, and the pairs that were in contact in each."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tiecast.features.event_log import EventLog
from tiecast.network.leaks import fixed_only, unfixed
from tiecast.network.links import pair_keys
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.network.snapshots import MOST_PERIODS
from tiecast.runtime.arrays import sorted_distinct
from tiecast.runtime.cache import per_object

DAY = 86400.0
WEEK = 7 * DAY
LENGTHS = (1.0, 60.0, 3600.0, DAY, WEEK, 30 * DAY, 91 * DAY, 365.25 * DAY)
FEWEST_PERIODS = 8
ENOUGH_EVENTS = 30
"""By default, periods are lengthened until they hold this many events on average."""
LONGEST_HISTORY = 10_000
"""The most periods that are counted back from the present."""


@dataclass(frozen=True)
class Period:
    """From just after `start`, up to and including `end`. `number` counts back from the last period, which is 0."""

    start: float
    end: float
    number: int

    @property
    def opening(self) -> float:
        """The time of a query that sees all up to the start, and nothing of the period."""
        return just_after(self.start)


def just_after(time: float) -> float:
    return float(np.nextafter(time, np.inf))


def in_periods(dataset: Dataset) -> Network:
    """The network as the study sees it: with `cuts` a horizon apart or at its waves, and nothing that may leak."""
    assert isinstance(dataset, Network)
    return _in_periods(dataset) or dataset


@per_object
def _in_periods(network: Network) -> Network | None:
    """None if the network needs no change. If it has few distinct times, each ends a period, as a wave does."""
    times, horizon = np.unique(network.events["time"]), network.horizon
    if network.waves or (horizon is None and len(times) <= MOST_PERIODS):
        cuts, horizon = tuple(times.tolist()), None
    else:
        horizon = horizon or _even_spacing(network.cuts) or default_horizon(network, times)
        cuts = (network.now - horizon, network.now)
    if (cuts, horizon) == (network.cuts, network.horizon) and not any(unfixed(network).values()):
        return None
    return replace(fixed_only(network), cuts=cuts, horizon=horizon)


def _even_spacing(cuts: tuple[float, ...]) -> float | None:
    """Evenly spaced cuts say the horizon too, as they do in a network that an earlier release stored."""
    lengths = np.diff(cuts)
    return float(lengths[-1]) if len(lengths) > 1 and np.allclose(lengths, lengths[-1]) else None


def default_horizon(network: Network, times: np.ndarray) -> float:
    """A week, or the nearest round length that the log has enough of and that holds enough events."""
    span = span_of(times)
    if network.clock == "seconds":
        lengths, usual = np.array(LENGTHS), WEEK
    else:
        lengths, usual = np.outer(10.0 ** np.arange(-9, 19), [1, 2, 5]).ravel(), span / 50
    step = np.median(np.diff(times))
    wanted = lengths[lengths >= max(usual, step, ENOUGH_EVENTS * span / len(network.events))]
    possible = lengths[lengths <= span / FEWEST_PERIODS]
    return float(min([*wanted[:1], *possible[-1:]], default=step))


def span_of(times: np.ndarray) -> float:
    """How long a log lasts. A few events with a mistaken date do not lengthen it."""
    first, last = np.quantile(times, [0.01, 0.99])
    return float((last - first) / 0.98 or times[-1] - times[0])


def horizon_of(network: Network) -> float:
    """The length of a period; the usual one, where waves are unevenly spaced."""
    return network.horizon or (float(np.median(np.diff(network.cuts))) if len(network.cuts) > 1 else 1.0)


@per_object
def log_of(network: Network) -> EventLog:
    """Self-loops are kept, because one can be the next event. They do not count as contacts in a period."""
    return EventLog.of(network, loops=True)


def _boundaries(network: Network) -> np.ndarray:
    """The waves, or times a horizon apart from before the first event up to the present."""
    if network.horizon is None:
        return np.array(network.cuts)
    count = min(int((network.now - network.events["time"].iloc[0]) // network.horizon) + 1, LONGEST_HISTORY)
    return network.now - network.horizon * np.arange(count, -1, -1)


@per_object
def periods_of(network: Network) -> list[Period]:
    """The periods that have contacts, and contacts before them; the latest first."""
    cuts, log = _boundaries(network), log_of(network)
    earlier = np.searchsorted(log.times[log.sources != log.targets], cuts, side="right")
    places = np.flatnonzero((earlier[:-1] > 0) & (np.diff(earlier) > 0))[::-1]
    return [
        Period(float(cuts[place]), float(cuts[place + 1]), len(cuts) - 2 - int(place)) for place in places
    ]


def snapshot_before(network: Network, period: Period) -> Network:
    return in_periods(network.before(period.start))


def contacts_in(network: Network, period: Period) -> np.ndarray:
    """The sorted keys of the pairs with an event in the period. An undirected pair is there both ways round."""
    log = log_of(network)
    rows = slice(*np.searchsorted(log.times, [period.start, period.end], side="right"))
    sources, targets = log.sources[rows], log.targets[rows]
    return sorted_distinct(pair_keys(sources, targets, network.n_actors)[sources != targets])


def observed(network: Network, period: Period, pairs: np.ndarray) -> np.ndarray:
    """Whether the period tells if each pair was in contact. In a wave, a missing answer is no "no"."""
    if not len(network.absences):
        return np.ones(len(pairs), bool)
    answering = network.answering(period.end)
    return (
        answering[pairs[:, 0]] & (network.present(period.end) if network.directed else answering)[pairs[:, 1]]
    )


@per_object
def regular_ties(network: Network) -> np.ndarray:
    """The sorted keys of the pairs that were in contact in two of the last four periods.

    With waves, they are the ties that stood when they were last observed.
    """
    cuts = np.append(-np.inf, _boundaries(network))
    periods = [Period(start, end, 0) for start, end in pairwise(cuts)]
    if not network.waves:
        keys = np.concatenate([contacts_in(network, period) for period in periods[-4:]])
        keys, counts = np.unique(keys, return_counts=True)
        return keys[counts >= 2]
    keys = np.empty(0, np.int64)
    for period in periods:
        unknown = keys[~observed(network, period, pairs_of(network, keys))]
        keys = np.union1d(unknown, contacts_in(network, period))
    return keys


def keys_of(network: Network, pairs: np.ndarray) -> np.ndarray:
    return pair_keys(pairs[:, 0], pairs[:, 1], network.n_actors)


def pairs_of(network: Network, keys: np.ndarray) -> np.ndarray:
    return np.column_stack(np.divmod(keys, network.n_actors)).astype(np.int32)


@per_object
def arrivals(network: Network) -> np.ndarray:
    """The time of each actor's first event, or of the first wave that it was present in."""
    log, first = log_of(network), np.full(network.n_actors, np.inf)
    for ends in log.pair_ends.T:
        np.minimum.at(first, ends, log.times[log.pairs.data])
    for wave in network.cuts if network.waves else ():
        there = np.flatnonzero(network.present(wave)[: network.n_sources])
        first[there] = np.minimum(first[there], wave)
    return first

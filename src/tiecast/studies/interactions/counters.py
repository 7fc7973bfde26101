"""The event counters of a network: of all its events, of some of them, and of its relations."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.features.event_log import EventLog
from tiecast.features.events import EventCounters
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.studies.interactions.periods import arrivals, log_of


@per_object
def counters_of(network: Network, half_lives: tuple[float, ...]) -> EventCounters:
    return EventCounters(log_of(network), half_lives)


@per_object
def paced_counters(network: Network, half_lives: tuple[float, ...]) -> EventCounters:
    """On a clock that ticks once per event, so that a count does not fade while the whole log is quiet."""
    log = log_of(network)
    return EventCounters(replace(log, times=np.searchsorted(log.times, log.times).astype(float)), half_lives)


@per_object
def spell_counters(network: Network, length: float, half_lives: tuple[float, ...]) -> EventCounters:
    """Of each pair's first event in each stretch of time of this length."""
    log = log_of(network)
    kept = ~pd.DataFrame({"pair": log.pair_of, "spell": log.times // length}).duplicated().to_numpy()
    firsts = EventLog.from_arrays(log.sources[kept], log.targets[kept], log.times[kept], network.n_actors)
    return EventCounters(firsts, half_lives)


def _some_events(network: Network, rows: pd.Series, half_lives: tuple[float, ...]) -> EventCounters:
    return EventCounters(EventLog.of(replace(network, events=network.events[rows]), loops=True), half_lives)


@per_object
def kind_counters(network: Network, kind: str, half_lives: tuple[float, ...]) -> EventCounters:
    return _some_events(network, network.events["kind"] == kind, half_lives)


@per_object
def heavy_counters(network: Network, weight: float, half_lives: tuple[float, ...]) -> EventCounters:
    return _some_events(network, network.events["weight"] > weight, half_lives)


def _dated_ties(network: Network, ties: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A tie of a relation counts from its own time, but not before both its actors are known, as in a snapshot."""
    sources, targets = ties["source"].to_numpy(), ties["target"].to_numpy()
    known = np.maximum(arrivals(network)[sources], arrivals(network)[targets])
    return sources, targets, np.fmax(known, np.asarray(ties.get("time", np.nan), float))


def with_relations(network: Network, ties: pd.DataFrame) -> EventLog:
    """The events, and the start of each of these ties of relations as one more."""
    log = log_of(network)
    if not len(ties):
        return log
    parts = zip((log.sources, log.targets, log.times), _dated_ties(network, ties), strict=True)
    sources, targets, times = (np.append(*part) for part in parts)
    return EventLog.from_arrays(sources, targets, times, network.n_actors)


@per_object
def relation_counters(network: Network, name: str) -> tuple[EventCounters, EventCounters, EventCounters]:
    """Counters of its ties' starts, of their ends, and of the starts together with the events."""
    ties = network.relations[network.relations["relation"] == name]
    sources, targets, starts = _dated_ties(network, ties)
    ends = np.maximum(starts, np.nan_to_num(np.asarray(ties.get("until", np.nan), float), nan=np.inf))
    begun, ended = (
        EventLog.from_arrays(sources, targets, times, network.n_actors) for times in (starts, ends)
    )
    return EventCounters(begun), EventCounters(ended), EventCounters(with_relations(network, ties))

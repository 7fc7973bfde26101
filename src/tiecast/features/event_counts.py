"""Counters of how often and how lately: for a pair, for an actor, and for the paths between two actors.

A time since something that has not happened is infinite. A decayed count is named for the place of its
half-life, so `sent_0` decays at the first of them, and `sent` does not decay.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tiecast.features.event_log import EventLog
from tiecast.graph.entries import as_rows, row_totals
from tiecast.network.links import skeleton_of
from tiecast.runtime.kernels import kernel

Arrays = tuple[np.ndarray, ...]


class Questions(NamedTuple):
    """Queries in time order, and where their answers go.

    Attributes:
        actors: (queries, 2) sources and targets, or (queries, 1) for the counts of actors alone.
        earlier: how many events are strictly earlier than each query.
        done: how many events the counter has counted already.
        out: (columns, queries), to be filled.
    """

    actors: np.ndarray
    times: np.ndarray
    earlier: np.ndarray
    done: int
    out: np.ndarray


class Counter(ABC):
    """Running totals over a log. It passes over each event once, and answers queries on the way.

    Its kernel takes the `events`, the `state` that holds the totals, and the questions.
    """

    state: Arrays
    any_order = False
    """Whether it can answer for an earlier time than the last one without starting again."""

    def __init__(self, log: EventLog, half_lives: np.ndarray) -> None:
        self.log, self.half_lives, self.done = log, half_lives, 0
        self.events: Arrays = (log.sources, log.targets, log.times)
        self.start(log.n_actors + 1, log.pairs.nnz + 1)

    @abstractmethod
    def start(self, n_actors: int, n_pairs: int) -> None:
        """Make the `state` before any event. The last actor and the last pair stand for unknown ones."""

    @staticmethod
    @abstractmethod
    def columns(n_rates: int) -> list[str]:
        """The names of the answers."""

    @abstractmethod
    def answer(self, asked: Questions) -> None:
        """Count on to each query's time, and answer it."""


def _with_rates(name: str, n_rates: int) -> list[str]:
    return [name, *(f"{name}_{rate}" for rate in range(n_rates))]


@kernel(inline="always")
def decay(age: float, half_life: float) -> np.float32:
    halvings = age / half_life
    return np.exp(np.float32(-0.6931471805599453 * halvings)) if halvings < 60 else np.float32(0)


LAST, BEFORE_LAST, FIRST = range(3)
"""The columns of `moments`, which holds three times for each pair or actor."""


@kernel(inline="always")
def _stamp(moments: np.ndarray, row: int, time: float) -> None:
    if moments[row, LAST] < time:
        moments[row, BEFORE_LAST], moments[row, LAST] = moments[row, LAST], time
    if moments[row, FIRST] == -np.inf:
        moments[row, FIRST] = time


class PairCounts(Counter):
    """The source's events to the target (`pair_`) and the target's to the source (`reverse_`).

    `idle`, `idle_before` and `age` are the times since the last of them, the last at an earlier time than that,
    and the first.
    """

    def start(self, n_actors: int, n_pairs: int) -> None:
        decayed = np.zeros((n_pairs, len(self.half_lives)), np.float32)
        self.state = (self.half_lives, np.zeros(n_pairs, np.int32), decayed, np.full((n_pairs, 3), -np.inf))

    @staticmethod
    def columns(n_rates: int) -> list[str]:
        names = [*_with_rates("events", n_rates), "idle", "idle_before", "age"]
        return [f"{way}_{name}" for way in ("pair", "reverse") for name in names]

    def answer(self, asked: Questions) -> None:
        log, (sources, targets) = self.log, asked.actors.T
        numbers = np.column_stack([log.numbers(sources, targets), log.numbers(targets, sources)])
        _count_pairs((log.pair_of, log.times), self.state, asked, numbers)


@kernel
def _count_pairs(events: Arrays, state: Arrays, asked: Questions, numbers: np.ndarray) -> None:
    pair_of, event_times = events
    half_lives, totals, decayed, moments = state
    _, times, earlier, done, out = asked
    n_rates = len(half_lives)
    for query in range(len(times)):
        for event in range(done, earlier[query]):
            pair, time = pair_of[event], event_times[event]
            totals[pair] += 1
            for rate in range(n_rates):
                decayed[pair, rate] = (
                    decayed[pair, rate] * decay(time - moments[pair, LAST], half_lives[rate]) + 1
                )
            _stamp(moments, pair, time)
        done = earlier[query]
        for way in range(2):
            pair, column = numbers[query, way], way * (n_rates + 4)
            idle = times[query] - moments[pair, LAST]
            out[column, query] = totals[pair]
            for rate in range(n_rates):
                out[column + 1 + rate, query] = decayed[pair, rate] * decay(idle, half_lives[rate])
            for moment in range(3):
                out[column + 1 + n_rates + moment, query] = times[query] - moments[pair, moment]


class ActorCounts(Counter):
    """Of the source and of the target: the events `sent` and `received`, and of those the first of their pair.

    Without decay, `contacted` and `contacted_by` are thus the numbers of distinct partners.
    """

    def start(self, n_actors: int, n_pairs: int) -> None:
        """An actor has two rows, one for what it sends and one for what it receives."""
        totals, moments = np.zeros((2 * n_actors, 2), np.int32), np.full((2 * n_actors, 3), -np.inf)
        decayed = np.zeros((2 * n_actors, 2, len(self.half_lives)), np.float32)
        self.state = (self.half_lives, totals, decayed, moments)

    @staticmethod
    def own_columns(n_rates: int) -> list[str]:
        names = []
        for way, events, partners in (("out", "sent", "contacted"), ("in", "received", "contacted_by")):
            names += _with_rates(events, n_rates) + _with_rates(partners, n_rates)
            names += [f"idle_{way}", f"idle_before_{way}", f"age_{way}"]
        return names

    @staticmethod
    def columns(n_rates: int) -> list[str]:
        return [f"{end}_{name}" for end in ("source", "target") for name in ActorCounts.own_columns(n_rates)]

    def answer(self, asked: Questions) -> None:
        _count_actors((*self.events, self.log.is_first), self.state, asked)


@kernel
def _count_actors(events: Arrays, state: Arrays, asked: Questions) -> None:
    sources, targets, event_times, is_first = events
    half_lives, totals, decayed, moments = state
    actors, times, earlier, done, out = asked
    n_rates = len(half_lives)
    for query in range(len(times)):
        for event in range(done, earlier[query]):
            time, new = event_times[event], np.int32(is_first[event])
            for way in range(2):
                row = 2 * (targets[event] if way else sources[event]) + way
                totals[row, 0] += 1
                totals[row, 1] += new
                for rate in range(n_rates):
                    kept = decay(time - moments[row, LAST], half_lives[rate])
                    decayed[row, 0, rate] = decayed[row, 0, rate] * kept + 1
                    decayed[row, 1, rate] = decayed[row, 1, rate] * kept + new
                _stamp(moments, row, time)
        done, column = earlier[query], 0
        for side in range(2 * actors.shape[1]):
            row = 2 * actors[query, side // 2] + side % 2
            idle, partners = times[query] - moments[row, LAST], column + 1 + n_rates
            out[column, query], out[partners, query] = totals[row, 0], totals[row, 1]
            for rate in range(n_rates):
                kept = decay(idle, half_lives[rate])
                out[column + 1 + rate, query] = decayed[row, 0, rate] * kept
                out[partners + 1 + rate, query] = decayed[row, 1, rate] * kept
            column = partners + 1 + n_rates
            for moment in range(3):
                out[column + moment, query] = times[query] - moments[row, moment]
            column += 3


SEARCH_COST = 8
"""A binary search in a row of neighbours costs about as much as reading this many of them."""


class PathCounts(Counter):
    """How many third actors z there are with s → z → t (`paths`), with t → z → s (`cycles`), and linked to both."""

    any_order = True

    def start(self, n_actors: int, n_pairs: int) -> None:
        """A path stands once its last link does, so the first event of each link is all that must be known."""
        log, pairs = self.log, self.log.pairs
        skeleton = skeleton_of(
            sparse.csr_array((np.ones(pairs.nnz, bool), pairs.indices, pairs.indptr), pairs.shape)
        )
        starts, neighbours = as_rows(skeleton.indptr), as_rows(skeleton.indices)
        self.degrees = np.diff(starts)
        owners = np.repeat(np.arange(n_actors, dtype=np.int32), self.degrees)
        firsts = np.append(pairs.data, np.int32(len(log)))
        # For each neighbour, the first event to it and the first from it; the log's length if there is none.
        since = np.empty((len(owners), 2), np.int32)
        since[:, 0] = firsts[log.numbers(owners, neighbours)]
        since[:, 1] = firsts[log.numbers(neighbours, owners)]
        since[owners == neighbours] = len(log)
        self.state = (starts, neighbours, since, np.full(n_actors, -1, np.int32))
        self.walks = row_totals(skeleton, self.degrees)

    @staticmethod
    def columns(n_rates: int) -> list[str]:
        return ["paths", "cycles", "common_neighbours"]

    def answer(self, asked: Questions) -> None:
        """Where a source is asked about many targets at once, walking out from it is the cheaper way."""
        (sources, targets), degrees = asked.actors.T, self.degrees
        new_run = np.append(True, (sources[1:] != sources[:-1]) | (asked.earlier[1:] != asked.earlier[:-1]))
        if 2 * self.walks[sources[new_run]].sum() < np.minimum(degrees[sources], degrees[targets]).sum():
            _walk_paths(self.state, asked, np.append(np.flatnonzero(new_run), len(sources)))
        else:
            _count_paths(self.state, asked)


@kernel(inline="always")
def find_entry(indices: np.ndarray, low: int, high: int, wanted: int) -> int:
    """The place of `wanted` in the sorted `indices[low:high]`, or -1."""
    place = low + int(np.searchsorted(indices[low:high], wanted))
    return place if place < high and indices[place] == wanted else -1


@kernel
def _walk_paths(state: Arrays, asked: Questions, runs: np.ndarray) -> None:
    """Follow all two-step walks from the source of each run of queries, and count them where they end."""
    starts, neighbours, since, _ = state
    actors, _, earlier, _, out = asked
    counts = np.zeros((3, len(starts)), np.int32)
    for run in range(len(runs) - 1):
        source, now = actors[runs[run], 0], earlier[runs[run]]
        for query in range(runs[run], runs[run + 1]):
            for column in range(3):
                counts[column, actors[query, 1]] = 0
        for entry in range(starts[source], starts[source + 1]):
            sends, receives, third = since[entry, 0] < now, since[entry, 1] < now, neighbours[entry]
            for place in range(starts[third], starts[third + 1] if sends or receives else 0):
                onward, back, end = since[place, 0] < now, since[place, 1] < now, neighbours[place]
                counts[0, end] += sends & onward
                counts[1, end] += receives & back
                counts[2, end] += onward | back
        for query in range(runs[run], runs[run + 1]):
            for column in range(3):
                out[column, query] = counts[column, actors[query, 1]]


@kernel
def _count_paths(state: Arrays, asked: Questions) -> None:
    """Read one actor's neighbours and look each up among the other's, so that a hub's row is seldom read.

    Once the searches in a source's row have cost as much as reading it, its entries are noted in `marks`.
    """
    starts, neighbours, since, marks = state
    actors, _, earlier, _, out = asked
    current, marked, searched = -1, False, 0
    for query in range(len(actors)):
        source, target, now = actors[query, 0], actors[query, 1], earlier[query]
        if source != current:
            current, marked, searched = source, False, 0
        own, other = starts[source + 1] - starts[source], starts[target + 1] - starts[target]
        searched += SEARCH_COST * min(own, other)
        if not marked and searched >= own:
            marked = True
            for entry in range(starts[source], starts[source + 1]):
                marks[neighbours[entry]] = entry
        from_target = other <= (SEARCH_COST * own if marked else own)
        read, sought = (target, source) if from_target else (source, target)
        low, high = starts[sought], starts[sought + 1]
        onward = back = common = 0
        for entry in range(starts[read], starts[read + 1]):
            sends, receives = since[entry, 0] < now, since[entry, 1] < now
            if sends or receives:
                third = neighbours[entry]
                place = marks[third] if marked and from_target else find_entry(neighbours, low, high, third)
                if low <= place < high:
                    onward += sends and since[place, 1] < now
                    back += receives and since[place, 0] < now
                    common += min(since[place, 0], since[place, 1]) < now
        out[int(from_target), query] = onward
        out[1 - from_target, query] = back
        out[2, query] = common

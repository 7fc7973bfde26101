"""Walk back through a network's growth, one interval at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from tiecast.network.derived import take_turns
from tiecast.network.leaks import fixed_only
from tiecast.network.links import find_keys, is_hostile, pair_keys
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks, sorted_distinct
from tiecast.runtime.cache import per_object

BLOCK = 1_000_000


@dataclass(frozen=True, eq=False)
class Step:
    """A snapshot, and the links that its actors formed next.

    Attributes:
        new_links: sorted (p, 2) rows of the snapshot.
        number: of the interval, from 1. It is 0 if the links were held out at random.
        end: the time at which the interval ends.
        observed_ends: with waves, two masks of the actors: who answered at both ends of the interval, and who was
            there to be named at both.
    """

    snapshot: Network
    new_links: np.ndarray
    number: int = 0
    end: float = np.inf
    observed_ends: tuple[np.ndarray, np.ndarray] | None = None

    @classmethod
    def last_of(cls, network: Network) -> Self:
        """From just after the last cut but one, up to and including the last."""
        start, end = network.cuts[-2:]
        snapshot, events = take_turns(network, network.before(start)), network.events
        first, last = events["time"].searchsorted([start, end], "right")
        rows, n_actors = network.positions_in(snapshot), snapshot.n_actors
        source, target = (rows[events[name].to_numpy()[first:last]] for name in ("source", "target"))
        usable = (source >= 0) & (target >= 0) & (source != target)
        keys = sorted_distinct(pair_keys(source, target, n_actors, snapshot.directed)[usable])
        links = np.column_stack(np.divmod(keys[~_are_linked(snapshot, keys)], n_actors))
        step = cls(snapshot, links.astype(np.int32), len(network.cuts) - 1, end)
        if network.absences.empty:
            return step
        waves = events["time"].to_numpy()[[max(first - 1, 0), last - 1]]
        answering, present = (
            (known(waves[0]) & known(waves[1]))[rows >= 0] for known in (network.answering, network.present)
        )
        step = replace(step, observed_ends=(answering, present if network.directed else answering))
        return replace(step, new_links=step.new_links[step.answered(step.new_links)])

    def answered(self, pairs: np.ndarray) -> np.ndarray:
        """Whether it is known of each of the (p, 2) pairs if it linked. A missing answer is not a "no"."""
        if self.observed_ends is None:
            return np.ones(len(pairs), bool)
        return self.observed_ends[0][pairs[:, 0]] & self.observed_ends[1][pairs[:, 1]]

    @cached_property
    def _keys(self) -> np.ndarray:
        return pair_keys(self.new_links[:, 0], self.new_links[:, 1], self.snapshot.n_actors)

    def formed(self, pairs: np.ndarray) -> np.ndarray:
        """Whether each of the (p, 2) pairs is among the new links."""
        keys = pair_keys(pairs[:, 0], pairs[:, 1], self.snapshot.n_actors, self.snapshot.directed)
        return find_keys(self._keys, keys) >= 0


def _standing_pairs(network: Network) -> Iterator[np.ndarray]:
    """The keys of the links, with repeats, a block of events at a time. That spares building the table `links`."""
    for block in blocks(len(network.events), BLOCK):
        events = network.events.iloc[block]
        source, target = events["source"].to_numpy(), events["target"].to_numpy()
        standing = (source != target) & np.logical_not(events.get("until", np.nan) <= network.now)
        yield pair_keys(source, target, network.n_actors, network.directed)[standing]


def _are_linked(network: Network, sorted_keys: np.ndarray) -> np.ndarray:
    linked = np.zeros(len(sorted_keys) + 1, bool)
    for keys in _standing_pairs(network):
        linked[find_keys(sorted_keys, np.sort(keys))] = True
    return linked[:-1]


AnyStep = TypeVar("AnyStep", bound=Step)


def steps_back(network: Network, kind: type[AnyStep]) -> Iterator[AnyStep]:
    """Latest first, leaving out any whose snapshot has no links.

    Each snapshot is cut from the one after it and remembers only its own past, so all who see an interval
    share its step.
    """
    while len(network.cuts) > 1:
        step = _last_step(network, kind)
        if any(map(len, _standing_pairs(step.snapshot))):
            yield step
        network = step.snapshot


@per_object
def _last_step(network: Network, kind: type[AnyStep]) -> AnyStep:
    return kind.last_of(network)


def present_actors(network: Network) -> np.ndarray:
    """For each actor, whether it is still there: false for one who had left by the last wave."""
    if network.absences.empty:
        return np.ones(network.n_actors, bool)
    return network.present(network.events["time"].iloc[-1])


@per_object
def foes(network: Network) -> Network:
    """The network of the hostile ties alone, which has none unless it is signed."""
    events = network.events.filter(["source", "target", "until"])
    typed = network.signed and "label" in network.events
    hostile = is_hostile(network.events, network.positive) if typed else slice(0)
    return replace(network, events=events[hostile].reset_index(drop=True), as_of=network.now)


def friendly(network: Network) -> Network:
    """What models of links may see: no hostile tie, and nothing undated that may depend on the links.

    It is the same object every time, so that what is derived from it is shared.
    """
    return _friendly(network) or network


@per_object
def _friendly(network: Network) -> Network | None:
    """None if there is nothing to leave out, because a cached result must not refer to its owner."""
    view, undated = fixed_only(network.positive_only()), _partly_dated(network)
    if undated.any():
        view = replace(view, items=network.items[~undated].reset_index(drop=True))
    return None if view is network else take_turns(network, view)


def _partly_dated(network: Network) -> np.ndarray:
    """The undated items of a kind that has dates. No snapshot holds them, so they would skew a prediction."""
    items = network.items
    if not network.timed or network.items_predate_links or "time" not in items:
        return np.zeros(len(items), bool)
    undated = items["time"].isna()
    return (undated & items["kind"].isin(items["kind"][~undated].unique())).to_numpy()

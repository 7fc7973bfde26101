"""A step is a snapshot and the links that followed it: in time, or because they were held out."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tiecast.errors import NotApplicable
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.network.snapshots import Interval, cut_snapshots
from tiecast.runtime.memo import per_object
from tiecast.runtime.seeds import derive_rng
from tiecast.structure.pair_sampling import sample_rows
from tiecast.structure.pair_sums import as_rows

HELD_OUT_SHARE = 0.1
LARGE = 1_000_000


@dataclass(frozen=True, eq=False)
class Step:
    """`new_links` is sorted (p, 2) rows of the snapshot. `number` counts intervals from 1; 0 means held out."""

    snapshot: Network
    new_links: np.ndarray
    number: int = 0

    def working_copy(self) -> Network:
        """The snapshot or, if it is large, a twin, so that what is derived from it is freed after use."""
        return copy(self.snapshot) if len(self.snapshot.events) > LARGE // 2 else self.snapshot

    def formed(self, pairs: np.ndarray) -> np.ndarray:
        """Whether each pair is among the new links."""
        n_actors, directed = self.snapshot.n_actors, self.snapshot.directed
        keys = pair_keys(self.new_links[:, 0], self.new_links[:, 1], n_actors)
        return find_keys(keys, pair_keys(pairs[:, 0], pairs[:, 1], n_actors, directed)) >= 0


def prepared(network: Network) -> Network:
    """Only the friendly ties, and cut into snapshots if it has times."""
    return _prepared(network) if network.signed or (network.timed and not network.cuts) else network


@per_object
def _prepared(network: Network) -> Network:
    friendly = network.positive_only()
    return friendly if friendly.cuts else replace(cut_snapshots(friendly))


def affordable(network: Network, count: int) -> int:
    """How many steps to take. On a large network, one holds plenty of links and each costs much memory."""
    return 1 if len(network.events) > LARGE else count


@per_object
def _last_step(network: Network) -> Step:
    interval = Interval(network, *network.cuts[-2:])
    links = as_rows(interval.new_links[["source", "target"]].to_numpy())
    return Step(interval.snapshot, links, len(network.cuts) - 1)


def forward_steps(network: Network) -> Iterator[Step]:
    """The intervals in which known actors linked, latest first.

    Each snapshot is cut from the next and remembers only its own past, so tests share their history.
    """
    while len(network.cuts) > 1:
        step = _last_step(network)
        if len(step.new_links) and len(step.snapshot.links):
            yield step
        network = step.snapshot


@per_object
def held_out_step(network: Network, seed: int) -> Step:
    """A tenth of the linked pairs are hidden at random, with all their events in both directions."""
    links, events, n_actors = network.links, network.events, network.n_actors
    link_keys = pair_keys(links["source"], links["target"], n_actors, directed=False)
    dyads = np.unique(link_keys)
    if len(dyads) < 2:
        raise NotApplicable("There are too few links to hold any out.")
    count = int(np.ceil(HELD_OUT_SHARE * len(dyads)))
    hidden = np.sort(sample_rows(dyads, count, derive_rng(seed, "held out")))
    kept = find_keys(hidden, pair_keys(events["source"], events["target"], n_actors, directed=False)) < 0
    snapshot = replace(network, events=events[kept].reset_index(drop=True), cuts=())
    return Step(snapshot, as_rows(links[["source", "target"]].to_numpy()[find_keys(hidden, link_keys) >= 0]))


@per_object
def _recut(network: Network) -> Network:
    return replace(cut_snapshots(network))


def past_steps(visible: Network, count: int) -> list[Step]:
    """What to learn from: the last intervals or, failing those, held-out links."""
    count = affordable(visible, count)
    steps = list(islice(forward_steps(visible), count))
    if not steps and visible.timed and visible.cuts:
        steps = list(islice(forward_steps(_recut(visible)), count))
    return steps or [held_out_step(visible, repeat) for repeat in range(count)]


def paper_step(network: Network, number: int | None) -> Step | None:
    """The interval of that number, or the last; None if the network has no intervals."""
    steps = forward_steps(network)
    if number is None:
        return next(steps, None)
    for step in steps:
        if step.number == number:
            return step
    raise NotApplicable(f"links.paper_interval is {number}, but no known actors linked in such an interval.")

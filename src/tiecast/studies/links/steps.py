"""The steps that the study learns from and is tested on: forward in time, or with links held out."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import islice

import numpy as np

from tiecast.errors import NotApplicable
from tiecast.graph.entries import as_rows
from tiecast.network.history import LARGE, Step, friendly, steps_back
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.network.snapshots import cut_snapshots
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng, sample_rows

HELD_OUT_SHARE = 0.1


def prepared(network: Network) -> Network:
    """Only the friendly ties, and cut into snapshots if it has times."""
    network = friendly(network)
    return _recut(network) if network.timed and not network.cuts else network


def working_copy(step: Step) -> Network:
    """The snapshot or, if it is large, a twin, so that what is derived from it is freed after use."""
    return copy(step.snapshot) if len(step.snapshot.events) > LARGE // 2 else step.snapshot


def affordable(network: Network, count: int) -> int:
    """How many steps to take."""
    return 1 if len(network.events) > LARGE else count


def forward_steps(network: Network) -> Iterator[Step]:
    """The intervals in which known actors linked, latest first."""
    return (step for step in steps_back(network, Step) if len(step.new_links))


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

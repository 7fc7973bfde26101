"""The steps that the study learns from and is tested on: forward in time, or with links hidden at random."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from tiecast.errors import NotApplicable
from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.graph.entries import as_rows
from tiecast.network.derived import LARGE, take_turns
from tiecast.network.history import Step, friendly, steps_back
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.network.snapshots import cut_snapshots
from tiecast.runtime.arrays import sorted_distinct
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed

FOLDS = 10
ENOUGH_HIDDEN = 6000
"""Without times, further tenths of the links are hidden in turn until a model has this many to learn from."""


def prepared(network: Network) -> Network:
    """What models may see of the network, cut into snapshots if it has times."""
    network = friendly(network)
    return _recut(network) if network.timed and not network.cuts else network


@per_object
def _recut(network: Network) -> Network:
    return take_turns(network, replace(cut_snapshots(network)))


def affordable(network: Network, count: int) -> int:
    """How many steps to take."""
    return 1 if len(network.events) > LARGE else count


def forward_steps(network: Network) -> Iterator[Step]:
    """The intervals in which known actors linked, latest first."""
    return (step for step in steps_back(network, Step) if len(step.new_links))


@per_object
def hidden_step(network: Network, seed: int, number: int) -> Step:
    """A tenth of the linked pairs are hidden, with all their events in both directions.

    Ten consecutive numbers hide each pair once.
    """
    links, events, n_actors = network.links, network.events, network.n_actors
    link_keys = pair_keys(links["source"], links["target"], n_actors, directed=False)
    dyads = sorted_distinct(link_keys)
    if len(dyads) < FOLDS:
        raise NotApplicable("There are too few links to hide any.")
    ends = np.sort(actor_keys(network)[np.array(np.divmod(dyads, n_actors))], axis=0)
    order = np.argsort(keyed_uniform(derive_seed(seed, "hidden", number // FOLDS), *ends))
    hidden = np.sort(dyads[np.array_split(order, FOLDS)[number % FOLDS]])
    kept = find_keys(hidden, pair_keys(events["source"], events["target"], n_actors, directed=False)) < 0
    snapshot = take_turns(network, replace(network, events=events[kept].reset_index(drop=True), cuts=()))
    return Step(snapshot, as_rows(links[["source", "target"]].to_numpy()[find_keys(hidden, link_keys) >= 0]))


def past_intervals(network: Network, count: int) -> list[Step]:
    """The last intervals with new links, latest first. A snapshot that has none is cut afresh."""
    count = affordable(network, count)
    steps = list(islice(forward_steps(network), count))
    if not steps and network.timed and network.cuts:
        steps = list(islice(forward_steps(_recut(network)), count))
    return steps


def training_steps(network: Network, intervals: int, seed: int) -> list[Step]:
    """What to learn from: the last intervals or, failing those, hidden links."""
    if steps := past_intervals(network, intervals):
        return steps
    enough = -(-ENOUGH_HIDDEN * FOLDS // max(network.n_links, 1))
    folds = min(FOLDS, max(enough, affordable(network, intervals)))
    return [hidden_step(network, seed, fold) for fold in range(folds)]


def tested_steps(network: Network, count: int, seed: int) -> list[Step]:
    """Oldest first. The very first interval has no past to learn from, so it is tested only if it is alone."""
    count = affordable(network, count)
    steps = list(islice(forward_steps(network), count))
    steps = [step for step in steps if step.number > 1] or steps
    return steps[::-1] or [hidden_step(network, derive_seed(seed, "test"), fold) for fold in range(count)]

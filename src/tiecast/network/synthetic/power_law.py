"""A seeded network of any size, for benchmarks."""

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.network.links import pair_keys
from tiecast.network.network import Network
from tiecast.network.synthetic.columns import START, numbered, pick, sign_labels
from tiecast.runtime.randomness import derive_rng

POWER_LAW_GROUPS = 47


def power_law_network(
    n_actors: int,
    n_links: int,
    exponent: float = 2.14,
    seed: int = 0,
    *,
    directed: bool = True,
    labelled_actors: float = 0.1,
) -> Network:
    """A Chung–Lu network whose degrees have a power-law tail, with times, tie types and actor labels.

    Half the links are drawn within one of 47 groups, which the labels name, and ties between groups are
    more often hostile. No link has a mirror, so there are `n_links` edges with or without direction.
    """
    if exponent < 2 or not 0 < n_links <= n_actors * (n_actors - 1) // 8:
        raise InputError("A power-law network needs an exponent of 2 or more, and at most n²/8 links.")
    rng = derive_rng(seed, "power law")
    first, second = np.divmod(_power_law_pairs(n_actors, n_links, exponent, rng), n_actors)
    hostile = rng.random(n_links) < np.where((second - first) % POWER_LAW_GROUPS, 0.3, 0.1)
    # Shuffled rows, so that a benchmark gains nothing from having the hubs side by side in memory.
    row = rng.permutation(n_actors).astype(np.int32)
    flipped = rng.random(n_links) < 0.5
    events = {
        "source": row[np.where(flipped, second, first)],
        "target": row[np.where(flipped, first, second)],
        "time": START + np.cumsum(rng.integers(1, 60, size=n_links), dtype=np.float64),
        "label": sign_labels(hostile),
    }
    labelled = np.flatnonzero(pick(n_actors, labelled_actors, rng)).astype(np.int32)
    groups = np.argsort(row)[labelled] % POWER_LAW_GROUPS
    return Network(
        nodes=pd.DataFrame({"node": numbered("a", np.arange(n_actors), n_actors)}),
        events=pd.DataFrame(events, copy=False),
        labels=pd.DataFrame({"node": labelled, "label": numbered("interest ", groups, POWER_LAW_GROUPS)}),
        directed=directed,
        positive="positive",
        signed=True,
    )


def _power_law_pairs(n_actors: int, n_links: int, exponent: float, rng: np.random.Generator) -> np.ndarray:
    """Keys of distinct unordered pairs, in random order. Actors are numbered by falling weight."""
    # Without the offset, the largest hub would hold a large share of all links.
    cumulative = np.cumsum((np.arange(n_actors) + 10.0) ** (-1 / (exponent - 1)))

    def partners_for(first: np.ndarray) -> np.ndarray:
        second = draw(len(first))
        groupmate = second - second % POWER_LAW_GROUPS + first % POWER_LAW_GROUPS
        second = np.where((rng.random(len(first)) < 0.5) & (groupmate < n_actors), groupmate, second)
        return pair_keys(first, second, n_actors, directed=False)[first != second]

    def draw(count: int) -> np.ndarray:
        return rng.permutation(np.searchsorted(cumulative, np.sort(rng.random(count)) * cumulative[-1]))

    # Each actor starts with a link of its own, so that hardly any is isolated.
    keys = pd.unique(partners_for(rng.permutation(n_actors)))
    while len(keys) < n_links:
        with_spares = n_links - len(keys) + n_links // 5
        keys = pd.unique(np.concatenate([keys, partners_for(draw(with_spares))]))
    return rng.permutation(keys[:n_links])

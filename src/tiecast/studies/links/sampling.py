"""Weighted samples of a step's pairs. Which sources are drawn never depends on what happened next."""

from dataclasses import dataclass

import numpy as np

from tiecast.features.candidates import Candidates
from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.graph.entries import as_rows, entry_places
from tiecast.models.base import Examples
from tiecast.network.history import Step
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed

MOST_LINKS = 6000
NON_LINKS_PER_LINK = 12
FEWEST_NON_LINKS = 500
MOST_NON_LINKS = 22_000
FAR_SHARE = 0.3
"""Of the non-links, this share is drawn from all pairs, and the rest from the most promising candidates."""
LISTED_PER_SOURCE = 80
MOST_SCANNED = 1_000_000
EVENTS_PER_GROWTH, MOST_GROWTH = 150_000, 3
"""A training sample's three caps grow with the network, which has more to teach and pays little for it."""


def inclusion_chances(importance: np.ndarray, costs: np.ndarray, budget: float) -> np.ndarray:
    """Chances in proportion to `importance`, but at most 1, whose expected cost is `budget`."""
    certain = np.zeros(len(costs), bool)
    while costs[~certain].any() and costs.sum() > budget:
        chances = importance * (budget - costs[certain].sum()) / (importance * costs)[~certain].sum()
        if (chances[~certain] <= 1).all():
            return np.where(certain, 1.0, chances)
        certain |= chances > 1
    return np.ones(len(costs))


def source_weights(network: Network, candidates: Candidates, budget: int, seed: int) -> np.ndarray:
    """For each actor, one over its chance if it is drawn, and else 0. The drawn have about `budget` candidates.

    Prominent actors make most new links, so favouring them steadies every metric.
    """
    chances = inclusion_chances(candidates.importance, candidates.bounds, budget) * (
        candidates.importance > 0
    )
    drawn = keyed_uniform(derive_seed(seed, "sources"), actor_keys(network)) < chances
    return drawn / np.where(drawn, chances, 1)


def links_by_source(step: Step) -> np.ndarray:
    """The new links. An undirected one stands twice, since it is a candidate of each of its ends."""
    links = step.new_links
    return links if step.snapshot.directed else np.concatenate([links, links[:, ::-1]])


@dataclass(frozen=True, eq=False)
class PairSample:
    """Answered pairs, whose weights make them stand for all the open pairs of the drawn sources.

    A source is drawn for what it was, so those weights give the right probabilities. The `totals` make the pairs
    stand for those of every source.
    """

    examples: Examples
    totals: np.ndarray


@per_object
def training_sample(step: Step, seed: int) -> PairSample:
    """All methods and tests that learn from a step share this one sample."""
    # Each step draws other non-links, by a seed that a few more links seldom change.
    ends = actor_keys(step.snapshot)[step.new_links.T]
    own = derive_seed(seed, keyed_uniform(seed, *ends).min(initial=1))
    growth = int(np.clip(len(step.snapshot.events) // EVENTS_PER_GROWTH, 1, MOST_GROWTH))
    return draw_pairs(step, own, FEWEST_NON_LINKS, growth)


def draw_pairs(step: Step, seed: int, fewest: int, growth: int = 1) -> PairSample:
    """The new links however far apart their actors are, and a sample of the other pairs that favours hard cases."""
    network = step.snapshot
    candidates = Candidates(network, max(LISTED_PER_SOURCE * network.n_sources, MOST_SCANNED // 5))
    drawn = source_weights(network, candidates, growth * MOST_SCANNED, derive_seed(seed, "training"))
    links, listings = links_by_source(step), 1 if network.directed else 2
    links = links[drawn[links[:, 0]] > 0]
    distinct, ends = len(links) // listings, actor_keys(network)[links]
    link_chance = min(1.0, growth * MOST_LINKS / max(distinct, 1))
    ends = ends if network.directed else np.sort(ends, axis=1)
    links = links[keyed_uniform(derive_seed(seed, "links"), *ends.T) < link_chance]

    wanted = min(max(NON_LINKS_PER_LINK * distinct, fewest), growth * MOST_NON_LINKS)
    others, rates = _open_pairs(network, candidates, drawn > 0, wanted, seed)
    unlinked = ~step.formed(others) & step.answered(others)

    # A pair that was drawn twice, or from both of its ends, becomes one row with both weights.
    pairs = np.concatenate([links, others[unlinked]])
    weights = 1 / np.append(np.full(len(links), link_chance), rates[unlinked])
    keys = pair_keys(pairs[:, 0], pairs[:, 1], network.n_actors, network.directed)
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    examples = Examples(as_rows(pairs[first]), truth=first < len(links), weights=np.bincount(place, weights))
    return PairSample(examples, np.bincount(place, weights * drawn[pairs[:, 0]]) / listings)


def _open_pairs(
    network: Network, candidates: Candidates, drawn: np.ndarray, wanted: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """About `wanted` unlinked pairs of the `drawn` sources, and how often each is drawn on average."""
    keys, (near, promise) = actor_keys(network), candidates.of(network, np.flatnonzero(drawn))
    hardness = np.sqrt(promise * candidates.prominence[near[:, 0]])
    near_chances = np.minimum(hardness * (1 - FAR_SHARE) * wanted / max(hardness.sum(), 1e-9), 1)
    chosen = keyed_uniform(derive_seed(seed, "near"), *keys[near.T]) < near_chances

    source_rates = np.sqrt(candidates.importance) * drawn
    source_rates *= FAR_SHARE * wanted / max(source_rates.sum(), 1e-9)
    target_shares = np.sqrt(candidates.prominence + 0.25) * candidates.targets
    target_shares /= target_shares.sum()
    far = _far_pairs(keys, source_rates, target_shares, derive_seed(seed, "far"))
    far = far[(far[:, 0] != far[:, 1]) & (entry_places(network.adjacency, *far.T) < 0)]

    # A candidate can be drawn as a far pair too, so its rate is the sum of both.
    pairs = np.concatenate([near[chosen], far])
    near_keys, own_keys = (pair_keys(each[:, 0], each[:, 1], network.n_actors) for each in (near, pairs))
    order = np.argsort(near_keys)
    as_near = np.append(near_chances[order], 0)[find_keys(near_keys[order], own_keys)]
    return pairs, as_near + source_rates[pairs[:, 0]] * target_shares[pairs[:, 1]]


def _far_pairs(
    keys: np.ndarray, source_rates: np.ndarray, target_shares: np.ndarray, seed: int
) -> np.ndarray:
    """Each source as often as its rate says on average, with targets drawn by their shares."""
    counts = (source_rates + keyed_uniform(seed, keys)).astype(np.int64)
    sources = np.repeat(np.arange(len(keys)), counts)
    turns = np.arange(len(sources)) - np.repeat(np.cumsum(counts) - counts, counts)
    ends = np.cumsum(target_shares)
    return np.column_stack(
        [sources, np.searchsorted(ends, keyed_uniform(seed, keys[sources], turns) * ends[-1], "right")]
    )

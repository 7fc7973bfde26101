"""Do pairs grow more alike when they link, beyond matched pairs that never do?"""

from collections import defaultdict

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.features.items import Holdings, adoptions_of
from tiecast.graph.entries import entry_places
from tiecast.network.history import Step
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.papers.links.estimates import pair_mean
from tiecast.papers.links.growth import observed_steps
from tiecast.runtime.arrays import sorted_distinct
from tiecast.runtime.randomness import sample_rows

PAIRS_PER_INTERVAL = 2000
OFFERS = 40
CALIPER = 0.25
"""A match's cosine may differ from its link's by this many standard deviations."""
GAINS = {"gain at linking": 0, "gain after linking": 1}
"""Each gain is over one interval, this many after the link's own."""


def influence(network: Network, rng: np.random.Generator) -> pd.DataFrame:
    """Mean cosine at each snapshot, by the interval of linking, of the `linked` and their `matched` pairs.

    The rows of `GAINS` pool all intervals, as interval 0: the linked pairs' rise less the matched pairs'.
    """
    dated = {kind: found for kind, found in adoptions_of(network).items() if not np.isnan(found.times).all()}
    if not dated:
        raise NotApplicable("Influence needs items with times (--items).")
    steps, events = observed_steps(network), network.events
    ever = sorted_distinct(pair_keys(events["source"], events["target"], network.n_actors, directed=False))
    first = max(steps[0].number - 2, 1)
    rows = []
    for kind, adoptions in dated.items():
        cuts = enumerate(network.cuts[first - 1 :], first)
        history = {number: adoptions.holdings(adoptions.times <= cut) for number, cut in cuts}
        gains = defaultdict(list)
        for step in steps:
            trios = _matched(_first_ties(network, step, rng), history[step.number], ever, rng)
            gaps = {}
            for snapshot, held in history.items():
                cosines = {"linked": _cosine(held, trios[:, :2]), "matched": _cosine(held, trios[:, ::2])}
                gaps[snapshot] = cosines["linked"] - cosines["matched"]
                for series, values in cosines.items():
                    if mean := pair_mean(values, trios[:, :2] if series == "linked" else trios[:, ::2]):
                        rows.append((kind, series, step.number, snapshot, *mean.row(0, 1).values()))
            for series, delay in GAINS.items():
                if (start := step.number + delay) + 1 in gaps:
                    gains[series].append((gaps[start + 1] - gaps[start], trios))
        for series, parts in gains.items():
            if mean := pair_mean(*(np.concatenate(part) for part in zip(*parts, strict=True))):
                rows.append((kind, series, 0, 0, *mean.row().values()))
    return pd.DataFrame(
        rows, columns=["kind", "series", "interval", "snapshot", "value", "ci_low", "ci_high", "count"]
    )


def _cosine(held: Holdings, pairs: np.ndarray) -> np.ndarray:
    return held.overlap(pairs)["cosine"]


def _first_ties(network: Network, step: Step, rng: np.random.Generator) -> np.ndarray:
    """A sample of the step's links between actors with no tie either way, in the whole network's numbering."""
    links = step.new_links[entry_places(step.snapshot.skeleton, *step.new_links.T) < 0]
    return step.snapshot.positions_in(network)[sample_rows(links, PAIRS_PER_INTERVAL, rng)]


def _matched(links: np.ndarray, held: Holdings, ever: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(source, target, stand-in) for each link that finds a match.

    The stand-in gained a link in the same interval, so it is as active as the target, but is never tied to
    the source. Among `OFFERS` such actors it is the nearest in profile size and in cosine with the source.
    """
    links = links[(held.counts[links] > 0).all(axis=1)]
    if not len(links):
        return np.empty((0, 3), int)
    sources, offers = np.repeat(links[:, 0], OFFERS), rng.choice(links[:, 1], len(links) * OFFERS)
    barred = (sources == offers) | (
        find_keys(ever, pair_keys(sources, offers, len(held.counts), directed=False)) >= 0
    )
    wanted = _cosine(held, links)
    gaps = np.abs(_cosine(held, np.column_stack([sources, offers])) - np.repeat(wanted, OFFERS)) / max(
        wanted.std(), 1e-9
    )
    sizes = np.abs(np.log(held.counts[offers] / np.repeat(held.counts[links[:, 1]], OFFERS)))
    costs = np.where(barred | (gaps > CALIPER), np.inf, np.round(gaps / CALIPER + sizes, 9)).reshape(
        -1, OFFERS
    )
    best = offers.reshape(-1, OFFERS)[np.arange(len(links)), costs.argmin(axis=1)]
    return np.column_stack([links, best])[np.isfinite(costs.min(axis=1))]

"""Are pairs that are about to link more alike than other pairs at distance 2?"""

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.features.items import holdings_of
from tiecast.graph.pair_sampling import pairs_at_distance_two
from tiecast.network.network import Network
from tiecast.papers.links.estimates import MOST_LINKS, pair_mean
from tiecast.papers.links.growth import NEEDS_TIME, classes_of
from tiecast.papers.links.protocol import paper_step
from tiecast.runtime.randomness import sample_rows

PAIRS = 50_000
BASELINE, LINKING, GAIN = "distance 2", "new link", "new link less distance 2"


def homophily(network: Network, rng: np.random.Generator, interval: int | None) -> pd.DataFrame:
    """Mean shared items and cosine at the start of the interval, over pairs who both hold items of the kind."""
    if not (step := paper_step(network, interval)):
        raise NotApplicable(NEEDS_TIME)
    if not (holdings := holdings_of(step.snapshot)):
        raise NotApplicable(
            "Homophily needs items that are dated, or declared older than the links (--items)."
        )
    links = sample_rows(step.new_links, MOST_LINKS, rng)
    groups = {BASELINE: pairs_at_distance_two(step.snapshot, PAIRS, rng), LINKING: links}
    for name, members in classes_of(step, links).items():
        if name not in ("direct", "reciprocated"):
            groups[name] = links[members]
    groups = {name: sample_rows(pairs, PAIRS, rng) for name, pairs in groups.items()}
    rows = []
    for kind, held in holdings.items():
        compared = {name: held.compare(pairs) for name, pairs in groups.items()}
        for measure in ("shared", "cosine"):
            means = {
                name: mean
                for name, found in compared.items()
                if (
                    mean := pair_mean(
                        np.where(np.isnan(found["cosine"]), np.nan, found[measure]), groups[name]
                    )
                )
            }
            if BASELINE in means and LINKING in means:
                means[GAIN] = means[LINKING] - means[BASELINE]
            rows += [
                {"kind": kind, "measure": measure, "pairs": name, **mean.row()}
                for name, mean in means.items()
            ]
    return pd.DataFrame(rows)

"""Rules of thumb. Every score is, like a probability, to be cut at a half."""

import numpy as np

from tiecast.evaluation.contract import Examples
from tiecast.features.activity import actor_activity
from tiecast.graph.open_triads import Triads
from tiecast.network.history import friendly
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.closure.linear import Scorer


class RecentActivity:
    """The product of A's and C's recent new links, cut at its median among the known triads."""

    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        activity = actor_activity(friendly(visible))["recent_links"].to_numpy(np.float64)

        def product(triads: Triads) -> np.ndarray:
            return activity[triads.actors[:, 0]] * activity[triads.actors[:, 2]]

        cut = 1.0 if known is None else np.median(product(known.queries))
        return Scorer(lambda triads: product(triads) / (product(triads) + cut))


class SharedPair:
    """Whether another sampled triad has the same closing pair: the leak of a balanced sample, and no more."""

    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        def score(triads: Triads) -> np.ndarray:
            pairs = (triads if known is None else triads + known.queries).pair_numbers
            return (np.bincount(pairs)[pairs[: len(triads)]] > 1).astype(float)

        return Scorer(score)


class Random:
    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        return Scorer(lambda triads: derive_rng(seed, "random").random(len(triads)))

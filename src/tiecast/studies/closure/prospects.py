"""Draw open triads, the promising ones more often, at a rate that is known."""

import numpy as np

from tiecast.features.activity import actor_activity
from tiecast.graph.open_triads import Triads, open_triads_of
from tiecast.graph.pair_features import inverse
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng

FLOOR = 0.5


class Prospects:
    """A Poisson draw of triads, at a rate of `intensity` × pull(A) × pull(C) / log(B's degree).

    A pair's expected number of draws is therefore its Adamic–Adar index times its actors' pulls. An actor's
    pull is its recent activity, to the power `tilt`.
    """

    def __init__(self, network: Network, tilt: float) -> None:
        self.every = open_triads_of(network)
        activity = actor_activity(network)["recent_links"].to_numpy(np.float64)
        self.pull = (FLOOR + activity / activity.mean()) ** tilt
        dyads = self.every.dyads
        self._rates = (dyads.sign() @ self.pull) ** 2 / 2 * inverse(np.log(self.every.degrees.clip(1)))
        self.total = float(self._rates.sum())

    def chances(self, pairs: np.ndarray, adamic_adar: np.ndarray, intensity: float) -> np.ndarray:
        """The probability that `draw` returns a triad of each pair."""
        return -np.expm1(-intensity * adamic_adar * self.pull[pairs].prod(axis=1))

    def draw(self, intensity: float, seed: int) -> Triads:
        """What is open among about `intensity × total` draws, repeats included."""
        rng, dyads = derive_rng(seed, "prospects"), self.every.dyads
        middles = np.repeat(np.arange(len(self._rates)), rng.poisson(intensity * self._rates))
        running = np.append(0, np.cumsum(self.pull[dyads.indices]))
        start, stop = dyads.indptr[middles], dyads.indptr[middles + 1]
        one, other = (
            (np.searchsorted(running, rng.uniform(running[start], running[stop])) - 1).clip(start, stop - 1)
            for _ in range(2)
        )
        return self.every.from_legs(middles, one, other)


@per_object
def prospects_of(network: Network, tilt: float) -> Prospects:
    return Prospects(network, tilt)

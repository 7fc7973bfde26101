"""The pair model, trained on the pairs that would close a triad. All of a pair's triads get its probability."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tiecast.config.closure import ClosureSettings
from tiecast.features.activity import actor_activity
from tiecast.features.pairs import PairFeatures
from tiecast.graph.entries import row_totals
from tiecast.graph.open_triads import Triads, open_triads_of
from tiecast.graph.pair_features import inverse, structure_of
from tiecast.models.base import Examples
from tiecast.models.pair_model import PairModel, seen
from tiecast.network.derived import bulky
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng, derive_seed, draw_distinct
from tiecast.studies.closure.rounds import Round, end_keys, training_rounds

IDLE_PULL = 0.5
TRAINING_TILT = 0.5
# A pair counts once for each of its triads. Weighting by nearly that puts the fit where the metric looks.
EMPHASIS = 0.7
BLOCK = 100_000


class TriadSampler:
    """Draws open triads, those of active actors more often, at a rate that is known for every pair.

    It is a Poisson draw at a rate of `intensity` × pull(A) × pull(C) / log(B's degree), so a pair's expected number
    of draws is its Adamic–Adar index times its actors' pulls. A pull is recent activity to the power `tilt`.
    """

    def __init__(self, network: Network, tilt: float) -> None:
        activity = actor_activity(network)["recent_links"].to_numpy(np.float64)
        self.every = open_triads_of(network)
        self.pull = (IDLE_PULL + activity / activity.mean()) ** tilt
        around = row_totals(self.every.dyads, self.pull)
        self._rates = around**2 / 2 * inverse(np.log(self.every.degrees.clip(1)))
        self.total = float(self._rates.sum())

    def chances(self, pairs: np.ndarray, adamic_adar: np.ndarray, intensity: float) -> np.ndarray:
        """The probability that `draw` returns a triad of each pair."""
        return -np.expm1(-intensity * adamic_adar * self.pull[pairs].prod(axis=1))

    def draw(self, intensity: float, seed: int) -> Triads:
        """What is open among about `intensity × total` draws, repeats included."""
        rng, dyads = derive_rng(seed, "prospects"), self.every.dyads
        middles = np.repeat(np.arange(len(self._rates)), rng.poisson(intensity * self._rates))
        running = self.pull[dyads.indices]
        np.cumsum(running, out=running)
        start, last = dyads.indptr[middles], dyads.indptr[middles + 1] - 1
        before = running[start] - self.pull[dyads.indices[start]]
        one, other = (
            np.searchsorted(running, rng.uniform(before, running[last])).clip(start, last) for _ in range(2)
        )
        return self.every.from_legs(middles, one, other)


@bulky
def triad_sampler(network: Network, tilt: float) -> TriadSampler:
    return TriadSampler(network, tilt)


@dataclass(frozen=True, eq=False)
class ClosingPairModel(PairModel):
    """It learns from the pairs that closed in the latest intervals, and from a weighted sample of the others."""

    inputs: PairFeatures = field(default_factory=lambda: PairFeatures(ordered=False))
    settings: ClosureSettings = field(default_factory=ClosureSettings)

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        rounds = training_rounds(seen(network), self.settings)
        return self.learn(
            [
                (past.snapshot, _training_pairs(past, self.settings, self.inputs.dimensions.seed))
                for past in rounds
            ],
            seed,
        )

    def margins(self, network: Dataset, examples: Examples) -> np.ndarray:
        if examples.actors.shape[1] == 2:
            return super().margins(network, examples)
        parts, pair_of_triad = _distinct_pairs(examples)
        return np.concatenate([PairModel.margins(self, network, part) for part in parts])[pair_of_triad]


@per_object
def _distinct_pairs(triads: Examples) -> tuple[list[Examples], np.ndarray]:
    """The closing pairs in blocks, whose features all candidates share, and each triad's place among them."""
    keys = end_keys(triads.actors, int(triads.actors.max(initial=0)) + 1)
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return [Examples(triads.pairs[first[block]]) for block in blocks(len(first), BLOCK)], places


@per_object
def _training_pairs(past: Round, settings: ClosureSettings, seed: int) -> Examples:
    """One sample serves every candidate, and every test that learns from this interval."""
    closing, size = past.closings[0], settings.training_triads
    kept = closing[
        draw_distinct(len(closing), min(size, len(closing)), derive_seed(seed, past.end, "closed"))
    ]
    sampler = triad_sampler(past.snapshot, TRAINING_TILT)
    drawn = sampler.draw(intensity := size / sampler.total, derive_seed(seed, past.end))
    still_open = drawn[~past.closes(drawn)].closing_pairs
    pairs = np.concatenate([kept, still_open[past.observed(still_open)]])
    closed = np.arange(len(pairs)) < len(kept)
    adamic_adar = structure_of(past.snapshot).features(pairs, ["adamic_adar"])["adamic_adar"]
    chances = np.where(closed, len(kept) / len(closing), sampler.chances(pairs, adamic_adar, intensity))
    return Examples(pairs, truth=closed, weights=adamic_adar**EMPHASIS / chances)

"""Which actors to label next, and a simulation of how much that order gains over a random one."""

import numpy as np
import pandas as pd
from scipy import linalg

from tiecast.dimensions.spectrum import Spectrum
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Method
from tiecast.evaluation.intervals import bounded, mean_intervals
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.behavior.features import COARSE
from tiecast.studies.behavior.labels import MOST_TRAINING_ACTORS, known_labels
from tiecast.studies.behavior.splits import measure, split_between

NOISE = 3.0
HALF_RELIABLE_DEGREE = 2
MOST_CANDIDATES = 5000
FEWEST_TO_SIMULATE = 60
LARGEST_START = 200
GROWTH = (1, 2, 4)


def most_informative(
    spectrum: Spectrum, labelled: np.ndarray, candidates: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` of the candidates, and the share of the uncertainty about them all that each removes.

    Greedy variance reduction in a Bayesian linear model on the spectrum: each choice allows for those
    before it, so the list spreads over the network. An actor with few ties is a less reliable example.
    """
    degrees = spectrum.degrees
    candidates = rng.permutation(candidates[degrees[candidates] > 0])[: max(MOST_CANDIDATES, count)]
    seen = spectrum.directions(rng.permutation(labelled)[:MOST_TRAINING_ACTORS], COARSE)
    places = spectrum.directions(candidates, COARSE)
    covariance = linalg.inv(seen.T @ seen / NOISE + np.eye(seen.shape[1], dtype=np.float32))
    spread, loadings = places.T @ places, places @ covariance
    variances, reach = np.sum(loadings * places, axis=1), np.sum((loadings @ spread) * loadings, axis=1)
    reliability, total = degrees[candidates] / (degrees[candidates] + HALF_RELIABLE_DEGREE), variances.sum()
    chosen, gains = np.empty(min(count, len(candidates)), int), np.empty(min(count, len(candidates)))
    for turn in range(len(chosen)):
        merits = reliability * reach / (NOISE + variances)
        merits[chosen[:turn]] = -np.inf
        best = chosen[turn] = merits.argmax()
        gains[turn] = merits[best] / max(total, 1e-12)
        # The rank-one change that this label makes to the covariance, and so to every candidate.
        learned = covariance @ places[best] / np.sqrt(NOISE + variances[best])
        felt, pull = places @ learned, spread @ learned
        reach += felt * (felt * (learned @ pull) - 2 * (places @ (covariance @ pull)))
        variances -= felt * felt
        covariance -= np.outer(learned, learned)
    return candidates[chosen], gains


def label_next(network: Network, spectrum: Spectrum, count: int, seed: int) -> pd.DataFrame:
    known = known_labels(network)
    actors, gains = most_informative(
        spectrum, known.actors, known.unlabelled, count, derive_rng(seed, "next")
    )
    return pd.DataFrame({"node": network.ids.take(actors), "gain": gains})


def labelling_curves(
    network: Network, spectrum: Spectrum, method: Method, repeats: int, seed: int
) -> pd.DataFrame:
    """Strict F1 on a fixed third of the labelled actors, as a few known labels grow in either order."""
    labelled = known_labels(network).actors
    if len(labelled) < FEWEST_TO_SIMULATE:
        raise NotApplicable(f"Comparing orders of labelling needs {FEWEST_TO_SIMULATE} labelled actors.")
    first = int(np.clip(len(labelled) // 20, 6, LARGEST_START))

    def test(trained: np.ndarray, tested: np.ndarray) -> dict[str, float]:
        split = split_between(network, trained, tested)
        return measure(split, method.fit(split.visible, None, seed).score(split.queries))

    rows = []
    for repeat in range(repeats):
        rng = derive_rng(seed, "labelling", repeat)
        start, tested, pool = np.split(rng.permutation(labelled), [first, first + len(labelled) // 3])
        suggested = most_informative(spectrum, start, pool, first * (GROWTH[-1] - 1), rng)[0]
        orders = {"suggested": np.concatenate([suggested, pool[~np.isin(pool, suggested)]]), "random": pool}
        at_start = test(start, tested)
        for name, order in orders.items():
            for size in (first * growth for growth in GROWTH):
                measured = at_start if size == first else test(np.append(start, order)[:size], tested)
                rows += [(name, size, metric, value) for metric, value in measured.items()]
    keys = ["order", "labelled", "metric"]
    return bounded(mean_intervals(pd.DataFrame(rows, columns=[*keys, "value"]), keys).drop(columns="count"))

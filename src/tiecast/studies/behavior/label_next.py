"""Which actors are the most worth labelling next."""

import numpy as np
from scipy import linalg

from tiecast.dimensions.spectrum import Spectrum
from tiecast.studies.behavior.labels import MOST_TRAINING_ACTORS
from tiecast.studies.behavior.views import COARSE

NOISE = 3.0
HALF_RELIABLE_DEGREE = 2
MOST_CANDIDATES = 5000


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

"""How dense EdgeCluster's dimensions can be, given that no actor has more dimensions than edges."""

import numpy as np
from numpy.typing import ArrayLike

from tiecast.errors import NotApplicable

SMALLEST_TAIL = 10
MOST_STARTS = 60


def degree_bound(degrees: np.ndarray, n_dimensions: int) -> float:
    """Σ min(degree, k) / (n·k), which holds exactly."""
    return float(np.minimum(degrees, n_dimensions).mean() / n_dimensions)


def power_law_bound(exponent: float, n_dimensions: ArrayLike) -> np.ndarray:
    """The same bound if degrees follow a power law from 1 upwards, with an exponent above 2."""
    k, mean_degree = np.asarray(n_dimensions, dtype=float), (exponent - 1) / (exponent - 2)
    return mean_degree / k - (mean_degree - 1) * k ** (1 - exponent)


def power_law_tail(degrees: ArrayLike, exponent: float, start: int) -> np.ndarray:
    """Among degrees of at least `start`, the share that reach each of `degrees`."""
    return ((np.asarray(degrees) - 0.5) / (start - 0.5)) ** (1 - exponent)


def fit_power_law(degrees: np.ndarray) -> tuple[float, int]:
    """The exponent by maximum likelihood, and the degree from which the law fits best.

    The start minimises the Kolmogorov–Smirnov distance, as in Clauset, Shalizi & Newman (2009).
    """
    values, counts = np.unique(degrees[degrees > 0], return_counts=True)
    reaching = np.cumsum(counts[::-1])[::-1]
    usable = np.count_nonzero(reaching[:-2] >= SMALLEST_TAIL)
    if not usable:
        raise NotApplicable("The degrees vary too little to fit a power law.")
    fits = []
    for first in np.unique(np.geomspace(1, usable, MOST_STARTS).round().astype(int) - 1):
        start, tail = int(values[first]), values[first:]
        exponent = 1 + reaching[first] / np.sum(counts[first:] * np.log(tail / (start - 0.5)))
        distance = np.abs(reaching[first:] / reaching[first] - power_law_tail(tail, exponent, start)).max()
        fits.append((distance, float(exponent), start))
    return min(fits)[1:]

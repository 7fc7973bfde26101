"""Means over pairs of actors, with intervals that allow for the actors that pairs share."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tiecast.evaluation.intervals import Z
from tiecast.graph.entries import entry_ends
from tiecast.runtime.randomness import draw_distinct

MOST_LINKS = 1_000_000
"""A statistic of more links than this comes from a uniform sample of about this many."""


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float
    count: int

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference between two separate samples."""
        return Estimate(
            self.value - other.value, self.variance + other.variance, min(self.count, other.count)
        )

    def row(self, lowest: float = -np.inf, highest: float = np.inf) -> dict[str, float]:
        margin = Z * np.sqrt(self.variance)
        low, high = max(self.value - margin, lowest), min(self.value + margin, highest)
        return {"value": self.value, "ci_low": low, "ci_high": high, "count": self.count}


def sampled_ties(skeleton: sparse.csr_array, most: int, rng: np.random.Generator) -> np.ndarray:
    """(p, 2): every tie once or, if there are more, about `most` of them."""
    places = draw_distinct(skeleton.nnz, min(2 * most, skeleton.nnz), int(rng.integers(2**31)))
    ends = entry_ends(skeleton, places)
    return ends[ends[:, 0] < ends[:, 1]]


def pair_mean(values: np.ndarray, actors: np.ndarray) -> Estimate | None:
    """The mean of the known values, if there are two or more. A row of `actors` names a value's actors.

    The variance is the dyadic-robust one: values that share an actor may be correlated in any way.
    """
    known = ~np.isnan(values)
    values, actors = values[known], actors[known]
    if len(values) < 2:
        return None
    residuals = values - values.mean()
    by_actor = np.bincount(actors.ravel(), np.repeat(residuals, actors.shape[1]))
    alone = np.sum(residuals**2)
    together = np.sum(by_actor**2) - (actors.shape[1] - 1) * alone
    return Estimate(
        float(values.mean()), max(alone, together) / (len(values) * (len(values) - 1)), len(values)
    )

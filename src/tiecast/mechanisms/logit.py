"""The conditional logit, with standard errors that allow for repeated actors and pairs.

A logistic regression is the case of two alternatives, so this one estimator serves events, waves and triads.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from tiecast.network.links import pair_keys
from tiecast.runtime.kernels import kernel

MOST_STEPS, LONGEST_STEP, TOLERANCE = 60, 4.0, 1e-6
COLLINEAR = 1e-9
"""A column is collinear if the earlier ones leave less than this share of its variance."""
LARGEST_ERROR = 10.0
"""In log odds for a typical difference. A term that separates the outcomes ends with an error above 1,000."""


@dataclass(frozen=True, eq=False)
class Choices:
    """Choice sets, end to end. Each begins with the alternative that was chosen.

    Attributes:
        starts: where each set begins, and then where the last one ends.
        differences: (columns, rows), each alternative's values less those of the chosen one.
        weights: how many alternatives each row stands for.
    """

    starts: np.ndarray
    differences: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def merged(cls, starts: np.ndarray, values: np.ndarray, weights: np.ndarray) -> tuple[Self, np.ndarray]:
        """With the equal alternatives of each set as one row, and the row that each went into.

        Most alternatives are strangers with equal values, so this makes a fit several times faster.
        """
        new_starts, rows = np.empty_like(starts), np.empty(len(weights), np.int32)
        slots = np.full(4 << int(np.diff(starts).max(initial=1)).bit_length(), -1)
        kept = _merge_equal(starts, np.ascontiguousarray(values).view(np.uint64), slots, new_starts, rows)
        differences = values.take(kept, axis=1)
        differences -= values.take(starts[:-1], axis=1).repeat(np.diff(new_starts), axis=1)
        return cls(new_starts, differences, np.bincount(rows, weights)), rows

    def head(self, count: int) -> "Choices":
        end = self.starts[count]
        return Choices(self.starts[: count + 1], self.differences[:, :end], self.weights[:end])

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    def chances(self, estimates: np.ndarray) -> np.ndarray:
        """The probability of each row within its set."""
        with np.errstate(over="ignore", invalid="ignore"):
            odds = np.exp(estimates @ self.differences) * self.weights
            return odds / np.add.reduceat(odds, self.starts[:-1]).repeat(self.sizes)

    def log_likelihood(self, chances: np.ndarray) -> float:
        """Of the chosen rows. A row that stands for several alternatives counts as all of them."""
        with np.errstate(divide="ignore"):
            return float(np.log(chances[self.starts[:-1]]).sum())

    def moments(self, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each set's expected differences, as (columns, sets), and the information matrix."""
        weighted = self.differences * chances
        means = np.add.reduceat(weighted, self.starts[:-1], axis=1)
        return means, weighted @ self.differences.T - means @ means.T


@kernel
def _merge_equal(
    starts: np.ndarray, bits: np.ndarray, slots: np.ndarray, new_starts: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """A hash table finds equal columns of `bits`. Its entries from earlier sets count as empty."""
    codes = np.zeros(len(rows), np.uint64)
    for values in bits:
        for given in range(len(rows)):
            mixed = codes[given] ^ values[given]
            codes[given] = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    kept, count, mask = np.empty(len(rows), np.int64), 0, len(slots) - 1
    for choice in range(len(starts) - 1):
        new_starts[choice] = count
        for given in range(starts[choice], starts[choice + 1]):
            slot = np.int64(codes[given] >> np.uint64(40)) & mask
            while slots[slot] >= starts[choice] and codes[slots[slot]] != codes[given]:
                slot = (slot + 1) & mask
            if slots[slot] < starts[choice]:
                slots[slot], kept[count], rows[given] = given, given, count
                count += 1
            else:
                rows[given] = rows[slots[slot]]
    new_starts[-1] = count
    return kept[:count]


@dataclass(frozen=True, eq=False)
class Fit:
    """The maximum of the likelihood.

    A column that separates the outcomes stays in the fit, where it rules out the alternatives that are never
    chosen. The other estimates are then the limits of theirs, and its own is not to be reported.

    Attributes:
        estimates: for each column; 0 for one that is constant or collinear.
        covariance: the model-based one, of the `estimates`.
        flaws: by column, why it has no estimate to report: "constant", "collinear" or "separated".
    """

    choices: Choices
    estimates: np.ndarray
    covariance: np.ndarray
    flaws: dict[int, str]


def maximize(choices: Choices, start: np.ndarray | None = None) -> Fit:
    """Newton's method, on columns that are scaled to a typical difference of 1."""
    width = len(choices.differences)
    scales = np.array([np.abs(row).sum() / max(np.count_nonzero(row), 1) for row in choices.differences])
    flaws = dict.fromkeys(np.flatnonzero(scales == 0).tolist(), "constant")
    varying = np.flatnonzero(scales > 0)
    scaled = Choices(choices.starts, choices.differences[varying] / scales[varying, None], choices.weights)
    independent = _independent_columns(scaled)
    flaws |= dict.fromkeys(varying[~independent].tolist(), "collinear")
    used, estimates, covariance = varying[independent], np.zeros(width), np.zeros((width, width))
    if len(used):
        if not independent.all():
            scaled = Choices(scaled.starts, scaled.differences[independent], scaled.weights)
        found, inverse = _newton(scaled, np.zeros(len(used)) if start is None else (start * scales)[used])
        estimates[used] = found / scales[used]
        covariance[np.ix_(used, used)] = inverse / scales[used] / scales[used, None]
        pinned = (inverse.diagonal() > 0) & (inverse.diagonal() < LARGEST_ERROR**2)
        flaws |= dict.fromkeys(used[~pinned].tolist(), "separated")
    return Fit(choices, estimates, covariance, flaws)


def _independent_columns(choices: Choices) -> np.ndarray:
    """Whether each column differs within sets in a way that the columns before it do not."""
    products = choices.differences @ choices.differences.T
    left, independent = products.copy(), np.zeros(len(products), bool)
    for column in range(len(products)):
        if left[column, column] > COLLINEAR * products[column, column]:
            independent[column] = True
            left -= np.outer(left[column], left[column]) / left[column, column]
    return independent


def _newton(choices: Choices, estimates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The estimates, and the inverse of the information."""
    chances = choices.chances(estimates)
    for _ in range(MOST_STEPS):
        means, information = choices.moments(chances)
        # The ridge keeps the matrix invertible where separation has drained a column of information.
        inverse = np.linalg.inv(information + np.diag(1e-13 * np.abs(information.diagonal()) + 1e-12))
        gradient = -means.sum(axis=1)
        step = inverse @ gradient
        if gradient @ step < TOLERANCE:
            return estimates + step * (inverse.diagonal() < LARGEST_ERROR**2), inverse
        step /= max(1, np.abs(step).max() / LONGEST_STEP)
        reached = choices.log_likelihood(chances)
        for _ in range(MOST_STEPS):
            chances = choices.chances(estimates + step)
            if choices.log_likelihood(chances) >= reached - TOLERANCE / 10:
                break
            step /= 2
        estimates = estimates + step
    return estimates, inverse


@dataclass(frozen=True, eq=False)
class Design:
    """Choice sets, with the pair of actors that each alternative would join.

    Attributes:
        choices: with equal alternatives merged.
        rows: for each alternative as it was given, its row in `choices`.
        weights: (weightings, alternatives as they were given). The first weighting is that of `choices`.
        chosen: the places of the chosen ones among them.
        pair_of: for each of them, its row in `pairs`.
        pairs: (2, distinct pairs), whichever of the two is the source.
        thirds: for each alternative, a further actor that recurs, such as the middle of a triad.
    """

    choices: Choices
    rows: np.ndarray
    weights: np.ndarray
    chosen: np.ndarray
    pair_of: np.ndarray
    pairs: np.ndarray
    thirds: np.ndarray | None = None

    @classmethod
    def of(cls, starts: np.ndarray, values: np.ndarray, weights: np.ndarray, actors: np.ndarray) -> Self:
        """`values` is (columns, alternatives). `actors` has a row of sources, one of targets, and perhaps a third."""
        choices, rows = Choices.merged(starts, values, weights[0])
        size = int(actors.max(initial=0)) + 1
        pair_of, keys = pd.factorize(pair_keys(actors[0], actors[1], size, directed=False))
        thirds = actors[2] if len(actors) > 2 else None
        return cls(choices, rows, weights, starts[:-1], pair_of, np.array(np.divmod(keys, size)), thirds)

    @classmethod
    def logistic(
        cls, values: np.ndarray, happened: np.ndarray, rates: np.ndarray, actors: np.ndarray
    ) -> Self:
        """Each case chooses between its `values` and zeros.

        `rates` is (weightings, cases): how much likelier a case was to be sampled if it happened than if it did not.
        """
        is_event = np.column_stack([happened, ~happened]).ravel()
        weights = np.where(is_event, rates.repeat(2, axis=1), 1.0)
        doubled = np.where(is_event, values.repeat(2, axis=1), 0.0)
        return cls.of(np.arange(0, len(is_event) + 1, 2), doubled, weights, actors.repeat(2, axis=1))

    def only(self, columns: Sequence[int], weighting: int = 0) -> "Design":
        whole, weights = self.choices, self.weights[weighting]
        merged_weights = np.bincount(self.rows, weights) if weighting else whole.weights
        choices, rows = Choices.merged(whole.starts, whole.differences[list(columns)], merged_weights)
        return replace(self, choices=choices, rows=rows[self.rows], weights=weights[None])

    def log_likelihood(self, fit: Fit) -> float:
        shares = self.weights[0, self.chosen] / self.choices.weights[self.choices.starts[:-1]]
        return self.choices.log_likelihood(self.choices.chances(fit.estimates)) + float(np.log(shares).sum())

    def standard_errors(self, fit: Fit, columns: Sequence[int]) -> np.ndarray:
        """Dyadic cluster-robust errors (Aronow, Samii & Assenova 2015), but never below the model-based ones.

        Any two pairs that share an actor may be correlated. Each alternative's residual counts towards its own
        pair: if a whole event counted towards the chosen pair, a popular target's sum would not have mean zero.
        """
        choices = self.choices
        chances = choices.chances(fit.estimates)
        means, each = choices.moments(chances)[0], chances / np.where(choices.weights > 0, choices.weights, 1)
        variances = []
        for column in columns:
            centres = fit.covariance[column] @ means
            centred = fit.covariance[column] @ choices.differences - centres.repeat(choices.sizes)
            influences = (centred * each)[self.rows] * self.weights[0]
            influences[self.chosen] += centres
            variances.append(self._variance(influences, fit.covariance[column, column]))
        return np.sqrt(variances)

    def _variance(self, influences: np.ndarray, model_based: float) -> float:
        by_pair = np.bincount(self.pair_of, influences)
        size = int(self.pairs.max()) + 1
        by_actor = np.bincount(self.pairs[0], by_pair, size) + np.bincount(self.pairs[1], by_pair, size)
        # Both actors' sums hold the pair's, so one copy of its square comes off.
        variance = max(by_actor @ by_actor - by_pair @ by_pair, by_pair @ by_pair, model_based)
        if self.thirds is not None:
            variance += max(np.square(np.bincount(self.thirds, influences)).sum() - model_based, 0)
        return float(variance)

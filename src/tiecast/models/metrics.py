"""Weighted metrics, each as an array: its value on the test itself, then on each resample of the test's cases.

The tests hold the values equal to scikit-learn's.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy import sparse

from tiecast.models.base import Examples
from tiecast.runtime.randomness import derive_rng

Metrics = dict[str, np.ndarray]

RESAMPLES = 100
LOT_BITS = 12
"""Cases are dealt into 4,096 lots, which are resampled in their place. That bounds the cost of a large test."""
MOST_RESAMPLED_LEVELS = 400


@lru_cache(maxsize=1)
def _draws(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each lot's weights, and those of half a case. No weight is zero, so a rare class never vanishes."""
    rng = derive_rng(seed, "bootstrap")
    lots = np.column_stack([np.ones(1 << LOT_BITS), rng.standard_exponential((1 << LOT_BITS, RESAMPLES))])
    return lots, np.append(0, rng.standard_gamma(0.5, RESAMPLES))


def _lots_of(groups: np.ndarray) -> np.ndarray:
    """Fibonacci hashing, which gives neighbouring numbers different lots."""
    return ((groups.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - LOT_BITS)).astype(
        np.intp
    )


@dataclass(frozen=True, eq=False)
class Weights:
    """What each row weighs in a test, and in each resample of a Bayesian bootstrap over the independent cases.

    A case gets the same weights in every split and for every method, so that differences are paired and
    overlapping splits are not taken for new evidence. Without a `seed` there is the test alone.
    """

    rows: np.ndarray
    groups: np.ndarray
    seed: int | None = None

    @classmethod
    def of(cls, examples: Examples, seed: int | None = None) -> Self:
        rows = np.ones(len(examples)) if examples.weights is None else examples.weights.astype(np.float64)
        return cls(rows, np.arange(len(examples)) if examples.groups is None else examples.groups, seed)

    def take(self, rows: np.ndarray) -> "Weights":
        return Weights(self.rows[rows], self.groups[rows], self.seed)

    def like(self, examples: Examples) -> "Weights":
        """The same resamples, for other rows of the same cases."""
        return Weights.of(examples, self.seed)

    @cached_property
    def _lots(self) -> np.ndarray:
        return _lots_of(self.groups)

    def binned(self, bins: np.ndarray, n_bins: int) -> np.ndarray:
        """(bins, versions): the weight of the rows in each bin."""
        if self.seed is None:
            return np.bincount(bins, self.rows, n_bins)[:, None]
        if n_bins << LOT_BITS < 4 * len(bins):
            table = np.bincount((bins << LOT_BITS) + self._lots, self.rows, n_bins << LOT_BITS)
            return table.reshape(n_bins, -1) @ _draws(self.seed)[0]
        return (
            sparse.coo_array((self.rows, (bins, self._lots)), (n_bins, 1 << LOT_BITS)) @ _draws(self.seed)[0]
        )

    def counts(self, cells: np.ndarray) -> np.ndarray:
        """(columns, versions): the weight of the rows that are true in each column of the boolean `cells`."""
        rows, columns = np.nonzero(cells)
        return self.take(rows).binned(columns, cells.shape[1])

    def total(self, values: np.ndarray | float = 1.0) -> np.ndarray:
        return Weights(self.rows * values, self.groups, self.seed).binned(
            np.zeros(len(self.rows), np.intp), 1
        )[0]

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Of a number from 0 to 1 for each row."""
        return self.share(self.total(values), self.total())

    def share(self, part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        """`part / whole`, and 0 where `whole` is.

        Resamples of a share among n cases vary too little, by (n - 1) / (n + 1), so they are spread out by that.
        If none or all of the whole is in the part they would not vary at all. They then get half a case of the
        other kind, as in Jeffreys' interval.
        """
        shares = share(part, whole)
        if self.seed is None or not len(self.rows):
            return shares
        value, size = shares[..., :1], whole[..., :1]
        per_case = share(whole[..., 1:].var(axis=-1, keepdims=True), size**2).clip(max=0.5)
        spread = value + (shares - value) * np.sqrt((1 + per_case) / (1 - per_case))
        half, unanimous = _draws(self.seed)[1] * self.rows.mean(), (size > 0) & (value * (1 - value) < 1e-12)
        return np.where(unanimous, share(part + half * (value < 0.5), whole + half), spread)


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and 0 where `whole` is."""
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)


@dataclass(frozen=True, eq=False)
class Ranking:
    """(tiers, versions): the weight of true and of false rows at or above each tier of scores, best first."""

    hits: np.ndarray
    false_alarms: np.ndarray

    @classmethod
    def of(cls, truth: np.ndarray, scores: np.ndarray, weights: Weights) -> Self:
        """Exact for every metric of the ranking, since only the order around the true rows matters."""
        return cls.in_tiers(*tiers_of(scores, truth), truth, weights)

    @classmethod
    def in_tiers(cls, tiers: np.ndarray, n_tiers: int, truth: np.ndarray, weights: Weights) -> Self:
        counts = weights.binned(2 * tiers + truth, 2 * n_tiers)
        return cls(np.cumsum(counts[1::2], axis=0), np.cumsum(counts[::2], axis=0))

    def metrics(self, missed: np.ndarray | float = 0.0) -> Metrics:
        gained, wasted = (np.diff(totals, axis=0, prepend=0) for totals in (self.hits, self.false_alarms))
        auc = np.sum(wasted * (self.hits - gained / 2), axis=0) / (self.hits[-1] * self.false_alarms[-1])
        precision = share(self.hits, self.hits + self.false_alarms)
        return {
            "auc": auc,
            "average_precision": np.sum(gained * precision, axis=0) / (self.hits[-1] + missed),
        }


def tiers_of(scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, int]:
    """Odd tiers are the true rows' distinct scores, best first, and even tiers what lies between them."""
    negated = -scores.astype(np.float64)
    levels = np.unique(negated[truth])
    places = np.searchsorted(levels, negated)
    return 2 * places + (np.append(levels, np.inf)[places] == negated), 2 * len(levels) + 1


def ranking_metrics(
    truth: np.ndarray, scores: np.ndarray, weights: Weights, missed: np.ndarray | float = 0.0
) -> Metrics:
    """`auc` and `average_precision`; nothing if one class is absent.

    `missed` is the weight of the true cases that were never ranked, which lowers recall but not AUC.
    """
    if truth.all() or not truth.any():
        return {}
    tiers, n_tiers = tiers_of(scores, truth)
    alone = Weights(weights.rows, weights.groups)
    exact = Ranking.in_tiers(tiers, n_tiers, truth, alone).metrics(np.ravel(missed)[0])
    if weights.seed is None:
        return exact
    # How far a resample moves a metric shows as well on merged tiers, which cost far less.
    merged = 2 * (n_tiers // (2 * MOST_RESAMPLED_LEVELS)) or 1
    ranking = Ranking.in_tiers(tiers // merged, n_tiers // merged + 1, truth, weights)
    rarer = np.minimum(ranking.hits[-1], ranking.false_alarms[-1])
    return {
        name: weights.share((values - values[0] + exact[name]).clip(0, 1) * rarer, rarer)
        for name, values in ranking.metrics(missed).items()
    }


@dataclass(frozen=True, eq=False)
class Confusion:
    """(labels, versions): the weight of the rows that have each label, were given it, and both."""

    actual: np.ndarray
    predicted: np.ndarray
    hits: np.ndarray
    weights: Weights

    @classmethod
    def of(cls, truth: np.ndarray, decisions: np.ndarray, weights: Weights) -> Self:
        """From (rows, labels) booleans. A flat pair counts as two labels: 0 for false and 1 for true."""
        if truth.ndim == 1:
            truth, decisions = np.column_stack([~truth, truth]), np.column_stack([~decisions, decisions])
        return cls(
            weights.counts(truth), weights.counts(decisions), weights.counts(truth & decisions), weights
        )

    @property
    def precision(self) -> np.ndarray:
        return self.weights.share(self.hits, self.predicted)

    @property
    def recall(self) -> np.ndarray:
        return self.weights.share(self.hits, self.actual)

    @property
    def f1(self) -> np.ndarray:
        return self.weights.share(self.hits, (self.actual + self.predicted) / 2)

    @property
    def macro_f1(self) -> np.ndarray:
        return self.f1.mean(axis=0)

    @property
    def tested_macro_f1(self) -> np.ndarray:
        """Over the labels that some row has."""
        return self.f1[self.actual[:, 0] > 0].mean(axis=0)

    @property
    def micro_f1(self) -> np.ndarray:
        """Equal to accuracy where each row has one label and is given one."""
        return self.weights.share(self.hits.sum(axis=0), (self.actual + self.predicted).sum(axis=0) / 2)

    def of_label(self, label: int) -> Metrics:
        return {name: getattr(self, name)[label] for name in ("precision", "recall", "f1")}

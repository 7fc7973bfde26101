"""Linear models, on standardised features, with a missing value taken as the column's mean.

scikit-learn is imported on first use, so that predicting with a saved model does not pay for it.
"""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import logit

from tiecast.runtime.arrays import blocks
from tiecast.runtime.kernels import kernel
from tiecast.runtime.plain_data import PlainData

NEGLIGIBLE = 1e-4
LARGEST = 1e30
MOST_NEWTON_WEIGHTS = 600
BLOCK = 1024
ROUGH_START = 8
"""On many rows, Newton's first steps are taken on one row in this many."""
MANY_ROWS = 16_000


@dataclass(frozen=True, eq=False)
class Compression(PlainData):
    """Each feature on scales that turn logarithmic above its typical value divided by each of the `zooms`.

    Most network features have heavy tails, which would dominate a linear model or a principal axis. Two zooms
    let a feature's effect bend, and none leaves the features as they are.
    """

    zooms: tuple[float, ...] = ()
    typical: tuple[float, ...] = ()

    def fit(self, rows: np.ndarray) -> Self:
        sizes = (size[size > NEGLIGIBLE] for size in np.abs(rows[:: max(1, len(rows) // 5000)]).T)
        return replace(
            self, typical=tuple(min(float(np.median(size)), LARGEST) if len(size) else 1.0 for size in sizes)
        )

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Rows × terms: each feature once per zoom, as its inverse hyperbolic sine."""
        columns = np.ascontiguousarray(rows.T.clip(-LARGEST, LARGEST), np.result_type(rows, np.float32))
        if not self.zooms:
            return columns.T
        terms = np.empty((len(self.typical), len(self.zooms), len(rows)), columns.dtype)
        _exp_arcsinh(columns, np.outer(np.reciprocal(self.typical), self.zooms).astype(columns.dtype), terms)
        # NumPy vectorises the logarithm on more processors than its own arcsinh, and numba neither.
        return np.log(terms, out=terms).reshape(-1, len(rows)).T


@kernel
def _exp_arcsinh(columns: np.ndarray, scales: np.ndarray, terms: np.ndarray) -> None:
    for feature in range(terms.shape[0]):
        for zoom in range(terms.shape[1]):
            values, found, scale = columns[feature], terms[feature, zoom], scales[feature, zoom]
            for row in range(len(values)):
                size = abs(values[row]) * scale
                capped = np.float32(1e18) if size > np.float32(1e18) else size
                power = size + np.sqrt(capped * capped + np.float32(1))
                found[row] = np.float32(1) / power if values[row] < 0 else power


@kernel
def _add_terms(
    terms: np.ndarray, means: np.ndarray, slopes: np.ndarray, places: np.ndarray, totals: np.ndarray
) -> None:
    """Term by term, so that equal rows get equal margins to the last bit, wherever they stand."""
    for term in range(len(terms)):
        for label in range(slopes.shape[1]):
            values, found, mean, slope = (
                terms[term],
                totals[places[term], label],
                means[term],
                slopes[term, label],
            )
            for row in range(len(values)):
                found[row] += 0.0 if np.isnan(values[row]) else (values[row] - mean) * slope


def _standardised(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms as the solvers take them without a copy, their means and their spreads.

    A term that varies by rounding error alone gets an infinite spread, and so no slope.
    """
    missing = np.isnan(terms)
    terms = np.array(terms, np.float64, order="C")
    terms[missing] = 0
    means = terms.sum(axis=0) / np.maximum(len(terms) - missing.sum(axis=0), 1)
    terms -= means
    terms[missing] = 0
    spreads = np.sqrt(np.einsum("ij,ij->j", terms, terms) / len(terms))
    spreads[spreads <= 1e-9 * (1 + np.abs(means))] = np.inf
    terms /= spreads
    return terms, means, spreads


@dataclass(frozen=True, eq=False)
class Regression(PlainData):
    """Logistic regression or, with `svm`, a linear SVM in which every class weighs the same.

    `c` is the inverse of the penalty. The calls are those of `BoostedTrees`.
    """

    c: float = 1.0
    compression: Compression = Compression()
    svm: bool = False
    means: np.ndarray | None = None
    slopes: np.ndarray | None = None
    intercepts: np.ndarray | None = None

    def fit(
        self,
        rows: np.ndarray,
        truth: np.ndarray,
        weights: np.ndarray | None = None,
        seed: int = 0,
        n_classes: int | None = None,
    ) -> Self:
        compression = self.compression.fit(rows)
        terms = compression(rows)
        varying = np.fmax.reduce(terms, axis=0) > np.fmin.reduce(terms, axis=0)
        means = np.zeros(len(varying))
        terms, means[varying], spreads = _standardised(terms[:, varying])
        mass = np.bincount(truth, weights, n_classes or 2)
        present = np.flatnonzero(mass)
        slopes, intercepts = np.zeros((len(means), len(mass))), np.log(np.maximum(mass / mass.sum(), 1e-9))
        if len(present) > 1 and np.isfinite(spreads).any():
            found, levels = self._solve(terms, truth, weights, len(present))
            # Two classes get one function, for the second.
            columns = present[-len(levels) :]
            slopes[np.ix_(varying, columns)] = found.T / spreads[:, None]
            intercepts[present] = 0
            intercepts[columns] = levels
        if not n_classes:
            slopes, intercepts = slopes[:, 1], np.asarray(intercepts[1] - intercepts[0])
        return replace(self, compression=compression, means=means, slopes=slopes, intercepts=intercepts)

    def _solve(
        self, terms: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, n_present: int
    ) -> tuple[np.ndarray, np.ndarray]:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import LinearSVC

        if self.svm:
            solver = LinearSVC(dual=False, class_weight="balanced")
        else:
            few = terms.shape[1] * (n_present if n_present > 2 else 1) <= MOST_NEWTON_WEIGHTS
            solver = LogisticRegression(
                solver="newton-cholesky" if few else "lbfgs", max_iter=200, warm_start=True
            )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # Scaling the weights sets the penalty, whose own keyword differs between scikit-learn's releases.
            weights, rough = (
                self.c * (np.ones(len(truth)) if weights is None else weights),
                slice(0, None, ROUGH_START),
            )
            if len(truth) > MANY_ROWS and not self.svm and len(np.unique(truth[rough])) == n_present:
                solver.fit(terms[rough], truth[rough], weights[rough])
            solver.fit(terms, truth, weights)
        return solver.coef_, solver.intercept_

    def _sums(self, rows: np.ndarray, by_feature: bool) -> np.ndarray:
        """(features or 1, n) or (features or 1, n, classes): the terms' parts of the margins."""
        assert self.means is not None and self.slopes is not None
        places = np.arange(rows.shape[1]).repeat(len(self.compression.zooms) or 1) * by_feature
        slopes = np.ascontiguousarray(self.slopes[:, None] if self.slopes.ndim == 1 else self.slopes)
        if (
            not len(places) == len(self.means) == len(slopes)
            or len(self.compression.typical) != rows.shape[1]
        ):
            raise ValueError(f"The regression does not take {rows.shape[1]} features.")
        sums = np.empty((rows.shape[1] if by_feature else 1, len(rows), slopes.shape[1]))
        for block in blocks(len(rows), BLOCK):
            totals = np.zeros((len(sums), slopes.shape[1], block.stop - block.start))
            _add_terms(self.compression(rows[block]).T, self.means, slopes, places, totals)
            sums[:, block] = totals.transpose(0, 2, 1)
        return sums[..., 0] if self.slopes.ndim == 1 else sums

    def margins(self, rows: np.ndarray) -> np.ndarray:
        return self._sums(rows, by_feature=False)[0] + self.intercepts

    def contributions(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        assert self.intercepts is not None
        return self.intercepts, self._sums(rows, by_feature=True)


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Finite even at 0 and 1."""
    return logit(np.clip(probabilities, 1e-15, 1 - 1e-15, dtype=np.float64))

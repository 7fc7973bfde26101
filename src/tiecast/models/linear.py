"""Linear models, on standardised features, with a missing value taken as the column's mean.

scikit-learn is imported on first use, so that predicting with a saved model does not pay for it.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import logit

from tiecast.runtime.plain_data import PlainData

NEGLIGIBLE = 1e-4
LARGEST = 1e30
MOST_NEWTON_WEIGHTS = 600


def _arcsinh(values: np.ndarray) -> np.ndarray:
    """From `log` and `sqrt`, which NumPy vectorises on more processors than its own `arcsinh`."""
    sizes = np.abs(values)
    return np.copysign(np.log(sizes + np.sqrt(np.minimum(sizes, 1e18) ** 2 + 1)), values)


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

    def terms(self, rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Each feature's number with its values, once per zoom."""
        for feature, (column, typical) in enumerate(zip(rows.T, self.typical, strict=True)):
            values = column.clip(-LARGEST, LARGEST)
            for zoom in self.zooms:
                yield feature, _arcsinh(values * (zoom / typical))
            if not self.zooms:
                yield feature, values

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.array([values for _, values in self.terms(rows)]).reshape(-1, len(rows)).T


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
        terms = compression(rows).astype(np.float64)
        missing = np.isnan(terms)
        means = np.nansum(terms, axis=0) / np.maximum((~missing).sum(axis=0), 1)
        terms -= means
        terms[missing] = 0
        spreads = np.sqrt(np.einsum("ij,ij->j", terms, terms) / len(terms))
        varying = np.flatnonzero(spreads > 1e-9 * (1 + np.abs(means)))
        mass = np.bincount(truth, weights, n_classes or 2)
        present = np.flatnonzero(mass)
        slopes, intercepts = np.zeros((len(means), len(mass))), np.log(np.maximum(mass / mass.sum(), 1e-9))
        if len(present) > 1 and len(varying):
            found, levels = self._solve(terms[:, varying] / spreads[varying], truth, weights, len(present))
            # Two classes get one function, for the second.
            columns = present[-len(levels) :]
            slopes[np.ix_(varying, columns)] = found.T / spreads[varying, None]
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
            solver = LogisticRegression(solver="newton-cholesky" if few else "lbfgs", max_iter=200)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # Scaling the weights sets the penalty, whose own keyword differs between scikit-learn's releases.
            solver.fit(terms, truth, self.c * (np.ones(len(truth)) if weights is None else weights))
        return solver.coef_, solver.intercept_

    def _parts(self, rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Term by term, so that equal rows get equal margins to the last bit, wherever they stand."""
        assert self.means is not None and self.slopes is not None
        for (feature, values), mean, slope in zip(
            self.compression.terms(rows), self.means, self.slopes, strict=True
        ):
            centred = values - mean
            centred[np.isnan(centred)] = 0
            yield feature, np.multiply.outer(centred, slope)

    def margins(self, rows: np.ndarray) -> np.ndarray:
        assert self.intercepts is not None
        margins = np.full((len(rows), *self.intercepts.shape), self.intercepts)
        for _, part in self._parts(rows):
            margins += part
        return margins

    def contributions(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        assert self.intercepts is not None
        parts = np.zeros((rows.shape[1], len(rows), *self.intercepts.shape))
        for feature, part in self._parts(rows):
            parts[feature] += part
        return self.intercepts, parts


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Finite even at 0 and 1."""
    return logit(np.clip(probabilities, 1e-15, 1 - 1e-15, dtype=np.float64))

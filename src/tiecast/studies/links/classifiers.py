"""The classifiers behind the learners, each as a function from examples to a function that predicts."""

from collections.abc import Callable

import numpy as np

from tiecast.learners.linear import logistic_regression
from tiecast.learners.rotation_forest import RotationForest
from tiecast.learners.trees import BoostedTrees

Predict = Callable[[np.ndarray], np.ndarray]
Fit = Callable[[np.ndarray, np.ndarray, np.ndarray | None, int], Predict]
"""Takes rows, truth, weights and a seed."""

MOST_FOREST_ROWS = 30_000


def _compressor(rows: np.ndarray) -> Predict:
    """Most features have heavy tails, which would dominate a linear model or a principal axis."""
    sizes = np.abs(rows[:: max(1, len(rows) // 5000)]).T
    typical = np.array(
        [np.median(size[size > 1e-4]) if (size > 1e-4).any() else 1 for size in sizes], np.float32
    )
    return lambda values: np.arcsinh(values * (2 / typical))


def fit_trees(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, seed: int) -> Predict:
    trees = BoostedTrees(random_state=seed).fit(rows, truth, weights)
    return lambda queries: trees.predict_proba(queries)[:, 1]


def fit_logistic(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, seed: int) -> Predict:
    compress = _compressor(rows)
    model = logistic_regression(c=0.1)
    model.fit(compress(rows).astype(float), truth, logisticregression__sample_weight=weights)
    return lambda queries: model.predict_proba(compress(queries).astype(float))[:, 1]


def fit_forest(n_trees: int) -> Fit:
    def fit(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, seed: int) -> Predict:
        if weights is not None:
            # The forest takes no weights, so rows are kept in proportion to theirs.
            chances = weights * min(1, MOST_FOREST_ROWS / weights.sum())
            kept = np.random.default_rng(seed).random(len(rows)) < chances
            kept[[truth.argmax(), truth.argmin()]] = True
            rows, truth = rows[kept], truth[kept]
        compress = _compressor(rows)
        forest = RotationForest(n_trees, random_state=seed).fit(compress(rows), truth)
        return lambda queries: forest.predict_proba(compress(queries))[:, 1]

    return fit

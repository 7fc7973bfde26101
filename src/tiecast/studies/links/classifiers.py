"""The classifiers behind the learners, each as a function from examples to a function that predicts.

Each imports scikit-learn when called, so that asking whether the study applies stays quick.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import expit

from tiecast.models.old_linear import fit_log_odds

Predict = Callable[[np.ndarray], np.ndarray]
Fit = Callable[[np.ndarray, np.ndarray, np.ndarray | None, int], Predict]
"""Takes rows, truth, weights and a seed."""

MOST_FOREST_ROWS = 30_000
ENOUGH_LINKS = 1000
NEGLIGIBLE = 1e-4


def _compressor(rows: np.ndarray, zooms: tuple[float, ...]) -> Predict:
    """Each feature on a scale that turns logarithmic above its typical value over each zoom.

    Most features have heavy tails, which would dominate a linear model or a principal axis.
    """
    sizes = (size[size > NEGLIGIBLE] for size in np.abs(rows[:: max(1, len(rows) // 5000)]).T)
    typical = np.array([np.median(size) if len(size) else 1 for size in sizes], np.float32)[:, None]
    return lambda values: np.concatenate([np.arcsinh(values.T * (zoom / typical)) for zoom in zooms]).T


def fit_trees(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, seed: int) -> Predict:
    from tiecast.models.trees import BoostedTrees

    trees = BoostedTrees(n_trees=80, learning_rate=0.1, random_state=seed).fit(rows, truth, weights)
    return lambda queries: trees.predict_proba(queries)[:, 1]


def fit_logistic(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, seed: int) -> Predict:
    """Two scales let a feature's effect bend. With few links to learn from, one scale and a firmer penalty."""
    links = int(truth.sum())
    compress = _compressor(rows, (2, 30) if links >= ENOUGH_LINKS else (2,))
    margins = fit_log_odds(compress(rows), truth, weights, c=min(0.1, max(0.02, links / 20_000)))
    return lambda queries: expit(margins(compress(queries)))


@cache
def fit_forest(n_trees: int) -> Fit:
    def fit(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, seed: int) -> Predict:
        from tiecast.models.rotation_forest import RotationForest

        if weights is not None:
            # The forest takes no weights, so rows are kept in proportion to theirs.
            chances = weights * min(1, MOST_FOREST_ROWS / weights.sum())
            kept = np.random.default_rng(seed).random(len(rows)) < chances
            kept[[truth.argmax(), truth.argmin()]] = True
            rows, truth = rows[kept], truth[kept]
        compress = _compressor(rows, (2,))
        forest = RotationForest(n_trees, random_state=seed).fit(compress(rows), truth)
        return lambda queries: forest.predict_proba(compress(queries))[:, 1]

    return fit

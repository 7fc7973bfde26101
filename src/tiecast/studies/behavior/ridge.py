"""Ridge regression on all labels at once, with exact leave-one-out predictions."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

PENALTIES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)


@dataclass(frozen=True, eq=False)
class Ridge:
    """Predicts how far each label is above its rate.

    Attributes:
        left_out: each training actor's prediction by the fit without it.
        error: their mean squared error, which chose the penalty.
    """

    weights: np.ndarray
    means: np.ndarray
    left_out: np.ndarray
    error: float
    penalty: float

    def predict(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights - self.means @ self.weights


def fit_ridge(features: np.ndarray, truth: np.ndarray, penalties: tuple[float, ...] = PENALTIES) -> Ridge:
    means = features.mean(axis=0)
    centred, targets = features - means, truth - truth.mean(axis=0, dtype=np.float32)
    spreads, axes = linalg.eigh(centred.T @ centred, driver="evd", check_finite=False)
    rotated = centred @ axes
    pulls = rotated.T @ targets
    shrinkages = 1 / (np.maximum(spreads, 0) + np.array(penalties, np.float32)[:, None])
    fits = []
    for penalty, shrinkage, leverage in zip(
        penalties, shrinkages, shrinkages @ np.square(rotated).T, strict=True
    ):
        weights, leverage = pulls * shrinkage[:, None], leverage[:, None]
        # The rates are held fixed: left out too, they would fall exactly where the actor has the label.
        left_out = (rotated @ weights - leverage * targets) / (1 - leverage)
        fits.append(
            Ridge(axes @ weights, means, left_out, float(np.mean(np.square(left_out - targets))), penalty)
        )
    return min(fits, key=lambda fit: fit.error)

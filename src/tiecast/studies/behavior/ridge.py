"""Ridge regression on all labels at once, with exact leave-one-out predictions, and its kernel form."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

PENALTIES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
SHARPNESS = 1.25
"""Of the Gaussian kernel, on rows of about unit length."""
JITTER = 5e-5


@dataclass(frozen=True, eq=False)
class Ridge:
    """Predicts how far each label is above its rate.

    Attributes:
        left_out: each training actor's prediction by the fit without it.
        error: their mean squared error, which chose the `penalty`.
    """

    weights: np.ndarray
    means: np.ndarray
    left_out: np.ndarray
    error: float
    penalty: float

    def predict(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights - self.means @ self.weights


def fit_ridge(features: np.ndarray, truth: np.ndarray, penalties: tuple[float, ...] = PENALTIES) -> Ridge:
    """The penalty falls for as long as the leave-one-out error does."""
    means, count = features.mean(axis=0), len(features)
    centred, targets = features - means, truth - truth.mean(axis=0, dtype=np.float32)
    if count < features.shape[1]:
        spreads, rows = _eigenpairs(centred @ centred.T)
        rotated, axes = rows * np.sqrt(spreads), centred.T @ (rows / np.sqrt(spreads))
    else:
        spreads, axes = _eigenpairs(centred.T @ centred)
        rotated = centred @ axes
    pulls, squares = rotated.T @ targets, np.square(rotated)
    fits: list[Ridge] = []
    # Leaving an actor out lowers the rates of its own labels, which would give them away. `shift` undoes that.
    shift = targets / max(count - 1, 1)
    for penalty in sorted(penalties, reverse=True):
        shrinkage = 1 / (spreads + penalty)
        weights, leverage = pulls * shrinkage[:, None], (squares @ shrinkage + 1 / count)[:, None]
        left_out = (rotated @ weights - leverage * targets) / np.maximum(1 - leverage, 1e-6) + shift
        error = float(np.mean(np.square(left_out - targets)))
        if fits and error > fits[-1].error:
            break
        fits.append(Ridge(axes @ weights, means, left_out, error, penalty))
    return fits[-1]


def gaussian_features(landmarks: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Nyström's map to features whose products are the Gaussian kernel, most closely among the `landmarks`."""
    lengths = np.sum(landmarks**2, axis=1)

    def similarities(rows: np.ndarray) -> np.ndarray:
        distances = np.sum(rows**2, axis=1, keepdims=True) + lengths - 2 * rows @ landmarks.T
        return np.exp(-np.minimum(SHARPNESS * distances, 20))

    # The small ridge keeps the factorisation defined where landmarks are alike.
    root = linalg.cholesky(similarities(landmarks) + JITTER * np.eye(len(landmarks)))
    whitening = linalg.inv(root).astype(np.float32)
    return lambda rows: similarities(rows) @ whitening


def _eigenpairs(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without the directions that are only rounding error."""
    spreads, axes = linalg.eigh(gram, driver="evd", check_finite=False)
    kept = spreads > 1e-6 * spreads[-1] + 1e-6
    return spreads[kept], axes[:, kept]

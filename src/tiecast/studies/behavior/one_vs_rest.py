"""One linear classifier per label, all trained at once.

Preconditioned conjugate gradients advance every label together, so an iteration is two matrix products.
Each label minimises ½|w|² + C Σ loss, with a free intercept; the tests hold it equal to scikit-learn's.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tiecast.dimensions.products import Matrix, times

Loss = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From margins and signs to the loss's first and second derivatives."""

MOST_ITERATIONS = 300
MOST_LINE_STEPS = 20


def squared_hinge(margins: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    errors = margins - signs
    curvatures = (errors * signs < 0) * np.float32(2)
    return errors * curvatures, curvatures


def logistic(margins: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    expected = np.tanh(margins / 2)
    return (expected - signs) / 2, (1 - expected * expected) / 4


@dataclass(frozen=True, eq=False)
class LinearModel:
    weights: np.ndarray
    intercepts: np.ndarray

    def margins(self, features: Matrix) -> np.ndarray:
        return times(features, self.weights) + self.intercepts


class OneVsRest:
    """A training set. Each `fit` starts from the last one's solution, so a path of C values is cheap."""

    def __init__(self, features: Matrix, truth: np.ndarray, loss: Loss) -> None:
        self.features, self.loss = features, loss
        self.transposed = features.T if isinstance(features, np.ndarray) else features.T.tocsr()
        self.signs = np.where(truth, np.float32(1), np.float32(-1))
        self.rarer_class = np.minimum(truth.sum(axis=0), (~truth).sum(axis=0))
        # Centring, done implicitly, parts the intercept (the last row of `solution`) from the weights.
        self.means = np.asarray(features.mean(axis=0), dtype=np.float32)
        spreads = np.maximum((features * features).sum(axis=0) - len(truth) * self.means**2, 0)
        self.spreads = np.append(spreads, len(truth)).astype(np.float32)[:, None]
        self.penalised = np.append(np.ones(len(spreads)), 0).astype(np.float32)[:, None]
        rates = (truth.sum(axis=0) + 0.5) / (len(truth) + 1)
        self.solution = np.zeros((len(self.spreads), truth.shape[1]), np.float32)
        self.solution[-1] = 2 * rates - 1 if loss is squared_hinge else np.log(rates / (1 - rates))

    def fit(self, c: float, tolerance: float = 1e-4) -> LinearModel:
        """Stop when each label could lower its objective by about `tolerance` of its scale at most."""
        margins = self._model(self.solution).margins(self.features)
        slopes, curvatures = self.loss(margins, self.signs)
        preconditioner = 1 / (self.penalised + c * self.spreads * (curvatures.mean(axis=0) + 1e-3))
        direction, previous = np.zeros_like(self.solution), np.zeros_like(self.solution)
        previous_size = np.ones(margins.shape[1], np.float32)
        for _ in range(MOST_ITERATIONS):
            gradient = self._gradient(slopes, c)
            descent = gradient * preconditioner
            size = _dot(gradient, descent)
            if np.all(size <= tolerance * c * (self.rarer_class + 1)):
                break
            momentum = np.maximum(size - _dot(previous, descent), 0) / np.maximum(previous_size, 1e-12)
            direction = momentum * direction - descent
            direction *= np.where(_dot(gradient, direction) > 0, np.float32(-1), np.float32(1))
            previous, previous_size = gradient, size
            margins, slopes, curvatures = self._advance(direction, margins, slopes, curvatures, c)
        return self._model(self.solution.copy())

    def _model(self, solution: np.ndarray) -> LinearModel:
        return LinearModel(solution[:-1], solution[-1] - self.means @ solution[:-1])

    def _gradient(self, slopes: np.ndarray, c: float) -> np.ndarray:
        totals = slopes.sum(axis=0)
        pulls = times(self.transposed, slopes) - np.outer(self.means, totals)
        return np.vstack([self.solution[:-1] + c * pulls, c * totals])

    def _advance(
        self, direction: np.ndarray, margins: np.ndarray, slopes: np.ndarray, curvatures: np.ndarray, c: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Move each label to its minimum along `direction`, by Newton steps kept inside a bracket."""
        change = self._model(direction).margins(self.features)
        squared_change = change * change
        along, length = _dot(self.solution[:-1], direction[:-1]), _dot(direction[:-1], direction[:-1])
        slope = along + c * _dot(slopes, change)
        flat_enough = 0.1 * np.abs(slope) + 1e-7 * c * (self.rarer_class + 1)
        step, low, high = np.zeros_like(slope), np.zeros_like(slope), np.full_like(slope, 1e3)
        moving = slope < 0
        for _ in range(MOST_LINE_STEPS):
            newton = step - slope / (length + c * _dot(curvatures, squared_change) + 1e-20)
            step = np.where(
                moving, np.where((low < newton) & (newton < high), newton, (low + high) / 2), step
            )
            moved = margins + step * change
            slopes, curvatures = self.loss(moved, self.signs)
            slope = along + step * length + c * _dot(slopes, change)
            low, high = np.where(slope < 0, step, low), np.where(slope < 0, high, step)
            moving &= np.abs(slope) > flat_enough
            if not moving.any():
                break
        self.solution += step * direction
        return moved, slopes, curvatures


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)

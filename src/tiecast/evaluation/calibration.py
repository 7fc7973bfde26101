"""Make probabilities mean what they say, and measure whether they do."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize
from scipy.special import expit

from tiecast.evaluation.contract import Split, Tables
from tiecast.learners.linear import log_odds

BINS = 10
SMALLEST_SLOPE = 0.05
# Of the slope and the level. The candidates are fitted as probabilities, so they are seldom far out.
PRIOR_PRECISION = (25.0, 10.0)


@dataclass(frozen=True)
class Calibration:
    """Platt scaling. Its slope is positive, so it keeps the order of the scores."""

    slope: float = 1.0
    intercept: float = 0.0
    exclusive: bool = False

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        calibrated = expit(self.slope * log_odds(probabilities) + self.intercept)
        return calibrated / calibrated.sum(axis=1, keepdims=True) if self.exclusive else calibrated


def _cell_weights(weights: np.ndarray | None, truth: np.ndarray) -> np.ndarray:
    return np.ones(truth.size) if weights is None else np.repeat(weights, truth.size // len(truth))


def fit_calibration(probabilities: np.ndarray, split: Split, exclusive: bool) -> Calibration:
    """Maximum likelihood, drawn towards no change so that a few validation cases cannot run away with it."""
    logits, outcomes = log_odds(probabilities).ravel(), split.truth.ravel()
    cells = _cell_weights(split.weights, split.truth)
    # Sampling weights say what a case stands for, not how much evidence there is.
    cells = cells / (cells[outcomes].mean() if outcomes.any() else 1.0)
    # The line turns about the cases that carry the evidence, so that its slope and level are apart.
    pivot = np.average(logits, weights=cells * expit(logits) * expit(-logits))
    centred = logits - pivot

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        margins = parameters[0] * centred + pivot + parameters[1]
        errors = cells * (expit(margins) - outcomes)
        change = parameters - (1.0, 0.0)
        pull = change * PRIOR_PRECISION
        value = np.sum(cells * (np.logaddexp(0, margins) - outcomes * margins)) + np.sum(pull * change) / 2
        return value, np.array([np.sum(errors * centred), errors.sum()]) + pull

    bounds = [(SMALLEST_SLOPE, None), (None, None)]
    slope, level = minimize(loss, (1.0, 0.0), jac=True, method="L-BFGS-B", bounds=bounds).x
    intercept = level + (1 - slope) * pivot
    if split.persistence < 1:
        intercept += (1 - split.persistence) * (
            shift_to_total(slope * logits, cells, np.sum(cells * expit(logits))) - intercept
        )
    return Calibration(float(slope), float(intercept), exclusive)


def shift_to_total(logits: np.ndarray, weights: np.ndarray, total: float) -> float:
    """What to add to the log odds, so that the weighted probabilities add up to `total`."""
    reach = np.abs(logits).max() + 100
    return brentq(lambda shift: np.sum(weights * expit(logits + shift)) - total, -reach, reach)


def calibration_tables(split: Split, probabilities: np.ndarray, exclusive: bool) -> Tables:
    """`reliability` (predicted and observed rates by bin) and `calibration` (its summary).

    Each bin holds an equal share of the predicted events, so rare events do not all land in the first.
    Where the labels are exclusive, a query counts once, by its likeliest label.
    """
    truth = split.truth
    if exclusive:
        likeliest = probabilities.argmax(axis=1)[:, None]
        probabilities, truth = (np.take_along_axis(part, likeliest, 1) for part in (probabilities, truth))
    weights = _cell_weights(split.weights, truth)
    levels, level_of = np.unique(probabilities.ravel(), return_inverse=True)
    mass = levels * np.bincount(level_of, weights)
    bins = np.minimum(BINS * (np.cumsum(mass) - mass / 2) / mass.sum(), BINS - 1).astype(int)[level_of]
    cases, predicted, observed = (
        np.bincount(bins, weights * part, BINS) for part in (1, probabilities.ravel(), truth.ravel())
    )
    summary = {
        "calibration_error": np.abs(predicted - observed).sum() / cases.sum(),
        "predicted_events": predicted.sum(),
        "observed_events": observed.sum(),
        "rarer_outcomes": min(np.count_nonzero(split.truth), np.count_nonzero(~split.truth)),
    }
    totals = pd.DataFrame({"cases": cases, "predicted": predicted, "observed": observed}).query("cases > 0")
    rates = totals.assign(predicted=totals.predicted / totals.cases, observed=totals.observed / totals.cases)
    return {"reliability": rates, "calibration": pd.DataFrame([summary])}

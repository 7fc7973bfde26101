"""Make probabilities mean what they say, and measure whether they do."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import entr, expit, log_softmax, softmax

from tiecast.models.base import Examples, Explanation
from tiecast.models.linear import log_odds
from tiecast.runtime.plain_data import PlainData

BINS = 10
SMALLEST_SLOPE = 0.05
# Of the slope and the level. Our candidates are fitted as probabilities, so they are seldom far out.
PRIOR_PRECISION = (25.0, 10.0)
VAGUE_PRECISION = (0.1, 0.01)


@dataclass(frozen=True)
class Calibration(PlainData):
    """Platt scaling. Its slope is positive, so it keeps the order of the scores.

    Where the labels are `exclusive`, the slope is a temperature, and only two labels have an intercept. An
    `unbounded` method gives scores that are no probabilities, as a user's own may.
    """

    slope: float = 1.0
    intercept: float = 0.0
    exclusive: bool = False
    unbounded: bool = False

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """The scale on which the line is drawn."""
        if self.unbounded:
            return np.arcsinh(scores, dtype=np.float64)
        return np.log(np.maximum(scores, 1e-300, dtype=np.float64)) if self.exclusive else log_odds(scores)

    def _offset(self, n_labels: int) -> np.ndarray | float:
        if not self.exclusive:
            return self.intercept
        return np.array([0, self.intercept]) if n_labels == 2 else 0.0

    def apply(self, scores: np.ndarray) -> np.ndarray:
        margins = self.slope * self.margins(scores) + self._offset(scores.shape[-1])
        return softmax(margins, axis=1) if self.exclusive else expit(margins)

    def explain(self, raw: Explanation) -> Explanation:
        """The explanation of the calibrated probabilities' log odds."""
        parts = {reason: self.slope * values for reason, values in raw.contributions.items()}
        shape = next(iter(parts.values())).shape
        baseline = np.broadcast_to(self.slope * raw.baseline + self._offset(shape[-1]), shape)
        if not self.exclusive:
            return replace(raw, baseline=baseline, contributions=parts)
        # A label's log odds are its margin less the others' log-sum-exp, which is their weighted mean plus entropy.
        margins = baseline + sum(parts.values())
        contrasts, levels = {reason: np.empty(shape) for reason in parts}, np.empty(shape)
        for label in range(shape[1]):
            rivals = softmax(np.where(np.arange(shape[1]) == label, -np.inf, margins), axis=1)
            for values, contrast in (
                (baseline, levels),
                *zip(parts.values(), contrasts.values(), strict=True),
            ):
                contrast[:, label] = values[:, label] - np.einsum("ij,ij->i", rivals, values)
            levels[:, label] -= entr(rivals).sum(axis=1)
        return replace(raw, baseline=levels, contributions=contrasts)


def _cell_weights(weights: np.ndarray | None, truth: np.ndarray) -> np.ndarray:
    return np.ones(truth.size) if weights is None else np.repeat(weights, truth.size // len(truth))


def fit_calibration(
    scores: np.ndarray, examples: Examples, exclusive: bool, persistence: float = 1.0, foreign: bool = False
) -> Calibration:
    """Maximum likelihood, drawn towards no change so that a few validation cases cannot run away with it.

    `persistence` is how much of the error in the total number of events is expected to recur. The scores of a
    `foreign` method may be on any scale, so they are not drawn towards anything.
    """
    from scipy.optimize import minimize_scalar

    form = Calibration(exclusive=exclusive, unbounded=bool(scores.min() < 0 or scores.max() > 1))
    margins, truth = form.margins(scores), examples.answers
    precision = VAGUE_PRECISION if foreign else PRIOR_PRECISION
    if exclusive and truth.shape[1] != 2:
        # A label that the method had never seen would otherwise decide the slope alone.
        margins = np.maximum(margins, margins.max(axis=1, keepdims=True) - 12)

        def loss(slope: float) -> float:
            return precision[0] * (slope - 1) ** 2 / 2 - log_softmax(slope * margins, axis=1)[truth].sum()

        return replace(form, slope=float(minimize_scalar(loss, bounds=(SMALLEST_SLOPE, 20)).x))
    if exclusive:
        margins, truth = (margins[:, 1] - margins[:, 0]).clip(-35, 35), truth[:, 1]
    cells = _cell_weights(examples.weights, truth)
    slope, intercept = _fit_line(margins.ravel(), truth.ravel(), cells, precision)
    if persistence < 1 and not foreign:
        kept_total = shift_to_total(slope * margins.ravel(), cells, np.sum(cells * expit(margins.ravel())))
        intercept += (1 - persistence) * (kept_total - intercept)
    return replace(form, slope=slope, intercept=intercept)


def _fit_line(
    logits: np.ndarray, outcomes: np.ndarray, cells: np.ndarray, precision: tuple[float, float]
) -> tuple[float, float]:
    from scipy.optimize import minimize

    # Sampling weights say what a case stands for, not how much evidence there is.
    cells = cells / (cells[outcomes].mean() if outcomes.any() else 1.0)
    # The line turns about the cases that carry the evidence, so that its slope and level are apart.
    pivot = np.average(logits, weights=cells * expit(logits) * expit(-logits) + 1e-300)
    centred = logits - pivot

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        margins = parameters[0] * centred + pivot + parameters[1]
        errors = cells * (expit(margins) - outcomes)
        change = parameters - (1.0, 0.0)
        pull = change * precision
        value = np.sum(cells * (np.logaddexp(0, margins) - outcomes * margins)) + np.sum(pull * change) / 2
        return value, np.array([np.sum(errors * centred), errors.sum()]) + pull

    bounds = [(SMALLEST_SLOPE, None), (None, None)]
    slope, level = minimize(loss, (1.0, 0.0), jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(slope), float(level + (1 - slope) * pivot)


def shift_to_total(logits: np.ndarray, weights: np.ndarray, total: float) -> float:
    """What to add to the log odds, so that the weighted probabilities add up to `total`."""
    from scipy.optimize import brentq

    reach = np.abs(logits).max() + 100
    return brentq(lambda shift: np.sum(weights * expit(logits + shift)) - total, -reach, reach)


def calibration_tables(
    examples: Examples, probabilities: np.ndarray, exclusive: bool
) -> dict[str, pd.DataFrame]:
    """`reliability` (predicted and observed rates by bin) and `calibration` (its summary).

    Each bin holds an equal share of the predicted events, so rare events do not all land in the first.
    Where the labels are exclusive, a query counts once, by its likeliest label.

    `calibration_error` is small whenever events are rare. `relative_error` divides the same misplaced events by
    those of the rarer outcome, so that predicting zero everywhere scores 1.
    """
    truth = examples.answers
    if exclusive:
        likeliest = probabilities.argmax(axis=1)[:, None]
        probabilities, truth = (np.take_along_axis(part, likeliest, 1) for part in (probabilities, truth))
    weights = _cell_weights(examples.weights, truth)
    levels, level_of = np.unique(probabilities.ravel(), return_inverse=True)
    mass = levels * np.bincount(level_of, weights)
    bins = np.minimum(BINS * (np.cumsum(mass) - mass / 2) / (mass.sum() or 1), BINS - 1).astype(int)[level_of]
    cases, predicted, observed = (
        np.bincount(bins, weights * part, BINS) for part in (1, probabilities.ravel(), truth.ravel())
    )
    misplaced, rarer = np.abs(predicted - observed).sum(), min(observed.sum(), cases.sum() - observed.sum())
    summary = {
        "calibration_error": misplaced / cases.sum(),
        "relative_error": misplaced / max(rarer, weights.mean()),
        "predicted_events": predicted.sum(),
        "observed_events": observed.sum(),
        "rarer_outcomes": min(np.count_nonzero(examples.answers), np.count_nonzero(~examples.answers)),
    }
    totals = pd.DataFrame({"cases": cases, "predicted": predicted, "observed": observed}).query("cases > 0")
    rates = totals.assign(predicted=totals.predicted / totals.cases, observed=totals.observed / totals.cases)
    return {"reliability": rates, "calibration": pd.DataFrame([summary])}

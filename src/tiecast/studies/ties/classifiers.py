"""The methods that classify each tie from its own row of features."""

from collections.abc import Callable, Sequence

import numpy as np

from tiecast.factorgraph.model import FactorGraph
from tiecast.factorgraph.propagation import normalized
from tiecast.factorgraph.pseudolikelihood import fit_pseudolikelihood
from tiecast.models.old_linear import linear_svm
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.studies.ties.evidence import L2
from tiecast.studies.ties.labelled import Features, LabelledTies

Predictor = Callable[[np.ndarray], np.ndarray]
"""From tie numbers, or from their features, to a (ties, types) array of scores."""

BLOCK = 400_000


def fit_regression(features: np.ndarray, labels: np.ndarray, n_types: int) -> Predictor:
    """Multinomial logistic regression, which is a factor graph without factors. It returns log-odds."""
    centre = features.mean(axis=0)
    graph = FactorGraph(labels, {"features": features - centre}, n_states=n_types)
    weights = fit_pseudolikelihood([graph], l2=L2, most_labels=len(labels)).weights
    slopes = weights["features"].astype(np.float32)
    return lambda rows: rows @ slopes + (weights[graph.name] - centre @ slopes)


def fit_on_features(
    ties: LabelledTies, from_labels: Sequence[Features], learn: Callable[[np.ndarray, np.ndarray], Predictor]
) -> Predictor:
    """Learn from the attributes and the features `from_labels`, and score ties in blocks of bounded size."""
    attributes, labels = list(ties.evidence.attributes().values()), ties.labels
    training = [*(block[ties.examples] for block in attributes), *map(ties.training, from_labels)]
    predict = learn(
        np.hstack([np.zeros((len(ties.examples), 1), np.float32), *training]), labels[ties.examples]
    )

    def score(rows: np.ndarray) -> np.ndarray:
        parts = [
            *(block[rows] for block in attributes),
            *(features(labels, rows) for features in from_labels),
        ]
        return predict(np.hstack([np.zeros((len(rows), 1), np.float32), *parts]))

    return lambda rows: np.vstack([score(part) for part in in_blocks(rows)])


def in_blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[block] for block in blocks(len(rows), BLOCK)]


def majority(ties: LabelledTies, seed: int) -> Predictor:
    shares = ties.shares
    return lambda rows: np.tile(shares, (len(rows), 1))


def svm(ties: LabelledTies, seed: int) -> Predictor:
    """A linear SVM on the attributes alone, as in the paper. Its scores are margins."""

    def learn(features: np.ndarray, labels: np.ndarray) -> Predictor:
        present = np.unique(labels)
        if len(present) < 2:
            return lambda rows: np.zeros((len(rows), len(ties.shares)))
        machine = linear_svm(c=0.1 / L2).fit(features, labels)

        def margins(rows: np.ndarray) -> np.ndarray:
            found, scores = machine.decision_function(rows), np.full((len(rows), len(ties.shares)), -1e3)
            scores[:, present] = np.column_stack([-found, found]) if found.ndim == 1 else found
            return scores

        return margins

    return fit_on_features(ties, [], learn)


def as_probabilities(log_odds: Predictor) -> Predictor:
    return lambda rows: normalized(log_odds(rows))


def regression(ties: LabelledTies, seed: int) -> Predictor:
    """Logistic regression on the attributes and the counts of known labels."""
    counted = [ties.evidence.correlations, ties.evidence.counts]
    return as_probabilities(
        fit_on_features(ties, counted, lambda x, y: fit_regression(x, y, len(ties.shares)))
    )


@per_object
def attribute_guesses(ties: LabelledTies) -> np.ndarray:
    """Every tie's probabilities from its attributes alone."""
    log_odds = fit_on_features(ties, [], lambda x, y: fit_regression(x, y, len(ties.shares)))
    return normalized(log_odds(np.arange(len(ties.labels)))).astype(np.float32)

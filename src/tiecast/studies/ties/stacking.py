"""The strongest method: a regression and boosted trees on every feature, PFG's messages included."""

import numpy as np

from tiecast.factorgraph.propagation import normalized
from tiecast.studies.ties.classifiers import (
    Predictor,
    as_probabilities,
    fit_on_features,
    fit_regression,
    in_blocks,
)
from tiecast.studies.ties.graphs import plain_pfg
from tiecast.studies.ties.inference import infer_at
from tiecast.studies.ties.labelled import Features, LabelledTies

EVEN_BLEND = 300
# With more, the trees would cost most of the study and get too few rounds to add anything.
MOST_BOOSTED_TYPES = 8


class GraphFeatures:
    """What PFG's factors tell each tie, and its beliefs about the ties around, under any visible labels."""

    def __init__(self, ties: LabelledTies) -> None:
        self.evidence, self.fitted = ties.evidence, plain_pfg(ties)
        self._labels: np.ndarray | None = None

    def __call__(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if labels is not self._labels:
            fitted, hidden = self.fitted, np.flatnonzero(labels < 0)
            self._labels, self._unary = labels, fitted.unary.copy()
            for part in in_blocks(hidden):
                self._unary[part] += self.evidence.correlations(labels, part) @ fitted.actor_weights
            self._beliefs = infer_at(
                fitted.strength, self._unary, fitted.potentials, labels
            ).marginals.astype(np.float32)
        told = np.log(self._beliefs[rows] + 1e-9) - np.log(normalized(self._unary[rows]) + 1e-9)
        around = self.evidence.around(self._beliefs, rows)
        return np.hstack([2 * (told[:, 1:] - told[:, :1]), around], dtype=np.float32)


def stacked(ties: LabelledTies, seed: int) -> Predictor:
    """The fewer the labels, the less the trees count beside the regression that they start from."""
    from tiecast.models.trees import BoostedTrees

    def learn(features: np.ndarray, labels: np.ndarray) -> Predictor:
        linear = fit_regression(features, labels, len(ties.shares))
        if len(ties.shares) > MOST_BOOSTED_TYPES:
            return linear
        minority = len(labels) - np.bincount(labels).max()
        # Each round grows a tree per type, so many types get fewer rounds and smaller trees.
        thrift = min(1, 4 / len(ties.shares))
        rounds = int(np.clip(1.5 * np.sqrt(minority), 30, 120) * thrift)
        trees = BoostedTrees(rounds, 0.12, max_leaves=int(32 * thrift), feature_share=0.25, random_state=seed)
        trees.fit(np.hstack([features, linear(features)[:, 1:]], dtype=np.float32), labels)
        trust = 0.9 * minority / (minority + EVEN_BLEND)

        def blend(rows: np.ndarray) -> np.ndarray:
            log_odds = linear(rows)
            boosted = np.log(normalized(log_odds) + 1e-12)
            stack = np.hstack([rows, log_odds[:, 1:]], dtype=np.float32)
            boosted[:, trees.classes_] = np.log(trees.predict_proba(stack) + 1e-12)
            return trust * boosted + (1 - trust) * log_odds

        return blend

    evidence = ties.evidence
    from_labels: list[Features] = [
        evidence.correlations,
        evidence.counts,
        evidence.extras,
        GraphFeatures(ties),
    ]
    return as_probabilities(fit_on_features(ties, from_labels, learn))

"""Turn scores into labels, under each protocol, and measure the result."""

from collections.abc import Iterable

import numpy as np

from tiecast.models.metrics import Confusion, Metrics, Weights, ranking_metrics
from tiecast.studies.base import UNSCORED


def top_labels(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The paper's rule: each actor gets its `counts` best labels. The earlier label wins a tie."""
    decisions, remaining = np.zeros(scores.shape, dtype=bool), scores.astype(np.float64)
    actors = np.arange(len(scores))
    for taken in range(int(counts.max(initial=0))):
        wanting = counts[actors] > taken
        actors, remaining = actors[wanting], remaining[wanting]
        best = remaining.argmax(axis=1)
        decisions[actors, best] = True
        remaining[np.arange(len(actors)), best] = -np.inf
    return decisions


def likeliest_labels(scores: np.ndarray, per_actor: float) -> np.ndarray:
    """The strict rule: each actor's best label, then the best of the rest until the mean is `per_actor`.

    It uses only the order of the scores, so it is the same rule for probabilities and for margins.
    """
    decisions = np.zeros(scores.shape, dtype=bool)
    decisions[np.arange(len(scores)), scores.argmax(axis=1)] = True
    extra = round((per_actor - 1) * len(scores))
    if extra > 0:
        rest = np.where(decisions, -np.inf, scores).ravel()
        threshold = np.partition(rest, -extra)[-extra]
        above, tied = np.flatnonzero(rest > threshold), np.flatnonzero(rest == threshold)
        decisions.flat[np.concatenate([above, tied])[:extra]] = True
    return decisions & (scores > UNSCORED)


def paper_f1(truth: np.ndarray, scores: np.ndarray, weights: Weights) -> Metrics:
    """Each actor's number of labels is given, and Macro-F1 averages over every label."""
    confusion = Confusion.of(truth, top_labels(scores, truth.sum(axis=1)), weights)
    return {"micro_f1": confusion.micro_f1, "macro_f1": confusion.macro_f1}


def strict_metrics(truth: np.ndarray, scores: np.ndarray, per_actor: float, weights: Weights) -> Metrics:
    """Only the training actors' mean is given, and Macro-F1 averages over the labels that are tested."""
    confusion = Confusion.of(truth, likeliest_labels(scores, per_actor), weights)
    hits = confusion.hits.sum(axis=0)
    return {
        "micro_f1": confusion.micro_f1,
        "macro_f1": confusion.tested_macro_f1,
        "precision": weights.share(hits, confusion.predicted.sum(axis=0)),
        "recall": weights.share(hits, confusion.actual.sum(axis=0)),
    }


def mean_auc(truth: np.ndarray, scores: np.ndarray, weights: Weights) -> Metrics:
    """`auc`: the mean of the labels' own, each counting by the actors on its rarer side."""
    rarer = np.minimum(truth.sum(axis=0), (~truth).sum(axis=0))
    each = [
        ranking_metrics(truth[:, label], scores[:, label], weights)["auc"] for label in np.flatnonzero(rarer)
    ]
    return {"auc": np.average(each, axis=0, weights=rarer[rarer > 0])} if each else {}


def label_metrics(
    truth: np.ndarray, scores: np.ndarray, per_actor: float, weights: Weights, labels: Iterable[int]
) -> list[Metrics]:
    """Precision, recall and F1 under the strict rule, AUC and average precision; nothing for an untested label."""
    confusion = Confusion.of(truth, likeliest_labels(scores, per_actor), weights)
    decided = {name: getattr(confusion, name) for name in ("precision", "recall", "f1")}
    rankings = {label: ranking_metrics(truth[:, label], scores[:, label], weights) for label in labels}
    return [
        ranking and {name: values[label] for name, values in decided.items()} | ranking
        for label, ranking in rankings.items()
    ]

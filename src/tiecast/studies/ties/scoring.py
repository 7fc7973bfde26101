"""Turn scores into types, and measure both."""

import numpy as np

from tiecast.evaluation.contract import Split
from tiecast.models.metrics import Confusion, Ranking
from tiecast.studies.ties.labelled import LabelledTies


def decide(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Give each type, the rarest first, to as many ties as its share of the known labels.

    A fixed threshold of one half would almost never name a rare type. Equal scores get the same type.
    """
    *rarer, commonest = np.argsort(shares, kind="stable")
    decisions = np.full(len(scores), commonest)
    for label in rarer:
        free = np.flatnonzero(decisions == commonest)
        quota = min(round(shares[label] * len(scores)), len(free))
        if quota:
            values = scores[free, label]
            cut = np.partition(values, -quota)[-quota]
            above, reaching = values > cut, values >= cut
            nearer = reaching if reaching.sum() - quota < quota - above.sum() else above
            decisions[free[nearer]] = label
    return decisions


def measure(ties: LabelledTies, split: Split, scores: np.ndarray) -> dict[str, float]:
    """`ties` holds the visible labels. With over two types, AUC and average precision are means over types."""
    truth, weights = split.truth, split.weights
    if truth.ndim == 1:
        truth, scores = np.column_stack([~truth, truth]), np.column_stack([-scores, scores])
    types = np.arange(truth.shape[1])
    ranked = [Ranking.of(truth[:, k], scores[:, k], weights).metrics() for k in types[len(types) == 2 :]]
    ranked = [metrics for metrics in ranked if metrics]
    if not ranked:
        return {}
    confusion = Confusion.of(truth, decide(scores, ties.shares)[:, None] == types, weights)
    metrics = {name: float(np.mean([each[name] for each in ranked])) for name in ranked[0]}
    metrics |= {"macro_f1": confusion.tested_macro_f1, "accuracy": confusion.micro_f1}
    metrics |= confusion.of_label(ties.evidence.focus)
    if ties.unit == "source" and split.groups is not None:
        rarest = int(ties.shares.argmin())
        metrics |= _first_candidate(split.groups, truth[:, rarest], scores[:, rarest], weights)
    return metrics


def _first_candidate(
    sources: np.ndarray, truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | None
) -> dict[str, float]:
    """Among the sources that have a tie of the rarest type, how often their best-scored tie is one."""
    best = np.full(sources.max() + 1, -np.inf)
    np.maximum.at(best, sources, scores)
    first, having = scores == best[sources], np.bincount(sources, truth) > 0
    if not having.any():
        return {}
    hits = np.bincount(sources, first & truth) / np.bincount(sources, first)
    mass = np.ones(len(hits)) if weights is None else np.bincount(sources, weights) / np.bincount(sources)
    return {"first_candidate": float(np.average(hits[having], weights=mass[having]))}

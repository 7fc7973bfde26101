"""Weighted metrics from one sort or one count. The tests hold them equal to scikit-learn's."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Ranking:
    """The weight of true and of false queries at or above each distinct score, best score first."""

    hits: np.ndarray
    false_alarms: np.ndarray

    @classmethod
    def of(cls, truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> "Ranking":
        order = np.argsort(scores)[::-1]
        ordered = scores[order]
        ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], len(ordered) > 0))
        mass = 1.0 if weights is None else weights[order].astype(np.float64)
        return cls(np.cumsum(mass * truth[order])[ends], np.cumsum(mass * ~truth[order])[ends])

    def metrics(self, missed: float = 0.0) -> dict[str, float]:
        """`auc` and `average_precision`; nothing if one class is absent.

        `missed` is the weight of true cases that were never ranked, which lowers recall but not AUC.
        """
        if not len(self.hits) or self.hits[-1] == 0 or self.false_alarms[-1] == 0:
            return {}
        gained, wasted = np.diff(self.hits, prepend=0), np.diff(self.false_alarms, prepend=0)
        auc = np.sum(wasted * (self.hits - gained / 2)) / (self.hits[-1] * self.false_alarms[-1])
        precision = share(self.hits, self.hits + self.false_alarms)
        average_precision = np.sum(gained * precision) / (self.hits[-1] + missed)
        return {"auc": float(auc), "average_precision": float(average_precision)}


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and 0 where `whole` is."""
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)


@dataclass(frozen=True, eq=False)
class Confusion:
    """For each label, the weight of the queries that have it, were given it, and both."""

    actual: np.ndarray
    predicted: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(cls, truth: np.ndarray, decisions: np.ndarray, weights: np.ndarray | None = None) -> "Confusion":
        """From (queries, labels) booleans. A flat pair counts as two labels: 0 for false and 1 for true."""
        if truth.ndim == 1:
            truth, decisions = np.column_stack([~truth, truth]), np.column_stack([~decisions, decisions])
        mass = 1.0 if weights is None else weights[:, None]
        return cls(*((mass * cells).sum(axis=0) for cells in (truth, decisions, truth & decisions)))

    @property
    def precision(self) -> np.ndarray:
        return share(self.hits, self.predicted)

    @property
    def recall(self) -> np.ndarray:
        return share(self.hits, self.actual)

    @property
    def f1(self) -> np.ndarray:
        return share(2 * self.hits, self.actual + self.predicted)

    @property
    def macro_f1(self) -> float:
        return float(self.f1.mean())

    @property
    def tested_macro_f1(self) -> float:
        """Over the labels that some query has."""
        return float(self.f1[self.actual > 0].mean())

    @property
    def micro_f1(self) -> float:
        """Equal to accuracy where each query has one label and is given one."""
        return float(share(2 * self.hits.sum(), self.actual.sum() + self.predicted.sum()))

    def of_label(self, label: int) -> dict[str, float]:
        return {name: float(getattr(self, name)[label]) for name in ("precision", "recall", "f1")}

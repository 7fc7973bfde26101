"""The learner behind every study's strongest method: a regression and boosted trees on named features."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tiecast.models.base import Explanation
from tiecast.models.linear import Regression
from tiecast.models.trees import BoostedTrees
from tiecast.runtime.arrays import blocks
from tiecast.runtime.plain_data import PlainData

Columns = dict[str, np.ndarray]
"""Features by name, each with a value per example."""

BLOCK = 30_000


def matrix_of(columns: Mapping[str, np.ndarray], names: Sequence[str], rows: slice) -> np.ndarray:
    """Rows × names. A feature that the columns lack, such as a later kind of item, is missing."""
    matrix = np.empty((len(names), rows.stop - rows.start), np.float32)
    for values, name in zip(matrix, names, strict=True):
        with np.errstate(over="ignore"):
            values[:] = columns[name][rows] if name in columns else np.nan
    return matrix.T


def _blocks(columns: Mapping[str, np.ndarray], size: int) -> list[slice]:
    return blocks(len(next(iter(columns.values()))), size) or [slice(0, 0)]


@dataclass(frozen=True, eq=False)
class Blend(PlainData):
    """The weighted mean of its learners' margins: trees find interactions, and a regression multiplies rates.

    One learner alone is a blend too. `shares` are equal unless given.
    """

    learners: tuple[Regression | BoostedTrees, ...]
    shares: tuple[float, ...] = ()
    names: tuple[str, ...] = ()

    def fit(
        self,
        columns: Mapping[str, np.ndarray],
        truth: np.ndarray,
        weights: np.ndarray | None = None,
        seed: int = 0,
        n_classes: int | None = None,
    ) -> Self:
        """`truth` is booleans, for log odds, or numbers below `n_classes`, for a column of margins per class."""
        rows = matrix_of(columns, list(columns), slice(0, len(truth)))
        learners = tuple(learner.fit(rows, truth, weights, seed, n_classes) for learner in self.learners)
        return replace(self, learners=learners, names=tuple(columns))

    def _weighted(self) -> list[tuple[float, Regression | BoostedTrees]]:
        return list(
            zip(self.shares or [1 / len(self.learners)] * len(self.learners), self.learners, strict=True)
        )

    def margins(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """(n,) log odds, or (n, classes) log probabilities apart from a constant per row."""
        matrices = (matrix_of(columns, self.names, block) for block in _blocks(columns, BLOCK))
        return np.concatenate(
            [sum(share * learner.margins(rows) for share, learner in self._weighted()) for rows in matrices]
        )

    def explain(self, columns: Mapping[str, np.ndarray], reason_of: Callable[[str], str]) -> Explanation:
        """The margins taken apart, with the features that `reason_of` gives one name added together."""
        reasons = [reason_of(name) for name in self.names]
        totals: dict[str, list[np.ndarray]] = {reason: [] for reason in reasons}
        for block in _blocks(columns, BLOCK // 8):
            rows = matrix_of(columns, self.names, block)
            found = [(share, *learner.contributions(rows)) for share, learner in self._weighted()]
            baseline = sum(share * start for share, start, _ in found)
            for reason, pieces in totals.items():
                members = np.flatnonzero(np.equal(reasons, reason))
                pieces.append(
                    np.sum([share * parts[members].sum(axis=0) for share, _, parts in found], axis=0)
                )
        return Explanation(baseline, {reason: np.concatenate(pieces) for reason, pieces in totals.items()})

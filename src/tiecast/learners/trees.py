"""Boosted trees: grown by scikit-learn, and evaluated by a kernel that suits millions of rows."""

from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from tiecast.runtime.kernels import kernel, map_ranges

BLOCK = 512
LEVELS = 127
_thread_pools = cache(ThreadpoolController)


class BoostedTrees(ClassifierMixin, BaseEstimator):
    """Gradient-boosted trees for any number of classes, one included. NaN means missing.

    The result is the same on any number of cores. `max_leaves` and `min_leaf` are upper limits:
    small data gets smaller trees with smaller leaves. `feature_share` of the features compete at each split.
    """

    def __init__(
        self,
        n_trees: int = 120,
        learning_rate: float = 0.08,
        max_leaves: int = 24,
        min_leaf: int = 30,
        l2: float = 5.0,
        feature_share: float = 0.4,
        random_state: int | None = 0,
    ) -> None:
        self.n_trees = n_trees
        self.learning_rate = learning_rate
        self.max_leaves = max_leaves
        self.min_leaf = min_leaf
        self.l2 = l2
        self.feature_share = feature_share
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float32, ensure_all_finite=False)
        check_classification_targets(labels)
        self.classes_, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        self.columns_ = np.flatnonzero(~np.isnan(rows).all(axis=0) & (rows != rows[0]).any(axis=0))
        if len(counts) == 1 or not len(self.columns_):
            mass = np.bincount(codes, None if sample_weight is None else np.asarray(sample_weight))
            self.start_, self.trees_ = np.log(mass / mass.sum()), _flatten([], 0)
            return self
        booster = HistGradientBoostingClassifier(
            max_iter=self.n_trees,
            learning_rate=self.learning_rate,
            max_leaf_nodes=int(min(self.max_leaves, max(3, np.sqrt(len(rows) - counts.max()) / 2))),
            min_samples_leaf=min(self.min_leaf, max(1, len(rows) // 25)),
            l2_regularization=self.l2,
            max_features=float(self.feature_share),
            max_bins=LEVELS,
            early_stopping=False,
            random_state=self.random_state,
        )
        snapped = np.stack([_snap(rows[:, column]) for column in self.columns_]).T
        # One thread fixes the order of every sum, and OpenMP stalls when other jobs hold the cores.
        with _thread_pools().limit(limits=1, user_api="openmp"):
            booster.fit(snapped, codes, sample_weight)
        # With two classes there is one tree per round, for the second class.
        first_class = int(len(counts) == 2)
        self.start_ = np.append(np.zeros(first_class), booster._baseline_prediction)
        self.trees_ = _flatten(booster._predictors, first_class)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float32, ensure_all_finite=False, reset=False)
        probabilities = np.empty((len(rows), len(self.classes_)))

        def work(start: int, stop: int) -> None:
            columns = np.ascontiguousarray(rows[start:stop].T[self.columns_])
            margins = np.repeat(self.start_[:, None], stop - start, axis=1)
            _add_trees(columns, *self.trees_, np.empty(BLOCK, np.int32), margins)
            probabilities[start:stop] = softmax(margins, axis=0).T

        map_ranges(work, len(rows), 15 * BLOCK + 16)
        return probabilities

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _snap(values: np.ndarray) -> np.ndarray:
    """Each value's nearest of a few quantiles, which lie closer together in the tails, where rare events are.

    This also spares scikit-learn its weighted quantiles, which cost more than the trees do.
    """
    values = values.clip(-1e30, 1e30)
    ordered = np.sort(values[~np.isnan(values)])
    levels = np.unique(ordered)
    if len(levels) <= LEVELS:
        return values
    shares = (1 - np.cos(np.linspace(0, np.pi, LEVELS))) / 2
    levels = np.unique(ordered[np.round(shares * (len(ordered) - 1)).astype(int)])
    nearest = np.searchsorted((levels[:-1].astype(float) + levels[1:]) / 2, values)
    return np.where(np.isnan(values), values, levels[nearest])


def _flatten(rounds: list[list[Any]], first_class: int) -> tuple[np.ndarray, ...]:
    """Trees as (class, first split, end of splits, first leaf), with their splits, thresholds and leaves.

    A split is (feature, whether missing goes left, its leftmost leaf, its right child's leftmost leaf).
    """
    trees: list[tuple[int, ...]] = []
    splits: list[list[int]] = []
    thresholds: list[float] = []
    leaves: list[float] = []

    def visit(nodes: dict[str, list[Any]], node: int) -> None:
        if nodes["is_leaf"][node]:
            leaves.append(nodes["value"][node])
            return
        split = [nodes["feature_idx"][node], nodes["missing_go_to_left"][node], len(leaves)]
        splits.append(split)
        thresholds.append(nodes["num_threshold"][node])
        visit(nodes, nodes["left"][node])
        split.append(len(leaves))
        visit(nodes, nodes["right"][node])

    for predictors in rounds:
        for label, predictor in enumerate(predictors, first_class):
            first_split, first_leaf = len(splits), len(leaves)
            visit({name: predictor.nodes[name].tolist() for name in predictor.nodes.dtype.names}, 0)
            trees.append((label, first_split, len(splits), first_leaf))
    exact = np.array(thresholds)
    rounded = exact.astype(np.float32)
    rounded_down = np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    tables = (np.array(table, np.int32).reshape(-1, 4) for table in (trees, splits))
    return *tables, rounded_down, np.array(leaves)


@kernel
def _add_trees(
    columns: np.ndarray,
    trees: np.ndarray,
    splits: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
    reached: np.ndarray,
    margins: np.ndarray,
) -> None:
    """Try every split on every row, which vectorises and so beats walking down each tree.

    A row's state is the leftmost leaf below where it stands. Splits come parents first, so one applies
    to just the rows whose state is its own leftmost leaf.
    """
    for start in range(0, columns.shape[1], BLOCK):
        size = min(BLOCK, columns.shape[1] - start)
        for tree in range(len(trees)):
            for row in range(size):
                reached[row] = trees[tree, 3]
            for split in range(trees[tree, 1], trees[tree, 2]):
                values, threshold = columns[splits[split, 0], start:], thresholds[split]
                missing_right, here, right = splits[split, 1] == 0, splits[split, 2], splits[split, 3]
                for row in range(size):
                    value, state = values[row], reached[row]
                    moves = (state == here) & ((value > threshold) | (missing_right & (value != value)))
                    reached[row] = max(state, np.int32(right * moves))
            totals = margins[trees[tree, 0], start:]
            for row in range(size):
                totals[row] += leaves[np.uint32(reached[row])]

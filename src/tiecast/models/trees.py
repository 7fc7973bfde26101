"""Boosted trees: grown by LightGBM, kept as plain arrays, and evaluated by a kernel that suits millions of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from tiecast.errors import TiecastError
from tiecast.runtime.kernels import kernel, map_ranges
from tiecast.runtime.plain_data import PlainData

BLOCK = 512
LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Forest(PlainData):
    """Fitted trees. Within a tree, splits come parents first, and leaves from left to right.

    Attributes:
        start: each class's margin before any evidence.
        trees: rows of (class, first split, end of splits, first leaf).
        splits: rows of (feature, whether missing goes left, its leftmost leaf, its right child's leftmost leaf).
        gains: for each split, how far going left and going right moves the expected margin.
        leaves: what each leaf adds to the start.
    """

    n_features: int
    start: np.ndarray
    trees: np.ndarray
    splits: np.ndarray
    thresholds: np.ndarray
    gains: np.ndarray
    leaves: np.ndarray

    def __post_init__(self) -> None:
        n_splits, n_leaves = len(self.splits), len(self.leaves)
        bounds = (
            (self.trees, [len(self.start), n_splits + 1, n_splits + 1, n_leaves]),
            (self.splits, [self.n_features, 2, n_leaves, n_leaves]),
        )
        within = all(
            table.dtype == np.int32 and table.shape[1:] == (4,) and ((table >= 0) & (table < ends)).all()
            for table, ends in bounds
        )
        if not within or self.thresholds.shape != (n_splits,) or self.gains.shape != (n_splits, 2):
            raise ValueError("the trees do not fit together")

    def columns_of(self, rows: np.ndarray) -> np.ndarray:
        if rows.shape[1] != self.n_features:
            raise ValueError(f"The trees take {self.n_features} features, not {rows.shape[1]}.")
        return np.ascontiguousarray(rows.T, np.float32)


@dataclass(frozen=True, eq=False)
class BoostedTrees(PlainData):
    """Gradient-boosted trees. NaN means missing, and the result is the same on any number of cores.

    `max_leaves` and `min_leaf` are upper limits: small data gets smaller trees with smaller leaves.
    `feature_share` of the features compete at each split. `options` go to LightGBM as they are.
    """

    n_trees: int = 120
    learning_rate: float = 0.08
    max_leaves: int = 24
    min_leaf: int = 30
    l2: float = 5.0
    feature_share: float = 0.4
    options: Mapping[str, Any] = field(default_factory=dict)
    forest: Forest | None = None

    def fit(
        self,
        rows: np.ndarray,
        truth: np.ndarray,
        weights: np.ndarray | None = None,
        seed: int = 0,
        n_classes: int | None = None,
    ) -> Self:
        """`truth` is booleans, for log odds, or numbers below `n_classes`, for a column of margins per class."""
        mass = np.bincount(truth, weights, n_classes or 2)
        present = np.flatnonzero(mass)
        start = np.log(np.maximum(mass, 1e-6 * mass[present].min()))
        start = start if n_classes else start[1:] - start[0]
        grown = []
        if len(present) > 1 and rows.shape[1]:
            grown = self._grow(rows, np.searchsorted(present, truth), weights, seed, np.log(mass[present]))
        # With two classes there is one tree per round, for the second.
        classes = (present[int(len(present) == 2) :] if n_classes else [0]) if grown else []
        return replace(self, forest=_flattened(grown, list(classes), start, rows.shape[1]))

    def _grow(
        self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray | None, seed: int, start: np.ndarray
    ) -> list[dict[str, Any]]:
        try:
            import lightgbm
        except OSError as error:
            raise TiecastError(
                "LightGBM needs the OpenMP library. Install it with `brew install libomp` on macOS, or as the "
                f"package libgomp1 on Linux. ({error})"
            ) from None
        minority, two = len(codes) - np.bincount(codes).max(), len(start) == 2
        options = {
            "objective": "binary" if two else "multiclass",
            "num_class": 1 if two else len(start),
            "learning_rate": self.learning_rate,
            "num_leaves": int(min(self.max_leaves, max(3, np.sqrt(minority) / 2))),
            "min_data_in_leaf": min(self.min_leaf, max(1, len(rows) // 25)),
            "lambda_l2": self.l2,
            "feature_fraction_bynode": self.feature_share,
            "max_bin": 127,
            "min_data_in_bin": 1,
            "bin_construct_sample_cnt": 20_000,
            "seed": seed,
            # One thread fixes the order of every sum, and OpenMP stalls when other jobs hold the cores.
            "num_threads": 1,
            "deterministic": True,
            "force_row_wise": True,
            "verbose": -1,
            **self.options,
        }
        first = np.full(len(rows), start[1] - start[0]) if two else np.tile(start, (len(rows), 1))
        values = np.clip(rows, -LARGEST, LARGEST).astype(np.float32, copy=False)
        data = lightgbm.Dataset(values, codes, weight=weights, init_score=first, params=options)
        booster = lightgbm.train(options, data, self.n_trees, keep_training_booster=True)
        return [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]

    def margins(self, rows: np.ndarray) -> np.ndarray:
        """(n,) log odds, or (n, classes) log probabilities apart from a constant per row."""
        forest = self.forest
        assert forest is not None
        margins = np.empty((len(rows), len(forest.start)))

        def work(start: int, stop: int) -> None:
            totals = np.repeat(forest.start[:, None], stop - start, axis=1)
            tables = forest.trees, forest.splits, forest.thresholds, forest.leaves
            _add_trees(forest.columns_of(rows[start:stop]), *tables, np.empty(BLOCK, np.int32), totals)
            margins[start:stop] = totals.T

        map_ranges(work, len(rows), 15 * BLOCK + 16)
        return margins if len(forest.start) > 1 else margins[:, 0]

    def contributions(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The baseline, and (features, n) or (features, n, classes) parts that add up from it to the margins.

        A feature is credited with the change in the expected margin at each of its splits on a row's path.
        """
        forest = self.forest
        assert forest is not None
        parts = np.zeros((rows.shape[1], len(rows), len(forest.start)))

        def work(start: int, stop: int) -> None:
            totals = np.zeros((len(forest.start), rows.shape[1], stop - start))
            tables = forest.trees, forest.splits, forest.thresholds, forest.gains
            _credit_splits(forest.columns_of(rows[start:stop]), *tables, np.empty(BLOCK, np.int32), totals)
            parts[:, start:stop] = totals.transpose(1, 2, 0)

        map_ranges(work, len(rows), BLOCK)
        return (forest.start, parts) if len(forest.start) > 1 else (forest.start[0], parts[..., 0])


def _flattened(grown: list[dict[str, Any]], classes: list[int], start: np.ndarray, n_features: int) -> Forest:
    """From LightGBM's documented form. Each tree's expected value moves into the start."""
    trees: list[tuple[int, ...]] = []
    splits: list[list[int]] = []
    thresholds: list[float] = []
    gains: list[list[float]] = []
    leaves: list[float] = []

    def visit(node: dict[str, Any]) -> tuple[float, float]:
        """The node's expected value and its weight."""
        if "leaf_value" in node:
            leaves.append(node["leaf_value"])
            return node["leaf_value"], max(node.get("leaf_count", 1), 1)
        threshold = float(np.clip(node["threshold"], -2 * LARGEST, 2 * LARGEST))
        # A feature that was never missing in training has its missing values read as zero.
        missing_left = node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0
        split, gain = [node["split_feature"], missing_left, len(leaves)], [0.0, 0.0]
        splits.append(split)
        thresholds.append(threshold)
        gains.append(gain)
        left, left_weight = visit(node["left_child"])
        split.append(len(leaves))
        right, right_weight = visit(node["right_child"])
        expected = (left * left_weight + right * right_weight) / (left_weight + right_weight)
        gain[:] = left - expected, right - expected
        return expected, left_weight + right_weight

    start = start.copy()
    for number, root in enumerate(grown):
        label, first_split, first_leaf = classes[number % len(classes)], len(splits), len(leaves)
        expected, _ = visit(root)
        start[label] += expected
        leaves[first_leaf:] = [value - expected for value in leaves[first_leaf:]]
        trees.append((label, first_split, len(splits), first_leaf))
    exact = np.array(thresholds)
    rounded = exact.astype(np.float32)
    return Forest(
        n_features,
        start,
        np.array(trees, np.int32).reshape(-1, 4),
        np.array(splits, np.int32).reshape(-1, 4),
        np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded),
        np.array(gains).reshape(-1, 2),
        np.array(leaves),
    )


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


@kernel
def _credit_splits(
    columns: np.ndarray,
    trees: np.ndarray,
    splits: np.ndarray,
    thresholds: np.ndarray,
    gains: np.ndarray,
    reached: np.ndarray,
    parts: np.ndarray,
) -> None:
    """The walk of `_add_trees` over one block of rows, adding each split's gain to its feature's part."""
    size = columns.shape[1]
    for tree in range(len(trees)):
        for row in range(size):
            reached[row] = trees[tree, 3]
        for split in range(trees[tree, 1], trees[tree, 2]):
            values, totals = columns[splits[split, 0]], parts[trees[tree, 0], splits[split, 0]]
            missing_right, here, right = splits[split, 1] == 0, splits[split, 2], splits[split, 3]
            threshold, to_left, to_right = thresholds[split], gains[split, 0], gains[split, 1]
            for row in range(size):
                value, state = values[row], reached[row]
                moves = (state == here) & ((value > threshold) | (missing_right & (value != value)))
                totals[row] += (state == here) * to_left + moves * (to_right - to_left)
                reached[row] = max(state, np.int32(right * moves))

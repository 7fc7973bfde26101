"""Boosted trees: grown by LightGBM, kept as plain arrays, and evaluated by a kernel that suits millions of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from tiecast.errors import TiecastError
from tiecast.runtime.kernels import kernel, map_ranges
from tiecast.runtime.plain_data import PlainData

BLOCK = 1024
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

    def leaves_of(self, rows: np.ndarray) -> np.ndarray:
        """(trees, rows): the leaf that each row reaches."""
        if rows.shape[1] != self.n_features:
            raise ValueError(f"The trees take {self.n_features} features, not {rows.shape[1]}.")
        reached = self.trees[:, 3:].repeat(len(rows), axis=1)
        _descend(np.ascontiguousarray(rows.T, np.float32), self.trees, self.splits, self.thresholds, reached)
        return reached

    @cached_property
    def leaf_values(self) -> sparse.csr_array:
        """Leaves × classes: what each leaf adds to the margins."""
        firsts = np.searchsorted(self.trees[:, 3], np.arange(len(self.leaves)), "right") - 1
        cells = np.arange(len(self.leaves)), self.trees[firsts, 0]
        return sparse.csr_array((self.leaves, cells), shape=(len(self.leaves), len(self.start)))

    @cached_property
    def leaf_credits(self) -> sparse.csr_array:
        """Leaves × (features and classes): the gains of the splits on the way to each leaf."""
        credits: list[tuple[int, int, float]] = []
        for label, first, end, first_leaf in self.trees.tolist():
            # By each node's leftmost leaf, the end of its leaves. A tree has one leaf more than it has splits.
            ends = {first_leaf: first_leaf + end - first + 1}
            for (feature, _, left, right), gain in zip(
                self.splits[first:end].tolist(), self.gains[first:end], strict=True
            ):
                last, column = ends.get(left, left), feature * len(self.start) + label
                ends[left], ends[right] = right, last
                credits += [(leaf, column, gain[int(leaf >= right)]) for leaf in range(left, last)]
        leaves, columns, gains = np.reshape(credits, (-1, 3)).T
        shape = len(self.leaves), self.n_features * len(self.start)
        return sparse.csr_array((gains, (leaves.astype(int), columns.astype(int))), shape=shape)

    def totals(self, rows: np.ndarray, by_leaf: sparse.csr_array) -> np.ndarray:
        """For each row, the sum of `by_leaf` over the leaves that it reaches."""
        totals = np.zeros((len(rows), by_leaf.shape[1]))
        table = by_leaf.indptr.astype(np.uint32), by_leaf.indices.astype(np.uint32), by_leaf.data

        def work(start: int, stop: int) -> None:
            _add_leaves(self.leaves_of(rows[start:stop]).view(np.uint32), *table, totals[start:stop])

        map_ranges(work, len(rows), BLOCK)
        return totals


@dataclass(frozen=True, eq=False)
class BoostedTrees(PlainData):
    """Gradient-boosted trees. NaN means missing, and the result is the same on any number of cores.

    `max_leaves` and `min_leaf` are upper limits: small data gets smaller trees with smaller leaves.
    Each tree sees `feature_share` of the features. `options` go to LightGBM as they are.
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
            "feature_fraction": self.feature_share,
            "max_bin": 127,
            "min_data_in_bin": 1,
            "bin_construct_sample_cnt": 20_000,
            "seed": seed,
            # One thread fixes the order of every sum, and OpenMP stalls when other jobs hold the cores.
            "num_threads": 1,
            "deterministic": True,
            "force_col_wise": True,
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
        margins = forest.start + forest.totals(rows, forest.leaf_values)
        return margins if len(forest.start) > 1 else margins[:, 0]

    def contributions(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The baseline, and (features, n) or (features, n, classes) parts that add up from it to the margins.

        A feature is credited with the change in the expected margin at each of its splits on a row's path.
        """
        forest = self.forest
        assert forest is not None
        shape = len(rows), rows.shape[1], len(forest.start)
        parts = forest.totals(rows, forest.leaf_credits).reshape(shape).swapaxes(0, 1)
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
def _descend(
    columns: np.ndarray, trees: np.ndarray, splits: np.ndarray, thresholds: np.ndarray, reached: np.ndarray
) -> None:
    """Try every split on every row, which vectorises and so beats walking down each tree.

    A row's state is the leftmost leaf below where it stands. Splits come parents first, so one applies
    to just the rows whose state is its own leftmost leaf.
    """
    for tree in range(len(trees)):
        states = reached[tree]
        for split in range(trees[tree, 1], trees[tree, 2]):
            values, threshold = columns[splits[split, 0]], thresholds[split]
            here, right = splits[split, 2], splits[split, 3]
            # A loop for each way that missing values may go is twice as fast as one for both.
            if splits[split, 1]:
                for row in range(len(states)):
                    moves = (states[row] == here) & (values[row] > threshold)
                    states[row] = max(states[row], np.int32(right * moves))
            else:
                for row in range(len(states)):
                    moves = (states[row] == here) & (not values[row] <= threshold)
                    states[row] = max(states[row], np.int32(right * moves))


@kernel
def _add_leaves(
    reached: np.ndarray, starts: np.ndarray, columns: np.ndarray, values: np.ndarray, totals: np.ndarray
) -> None:
    for tree in range(len(reached)):
        for row in range(len(totals)):
            leaf = reached[tree, row]
            for entry in range(starts[leaf], starts[leaf + np.uint32(1)]):
                totals[row, columns[entry]] += values[entry]

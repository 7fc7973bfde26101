"""Rotation Forest (Rodríguez, Kuncheva and Alonso, IEEE TPAMI 2006)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from tiecast.models.entropy_tree import EntropyTree, grow_tree
from tiecast.runtime.kernels import kernel, map_ranges, map_threads

MOST_ROWS_PER_ROTATION = 1000
BLOCK = 2000

Rotation = tuple[np.ndarray, np.ndarray]
"""For each rotated feature, the features that it mixes and their loadings."""


class RotationForest(ClassifierMixin, BaseEstimator):
    """Decision trees that each see all rows, through principal axes of random groups of features.

    A group's axes come from half the rows of a random subset of the classes, and all of them are kept.
    NaN is taken as the feature's mean, and sparse input is made dense, as any rotation of it would be.
    The result is the same on any number of cores.

    >>> rows = np.arange(40.0).reshape(20, 2)
    >>> RotationForest(random_state=0).fit(rows, rows[:, 0] > 19).predict([[2, 3], [36, 37]])
    array([False,  True])
    """

    def __init__(
        self, n_estimators: int = 30, group_size: int = 3, min_leaf: int = 2, random_state: int | None = None
    ) -> None:
        self.n_estimators = n_estimators
        self.group_size = group_size
        self.min_leaf = min_leaf
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        for name in ("n_estimators", "group_size", "min_leaf"):
            check_scalar(getattr(self, name), name, (int, np.integer), min_val=1)
        rows, labels = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan"
        )
        rows = _dense(rows)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        known = np.maximum((~np.isnan(rows)).sum(axis=0), 1)
        self.mean_ = np.nansum(rows, axis=0) / known
        spread = np.sqrt(np.nansum((rows - self.mean_) ** 2, axis=0) / known)
        self.scale_ = np.where(spread > 1e-10 * np.abs(self.mean_), spread, 1.0)
        columns = self._standardised(rows)
        members = [np.flatnonzero(codes == code) for code in range(len(self.classes_))]

        def grow(seed: int) -> tuple[Rotation, EntropyTree]:
            rng = np.random.default_rng(seed)
            rotation = _draw_rotation(columns, members, self.group_size, rng)
            return rotation, grow_tree(_rotated(columns, rotation), codes, len(members), self.min_leaf, rng)

        self.estimators_ = map_threads(
            grow, check_random_state(self.random_state).randint(2**31 - 1, size=self.n_estimators)
        )
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(
            self,
            X,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan",
            reset=False,
        )
        totals = np.zeros((rows.shape[0], len(self.classes_)))

        def work(start: int, stop: int) -> None:
            columns = self._standardised(_dense(rows[start:stop]))
            for rotation, tree in self.estimators_:
                tree.add_probabilities(_rotated(columns, rotation), totals[start:stop])

        map_ranges(work, len(totals), BLOCK)
        return totals / totals.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _standardised(self, rows: np.ndarray) -> np.ndarray:
        columns = np.ascontiguousarray(((rows - self.mean_) / self.scale_).T, dtype=np.float32)
        columns[np.isnan(columns)] = 0
        return columns


def _dense(rows: Any) -> np.ndarray:
    return rows.toarray() if sparse.issparse(rows) else rows


def _draw_rotation(
    columns: np.ndarray, members: list[np.ndarray], size: int, rng: np.random.Generator
) -> Rotation:
    size = min(size, len(columns))
    # The last group is filled up with features from the first.
    groups = np.resize(rng.permutation(len(columns)), (-(-len(columns) // size), size))
    chosen = rng.random((len(groups), len(members))) < 0.5
    chosen[np.arange(len(groups)), rng.integers(len(members), size=len(groups))] = True
    scatters = np.empty((len(groups), size, size))
    for index, group in enumerate(groups):
        pool = np.concatenate([members[code] for code in np.flatnonzero(chosen[index])])
        rows = rng.choice(pool, min(-(-len(pool) // 2), MOST_ROWS_PER_ROTATION), replace=False)
        sample = columns[group[:, None], rows].astype(float)
        sample -= sample.mean(axis=1, keepdims=True)
        scatters[index] = np.einsum("ir,jr->ij", sample, sample) / len(rows)
    # Rounding, a fixed sign and a nudge between equal variances keep the axes alike on every processor.
    axes = np.linalg.eigh(scatters + np.diag(1e-6 * np.arange(size)))[1].transpose(0, 2, 1).reshape(-1, size)
    axes = np.round(axes * np.where(axes @ np.pi ** np.arange(size) < 0, -1, 1)[:, None], 4)
    return np.repeat(groups, size, axis=0), axes.astype(np.float32, order="C")


def _rotated(columns: np.ndarray, rotation: Rotation) -> np.ndarray:
    rotated = np.zeros((len(rotation[0]), columns.shape[1]), np.float32)
    _mix(columns, *rotation, rotated)
    return rotated


@kernel
def _mix(columns: np.ndarray, features: np.ndarray, loadings: np.ndarray, rotated: np.ndarray) -> None:
    for axis in range(len(features)):
        for part in range(features.shape[1]):
            values, loading, total = columns[features[axis, part]], loadings[axis, part], rotated[axis]
            for row in range(len(values)):
                total[row] += loading * values[row]

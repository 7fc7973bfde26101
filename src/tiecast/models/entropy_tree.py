"""The tree inside a Rotation Forest: grown in full by information gain, on binned features."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from tiecast.runtime.kernels import kernel

BINS = 64
ROWS_FOR_BINS = 1024
PARENT_WEIGHT = 4.0
"""In place of pruning, a node's class shares are drawn towards its parent's, which count as this many rows."""


@dataclass(frozen=True, eq=False)
class EntropyTree:
    """A row of `nodes` is (feature, left child), with the right child next; a leaf's left child is 0."""

    nodes: np.ndarray
    thresholds: np.ndarray
    shares: np.ndarray

    def add_probabilities(self, columns: np.ndarray, totals: np.ndarray) -> None:
        _descend(
            columns, self.nodes, self.thresholds, self.shares, np.empty((len(totals), 2), np.uint32), totals
        )


def grow_tree(
    columns: np.ndarray, labels: np.ndarray, n_classes: int, min_leaf: int, rng: np.random.Generator
) -> EntropyTree:
    """`columns` is float32 (features, rows), and `labels` count from 0."""
    n_features, n_rows = columns.shape
    sample = np.sort(columns[:, rng.choice(n_rows, min(n_rows, ROWS_FOR_BINS), replace=False)], axis=1)
    below = np.arange(1, BINS) * (sample.shape[1] - 1) // BINS
    edges = np.ascontiguousarray(
        (sample[:, below] + sample[:, np.minimum(below + 1, sample.shape[1] - 1)]) / 2
    )
    bins = np.zeros(columns.shape, np.uint8)
    _bin(columns, edges, bins)
    nodes, shares = np.zeros((2 * n_rows, 5), np.int32), np.zeros((2 * n_rows, n_classes))
    sizes = np.arange(n_rows + 1)
    scratch = np.zeros((n_features, BINS, n_classes), np.int32), np.zeros((2, n_classes), np.int32)
    data = np.ascontiguousarray(bins.T), labels.astype(np.uint32), np.arange(n_rows, dtype=np.uint32)
    count = _grow(*data, int(min_leaf), xlogy(sizes, sizes), *scratch, nodes, shares)
    nodes = nodes[:count]
    return EntropyTree(nodes[:, :2].astype(np.uint32), edges[nodes[:, 0], nodes[:, 2]], shares[:count].copy())


@kernel
def _bin(columns: np.ndarray, edges: np.ndarray, bins: np.ndarray) -> None:
    for feature in range(len(columns)):
        values, counts = columns[feature], bins[feature]
        for edge in edges[feature]:
            for row in range(len(values)):
                counts[row] += values[row] > edge


@kernel
def _grow(
    bins: np.ndarray,
    labels: np.ndarray,
    rows: np.ndarray,
    min_leaf: int,
    n_log_n: np.ndarray,
    histogram: np.ndarray,
    counts: np.ndarray,
    nodes: np.ndarray,
    shares: np.ndarray,
) -> int:
    """A row of `nodes` is (feature, left child, last bin on the left, start and stop in `rows`).

    Until its turn comes, a node's `shares` are its parent's.
    """
    n_features, n_bins, n_classes = histogram.shape
    nodes[0, 4], node, count = len(rows), -1, 1
    while node + 1 < count:
        node += 1
        start, stop = nodes[node, 3], nodes[node, 4]
        size, pull = stop - start, PARENT_WEIGHT if node else 0.0
        for label in range(n_classes):
            counts[0, label] = 0
        for row in rows[start:stop]:
            counts[0, labels[row]] += 1
        least, pure = n_log_n[size], False
        for label in range(n_classes):
            shares[node, label] = (counts[0, label] + pull * shares[node, label]) / (size + pull)
            least -= n_log_n[counts[0, label]]
            pure |= counts[0, label] == size
        if pure or size < 2 * min_leaf:
            continue
        for row in rows[start:stop]:
            label = labels[row]
            for feature in range(n_features):
                histogram[feature, bins[row, feature], label] += 1
        best = -1
        for feature in range(n_features):
            left, previous = 0, 0
            for label in range(n_classes):
                counts[1, label] = 0
            for level in range(n_bins):
                held = 0
                for label in range(n_classes):
                    held += histogram[feature, level, label]
                if held == 0:
                    continue
                if left >= min_leaf and size - left >= min_leaf:
                    entropy = n_log_n[left] + n_log_n[size - left]
                    for label in range(n_classes):
                        entropy -= n_log_n[counts[1, label]] + n_log_n[counts[0, label] - counts[1, label]]
                    if entropy < least - 1e-7:
                        least, best, nodes[node, 2] = entropy, feature, (previous + level - 1) // 2
                for label in range(n_classes):
                    counts[1, label] += histogram[feature, level, label]
                    histogram[feature, level, label] = 0
                left, previous = left + held, level
        if best < 0:
            continue
        middle = start
        for place in range(start, stop):
            row = rows[place]
            rows[place], rows[middle] = rows[middle], row
            middle += bins[row, best] <= nodes[node, 2]
        nodes[node, 0], nodes[node, 1] = best, count
        nodes[count, 3], nodes[count, 4], nodes[count + 1, 3], nodes[count + 1, 4] = (
            start,
            middle,
            middle,
            stop,
        )
        for label in range(n_classes):
            shares[count, label] = shares[count + 1, label] = shares[node, label]
        count += 2
    return count


@kernel
def _descend(
    columns: np.ndarray,
    nodes: np.ndarray,
    thresholds: np.ndarray,
    shares: np.ndarray,
    walkers: np.ndarray,
    totals: np.ndarray,
) -> None:
    """All rows step down together, so that the processor need not wait for one before it starts the next."""
    walking = len(totals)
    for row in range(walking):
        walkers[row, 0], walkers[row, 1] = row, 0
    while walking:
        still = 0
        for place in range(walking):
            row, node = walkers[place, 0], walkers[place, 1]
            if nodes[node, 1]:
                walkers[still, 0] = row
                walkers[still, 1] = nodes[node, 1] + (columns[nodes[node, 0], row] > thresholds[node])
                still += 1
            else:
                for label in range(totals.shape[1]):
                    totals[row, label] += shares[node, label]
        walking = still

"""The strongest entries in each row of a sparse product, found without holding the whole product."""

import numpy as np
from scipy import sparse

from tiecast.graph.entries import as_rows, row_totals
from tiecast.runtime.kernels import kernel


def strongest(
    first: sparse.csr_array,
    second: sparse.csr_array,
    most: np.ndarray | int,
    pull: np.ndarray | None = None,
    barred: sparse.csr_array | None = None,
) -> sparse.csr_array:
    """`first @ second` of non-negative matrices, with at most `most` entries in each row, in no order.

    A row keeps the entries whose value times their column's `pull` is highest, and none that `barred` has.
    Rows of `second` beyond the columns of `first` are ignored.
    """
    shape = first.shape[0], second.shape[1]
    steps = row_totals(first, np.diff(second.indptr)).astype(np.int64)
    lengths = np.minimum(steps, np.minimum(most, shape[1]), dtype=np.int64)
    starts, columns = np.zeros(shape[0] + 1, np.int32), np.empty(lengths.sum(), np.int32)
    values = np.empty(len(columns), np.float32)
    barred = sparse.csr_array(shape) if barred is None else barred
    scratch = np.zeros(shape[1]), np.empty(shape[1] + 1, np.uint32), np.empty(shape[1])
    pull = np.ones(shape[1]) if pull is None else np.require(pull, np.float64, ["C", "W"])
    inputs = *_parts(first), *_parts(second), *_parts(barred)[:2]
    _keep_strongest(*inputs, pull, lengths, *scratch, starts, columns, values)
    return sparse.csr_array((values[: starts[-1]], columns[: starts[-1]], starts), shape=shape)


def unit_matrix(rows: np.ndarray, n_columns: int) -> sparse.csr_array:
    """A row for each of `rows`, with a one in that column."""
    entries = np.ones(len(rows), np.float32), as_rows(rows), np.arange(len(rows) + 1, dtype=np.int32)
    return sparse.csr_array(entries, shape=(len(rows), n_columns))


def within_budget(
    second: sparse.csr_array, uses: np.ndarray, steps: float, shortest: int, pull: np.ndarray | None = None
) -> sparse.csr_array:
    """Cut the longest rows to their strongest entries, until reading each `uses` times takes only `steps`."""
    lengths = np.diff(second.indptr).astype(np.float64)
    longest = limit = int(lengths.max(initial=0))
    while limit > shortest and uses @ lengths.clip(max=limit) > steps:
        limit = max(limit * 3 // 4, shortest)
    if limit == longest:
        return second
    return strongest(unit_matrix(np.arange(len(lengths)), len(lengths)), second, limit, pull)


def _parts(matrix: sparse.csr_array) -> tuple[np.ndarray, ...]:
    places = (as_rows(part).view(np.uint32) for part in (matrix.indptr, matrix.indices))
    return *places, np.require(matrix.data, np.float32, ["C", "W"])


@kernel
def _keep_strongest(
    first_starts: np.ndarray,
    middles: np.ndarray,
    first_values: np.ndarray,
    second_starts: np.ndarray,
    ends: np.ndarray,
    second_values: np.ndarray,
    barred_starts: np.ndarray,
    barred: np.ndarray,
    pull: np.ndarray,
    lengths: np.ndarray,
    totals: np.ndarray,
    found: np.ndarray,
    merit: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    for row in range(len(lengths)):
        # What is barred starts below zero, and so is never found.
        for entry in range(barred_starts[row], barred_starts[row + 1]):
            totals[barred[entry]] = -np.inf
        size = 0
        for entry in range(first_starts[row], first_starts[row + 1]):
            middle, weight = middles[entry], np.float64(first_values[entry])
            for onward in range(second_starts[middle], second_starts[middle + 1]):
                column, value = ends[onward], weight * second_values[onward]
                found[np.uint64(size)] = column
                size += (totals[column] == 0) & (value > 0)
                totals[column] += value
        if size > lengths[row]:
            for place in range(size):
                merit[place] = totals[found[place]] * pull[found[place]]
            _move_best_first(merit, found, size, lengths[row])
        starts[row + 1] = starts[row] + min(size, lengths[row])
        for place in range(min(size, lengths[row])):
            columns[starts[row] + place], values[starts[row] + place] = found[place], totals[found[place]]
        for place in range(size):
            totals[found[place]] = 0
        for entry in range(barred_starts[row], barred_starts[row + 1]):
            totals[barred[entry]] = 0


@kernel
def _move_best_first(merit: np.ndarray, found: np.ndarray, size: int, wanted: int) -> None:
    """Hoare's selection of the `wanted` highest of the first `size` merits."""
    low, high = 0, size - 1
    while low < high:
        pivot, left, right = merit[wanted], low, high
        while left <= right:
            while merit[left] > pivot:
                left += 1
            while merit[right] < pivot:
                right -= 1
            if left <= right:
                merit[left], merit[right] = merit[right], merit[left]
                found[left], found[right] = found[right], found[left]
                left, right = left + 1, right - 1
        if right < wanted:
            low = left
        if wanted < left:
            high = right

"""Sums over the columns that two rows of a sparse matrix share: neighbours, items or dimensions."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tiecast.graph.entries import as_rows
from tiecast.runtime.kernels import kernel, map_ranges, thread_count

SMALLEST_SHARE = 20_000


class Term(NamedTuple):
    """Σ first[u, z] · second[v, z] · weight[z], each named by its row in a table of values or weights."""

    first: int = 0
    second: int = 0
    weight: int = 0


class CodedValues(NamedTuple):
    """A table of values in two bytes an entry: row r holds `levels[r, codes[entry, fields[r]]]`."""

    codes: np.ndarray
    levels: np.ndarray
    fields: np.ndarray


def share_out(work: Callable[[int, int], object], count: int) -> None:
    """One range of pairs per thread, for work in which no pair's result depends on the others."""
    map_ranges(work, count, max(SMALLEST_SHARE, -(-count // thread_count())))


def unsigned(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Row starts and columns as unsigned numbers, which spares kernels the test for negative indices."""
    return as_rows(matrix.indptr).view(np.uint32), as_rows(matrix.indices).view(np.uint32)


def shared_sums(
    matrix: sparse.csr_array,
    pairs: np.ndarray,
    values: np.ndarray | CodedValues,
    weights: np.ndarray,
    terms: Sequence[Term],
) -> np.ndarray:
    """(pairs, terms) sums. Rows of `values` run along the entries, and rows of `weights` along the columns.

    Pairs are grouped by their longer row, which is marked once, so each pair costs only its shorter row.
    """
    starts, columns = unsigned(matrix)
    codes, levels, fields = values if isinstance(values, CodedValues) else (None, values, None)
    tables = np.require(levels, np.float32, ["C", "W"]), codes, fields, np.require(weights, float, ["C", "W"])
    pairs, table = as_rows(pairs), np.array(terms, dtype=np.uint32)
    sums = np.zeros((len(pairs), len(terms)))

    def work(start: int, stop: int) -> None:
        part = pairs[start:stop]
        ends, queue = np.zeros(len(starts) + 1, np.uint32), np.empty((len(part), 2), np.uint32)
        _group_by_longer_row(starts, part, ends, queue)
        scratch = np.zeros((3, matrix.shape[1] + 1), np.uint32)
        _sum_shared(starts, columns, *tables, table, ends, queue, *scratch, sums[start:stop])

    share_out(work, len(pairs))
    return sums


class Product:
    """The entries of `first @ second.T` at any pairs, without forming the product."""

    def __init__(self, first: sparse.csr_array, second: sparse.csr_array) -> None:
        self._rows = first if first is second else sparse.vstack([first, second], "csr", np.float32)
        self._offset = np.array([0, self._rows.shape[0] - second.shape[0]], np.int32)
        self._weights = np.ones((1, first.shape[1]))

    def at(self, pairs: np.ndarray) -> np.ndarray:
        rows = self._rows
        return shared_sums(rows, pairs + self._offset, rows.data[None], self._weights, [Term()])[:, 0]


@kernel
def _group_by_longer_row(starts: np.ndarray, pairs: np.ndarray, ends: np.ndarray, queue: np.ndarray) -> None:
    """A counting sort. `queue` gets each pair's shorter row, and twice its place plus that row's side."""
    for placing in range(2):
        for pair in range(len(pairs)):
            u, v = pairs[pair, 0], pairs[pair, 1]
            side = np.int64(starts[u + 1] - starts[u] >= starts[v + 1] - starts[v])
            longer = pairs[pair, 1 - side]
            if placing:
                queue[ends[longer + 1], 0] = pairs[pair, side]
                queue[ends[longer + 1], 1] = 2 * pair + side
            ends[longer + 2 - placing] += 1
        if not placing:
            for row in range(1, len(ends)):
                ends[row] += ends[row - 1]


@kernel
def _sum_shared(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    codes: Any,
    fields: Any,
    weights: np.ndarray,
    terms: np.ndarray,
    ends: np.ndarray,
    queue: np.ndarray,
    marks: np.ndarray,
    hits: np.ndarray,
    twins: np.ndarray,
    sums: np.ndarray,
) -> None:
    one = np.uint32(1)
    for longer in range(len(starts) - 1):
        if ends[longer] == ends[longer + 1]:
            continue
        # A mark is an entry's place plus one. Places only grow, so earlier rows' marks need no clearing.
        floor = starts[longer]
        for entry in range(floor, starts[longer + 1]):
            marks[columns[entry]] = entry + one
        for task in range(ends[longer], ends[longer + 1]):
            shorter, pair, side = queue[task, 0], queue[task, 1] >> one, queue[task, 1] & one
            found = np.uint64(0)
            for entry in range(starts[shorter], starts[shorter + one]):
                hits[found] = entry
                found += np.uint64(marks[columns[entry]] > floor)
            for hit in range(found):
                twins[hit] = marks[columns[hits[hit]]] - one
            for term in range(len(terms) if found else 0):
                own, other, weight = terms[term, side], terms[term, one - side], terms[term, 2]
                total = 0.0
                for hit in range(found):
                    entry, twin = hits[hit], twins[hit]
                    if codes is None:
                        legs = values[own, entry] * values[other, twin]
                    else:
                        legs = (
                            values[own, codes[entry, fields[own]]] * values[other, codes[twin, fields[other]]]
                        )
                    total += legs * weights[weight, columns[entry]]
                sums[pair, term] = total

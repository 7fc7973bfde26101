"""The loops over the arcs of `triangles.Oriented`.

While a rank is visited, `marks[w]` is one more than the number of its arc to `w`. Arcs are numbered in order
of rank, so a stale mark is too small to count and none is ever cleared. Indices are unsigned, which spares
numba's test for negative ones.
"""

from typing import Any

import numpy as np
from numpy import ndarray

from tiecast.runtime.kernels import kernel


@kernel
def orient_edges(
    edges: ndarray, rank: ndarray, starts: ndarray, heads: ndarray, edge_of_arc: ndarray
) -> None:
    for edge in range(len(edges)):
        starts[min(rank[edges[edge, 0]], rank[edges[edge, 1]]) + 2] += 1
    for tail in range(2, len(starts)):
        starts[tail] += starts[tail - 1]
    for edge in range(len(edges)):
        one, other = rank[edges[edge, 0]], rank[edges[edge, 1]]
        cursor = min(one, other) + 1
        heads[starts[cursor]], edge_of_arc[starts[cursor]] = max(one, other), edge
        starts[cursor] += 1


@kernel(forceinline=True)
def mark_heads(starts: ndarray, heads: ndarray, marks: ndarray, tail: int) -> None:
    for arc in range(starts[tail], starts[tail + 1]):
        marks[heads[arc]] = arc + 1


@kernel(forceinline=True)
def find_closers(starts: ndarray, heads: ndarray, marks: ndarray, found: ndarray, tail: int, arc: int) -> Any:
    """Put in `found` the arcs that leave `arc`'s head for another head of `tail`, and count them."""
    floor, middle, count = starts[tail], heads[arc], np.uint32(0)
    for onward in range(starts[middle], starts[middle + 1]):
        # Always write and sometimes advance: a branch here would be mispredicted all the time.
        found[count] = onward
        count += np.uint32(marks[heads[np.uint32(onward)]] > floor)
    return np.int64(count)


@kernel
def count_closers(
    starts: ndarray, heads: ndarray, marks: ndarray, first: int, stop: int, counts: ndarray
) -> None:
    """Quicker than `find_closers`, because it writes nothing down."""
    for tail in range(first, stop):
        mark_heads(starts, heads, marks, tail)
        for arc in range(np.int64(starts[tail]), np.int64(starts[tail + 1])):
            middle, floor, count = heads[arc], starts[tail], 0
            for third in heads[starts[middle] : starts[middle + 1]]:
                count += marks[third] > floor
            counts[arc] = count


@kernel
def sum_thirds(
    starts: ndarray,
    heads: ndarray,
    marks: ndarray,
    found: ndarray,
    first: int,
    stop: int,
    weights: ndarray,
    sums: ndarray,
) -> None:
    for tail in range(first, stop):
        mark_heads(starts, heads, marks, tail)
        for arc in range(np.int64(starts[tail]), np.int64(starts[tail + 1])):
            for index in range(find_closers(starts, heads, marks, found, tail, arc)):
                onward = found[index]
                sums[arc] += weights[heads[onward]]
                sums[marks[heads[onward]] - 1] += weights[heads[arc]]
                sums[onward] += weights[tail]


@kernel
def write_triangles(
    starts: ndarray,
    heads: ndarray,
    marks: ndarray,
    found: ndarray,
    edge_of_arc: ndarray,
    ends: ndarray,
    first: int,
    wanted: ndarray,
    edges: ndarray,
) -> None:
    """Write the triangles numbered `wanted`, from rank `first` on. `ends` is their running count by arc."""
    row = 0
    for tail in range(first, len(starts) - 1):
        if starts[tail] == starts[tail + 1] or ends[starts[tail + 1] - 1] <= wanted[row]:
            continue
        mark_heads(starts, heads, marks, tail)
        for arc in range(np.int64(starts[tail]), np.int64(starts[tail + 1])):
            if ends[arc] <= wanted[row]:
                continue
            count = find_closers(starts, heads, marks, found, tail, arc)
            base, stop = ends[arc] - count, min(row + count, len(wanted))
            while wanted[stop - 1] >= ends[arc]:
                stop -= 1
            edge = edge_of_arc[arc]
            for place in range(np.uint64(row), np.uint64(stop)):
                onward = found[np.uint64(wanted[place] - base)]
                third = heads[onward]
                # Edges are numbered in sorted order, so ascending numbers are ab, ac, bc.
                _put_sorted(edges, place, edge, edge_of_arc[onward], edge_of_arc[np.uint32(marks[third] - 1)])
            row = stop
            if row == len(wanted):
                return


@kernel(forceinline=True)
def _put_sorted(table: ndarray, row: int, x: int, y: int, z: int) -> None:
    low, high = min(x, y), max(x, y)
    table[row, 0], table[row, 1], table[row, 2] = min(low, z), max(low, min(high, z)), max(high, z)

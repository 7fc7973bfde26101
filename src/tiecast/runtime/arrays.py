"""Small array routines that several studies share."""

import ctypes
import sys
from contextlib import suppress

import numpy as np
import pyarrow as pa


def blocks(count: int, size: int) -> list[slice]:
    """Slices that work through `count` rows in pieces of bounded size."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def return_freed_memory() -> None:
    """Arrow and glibc keep freed arrays' memory for reuse, which on a large network is hundreds of megabytes."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with suppress(AttributeError):  # Another C library than glibc.
            ctypes.CDLL(None).malloc_trim(0)


def sorted_distinct(values: np.ndarray) -> np.ndarray:
    """`np.unique`, which hashes integers and is then many times slower than this."""
    ordered = np.sort(values)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]


def top_per_group(groups: np.ndarray, scores: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of each group's `top` scores, by group and best first, and their ranks from 0.

    Equal scores keep their order.
    """
    order = np.lexsort((-scores, groups))
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    ranks = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
    return order[ranks < top], ranks[ranks < top]

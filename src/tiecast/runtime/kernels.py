"""Compile hot loops with numba, and spread them over threads.

Kernels release the GIL and run on a plain thread pool. That compiles several times faster than
numba's own `parallel=True`, and leaves the order of every sum in our hands.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from threading import current_thread
from typing import Any, TypeVar

import numba
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target

from tiecast.runtime.arrays import blocks, return_freed_memory
from tiecast.runtime.folders import cache_folder

Task = TypeVar("Task")
Result = TypeVar("Result")
WORKER = "tiecast-worker"


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached outside the package. Import another file's kernels by name, not as a module."""
    if function is None:
        return partial(kernel, **options)
    # numba notices edits to a kernel's own file but not to its callees', so those name the folder.
    sources = hashlib.sha256(b"".join(map(_read_source, sorted(_source_files(function))))).hexdigest()
    previous = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    folder = Path(previous or cache_folder() / "numba") / sources[:16]
    numba.config.CACHE_DIR = str(folder)  # type: ignore[attr-defined]
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = previous  # type: ignore[attr-defined]


def _source_files(function: Any) -> set[str]:
    own = function.__code__.co_filename
    callees = [value.py_func for value in function.__globals__.values() if isinstance(value, Dispatcher)]
    return {own}.union(*(_source_files(callee) for callee in callees if callee.__code__.co_filename != own))


@cache
def _read_source(path: str) -> bytes:
    return Path(path).read_bytes()


def prepare_compiler() -> None:
    """Do what numba otherwise does when it loads its first kernel."""
    cpu_target.target_context.refresh()


def thread_count() -> int:
    """The threads that this process may use: `NUMBA_NUM_THREADS`, or else every core. A worker has one."""
    if current_thread().name.startswith(WORKER):
        return 1
    # Read afresh, because a forked job has other variables than numba saw when it was imported.
    return int(os.environ.get("NUMBA_NUM_THREADS") or numba.config.NUMBA_DEFAULT_NUM_THREADS)  # type: ignore[attr-defined]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process id, because threads do not survive a fork."""
    return ThreadPoolExecutor(thread_count(), WORKER)


def map_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """`work` on each task, in order. Within a task, further tasks run one after another."""
    tasks = list(tasks)
    if len(tasks) < 2 or thread_count() == 1:
        return [work(task) for task in tasks]
    return list(_pool(os.getpid()).map(work, tasks))


def map_warmed(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """`map_threads`, but the first task runs alone, so that the caches which all of them read are filled once."""
    first = [work(task) for task in tasks[:1]]
    if len(tasks) > 2:
        # The workers cannot reuse what this thread has freed.
        return_freed_memory()
    return first + map_threads(work, tasks[1:])


def map_ranges(work: Callable[[int, int], Result], count: int, size: int) -> list[Result]:
    """`work(start, stop)` over `range(count)` in pieces of `size`, the same pieces on any number of cores."""
    return map_threads(lambda block: work(block.start, block.stop), blocks(count, size))

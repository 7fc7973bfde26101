"""Call a function in a process of its own, whose memory is then all given back."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import parent_process
from typing import TypeVar

from tiecast.errors import TiecastError
from tiecast.pipeline.lifeline import exit_after

Result = TypeVar("Result")


def call_apart(task: str, work: Callable[[], Result]) -> Result:
    try:
        with ProcessPoolExecutor(1, initializer=_stop_with_parent) as pool:
            return pool.submit(work).result()
    except BrokenExecutor:
        raise TiecastError(f"{task} stopped without a message, perhaps for lack of memory.") from None


def _stop_with_parent() -> None:
    if parent := parent_process():
        exit_after(parent.join)

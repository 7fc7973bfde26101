"""Call a function in a process of its own, whose memory is then all given back."""

import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import parent_process
from threading import Thread
from typing import TypeVar

from tiecast.errors import TiecastError

Result = TypeVar("Result")


def call_apart(task: str, work: Callable[[], Result]) -> Result:
    try:
        with ProcessPoolExecutor(1, initializer=_stop_with_parent) as pool:
            return pool.submit(work).result()
    except BrokenExecutor:
        raise TiecastError(f"{task} stopped without a message, perhaps for lack of memory.") from None


def _stop_with_parent() -> None:
    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()

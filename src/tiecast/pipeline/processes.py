"""Keep helper processes from outliving the process that they work for."""

import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from threading import Thread
from typing import TypeVar

import psutil

from tiecast.errors import TiecastError

Result = TypeVar("Result")


def stop_with(pid: int) -> None:
    """Exit as soon as that process has gone, which may be now."""

    def stop_unless_alive() -> None:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return
        os._exit(1)

    def watch() -> None:
        while True:
            time.sleep(0.1)
            stop_unless_alive()

    stop_unless_alive()
    Thread(target=watch, daemon=True).start()


def call_in_subprocess(task: str, work: Callable[[], Result]) -> Result:
    """All the memory that `work` took is given back when it returns."""
    try:
        with ProcessPoolExecutor(1, initializer=_work_for, initargs=(os.getpid(),)) as pool:
            return pool.submit(work).result()
    except BrokenExecutor:
        raise TiecastError(f"{task} stopped without a message, perhaps for lack of memory.") from None


def _work_for(caller: int) -> None:
    # Ctrl-C reaches both processes. This one ends at once, and the caller tells the user.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    stop_with(caller)

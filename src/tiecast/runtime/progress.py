"""Say what long work is doing, on a terminal or in a notebook."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread

QUIET_SECONDS = 2.0
"""Work that ends sooner shows nothing."""
_steps: ContextVar[list[str] | None] = ContextVar("steps", default=None)


@contextmanager
def step(doing: str) -> Iterator[None]:
    """Name a part of the work, for `showing_progress` to show if it is on."""
    steps = _steps.get() or []
    steps.append(doing)
    try:
        yield
    finally:
        steps.pop()


@contextmanager
def showing_progress(title: str, always: bool = False) -> Iterator[None]:
    """Keep one line up to date where a person is watching. `always` also writes each new step to a log."""
    live = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if _steps.get() or not (live or always):
        yield
        return
    steps, done, started = [title], Event(), time.monotonic()

    def show() -> None:
        shown = ""
        while not done.wait(0.5 if shown else QUIET_SECONDS):
            doing = ": ".join(steps)
            if live:
                doing = f"{doing} ({time.monotonic() - started:.0f} s)"
                print(f"\r{doing:<{len(shown)}}", end="", file=sys.stderr, flush=True)
            elif doing != shown:
                print(doing, file=sys.stderr, flush=True)
            shown = doing
        if live and shown:
            print(f"\r{'':<{len(shown)}}\r", end="", file=sys.stderr, flush=True)

    token, watcher = _steps.set(steps), Thread(target=show, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        _steps.reset(token)

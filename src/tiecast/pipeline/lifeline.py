"""End this process when whoever it works for has gone."""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import Thread


def exit_after(wait: Callable[[], object]) -> None:
    """Call `wait` in the background, and exit at once when it returns or its connection breaks."""

    def watch() -> None:
        with suppress(OSError):
            wait()
        os._exit(1)

    Thread(target=watch, daemon=True).start()

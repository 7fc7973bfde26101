"""Run a workflow script: its function's parameters are its options, and its log ends with its cost."""

import argparse
import inspect
import json
import os
import resource
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any, get_origin

import psutil
from pydantic import TypeAdapter

from tiecast.errors import InputError, TiecastError

OWNER = "TIECAST_OWNER"
FAILURE = "Error: "
BAD_INPUT = "Bad input: "


def run_job(work: Callable[..., None]) -> None:
    """Text and paths are passed as they are, lists of them as several words, and anything else as JSON."""
    parser = argparse.ArgumentParser(description=sys.modules[work.__module__].__doc__)
    for name, parameter in inspect.signature(work).parameters.items():
        many = get_origin(parameter.annotation) is list
        kind = parameter.annotation.__args__[0] if many else parameter.annotation
        parse: Any = kind if kind in (str, Path) else TypeAdapter(kind).validate_json
        parser.add_argument(f"--{name}", type=parse, nargs="*" if many else None, required=True)
    _stop_with_owner()
    started = time.perf_counter()
    try:
        work(**vars(parser.parse_args()))
    except (TiecastError, OSError) as error:
        sys.exit(f"{BAD_INPUT if isinstance(error, InputError) else FAILURE}{error}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": round(seconds, 2), "peak_mb": round(peak / 1e6)}))


def _stop_with_owner() -> None:
    """If the `tiecast` command is killed, its jobs must not go on writing beside those of the next run."""

    def stop_unless_alive(owner: int) -> None:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(owner).status() != psutil.STATUS_ZOMBIE:
                return
        os._exit(1)

    def watch(owner: int) -> None:
        while True:
            time.sleep(0.1)
            stop_unless_alive(owner)

    if owner := os.environ.get(OWNER):
        # It may have died already, while this job was importing its libraries.
        stop_unless_alive(int(owner))
        Thread(target=watch, args=(int(owner),), daemon=True).start()


def read_cost(log: Path) -> dict[str, float] | None:
    """The time and memory of the job that wrote `log`, if it finished."""
    costs = [line for line in log.read_text(errors="replace").splitlines() if line.startswith('{"seconds"')]
    return json.loads(costs[-1]) if costs else None

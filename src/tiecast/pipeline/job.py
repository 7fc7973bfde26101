"""Run a workflow script: its function's parameters are its options, and its log ends with its cost."""

import argparse
import inspect
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_origin

from pydantic import Field, TypeAdapter

from tiecast.config.base import Settings
from tiecast.errors import InputError, TiecastError

OWNER = "TIECAST_OWNER"
"""The variable with the process id of the `tiecast` command, where that runs its jobs on its own machine."""
FAILURE = "Error: "
BAD_INPUT = "Bad input: "


class StudyJob(Settings):
    """What one study's jobs are told: only what can change their results."""

    study: str
    settings: dict[str, Any]
    seed: int
    network: Path
    snapshots: Path
    dimensions: Path | None
    sources: dict[str, Path]
    method_path: tuple[Path, ...] = ()
    method_checksums: dict[str, list[str]] = Field(default_factory=dict)
    """By `module:Class`, those of its source files, so that an edit reruns the job."""

    def files(self) -> list[Path]:
        return [self.network, self.snapshots, *filter(None, [self.dimensions]), *self.sources.values()]


def run_job(work: Callable[..., None]) -> None:
    """Text and paths are passed as they are, lists of them as several words, and anything else as JSON."""
    # Imported here, because the commands that work on Windows use this module too.
    import resource

    from tiecast.pipeline.processes import stop_with

    parser = argparse.ArgumentParser(description=sys.modules[work.__module__].__doc__)
    for name, parameter in inspect.signature(work).parameters.items():
        many = get_origin(parameter.annotation) is list
        kind = parameter.annotation.__args__[0] if many else parameter.annotation
        parse: Any = kind if kind in (str, Path) else TypeAdapter(kind).validate_json
        parser.add_argument(f"--{name}", type=parse, nargs="*" if many else None, required=True)
    # If the command is killed, its jobs must not go on writing beside those of the next run.
    if owner := os.environ.get(OWNER):
        stop_with(int(owner))
    started = time.perf_counter()
    try:
        work(**vars(parser.parse_args()))
    except (TiecastError, OSError) as error:
        sys.exit(f"{BAD_INPUT if isinstance(error, InputError) else FAILURE}{error}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": round(seconds, 2), "peak_mb": round(peak / 1e6)}))

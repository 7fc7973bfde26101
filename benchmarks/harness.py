"""What every benchmark shares. Each module has `run() -> Iterator[Result]` and ends with `main(run)`."""

import json
import os
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil
from platformdirs import user_cache_path

from tiecast.io.results import write_csv
from tiecast.runtime.arrays import blocks

Value = TypeVar("Value")
NETWORKIT = ["networkit==11.2.1"]
IN_ONE_PROCESS = """
import tiecast
network = tiecast.read_network("edges.csv", labels="labels.csv", positive="positive")
for study in (tiecast.predict_behavior, tiecast.predict_ties, tiecast.predict_links, tiecast.predict_closure):
    study(network)
"""


@dataclass(frozen=True)
class Result:
    """One target beside its measured figure. `met` is computed, and includes agreement with the peer.

    It is None for a figure that has no target. The manual shows `work`, `measured` and `in_design`, which says
    whether the data was used while the method was designed, and is None where that cannot matter.
    """

    work: str
    target: str
    measured: str
    met: bool | None
    in_design: bool | None = None


def timed(
    work: Callable[[], Value], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> tuple[Value, float]:
    """The result and the best time. Call a kernel once before, so that compiling is not counted."""
    seconds = []
    for _ in range(repeats):
        started = clock()
        value = work()
        seconds.append(clock() - started)
    return value, min(seconds)


def seconds_of(folder: Path, *arguments: object, repeats: int = 1, **variables: str) -> float:
    """The wall time of this Python with `arguments`."""
    command, environment = [sys.executable, *map(str, arguments)], os.environ | variables
    return timed(
        lambda: subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True), repeats
    )[1]


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        took = f"{self.seconds:.0f} s" if self.seconds < 600 else f"{self.seconds / 60:.0f} minutes"
        return f"{took} and {self.gigabytes:.1f} GB"


def cost_of(folder: Path, *arguments: str, environment: Mapping[str, str] | None = None) -> Cost:
    """Of a tiecast command: its wall time, and the most memory that all its processes held together.

    Shared pages count once, and mapped files count too. Memory is sampled twice a second.
    """
    started, peak = time.perf_counter(), 0
    words = [sys.executable, "-m", "tiecast", *arguments]
    command = psutil.Popen(words, cwd=folder, stdout=sys.stderr, env=environment)
    while command.poll() is None:
        with suppress(psutil.Error):
            jobs = [command, *command.children(recursive=True)]
            peak = max(peak, sum(job.memory_full_info().pss for job in jobs))
        time.sleep(0.5)
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, words)
    return Cost(time.perf_counter() - started, peak / 1e9)


def in_fresh_process(script: Path | str, *arguments: object, python: Path | str = sys.executable) -> Any:
    """Run a script, and return the JSON on its last line of output."""
    command = [str(python), str(script), *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])


def peak_gigabytes() -> float:
    """This process's peak resident memory, on Linux. Unlike `getrusage`, it does not inherit the parent's."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def peer_python(name: str, pins: Sequence[str], without_dependencies: Sequence[str] = ()) -> Path:
    """The interpreter of a peer's own environment, which is installed on first use."""
    folder = user_cache_path("tiecast") / "peers" / name
    python, stamp = folder / "bin" / "python", folder / "pins.txt"
    wanted = " ".join([*pins, *without_dependencies])
    if not stamp.exists() or stamp.read_text() != wanted:
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *pins], check=True)
        if without_dependencies:
            subprocess.run(
                [python, "-m", "pip", "install", "-q", "--no-deps", *without_dependencies], check=True
            )
        stamp.write_text(wanted)
    return python


def write_as_user(network: Any, folder: Path, signed: bool = True) -> list[str]:
    """Save a network as CSV files in `folder`, and return the arguments that give them to the command."""
    events = network.events[["source", "target", "time", *["label"] * signed]].astype({"time": "int64"})
    parts = (events.iloc[block] for block in blocks(len(events), 1_000_000))
    named = (part.assign(**{end: network.ids[part[end]] for end in ("source", "target")}) for part in parts)
    write_csv(folder / "edges.csv", named)
    write_csv(folder / "labels.csv", network.labels.assign(node=network.ids[network.labels["node"]]))
    return ["edges.csv", "--labels", "labels.csv", "--positive", network.positive]


def main(run: Callable[[], Iterator[Result]]) -> None:
    """Print each result as a line of JSON."""
    for result in run():
        print(
            json.dumps(
                asdict(result) | {"met": None if result.met is None else bool(result.met)}, ensure_ascii=False
            ),
            flush=True,
        )

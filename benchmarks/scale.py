"""`tiecast run` with all four studies on synthetic power-law networks, up to YouTube's and Flickr's sizes."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from harness import Result, main, write_as_user

from tiecast.config.layout import Layout
from tiecast.network.synthetic import power_law_network
from tiecast.runtime.atomic import read_json

SIZES = {"tenth": (113_850, 299_044), "YouTube": (1_138_499, 2_990_443), "Flickr": (80_513, 5_899_882)}


class Cost(NamedTuple):
    minutes: float
    gigabytes: float
    jobs: dict[str, dict[str, float]]


def cost_of(n_actors: int, n_links: int) -> Cost:
    """Memory is that of all the run's processes together, shared pages counted once, sampled twice a second."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = write_as_user(power_law_network(n_actors, n_links, 2.14, 0), folder)
        started, peak = time.perf_counter(), 0
        command = psutil.Popen(
            [sys.executable, "-m", "tiecast", "run", *files, "--out", "out"], cwd=folder, stdout=sys.stderr
        )
        while command.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak,
                    sum(job.memory_full_info().pss for job in [command, *command.children(recursive=True)]),
                )
            time.sleep(0.5)
        if command.returncode:
            raise subprocess.CalledProcessError(command.returncode, command.args)
        jobs = read_json(Layout(folder / "out").record)["jobs"]
        return Cost((time.perf_counter() - started) / 60, peak / 1e9, jobs)


def run() -> Iterator[Result]:
    costs = {}
    for name, (n_actors, n_links) in SIZES.items():
        cost = costs[name] = cost_of(n_actors, n_links)
        print(name, cost, file=sys.stderr)
        if name != "tenth":
            work = f"{name}'s size: {n_actors:,} actors, {n_links:,} edges"
            measured = f"{cost.minutes:.1f} minutes, {cost.gigabytes:.1f} GB"
            yield Result(work, "15 minutes, under 8 GB", measured, cost.minutes <= 15 and cost.gigabytes < 8)
    for job, small in costs["tenth"].jobs.items():
        large = costs["YouTube"].jobs[job]
        slower, larger = (large[cost] / small[cost] for cost in ("seconds", "peak_mb"))
        if "draw" not in job:
            yield Result(
                f"`{job.removeprefix('edges/').removesuffix('-0')}`, from a tenth of YouTube's size to all of it",
                "15× the time, 12× the memory",
                f"{slower:.1f}× to {large['seconds']:.0f} s, {larger:.1f}× to {large['peak_mb'] / 1e3:.1f} GB",
                slower <= 15 and larger <= 12,
            )


if __name__ == "__main__":
    main(run)

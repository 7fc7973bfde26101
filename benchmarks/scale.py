"""`tiecast run` with every study on synthetic power-law networks, up to YouTube's and Flickr's sizes."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
from harness import Result, main, write_as_user

from tiecast.config.layout import Layout
from tiecast.network.synthetic import power_law_network
from tiecast.runtime.atomic import read_json

SIZES = {"tenth": (113_850, 299_044), "YouTube": (1_138_499, 2_990_443), "Flickr": (80_513, 5_899_882)}
WEIBO = (700_000, 400_000_000)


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


def at_weibos_size(costs: dict[str, Cost], job: str, cost: str) -> float:
    """The plane through the three measured sizes, which is linear in actors and in edges."""
    sizes = [(1, *SIZES[name]) for name in costs]
    return float(np.linalg.solve(sizes, [run.jobs[job][cost] for run in costs.values()]) @ (1, *WEIBO))


def run() -> Iterator[Result]:
    costs = {}
    for name, (n_actors, n_links) in SIZES.items():
        cost = costs[name] = cost_of(n_actors, n_links)
        print(name, cost, file=sys.stderr)
        if name != "tenth":
            work = f"{name}'s size: {n_actors:,} actors, {n_links:,} edges"
            measured = f"{cost.minutes:.1f} minutes, {cost.gigabytes:.1f} GB"
            yield Result(work, "15 minutes, under 8 GB", measured, cost.minutes <= 15 and cost.gigabytes < 8)
    stages = [job for job in costs["tenth"].jobs if "draw" not in job and "summary" not in job]
    for job in stages:
        small, large = costs["tenth"].jobs[job], costs["YouTube"].jobs[job]
        slower, larger = (large[cost] / small[cost] for cost in ("seconds", "peak_mb"))
        yield Result(
            f"`{job.removeprefix('edges/').removesuffix('-0')}`, from a tenth of YouTube's size to all of it",
            "15× the time, 12× the memory",
            f"{slower:.1f}× to {large['seconds']:.0f} s, {larger:.1f}× to {large['peak_mb'] / 1e3:.1f} GB",
            slower <= 15 and larger <= 12,
        )
    for study in dict.fromkeys(job.split("/")[1] for job in stages):
        jobs = [job for job in stages if job.split("/")[1] == study]
        hours = sum(at_weibos_size(costs, job, "seconds") for job in jobs) / 3600
        gigabytes = max(at_weibos_size(costs, job, "peak_mb") for job in jobs) / 1e3
        estimate = f"{hours:.1f} hours, {gigabytes:.0f} GB" if hours > 0 else f"{gigabytes:.0f} GB"
        yield Result(f"`{study}` at Weibo's size, extrapolated and not run", "", estimate, None)


if __name__ == "__main__":
    main(run)

"""The time and memory of whole commands on synthetic power-law networks. Arguments name the cases to run."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from commands import FOUR_STUDIES
from harness import Result, cost_of, main, write_as_user
from platformdirs import user_cache_path
from release import release_environment

from tiecast.network.synthetic import power_law_network

FILES = ("edges.csv", "--labels=labels.csv", "--positive=positive")


def folder_of(n_actors: int, n_links: int, signed: bool = True) -> Path:
    """The input is kept for the next time, since it takes minutes to make. Earlier results are removed."""
    folder = user_cache_path("tiecast") / "scale" / f"{n_actors}-{n_links}"
    if not (folder / "labels.csv").exists():
        write_as_user(power_law_network(n_actors, n_links), folder, signed)
    shutil.rmtree(folder / "out", ignore_errors=True)
    return folder


def million() -> Iterator[Result]:
    folder, run = folder_of(100_000, 1_000_000), ("run", *FILES, *FOUR_STUDIES)
    ours = cost_of(folder, *run, "--out=out/ours")
    theirs = cost_of(folder, *run, "--out=out/release", environment=release_environment())
    work = "`tiecast run`, the four studies of the last release, 1M events among 100,000 actors"
    yield Result(work, "twice as fast", f"{ours}; the release {theirs}", theirs.seconds >= 2 * ours.seconds)


def ten_million() -> Iterator[Result]:
    folder = folder_of(500_000, 10_000_000)
    fit = cost_of(folder, "fit", *FILES, "--study=links", "--out=out/model")
    predict = cost_of(folder, "predict", "out/model", *FILES, "--out=out/predictions.csv")
    run = ("run", *FILES, "--study=links", "--out=out/release")
    theirs = cost_of(folder, *run, environment=release_environment())
    yield Result(
        "`tiecast fit`, then `predict`, links, 10M events among 500,000 actors",
        "under 2 GB, in half the time of the last release's `run`",
        f"{fit}, then {predict}; the release's `run` {theirs}",
        max(fit.gigabytes, predict.gigabytes) < 2 and theirs.seconds >= 2 * (fit.seconds + predict.seconds),
    )


def every_study(name: str, n_actors: int, n_links: int) -> Iterator[Result]:
    """Eight cores are claimed, so that as many jobs start as would on a larger machine."""
    cost = cost_of(folder_of(n_actors, n_links), "run", *FILES, "--cores=8", "--out=out")
    work = f"`tiecast run --cores 8`, every study, {name}'s size: {n_links:,} links among {n_actors:,} actors"
    yield Result(work, "under 4 GB", str(cost), cost.gigabytes < 4)


def hundred_million() -> Iterator[Result]:
    folder = folder_of(700_000, 100_000_000, signed=False)
    cost = cost_of(folder, "run", "edges.csv", "--study=links", "--study=closure", "--out=out")
    work = "`tiecast run`, links and closure, 100M links among 700,000 actors"
    yield Result(work, "under 12 GB, in an hour", str(cost), cost.gigabytes < 12 and cost.seconds <= 3600)


CASES = {
    "1M": million,
    "10M": ten_million,
    "YouTube": lambda: every_study("YouTube", 1_138_499, 2_990_443),
    "Flickr": lambda: every_study("Flickr", 80_513, 5_899_882),
    "100M": hundred_million,
}


def run() -> Iterator[Result]:
    for name in sys.argv[1:] or CASES:
        yield from CASES[name]()


if __name__ == "__main__":
    main(run)

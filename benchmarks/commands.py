"""What the commands cost: beyond their studies on a small file, and beside the last release on a larger one."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import IN_ONE_PROCESS, Result, main, seconds_of, write_as_user
from release import release_environment

import tiecast
from tiecast.config.paths import workflow_root

TIECAST = ("-m", "tiecast")
FOUR_STUDIES = [f"--study={study}" for study in ("behavior", "ties", "links", "closure")]
"""Those of `IN_ONE_PROCESS`, and of the release."""


def overheads(folder: Path) -> Iterator[Result]:
    snakemake = ("-m", "snakemake", "--snakefile", workflow_root() / "Snakefile", "--cores", "all")
    cold = seconds_of(folder, *snakemake, NUMBA_CACHE_DIR=str(folder / "compiled"))
    yield Result("The demo, compiling included", "within 90 s", f"{cold:.0f} s", cold <= 90)
    start = seconds_of(folder, *snakemake, repeats=3)

    files = write_as_user(tiecast.demo_network(n_actors=150, n_links=1000), folder)
    command = (*TIECAST, "run", *files, *FOUR_STUDIES, "--out", "out")
    direct = seconds_of(folder, "-c", IN_ONE_PROCESS, repeats=2)
    whole = seconds_of(folder, *command)
    yield Result(
        "`tiecast run`, 1,000 edges, four studies",
        "at most twice one Python process, plus Snakemake's start",
        f"{whole:.1f} s, against {direct:.1f} s in one Python process",
        whole <= 2 * direct + start,
    )
    again = seconds_of(folder, *command, repeats=3)
    measured = f"{again:.2f} s, against {start:.2f} s for Snakemake alone"
    yield Result(
        "The same with nothing to do", "Snakemake's start, within 20%", measured, again <= 1.2 * start
    )
    helped = seconds_of(folder, *TIECAST, "--help", repeats=3)
    yield Result("`tiecast --help`", "under 0.5 s", f"{helped:.2f} s", helped < 0.5)


def beside_the_release(folder: Path) -> Iterator[Result]:
    """Both sides have compiled their kernels on a small file first."""
    release = release_environment()["PYTHONPATH"]
    for name, size in (
        ("warm", {"n_actors": 150, "n_links": 1000}),
        ("timed", {"n_actors": 3000, "n_links": 23_500}),
    ):
        network = tiecast.demo_network(seed=1, **size)
        files = write_as_user(network, folder)
        run = (*TIECAST, "run", *files, "--out")
        ours = seconds_of(folder, *run, f"{name}-ours", *FOUR_STUDIES)
        theirs = seconds_of(folder, *run, f"{name}-release", *FOUR_STUDIES, PYTHONPATH=release)
    events = f"{len(network.events):,} synthetic events"
    measured = f"{ours:.0f} s, against {theirs:.0f} s for the last release"
    yield Result(f"`tiecast run`, four studies, {events}", "twice as fast", measured, theirs >= 2 * ours)


def run() -> Iterator[Result]:
    for part in (overheads, beside_the_release):
        with TemporaryDirectory() as folder:
            yield from part(Path(folder))


if __name__ == "__main__":
    main(run)

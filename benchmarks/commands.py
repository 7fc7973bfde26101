"""What the command costs beyond its studies, on a small file, and what the demo costs from a cold start."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import IN_ONE_PROCESS, Result, main, seconds_of, write_as_user

import tiecast
from tiecast.config.paths import workflow_root


def run() -> Iterator[Result]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        snakemake = ("-m", "snakemake", "--snakefile", workflow_root() / "Snakefile", "--cores", "all")
        cold = seconds_of(folder, *snakemake, NUMBA_CACHE_DIR=str(folder / "compiled"))
        yield Result("The demo, compiling included", "within 90 s", f"{cold:.0f} s", cold <= 90)
        start = seconds_of(folder, *snakemake, repeats=3)

        command = (
            "-m",
            "tiecast",
            "run",
            *write_as_user(tiecast.demo_network(n_actors=150, n_links=1000), folder),
        )
        direct = seconds_of(folder, "-c", IN_ONE_PROCESS, repeats=2)
        whole = seconds_of(folder, *command, "--out", "out")
        yield Result(
            "`tiecast run`, 1,000 edges, four studies",
            "at most twice one Python process, plus Snakemake's start",
            f"{whole:.1f} s, against {direct:.1f} s and {start:.1f} s",
            whole <= 2 * direct + start,
        )
        again = seconds_of(folder, *command, "--out", "out", repeats=3)
        measured = f"{again:.2f} s, against {start:.2f} s"
        yield Result(
            "The same with nothing to do", "Snakemake's start, within 20%", measured, again <= 1.2 * start
        )
        helped = seconds_of(folder, "-m", "tiecast", "--help", repeats=3)
        yield Result("`tiecast --help`", "under 0.5 s", f"{helped:.2f} s", helped < 0.5)


if __name__ == "__main__":
    main(run)

"""Run Snakemake in this process, with its chatter in a log."""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.live import Live

from tiecast.cli.progress import Progress
from tiecast.config.layout import Layout
from tiecast.config.paths import workflow_root
from tiecast.errors import InputError
from tiecast.pipeline.job import OWNER

PROFILE_OPTIONS = ("--profile", "--workflow-profile")


def run_snakemake(out: Path, cores: int | None, extra: list[str]) -> None:
    """Run the config saved in `out`, or raise with the cause and the log of each job that failed."""
    layout = Layout(out)
    arguments = [
        *("--snakefile", str(workflow_root() / "Snakefile"), "--configfile", str(layout.config)),
        *("--directory", str(out), "--scheduler", "greedy", *(["--cores", str(cores)] if cores else [])),
        *("--rerun-incomplete", "--keep-going", "--nocolor", *_with_profiles_found(extra)),
    ]
    log = layout.log("snakemake")
    with _output_to(log) as screen, chdir(out):
        from snakemake.logging import logger

        console = Console(file=screen, markup=False, highlight=False, emoji=False, soft_wrap=True)
        progress = Progress(
            Live(console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
        )
        logger.addFilter(progress)
        with progress.live:
            succeeded = _execute(arguments)
    if not succeeded:
        raise progress.failure(out, log)


def _execute(arguments: list[str]) -> bool:
    from snakemake.cli import args_to_api, parse_args, parse_cores
    from snakemake.exceptions import print_exception

    try:
        parser, options = parse_args(arguments)
        local = options.executor in (None, "local")
        # On a cluster `cores` bounds all jobs together, so this machine's count is no default there.
        options.cores = options.cores or (options.jobs if local else sys.maxsize) or parse_cores("all")
        os.environ[OWNER] = str(os.getpid()) if local else ""
        return args_to_api(options, parser)
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        return not stop.code
    except Exception as error:
        print_exception(error)
        return False


def _with_profiles_found(extra: list[str]) -> list[str]:
    """Snakemake starts in the run's folder, so a profile must be found before that, from where it was named."""
    words = [
        part
        for word in extra
        for part in (word.split("=", 1) if word.partition("=")[0] in PROFILE_OPTIONS else [word])
    ]
    return [
        _profile(word) if before in PROFILE_OPTIONS and word != "none" else word
        for before, word in zip(["", *words], words, strict=False)
    ]


def _profile(name: str) -> str:
    """The user's own profile of that name, or else the one that comes with the workflow."""
    from snakemake.cli import get_profile_dir

    bundled = workflow_root() / "workflow" / "profiles"
    if found := get_profile_dir(name) or get_profile_dir(str(bundled / name)):
        return str(found[1].absolute())
    ours = ", ".join(sorted(folder.name for folder in bundled.iterdir()))
    raise InputError(f"There is no profile {name}. Give the folder of your own, or one of tiecast's: {ours}.")


@contextmanager
def _output_to(log: Path) -> Iterator[TextIO]:
    """Send both streams of this process and its children to `log`, and yield the real standard output."""
    log.parent.mkdir(parents=True, exist_ok=True)
    saved = os.dup(1), os.dup(2)
    with log.open("w") as file, os.fdopen(os.dup(1), "w", errors="replace") as screen:
        _flush_and_redirect(file.fileno(), file.fileno())
        try:
            yield screen
        finally:
            # What a full disk refused is still buffered, and must not reach the screen.
            with Path(os.devnull).open("w") as nowhere:
                _flush_and_redirect(nowhere.fileno(), nowhere.fileno())
            _flush_and_redirect(*saved)


def _flush_and_redirect(output: int, errors: int) -> None:
    for number, stream, target in ((1, sys.stdout, output), (2, sys.stderr, errors)):
        with suppress(OSError):
            stream.flush()
        os.dup2(target, number)

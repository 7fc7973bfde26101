"""Run the workflow: take the folder, run Snakemake in this process with its chatter in a log, tell the findings."""

import os
import signal
import sys
import textwrap
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from shutil import get_terminal_size
from typing import Any, TextIO

import psutil
import typer
from rich.console import Console
from rich.live import Live

from tiecast.cli.folder import occupied, save_config
from tiecast.cli.progress import Progress
from tiecast.config.layout import Layout
from tiecast.config.paths import workflow_root
from tiecast.errors import InputError
from tiecast.pipeline.bookkeeping import reserve, spare_inputs
from tiecast.pipeline.job import OWNER
from tiecast.pipeline.plan import Plan
from tiecast.runtime.atomic import read_json, write_json
from tiecast.runtime.folders import cache_folder

PROFILE_OPTIONS = ("--profile", "--workflow-profile")
PREVIEWS = {"-n", "--dry-run", "--dryrun"}
SHARE_OF_MEMORY = 0.9


def run_config(
    config: dict[str, Any],
    out: Path,
    cores: int | None,
    extra: list[str],
    inspection: dict[str, Any] | None = None,
) -> None:
    """`compute`, then print the findings."""
    plan, layout = compute(config, out, cores, extra, inspection), Layout(out)
    if PREVIEWS & set(extra) or not layout.record.exists():
        typer.echo(layout.log("snakemake").read_text())
        return
    typer.echo("Results")
    # In a file or a pipe, a finding stays on one line.
    width = get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for line in read_json(layout.record)["findings"]:
        typer.echo(textwrap.fill(line, width, initial_indent="  ", subsequent_indent="    "))
    if plan.settings.explore and layout.explorer.exists():
        typer.echo(f"Explorer: {layout.explorer} (it holds the network's ties, so share it with care)")
    typer.echo(f"Report: {layout.report}")


def compute(
    config: dict[str, Any],
    out: Path,
    cores: int | None,
    extra: list[str],
    inspection: dict[str, Any] | None = None,
) -> Plan:
    """Save `config` in `out` and run it, or raise with the cause and the log of each job that failed."""
    out = out.absolute()
    config = config | {"output": ".", "directory": str(out)}
    plan = Plan.of(config)
    # Snakemake needs a cache folder from its import on.
    cache_folder()
    extra = _with_profiles_found(extra)
    with occupied(out), chdir(out):
        spare_inputs(plan)
        if foreign := reserve(plan):
            raise InputError(
                f"{out / foreign[0]} is in the way, and tiecast did not write it. Give another --out."
            )
        save_config(config, out)
        if inspection:
            write_json(plan.layout.inspection, inspection)
        typer.echo("Progress")
        _run_snakemake(Layout(out), cores, extra)
    return plan


def _run_snakemake(layout: Layout, cores: int | None, extra: list[str]) -> None:
    workflow = [
        *("--snakefile", str(workflow_root() / "Snakefile"), "--configfile", str(layout.config)),
        *("--directory", str(layout.root), "--nocolor"),
    ]
    options = ["--scheduler", "greedy", "--rerun-incomplete", "--keep-going"]
    options += ["--cores", str(cores)] if cores else []
    log, unfinished = layout.log("snakemake"), layout.work(".unfinished")
    with _output_to(log) as screen, _passing_on_interrupts():
        from snakemake.logging import logger

        if unfinished.exists():
            # The last command was killed, and left Snakemake's lock behind.
            _execute([*workflow, "--unlock"])
        unfinished.touch()
        console = Console(file=screen, markup=False, highlight=False, emoji=False, soft_wrap=True)
        progress = Progress(
            Live(console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
        )
        logger.addFilter(progress)
        with progress.live:
            succeeded = _execute([*workflow, *options, *extra])
    unfinished.unlink()
    if not succeeded:
        raise progress.failure(layout.root, log)


@contextmanager
def _passing_on_interrupts() -> Iterator[None]:
    """Snakemake swallows Ctrl-C and reports failed jobs. Raise it again once Snakemake has stopped them."""
    interrupts = []

    def note(number: int, frame: Any) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    usual = signal.getsignal(signal.SIGINT)
    # A command that a script started in the background goes on ignoring the signal.
    signal.signal(signal.SIGINT, usual if usual == signal.SIG_IGN else note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if interrupts:
        raise KeyboardInterrupt


def _execute(arguments: list[str]) -> bool:
    from snakemake.cli import args_to_api, parse_args, parse_cores
    from snakemake.exceptions import print_exception

    try:
        parser, options = parse_args(arguments)
        local = options.executor in (None, "local")
        if local and not options.resources:
            # Jobs then wait for memory as they do for cores. One that asks for more than all of it runs alone.
            megabytes = round(SHARE_OF_MEMORY * psutil.virtual_memory().available / 1e6)
            parser, options = parse_args([*arguments, "--resources", f"mem_mb={megabytes}"])
        # On a cluster `cores` bounds all jobs together, so this machine's count is no default there.
        options.cores = options.cores or (options.jobs if local else sys.maxsize) or parse_cores("all")
        if local and not any(word.startswith("--max-jobs-per") for word in arguments):
            # Under a rate limit, every finished job leaves the scheduler one more timer that fires each second.
            options.max_jobs_per_timespan = None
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

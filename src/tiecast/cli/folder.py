"""Take charge of an output folder: one run at a time, and never at the cost of a file that is not ours."""

import errno
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import typer
import yaml
from filelock import FileLock, Timeout

from tiecast.config.layout import Layout
from tiecast.config.paths import workflow_root
from tiecast.config.plan import Plan
from tiecast.config.run import RunSettings
from tiecast.config.validation import validated
from tiecast.errors import InputError, TiecastError
from tiecast.runtime.atomic import read_json, write_json, write_text
from tiecast.runtime.folders import written_in

STATE = ".snakemake"
NEARLY_FULL = 1_000_000
RESUME = "Free some space, and the same command will resume."


@contextmanager
def occupied(out: Path) -> Iterator[None]:
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must be a folder, and {out} is a file.")
    try:
        with _locked(out):
            yield
    except InputError:
        raise
    except (TiecastError, OSError) as error:
        # A full disk also swallows the logs that would name it as the cause.
        if shutil.disk_usage(next(filter(Path.exists, [out, *out.parents]))).free < NEARLY_FULL:
            raise TiecastError(f"The disk that holds {out} is full. {RESUME}") from None
        if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
            raise TiecastError(f"{error}\nA disk is full. {RESUME}") from None
        raise


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    """The system drops this lock when its process dies, so a killed run needs no unlocking."""
    (out / STATE).mkdir(parents=True, exist_ok=True)
    running = out / STATE / "tiecast-running"
    try:
        lock = FileLock(out / STATE / "tiecast.lock").acquire(blocking=False)
    except Timeout:
        raise TiecastError(f"Another run is using {out}. Wait for it, or give another --out.") from None
    with lock:
        if running.exists():
            shutil.rmtree(out / STATE / "locks", ignore_errors=True)
        elif any((out / STATE / "locks").glob("*")):
            raise TiecastError(f"Snakemake is using {out}. If it was killed, delete {out / STATE / 'locks'}.")
        running.touch()
        try:
            yield
        finally:
            if not any((out / STATE / "locks").glob("*")):
                running.unlink(missing_ok=True)


def reserve(out: Path, plan: Plan) -> None:
    """Snakemake deletes a job's outputs before it starts, so refuse if one is a file of the user's."""
    ledger = out / "work" / ".reserved.json"
    ours = set(read_json(ledger)) if ledger.exists() else set()
    wanted = set(map(str, [plan.layout.config, plan.layout.log("snakemake"), *plan.outputs()]))
    for name in sorted(wanted - ours):
        if (out / name).exists():
            raise InputError(f"{out / name} is in the way, and tiecast did not write it. Give another --out.")
    results = [(out / name).resolve() for name in wanted]
    folders = {(out / plan.layout.tables(*pair)).parent.resolve() for pair in plan.studies}
    for own in plan.settings.datasets.values():
        for file in (path.resolve() for path in [*own.source.local_files(), *filter(None, [own.pairs])]):
            if file in results or (file.parent in folders and file.name in written_in(file.parent)):
                raise InputError(
                    f"{file} is an input, and this run would replace it. Copy it elsewhere first."
                )
    write_json(ledger, sorted(ours | wanted))


def save_config(config: dict[str, Any], out: Path) -> None:
    path = Layout(out).config
    command = shlex.join(
        ["snakemake", "--snakefile", str(workflow_root() / "Snakefile"), "--configfile", str(path)]
    )
    header = "".join(
        f"# {line}\n" for line in ["Edit this file, then rerun with:", *f"{command} --cores all".splitlines()]
    )
    as_written = Layout(out).work(".config.yaml")
    text = header + yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    # Where there is no copy to go by, any other content may be the user's.
    expected = as_written.read_bytes() if as_written.exists() else text.encode()
    if path.exists() and path.read_bytes() != expected:
        names = (path.with_name(f"config.edited-{number}.yaml") for number in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        typer.echo(f"The command's options replace {path.name}. The earlier one is now {kept}.")
    for copy in (as_written, path):
        write_text(copy, text)


def saved_config(out: Path) -> dict[str, Any]:
    path = Layout(out).config
    if not path.is_file():
        raise InputError(f"{out} is not the folder of a run: it has no {path.name}.")
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def saved_settings(out: Path) -> RunSettings:
    return validated(RunSettings, saved_config(out))

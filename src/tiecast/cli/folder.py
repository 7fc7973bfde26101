"""A run's folder: one run at a time, never at the cost of a file that is not ours, and what can be read back."""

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

from tiecast.config.catalogue import read_catalogue
from tiecast.config.layout import Layout
from tiecast.config.paths import workflow_root
from tiecast.config.run import RunSettings
from tiecast.config.validation import validated
from tiecast.errors import InputError, TiecastError
from tiecast.runtime.atomic import write_text

LOCK = ".tiecast.lock"
NEARLY_FULL = 1_000_000
RESUME = "Free some space, and the same command will resume."


@contextmanager
def occupied(out: Path) -> Iterator[None]:
    """Keep other commands out. The system drops the lock when its process dies."""
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must be a folder, and {out} is a file.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / LOCK, blocking=False):
            yield
    except Timeout:
        raise TiecastError(f"Another run is using {out}. Wait for it, or give another --out.") from None
    except InputError:
        raise
    except (TiecastError, OSError) as error:
        # A full disk also swallows the logs that would name it as the cause.
        if shutil.disk_usage(next(filter(Path.exists, [out, *out.parents]))).free < NEARLY_FULL:
            raise TiecastError(f"The disk that holds {out} is full. {RESUME}") from None
        if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
            raise TiecastError(f"{error}\nA disk is full. {RESUME}") from None
        raise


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
    # A config.yaml that differs from our own copy, or from the new text if there is none, may be the user's.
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


def transfer_source(name_or_run: str) -> tuple[str, Path | None]:
    """The dataset that `--transfer-from` names, and its converted network if it is an earlier run's."""
    run = Layout(Path(name_or_run).absolute())
    if run.config.is_file():
        typed = [name for name, own in saved_settings(run.root).datasets.items() if "ties" in own.studies]
        if len(typed) != 1:
            raise InputError(
                f"--transfer-from needs a run with one ties study, and {name_or_run} has {len(typed)}."
            )
        if not (stored := run.network(typed[0])).is_file():
            raise InputError(f"--transfer-from needs {stored}. Repeat that run to bring it back.")
        return typed[0], stored
    labelled = [name for name, entry in read_catalogue().items() if "ties" in entry.studies]
    if name_or_run not in labelled:
        raise InputError(f"--transfer-from takes the folder of a run, or one of {', '.join(labelled)}.")
    return name_or_run, None

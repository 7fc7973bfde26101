"""The folders that tiecast writes: its cache, and outputs whose file names are known only once a job has run."""

import atexit
import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Any

from platformdirs import user_cache_path

from tiecast.errors import InputError
from tiecast.runtime.atomic import read_json, sha256_of, write_json

FORMAT_VERSION = 2
LEDGER = ".written.json"


@cache
def cache_folder() -> Path:
    """The user's cache or, where no home can be written, a folder that lasts as long as this process."""
    with suppress(OSError, RuntimeError):
        if (folder := user_cache_path("tiecast")).is_absolute():
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
            return folder
    # Not a fixed name, under which another user could leave machine code for numba to load.
    scratch = mkdtemp(prefix="tiecast-cache-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    # Snakemake, Matplotlib and the jobs need a cache too.
    os.environ["XDG_CACHE_HOME"] = scratch
    return Path(scratch, "tiecast")


def written_in(folder: Path) -> set[str]:
    return set(read_json(folder / LEDGER)) if (folder / LEDGER).exists() else set()


def check_free(folder: Path, names: Collection[str]) -> None:
    """Raise if one of these files exists, and tiecast did not write it."""
    for name in sorted(set(names) - written_in(folder)):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} is in the way, and tiecast did not write it. Move it elsewhere."
            )


def claim_files(folder: Path, names: Collection[str]) -> None:
    """Remove what tiecast wrote here before, and note that it now writes `names`. No other file is touched."""
    check_free(folder, names)
    ledger = folder / LEDGER
    for name in written_in(folder):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    if names or ledger.exists():
        write_json(ledger, sorted(names))


def write_manifest(manifest: Path, names: Collection[str], **facts: Any) -> None:
    """Written last, it marks the folder as complete, and it changes whenever one of the files does."""
    files = {name: sha256_of(manifest.parent / name) for name in names}
    write_json(manifest, {"format_version": FORMAT_VERSION, **facts, "files": files})


def read_manifest(manifest: Path) -> dict[str, Any]:
    content = read_json(manifest)
    if content["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{manifest} has format version {content['format_version']}, and this tiecast reads up to "
            f"{FORMAT_VERSION}. Upgrade tiecast."
        )
    return content

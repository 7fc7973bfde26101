"""Folders of outputs whose file names are known only once a job has run."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from tiecast.errors import InputError
from tiecast.runtime.atomic import read_json, sha256_of, write_json

FORMAT_VERSION = 1
LEDGER = ".written.json"


def written_in(folder: Path) -> set[str]:
    return set(read_json(folder / LEDGER)) if (folder / LEDGER).exists() else set()


def claim_files(folder: Path, names: Collection[str]) -> None:
    """Remove what tiecast wrote here before, and note that it now writes `names`. No other file is touched."""
    ledger, ours = folder / LEDGER, written_in(folder)
    for name in set(names) - ours:
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} is in the way, and tiecast did not write it. Move it elsewhere."
            )
    for name in ours:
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

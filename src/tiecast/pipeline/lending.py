"""Lend this copy of tiecast to another Python environment, without the packages installed beside it."""

import hashlib
from contextlib import suppress
from importlib.metadata import files
from pathlib import Path

from platformdirs import user_cache_path


def lent_library() -> Path:
    """A folder for PYTHONPATH, with links to the package and to the versions that a run records."""
    targets = [Path(__file__).resolve().parents[1], *map(_metadata_folder, ("tiecast", "snakemake"))]
    # The same folder for every run, because numba files its machine code by the path of the source.
    folder = user_cache_path("tiecast") / "lent" / hashlib.sha256(repr(targets).encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for target in targets:
        with suppress(FileExistsError):
            (folder / target.name).symlink_to(target)
    return folder


def _metadata_folder(package: str) -> Path:
    metadata = next(file for file in files(package) or () if file.match("*.dist-info/METADATA"))
    return Path(metadata.locate()).parent

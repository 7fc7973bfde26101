"""Store data frames exactly, as Parquet files beside a manifest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.folders import claim_files, read_manifest, write_manifest


def write_parquet(path: Path, frame: pd.DataFrame) -> None:
    with atomic_path(path) as scratch:
        frame.to_parquet(scratch, index=False)


def write_frames(manifest: Path, frames: Mapping[str, pd.DataFrame], **facts: Any) -> None:
    names = [f"{name}.parquet" for name in frames]
    claim_files(manifest.parent, names)
    for name, frame in zip(names, frames.values(), strict=True):
        write_parquet(manifest.with_name(name), frame)
    write_manifest(manifest, names, **facts)


def read_frames(manifest: Path) -> dict[str, pd.DataFrame]:
    return {
        Path(name).stem: pd.read_parquet(manifest.with_name(name))
        for name in read_manifest(manifest)["files"]
    }

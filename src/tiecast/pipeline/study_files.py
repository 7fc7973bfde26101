"""Open a study, its dataset and its model from a run's files."""

import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import pandas as pd

from tiecast.config.paths import library_digest
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.conclude import other_answers
from tiecast.io.results import ParquetBlocks, Table, read_frames
from tiecast.io.storage import load_dataset
from tiecast.network.derived import share_through
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.pipeline.job import StudyJob
from tiecast.runtime.folders import read_manifest
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import Study, Tables
from tiecast.studies.fitted import FittedModel, load_model
from tiecast.studies.registry import make_study
from tiecast.studies.selection import Selected

PREDICTIONS = "predictions"


def open_dataset(job: StudyJob) -> Dataset:
    # New snapshots, as under `--forceall`, and new code both start afresh.
    version = derive_seed(0, library_digest(), job.snapshots.stat().st_mtime_ns)
    share_through(job.snapshots.with_name("derived"), version)
    return load_dataset(job.network, read_manifest(job.snapshots)["cuts"])


def open_study(job: StudyJob) -> tuple[Study, Dataset]:
    """Raises `NotApplicable` if the data cannot serve the study."""
    dataset = open_dataset(job)
    dimensions = DimensionStore.load(job.dimensions) if job.dimensions else DimensionStore(seed=job.seed)
    sources = {name: load_dataset(manifest) for name, manifest in job.sources.items()}
    sys.path += [str(folder.absolute()) for folder in job.method_path]
    study = make_study(job.study, job.settings, dimensions, sources)
    if reason := study.blocker(dataset):
        raise NotApplicable(reason)
    return study, dataset


def stop_if_blocked(*manifests: Path) -> None:
    """Raises `NotApplicable` if an earlier job found that the data cannot serve the study."""
    for manifest in manifests:
        if reason := read_manifest(manifest).get("blocked"):
            raise NotApplicable(reason)


def open_model(job: StudyJob, manifest: Path) -> FittedModel:
    """After `open_study`, which makes the user's own methods importable."""
    stop_if_blocked(manifest)
    return load_model(manifest.parent, methods=list(job.method_checksums))


def answer_shard(
    study: Study, dataset: Dataset, model: Selected, top: int, pairs: Path | None, shard: int, shards: int
) -> dict[str, Table]:
    """The predictions for one range of actors, if it has any. The first shard also makes the other answers."""
    blocks = study.predict_in_blocks(dataset, model, top, shard, shards)
    first = next(blocks, None)
    tables: dict[str, Table] = {} if first is None else {PREDICTIONS: chain([first], blocks)}
    if shard == 0:
        listed = _read_pairs(pairs, dataset) if pairs and isinstance(dataset, Network) else None
        tables |= other_answers(study, dataset, model, top, listed)
    return tables


def _read_pairs(path: Path, network: Network) -> pd.DataFrame:
    # Most jobs need no file reader, and so do not wait for its import.
    from tiecast.io.read import read_pairs

    return read_pairs(path, network)


def merged_answers(manifests: Sequence[Path]) -> tuple[Tables, ParquetBlocks]:
    """What `answer_shard` gave for each shard, as if there had been one, and the predictions apart.

    Their reasons are most of their size, so only the blocks hold those.
    """
    name = f"{PREDICTIONS}.parquet"
    blocks = ParquetBlocks(
        [path.with_name(name) for path in manifests if name in read_manifest(path)["files"]]
    )
    predictions = pd.concat(
        (block.drop(columns="reason", errors="ignore") for block in blocks), ignore_index=True
    )
    return {PREDICTIONS: predictions} | read_frames(manifests[0], without=PREDICTIONS), blocks

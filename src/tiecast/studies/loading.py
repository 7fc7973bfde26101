"""Load a study by name, importing that one alone."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from tiecast.config.job import StudyJob
from tiecast.config.validation import validated
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Context, Study
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.network.storage import load_dataset
from tiecast.runtime.folders import read_manifest


def make_study(name: str, settings: Mapping[str, Any], context: Context | None = None) -> Study:
    model = getattr(import_module(f"tiecast.config.{name}"), f"{name.title()}Settings")
    return import_module(f"tiecast.studies.{name}.study").STUDY(validated(model, settings), context)


def open_study(job: StudyJob, top: int = Context.top) -> tuple[Study, Dataset]:
    """The study and its dataset from a run's files, or `NotApplicable` if the data cannot serve it."""
    dataset = load_dataset(job.network, read_manifest(job.snapshots)["cuts"])
    dimensions = DimensionStore.load(job.dimensions) if job.dimensions else DimensionStore(seed=job.seed)
    sources = {name: load_dataset(manifest) for name, manifest in job.sources.items()}
    study = make_study(job.study, job.settings, Context(dimensions, sources, top))
    if reason := study.blocker(dataset):
        raise NotApplicable(reason)
    return study, dataset


def open_pairs(path: Path | None, dataset: Dataset) -> pd.DataFrame | None:
    if path is None or not isinstance(dataset, Network):
        return None
    from tiecast.network.reading.read import read_pairs

    return read_pairs(path, dataset)

"""Open a study and its dataset from a run's files."""

from pathlib import Path

import pandas as pd

from tiecast.config.job import StudyJob
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.experiment import Experiment
from tiecast.io.storage import load_dataset
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.papers.registry import experiment_of
from tiecast.runtime.folders import read_manifest
from tiecast.studies.base import Study
from tiecast.studies.registry import make_study


def open_study(job: StudyJob) -> tuple[Study, Dataset]:
    """Raises `NotApplicable` if the data cannot serve the study."""
    dataset = load_dataset(job.network, read_manifest(job.snapshots)["cuts"])
    dimensions = DimensionStore.load(job.dimensions) if job.dimensions else DimensionStore(seed=job.seed)
    sources = {name: load_dataset(manifest) for name, manifest in job.sources.items()}
    study = make_study(job.study, job.settings, dimensions, sources)
    if reason := study.blocker(dataset):
        raise NotApplicable(reason)
    return study, dataset


def open_experiment(job: StudyJob) -> tuple[Experiment, Dataset]:
    study, dataset = open_study(job)
    return experiment_of(study), dataset


def open_pairs(path: Path | None, dataset: Dataset) -> pd.DataFrame | None:
    if path is None or not isinstance(dataset, Network):
        return None
    from tiecast.io.read import read_pairs

    return read_pairs(path, dataset)

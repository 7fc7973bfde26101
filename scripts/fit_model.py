"""Choose, calibrate and fit a study's model, and save it."""

from pathlib import Path

from tiecast.config.snapshots import SnapshotSettings
from tiecast.errors import NotApplicable
from tiecast.pipeline.job import StudyJob, run_job
from tiecast.pipeline.study_files import open_study
from tiecast.runtime.folders import claim_files, write_manifest
from tiecast.studies.fitted import FittedModel


def fit_model(job: StudyJob, snapshots: SnapshotSettings, out: Path) -> None:
    try:
        FittedModel.fit(*open_study(job), snapshots, job.seed).save(out.parent)
    except NotApplicable as reason:
        claim_files(out.parent, [out.name])
        write_manifest(out, [], blocked=str(reason))


run_job(fit_model)

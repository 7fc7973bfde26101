"""Write a study's strict splits with the user's ids, for an outside method to answer."""

from pathlib import Path

from tiecast.config.job import StudyJob
from tiecast.errors import NotApplicable
from tiecast.evaluation.outside import export
from tiecast.pipeline.job import run_job
from tiecast.pipeline.study_files import open_experiment
from tiecast.runtime.atomic import sha256_of
from tiecast.runtime.folders import claim_files, write_manifest


def export_splits(job: StudyJob, out: Path) -> None:
    try:
        export(*open_experiment(job), job.seed, out, network=sha256_of(job.network))
    except NotApplicable as reason:
        claim_files(out.parent, [])
        write_manifest(out, [], blocked=str(reason))


run_job(export_splits)

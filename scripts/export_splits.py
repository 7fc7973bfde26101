"""Write a study's strict splits with the user's ids, for an outside method to answer."""

from pathlib import Path

from tiecast.errors import NotApplicable
from tiecast.evaluation.outside import export
from tiecast.papers.registry import experiment_of
from tiecast.pipeline.job import StudyJob, run_job
from tiecast.pipeline.study_files import open_study
from tiecast.runtime.atomic import sha256_of
from tiecast.runtime.folders import claim_files, write_manifest


def export_splits(job: StudyJob, out: Path) -> None:
    try:
        study, dataset = open_study(job)
        made_from = {"network": sha256_of(job.network), "snapshots": sha256_of(job.snapshots)}
        export(experiment_of(study), dataset, job.seed, out, **made_from)
    except NotApplicable as reason:
        claim_files(out.parent, [])
        write_manifest(out, [], blocked=str(reason))


run_job(export_splits)

"""Test one shard of a study's methods on its splits."""

from pathlib import Path

from tiecast.config.job import StudyJob
from tiecast.errors import NotApplicable
from tiecast.evaluation.evaluate import evaluate, method_names
from tiecast.runtime.frames import write_frames
from tiecast.runtime.job import run_job
from tiecast.studies.loading import open_study


def evaluate_study(job: StudyJob, shard: int, shards: int, out: Path) -> None:
    try:
        study, dataset = open_study(job)
        methods = method_names(study, dataset)[shard::shards]
        write_frames(out, evaluate(study, dataset, job.seed, methods), blocked=None)
    except NotApplicable as reason:
        write_frames(out, {}, blocked=str(reason))


run_job(evaluate_study)

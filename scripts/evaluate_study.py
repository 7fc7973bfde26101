"""Test one shard of a study's methods on its splits."""

from pathlib import Path

from tiecast.config.job import StudyJob
from tiecast.errors import NotApplicable
from tiecast.evaluation.evaluate import evaluate, method_names
from tiecast.io.results import write_frames
from tiecast.pipeline.job import run_job
from tiecast.pipeline.study_files import open_experiment


def evaluate_study(job: StudyJob, shard: int, shards: int, out: Path) -> None:
    try:
        experiment, dataset = open_experiment(job)
        methods = method_names(experiment, dataset)[shard::shards]
        write_frames(out, evaluate(experiment, dataset, job.seed, methods), blocked=None)
    except NotApplicable as reason:
        write_frames(out, {}, blocked=str(reason))


run_job(evaluate_study)

"""Test one shard of a study's methods on its splits."""

from pathlib import Path

from tiecast.errors import NotApplicable
from tiecast.evaluation.evaluate import evaluate, method_names
from tiecast.io.results import write_frames
from tiecast.papers.registry import experiment_of
from tiecast.pipeline.job import StudyJob, run_job
from tiecast.pipeline.study_files import open_study


def evaluate_study(job: StudyJob, shard: int, shards: int, out: Path) -> None:
    try:
        study, dataset = open_study(job)
        experiment = experiment_of(study)
        methods = method_names(experiment, dataset)[shard::shards]
        write_frames(out, evaluate(experiment, dataset, job.seed, methods), blocked=None)
    except NotApplicable as reason:
        write_frames(out, {}, blocked=str(reason))


run_job(evaluate_study)

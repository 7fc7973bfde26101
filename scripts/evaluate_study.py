"""Test one shard of a study's methods on its splits."""

from pathlib import Path

from tiecast.errors import NotApplicable
from tiecast.evaluation.evaluate import evaluate, method_names
from tiecast.io.results import read_frames, write_frames
from tiecast.papers.registry import experiment_of
from tiecast.pipeline.job import StudyJob, run_job
from tiecast.pipeline.study_files import open_study, stop_if_blocked


def evaluate_study(job: StudyJob, shard: int, shards: int, ranges: list[Path], out: Path) -> None:
    try:
        study, dataset = open_study(job)
        experiment = experiment_of(study)
        methods = method_names(experiment, dataset)[shard::shards]
        stop_if_blocked(*ranges)
        tables = evaluate(experiment, dataset, job.seed, methods, [read_frames(part) for part in ranges])
        write_frames(out, tables, blocked=None)
    except NotApplicable as reason:
        write_frames(out, {}, blocked=str(reason))


run_job(evaluate_study)

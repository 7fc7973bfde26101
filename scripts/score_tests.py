"""Score one range of actors' part of a study's large tests."""

from pathlib import Path

from tiecast.errors import NotApplicable
from tiecast.evaluation.evaluate import score_range
from tiecast.io.results import write_frames
from tiecast.papers.registry import experiment_of
from tiecast.pipeline.job import StudyJob, run_job
from tiecast.pipeline.study_files import open_study


def score_tests(job: StudyJob, shard: int, shards: int, out: Path) -> None:
    try:
        study, dataset = open_study(job)
        write_frames(out, score_range(experiment_of(study), dataset, job.seed, shard, shards), blocked=None)
    except NotApplicable as reason:
        write_frames(out, {}, blocked=str(reason))


run_job(score_tests)

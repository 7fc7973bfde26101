"""Predict for one range of actors with a study's saved model."""

from pathlib import Path

from tiecast.errors import NotApplicable
from tiecast.io.results import write_frames
from tiecast.pipeline.job import StudyJob, run_job
from tiecast.pipeline.study_files import answer_shard, open_model, open_study


def apply_model(
    job: StudyJob, model: Path, top: int, pairs: dict[Path, str], shard: int, shards: int, out: Path
) -> None:
    try:
        study, dataset = open_study(job)
        selected = open_model(job, model).selected
        tables = answer_shard(study, dataset, selected, top, next(iter(pairs), None), shard, shards)
        write_frames(out, tables, blocked=None)
    except NotApplicable as reason:
        write_frames(out, {}, blocked=str(reason))


run_job(apply_model)

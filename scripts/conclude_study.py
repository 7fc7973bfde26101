"""Write a study's tables from its shards of tests and of predictions, or the reason why it could not run."""

from pathlib import Path

from tiecast.errors import NotApplicable
from tiecast.evaluation.conclude import conclude, empty_tables, leading_names
from tiecast.io.results import read_frames, write_tables
from tiecast.papers.registry import experiment_of
from tiecast.pipeline.job import StudyJob, run_job
from tiecast.pipeline.study_files import merged_answers, open_model, open_study, stop_if_blocked
from tiecast.runtime.atomic import sha256_of


def conclude_study(job: StudyJob, scores: list[Path], model: Path, answers: list[Path], out: Path) -> None:
    try:
        stop_if_blocked(*scores, *answers)
        study, dataset = open_study(job)
        fitted, tests = open_model(job, model), [read_frames(shard) for shard in scores]
        answered, predictions = merged_answers(answers)
        tables = conclude(experiment_of(study), dataset, tests, fitted.selected, answered, job.seed)
        whole = {"predictions": predictions}
        facts = {"blocked": None, "horizon": fitted.horizon, **leading_names(study, dataset)}
    except NotApplicable as reason:
        tables, whole, facts = empty_tables(), {}, {"blocked": str(reason)}
    write_tables(out, tables | whole, network=sha256_of(job.network), **facts)


run_job(conclude_study)

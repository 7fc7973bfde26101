"""Write a study's tables and predictions, or the reason why it could not run."""

from pathlib import Path

from tiecast.config.job import StudyJob
from tiecast.errors import NotApplicable
from tiecast.evaluation.conclude import answers, conclude, empty_tables, leading_names
from tiecast.io.results import read_frames, write_tables
from tiecast.pipeline.job import run_job
from tiecast.pipeline.study_files import open_experiment, open_pairs
from tiecast.runtime.atomic import sha256_of
from tiecast.runtime.folders import read_manifest
from tiecast.studies.selection import fit_selected


def conclude_study(job: StudyJob, scores: list[Path], top: int, pairs: dict[Path, str], out: Path) -> None:
    try:
        if reason := read_manifest(scores[0])["blocked"]:
            raise NotApplicable(reason)
        experiment, dataset = open_experiment(job)
        model = fit_selected(experiment.study, dataset, job.seed)
        answered = answers(
            experiment.study, dataset, model, top, open_pairs(next(iter(pairs), None), dataset)
        )
        shards = [read_frames(shard) for shard in scores]
        tables = conclude(experiment, dataset, shards, model, answered, job.seed)
        facts = {"blocked": None, **leading_names(experiment.study, dataset)}
    except NotApplicable as reason:
        tables, facts = empty_tables(), {"blocked": str(reason)}
    write_tables(out, tables, network=sha256_of(job.network), **facts)


run_job(conclude_study)

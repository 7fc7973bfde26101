"""Write a study's tables and predictions, or the reason why it could not run."""

from pathlib import Path

from tiecast.config.job import StudyJob
from tiecast.errors import NotApplicable
from tiecast.evaluation.conclude import conclude, empty_tables
from tiecast.runtime.atomic import sha256_of
from tiecast.runtime.folders import read_manifest
from tiecast.runtime.frames import read_frames
from tiecast.runtime.job import run_job
from tiecast.runtime.tables import write_tables
from tiecast.studies.loading import open_pairs, open_study


def conclude_study(job: StudyJob, scores: list[Path], top: int, pairs: dict[Path, str], out: Path) -> None:
    try:
        if reason := read_manifest(scores[0])["blocked"]:
            raise NotApplicable(reason)
        study, dataset = open_study(job, top)
        shards = [read_frames(shard) for shard in scores]
        tables = conclude(study, dataset, shards, job.seed, open_pairs(next(iter(pairs), None), dataset))
        facts = {"blocked": None, "headline": study.headline, "baseline": study.baseline}
    except NotApplicable as reason:
        tables, facts = empty_tables(), {"blocked": str(reason)}
    write_tables(out, tables, network=sha256_of(job.network), **facts)


run_job(conclude_study)

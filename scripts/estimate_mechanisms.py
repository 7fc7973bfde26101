"""Write the effects and the structure of one network, or the reason why it has none."""

from pathlib import Path
from typing import Any

import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.io.results import write_tables
from tiecast.mechanisms.effects import COLUMNS
from tiecast.mechanisms.estimate import estimate_mechanisms
from tiecast.pipeline.job import StudyJob, run_job
from tiecast.pipeline.study_files import open_dataset
from tiecast.runtime.atomic import sha256_of


def write_mechanisms(job: StudyJob, interactions: bool, out: Path) -> None:
    """`interactions` says whether the run has that study, which is the default for the setting `predictive`."""
    settings: dict[str, Any] = job.settings | (
        {"predictive": interactions} if job.settings["predictive"] is None else {}
    )
    try:
        result = estimate_mechanisms(open_dataset(job), seed=job.seed, **settings)
    except NotApplicable as reason:
        write_tables(out, {"effects": pd.DataFrame(columns=COLUMNS)}, blocked=str(reason))
        return
    facts = {"sentences": result.sentences, "methods": result.methods, "network": sha256_of(job.network)}
    write_tables(out, result.tables, blocked=None, **facts)


run_job(write_mechanisms)

"""Replace the committed reference with the aggregates of a finished paper run."""

from pathlib import Path

from tiecast.pipeline.job import run_job
from tiecast.report.reference import keep_as_reference


def update_reference(run: Path, out: Path) -> None:
    keep_as_reference(run, out)


run_job(update_reference)

"""Write the tables and figures that span datasets, with the verdict on each claim."""

from pathlib import Path

from tiecast.pipeline.job import run_job
from tiecast.report.summary import summarise


def write_summary(tables: list[Path], claims: list[Path], only: tuple[str, ...] | None, out: Path) -> None:
    summarise(tables, next(iter(claims), None), only, out)


run_job(write_summary)

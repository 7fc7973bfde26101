"""Draw one study's figures from its tables on disk."""

from pathlib import Path

from tiecast.pipeline.job import run_job
from tiecast.report.drawing import draw_study
from tiecast.runtime.folders import write_manifest


def draw_figures(tables: Path, only: tuple[str, ...] | None, out: Path) -> None:
    write_manifest(out, [], figures=draw_study(tables, only))


run_job(draw_figures)

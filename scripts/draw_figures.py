"""Draw one dataset's figures from its tables on disk."""

from pathlib import Path

from tiecast.report.drawing import draw_dataset
from tiecast.runtime.job import run_job


def draw_figures(tables: list[Path], only: tuple[str, ...] | None, out: Path) -> None:
    draw_dataset(tables, only, out)


run_job(draw_figures)

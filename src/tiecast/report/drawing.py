"""Draw figures from the tables on disk, so that restyling one never retrains a model."""

from collections.abc import Collection, Iterable
from importlib import import_module
from io import BytesIO
from pathlib import Path

import matplotlib as mpl
import pandas as pd

from tiecast.io.results import StoredTables, write_csv
from tiecast.report.figures.base import STYLE, Chart, panels
from tiecast.report.figures.shared import shared_charts
from tiecast.runtime.atomic import atomic_path, sha256_of
from tiecast.runtime.folders import claim_files

# Without a date, the same table gives the same bytes.
METADATA: dict[str, dict[str, None]] = {"png": {}, "pdf": {"CreationDate": None}}


def charts_of(study: str, headline: str = "") -> list[Chart]:
    comparison, reliability = shared_charts(headline)
    return [comparison, *import_module(f"tiecast.report.figures.{study}").FIGURES, reliability]


def wanted_charts(
    study: str, only: Collection[str] | None, across_datasets: bool, headline: str = ""
) -> list[Chart]:
    return [
        chart
        for chart in charts_of(study, headline)
        if chart.across_datasets == across_datasets and (only is None or f"{study}/{chart.name}" in only)
    ]


def prepare_fonts() -> None:
    """Do what matplotlib otherwise does when it saves its first figure."""
    with mpl.rc_context(STYLE):
        for suffix in METADATA:
            panels(size=(1, 1))[0].savefig(BytesIO(), format=suffix)


def draw_all(folder: Path, work: Iterable[tuple[str, Chart, pd.DataFrame]]) -> list[dict[str, str]]:
    """Save each (stem, chart, table) as PNG and PDF beside its CSV, and list those that had something to show."""
    with mpl.rc_context(STYLE):
        drawn = [
            (stem, chart, table, figure)
            for stem, chart, table in work
            if len(table) and (figure := chart.draw(table.copy())) is not None
        ]
        claim_files(folder, [f"{stem}.{suffix}" for stem, *_ in drawn for suffix in ("csv", *METADATA)])
        for stem, _, table, figure in drawn:
            write_csv(folder / f"{stem}.csv", table)
            for suffix, metadata in METADATA.items():
                with atomic_path(folder / f"{stem}.{suffix}") as scratch:
                    figure.savefig(scratch, metadata=metadata)
                figure.set_layout_engine("none")  # Laying out is the slow part, and once is enough.
    return [
        {"name": stem, "caption": chart.caption, "sha256": sha256_of(folder / f"{stem}.png")}
        for stem, chart, *_ in drawn
    ]


def draw_study(manifest: Path, only: Collection[str] | None) -> list[dict[str, str]]:
    """One study's figures for one dataset, which go into `figures/` beside its tables."""
    tables = StoredTables(manifest)
    charts = wanted_charts(tables.folder.name, only, False, tables.facts.get("headline", ""))
    work = [(chart.name, chart, tables[chart.table]) for chart in charts if chart.table in tables]
    return draw_all(tables.folder / "figures", work)

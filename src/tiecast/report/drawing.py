"""Draw figures from tables, so that restyling one never retrains a model."""

import re
import warnings
from base64 import b64encode
from collections.abc import Collection, Iterable
from functools import cache
from html import escape
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from tiecast.config.run import PREDICTIVE_STUDIES
from tiecast.evaluation.findings import Findings
from tiecast.io.results import StoredTables, write_csv
from tiecast.report.figures.base import STYLE, Chart, mark_cut_intervals, panels
from tiecast.report.figures.shared import shared_charts
from tiecast.report.fonts import font_families
from tiecast.report.wording import stored_findings
from tiecast.runtime.atomic import atomic_path, sha256_of
from tiecast.runtime.folders import claim_files

# Without a date, the same table gives the same bytes.
FORMATS: dict[str, dict[str, Any]] = {"png": {}, "pdf": {"metadata": {"CreationDate": None}}}
OPEN_FIGURES = 2
MISSING_GLYPH = r"Glyph \d+ .*missing from font"
MISSING_FONT = (
    "Some characters show as boxes, because no installed font has them. For Chinese, Japanese or Korean, "
    "install the font Noto Sans CJK (the package fonts-noto-cjk on Debian and Ubuntu) and draw again."
)


@cache
def _style() -> dict[Any, Any]:
    return STYLE | {"font.family": font_families()}


def charts_of(study: str, findings: Findings | None = None) -> list[Chart]:
    """The answer, the study's own charts, then the diagnostics. Without `findings`, some cannot be drawn."""
    own = list(import_module(f"tiecast.report.figures.{study}").FIGURES)
    if study not in PREDICTIVE_STUDIES:
        return own
    answer, *diagnostics = shared_charts(findings or Findings(study, {}, "", ""))
    return [answer, *own, *diagnostics]


def wanted_charts(
    study: str, only: Collection[str] | None, across_datasets: bool, findings: Findings | None = None
) -> list[Chart]:
    return [
        chart
        for chart in charts_of(study, findings)
        if chart.across_datasets == across_datasets and (only is None or f"{study}/{chart.name}" in only)
    ]


def prepare_fonts() -> None:
    """Do what matplotlib otherwise does when it saves its first figure."""
    with mpl.rc_context(_style()):
        for suffix in FORMATS:
            panels(size=(1, 1))[0].savefig(BytesIO(), format=suffix)


def draw_chart(chart: Chart, table: pd.DataFrame) -> Figure | None:
    with mpl.rc_context(_style()):
        figure = chart.draw(table.copy()) if len(table) else None
        for axes in figure.axes if figure else ():
            mark_cut_intervals(axes)
    return figure


class Gallery(list[Figure]):
    """Figures that a notebook shows with their captions, whichever backend Matplotlib has."""

    def _repr_html_(self) -> str:
        parts = []
        for figure in self:
            with mpl.rc_context(_style()):
                figure.savefig(image := BytesIO(), format="png", dpi=100)
            parts.append(
                f'<figure><img src="data:image/png;base64,{b64encode(image.getvalue()).decode()}">'
                f"<figcaption>{escape(str(figure.get_label()))}</figcaption></figure>"
            )
        return "".join(parts)


def main_figures(findings: Findings) -> Gallery:
    """The figures that the report shows in the open. Each one's `get_label()` is its caption."""
    tables, figures = findings.tables, {}
    charts = [chart for chart in wanted_charts(findings.study, None, False, findings) if chart.main]
    for chart in charts:
        if chart.table in tables and (figure := draw_chart(chart, tables[chart.table])):
            figure.set_label(f"{_finding(chart, tables[chart.table])} {chart.caption}".strip())
            figures[chart] = figure
    shown = _in_the_open(figures)
    return Gallery(figure for chart, figure in figures.items() if chart in shown)


def _in_the_open(drawn: Iterable[Chart]) -> list[Chart]:
    """The charts that the report does not fold away. A study's own come before those that all studies share."""
    main = [chart for chart in drawn if chart.main]
    return sorted(main, key=lambda chart: chart.name in ("answer", "evidence"))[:OPEN_FIGURES]


def _finding(chart: Chart, table: pd.DataFrame) -> str:
    return chart.finding(table.copy()) if chart.finding else ""


def _lay_out(figure: Figure) -> None:
    """Place everything once. Left to itself, Matplotlib measures every label again at each step of each save."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if (
            not axis.get_label_text()
        ):  # A label without a fixed place is set clear of the ticks, even if empty.
            axis.set_label_coords(0.5, 0.5)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)


def _save(figure: Figure, stem: Path) -> bool:
    """Write it in each format, and tell whether every character could be drawn."""
    with mpl.rc_context(_style()), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", MISSING_GLYPH)
        _lay_out(figure)
        for suffix, options in FORMATS.items():
            with atomic_path(stem.with_name(f"{stem.name}.{suffix}")) as scratch:
                figure.savefig(scratch, **options)
    return not any(re.match(MISSING_GLYPH, str(warning.message)) for warning in caught)


def draw_all(folder: Path, work: Iterable[tuple[str, Chart, pd.DataFrame]]) -> list[dict[str, Any]]:
    """Save each (study, chart, table) as PNG and PDF beside its CSV, and list those that had something to show."""
    drawn = {
        f"{study}-{chart.name}" if chart.across_datasets else chart.name: (study, chart, table, figure)
        for study, chart, table in work
        if (figure := draw_chart(chart, table))
    }
    claim_files(folder, [f"{stem}.{suffix}" for stem in drawn for suffix in ("csv", *FORMATS)])
    listed, shown = [], _in_the_open(chart for _, chart, *_ in drawn.values())
    for stem, (study, chart, table, figure) in drawn.items():
        write_csv(folder / f"{stem}.csv", table)
        legible = _save(figure, folder / stem)
        listed.append(
            {
                "name": stem,
                "study": study,
                "chart": chart.name,
                "finding": _finding(chart, table),
                "caption": chart.caption if legible else f"{chart.caption} {MISSING_FONT}",
                "slide": chart.slide,
                "main": chart in shown,
                "sha256": sha256_of(folder / f"{stem}.png"),
            }
        )
    return listed


def draw_study(manifest: Path, only: Collection[str] | None) -> list[dict[str, Any]]:
    """One study's figures for one dataset, which go into `figures/` beside its tables."""
    tables = StoredTables(manifest)
    study = tables.folder.name
    charts = wanted_charts(study, only, False, stored_findings(study, tables))
    work = [(study, chart, tables[chart.table]) for chart in charts if chart.table in tables]
    return draw_all(tables.folder / "figures", work)

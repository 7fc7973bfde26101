"""Glyphs of triads, and rates with the counts behind them."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.offsetbox import AnnotationBbox, DrawingArea
from matplotlib.patches import Circle, FancyArrow
from matplotlib.ticker import MaxNLocator

from tiecast.evaluation.wording import percent_text
from tiecast.graph.triad_shapes import ARCS
from tiecast.report.figures.base import GREY, INK, dots_with_intervals

CORNERS = {"a": np.array([2.0, 2.0]), "b": np.array([13.0, 20.0]), "c": np.array([24.0, 2.0])}
SHAPE_NAMES = {
    "021D": "out-star",
    "021U": "in-star",
    "021C": "chain",
    "111D": "mutual\n+ in",
    "111U": "mutual\n+ out",
    "201": "two\nmutual",
    "030T": "transitive",
    "030C": "cycle",
    "120D": "mutual,\nboth in",
    "120U": "mutual,\nboth out",
    "120C": "mutual\n+ chain",
    "210": "nearly\ncomplete",
    "300": "complete",
}
ARROW: dict[str, Any] = {
    "width": 0.7,
    "head_width": 4,
    "head_length": 4,
    "length_includes_head": True,
    "linewidth": 0,
}


def glyph(shape: str) -> DrawingArea:
    area = DrawingArea(26, 22)
    for source, target in map(tuple, ARCS[shape].split()):
        start, step = CORNERS[source], CORNERS[target] - CORNERS[source]
        area.add_artist(FancyArrow(*(start + 0.2 * step), *(0.68 * step), color=INK, **ARROW))
    for x, y in CORNERS.values():
        area.add_artist(Circle((x, y), 2, color=GREY, linewidth=0))
    return area


def label_with_glyphs(axes: Axes, shapes: Iterable[str], which: Literal["x", "y"]) -> None:
    """Name the shapes along the "x" or "y" axis, and draw each between its name and the axis."""
    names = list(shapes)
    getattr(axes, f"set_{which}ticks")(range(len(names)), [SHAPE_NAMES[shape] for shape in names], size=8)
    axes.tick_params(which, length=0, pad=34)
    for place, shape in enumerate(names):
        at, offset = ((place, 0), (0, -18)) if which == "x" else ((0, place), (-18, 0))
        along = axes.get_xaxis_transform() if which == "x" else axes.get_yaxis_transform()
        box = AnnotationBbox(
            glyph(shape), at, offset, xycoords=along, boxcoords="offset points", frameon=False
        )
        axes.add_artist(box).set_in_layout(False)


def in_percent(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(**{column: 100 * rows[column] for column in ("value", "ci_low", "ci_high")})


def rates_finding(rates: pd.DataFrame, name: Callable[[str], str] = str) -> str:
    """The patterns that surely close most and least often, judged by the ends of their intervals."""
    high, low = rates.loc[rates["ci_low"].idxmax()], rates.loc[rates["ci_high"].idxmin()]
    if not high["ci_low"] > low["ci_high"]:
        return "No kind of triad closed clearly more often than another."
    most, least = (f"{percent_text(row['value'])} for “{name(row['pattern'])}”" for row in (high, low))
    return f"The clearest contrast in closure is {most} against {least}.".replace("\n", " ")


def rate_panel(axes: Axes, rows: pd.DataFrame, title: str = "") -> None:
    """A closure rate per pattern, with its counts at the right."""
    shown = in_percent(rows)
    dots_with_intervals(axes, shown, by="pattern")
    # The interval of a pattern with a handful of triads would squeeze all the others against the axis.
    reach = min(shown["ci_high"].max(), 2 * shown["value"].max()) or shown["ci_high"].max()
    axes.set(title=title, xlabel="triads that close (%)", xlim=(-0.02 * reach, 1.05 * reach))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    for place, (closed, total) in enumerate(zip(rows["closed_triads"], rows["open_triads"], strict=True)):
        counts = f"{closed:,} of {total:,}"
        axes.text(
            1.03, place, counts, transform=axes.get_yaxis_transform(), va="center", size=7, color="#555555"
        )

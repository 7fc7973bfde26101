"""What a figure is, and the style and marks that all figures share."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from tiecast.evaluation.wording import number_text

# Okabe and Ito's colours, then Paul Tol's muted ones: both stay distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
GREY, INK = "#999999", "#222222"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, "#332288", "#999933", "#882255", "#44AA99")

METHOD_COLOURS = {
    INK: ("Selected",),
    GREY: ("Majority", "Random"),
    BLUE: ("EdgeCluster", "PFG", "Rotation Forest", "TriadFG"),
    ORANGE: ("ModMax", "SVM", "Resource allocation"),
    GREEN: ("NodeCluster", "Logistic regression"),
    RED: ("Boosted trees", "Stacked"),
    PURPLE: ("wvRN", "CRF", "Recent activity"),
    SKY: ("Block model", "TranFG", "Shared pair"),
}

STYLE: dict[Any, Any] = {
    "axes.formatter.limits": (-9, 12),
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,
    "figure.dpi": 130,
    "font.size": 9,
    "grid.color": "#EAEAEA",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    # Users' labels stay text, `$x$` included. Use `log_axis` in place of a bare logarithmic scale.
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Chart:
    """A figure drawn from one table, which is saved beside it. It is skipped where that table is absent.

    Attributes:
        name: the file's stem, unique within a study.
        draw: returns the figure, or None if the table lacks the rows for it. It runs under `STYLE`.
        caption: how to read the figure.
        slide: the figure or table of the talk that this one answers, if any, such as "14, 27: Social role".
            The paper's report sets the figure beside the claims that name one of the same slides.
        across_datasets: drawn once, into `summary/`, from all datasets' tables with a `dataset` column.
        main: shown in the open in the report, and drawn by `result.plot()`. The others are folded away.
        finding: what the table shows, in a sentence that leads the caption. Every main figure has one.
    """

    name: str
    table: str
    draw: Callable[[pd.DataFrame], Figure | None]
    caption: str
    slide: str | None = None
    across_datasets: bool = False
    main: bool = False
    finding: Callable[[pd.DataFrame], str] | None = None


def panels(
    count: int = 1, columns: int = 3, size: tuple[float, float] = (4.0, 3.0)
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each about `size` inches."""
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def colour_of(method: str) -> str:
    """The same colour in every figure. A variant, such as "PFG without SB", takes its method's."""
    for colour, names in METHOD_COLOURS.items():
        if method.startswith(names):
            return colour
    return PALETTE[zlib.crc32(method.encode()) % len(PALETTE)]


def log_axis(axes: Axes, which: str) -> None:
    """Make "x", "y" or "xy" logarithmic, with plain numbers as ticks."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_major_formatter(lambda value, _: number_text(value))
        axis.set_minor_formatter(partial(_minor_label, axis))


def _minor_label(axis: Axis, value: float, _: int) -> str:
    """An axis that spans little more than a decade would otherwise have one label, or none."""
    low, high = sorted(axis.get_view_interval())
    labelled = "23456789" if high < 4 * low else "25" if high < 30 * low else ""
    return number_text(value) if f"{value:e}"[0] in labelled else ""


def line_with_band(axes: Axes, x: Any, rows: pd.DataFrame, label: str, colour: str, **style: Any) -> None:
    """`value` against `x`, inside the band from `ci_low` to `ci_high`."""
    axes.plot(x, rows["value"], **{"marker": "o", "markersize": 3, "color": colour, "label": label, **style})
    axes.fill_between(x, rows["ci_low"], rows["ci_high"], color=colour, alpha=0.18, linewidth=0)


def error_bars(rows: pd.DataFrame) -> np.ndarray:
    return np.abs([rows["value"] - rows["ci_low"], rows["ci_high"] - rows["value"]])


def dots_with_intervals(axes: Axes, rows: pd.DataFrame, by: str = "method") -> None:
    """One labelled row per entry of `by`, from the top down."""
    places = np.arange(len(rows))
    colours = [colour_of(name) for name in rows[by]] if by == "method" else BLUE
    axes.hlines(places, rows["ci_low"], rows["ci_high"], colors=colours, linewidth=2, alpha=0.6)
    axes.scatter(rows["value"], places, c=colours, s=24, zorder=3)
    axes.set_yticks(places, list(rows[by]))
    axes.set_ylim(len(rows) - 0.5, -0.5)


def mark_cut_intervals(axes: Axes) -> None:
    """Put an arrowhead wherever an interval's bar runs off the axes. Every saved figure gets this."""
    bars = [
        segment
        for lines in axes.collections
        if isinstance(lines, LineCollection) and lines.get_transform() is axes.transData
        for segment in lines.get_segments()
        if len(segment) == 2
    ]
    if not bars:
        return
    ends, limits = np.array(bars), (axes.get_xlim(), axes.get_ylim())
    for along, heads in enumerate(("<>", "v^")):
        straight = ends[ends[:, 0, 1 - along] == ends[:, 1, 1 - along]]
        for edge, other_edge, head in zip(limits[along], limits[along][::-1], heads, strict=True):
            beyond = (straight[:, :, along] - edge) * np.sign(edge - other_edge) > 1e-9 * abs(
                edge - other_edge
            )
            if len(points := straight[beyond.any(axis=1), 0]):
                points[:, along] = edge
                axes.plot(*points.T, head, color=INK, markersize=4, clip_on=False, scalex=False, scaley=False)

"""How the methods compare, across datasets and within one."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import Bbox

from tiecast.report.figures.base import (
    BLUE,
    GREY,
    INK,
    PALETTE,
    colour_of,
    dots_with_intervals,
    line_with_band,
    log_axis,
    panels,
)

METRICS = {"precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "AUC", "macro_f1": "Macro-F1"}
ABLATIONS = {"SH$": "structural holes", "SB$": "balance", "OL$": "opinion leaders", "SS$": "status"}
COLUMNS = [
    ("paper", "precision"),
    ("paper", "recall"),
    ("paper", "f1"),
    ("strict", "auc"),
    ("strict", "macro_f1"),
]


def datasets(table: pd.DataFrame) -> Figure:
    counts = ["actors", "ties", "labelled", "types", "triangles"]
    cells = table[["dataset", "kind"]].join(table[counts].map(lambda count: f"{count:,}" if count else "–"))
    cells["reported type"] = table["focus"].astype("str") + table["focus_share"].map(" ({:.0%})".format)
    figure, (axes,) = panels(size=(9.0, 0.25 * len(table) + 0.5))
    drawn = axes.table(
        cells.to_numpy(), colLabels=list(cells), bbox=Bbox.unit(), edges="horizontal", colLoc="right"
    )
    drawn.auto_set_font_size(False)
    drawn.auto_set_column_width(range(cells.shape[1]))
    axes.set_axis_off()
    return figure


def methods(kind: str, table: pd.DataFrame) -> Figure | None:
    """A row of panels per dataset, at the first setting of each protocol."""
    table = table[(table["kind"] == kind) & (table["method"] != "Selected")]
    first = table.groupby(["dataset", "protocol"])["setting"].transform("first")
    by_dataset = list(table[table["setting"] == first].groupby("dataset", sort=False))
    if not by_dataset:
        return None
    height = 0.7 + 0.16 * table.groupby("dataset")["method"].nunique().max()
    figure, all_axes = panels(len(by_dataset) * len(COLUMNS), len(COLUMNS), size=(2.2, height))
    for row, (dataset, rows) in enumerate(by_dataset):
        order = pd.DataFrame({"method": rows["method"].unique()})
        for column, (protocol, metric) in enumerate(COLUMNS):
            axes = all_axes[row * len(COLUMNS) + column]
            found = rows[(rows["protocol"] == protocol) & (rows["metric"] == metric)]
            dots_with_intervals(axes, order.merge(found, how="left"))
            axes.set_title(", ".join([METRICS[metric], protocol, *found["setting"][:1]]), fontsize=8)
            axes.tick_params(labelleft=column == 0, labelsize=8)
            axes.locator_params(axis="x", nbins=3)
        all_axes[row * len(COLUMNS)].set_ylabel(str(dataset), fontweight="bold")
    return figure


def contribution(table: pd.DataFrame) -> Figure:
    figure, all_axes = panels(2, size=(3.8, 2.4))
    for axes, metric in zip(all_axes, ("macro_f1", "auc"), strict=True):
        rows = table[table["metric"] == metric]
        dots_with_intervals(axes, rows.assign(method=rows["method"].replace(ABLATIONS, regex=True)))
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xlabel(f"Change in {METRICS[metric]} from PFG")
        axes.locator_params(axis="x", nbins=4)
    return figure


def transfer(table: pd.DataFrame) -> Figure | None:
    table = table[table["protocol"] == "strict"]
    if table.empty:
        return None
    shares = table["setting"].str.extract(r"([\d.]+)%")[0].astype(float)
    figure, all_axes = panels(2)
    for axes, metric in zip(all_axes, ("macro_f1", "auc"), strict=True):
        rows, change = table[table["metric"] == metric], f"Change in {METRICS[metric]} from PFG"
        if shares.nunique() < 2:
            dots_with_intervals(axes, rows)
            axes.axvline(0, color=INK, linewidth=0.8)
            axes.set_xlabel(change)
            continue
        curves = rows.assign(share=shares).sort_values("share", kind="stable").groupby("method")
        for colour, (method, curve) in zip([colour_of("TranFG"), *PALETTE[1:]], curves, strict=False):
            line_with_band(axes, curve["share"], curve, str(method), colour)
        axes.axhline(0, color=INK, linewidth=0.8)
        log_axis(axes, "x")
        axes.set(xlabel="Target's ties labelled (%)", ylabel=change, xticks=np.unique(shares))
        axes.legend()
    return figure


def learning(table: pd.DataFrame) -> Figure:
    traces = list(table[table["setting"] == table["setting"].iloc[0]].groupby("learner", sort=False))
    figure, all_axes = panels(len(traces))
    for axes, (learner, rows) in zip(all_axes, traces, strict=True):
        axes.plot(rows["step"], rows["objective"], color=BLUE)
        axes.set(xlabel="Step", ylabel=f"Penalised log {learner} per label", title=rows["method"].iloc[0])
    return figure


def labelling(table: pd.DataFrame) -> Figure:
    figure, all_axes = panels(2)
    for axes, metric in zip(all_axes, ("macro_f1", "auc"), strict=True):
        for order, name, colour in (
            ("label_next", "Most doubtful first", BLUE),
            ("random", "Random order", GREY),
        ):
            rows = table[(table["order"] == order) & (table["metric"] == metric)]
            line_with_band(axes, rows["labelled_share"], rows, name, colour)
        axes.set(xlabel="Ties labelled", ylabel=METRICS[metric])
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    all_axes[0].legend()
    return figure

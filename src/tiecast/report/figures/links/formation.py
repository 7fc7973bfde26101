"""Figures on why links form."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tiecast.evaluation.wording import list_text, percent_text
from tiecast.report.figures.base import (
    BLUE,
    GREY,
    INK,
    PALETTE,
    dots_with_intervals,
    line_with_band,
    log_axis,
    panels,
)

MOST_COHORTS = 4


def _coloured(table: pd.DataFrame, column: str) -> list[tuple[str, pd.DataFrame, str]]:
    groups = table.groupby(column, sort=False)
    return [(str(name), rows, PALETTE[index % len(PALETTE)]) for index, (name, rows) in enumerate(groups)]


def snapshots(table: pd.DataFrame) -> Figure:
    figure, axes = panels(3, size=(3.2, 2.8))
    for panel, column in zip(axes, ("actors", "links", "giant_component"), strict=True):
        for kind, rows, colour in _coloured(table, "kind"):
            panel.plot(rows["snapshot"], rows[column], marker="o", markersize=3, color=colour, label=kind)
        panel.set(
            xlabel="Snapshot",
            title=column.replace("_", " ").capitalize(),
            ylim=(0, 1.08 * table[column].max()),
        )
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if table["kind"].nunique() > 1:
        axes[0].legend()
    return figure


def _on_log_scales(table: pd.DataFrame, x: str, x_label: str, y_label: str) -> Figure | None:
    if (table := table[table["value"] > 0]).empty:
        return None
    figure, (panel,) = panels(size=(5.0, 3.4))
    for name, rows, colour in _coloured(table, "quantity"):
        line_with_band(
            panel, rows[x], rows.assign(ci_low=rows["ci_low"].clip(rows["value"] / 10)), name, colour
        )
    log_axis(panel, "xy")
    if table["value"].max() < 10 * table["value"].min():
        panel.set_yscale("linear")
    panel.set(xlabel=x_label, ylabel=y_label)
    panel.legend()
    return figure


def distributions(table: pd.DataFrame) -> Figure | None:
    return _on_log_scales(table, "at_least", "Links or items", "Share of actors with at least as many")


def activity_by_degree(table: pd.DataFrame) -> Figure | None:
    return _on_log_scales(table, "level", "Out-degree", "Mean number of items")


def assortativity(table: pd.DataFrame) -> Figure | None:
    return _on_log_scales(table, "level", "The actor's own", "Mean over those it links to")


def link_classes(table: pd.DataFrame) -> Figure:
    figure, (overall, by_interval) = panels(2)
    pooled = table["interval"].astype(str) == "all"
    dots_with_intervals(overall, table[pooled], by="class")
    overall.set(xlabel="Share of new links", xlim=(0, 1), title="All intervals")
    for name, rows, colour in _coloured(table[~pooled], "class"):
        line_with_band(by_interval, rows["interval"].astype(int), rows, name, colour)
    by_interval.set(xlabel="Interval", ylabel="Share of new links", ylim=(0, 1))
    by_interval.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if not pooled.all():
        figure.legend(loc="outside right upper")
    return figure


def link_classes_finding(table: pd.DataFrame) -> str:
    shares = table[table["interval"] == "all"].set_index("class")["value"]
    verbs = {"reciprocated": "returned a tie", "closure": "closed a triangle"}
    parts = [f"{percent_text(shares[name])} {verb}" for name, verb in verbs.items() if name in shares]
    return f"Of the new links, {list_text(parts)}."


def _beside_null(table: pd.DataFrame, y_label: str) -> Figure:
    figure, axes = panels(table["kind"].nunique(), size=(3.6, 2.9))
    for panel, (kind, rows, _) in zip(axes, _coloured(table, "kind"), strict=True):
        for series, colour, dashes in (("observed", BLUE, "-"), ("null model", GREY, "--")):
            line = rows[rows["series"] == series]
            line_with_band(panel, line["distance"], line, series, colour, linestyle=dashes)
        panel.set(title=kind, xlabel="Social distance", ylabel=y_label, xticks=rows["distance"].unique())
        panel.set_ylim(bottom=0)
    axes[0].legend()
    return figure


def similarity_by_distance(table: pd.DataFrame) -> Figure:
    return _beside_null(table, "Mean cosine")


def place_by_distance(table: pd.DataFrame) -> Figure:
    return _beside_null(table, "Share of pairs")


def homophily(table: pd.DataFrame) -> Figure:
    groups = table[table["pairs"] != "new link less distance 2"].groupby(["kind", "measure"], sort=False)
    figure, axes = panels(len(groups), columns=2, size=(4.0, 2.0))
    for panel, ((kind, measure), rows) in zip(axes, groups, strict=True):
        dots_with_intervals(panel, rows, by="pairs")
        for baseline in rows.loc[rows["pairs"] == "distance 2", "value"]:
            panel.axvline(baseline, color=GREY, linestyle="--", linewidth=1)
        panel.set_title(f"{kind}: {'shared items' if measure == 'shared' else measure}")
        panel.locator_params(axis="x", nbins=5)
    return figure


def influence(table: pd.DataFrame) -> Figure | None:
    if (table := table[table["interval"] > 0]).empty:
        return None
    intervals = sorted(table["interval"].unique())
    shown = table[table["interval"].isin(intervals[:: -(-len(intervals) // MOST_COHORTS)])]
    figure, axes = panels(shown["kind"].nunique(), size=(4.2, 3.3))
    for panel, (kind, cohorts, _) in zip(axes, _coloured(shown, "kind"), strict=True):
        for interval, rows, colour in _coloured(cohorts, "interval"):
            linked, matched = (rows[rows["series"] == series] for series in ("linked", "matched"))
            start = int(interval)
            line_with_band(panel, linked["snapshot"], linked, f"linked from {start} to {start + 1}", colour)
            linking = linked[linked["snapshot"].between(start, start + 1)]
            panel.plot(linking["snapshot"], linking["value"], color=colour, linewidth=3.5)
            panel.plot(matched["snapshot"], matched["value"], color=colour, linestyle="--", linewidth=1)
        panel.set(title=kind, xlabel="Snapshot", ylabel="Mean cosine")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes[0].plot([], [], color=INK, linestyle="--", linewidth=1, label="matched, never linked")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right upper")
    return figure

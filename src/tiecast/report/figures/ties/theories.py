"""The four social theories, each beside shuffled labels."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tiecast.evaluation.wording import percent_text
from tiecast.report.figures.base import BLUE, GREY, INK, error_bars, panels

WORDS = {"^balanced ": "", "^OL ": "leader\n", "^OU ": "other\n", "OL$": "leader", "OU$": "other"}
ARROWS = str.maketrans("01", "↓↑", "code ")


def _bars(axes: Axes, rows: pd.DataFrame, title: str, label: str) -> None:
    places = np.arange(len(rows))
    shuffled = rows[["shuffled", "shuffled_low", "shuffled_high"]].set_axis(
        ["value", "ci_low", "ci_high"], axis=1
    )
    for offset, table, colour, name in (
        (-0.2, rows, BLUE, "Observed"),
        (0.2, shuffled, GREY, "Shuffled labels"),
    ):
        axes.bar(places + offset, table["value"], 0.38, color=colour, label=name)
        axes.errorbar(places + offset, table["value"], error_bars(table), fmt="none", color=INK, lw=0.8)
    names = rows["statistic"].replace(WORDS, regex=True)
    names = names.mask(names.str.startswith("code"), names.str.translate(ARROWS))
    if len(rows) < 6:
        names = names + [f"\nn = {cases:,}" for cases in rows["cases"]]
    axes.set_xticks(places, list(names))
    axes.set(title=title, ylabel=label, xlim=(-0.8, len(rows) - 0.2))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", visible=False)


def _figure(*parts: tuple[pd.DataFrame, str, str]) -> Figure:
    drawn = [part for part in parts if len(part[0])]
    figure, axes = panels(len(drawn), size=(4.4, 3.2))
    for each, part in zip(axes, drawn, strict=True):
        _bars(each, *part)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def balance(table: pd.DataFrame) -> Figure:
    overall = table["statistic"].str.startswith("balanced")
    return _figure(
        (table[overall], "Balanced triads", "Share of triads"),
        (table[~overall], "Triangles by their friendly sides", "Share of triangles"),
    )


def structural_holes(table: pd.DataFrame) -> Figure:
    return _figure((table, "Two strangers' ties with one actor", "Same type"))


def status(table: pd.DataFrame) -> Figure:
    coded = table["statistic"].str.startswith("code")
    return _figure(
        (table[~coded], "Triangles that agree with status", "Share of triangles"),
        (table[coded], "A→B, B→C, A→C (↑: the target is higher)", "Share of transitive triangles"),
    )


def two_step_flow(table: pd.DataFrame) -> Figure:
    by_role = table["statistic"].str.contains(" to ")
    return _figure(
        (table[~by_role], "A leader and an ordinary user", "Share of ranked ties"),
        (table[by_role], "Opinion leaders and others", "Share of ties that are positive"),
    )


def _finding(statistic: str, what: str, table: pd.DataFrame) -> str:
    rows = table[table["statistic"] == statistic]
    if rows.empty:
        return "Too few ties are labelled to tell."
    row = rows.iloc[0]
    clear = row["ci_low"] > row["shuffled"] or row["ci_high"] < row["shuffled"]
    return (
        f"{percent_text(row['value'])} of {what}, against {percent_text(row['shuffled'])} with the types shuffled"
        f"{'' if clear else ', which is no clear difference'}."
    )


balance_finding = partial(_finding, "balanced by type", "the labelled triangles are balanced")
holes_finding = partial(
    _finding, "with a spanner", "pairs of strangers have the same type of tie with a spanner"
)
status_finding = partial(_finding, "fit an order", "the labelled triangles fit an order of status")
flow_finding = partial(
    _finding, "leader is higher", "the ties that rank a leader and another put the leader higher"
)

"""How well closure is predicted, and why."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tiecast.evaluation.wording import figure_text, metric_name
from tiecast.report.figures.base import BLUE, GREY, INK, ORANGE, RED, Chart, dots_with_intervals, panels

METRICS = ("precision", "recall", "f1", "accuracy")
ON_WEIBO = {
    "SVM": (0.890, 0.844, 0.866, 0.882),
    "Logistic regression": (0.882, 0.913, 0.897, 0.885),
    "TriadFG": (0.901, 0.953, 0.926, 0.931),
}
CONTRIBUTION_METRICS = {"random split": "f1", "forward in time": "average_precision"}
OUTCOME_STYLES: dict[str, dict[str, Any]] = {
    "hit": {"color": BLUE, "linewidth": 2.5},
    "miss": {"color": RED, "linewidth": 2.5, "linestyle": "--"},
    "false alarm": {"color": ORANGE, "linewidth": 2, "linestyle": ":"},
    "rightly left open": {"color": GREY, "linewidth": 1, "linestyle": ":"},
}
ARROWS = {"from the middle": "-|>", "to the middle": "<|-", "mutual": "<|-|>"}


def _share_labels(all_axes: list[Axes]) -> None:
    for axes in all_axes[1:]:
        axes.tick_params(labelleft=False)


def draw_paper_results(metrics: pd.DataFrame) -> Figure | None:
    rows = metrics[(metrics["setting"] == "random split") & ~metrics["method"].str.contains("without")]
    if rows.empty:
        return None
    figure, all_axes = panels(4, columns=4, size=(2.3, 2.3))
    for column, (axes, metric) in enumerate(zip(all_axes, METRICS, strict=True)):
        shown = rows[rows["metric"] == metric]
        dots_with_intervals(axes, shown)
        published = [ON_WEIBO[name][column] if name in ON_WEIBO else np.nan for name in shown["method"]]
        axes.scatter(published, range(len(shown)), marker="x", color=INK, s=20, linewidths=1, zorder=4)
        axes.set(xlabel=metric_name(metric))
    _share_labels(all_axes)
    return figure


def draw_gain(gain: pd.DataFrame) -> Figure:
    settings = gain.groupby("setting", sort=False)
    figure, all_axes = panels(len(settings), size=(3, 1.9))
    ends = gain[["value", "ci_low", "ci_high"]]
    low, high = min(ends.min(axis=None), 0), max(ends.max(axis=None), 0)
    margin = 0.05 * (high - low) + 0.001
    methods = pd.Index(gain["method"].unique(), name="method")
    for axes, (setting, rows) in zip(all_axes, settings, strict=True):
        dots_with_intervals(axes, rows.set_index("method").reindex(methods).reset_index())
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set(title=setting, xlim=(low - margin, high + margin))
    figure.supxlabel("AUC, less that of logistic regression", size=9)
    _share_labels(all_axes)
    return figure


def draw_contribution(metrics: pd.DataFrame) -> Figure | None:
    wanted = metrics["metric"] == metrics["setting"].map(CONTRIBUTION_METRICS)
    rows = metrics[wanted & metrics["method"].str.startswith("TriadFG")]
    if rows["method"].nunique() < 2:
        return None
    settings = rows.groupby("setting", sort=False)
    figure, all_axes = panels(len(settings), size=(4.6, 2.4))
    for axes, (setting, shown) in zip(all_axes, settings, strict=True):
        dots_with_intervals(axes, shown)
        axes.locator_params("x", nbins=4)
        axes.set(title=setting, xlabel=metric_name(CONTRIBUTION_METRICS[setting]))
    return figure


def draw_case_study(triads: pd.DataFrame) -> Figure:
    methods = triads.groupby("method", sort=False)
    figure, all_axes = panels(len(methods), size=(3, 3.3))
    angles = np.linspace(0, 2 * np.pi, triads[["a", "c"]].max(axis=None) + 1, endpoint=False)
    points = np.column_stack([np.sin(angles), np.cos(angles)])
    for axes, (method, rows) in zip(all_axes, methods, strict=True):
        ties = dict(zip([*rows["a"], *rows["c"]], [*rows["a_tie"], *rows["c_tie"]], strict=True))
        for end, tie in ties.items():
            arrow = {
                "arrowstyle": ARROWS[tie],
                "color": "#C4C4C4",
                "shrinkA": 14,
                "shrinkB": 5,
                "linewidth": 0.7,
            }
            axes.annotate("", points[end], (0, 0), arrowprops=arrow, zorder=1).set_in_layout(False)
        for row in rows.itertuples():
            axes.plot(*points[[row.a, row.c]].T, **OUTCOME_STYLES[row.outcome])
        axes.scatter([0, *points[:, 0]], [0, *points[:, 1]], color=INK, s=24, zorder=3)
        right = rows["outcome"].isin(["hit", "rightly left open"]).sum()
        axes.set(
            title=f"{method}: {right} of {len(rows)} right",
            aspect="equal",
            xlim=(-1.1, 1.1),
            ylim=(-1.1, 1.1),
        )
        axes.set_axis_off()
    keys = [Line2D([], [], label=outcome, **style) for outcome, style in OUTCOME_STYLES.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return figure


def _paper_finding(metrics: pd.DataFrame) -> str:
    f1 = metrics.query("setting == 'random split' and metric == 'f1'").set_index("method")["value"]
    found = [f"{figure_text(f1[name])} for {name}" for name in ("TriadFG", "Shared pair") if name in f1]
    return (
        f"F1 is {' and '.join(found)}; the talk gives {ON_WEIBO['TriadFG'][2]} for TriadFG." if found else ""
    )


RESULT_FIGURES = [
    Chart(
        "paper_results",
        "metrics",
        draw_paper_results,
        "A balanced sample split at random, with the talk's figures on Weibo as crosses. Shared pair knows only "
        "whether another sampled triad has the same closing pair: what it scores is the protocol's leak.",
        slide="20: Results on the Weibo data",
        finding=_paper_finding,
    ),
    Chart(
        "gain",
        "gain",
        draw_gain,
        "The gain over logistic regression in each setting, with paired 95% intervals. The first two use a "
        "balanced sample, whose very shape gives labels away; only the gain forward in time is a forecast's.",
    ),
    Chart(
        "factor_contribution",
        "metrics",
        draw_contribution,
        "TriadFG without each group of factors in turn.",
        slide="21: Factor contribution analysis",
    ),
    Chart(
        "case_study",
        "case_study",
        draw_case_study,
        "Test triads of the random split around one middle actor. Each chord is a pair that would close a triad, "
        "drawn by how the method fared on it.",
        slide="29: Qualitative case study",
    ),
]

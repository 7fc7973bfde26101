"""Figures of the interactions study: old and new pairs apart, and the public benchmark."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tiecast.evaluation.findings import leading_rows
from tiecast.evaluation.wording import figure_text, list_text
from tiecast.report.figures.base import BLUE, GREY, INK, ORANGE, Chart, dots_with_intervals, panels
from tiecast.studies.base import SELECTED

QUESTIONS = {
    "old_average_precision": "Pairs in contact before",
    "new_average_precision": "First contacts",
    "fading_average_precision": "Regular ties that fall silent",
}
MEASURES = {
    "average_precision_random": "Average precision among random negatives",
    "average_precision_historical": "Average precision among earlier pairs",
    "mrr": "Mean reciprocal rank among all targets",
}
OURS = "tiecast"


def _by_question(metrics: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`SELECTED` first, and without the method that it only calibrates."""
    rows = leading_rows(metrics)
    rows = rows[rows["method"] != "Boosted trees + regression"]
    rows = rows.sort_values("method", key=lambda names: names != SELECTED, kind="stable")
    return {
        title: found for metric, title in QUESTIONS.items() if len(found := rows[rows["metric"] == metric])
    }


def draw_old_and_new(metrics: pd.DataFrame) -> Figure | None:
    if not (questions := _by_question(metrics)):
        return None
    figure, all_axes = panels(len(questions), size=(3.6, 2.0))
    for axes, (title, rows) in zip(all_axes, questions.items(), strict=True):
        dots_with_intervals(axes, rows)
        axes.set_yticklabels(rows["method"].replace(SELECTED, "The model"))
        axes.set(title=title, xlabel="Average precision")
        axes.set_xlim(left=0)
        axes.locator_params(axis="x", nbins=4)
    return figure


def _old_and_new_finding(metrics: pd.DataFrame) -> str:
    parts = []
    for title, rows in _by_question(metrics).items():
        ours, others = (rows["value"][(rows["method"] == SELECTED) == own] for own in (True, False))
        if len(ours) and len(others):
            best = f"the best other method {figure_text(others.max())}"
            parts.append(f"{figure_text(ours.iloc[0])} on {title.lower()} ({best})")
    return f"The model's average precision is {list_text(parts)}." if parts else ""


def draw_benchmark(table: pd.DataFrame) -> Figure:
    """A row of panels for each network."""
    networks = list(table.groupby("dataset", sort=False)) if "dataset" in table else [("", table)]
    figure, all_axes = panels(len(networks) * len(MEASURES), size=(3.7, 1.7))
    for place, axes in enumerate(all_axes):
        (network, rows), (measure, title) = networks[place // 3], list(MEASURES.items())[place % 3]
        rows = rows[rows["measure"] == measure].sort_values("value", ascending=False, kind="stable")
        places, ours = np.arange(len(rows)), rows["method"] == SELECTED
        axes.barh(
            places, rows["value"], 0.6, color=np.select([ours, rows["published"]], [BLUE, ORANGE], GREY)
        )
        axes.hlines(places, rows["ci_low"], rows["ci_high"], color=INK, linewidth=1.2)
        for row, value, end in zip(places, rows["value"], rows["ci_high"].fillna(rows["value"]), strict=True):
            axes.annotate(figure_text(value), (end, row), (4, 0), textcoords="offset points", va="center")
        axes.set_yticks(places, list(rows["method"].mask(ours, OURS)))
        axes.set(xlim=(0, 1.2), xticks=[0, 0.5, 1], ylim=(len(rows) - 0.5, -0.5))
        axes.set(title=title if place < 3 else "", ylabel="" if place % 3 else network)
        axes.grid(axis="y", visible=False)
    return figure


BENCHMARK_CAPTION = (
    "The next event, by the protocol of DyGLib and TGB: one model learns from the first 70% of the events and is "
    "tested on the last 15%. Blue is tiecast, grey is EdgeBank as measured here, and orange is quoted from its paper "
    "and was not rerun. A line on a bar is the 95% interval from ranking a sample of the test events."
)

FIGURES = [
    Chart(
        "old_and_new",
        "metrics",
        draw_old_and_new,
        "Each kind of pair is ranked by itself, with 95% intervals. Repeats are far easier to foresee than first "
        "contacts, on which a count of past contacts can do no better than chance.",
        main=True,
        finding=_old_and_new_finding,
    ),
    Chart("benchmark", "benchmark", draw_benchmark, BENCHMARK_CAPTION),
    Chart(
        "benchmarks",
        "benchmark",
        draw_benchmark,
        f"{BENCHMARK_CAPTION} The model was designed on the validation periods of collegemsg and wikipedia-edits. "
        "The count model's rank on collegemsg is among 1,000 sampled targets.",
        across_datasets=True,
    ),
]

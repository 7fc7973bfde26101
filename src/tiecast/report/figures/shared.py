"""The figures that every study has."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from tiecast.evaluation.findings import leading_rows
from tiecast.evaluation.wording import metric_name
from tiecast.report.figures.base import BLUE, GREY, Chart, dots_with_intervals, log_axis, panels

RARE = 0.02


def draw_comparison(metrics: pd.DataFrame, headline: str) -> Figure | None:
    rows = leading_rows(metrics)
    rows = rows[rows["metric"] == headline].sort_values("value", ascending=False, kind="stable")
    if rows.empty:
        return None
    figure, (axes,) = panels(size=(5.5, 1 + 0.25 * len(rows)))
    dots_with_intervals(axes, rows)
    axes.set(xlabel=metric_name(headline), title=f"{rows['protocol'].iloc[0]}: {rows['setting'].iloc[0]}")
    return figure


def draw_reliability(reliability: pd.DataFrame) -> Figure | None:
    rows = reliability[reliability["setting"] == reliability["setting"].iloc[-1]]
    figure, (axes,) = panels(size=(3.8, 3.5))
    axes.scatter(rows["predicted"], rows["observed"], color=BLUE, s=18, alpha=0.7, zorder=3)
    rare = rows["predicted"].max() < 0.5 and rows["predicted"].min() < RARE and (rows["observed"] > 0).all()
    rates = rows[["predicted", "observed"]].to_numpy()
    ends = [rates.min(), rates.max()]
    axes.plot(ends, ends, color=GREY, linestyle="--", linewidth=1)
    log_axis(axes, "xy" if rare else "")
    axes.set(xlabel="predicted probability", ylabel="observed rate")
    return figure


def shared_charts(headline: str) -> list[Chart]:
    return [
        Chart(
            "comparison",
            "metrics",
            partial(draw_comparison, headline=headline),
            "Each method on held-out data, with 95% intervals. Selected is the method that validation data "
            "picks, which stands behind the predictions.",
        ),
        Chart(
            "reliability",
            "reliability",
            draw_reliability,
            "Predicted probabilities against what happened on held-out data, a dot per bin and test. "
            "On the dashed line, a probability means what it says.",
        ),
    ]

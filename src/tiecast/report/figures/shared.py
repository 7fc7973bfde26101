"""The figures that every study with a model has."""

from functools import partial
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tiecast.evaluation.findings import Findings, leading_rows
from tiecast.evaluation.wording import (
    RULE_GLOSSES,
    figure_text,
    list_text,
    metric_name,
    number_text,
    percent_text,
)
from tiecast.report.figures.base import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Chart,
    dots_with_intervals,
    log_axis,
    panels,
)
from tiecast.studies.base import SELECTED

RARE = 0.02
MOST_REASONS = 8
SHARES = {
    "hit_rate_at_top": "Top-ranked triads that closed",
    "hit_rate_at_10": "Top-ten suggestions that came true",
    "accuracy": "Hidden cases given the right answer",
}
"""The metrics that read best as percentages."""


def _contenders(metrics: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """The scores of the model, the best simple rule and chance, each with a `name` and a `text`."""
    names = {SELECTED: "The model", findings.baseline: "Chance"}
    if rule := findings.best_simple_rule:
        names = {SELECTED: "", rule: f"Best simple rule:\n{fill(RULE_GLOSSES.get(rule, rule), 32)}"} | names
    rows = leading_rows(metrics)
    rows = rows[rows["metric"] == findings.plain_metric].set_index("method").reindex(list(names))
    text = percent_text if findings.plain_metric in SHARES else figure_text
    return rows.assign(name=list(names.values()), text=rows["value"].fillna(0).map(text)).dropna(
        subset="value"
    )


def draw_answer(metrics: pd.DataFrame, findings: Findings) -> Figure | None:
    if not findings.tested:
        return None
    rows, metric = _contenders(metrics, findings), findings.plain_metric
    figure, (axes,) = panels(size=(5.6, 0.8 + 0.55 * len(rows)))
    places, ends = np.arange(len(rows)), rows["ci_high"].fillna(rows["value"])
    colours = [{SELECTED: BLUE, findings.baseline: GREY}.get(method, ORANGE) for method in rows.index]
    axes.barh(places, rows["value"], 0.6, color=colours)
    axes.hlines(places, rows["ci_low"], ends, color=INK, linewidth=1.2)
    for place, end, text in zip(places, ends, rows["text"], strict=True):
        axes.annotate(text, (end, place), (5, 0), textcoords="offset points", va="center")
    axes.set_yticks(places, list(rows["name"]))
    axes.set(xlabel=SHARES.get(metric) or metric_name(metric), xlim=(0, 1.18 * ends.max() or 1))
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1, axes.get_xlim()[1])])
    if metric in SHARES:
        axes.xaxis.set_major_formatter(lambda share, _: percent_text(share))
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    return figure


def _answer_finding(metrics: pd.DataFrame, findings: Findings) -> str:
    ours, *others = _contenders(metrics, findings).itertuples()
    theirs = list_text(
        f"{row.text} {'by chance' if row.Index == findings.baseline else 'for the best simple rule'}"
        for row in others
    )
    measure = "" if findings.plain_metric in SHARES else f"{metric_name(findings.plain_metric)} "
    return f"The model got {measure}{ours.text}{f', against {theirs}' * bool(theirs)}."


def _ranked(metrics: pd.DataFrame, headline: str) -> pd.DataFrame:
    rows = leading_rows(metrics)
    return rows[rows["metric"] == headline].sort_values("value", ascending=False, kind="stable")


def draw_comparison(metrics: pd.DataFrame, headline: str) -> Figure | None:
    if (rows := _ranked(metrics, headline)).empty:
        return None
    figure, (axes,) = panels(size=(5.5, 1 + 0.25 * len(rows)))
    dots_with_intervals(axes, rows)
    axes.set(xlabel=metric_name(headline), title=f"{rows['protocol'].iloc[0]}: {rows['setting'].iloc[0]}")
    return figure


def _comparison_finding(metrics: pd.DataFrame, headline: str) -> str:
    best = _ranked(metrics, headline).iloc[0]
    return f"{best['method']} scored highest, with {metric_name(headline)} {figure_text(best['value'])}."


def _last_setting(reliability: pd.DataFrame) -> pd.DataFrame:
    return reliability[reliability["setting"] == reliability["setting"].iloc[-1]]


def draw_reliability(reliability: pd.DataFrame) -> Figure | None:
    rows = _last_setting(reliability)
    figure, (axes,) = panels(size=(3.8, 3.5))
    axes.scatter(rows["predicted"], rows["observed"], color=BLUE, s=18, alpha=0.7, zorder=3)
    rare = rows["predicted"].max() < 0.5 and rows["predicted"].min() < RARE and (rows["observed"] > 0).all()
    rates = rows[["predicted", "observed"]].to_numpy()
    ends = [rates.min(), rates.max()]
    axes.plot(ends, ends, color=GREY, linestyle="--", linewidth=1)
    log_axis(axes, "xy" if rare else "")
    axes.set(xlabel="predicted probability", ylabel="observed rate")
    return figure


def _reliability_finding(reliability: pd.DataFrame) -> str:
    rows = _last_setting(reliability)
    expected, observed = (number_text(rows["cases"] @ rows[rate]) for rate in ("predicted", "observed"))
    return f"Over the tests, the probabilities promised {expected} hits, and there were {observed}."


def draw_evidence(evidence: pd.DataFrame) -> Figure:
    rows = evidence.nlargest(MOST_REASONS, "contribution")
    figure, (axes,) = panels(size=(5.0, 0.8 + 0.28 * len(rows)))
    axes.barh(
        range(len(rows)),
        rows["contribution"],
        0.6,
        color=BLUE,
        tick_label=[fill(reason, 40) for reason in rows["reason"]],
    )
    axes.set(xlabel="Mean change in the log odds")
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    return figure


def _evidence_finding(evidence: pd.DataFrame) -> str:
    strongest = list_text(f"“{reason}”" for reason in evidence.nlargest(2, "contribution")["reason"])
    return f"The predictions rest most on {strongest}."


def shared_charts(findings: Findings) -> list[Chart]:
    return [
        Chart(
            "answer",
            "metrics",
            partial(draw_answer, findings=findings),
            "The scores come from held-out data, and the lines are 95% intervals.",
            main=True,
            finding=partial(_answer_finding, findings=findings),
        ),
        Chart(
            "comparison",
            "metrics",
            partial(draw_comparison, headline=findings.headline),
            "Each method on held-out data, with 95% intervals. Selected is whichever method validation data "
            "picks in each test.",
            finding=partial(_comparison_finding, headline=findings.headline),
        ),
        Chart(
            "evidence",
            "evidence",
            draw_evidence,
            "How far each reason moves a listed prediction, up or down. It shows what the model uses, not causes.",
            main=True,
            finding=_evidence_finding,
        ),
        Chart(
            "reliability",
            "reliability",
            draw_reliability,
            "Predicted probabilities against what happened on held-out data, a dot per bin and test. "
            "On the dashed line, a probability means what it says.",
            finding=_reliability_finding,
        ),
    ]

"""The tables that the report shows, with their cells as text."""

import pandas as pd

from tiecast.evaluation.findings import Findings
from tiecast.evaluation.wording import interval_text, metric_name, number_text, percent_text
from tiecast.studies.base import SELECTED

SHOWN_METRICS = 4
COLUMN_NAMES = {"node": "actor", "a": "source", "b": "through", "c": "target"}


def method_scores(findings: Findings) -> pd.DataFrame | None:
    """Methods by metric, the best on the headline first."""
    if (rows := findings.rows).empty:
        return None
    wanted = dict.fromkeys([findings.headline, findings.plain_metric, "auc", *rows["metric"]])
    metrics = [metric for metric in wanted if metric in set(rows["metric"]) - {"reach"}][:SHOWN_METRICS]
    ranked = rows[rows["metric"] == metrics[0]].sort_values("value", ascending=False, kind="stable")
    texts = rows.assign(text=list(map(interval_text, rows["value"], rows["ci_low"], rows["ci_high"])))
    table = texts.pivot(index="method", columns="metric", values="text").loc[ranked["method"], metrics]
    names = {SELECTED: f"{SELECTED} (the model)"}
    return table.rename(columns=metric_name, index=names).fillna("").reset_index()


def top_predictions(findings: Findings) -> tuple[str, pd.DataFrame | None]:
    """A heading and the rows of `highlights`, the one table with actors' ids that the report may show."""
    if (rows := findings.tables.get("highlights")) is None or rows.empty:
        return "", None
    heading = "The likeliest predictions"
    if "rank" in rows and (rare := findings.rare_class) is not None:
        heading = f"The likeliest to be “{rare['label']}”"
    rows = rows.drop(columns="rank", errors="ignore").assign(
        probability=rows["probability"].map(_chance_text)
    )
    return heading, rows.rename(columns=COLUMN_NAMES).fillna("")


def _chance_text(probability: float) -> str:
    return "over 99.9%" if probability > 0.999 else percent_text(probability)


def effect_rows(effects: pd.DataFrame) -> pd.DataFrame | None:
    if effects.empty:
        return None
    ratios = effects[["odds_ratio", "ci_low", "ci_high"]].map(number_text)
    shown = {
        "odds ratio": ratios["odds_ratio"],
        "95% interval": ratios["ci_low"] + " to " + ratios["ci_high"],
    }
    return effects[["outcome", "term"]].assign(**shown, unit=effects["unit"])

"""The tables that the report shows, with their cells as text."""

import re

import pandas as pd

from tiecast.evaluation.findings import Findings
from tiecast.evaluation.wording import interval_text, metric_name, number_text, percent_text
from tiecast.io.results import StoredTables
from tiecast.studies.base import SELECTED

SHOWN_PREDICTIONS = 10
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


def top_predictions(findings: Findings, tables: StoredTables) -> tuple[str, pd.DataFrame | None]:
    """A heading and the rows. Of two classes the rare one is of interest, though the common one is surer."""
    has_rows = [name for name in ("predictions", "candidates") if name in tables and tables.count_rows(name)]
    if not has_rows:
        return "", None
    if (rare := findings.rare_class) is not None and "candidates" in has_rows:
        rows, heading = tables["candidates"], f"The likeliest to be “{rare['label']}”"
        rows = rows[rows["label"] == rare["label"]] if "label" in rows else rows
        rows = rows.nlargest(SHOWN_PREDICTIONS, "probability")
    else:
        rows, heading = tables.likeliest(has_rows[0], SHOWN_PREDICTIONS), "The likeliest predictions"
    rows = rows.drop(columns="rank", errors="ignore").assign(
        probability=rows["probability"].map(_chance_text)
    )
    if "reason" in rows:
        rows["reason"] = [without_particulars(reason, findings.study) for reason in rows["reason"].fillna("")]
    return heading, rows.rename(columns=COLUMN_NAMES).fillna("")


def without_particulars(reason: str, study: str) -> str:
    """The report may say that an attribute or a pair's contacts counted, but not what they are."""
    reason = re.sub(r"[^; ][^;]*target[^;]*, the last [^;]+", "contacts from the target", reason)
    reason = re.sub(r"[^; ][^;]*, the last [^;]+", "earlier contacts", reason)
    reason = re.sub(r"\d[\d,]* contacts? (?=of the kind)", "contacts ", reason)
    reason = re.sub(r"the (source|target) (?:was )?last [^;]+", r"the \1's recent contacts", reason)
    if study == "behavior":
        return re.sub(r"(^|; )([^;]+?) is [^;]+", r"\1its \2", reason)
    return re.sub(r"(^|; )(?:(?:same|different) ([^;]+)|([^;]+) differs by [^;]+)", r"\1their \2\3", reason)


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

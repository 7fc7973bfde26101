"""What a study found, in plain sentences."""

import pandas as pd

from tiecast.evaluation.contract import SELECTED
from tiecast.evaluation.intervals import INTERVAL, paired_differences
from tiecast.report.wording import STUDY_WORDING, figure_text, interval_text, metric_name
from tiecast.runtime.tables import StoredTables

FEWEST_EVENTS = 10


def leading_rows(metrics: pd.DataFrame) -> pd.DataFrame:
    """The rows of the last strict setting in which `SELECTED` was tested, or else of the last there is."""
    for rows in (metrics[metrics["protocol"] == "strict"], metrics):
        if len(rows):
            selected = rows[rows["method"] == SELECTED]
            last = (selected if len(selected) else rows).iloc[-1]
            return rows[(rows["protocol"] == last["protocol"]) & (rows["setting"] == last["setting"])]
    return metrics


def finding(study: str, tables: StoredTables) -> str:
    """How well the thing is predicted, against which baseline, and whether that beats chance."""
    sentences = [_performance(STUDY_WORDING[study].predicted, tables), _provenance(tables)]
    if "transfer" in tables:
        sentences.append(_transfer(tables["transfer"], tables.facts["headline"]))
    if "pairs" in tables:
        scored = tables["pairs"]["probability"].notna()
        sentences.append(f"{study}/pairs.csv scores {scored.sum():,} of your {len(scored):,} pairs.")
    return " ".join(filter(None, sentences))


def _performance(subject: str, tables: StoredTables) -> str:
    headline, baseline = tables.facts["headline"], tables.facts["baseline"]
    rows = leading_rows(tables["metrics"])
    if not {SELECTED, baseline} <= set(rows.loc[rows["metric"] == headline, "method"]):
        return f"{subject} could not be tested against chance: too little data could be held out."
    ours, theirs = (rows[rows["method"] == name].set_index("metric") for name in (SELECTED, baseline))
    setting = rows[["protocol", "setting"]].head(1)
    if "auc" in ours.index:
        # Chance is exactly one half, where the baseline is one noisy draw.
        gain = ours.loc["auc", INTERVAL] - 0.5
    else:
        gains = paired_differences(tables["folds"], SELECTED, baseline).merge(setting)
        gain = gains.set_index("metric").loc[headline, INTERVAL]
    if tables["calibration"].merge(setting)["rarer_outcomes"].sum() < FEWEST_EVENTS:
        verdict = "had too few test cases to compare with chance"
    elif gain["ci_low"] > 0:
        verdict = "can be predicted better than chance"
    elif gain["value"] > 0:
        verdict = "are not clearly predicted better than chance"
    else:
        verdict = "are predicted no better than chance"
    metrics = [metric for metric in dict.fromkeys(["auc", headline]) if metric in ours.index]
    scores = (f"{metric_name(metric)} {interval_text(*ours.loc[metric, INTERVAL])}" for metric in metrics)
    chance = (figure_text(theirs.loc[metric, "value"]) for metric in metrics)
    return (
        f"{subject} {verdict}: {' and '.join(scores)}, against {' and '.join(chance)} for the {baseline} "
        f"baseline ({setting['setting'].item()})."
    )


def _provenance(tables: StoredTables) -> str:
    if not tables.count_rows("predictions"):
        return "Nothing is left to predict."
    return f"The predictions come from the method “{tables['selection'].query('chosen')['method'].iloc[0]}”."


def _transfer(gains: pd.DataFrame, headline: str) -> str:
    rows = gains[
        (gains["protocol"] == "strict") & (gains["metric"] == headline) & (gains["method"] == "TranFG")
    ]
    if rows.empty:
        return ""
    row = rows.iloc[-1]
    return (
        f"Transfer changes the factor graph's {metric_name(headline)} by {interval_text(*row[INTERVAL])} "
        f"({row['setting']})."
    )

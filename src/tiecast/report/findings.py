"""What a study found, in plain sentences."""

import pandas as pd

from tiecast.evaluation.contract import SELECTED
from tiecast.evaluation.intervals import paired_differences
from tiecast.report.wording import STUDY_WORDING, figure_text, interval_text, metric_name
from tiecast.runtime.tables import StoredTables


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
    headline, baseline = tables.facts["headline"], tables.facts["baseline"]
    rows = leading_rows(tables["metrics"])
    subject = STUDY_WORDING[study].predicted
    if not {SELECTED, baseline} <= set(rows.loc[rows["metric"] == headline, "method"]):
        return f"{subject} could not be tested against chance: too little data could be held out."
    ours, theirs = (rows[rows["method"] == name].set_index("metric") for name in (SELECTED, baseline))
    # Average precision swings with each interval's base rate, so AUC tells chance apart where there is one.
    decisive = "auc" if "auc" in ours.index else headline
    gains = paired_differences(tables["folds"], SELECTED, baseline)
    gain = gains.merge(ours.loc[[decisive], ["protocol", "setting"]].reset_index()).iloc[0]
    if gain["ci_low"] > 0:
        verdict = "can be predicted better than chance"
    elif gain["value"] > 0:
        verdict = "are not clearly predicted better than chance"
    else:
        verdict = "are predicted no better than chance"
    metrics = list(dict.fromkeys([decisive, headline]))
    scores = (
        f"{metric_name(m)} {interval_text(*ours.loc[m, ['value', 'ci_low', 'ci_high']])}" for m in metrics
    )
    chance = (figure_text(theirs.loc[metric, "value"]) for metric in metrics)
    chosen = tables["selection"].query("chosen")["method"].iloc[0]
    return (
        f"{subject} {verdict}: {' and '.join(scores)}, against {' and '.join(chance)} for the {baseline} "
        f"baseline ({gain['setting']}). The predictions come from the method “{chosen}”."
    )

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
    rows = rows[rows["metric"] == headline].set_index("method")
    subject = STUDY_WORDING[study].predicted
    if SELECTED not in rows.index or baseline not in rows.index:
        return f"{subject} could not be tested against chance: too little data could be held out."
    ours = rows.loc[SELECTED]
    gains = paired_differences(tables["folds"], SELECTED, baseline)
    gain = gains.merge(rows.loc[[SELECTED], ["protocol", "setting", "metric"]]).iloc[0]
    if gain["ci_low"] > 0:
        verdict = "can be predicted better than chance"
    elif gain["value"] > 0:
        verdict = "are not clearly predicted better than chance on this much data"
    else:
        verdict = "are predicted no better than chance"
    chosen = tables["selection"].query("chosen")["method"].iloc[0]
    return (
        f"{subject} {verdict}: {metric_name(headline)} {interval_text(*ours[['value', 'ci_low', 'ci_high']])}, "
        f"against {figure_text(rows.loc[baseline, 'value'])} for the {baseline} baseline ({ours['setting']}). "
        f"The predictions come from {chosen}."
    )

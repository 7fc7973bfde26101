"""Our curves of F1 against the labelled share, beside the published ones."""

import pandas as pd

from tiecast.config.behavior import BehaviorSettings
from tiecast.config.paths import workflow_root
from tiecast.evaluation.contract import Tables, labelled_setting
from tiecast.evaluation.intervals import INTERVAL

KEYS = ["method", "metric", "labelled_percent"]


def curve_tables(metrics: pd.DataFrame, settings: BehaviorSettings) -> Tables:
    """`f1_curves` and, where a published curve applies, `against_published`: ours less theirs."""
    percents = {labelled_setting(share): round(100 * share, 6) for share in settings.shares}
    ours = metrics.assign(labelled_percent=metrics["setting"].map(percents), source="measured")
    ours = ours[["source", "protocol", *KEYS, *INTERVAL]]
    if settings.published is None:
        return {"f1_curves": ours} if len(percents) > 1 else {}
    theirs = pd.read_csv(workflow_root() / "config" / "published-node-labels.csv")
    theirs = theirs[theirs["dataset"] == settings.published].astype({"labelled_percent": float})
    theirs = theirs[KEYS].assign(published=(theirs["value"] / 100).round(4))
    both = ours[ours["protocol"] == "paper"].merge(theirs, on=KEYS)
    both[INTERVAL] = both[INTERVAL].sub(both["published"], axis=0)
    quoted = theirs.assign(
        source="published", protocol="paper", **dict.fromkeys(INTERVAL, theirs["published"])
    )
    return {
        "f1_curves": pd.concat([ours, quoted[ours.columns]], ignore_index=True),
        "against_published": both[[*KEYS, "published", *INTERVAL]],
    }

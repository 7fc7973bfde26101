"""Curves and feature importance: measured on each split, then averaged."""

import numpy as np
import pandas as pd

from tiecast.evaluation.contract import Split, Tables
from tiecast.evaluation.intervals import bounded, mean_intervals
from tiecast.models.metrics import Ranking
from tiecast.studies.links.features import stacked
from tiecast.studies.links.learner import FittedLearner
from tiecast.studies.links.strict import RankingSplit

RECALLS = np.array([0.01, 0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.98, 1.0])
KEYS = {"curves": ["curve", "recall"], "importance": ["feature"]}


def curves(split: Split, scores: np.ndarray) -> pd.DataFrame:
    """Precision and the false positive rate at fixed recalls, as far as the candidates reach."""
    ranking, missed = (
        split.ranking(scores) if isinstance(split, RankingSplit) else (Ranking.of(split.truth, scores), 0.0)
    )
    hits, false_alarms = np.append(0, ranking.hits), np.append(0, ranking.false_alarms)
    needed = RECALLS * (hits[-1] + missed)
    recalls, needed = RECALLS[needed <= hits[-1]], needed[needed <= hits[-1]]
    # Within a run of tied scores, hits and false alarms grow in step.
    after = np.searchsorted(hits, needed)
    part = (needed - hits[after - 1]) / (hits[after] - hits[after - 1])
    wasted = false_alarms[after - 1] + part * (false_alarms[after] - false_alarms[after - 1])
    values = {"precision": needed / (needed + wasted), "false_positive_rate": wasted / false_alarms[-1]}
    return pd.DataFrame({"recall": recalls, **values}).melt("recall", var_name="curve")


def importance(split: Split, model: FittedLearner) -> pd.DataFrame:
    """How much AUC falls when one feature is shuffled among the tested pairs."""
    rows = stacked(split.queries.columns(model.groups), model.names, 0, len(split.truth))
    order = np.random.default_rng(split.repeat).permutation(len(rows))
    versions = np.repeat(rows[None], len(model.names) + 1, axis=0)
    for feature in range(len(model.names)):
        versions[feature + 1, :, feature] = rows[order, feature]
    scores = model.predict(versions.reshape(-1, rows.shape[1])).reshape(len(versions), -1)
    auc = np.array([Ranking.of(split.truth, version).metrics()["auc"] for version in scores])
    return pd.DataFrame({"feature": model.names, "value": auc[0] - auc[1:]})


def averaged(tables: Tables) -> Tables:
    """The mean over splits. What only one split measured has no width."""
    means = {}
    for name in KEYS.keys() & tables.keys():
        table = mean_intervals(tables[name], ["method", "protocol", "setting", *KEYS[name]])
        means[name] = bounded(table) if name == "curves" else bounded(table, None, None)
    return dict(sorted(means.items()))

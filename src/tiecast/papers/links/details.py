"""Curves and the importance of features: measured on each split and its resamples, then averaged."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tiecast.config.run import CASES_AT_ONCE
from tiecast.evaluation.intervals import Z, bounded, interval
from tiecast.models.base import Examples
from tiecast.models.metrics import Ranking, Weights, ranking_metrics, share
from tiecast.models.pair_model import PairModel
from tiecast.models.pair_reasons import reasons_of
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.base import Split, Tables

RECALLS = np.array([0.01, 0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.98, 1.0])
KEYS = {"curves": ["curve", "recall"], "importance": ["feature"]}
SHUFFLED_PAIRS = 20_000
VERSION = "version_"


def _versions(keys: Mapping[str, object], values: np.ndarray) -> pd.DataFrame:
    """A column for the test itself, and one for each resample."""
    return pd.concat([pd.DataFrame(keys), pd.DataFrame(values).add_prefix(VERSION)], axis=1)


def curves(split: Split[Network], scores: np.ndarray, seed: int) -> pd.DataFrame:
    """Precision and the false positive rate at fixed recalls, as far as the candidates reach."""
    weights = Weights.of(split.examples, seed)
    ranking = Ranking.of(split.examples.answers, scores, weights)
    links = ranking.hits[-1] + (weights.like(split.unreached).total() if split.unreached else 0)
    recalls = RECALLS[RECALLS * links[0] <= ranking.hits[-1, 0] * (1 + 1e-9)]
    needed = np.minimum(np.outer(recalls, links), ranking.hits[-1])
    hits, false_alarms = (np.pad(totals, ((1, 0), (0, 0))) for totals in (ranking.hits, ranking.false_alarms))
    after = np.array([(hits < row).sum(axis=0) for row in needed], int).reshape(needed.shape).clip(1)
    (hits_before, hits_after), (before, later) = (
        [np.take_along_axis(totals, after + step, axis=0) for step in (-1, 0)]
        for totals in (hits, false_alarms)
    )
    # Within a run of tied scores, hits and false alarms grow in step.
    wasted = before + share(needed - hits_before, hits_after - hits_before) * (later - before)
    keys = {
        "curve": np.repeat(["precision", "false_positive_rate"], len(recalls)),
        "recall": np.tile(recalls, 2),
    }
    return _versions(keys, np.concatenate([share(needed, needed + wasted), wasted / false_alarms[-1]]))


def importance(split: Split[Network], model: PairModel, seed: int) -> pd.DataFrame:
    """How much AUC falls when the features of one reason are shuffled together among the tested pairs."""
    assert model.blend is not None
    truth, rng = split.examples.answers, derive_rng(seed, "importance", split.repeat)
    others = np.flatnonzero(rng.random(len(truth)) < SHUFFLED_PAIRS / len(truth))
    rows = np.union1d(others, np.flatnonzero(truth))
    asked, weights = split.examples.asked.take(rows), Weights.of(split.examples, seed).take(rows)
    # A larger test was scored in blocks, and its features are gone.
    columns = model.columns(split.visible, asked if len(truth) <= CASES_AT_ONCE else Examples(asked.actors))
    donors = np.searchsorted(rows, rng.choice(others, len(rows)))
    reasons = pd.Series(list(columns)).groupby(list(map(reasons_of(split.visible), columns)), sort=False)
    versions = [columns, *(columns | {name: columns[name][donors] for name in names} for _, names in reasons)]
    auc = np.array(
        [ranking_metrics(truth[rows], model.blend.margins(each), weights)["auc"] for each in versions]
    )
    return _versions({"feature": [reason for reason, _ in reasons]}, auc[0] - auc[1:])


def averaged(tables: Tables) -> Tables:
    """The mean over splits, with the interval that the spread of the resamples' means gives."""
    means = {}
    for name in sorted(KEYS.keys() & tables.keys()):
        keys, versions = (
            ["method", "protocol", "setting", *KEYS[name]],
            tables[name].filter(like=VERSION).columns,
        )
        groups = tables[name].groupby(keys, sort=False)
        mean = groups[list(versions)].mean()
        estimate = interval(mean.iloc[:, 0], Z * mean.iloc[:, 1:].std(axis=1))
        table = mean.index.to_frame(index=False).assign(**estimate, count=groups.size().to_numpy())
        means[name] = bounded(table) if name == "curves" else table
    return means

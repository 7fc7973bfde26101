"""95% intervals, each as the columns `value`, `ci_low` and `ci_high`.

Every interval of a method's score, and of a difference between methods, comes from the resamples in `folds`.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

Z = 1.959964
INTERVAL = ["value", "ci_low", "ci_high"]
METRIC_KEYS = ["method", "protocol", "setting", "metric"]


def interval(value: ArrayLike, margin: ArrayLike) -> dict[str, np.ndarray]:
    centre = np.asarray(value, dtype=float)
    return {"value": centre, "ci_low": centre - np.asarray(margin), "ci_high": centre + np.asarray(margin)}


def mean_intervals(table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Student's interval for the mean of `value` in each group, with its `count`; none for a group of one.

    The values must be independent, as those of different actors are. Overlapping splits are not.
    """
    groups = table.groupby(list(keys), sort=False)["value"].agg(["mean", "sem", "count"]).reset_index()
    margin = stdtrit(groups["count"] - 1, 0.975) * groups["sem"]
    return groups[list(keys)].assign(**interval(groups["mean"], margin), count=groups["count"])


def bounded(table: pd.DataFrame, low: float | None = 0, high: float | None = 1) -> pd.DataFrame:
    """For drawing: intervals end where the quantity does, and a missing one has no width."""
    ends = {end: table[end].fillna(table["value"]).clip(low, high) for end in INTERVAL[1:]}
    return table.assign(**ends)


def wilson_interval(successes: ArrayLike, trials: ArrayLike) -> dict[str, np.ndarray]:
    """The interval of a rate among independent trials, of which there must be some."""
    count = np.asarray(trials, dtype=float)
    rate = np.asarray(successes) / count
    centre = (rate + Z**2 / (2 * count)) / (1 + Z**2 / count)
    margin = Z * np.sqrt(rate * (1 - rate) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    low, high = np.clip(centre - margin, 0, rate), np.clip(centre + margin, rate, 1)
    return {"value": rate, "ci_low": low, "ci_high": high}


def _spreads(folds: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Each group's mean `value` over its splits, and its resamples' `centre` and `margin`."""
    means = folds[folds["resample"] == 0].groupby(list(keys), sort=False)["value"].mean()
    resampled = folds[folds["resample"] > 0].groupby(list(keys))["value"].agg(["mean", "std", "count"])
    margin = stdtrit(resampled["count"].astype(float) - 1, 0.975) * resampled["std"]
    return means.to_frame().assign(centre=resampled["mean"], margin=margin).reset_index()


def metric_intervals(folds: pd.DataFrame, keys: Sequence[str] = METRIC_KEYS) -> pd.DataFrame:
    """Each metric's mean over its splits, with Wilson's interval for as many trials as vary like its resamples.

    That form stays between 0 and 1, and leans away from the nearer end as a rate's uncertainty does.
    """
    table = _spreads(folds, keys)
    centre, margin = table.pop("centre").clip(1e-12, 1 - 1e-12), table.pop("margin").clip(lower=1e-12)
    trials = centre * (1 - centre) * (Z / margin) ** 2
    return table.assign(**wilson_interval(table["value"].clip(0, 1) * trials, trials))


def paired_differences(folds: pd.DataFrame, method: str, other: str) -> pd.DataFrame:
    """`method` less `other` on the splits that both ran, by protocol, setting and metric."""
    keys = METRIC_KEYS[1:]
    ours, theirs = (folds[folds["method"] == name] for name in (method, other))
    both = ours.merge(theirs, on=[*keys, "repeat", "resample"], suffixes=("", "_other"))
    table = _spreads(both.assign(value=both["value"] - both["value_other"]), keys)
    return table[keys].assign(**interval(table["value"], table["margin"]))


def comparisons(folds: pd.DataFrame, method: str) -> pd.DataFrame:
    """The `paired_differences` of `method` from each other one, which the column `against` names."""
    others = [name for name in folds["method"].unique() if name != method]
    parts = [paired_differences(folds, method, other).assign(against=other) for other in others or [method]]
    return pd.concat(parts, ignore_index=True)[["against", *METRIC_KEYS[1:], *INTERVAL]]


def paired_gains(folds: pd.DataFrame, methods: Sequence[str], over: str) -> pd.DataFrame:
    """The `paired_differences` of each of `methods`, which the column `method` names."""
    gains = [paired_differences(folds, method, over).assign(method=method) for method in methods]
    return pd.concat(gains, ignore_index=True) if gains else pd.DataFrame()

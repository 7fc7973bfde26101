"""The table `folds`, from which every interval of a metric is made."""

from collections import defaultdict

import numpy as np
import pandas as pd

from tiecast.models.metrics import Metrics
from tiecast.studies.base import Split

COLUMNS = ["method", "protocol", "setting", "repeat", "resample", "metric", "value", "split"]
POOLED = -1
"""The `repeat` of a resample's row, which is the mean over a setting's splits."""


class Folds:
    """Gathers each metric on each split (`resample` 0), and its mean over a setting's splits in each resample."""

    def __init__(self) -> None:
        self._rows: list[tuple[object, ...]] = []
        self._values: dict[tuple[str, str, str, str], dict[int, np.ndarray]] = defaultdict(dict)
        self._cases: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def add(self, method: str, split: Split, order: int, metrics: Metrics) -> None:
        """`order` is the split's place among all splits."""
        if split.trained is not None and split.examples.groups is not None and order not in self._cases:
            self._cases[order] = np.unique(split.examples.groups), np.unique(split.trained)
        for metric, values in metrics.items():
            self._rows.append(
                (method, split.protocol, split.setting, split.repeat, 0, metric, values[0], order)
            )
            self._values[method, split.protocol, split.setting, metric][order] = values

    def table(self) -> pd.DataFrame:
        rows, effects = list(self._rows), {}
        for (method, protocol, setting, metric), by_split in self._values.items():
            orders = tuple(by_split)
            if orders not in effects:
                effects[orders] = design_effect(
                    [self._cases[order] for order in orders if order in self._cases]
                )
            means = np.mean(list(by_split.values()), axis=0)
            if len(means) > 1:
                centre = means[1:].mean()
                widened = centre + np.sqrt(effects[orders]) * (means[1:] - centre)
                rows += [
                    (method, protocol, setting, POOLED, number, metric, value, orders[-1])
                    for number, value in enumerate(widened.tolist(), 1)
                ]
        return pd.DataFrame(rows, columns=COLUMNS).astype({"value": float})


def design_effect(splits: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """How much more a mean over these (tested, trained) cases can vary than resampling the tested ones shows.

    If two similar cases share a label by luck, each is predicted from the other. One split counts that luck once.
    Splits that swap their roles count it twice, as if it were new evidence. The effect is 1 plus the share of
    such swapped pairs, so it is 1 for a single split and 2 for a full cross-validation.
    """
    if len(splits) < 2:
        return 1.0
    cases = np.unique(np.concatenate([part for split in splits for part in split]))
    tested, trained = (np.array([np.isin(cases, split[side]) for split in splits], float) for side in (0, 1))
    crossed = tested @ trained.T
    return float(
        1 + np.sum(crossed * crossed.T) / max(np.sum((tested @ tested.T) * (trained @ trained.T)), 1)
    )

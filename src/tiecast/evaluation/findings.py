"""What a study's tables show: whether its model beats chance, on which metric, and beside which simple rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from tiecast.evaluation.intervals import INTERVAL
from tiecast.runtime.cache import per_object
from tiecast.studies.base import SELECTED

FEWEST_EVENTS = 10
RARE_SHARE = 0.25
"""With fewer members than this, a class is described by precision and recall, since accuracy would flatter."""
HIT_RATES = ("hit_rate_at_10", "hit_rate_at_top")


def leading_rows(metrics: pd.DataFrame) -> pd.DataFrame:
    """The rows of the last strict setting in which `SELECTED` was tested, or else of the last there is."""
    for rows in (metrics[metrics["protocol"] == "strict"], metrics):
        if len(rows):
            selected = rows[rows["method"] == SELECTED]
            last = (selected if len(selected) else rows).iloc[-1]
            return rows[(rows["protocol"] == last["protocol"]) & (rows["setting"] == last["setting"])]
    return metrics


@dataclass(frozen=True, eq=False)
class Findings:
    """A study's tables, with the names of its `headline` metric, its chance `baseline` and its `simple_rules`.

    Attributes:
        horizon: how far ahead the study looks, in words, if it does.
    """

    study: str
    tables: Mapping[str, pd.DataFrame]
    headline: str
    baseline: str
    simple_rules: tuple[str, ...] = ()
    horizon: str | None = None

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The metrics of the test that the findings describe."""
        return leading_rows(self.tables["metrics"])

    @per_object
    def in_leading_setting(self, name: str) -> pd.DataFrame:
        return self.tables[name].merge(self.rows[["protocol", "setting"]].head(1))

    @per_object
    def scores(self, method: str) -> pd.DataFrame:
        """A value and its interval, by metric."""
        return self.rows[self.rows["method"] == method].set_index("metric")[INTERVAL]

    @cached_property
    def ours(self) -> pd.DataFrame:
        return self.scores(SELECTED)

    def gain_over(self, method: str, metric: str) -> pd.Series:
        """NaN where the two were not compared."""
        if "comparisons" not in self.tables:
            return pd.Series(index=INTERVAL, dtype=float)
        rows = self.in_leading_setting("comparisons")
        return rows[(rows["against"] == method) & (rows["metric"] == metric)][INTERVAL].mean()

    @property
    def tested(self) -> bool:
        return all(self.headline in self.scores(method).index for method in (SELECTED, self.baseline))

    @property
    def enough_events(self) -> bool:
        return self.in_leading_setting("calibration")["rarer_outcomes"].sum() >= FEWEST_EVENTS

    @property
    def gain_over_chance(self) -> pd.Series:
        """In AUC if the study has it, because chance is then exactly one half and not one noisy draw."""
        if "auc" in self.ours.index:
            return self.ours.loc["auc"] - 0.5
        return self.gain_over(self.baseline, self.headline)

    @property
    def beats_chance(self) -> bool:
        """Whether the whole 95% interval of `SELECTED` lies above chance, on a test with enough cases."""
        return bool(self.tested and self.enough_events and self.gain_over_chance["ci_low"] > 0)

    @cached_property
    def rare_class(self) -> pd.Series | None:
        """Its `label` and `share`, if there are two classes and one is rare."""
        if "focus" not in self.tables or "precision" not in self.ours.index:
            return None
        return next((row for _, row in self.tables["focus"].iterrows() if row["share"] < RARE_SHARE), None)

    @cached_property
    def plain_metric(self) -> str:
        """The metric that a user can read most easily, on which the model is set against the simple rules."""
        plain = [*HIT_RATES] if self.rare_class is not None else [*HIT_RATES, "accuracy"]
        return next((metric for metric in plain if metric in self.ours.index), self.headline)

    @cached_property
    def best_simple_rule(self) -> str | None:
        rows = self.rows[self.rows["metric"] == self.plain_metric]
        rules = rows[rows["method"].isin(self.simple_rules) & (rows["method"] != self.baseline)]
        return rules.loc[rules["value"].idxmax(), "method"] if len(rules) else None

    @property
    def chosen(self) -> str | None:
        """The method behind the predictions."""
        return (
            self.tables["selection"].query("chosen")["method"].iloc[0] if "selection" in self.tables else None
        )

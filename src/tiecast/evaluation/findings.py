"""What a study found, in plain sentences."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from tiecast.evaluation.intervals import INTERVAL
from tiecast.evaluation.wording import figure_text, interval_text, metric_name
from tiecast.studies.base import SELECTED

FEWEST_EVENTS = 10
SUBJECTS = {
    "behavior": "Actors' labels",
    "ties": "The types of ties",
    "links": "New links",
    "closure": "The triads that close",
    "interactions": "The next contacts",
}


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
    """A study's tables, with the names of its `headline` metric, its chance `baseline` and its `simple_rules`."""

    study: str
    tables: Mapping[str, pd.DataFrame]
    headline: str
    baseline: str
    simple_rules: tuple[str, ...] = ()

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return leading_rows(self.tables["metrics"])

    def _scores(self, method: str) -> pd.DataFrame:
        return self._rows[self._rows["method"] == method].set_index("metric")[INTERVAL]

    def _in_leading_setting(self, name: str) -> pd.DataFrame:
        return self.tables[name].merge(self._rows[["protocol", "setting"]].head(1))

    def _gain_over(self, method: str) -> pd.Series:
        rows = self._in_leading_setting("comparisons")
        return rows[(rows["against"] == method) & (rows["metric"] == self.headline)].iloc[0][INTERVAL]

    @property
    def _tested(self) -> bool:
        return all(self.headline in self._scores(method).index for method in (SELECTED, self.baseline))

    @property
    def _enough_events(self) -> bool:
        return self._in_leading_setting("calibration")["rarer_outcomes"].sum() >= FEWEST_EVENTS

    @property
    def _gain_over_chance(self) -> pd.Series:
        """In AUC where there is one: chance is then exactly one half, where the baseline is one noisy draw."""
        ours = self._scores(SELECTED)
        return ours.loc["auc"] - 0.5 if "auc" in ours.index else self._gain_over(self.baseline)

    @property
    def beats_chance(self) -> bool:
        """Whether the whole 95% interval of `SELECTED` lies above chance, on a test with enough cases."""
        return bool(self._tested and self._enough_events and self._gain_over_chance["ci_low"] > 0)

    @property
    def best_simple_rule(self) -> str | None:
        rules = self._rows[
            self._rows["method"].isin(self.simple_rules) & (self._rows["metric"] == self.headline)
        ]
        return rules.loc[rules["value"].idxmax(), "method"] if len(rules) else None

    @property
    def summary(self) -> str:
        """How well the thing is predicted, whether that beats chance, and how it compares with a simple rule."""
        if not self._tested:
            return f"{SUBJECTS[self.study]} could not be tested against chance: too little data could be held out."
        return " ".join(filter(None, [self._performance(), self._against_rule(), self._provenance()]))

    def _performance(self) -> str:
        if not self._enough_events:
            verdict = "had too few test cases to compare with chance"
        elif self.beats_chance:
            verdict = "can be predicted better than chance"
        elif self._gain_over_chance["value"] > 0:
            verdict = "are not clearly predicted better than chance"
        else:
            verdict = "are predicted no better than chance"
        ours, theirs = self._scores(SELECTED), self._scores(self.baseline)
        metrics = [metric for metric in dict.fromkeys(["auc", self.headline]) if metric in ours.index]
        scores = (f"{metric_name(metric)} {interval_text(*ours.loc[metric])}" for metric in metrics)
        chance = (figure_text(theirs.loc[metric, "value"]) for metric in metrics)
        return (
            f"{SUBJECTS[self.study]} {verdict}: {' and '.join(scores)}, against {' and '.join(chance)} for the "
            f"{self.baseline} baseline ({self._rows['setting'].iloc[0]})."
        )

    def _against_rule(self) -> str:
        if (rule := self.best_simple_rule) is None:
            return ""
        gain, score = self._gain_over(rule), figure_text(self._scores(rule).loc[self.headline, "value"])
        verdict = (
            "lower" if gain["ci_low"] > 0 else "higher" if gain["ci_high"] < 0 else "not clearly different"
        )
        return f"The best simple rule, {rule}, has {metric_name(self.headline)} {score}, which is {verdict}."

    def _provenance(self) -> str:
        if "selection" not in self.tables:
            return ""
        return f"The predictions come from the method “{self.tables['selection'].query('chosen')['method'].iloc[0]}”."

"""What a study found, in the sentences that the report, the terminal and `result.summary` all use."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from tiecast.evaluation.intervals import INTERVAL
from tiecast.evaluation.wording import (
    figure_text,
    interval_text,
    list_text,
    metric_name,
    number_text,
    percent_text,
    rule_name,
)
from tiecast.io.results import StoredTables
from tiecast.studies.base import SELECTED

FEWEST_EVENTS = 10
RARE_SHARE = 0.25
"""With fewer members than this, a class is described by precision and recall, since accuracy would flatter."""
HIT_RATES = {
    "hit_rate_at_10": "the ten suggestions for each actor",
    "hit_rate_at_top": "the 1% of open triads that the model ranked highest",
}
MOST_OMISSIONS = 6
SUBJECTS = {
    "behavior": "Actors' labels",
    "ties": "The types of ties",
    "links": "New links",
    "closure": "The triads that close",
    "interactions": "The next contacts",
}
OUT_OF_REACH = {
    "links": ("new links", "newcomers, and pairs that it does not rank"),
    "closure": ("new links", "those that closed no open triad"),
    "interactions": ("contacts", "newcomers, and pairs that it does not rank"),
}
"""By study: its outcomes, and those that no model of it can list."""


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

    def in_leading_setting(self, name: str) -> pd.DataFrame:
        return self.tables[name].merge(self.rows[["protocol", "setting"]].head(1))

    def _scores(self, method: str) -> pd.DataFrame:
        return self.rows[self.rows["method"] == method].set_index("metric")[INTERVAL]

    @cached_property
    def _ours(self) -> pd.DataFrame:
        return self._scores(SELECTED)

    def _gain_over(self, method: str, metric: str) -> pd.Series:
        """NaN where the two were not compared."""
        if "comparisons" not in self.tables:
            return pd.Series(index=INTERVAL, dtype=float)
        rows = self.in_leading_setting("comparisons")
        return rows[(rows["against"] == method) & (rows["metric"] == metric)][INTERVAL].mean()

    @property
    def tested(self) -> bool:
        return all(self.headline in self._scores(method).index for method in (SELECTED, self.baseline))

    @property
    def _enough_events(self) -> bool:
        return self.in_leading_setting("calibration")["rarer_outcomes"].sum() >= FEWEST_EVENTS

    @property
    def _gain_over_chance(self) -> pd.Series:
        """In AUC where there is one: chance is then exactly one half, where the baseline is one noisy draw."""
        if "auc" in self._ours.index:
            return self._ours.loc["auc"] - 0.5
        return self._gain_over(self.baseline, self.headline)

    @property
    def beats_chance(self) -> bool:
        """Whether the whole 95% interval of `SELECTED` lies above chance, on a test with enough cases."""
        return bool(self.tested and self._enough_events and self._gain_over_chance["ci_low"] > 0)

    @cached_property
    def rare_class(self) -> pd.Series | None:
        """Its `label` and `share`, if there are two classes and one is rare."""
        if "focus" not in self.tables or "precision" not in self._ours.index:
            return None
        return next((row for _, row in self.tables["focus"].iterrows() if row["share"] < RARE_SHARE), None)

    @cached_property
    def plain_metric(self) -> str:
        """The metric that a user can read most easily, on which the model is set against the simple rules."""
        plain = [*HIT_RATES] if self.rare_class is not None else [*HIT_RATES, "accuracy"]
        return next((metric for metric in plain if metric in self._ours.index), self.headline)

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

    @property
    def summary(self) -> str:
        return " ".join(filter(None, [self.verdict, self.answer, self.small_print]))

    @property
    def verdict(self) -> str:
        """Whether the model beats chance."""
        if not self.tested:
            said = "could not be tested against chance: too little data could be held out"
        elif not self._enough_events:
            said = "had too few test cases to compare with chance"
        elif self.beats_chance:
            said = "can be predicted better than chance"
        elif self._gain_over_chance["value"] > 0:
            said = "are not clearly predicted better than at random: for all this test shows, no better than chance"
        else:
            said = "are predicted no better than chance"
        return f"{SUBJECTS[self.study]} {said}."

    @property
    def answer(self) -> str:
        """How often the model is right, beside the best simple rule, and what it cannot reach."""
        if not self.tested:
            return ""
        return " ".join(filter(None, [self._in_plain_terms(), self.against_rule, self._reach()]))

    @property
    def small_print(self) -> str:
        """The usual metrics, whose scores they are, and what was left out."""
        sentences = [
            self._usual_metrics(),
            self._sources(),
            self._provenance(),
            self._transfer(),
            self._pairs(),
        ]
        return " ".join(filter(None, [*sentences, *self._omissions()]))

    def _share(self, metric: str) -> str:
        value, low, high = map(percent_text, self._ours.loc[metric].fillna(0))
        return value if low == high else f"{value} (95% interval {low} to {high})"

    def _in_plain_terms(self) -> str:
        things = "actors" if self.study == "behavior" else "ties"
        if (metric := self.plain_metric) in HIT_RATES:
            outcome = "closed" if self.study == "closure" else "came true"
            if self.study == "links" and not self.horizon:
                outcome = "were ties that had been hidden for the test"
            elif self.horizon and not self.horizon.startswith("about"):
                outcome += f" within {self.horizon}"
            said = f"Of {HIT_RATES[metric]}, {self._share(metric)} {outcome}"
            return f"{said}{self._by_chance(metric, 'for picks at random')}."
        if metric == "accuracy":
            said = f"The model gave the right answer for {self._share('accuracy')} of the {things} hidden for the test"
            return f"{said}{self._by_chance('accuracy', 'for always giving the commonest answer')}."
        # The plain precision of a signed network is that of its friendly ties, which are the common ones.
        of = "rare_" if "rare_precision" in self._ours.index else ""
        if not {f"{of}precision", f"{of}recall"} <= set(self._ours.index):
            return ""
        precision, recall = (
            self._share(f"{of}precision"),
            percent_text(self._ours.loc[f"{of}recall", "value"]),
        )
        if (rare := self.rare_class) is None:
            return (
                f"Of the labels that the model gave to hidden {things}, {precision} were right, and it found "
                f"{recall} of the true ones."
            )
        if not self._ours.loc[f"{of}recall", "value"]:
            return f"The model found none of the hidden {things} that are “{rare['label']}”."
        return (
            f"Of the hidden {things} that the model marked “{rare['label']}”, {precision} were so, against "
            f"{percent_text(rare['share'])} of all {things}. It found {recall} of them."
        )

    def _by_chance(self, metric: str, how: str) -> str:
        value = self._scores(self.baseline)["value"].get(metric)
        return "" if value is None else f", against {percent_text(value)} {how}"

    @property
    def against_rule(self) -> str:
        if (rule := self.best_simple_rule) is None or not self.tested:
            return ""
        metric = self.plain_metric
        theirs, gain = self._scores(rule).loc[metric, "value"], self._gain_over(rule, metric)
        if metric in (*HIT_RATES, "accuracy"):
            score = percent_text(theirs)
        else:
            ours = figure_text(self._ours.loc[metric, "value"])
            score = f"{metric_name(metric)} {figure_text(theirs)} against the model's {ours}"
        said = f"The best simple rule, {rule_name(rule)}, got {score}"
        if not (gain["ci_low"] > 0 or gain["ci_high"] < 0):
            return f"{said}, and the test cannot tell the two apart."
        low, high = (number_text(100 * end, 2) for end in sorted(gain[["ci_low", "ci_high"]].abs()))
        leader = "the model is ahead" if gain["value"] > 0 else "the rule beats the model"
        return f"{said}, so {leader} by {low} to {high} points."

    def _reach(self) -> str:
        reach = self._ours["value"].get("reach")
        if "closure_counts" in self.tables and (counts := self.tables["closure_counts"].sum())["new_links"]:
            reach = counts["closing_pairs"] / counts["new_links"]
        if reach is None or self.study not in OUT_OF_REACH:
            return ""
        outcomes, why = OUT_OF_REACH[self.study]
        why = f" ({why})" if reach < 1 else ""
        if (found := self._ours["value"].get("recall_at_10")) is None:
            return f"Of the real {outcomes}, {percent_text(1 - reach)} were out of the model's reach{why}."
        return (
            f"The model's lists held {percent_text(found)} of the real {outcomes}, and {percent_text(1 - reach)} "
            f"were out of its reach{why}."
        )

    def _usual_metrics(self) -> str:
        if not self.tested:
            return ""
        chance = self._scores(self.baseline)["value"]
        scores = [
            f"{metric_name(metric)} {interval_text(*self._ours.loc[metric])} against "
            + ("0.5 by chance" if metric == "auc" else f"{figure_text(chance[metric])} for “{self.baseline}”")
            for metric in dict.fromkeys([self.headline, "auc"])
            if metric in self._ours.index
        ]
        horizon = f" The horizon is {self.horizon}." if self.horizon else ""
        return f"The test ({self.rows['setting'].iloc[0]}) gave {', and '.join(scores)}.{horizon}"

    def _sources(self) -> str:
        """Whether the network matters at all, where there are attributes too."""
        scores = self.rows[self.rows["metric"] == self.headline].set_index("method")["value"]
        if not {"Ties alone", "Attributes alone"} <= set(scores.index):
            return ""
        ties, attributes = (figure_text(scores[f"{part} alone"]) for part in ("Ties", "Attributes"))
        return f"Ties alone gave {metric_name(self.headline)} {ties}, and attributes alone {attributes}."

    def _count(self, table: str) -> int:
        stored = self.tables
        return stored.count_rows(table) if isinstance(stored, StoredTables) else len(stored[table])

    def _provenance(self) -> str:
        """Each test chooses a method for itself, so its scores need not be those of the final choice."""
        if "predictions" in self.tables and not self._count("predictions"):
            return "Nothing is left to predict."
        if self.chosen is None:
            return ""
        said = f"The predictions come from the method “{self.chosen}”"
        picked = list(self.in_leading_setting("calibration")["chosen"].unique()) if self.tested else []
        if set(picked) <= {self.chosen}:
            return f"{said}."
        names = list_text(f"“{name}”" for name in picked)
        return (
            f"{said}; the scores are those of {names}, as chosen within each test on its own validation data."
        )

    def _transfer(self) -> str:
        if "transfer" not in self.tables or self.tables["transfer"].empty:
            return ""
        gains = self.tables["transfer"]
        rows = gains[
            (gains["protocol"] == "strict")
            & (gains["metric"] == self.headline)
            & (gains["method"] == "TranFG")
        ]
        if rows.empty:
            return ""
        change, setting = interval_text(*rows.iloc[-1][INTERVAL]), rows.iloc[-1]["setting"]
        return f"Transfer changes the factor graph's {metric_name(self.headline)} by {change} ({setting})."

    def _pairs(self) -> str:
        if "pairs" not in self.tables:
            return ""
        scored = self.tables["pairs"]["probability"].notna()
        return f"{self.study}/pairs.csv scores {scored.sum():,} of your {len(scored):,} pairs."

    def _omissions(self) -> list[str]:
        if "skipped" not in self.tables or "kind" not in (skipped := self.tables["skipped"]):
            return []
        sentences = []
        for reason, rows in skipped[skipped["kind"] == "data"].groupby("reason", sort=False):
            # The caveat that the accuracy is unknown stands by itself.
            names = [what for what in rows["what"] if what != "accuracy"]
            sentences.append(f"Left out: {list_text(names, MOST_OMISSIONS)}. {reason}" if names else reason)
        return sentences

"""What a study found, in the sentences that the report, the terminal and `result.summary` all use."""

from typing import NamedTuple

from tiecast.evaluation.findings import HIT_RATES, Findings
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

TOP_LISTS = {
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


class Answer(NamedTuple):
    """A study's summary, in parts of falling importance.

    Attributes:
        verdict: whether the model beats chance.
        answer: how often it is right, beside the best simple rule, and what it cannot reach.
        small_print: the usual metrics, the method behind the predictions, and what was left out.
    """

    verdict: str
    answer: str = ""
    small_print: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def answer_to(findings: Findings) -> Answer:
    answer = (_in_plain_terms, _against_rule, _reach) if findings.tested else ()
    small_print = (_usual_metrics, _sources, _provenance, _transfer, _pairs, _omissions)
    return Answer(
        _verdict(findings),
        *(" ".join(filter(None, (say(findings) for say in part))) for part in (answer, small_print)),
    )


def _verdict(findings: Findings) -> str:
    if not findings.tested:
        said = "could not be tested against chance: too little data could be held out"
    elif not findings.enough_events:
        said = "had too few test cases to compare with chance"
    elif findings.beats_chance:
        said = "can be predicted better than chance"
    elif findings.gain_over_chance["value"] > 0:
        said = (
            "are not clearly predicted better than at random: for all this test shows, no better than chance"
        )
    else:
        said = "are predicted no better than chance"
    return f"{SUBJECTS[findings.study]} {said}."


def _share(findings: Findings, metric: str) -> str:
    value, low, high = map(percent_text, findings.ours.loc[metric].fillna(0))
    return value if low == high else f"{value} (95% interval {low} to {high})"


def _in_plain_terms(findings: Findings) -> str:
    things = "actors" if findings.study == "behavior" else "ties"
    if (metric := findings.plain_metric) in HIT_RATES:
        outcome = "closed" if findings.study == "closure" else "came true"
        if findings.study == "links" and not findings.horizon:
            outcome = "were ties that had been hidden for the test"
        elif findings.horizon and not findings.horizon.startswith("about"):
            outcome += f" within {findings.horizon}"
        said = f"Of {TOP_LISTS[metric]}, {_share(findings, metric)} {outcome}"
        return f"{said}{_by_chance(findings, metric, 'for picks at random')}."
    if metric == "accuracy":
        said = f"The model gave the right answer for {_share(findings, 'accuracy')} of the {things} hidden for the test"
        return f"{said}{_by_chance(findings, 'accuracy', 'for always giving the commonest answer')}."
    # The plain precision of a signed network is that of its friendly ties, which are the common ones.
    of = "rare_" if "rare_precision" in findings.ours.index else ""
    if not {f"{of}precision", f"{of}recall"} <= set(findings.ours.index):
        return ""
    precision = _share(findings, f"{of}precision")
    recall = percent_text(findings.ours.loc[f"{of}recall", "value"])
    if (rare := findings.rare_class) is None:
        return (
            f"Of the labels that the model gave to hidden {things}, {precision} were right, and it found "
            f"{recall} of the true ones."
        )
    if not findings.ours.loc[f"{of}recall", "value"]:
        return f"The model found none of the hidden {things} that are “{rare['label']}”."
    return (
        f"Of the hidden {things} that the model marked “{rare['label']}”, {precision} were so, against "
        f"{percent_text(rare['share'])} of all {things}. It found {recall} of them."
    )


def _by_chance(findings: Findings, metric: str, how: str) -> str:
    value = findings.scores(findings.baseline)["value"].get(metric)
    return "" if value is None else f", against {percent_text(value)} {how}"


def _against_rule(findings: Findings) -> str:
    if (rule := findings.best_simple_rule) is None:
        return ""
    metric = findings.plain_metric
    theirs, gain = findings.scores(rule).loc[metric, "value"], findings.gain_over(rule, metric)
    if metric in (*HIT_RATES, "accuracy"):
        score = percent_text(theirs)
    else:
        ours = figure_text(findings.ours.loc[metric, "value"])
        score = f"{metric_name(metric)} {figure_text(theirs)} against the model's {ours}"
    said = f"The best simple rule, {rule_name(rule)}, got {score}"
    if not (gain["ci_low"] > 0 or gain["ci_high"] < 0):
        return f"{said}, and the test cannot tell the two apart."
    low, high = (number_text(100 * end, 2) for end in sorted(gain[["ci_low", "ci_high"]].abs()))
    leader = "the model is ahead" if gain["value"] > 0 else "the rule beats the model"
    return f"{said}, so {leader} by {low} to {high} points."


def _reach(findings: Findings) -> str:
    reach = findings.ours["value"].get("reach")
    if (
        "closure_counts" in findings.tables
        and (counts := findings.tables["closure_counts"].sum())["new_links"]
    ):
        reach = counts["closing_pairs"] / counts["new_links"]
    if reach is None or findings.study not in OUT_OF_REACH:
        return ""
    outcomes, why = OUT_OF_REACH[findings.study]
    why = f" ({why})" if reach < 1 else ""
    if (found := findings.ours["value"].get("recall_at_10")) is None:
        return f"Of the real {outcomes}, {percent_text(1 - reach)} were out of the model's reach{why}."
    return (
        f"The model's lists held {percent_text(found)} of the real {outcomes}, and {percent_text(1 - reach)} "
        f"were out of its reach{why}."
    )


def _usual_metrics(findings: Findings) -> str:
    if not findings.tested:
        return ""
    chance = findings.scores(findings.baseline)["value"]
    scores = [
        f"{metric_name(metric)} {interval_text(*findings.ours.loc[metric])} against "
        + ("0.5 by chance" if metric == "auc" else f"{figure_text(chance[metric])} for “{findings.baseline}”")
        for metric in dict.fromkeys([findings.headline, "auc"])
        if metric in findings.ours.index
    ]
    horizon = f" The horizon is {findings.horizon}." if findings.horizon else ""
    return f"The test ({findings.rows['setting'].iloc[0]}) gave {', and '.join(scores)}.{horizon}"


def _sources(findings: Findings) -> str:
    """Whether the network matters at all, where there are attributes too."""
    scores = findings.rows[findings.rows["metric"] == findings.headline].set_index("method")["value"]
    if not {"Ties alone", "Attributes alone"} <= set(scores.index):
        return ""
    ties, attributes = (figure_text(scores[f"{part} alone"]) for part in ("Ties", "Attributes"))
    return f"Ties alone gave {metric_name(findings.headline)} {ties}, and attributes alone {attributes}."


def _provenance(findings: Findings) -> str:
    """Each test chooses a method for itself, so its scores need not be those of the final choice."""
    if "highlights" in findings.tables and findings.tables["highlights"].empty:
        return "Nothing is left to predict."
    if findings.chosen is None:
        return ""
    said = f"The predictions come from the method “{findings.chosen}”"
    picked = list(findings.in_leading_setting("calibration")["chosen"].unique()) if findings.tested else []
    if set(picked) <= {findings.chosen}:
        return f"{said}."
    names = list_text(f"“{name}”" for name in picked)
    return f"{said}; the scores are those of {names}, as chosen within each test on its own validation data."


def _transfer(findings: Findings) -> str:
    if (gains := findings.tables.get("transfer")) is None or gains.empty:
        return ""
    rows = gains.query("protocol == 'strict' and method == 'TranFG' and metric == @findings.headline")
    if rows.empty:
        return ""
    change, setting = interval_text(*rows.iloc[-1][INTERVAL]), rows.iloc[-1]["setting"]
    return f"Transfer changes the factor graph's {metric_name(findings.headline)} by {change} ({setting})."


def _pairs(findings: Findings) -> str:
    if "pairs" not in findings.tables:
        return ""
    scored = findings.tables["pairs"]["probability"].notna()
    return f"{findings.study}/pairs.csv scores {scored.sum():,} of your {len(scored):,} pairs."


def _omissions(findings: Findings) -> str:
    if "skipped" not in findings.tables or "kind" not in (skipped := findings.tables["skipped"]):
        return ""
    sentences = []
    for reason, rows in skipped[skipped["kind"] == "data"].groupby("reason", sort=False):
        # The caveat that the accuracy is unknown stands by itfindings.
        names = [what for what in rows["what"] if what != "accuracy"]
        sentences.append(f"Left out: {list_text(names, MOST_OMISSIONS)}. {reason}" if names else reason)
    return " ".join(sentences)

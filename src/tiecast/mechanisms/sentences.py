"""What the tables show, in words. Effects are worded as associations, since none of this shows a cause."""

from collections.abc import Mapping

import pandas as pd

from tiecast.evaluation.wording import figure_text, list_text, number_text, percent_text
from tiecast.mechanisms.effects import ALL_EVENTS, FIRST_LINKS, FORMATION, SURVIVAL
from tiecast.mechanisms.terms import DOUBLING

WORDS = {
    "shared_partners": "shared partners",
    "target_activity": "target's activity",
    "source_popularity": "source's popularity",
    "leader": "opinion leader",
    "spanner": "structural hole spanner",
    "same:": "same {}",
    "difference:": "difference in {}",
    "source:": "source's {}",
    "target:": "target's {}",
    "tie:": "tie of {}",
    "reverse_tie:": "reverse tie of {}",
    "shared:": "shared {}",
}
ODDS_OF = {
    ALL_EVENTS: "being chosen as the target of an event",
    FIRST_LINKS: "being chosen for a first link",
    FORMATION: "a tie forming",
    SURVIVAL: "a tie surviving",
}
CAUTION = "These are associations, with the other terms held equal, and need not be causes."
NO_EFFECT = "No term is clearly associated with the ties."
NO_STRUCTURE = "Nothing sets this network clearly apart from rewired ones with the same degrees."
NO_TIMES = "Without times, nothing can be said about how the ties formed."


def term_words(term: str) -> str:
    family, colon, subject = term.partition(":")
    return WORDS[family + colon].format(subject) if family + colon in WORDS else term


def _capitalized(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the user's names as they are."""
    return text[:1].upper() + text[1:]


def _change(unit: str) -> str:
    return (
        f"each doubling of the{unit.removeprefix(DOUBLING)} (plus one)" if unit.startswith(DOUBLING) else unit
    )


def ratio_text(ratio: float, low: float, high: float) -> str:
    """With enough digits to tell the interval's ends from each other and from 1."""
    digits = next((d for d in range(3, 12) if len({number_text(x, d) for x in (low, high, 1)}) == 3), 3)
    return "{} times the odds (95% interval {} to {})".format(
        *(number_text(x, digits) for x in (ratio, low, high))
    )


def effect_sentences(effects: pd.DataFrame) -> list[str]:
    """One for each effect whose interval leaves out 1, the clearest first."""
    clear = [row for row in effects.to_dict("records") if row["ci_low"] > 1 or row["ci_high"] < 1]
    return [
        f"{_capitalized(term_words(row['term']))}: {_change(row['unit'])} goes with "
        f"{ratio_text(row['odds_ratio'], row['ci_low'], row['ci_high'])} of {ODDS_OF[row['outcome']]}."
        for row in sorted(clear, key=lambda row: -abs(row["estimate"]) / row["std_error"])
    ]


def structure_sentences(structure: pd.DataFrame) -> list[str]:
    """One for each statistic that lies outside its range in the rewired networks."""
    return [
        f"{_capitalized(row['statistic'])} is {figure_text(row['observed'])}, "
        f"{'above' if row['observed'] > row['rewired'] else 'below'} the {figure_text(row['rewired_low'])} to "
        f"{figure_text(row['rewired_high'])} of rewired networks with the same degrees."
        for row in structure.to_dict("records")
        if not row["rewired_low"] - 1e-9 <= row["observed"] <= row["rewired_high"] + 1e-9
    ]


def fit_sentences(fit: pd.DataFrame) -> list[str]:
    shares: dict[str, list[float]] = {}
    for row in fit.to_dict("records"):
        if row["metric"] == "auc":
            shares.setdefault(row["outcome"], []).append(row["value"])
    later = {
        ALL_EVENTS: "a later event",
        FIRST_LINKS: "a later first link",
        FORMATION: "a new tie in the last wave",
    }
    return [
        f"The model ranks the target of {later[outcome]} above {percent_text(ours)} of the other possible targets, "
        f"against 50% by chance{''.join(f' and {percent_text(share)} for the predictive model' for share in theirs)}."
        for outcome, (ours, *theirs) in shares.items()
    ]


def findings(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    """The clear effects, then the structure that rewiring does not give, then the fit."""
    structure = structure_sentences(tables["structure"]) if "structure" in tables else []
    if "outcomes" not in tables:
        return [*(structure or [NO_STRUCTURE]), NO_TIMES]
    if effects := effect_sentences(tables["effects"]):
        effects.append(CAUTION)
    else:
        effects = [NO_EFFECT if len(tables["effects"]) else "No term could be estimated."]
    return [*effects, *structure, *(fit_sentences(tables["fit"]) if "fit" in tables else [])]


def methods(tables: Mapping[str, pd.DataFrame]) -> str:
    """A paragraph for a paper's methods section."""
    if "outcomes" not in tables:
        return "Each statistic was compared with networks that were rewired by swaps that keep every actor's degrees."
    outcomes = tables["outcomes"].to_dict("records")
    model = (
        "The formation and the survival of ties were modelled by logistic regression on terms from the wave before"
        if "turnover" in tables
        else "The choice of each event's target was modelled by a conditional logit on terms from strictly earlier "
        "events (a relational event model; Butts 2008)"
    )
    sizes = (
        f"{row['outcome']} ({row['cases_fitted']:,} of {row['cases']:,} cases, with {row['alternatives']} alternatives)"
        for row in outcomes
    )
    terms = f" The terms were {outcomes[0]['terms']}." if outcomes else ""
    return (
        f"{model}, for {list_text(sizes) or 'no outcome'}.{terms} The 95% intervals are from dyadic cluster-robust "
        "standard errors (Aronow, Samii & Assenova 2015), which allow for repeated actors and pairs, or from the "
        "model-based ones where those are larger."
    )

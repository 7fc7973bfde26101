"""Decide each claim from the result tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from tiecast.config.claims import Claim, Criterion
from tiecast.evaluation.intervals import INTERVAL, paired_differences
from tiecast.evaluation.wording import interval_text, metric_name
from tiecast.studies.base import Tables

Results = Mapping[tuple[str, str], Mapping[str, pd.DataFrame]]
VERDICTS = ("reproduced", "reproduced on a stand-in", "not reproduced", "inconclusive", "not testable")
HOLDS, FAILS, UNDECIDED = "holds", "fails", "is undecided"
DISAGREE, TINY, TOO_LITTLE = "datasets disagree", "tiny effect", "too little data"
NEGLIGIBLE_GAIN = 0.01


@dataclass(frozen=True)
class Evidence:
    """A claim's outcome on one dataset, with the row that comes closest to failing.

    The effect is `tiny` if the whole interval of every row lies within a negligible distance of zero.
    """

    dataset: str
    outcome: str
    value: float
    ci_low: float
    ci_high: float
    tiny: bool

    def __str__(self) -> str:
        return f"{self.dataset} {interval_text(self.value, self.ci_low, self.ci_high)}"


def judge(claims: Sequence[Claim], results: Results) -> Tables:
    """`claims`, the scorecard, and `evidence`, its figures by dataset."""
    scorecard, figures = [], []
    for claim in claims:
        own, stand_ins = (_evidence(claim, names, results) for names in (claim.datasets, claim.stand_ins))
        verdict, reason = _verdict(claim, own, stand_ins)
        found = own + stand_ins
        stated = {name: getattr(claim, name) for name in ("study", "id", "slide", "claim", "published")}
        reason += _strict_caveat(claim, found, results) + (f" {claim.note}" if found and claim.note else "")
        judged = {"ours": "; ".join(map(str, found)) or "no result", "verdict": verdict, "reason": reason}
        scorecard.append(
            stated | judged | {"qualifier": _qualifier(verdict, own or stand_ins), "revised": claim.revised}
        )
        figures += [{"study": claim.study, "id": claim.id, **asdict(evidence)} for evidence in found]
    columns = ["study", "id", *Evidence.__annotations__]
    return {"claims": pd.DataFrame(scorecard), "evidence": pd.DataFrame(figures, columns=columns)}


def _matching(rows: pd.DataFrame, where: Mapping[str, str]) -> pd.DataFrame:
    return rows[(rows[list(where)] == pd.Series(where, dtype="str")).all(axis=1)]


def _rows(test: Criterion, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    if test.method and test.minus:
        return _matching(paired_differences(tables["folds"], test.method, test.minus), test.where)
    return (
        _matching(tables[test.table], test.where) if test.table and test.table in tables else pd.DataFrame()
    )


def _evidence(claim: Claim, datasets: Sequence[str], results: Results) -> list[Evidence]:
    test, found = claim.test, []
    for dataset in datasets:
        if test and (tables := results.get((dataset, claim.study))) and len(rows := _rows(test, tables)):
            holds = (rows["ci_low"] >= test.at_least) & (rows["ci_high"] <= test.at_most)
            fails = (rows["ci_high"] < test.at_least) | (rows["ci_low"] > test.at_most)
            # A difference of exactly nothing is no gain, though it is "at least 0".
            holds &= ~((rows["ci_low"] == 0) & (test.at_least == 0))
            room = np.minimum(rows["value"] - test.at_least, test.at_most - rows["value"])
            weakest = rows.iloc[np.lexsort((room, holds, ~fails))[0]]
            outcome = FAILS if fails.any() else HOLDS if holds.all() else UNDECIDED
            value, low, high = weakest[INTERVAL]
            found.append(Evidence(dataset, outcome, value, low, high, _is_tiny(test, rows)))
    return found


def _is_tiny(test: Criterion, rows: pd.DataFrame) -> bool:
    """Only a gain has a default size, since a table's statistic may be on any scale.

    A claim that two methods are about equal is no claim of an effect.
    """
    negligible = test.negligible or (NEGLIGIBLE_GAIN if test.minus and test.at_least >= 0 else None)
    return negligible is not None and bool((rows[["ci_low", "ci_high"]].abs() <= negligible).all(axis=None))


def _qualifier(verdict: str, deciding: list[Evidence]) -> str | None:
    """Why a claim is inconclusive, or that its effect is tiny whatever the verdict."""
    if deciding and all(evidence.tiny for evidence in deciding):
        return TINY
    if verdict != "inconclusive":
        return None
    outcomes = {evidence.outcome for evidence in deciding}
    if {HOLDS, FAILS} <= outcomes:
        return DISAGREE
    if not all(evidence.tiny for evidence in deciding if evidence.outcome == UNDECIDED):
        return TOO_LITTLE
    # Wherever it is undecided the effect is shown to be tiny, and elsewhere it is not.
    return DISAGREE


def _verdict(claim: Claim, own: list[Evidence], stand_ins: list[Evidence]) -> tuple[str, str]:
    """The paper's own data decides where any was run, and the stand-ins otherwise."""
    outcomes = {evidence.outcome for evidence in own or stand_ins}
    if not outcomes:
        needed = " or ".join(claim.datasets + claim.stand_ins)
        return "not testable", claim.untestable or f"This run has no result for it on {needed}."
    if outcomes == {HOLDS}:
        verdict = "reproduced" if own else "reproduced on a stand-in"
    else:
        verdict = "not reproduced" if FAILS in outcomes and HOLDS not in outcomes else "inconclusive"
    parts = [
        f"{outcome} on {', '.join(names)}"
        for outcome in (HOLDS, FAILS, UNDECIDED)
        if (
            names := [
                e.dataset + (" (stand-in)" if e in stand_ins else "")
                for e in own + stand_ins
                if e.outcome == outcome
            ]
        )
    ]
    return verdict, f"It {'; '.join(parts)}."


def _strict_caveat(claim: Claim, found: list[Evidence], results: Results) -> str:
    """Name the datasets where a gain under the paper's protocol is gone under the strict one."""
    if not (claim.strict and claim.test):
        return ""
    fates: dict[str, list[str]] = {"vanishes": [], "is no longer clear": []}
    floor = min(claim.test.at_least, 0)
    for evidence in (evidence for evidence in found if evidence.outcome == HOLDS):
        tables = results[evidence.dataset, claim.study]
        rows = _rows(claim.test.model_copy(update={"where": {"protocol": "strict", **claim.strict}}), tables)
        if not (rows["ci_low"] > floor).all():
            fates["is no longer clear" if (rows["value"] > floor).all() else "vanishes"].append(
                evidence.dataset
            )
    said = " and ".join(f"{fate} on {', '.join(names)}" for fate, names in fates.items() if names)
    return f" Under the strict protocol ({metric_name(claim.strict['metric'])}) it {said}." if said else ""

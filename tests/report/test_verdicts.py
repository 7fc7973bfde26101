import pandas as pd
import pytest

from tiecast.config.claims import Claim, read_claims
from tiecast.config.paths import workflow_root
from tiecast.evaluation.intervals import metric_intervals
from tiecast.io.results import StoredTables
from tiecast.papers.verdicts import judge
from tiecast.report.drift import differences
from tiecast.report.paper import datasets_for, redraw

REFERENCE = workflow_root() / "results" / "reference"

ABOVE, BELOW, ACROSS = (0.7, 0.6, 0.8), (0.3, 0.2, 0.4), (0.55, 0.45, 0.65)


def verdict_of(results, test, **more):
    stated = {"id": "c", "study": "ties", "slide": "1", "claim": "", "published": ""}
    claim = Claim(**stated, datasets=["own"], stand_ins=["other", "third"], test=test, **more)
    return judge([claim], {(name, "ties"): tables for name, tables in results.items()})["claims"].iloc[0]


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ({"own": [ABOVE], "other": [BELOW]}, "reproduced"),
        ({"other": [ABOVE], "third": [ABOVE]}, "reproduced on a stand-in"),
        ({"own": [ABOVE, BELOW], "other": [ABOVE]}, "not reproduced"),
        ({"own": [ABOVE, ACROSS]}, "inconclusive"),
        ({"own": [(0.9, None, None)]}, "inconclusive"),
        ({"other": [ABOVE], "third": [BELOW]}, "inconclusive"),
        ({"unrelated": [ABOVE]}, "not testable"),
    ],
)
def test_verdicts_follow_the_intervals(rows, verdict):
    columns = ["value", "ci_low", "ci_high"]
    results = {name: {"t": pd.DataFrame(found, columns=columns, dtype=float)} for name, found in rows.items()}
    assert verdict_of(results, {"table": "t", "at_least": 0.5})["verdict"] == verdict


@pytest.mark.parametrize(("strict_gain", "vanishes"), [(0.1, False), (0.0, True), (-0.1, True)])
def test_a_gain_that_vanishes_under_the_strict_protocol_says_so(strict_gain, vanishes):
    rows = [
        (method, protocol, "s", 0, resample, "f1", 0.5 + 0.05 * resample + gain * (method == "A"))
        for protocol, gain in (("paper", 0.1), ("strict", strict_gain))
        for method in "AB"
        for resample in range(4)
    ]
    folds = pd.DataFrame(
        rows, columns=["method", "protocol", "setting", "repeat", "resample", "metric", "value"]
    )
    test = {"method": "A", "minus": "B", "where": {"protocol": "paper"}, "at_least": 0}
    row = verdict_of(
        {"own": {"folds": folds, "metrics": metric_intervals(folds)}}, test, strict={"metric": "f1"}
    )
    assert row["verdict"] == "reproduced"
    assert ("vanishes on own" in row["reason"]) == vanishes


def test_every_claim_has_an_id_of_its_own():
    claims = read_claims(workflow_root() / "config" / "claims.yaml")
    assert len({claim.id for claim in claims}) == len(claims) >= 30


def table(**values):
    return {
        "metrics": pd.DataFrame(
            {"method": list(values), "value": list(values.values()), "seconds": len(values)}
        )
    }


@pytest.mark.parametrize(
    ("fresh", "lines"),
    [
        (table(B=0.8, A=0.5001), []),
        (table(A=0.5, B=0.7), ["metrics.csv, B: value was 0.8 and is 0.7"]),
        (table(A=float("nan"), B=0.8), ["metrics.csv, A: value was 0.5 and is nan"]),
        (table(A=0.5), ["metrics.csv, B: missing"]),
        (table(A=0.5, B=0.8, C=0.1), ["metrics.csv, C: not in the reference"]),
        ({}, ["metrics.csv is missing"]),
    ],
)
def test_the_check_names_each_number_that_moved(fresh, lines):
    assert list(differences(table(A=0.5, B=0.8), fresh)) == lines


def test_only_a_sensitive_method_gets_the_wider_tolerance():
    old, new = ({"Block model": value, "SVM": value} for value in (0.1, 0.108))
    assert list(differences(table(**old), table(**new))) == ["metrics.csv, SVM: value was 0.1 and is 0.108"]


@pytest.mark.parametrize(("value", "moved"), [(0.51, 0), (0.53, 1)])
def test_a_number_may_move_by_a_sliver_of_its_interval(value, moved):
    old = pd.DataFrame({"value": [0.5], "ci_low": [0.4], "ci_high": [0.6]})
    assert len(list(differences({"t": old}, {"t": old.assign(value=value)}))) == moved


def test_a_diagnostic_table_may_move_but_not_hold_a_nan():
    old, moved, undefined = ({"reliability": pd.DataFrame({"observed": [rate]})} for rate in (0.5, 0.9, None))
    assert list(differences(old, moved)) == []
    assert list(differences(old, undefined)) == ["reliability.csv holds a NaN"]


@pytest.mark.parametrize(
    ("other", "third", "qualifier"),
    [
        ((0.2, 0.1, 0.3), (-0.2, -0.3, -0.1), "datasets disagree"),
        ((0.001, -0.002, 0.004), (0.002, 0.001, 0.003), "tiny effect"),
        ((0.002, 0.001, 0.003), (0.002, 0.001, 0.003), "tiny effect"),
        ((0.001, -0.002, 0.004), (0.2, 0.1, 0.3), "datasets disagree"),
        ((0.001, -0.2, 0.2), (0.2, 0.1, 0.3), "too little data"),
        ((0.2, 0.1, 0.3), (0.2, 0.1, 0.3), None),
    ],
)
def test_the_scorecard_tells_the_kinds_of_doubt_apart(other, third, qualifier):
    rows = {"other": other, "third": third}
    results = {
        name: {"t": pd.DataFrame([row], columns=["value", "ci_low", "ci_high"])} for name, row in rows.items()
    }
    judged = verdict_of(
        results, {"table": "t", "at_least": 0, "negligible": 0.01}, revised="A new threshold."
    )
    assert (judged["qualifier"], judged["revised"]) == (qualifier, "A new threshold.")


def test_a_figure_needs_only_the_datasets_that_decide_its_claims():
    assert datasets_for(["closure/by_gender"], REFERENCE) == ["enron-mail", "glasgow"]


def test_a_redrawn_figure_stands_beside_its_own_claims_alone(tmp_path):
    redraw(REFERENCE, tmp_path, [("glasgow", "closure")], ["closure/by_gender"])
    page = (tmp_path / "report.html").read_text()
    beside = page[page.index("Slide 12: Demography") : page.index("<figure")]
    assert "Triads of men close more often" in beside and 'class="tag ' in beside
    assert page.count("<figure") == 1 and "Twice the friends" not in page


def test_the_reference_agrees_with_itself_though_some_cells_are_blank():
    manifests = list((workflow_root() / "results/reference").glob("*/*/tables.json"))
    assert manifests
    assert [line for tables in map(StoredTables, manifests) for line in differences(tables, tables)] == []

import numpy as np
import pandas as pd
import pytest

from tiecast.evaluation.answer import answer_to
from tiecast.evaluation.findings import Findings
from tiecast.evaluation.folds import Folds, design_effect
from tiecast.evaluation.intervals import metric_intervals, paired_differences
from tiecast.models.base import Examples
from tiecast.models.metrics import Confusion, Weights, ranking_metrics
from tiecast.studies.base import Split


def folds_of(methods, truth, groups=None, repeats=1, measure=ranking_metrics):
    examples, folds = Examples(np.zeros((len(truth), 1), int), truth=truth, groups=groups), Folds()
    for repeat in range(repeats):
        for name, scores in methods.items():
            metrics = measure(truth, scores, Weights.of(examples, seed=0))
            folds.add(name, Split(None, examples, repeat=repeat), repeat, metrics)
    return folds.table()


def auc_width(*arguments, **options):
    row = metric_intervals(folds_of(*arguments, **options)).query("metric == 'auc'").iloc[0]
    return row.ci_high - row.ci_low


@pytest.mark.parametrize("size", [200, 20_000])
def test_on_noise_the_width_is_that_of_mann_and_whitneys_test(size):
    truth, scores = np.arange(size) % 2 == 0, np.random.default_rng(0).random(size)
    assert auc_width({"a": scores}, truth) == pytest.approx(2 * 1.96 / np.sqrt(3 * size), rel=0.2)


def test_repeating_a_split_or_a_case_is_no_new_evidence():
    truth, scores = np.arange(200) % 2 == 0, np.random.default_rng(0).random(200)
    once, cases = auc_width({"a": scores}, truth), np.arange(200).repeat(5)
    assert auc_width({"a": scores}, truth, repeats=5) == pytest.approx(once)
    assert auc_width({"a": scores[cases]}, truth[cases], cases) == pytest.approx(once)


def test_pairing_tells_apart_methods_whose_own_intervals_overlap():
    rng = np.random.default_rng(0)
    truth, noise = rng.random(300) < 0.5, rng.normal(size=300)
    folds = folds_of({"a": noise + 1.1 * truth, "b": noise + truth}, truth)
    better, worse = metric_intervals(folds).query("metric == 'auc'").itertuples()
    assert better.ci_low < worse.value
    assert paired_differences(folds, "a", "b").query("metric == 'auc'")["ci_low"].item() > 0


def test_three_right_out_of_three_leaves_much_doubt():
    truth, given = np.arange(100) < 30, np.arange(100) < 3
    folds = folds_of({"a": given}, truth, measure=lambda *test: Confusion.of(*test).of_label(1))
    row = metric_intervals(folds).query("metric == 'precision'").iloc[0]
    assert (row.value, row.ci_high) == (1, 1)
    assert 0.3 < row.ci_low < 0.7


def test_cross_validation_doubles_the_variance_and_one_split_does_not():
    cases = np.arange(100)
    folds = [(cases[cases % 5 == fold], cases[cases % 5 != fold]) for fold in range(5)]
    assert (design_effect(folds), design_effect(folds[:1]), design_effect(folds[:1] * 3)) == (2, 1, 1)


@pytest.mark.parametrize(
    ("ours", "random", "events", "verdict"),
    [
        ((0.98, 0.96, 0.99), 0.99, 50, "can be predicted better than chance"),
        ((0.61, 0.41, 0.81), 0.2, 50, "are not clearly predicted better"),
        ((0.45, 0.40, 0.50), 0.2, 50, "no better than chance"),
        ((0.98, 0.96, 0.99), 0.5, 1, "too few test cases"),
    ],
)
def test_one_lucky_draw_of_the_baseline_does_not_decide(ours, random, events, verdict):
    keys = {"protocol": "strict", "setting": "forward"}
    rows = [("Selected", *ours), ("Random", random, random, random)]
    tables = {
        "metrics": pd.DataFrame(rows, columns=["method", "value", "ci_low", "ci_high"]).assign(
            **keys, metric="auc"
        ),
        "calibration": pd.DataFrame([keys | {"rarer_outcomes": events}]),
    }
    findings = Findings("links", tables, "auc", "Random")
    assert verdict in answer_to(findings).verdict
    assert findings.beats_chance == verdict.startswith("can")

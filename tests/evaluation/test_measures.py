import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit, softmax
from sklearn import metrics

from tiecast.evaluation.intervals import mean_intervals, wilson_interval
from tiecast.models.base import Examples, Explanation
from tiecast.models.calibration import Calibration, calibration_tables, fit_calibration
from tiecast.models.metrics import Confusion, Weights, ranking_metrics

seeds = st.integers(0, 10_000)


def answered(truth, weights=None):
    return Examples(np.zeros((len(truth), 1), int), truth=truth, weights=weights)


@given(seeds, st.integers(2, 60))
def test_ranking_metrics_equal_scikit_learns(seed, size):
    rng = np.random.default_rng(seed)
    truth = np.append(rng.random(size) < 0.3, [True, False])
    scores, weights = rng.integers(0, 6, len(truth)), rng.uniform(0.1, 5, len(truth))
    found = ranking_metrics(truth, scores, Weights.of(answered(truth, weights), seed=0))
    assert {name: values[0] for name, values in found.items()} == pytest.approx(
        {
            "auc": metrics.roc_auc_score(truth, scores, sample_weight=weights),
            "average_precision": metrics.average_precision_score(truth, scores, sample_weight=weights),
        }
    )


def test_cases_that_were_never_ranked_count_as_missed():
    truth = np.array([True, False])
    assert ranking_metrics(truth, truth, Weights.of(answered(truth)), missed=3)["average_precision"] == [0.25]


@given(seeds)
def test_f1_equals_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    (truth, decisions), weights = rng.random((2, 12, 4)) < 0.2, rng.uniform(0.1, 5, 12)
    confusion = Confusion.of(truth, decisions, Weights.of(answered(truth, weights), seed=0))
    for average in ("micro", "macro"):
        expected = metrics.f1_score(truth, decisions, average=average, sample_weight=weights, zero_division=0)
        assert getattr(confusion, f"{average}_f1")[0] == pytest.approx(expected)


def test_intervals_equal_scipys():
    values = [0.2, 0.5, 0.4, 0.45]
    row = mean_intervals(pd.DataFrame({"group": "a", "value": values}), ["group"]).iloc[0]
    assert (row.ci_low, row.ci_high) == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )
    rate = wilson_interval(3, 40)
    expected = stats.binomtest(3, 40).proportion_ci(method="wilson")
    assert (rate["ci_low"], rate["ci_high"]) == pytest.approx(tuple(expected))


def test_calibration_repairs_overconfidence_on_fresh_data_and_keeps_the_order():
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.01, 0.6, (2, 20_000))
    truth, claimed = rng.random(chances.shape) < chances, chances**0.3
    calibrated = fit_calibration(claimed[0], answered(truth[0]), False).apply(claimed[1])
    split = answered(truth[1])
    before, after = (
        calibration_tables(split, p, False)["calibration"].iloc[0] for p in (claimed[1], calibrated)
    )
    assert before["calibration_error"] > 0.3
    assert after["calibration_error"] < 0.02
    assert (np.argsort(calibrated) == np.argsort(claimed[1])).all()


def test_calibration_corrects_for_thinned_negatives():
    truth = np.arange(20_000) < 10_000
    split = answered(truth, np.where(truth, 1.0, 99.0))
    calibration = fit_calibration(np.full(20_000, 0.5), split, exclusive=False)
    assert calibration.apply(np.array([0.5])) == pytest.approx(0.01, rel=0.02)


@pytest.mark.parametrize(("persistence", "level"), [(1, 0.25), (0.5, 0.5), (0, 1)])
def test_a_slow_validation_interval_lowers_the_level_only_as_far_as_it_persists(persistence, level):
    rng = np.random.default_rng(0)
    chances = 0.02 * rng.random(2_000_000) ** 2
    claimed = np.sqrt(chances) * chances.sum() / np.sqrt(chances).sum()
    split = answered(rng.random(len(chances)) < chances / 4)
    calibration = fit_calibration(claimed, split, False, persistence)
    assert calibration.apply(claimed).sum() / claimed.sum() == pytest.approx(level, rel=0.1)
    assert calibration.slope == pytest.approx(2, abs=0.3)


def test_predicting_zero_for_rare_events_is_badly_calibrated():
    row = calibration_tables(answered(np.arange(10_000) < 20), np.zeros(10_000), False)["calibration"].iloc[0]
    assert row["calibration_error"] < 0.01
    assert row["relative_error"] == 1


@pytest.mark.parametrize("n_labels", [2, 4])
def test_a_temperature_repairs_overconfident_exclusive_labels(n_labels):
    rng = np.random.default_rng(0)
    chances = softmax(rng.normal(size=(20_000, n_labels)), axis=1)
    truth = rng.multinomial(1, chances).astype(bool)
    claimed = softmax(3 * np.log(chances), axis=1)
    np.testing.assert_allclose(
        fit_calibration(claimed, answered(truth), True).apply(claimed), chances, atol=0.03
    )


@pytest.mark.parametrize(("n_labels", "exclusive"), [(2, True), (4, True), (3, False)])
def test_a_calibrated_explanation_adds_up_to_the_log_odds(n_labels, exclusive):
    rng = np.random.default_rng(0)
    raw = Explanation(rng.normal(size=n_labels), {name: rng.normal(size=(50, n_labels)) for name in "ab"})
    margins = raw.baseline + sum(raw.contributions.values())
    calibration = Calibration(0.7, 0.4, exclusive)
    why, scores = calibration.explain(raw), softmax(margins, axis=1) if exclusive else expit(margins)
    np.testing.assert_allclose(
        why.baseline + sum(why.contributions.values()), logit(calibration.apply(scores))
    )

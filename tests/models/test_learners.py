from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from tiecast.models.blend import Blend
from tiecast.models.linear import Compression, Regression
from tiecast.models.trees import BoostedTrees


def noisy_rows(n_classes):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(3000, 5)).astype(np.float32)
    labels = np.digitize(rows[:, 0] * rows[:, 1] + rows[:, 2], [0, 1][: n_classes - 1])
    rows[:, :4][rng.random((3000, 4)) < 0.1] = np.nan
    rows[2000:, 4][rng.random(1000) < 0.3] = np.nan
    return rows, labels


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_kernel_predicts_what_lightgbm_does(monkeypatch, n_classes):
    boosters, train = [], lightgbm.train
    monkeypatch.setattr(lightgbm, "train", lambda *a, **k: boosters.append(train(*a, **k)) or boosters[-1])
    rows, labels = noisy_rows(n_classes)
    ours = BoostedTrees(15).fit(rows[:1500], labels[:1500], n_classes=n_classes).margins(rows)
    theirs = boosters[0].predict(rows, raw_score=True)
    theirs = np.column_stack([np.zeros(len(rows)), theirs]) if n_classes == 2 else theirs
    np.testing.assert_allclose(ours, theirs + np.log(np.bincount(labels[:1500])), atol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_regression_equals_scikit_learns(n_classes):
    rows, labels = noisy_rows(n_classes)
    rows = np.nan_to_num(rows).astype(float)
    margins = Regression().fit(rows, labels, n_classes=n_classes).margins(rows)
    expected = LogisticRegression(tol=1e-8).fit(scale(rows), labels).predict_proba(scale(rows))
    np.testing.assert_allclose(softmax(margins, axis=1), expected, atol=2e-3)


@pytest.mark.parametrize("n_classes", [None, 3, 4])
def test_contributions_add_up_to_the_margins(n_classes):
    rows, labels = noisy_rows(min(n_classes or 2, 3))
    columns = dict(zip(["a1", "a2", "b", "c", "d"], rows.T, strict=True))
    blend = Blend((Regression(compression=Compression((2, 30))), BoostedTrees(20)), (0.3, 0.7))
    blend = blend.fit(columns, labels if n_classes else labels == 1, n_classes=n_classes)
    why = blend.explain(columns, lambda name: name[0])
    np.testing.assert_allclose(
        why.baseline + sum(why.contributions.values()), blend.margins(columns), atol=1e-9
    )
    assert np.abs(why.contributions["b"]).mean() > 5 * np.abs(why.contributions["c"]).mean()


def test_twelve_rows_are_enough_to_learn_a_threshold():
    rows = np.column_stack([np.arange(12), np.full(12, np.nan), np.ones(12)])
    truth = rows[:, 0] < 6
    assert list(BoostedTrees().fit(rows, truth).margins(rows) > 0) == list(truth)


@pytest.mark.parametrize("learner", [BoostedTrees(), Regression()])
def test_without_a_signal_a_learner_gives_the_base_rate(learner):
    blind = learner.fit(np.ones((4, 2)), np.array([False, False, False, True]))
    assert expit(blind.margins(np.full((1, 2), 5.0))) == pytest.approx(0.25)
    assert expit(learner.fit(np.eye(3), np.ones(3, bool)).margins(np.eye(3))) == pytest.approx(1, abs=1e-4)


def test_huge_numbers_are_learned_from():
    columns = {"size": np.geomspace(1, 1e300, 200), "other": np.linspace(0, 1, 200)}
    blend = Blend((Regression(), Regression(compression=Compression((2,))), BoostedTrees(10)))
    margins = blend.fit(columns, columns["other"] > 0.5).margins(columns)
    assert margins[:80].max() < 0 < margins[120:].min()


def test_trees_that_point_outside_their_arrays_are_refused():
    rows, labels = noisy_rows(2)
    forest = BoostedTrees(2).fit(rows, labels == 1).forest
    with pytest.raises(ValueError, match="do not fit"):
        replace(forest, splits=forest.splits + np.int32(5))

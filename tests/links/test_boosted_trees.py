import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from tiecast.learners import trees
from tiecast.learners.trees import BoostedTrees


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_kernel_predicts_what_scikit_learn_does(monkeypatch, n_classes):
    boosters = []

    def recorded(**options):
        boosters.append(HistGradientBoostingClassifier(**options))
        return boosters[-1]

    monkeypatch.setattr(trees, "HistGradientBoostingClassifier", recorded)
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(9000, 5)).astype(np.float32)
    labels = np.digitize(rows[:, 0] * rows[:, 1] + rows[:, 2], [0, 1][: n_classes - 1])
    rows[rng.random(rows.shape) < 0.1] = np.nan
    rows[(labels == 1) & (rng.random(9000) < 0.3), 3] = np.nan
    model = BoostedTrees(n_trees=15).fit(rows[:1500], labels[:1500], rng.random(1500))
    np.testing.assert_allclose(model.predict_proba(rows), boosters[0].predict_proba(rows), atol=1e-12)


def test_twelve_rows_are_enough_to_learn_a_threshold():
    rows = np.column_stack([np.arange(12), np.full(12, np.nan), np.ones(12)])
    labels = np.where(rows[:, 0] < 6, "low", "high")
    assert list(BoostedTrees().fit(rows, labels).predict(rows)) == list(labels)


def test_without_a_signal_it_gives_the_class_rates():
    np.testing.assert_allclose(BoostedTrees().fit(np.eye(3), [1, 1, 1]).predict_proba(np.eye(3)), 1)
    blind = BoostedTrees().fit(np.ones((4, 2)), [0, 0, 0, 1])
    np.testing.assert_allclose(blind.predict_proba([[5, 5]]), [[0.75, 0.25]])

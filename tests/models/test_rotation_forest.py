import networkx as nx
import numpy as np
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from tiecast.dimensions.edge_cluster import EdgeCluster
from tiecast.models import entropy_tree
from tiecast.models.rotation_forest import RotationForest
from tiecast.runtime import kernels


@parametrize_with_checks([RotationForest(n_estimators=3)])
def test_it_obeys_scikit_learn(estimator, check):
    check(estimator)


def test_a_tree_splits_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    rows = rng.integers(8, size=(900, 4)).astype(np.float32)
    labels = np.digitize(rows[:, 0] - rows[:, 1] + rng.normal(size=900) * 3, [-2, 2])
    columns, ours = np.ascontiguousarray(rows.T), np.zeros((900, 3))
    entropy_tree.grow_tree(columns, labels, 3, 40, rng).add_probabilities(columns, ours)
    oracle = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=40).fit(rows, labels)
    assert adjusted_rand_score(np.unique(ours, axis=0, return_inverse=True)[1], oracle.apply(rows)) == 1
    np.testing.assert_allclose(ours, oracle.predict_proba(rows), atol=0.04)


def test_rotation_finds_an_oblique_boundary_that_a_random_forest_misses():
    rng = np.random.default_rng(0)
    rows = 10 * rng.normal(size=(700, 1)) + rng.normal(size=(700, 3))
    labels = rows[:, 0] > rows[:, 1]
    ours, plain = (
        forest(20, random_state=0).fit(rows[:200], labels[:200]).score(rows[200:], labels[200:])
        for forest in (RotationForest, RandomForestClassifier)
    )
    assert ours > 0.9 > plain


def test_it_follows_sparse_dimensions_in_a_pipeline():
    graph = nx.karate_club_graph()
    adjacency, clubs = nx.to_scipy_sparse_array(graph), [club for _, club in graph.nodes(data="club")]
    pipeline = make_pipeline(EdgeCluster(4), RotationForest(5, random_state=0)).fit(adjacency, clubs)
    rows = pipeline[0].transform(adjacency).toarray()
    on_dense = RotationForest(5, random_state=0).fit(rows, clubs).predict_proba(rows)
    np.testing.assert_array_equal(pipeline.predict_proba(adjacency), on_dense)


def test_it_tells_three_wines_apart():
    assert cross_val_score(RotationForest(random_state=0), *load_wine(return_X_y=True), cv=3).mean() > 0.93


def test_the_number_of_threads_changes_nothing(monkeypatch):
    rows, labels = load_wine(return_X_y=True)
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(kernels, "thread_count", lambda threads=threads: threads)
        results.append(RotationForest(6, random_state=1).fit(rows, labels).predict_proba(rows))
    np.testing.assert_array_equal(*results)

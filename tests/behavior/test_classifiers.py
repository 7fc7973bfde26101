import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import LinearSVC

from tiecast.dimensions.graph import simple_graph
from tiecast.dimensions.spectrum import Spectrum
from tiecast.models.metrics import Weights
from tiecast.studies.behavior.decisions import likeliest_labels, mean_auc, paper_f1, strict_metrics
from tiecast.studies.behavior.labels import KnownLabels
from tiecast.studies.behavior.one_vs_rest import OneVsRest, logistic, squared_hinge
from tiecast.studies.behavior.predictions import HALF_RELIABLE_DEGREE, NOISE, most_informative
from tiecast.studies.behavior.ridge import SHARPNESS, fit_ridge, gaussian_features
from tiecast.studies.behavior.views import COARSE, smoothed
from tiecast.studies.behavior.votes import neighbour_votes, relaxed_beliefs

KARATE = simple_graph(nx.to_scipy_sparse_array(nx.karate_club_graph()))


def problem(rows=200, columns=30):
    rng = np.random.default_rng(0)
    features = (rng.random((rows, columns)) * (rng.random((rows, columns)) < 0.3)).astype(np.float32)
    signal = features @ rng.normal(size=(columns, 3)) + rng.normal(size=(rows, 3))
    return features, signal > np.diag(np.quantile(signal, [0.5, 0.8, 0.95], axis=0))


def karate_labels(label_by_actor):
    matrix = np.zeros((34, 2), np.float32)
    matrix[list(label_by_actor), list(label_by_actor.values())] = 1
    return KnownLabels(pd.Index(["a", "b"]), sparse.csr_array(matrix), np.arange(34))


def values(metrics):
    return {name: versions[0] for name, versions in metrics.items()}


def even(rows, seed=None):
    return Weights(np.ones(len(rows)), np.arange(len(rows)), seed)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("c", [0.1, 3.0])
@pytest.mark.parametrize(
    ("loss", "oracle"),
    [
        # A large intercept scale takes the penalty off liblinear's intercept.
        (squared_hinge, LinearSVC(dual=False, intercept_scaling=100, tol=1e-10)),
        (logistic, LogisticRegression(solver="newton-cholesky", tol=1e-10)),
    ],
)
def test_one_vs_rest_agrees_with_scikit_learn(form, c, loss, oracle):
    features, truth = problem()
    fits = (oracle.fit(features.astype(float), label, np.full(len(label), c)) for label in truth.T)
    expected = np.column_stack([fit.decision_function(features) for fit in fits])
    solver = OneVsRest(form(features), truth, loss)
    assert np.abs(solver.fit(c).margins(form(features)) - expected).mean() < 0.05
    assert solver.fit(c, tolerance=1e-9).margins(form(features)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("loss", [squared_hinge, logistic])
def test_a_label_that_all_or_none_have_is_predicted_so(loss):
    features, _ = problem()
    margins = OneVsRest(features, np.tile([True, False], (200, 1)), loss).fit(1.0).margins(features)
    assert (margins * [1, -1] > 0.9).all()


@pytest.mark.parametrize("columns", [8, 60])
def test_left_out_predictions_equal_refits(columns):
    features, truth = problem(40, columns)
    fit = fit_ridge(features, truth, (0.5,))
    expected = Ridge(0.5).fit(features, truth).predict(features) - truth.mean(axis=0)
    assert fit.predict(features) == pytest.approx(expected, abs=1e-4)
    for row in range(40):
        rows, others = np.delete(features, row, 0), np.delete(truth, row, 0)
        expected = Ridge(0.5).fit(rows, others).predict(features[[row]])[0] - others.mean(axis=0)
        assert fit.left_out[row] == pytest.approx(expected, abs=1e-3)


def test_gaussian_features_give_the_kernel():
    rows = problem(40, 8)[0]
    features = gaussian_features(rows[:20])(rows)
    assert features @ features[:20].T == pytest.approx(rbf_kernel(rows, rows[:20], SHARPNESS), abs=1e-3)


def test_smoothing_is_personalised_pagerank():
    rows, looped = problem(34, 3)[0], KARATE.toarray() + np.eye(34)
    walk = looped / np.sqrt(np.outer(looped.sum(axis=0), looped.sum(axis=0)))
    expected = np.linalg.solve(np.eye(34) - 0.5 * walk, 0.5 * rows)
    assert smoothed(KARATE, rows, 0.5) == pytest.approx(expected, abs=1e-3)


def test_wvrn_reaches_the_harmonic_solution():
    known = karate_labels({0: 0, 3: 0, 8: 1, 33: 1})
    free, laplacian = np.flatnonzero(~known.labelled), np.diag(KARATE.sum(axis=1)) - KARATE.toarray()
    harmonic = np.linalg.solve(laplacian[np.ix_(free, free)], (KARATE @ known.matrix).toarray()[free])
    assert relaxed_beliefs(KARATE, known)[free] + known.rates == pytest.approx(harmonic, abs=0.02)


@pytest.mark.parametrize("steps", [1, 2])
def test_no_vote_hears_the_actors_own_label(steps):
    others = {actor: actor % 2 for actor in range(1, 20)}
    votes = []
    for label in (0, 1):
        known = karate_labels(others | {0: label})
        vars(known)["rates"] = np.float32([0.5, 0.5])
        votes.append(neighbour_votes(KARATE, known, steps)(np.array([0, 1])))
    assert votes[0][0] == pytest.approx(votes[1][0], abs=1e-5)
    assert votes[0][1] != pytest.approx(votes[1][1], abs=1e-5)


def test_mean_auc_agrees_with_scikit_learn():
    features, truth = problem(400)
    scores = (truth + np.random.default_rng(1).normal(size=truth.shape)).round(1)
    each = [roc_auc_score(has, ranked) for has, ranked in zip(truth.T, scores.T, strict=True)]
    expected = np.average(each, weights=truth.sum(axis=0))
    assert mean_auc(truth, scores, even(features))["auc"] == pytest.approx([expected])


@given(st.integers(0, 999))
def test_paper_protocol_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, scores = rng.random((20, 6)) < 0.3, rng.integers(4, size=(20, 6)).astype(float)
    given_labels = np.argsort(-scores, kind="stable").argsort() < truth.sum(axis=1, keepdims=True)
    expected = {
        f"{mean}_f1": f1_score(truth, given_labels, average=mean, zero_division=0)
        for mean in ("micro", "macro")
    }
    assert values(paper_f1(truth, scores, even(truth))) == pytest.approx(expected)


def test_strict_rule_gives_everyone_a_label_and_the_rest_to_the_surest():
    scores = np.array([[0.9, 0.8, 0.7], [0.1, 0.2, 0.1], [0.5, 0.6, 0.1]])
    assert likeliest_labels(scores, 5 / 3).tolist() == [[1, 1, 1], [0, 1, 0], [0, 1, 0]]
    assert likeliest_labels(np.ones((10, 3)), 1.5).sum() == 15


def test_strict_protocol_is_not_told_who_has_more_labels():
    truth, scores = np.array([[1, 1, 0], [1, 0, 0]], dtype=bool), np.array([[0.9, 0.2, 0], [0.9, 0.8, 0]])
    assert values(paper_f1(truth, scores, even(truth))) == pytest.approx({"micro_f1": 1, "macro_f1": 2 / 3})
    expected = {"micro_f1": 2 / 3, "macro_f1": 1 / 2, "precision": 2 / 3, "recall": 2 / 3}
    assert values(strict_metrics(truth, scores, 1.5, even(truth))) == pytest.approx(expected)


def test_label_next_is_the_greedy_variance_reduction():
    rng = np.random.default_rng(0)
    spectrum, labelled, pool = Spectrum.of(KARATE, 8, rng), [0, 1], np.arange(2, 34)
    places, degrees = spectrum.directions(np.arange(34), COARSE).astype(float), spectrum.degrees

    def uncertainty(actors):
        precision = places[actors].T @ places[actors] / NOISE + np.eye(places.shape[1])
        return np.trace(places[pool] @ np.linalg.solve(precision, places[pool].T))

    total, reliability = uncertainty(labelled), degrees / (degrees + HALF_RELIABLE_DEGREE)
    for actor, gain in zip(*most_informative(spectrum, np.array(labelled), pool, 6, rng), strict=True):
        gains = {
            other: reliability[other] * (uncertainty(labelled) - uncertainty([*labelled, other])) / total
            for other in np.setdiff1d(pool, labelled)
        }
        assert gain == pytest.approx(gains[actor], rel=1e-3) == max(gains.values())
        labelled.append(actor)

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

from tiecast.dimensions.graph import simple_graph
from tiecast.dimensions.spectrum import Spectrum
from tiecast.studies.behavior.decisions import likeliest_labels, paper_f1, strict_f1
from tiecast.studies.behavior.features import COARSE
from tiecast.studies.behavior.label_next import HALF_RELIABLE_DEGREE, NOISE, most_informative
from tiecast.studies.behavior.labels import KnownLabels
from tiecast.studies.behavior.one_vs_rest import OneVsRest, logistic, squared_hinge
from tiecast.studies.behavior.relational import fit_relational_neighbour
from tiecast.studies.behavior.ridge import fit_ridge
from tiecast.studies.behavior.votes import NeighbourVotes, SpreadVotes

KARATE = simple_graph(nx.to_scipy_sparse_array(nx.karate_club_graph()))


def problem(rows=200, columns=30):
    rng = np.random.default_rng(0)
    features = (rng.random((rows, columns)) * (rng.random((rows, columns)) < 0.3)).astype(np.float32)
    signal = features @ rng.normal(size=(columns, 3)) + rng.normal(size=(rows, 3))
    return features, signal > np.diag(np.quantile(signal, [0.5, 0.8, 0.95], axis=0))


def karate_labels(label_by_actor):
    matrix = np.zeros((34, 2), np.float32)
    matrix[list(label_by_actor), list(label_by_actor.values())] = 1
    return KnownLabels(pd.Index(["a", "b"]), sparse.csr_array(matrix))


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
    fits = (oracle.set_params(C=c).fit(features.astype(float), label) for label in truth.T)
    expected = np.column_stack([fit.decision_function(features) for fit in fits])
    solver = OneVsRest(form(features), truth, loss)
    assert np.abs(solver.fit(c).margins(form(features)) - expected).mean() < 0.05
    assert solver.fit(c, tolerance=1e-9).margins(form(features)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("loss", [squared_hinge, logistic])
def test_a_label_that_all_or_none_have_is_predicted_so(loss):
    features, _ = problem()
    margins = OneVsRest(features, np.tile([True, False], (200, 1)), loss).fit(1.0).margins(features)
    assert (margins * [1, -1] > 0.9).all()


def test_left_out_predictions_equal_refits():
    features, truth = problem(40, 8)
    centred, targets = features - features.mean(axis=0), truth - truth.mean(axis=0)
    fit = fit_ridge(features, truth, (0.5,))
    assert fit.predict(features) == pytest.approx(
        Ridge(0.5).fit(features, targets).predict(features), abs=1e-4
    )
    for row in range(40):
        refit = Ridge(0.5, fit_intercept=False).fit(np.delete(centred, row, 0), np.delete(targets, row, 0))
        assert fit.left_out[row] == pytest.approx(refit.predict(centred[[row]])[0], abs=1e-4)


def test_wvrn_reaches_the_harmonic_solution():
    known = karate_labels({0: 0, 3: 0, 8: 1, 33: 1})
    free, laplacian = known.unlabelled, np.diag(KARATE.sum(axis=1)) - KARATE.toarray()
    harmonic = np.linalg.solve(laplacian[np.ix_(free, free)], (KARATE @ known.matrix).toarray()[free])
    assert fit_relational_neighbour(KARATE, known)(free) == pytest.approx(harmonic, abs=0.02)


@pytest.mark.parametrize(
    "make", [NeighbourVotes, lambda *parts: SpreadVotes(*parts, np.random.default_rng(0))]
)
def test_no_vote_hears_the_actors_own_label(make):
    others = {actor: actor % 2 for actor in range(1, 20)}
    votes = []
    for label in (0, 1):
        known = karate_labels(others | {0: label})
        vars(known)["rates"] = np.float32([0.5, 0.5])
        votes.append(np.array(make(KARATE, known)(np.array([0, 1]))))
    assert votes[0][:, 0] == pytest.approx(votes[1][:, 0], abs=1e-5)
    assert votes[0][:, 1] != pytest.approx(votes[1][:, 1], abs=1e-5)


@given(st.integers(0, 999))
def test_paper_protocol_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, scores = rng.random((20, 6)) < 0.3, rng.integers(4, size=(20, 6)).astype(float)
    given_labels = np.argsort(-scores, kind="stable").argsort() < truth.sum(axis=1, keepdims=True)
    expected = {
        f"{mean}_f1": f1_score(truth, given_labels, average=mean, zero_division=0)
        for mean in ("micro", "macro")
    }
    assert paper_f1(truth, scores) == pytest.approx(expected)


def test_strict_rule_gives_everyone_a_label_and_the_rest_to_the_surest():
    scores = np.array([[0.9, 0.8, 0.7], [0.1, 0.2, 0.1], [0.5, 0.6, 0.1]])
    assert likeliest_labels(scores, 5 / 3).tolist() == [[1, 1, 1], [0, 1, 0], [0, 1, 0]]
    assert likeliest_labels(np.ones((10, 3)), 1.5).sum() == 15


def test_strict_protocol_is_not_told_who_has_more_labels():
    truth, scores = np.array([[1, 1, 0], [1, 0, 0]], dtype=bool), np.array([[0.9, 0.2, 0], [0.9, 0.8, 0]])
    assert paper_f1(truth, scores) == pytest.approx({"micro_f1": 1, "macro_f1": 2 / 3})
    assert strict_f1(truth, scores, 1.5) == pytest.approx({"micro_f1": 2 / 3, "macro_f1": 1 / 2})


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

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from tiecast.factorgraph.likelihood import Likelihood, fit_likelihood
from tiecast.factorgraph.model import FactorGraph, flatten, make_factors, unflatten
from tiecast.factorgraph.propagation import clamp, propagate
from tiecast.factorgraph.pseudolikelihood import fit_pseudolikelihood


def small_graph(n_states, loopy):
    rng = np.random.default_rng(n_states)
    pairs = np.array([[4, 5], [5, 0]] if loopy else [[4, 5]])
    factors = [
        make_factors("triple", np.array([[0, 1, 2], [2, 3, 4]]), n_states, strengths=np.array([1, 0.5])),
        make_factors("pair", pairs, n_states, symmetric=True),
    ]
    graph = FactorGraph(np.array([0, -1, 1, -1, -1, 1]), {"x": rng.normal(size=(6, 2))}, factors, n_states)
    zeros = graph.zero_weights()
    return graph, unflatten(rng.normal(scale=0.5, size=len(flatten(zeros))), zeros)


@pytest.mark.parametrize("n_states", [2, 3])
def test_likelihood_is_exact_on_a_tree(n_states):
    graph, weights = small_graph(n_states, loopy=False)
    states = np.array(list(itertools.product(range(n_states), repeat=6)))
    scores = graph.unary(weights)[np.arange(6), states].sum(axis=1)
    for potentials in graph.potentials(weights):
        for scope, kind in zip(potentials.scopes, potentials.kinds, strict=True):
            scores += potentials.log_tables[kind].reshape((n_states,) * len(scope))[tuple(states[:, scope].T)]
    agrees = ((states == graph.labels) | (graph.labels < 0)).all(axis=1)
    value, _ = Likelihood([graph], 100, 1e-12, 0.0)(weights)
    assert value == pytest.approx(logsumexp(scores[agrees]) - logsumexp(scores))


@pytest.mark.parametrize("n_states", [2, 3])
@pytest.mark.parametrize("loopy", [False, True])
def test_gradient_matches_finite_differences(n_states, loopy):
    graph, weights = small_graph(n_states, loopy)
    likelihood, vector = Likelihood([graph], 200, 1e-12, 0.0), flatten(weights)
    slopes = [
        (likelihood(unflatten(vector + step, weights))[0] - likelihood(unflatten(vector - step, weights))[0])
        / 2e-5
        for step in 1e-5 * np.eye(len(vector))
    ]
    np.testing.assert_allclose(flatten(likelihood(weights)[1]), slopes, atol=1e-6)


def agreeing_pairs(n_pairs, known, name="intercept"):
    """Pairs that agree nine times in ten, so that the true log odds ratio is 2 log 9."""
    rng = np.random.default_rng(n_pairs)
    first = rng.integers(2, size=n_pairs)
    truth = np.column_stack([first, first ^ (rng.random(n_pairs) < 0.1)]).ravel()
    factors = make_factors("agree", np.arange(2 * n_pairs).reshape(-1, 2), symmetric=True)
    return FactorGraph(np.where(rng.random(len(truth)) < known, truth, -1), {}, [factors], name=name), truth


def log_odds_ratio(fit):
    return fit.weights["agree"] @ [1, -2, 1]


def test_learners_recover_the_planted_coupling():
    graph, _ = agreeing_pairs(4000, known=1.0)
    assert log_odds_ratio(fit_pseudolikelihood([graph])) == pytest.approx(2 * np.log(9), abs=0.3)
    graph, _ = agreeing_pairs(4000, known=0.6)
    fit = fit_likelihood([graph], rate=0.1)
    assert log_odds_ratio(fit) == pytest.approx(2 * np.log(9), abs=0.4)
    assert fit.trace[-1] > fit.trace[0]


@pytest.mark.parametrize("learn", [fit_pseudolikelihood, fit_likelihood])
def test_a_graph_learns_from_another_through_shared_names(learn):
    source, _ = agreeing_pairs(500, known=1.0, name="source")
    target, truth = agreeing_pairs(400, known=1.0, name="target")
    target = replace(target, labels=np.where(np.arange(len(truth)) % 2, -1, truth))
    together = target.infer(learn([source, target]).weights).marginals[1::2]
    alone = target.infer(learn([target]).weights).marginals[1::2]
    assert together[np.arange(400), truth[1::2]].mean() > 0.7 > alone[np.arange(400), truth[1::2]].mean()


@pytest.mark.parametrize("n_states", [2, 3])
def test_dropping_settled_factors_changes_no_marginal(n_states):
    graph, weights = small_graph(n_states, loopy=True)
    whole = propagate(clamp(graph.unary(weights), graph.labels), graph.potentials(weights), 200, 1e-12)
    np.testing.assert_allclose(graph.infer(weights, tol=1e-12).marginals, whole.marginals, atol=1e-9)

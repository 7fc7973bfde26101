import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logsumexp

from tiecast.errors import InputError
from tiecast.factorgraph.propagation import belief_propagation


def enumerate_marginals(unary, factors, combine=logsumexp):
    n, k = unary.shape
    states = np.array(list(itertools.product(range(k), repeat=n)))
    scores = unary[np.arange(n), states].sum(axis=1)
    for scopes, table in factors:
        for scope in scopes:
            scores += table[tuple(states[:, scope].T)]
    logs = np.array([[combine(scores[states[:, v] == s]) for s in range(k)] for v in range(n)])
    return np.exp(logs - logsumexp(logs, axis=1, keepdims=True))


def random_tree(rng, n_states, size):
    factors, n = [], 1
    while n < 6:
        arity = rng.integers(2, 4)
        scope = rng.permutation([rng.integers(n), *range(n, n + arity - 1)])
        factors.append((scope[None], rng.uniform(-size, size, (n_states,) * arity)))
        n += arity - 1
    return rng.uniform(-size, size, (n, n_states)), factors


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(2, 3), st.sampled_from([1, 50, 80]), st.booleans(), st.booleans())
def test_exact_on_trees(seed, n_states, size, max_product, damped):
    rng = np.random.default_rng(seed)
    unary, factors = random_tree(rng, n_states, size)
    clamped = np.where(rng.random(len(unary)) < 0.3, rng.integers(n_states, size=len(unary)), -1)
    found = belief_propagation(unary, factors, damping=0.4 * damped, max_product=max_product, clamped=clamped)
    for variable in np.flatnonzero(clamped >= 0):
        unary[variable, np.arange(n_states) != clamped[variable]] = -np.inf
    expected = enumerate_marginals(unary, factors, np.max if max_product else logsumexp)
    assert found.converged
    np.testing.assert_allclose(found.marginals, expected, atol=1e-7)


@pytest.mark.parametrize("n_states", [2, 3])
@pytest.mark.parametrize("weight", [1.0, 50.0])
def test_hub_whose_evidence_cancels(n_states, weight):
    """The first half of 100,000 neighbours pulls far beyond the range of a float, and the rest pulls back."""
    leaves = 100_000
    scopes = np.column_stack([np.zeros(leaves, int), np.arange(1, leaves + 1)])
    unary = np.zeros((leaves + 1, n_states))
    unary[0, 1] = 0.7
    clamped = np.r_[-1, np.repeat([1, 0], leaves // 2)]
    found = belief_propagation(unary, [(scopes, weight * (2 * np.eye(n_states) - 1))], clamped=clamped)
    assert found.converged
    assert found.marginals[0, 1] == pytest.approx(expit(0.7), abs=1e-5)


def test_two_state_path_agrees_with_the_general_one_on_loops():
    rng = np.random.default_rng(0)
    scopes = np.array([rng.choice(30, 3, replace=False) for _ in range(60)])
    unary, table = rng.normal(size=(30, 2)), rng.normal(scale=0.3, size=(2, 2, 2))
    padded = belief_propagation(
        np.pad(unary, [(0, 0), (0, 1)], constant_values=-np.inf), [(scopes, np.pad(table, (0, 1)))]
    )
    found = belief_propagation(unary, [(scopes, table.ravel())])
    np.testing.assert_allclose(found.marginals, padded.marginals[:, :2], atol=1e-7)


def test_hard_constraints():
    differ = np.where(np.eye(2), -np.inf, 0)
    found = belief_propagation(np.log([[0.2, 0.8], [0.5, 0.5], [0.5, 0.5]]), [([[0, 1], [1, 2]], differ)])
    np.testing.assert_allclose(found.marginals[:, 1], [0.8, 0.2, 0.8])


def test_converged_is_truthful_under_heavy_damping():
    unary, factors = random_tree(np.random.default_rng(1), 2, 2)
    found = belief_propagation(unary, factors, max_sweeps=5, tol=1e-3, damping=0.99999)
    assert (found.converged, found.sweeps) == (False, 5)


@pytest.mark.parametrize(
    ("unary", "scopes", "table", "message"),
    [
        (np.zeros(3), [[0, 1]], np.eye(2), "shape"),
        (np.full((3, 2), np.nan), [[0, 1]], np.eye(2), "NaN"),
        (np.zeros((3, 2)), [[0, 3]], np.eye(2), "from 0 to 2"),
        (np.zeros((3, 2)), [[-1, 2]], np.eye(2), "from 0 to 2"),
        (np.zeros((3, 2)), [[1, 1]], np.eye(2), "twice"),
        (np.zeros((3, 2)), [[0, 1]], np.eye(3), "needs the shape"),
        (np.zeros((3, 2)), [[0.5, 1]], np.eye(2), "whole numbers"),
    ],
)
def test_bad_input_is_refused(unary, scopes, table, message):
    with pytest.raises(InputError, match=message):
        belief_propagation(unary, [(scopes, table)])

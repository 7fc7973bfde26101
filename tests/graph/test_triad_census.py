from math import comb

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tiecast.errors import InputError
from tiecast.graph.triad_census import triad_census


@given(st.integers(1, 16), st.floats(0, 1), st.integers(0, 999))
def test_equals_networkx(size, density, seed):
    graph = nx.gnp_random_graph(size, density, seed, directed=True)
    census = triad_census(nx.to_scipy_sparse_array(graph))
    assert list(census.items()) == list(nx.triadic_census(graph).items())
    assert all(type(count) is int for count in census.values())


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
def test_loops_weights_and_stored_zeros_do_not_count(layout, kind):
    rng = np.random.default_rng(0)
    rows, columns = np.nonzero(rng.random((12, 12)) < 0.5)
    weights = rng.choice([-2.0, 0.0, 0.25, 256.0], len(rows))
    matrix = getattr(sparse, f"coo_{kind}")((weights, (rows, columns))).asformat(layout)
    before = matrix.toarray()
    graph = nx.DiGraph((before != 0) & ~np.eye(12, dtype=bool))
    assert triad_census(matrix) == nx.triadic_census(graph)
    assert np.array_equal(matrix.toarray(), before)


def test_counts_past_64_bits_are_exact():
    size, leaves = 4_000_000, 100_000
    star = sparse.coo_array((np.ones(leaves), (np.zeros(leaves, int), 1 + np.arange(leaves))), (size, size))
    census = triad_census(star)
    assert census["021D"] == comb(leaves, 2)
    assert census["012"] == leaves * (size - leaves - 1)
    assert census["003"] == comb(size - 1, 3) + comb(size - leaves - 1, 2) > 2**63


def test_an_empty_network_has_no_triads():
    assert set(triad_census(sparse.csr_array((0, 0))).values()) == {0}


def test_a_matrix_that_is_not_square_is_refused():
    with pytest.raises(InputError, match="square"):
        triad_census(sparse.csr_array((3, 4)))

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import tiecast
from tiecast.errors import InputError
from tiecast.graph.pair_sums import Product
from tiecast.graph.strongest import strongest
from tiecast.graph.walks import RandomWalks


def random_matrix(shape, density, seed):
    return sparse.random_array(shape, density=density, rng=seed, format="csr", dtype=np.float32)


@given(st.floats(0.01, 0.3), st.integers(0, 99))
def test_walks_equal_the_powers_of_the_transition_matrix_whoever_else_is_asked(density, seed):
    half = random_matrix((40, 40), density, seed)
    ties, pairs = (half + half.T).tocsr(), np.random.default_rng(seed).integers(40, size=(300, 2))
    step = ties.toarray() / ties.sum(axis=1).clip(1e-9)[:, None]
    wanted = np.array([np.linalg.matrix_power(step, steps)[tuple(pairs.T)] for steps in range(1, 7)])
    walks = RandomWalks(ties)
    exact, pushed = (walks.chances(pairs, 6, resolution) for resolution in (2**28, 300))
    np.testing.assert_allclose(exact, wanted, atol=1e-5)
    assert (pushed <= exact + 1e-6).all() and (pushed[0] == exact[0]).all()
    np.testing.assert_array_equal(walks.chances(pairs[:1], 6, 300), pushed[:, :1])


@given(st.floats(0.01, 0.5), st.integers(1, 30), st.integers(0, 99))
def test_the_strongest_entries_are_those_of_the_dense_product(density, most, seed):
    first, second, barred = (
        random_matrix(shape, density, seed + place)
        for place, shape in enumerate([(9, 20), (20, 25), (9, 25)])
    )
    pull, product = np.random.default_rng(seed).random(25), (first @ second).toarray()
    merit = np.where(barred.toarray() > 0, 0, product * pull)
    kept = (merit > 0) & ((-merit).argsort(axis=1).argsort(axis=1) < most)
    np.testing.assert_allclose(
        strongest(first, second, most, pull, barred).toarray(), product * kept, atol=1e-6
    )
    cells = np.argwhere(product >= 0)
    np.testing.assert_allclose(Product(first, second.T.tocsr()).at(cells), product.ravel(), atol=1e-6)


def test_pair_features_take_a_network_and_ids():
    graph = nx.karate_club_graph()
    network = tiecast.read_network(pd.DataFrame(list(graph.edges), columns=["source", "target"]))
    found = tiecast.pair_features(network, [(0, 33), ("2", 30)], ["common_neighbors"])["common_neighbors"]
    assert found.tolist() == [len(nx.common_neighbors(graph, *pair)) for pair in ((0, 33), (2, 30))]
    with pytest.raises(InputError, match="no actor 'nobody'"):
        tiecast.pair_features(network, [(0, "nobody")])

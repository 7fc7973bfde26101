import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.integrate import quad
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from tiecast.dimensions.baselines import BlockModel, ModMax, NodeCluster
from tiecast.dimensions.edge_cluster import EdgeCluster
from tiecast.dimensions.eigen import leading_eigenpairs
from tiecast.dimensions.graph import simple_graph
from tiecast.dimensions.net_mf import NetMF
from tiecast.dimensions.products import times, unit_rows
from tiecast.errors import InputError, NotApplicable
from tiecast.papers.behavior.sparsity import degree_bound, fit_power_law, power_law_bound

every_estimator = pytest.mark.parametrize("kind", [EdgeCluster, ModMax, BlockModel, NodeCluster, NetMF])
BLOCKS = nx.planted_partition_graph(4, 200, 0.15, 0.004, seed=0)


def dense(dimensions):
    return dimensions.toarray() if sparse.issparse(dimensions) else dimensions


@every_estimator
def test_estimators_recover_planted_blocks_and_repeat_themselves(kind):
    adjacency, blocks = nx.to_scipy_sparse_array(BLOCKS, nodelist=range(800)), np.arange(800) // 200
    estimator = kind(n_dimensions=12, random_state=3)
    dimensions = unit_rows(dense(estimator.fit_transform(adjacency)))
    assert np.array_equal(dimensions, unit_rows(dense(clone(estimator).fit_transform(adjacency))))
    assert estimator.fit(adjacency) is estimator
    classifier = LogisticRegression().fit(dimensions[::2], blocks[::2])
    assert classifier.score(dimensions[1::2], blocks[1::2]) > 0.9


@every_estimator
@pytest.mark.parametrize(
    "graph",
    [nx.empty_graph(3), nx.path_graph(2), nx.star_graph(700), nx.complete_graph(9), nx.ladder_graph(400)],
)
def test_odd_networks_keep_the_shape_and_leave_isolated_actors_at_zero(kind, graph):
    adjacency = sparse.block_diag([nx.to_scipy_sparse_array(graph), sparse.csr_array((2, 2), dtype=int)])
    dimensions = dense(kind(n_dimensions=16).fit_transform(adjacency))
    assert dimensions.shape == (len(graph) + 2, 16)
    assert np.isfinite(dimensions).all()
    assert not dimensions[-2:].any()


@every_estimator
def test_bad_input_is_named(kind):
    with pytest.raises(InputError, match="square"):
        kind().fit(sparse.csr_array((2, 3)))
    with pytest.raises(InputError, match="n_dimensions"):
        kind(n_dimensions=0).fit(sparse.eye_array(3))


def test_mod_max_gives_the_leading_eigenvectors_of_the_modularity_matrix():
    modularity = nx.modularity_matrix(BLOCKS)
    vectors = ModMax(40).fit_transform(nx.to_scipy_sparse_array(BLOCKS))
    expected = np.linalg.eigvalsh(modularity)[::-1]
    assert vectors.T @ vectors == pytest.approx(np.eye(40), abs=1e-3)
    assert np.diag(vectors.T @ modularity @ vectors)[:25] == pytest.approx(expected[:25], rel=2e-3)


@pytest.mark.parametrize("graph", [nx.complete_bipartite_graph(300, 400), nx.caveman_graph(140, 5)])
def test_eigenvalues_are_found_where_they_repeat_or_mirror(graph):
    adjacency = simple_graph(nx.to_scipy_sparse_array(graph))
    values, _ = leading_eigenpairs(lambda block: times(adjacency, block), 700, 20, np.random.default_rng(0))
    assert values == pytest.approx(np.linalg.eigvalsh(adjacency.toarray())[::-1][:20], rel=1e-3, abs=0.05)


def test_node_cluster_gives_one_affiliation_each():
    assert (NodeCluster(70).fit_transform(nx.to_scipy_sparse_array(BLOCKS)).sum(axis=1) == 1).all()


@given(st.integers(0, 30), st.integers(1, 30), st.integers(1, 40))
def test_times_is_the_matrix_product(rows, inner, columns):
    rng = np.random.default_rng(rows)
    left = rng.normal(size=(rows, inner)) * (rng.random((rows, inner)) < 0.5)
    right = rng.normal(size=(inner, columns))
    assert times(sparse.csr_array(left), right) == pytest.approx(left @ right, abs=1e-4)


@pytest.mark.parametrize(("exponent", "k"), [(2.14, 1000), (2.5, 10), (3.0, 200)])
def test_power_law_bound_is_the_mean_of_the_capped_degree(exponent, k):
    below = quad(lambda degree: (exponent - 1) * degree ** (1 - exponent), 1, k)[0]
    assert power_law_bound(exponent, k) == pytest.approx(below / k + k ** (1 - exponent))


def test_degree_bound_caps_each_actor_at_k():
    assert degree_bound(np.array([0, 1, 3, 9]), 4) == 0.5


def test_power_law_fit_finds_the_exponent():
    assert fit_power_law(np.random.default_rng(0).zipf(2.4, 100_000))[0] == pytest.approx(2.4, abs=0.08)
    with pytest.raises(NotApplicable):
        fit_power_law(np.full(100, 4))

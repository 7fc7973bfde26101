import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import NotFittedError

from tiecast.dimensions import edge_kmeans
from tiecast.dimensions.edge_cluster import EdgeCluster
from tiecast.errors import InputError

graphs = st.builds(nx.gnm_random_graph, st.integers(2, 40), st.integers(1, 120), seed=st.integers(0, 999))
matrices = graphs.map(nx.to_scipy_sparse_array)
KARATE = nx.to_scipy_sparse_array(nx.karate_club_graph(), weight=None)


def dense_counts(model, n_actors):
    counts = np.zeros((n_actors, model.n_dimensions))
    for edge, cluster in zip(model.edges_, model.labels_, strict=True):
        counts[edge, cluster] += 1
    return counts


def cosines(model, n_actors):
    counts = dense_counts(model, n_actors)
    centroids = counts / np.maximum(np.linalg.norm(counts, axis=0), 1e-12)
    return centroids[model.edges_].sum(axis=1) / np.sqrt(2)


def own(values, model):
    return values[np.arange(len(values)), model.labels_]


@given(matrices, st.integers(1, 12))
def test_dimensions_are_the_clusters_of_an_actors_edges(adjacency, k):
    model = EdgeCluster(k)
    dimensions = model.fit_transform(adjacency).toarray()
    assert np.array_equal(model.edges_, np.argwhere(np.triu(adjacency.toarray())))
    assert np.array_equal(dimensions, dense_counts(model, adjacency.shape[0]) > 0)
    assert np.array_equal(dimensions, model.transform(adjacency).toarray())
    assert (dimensions.sum(axis=1) <= adjacency.sum(axis=1)).all()
    assert model.cohesion_ == pytest.approx(own(cosines(model, adjacency.shape[0]), model).mean())


@given(st.integers(0, 999), st.integers(1, 30))
def test_each_edge_ends_at_its_nearest_centroid(seed, k):
    adjacency = nx.to_scipy_sparse_array(nx.barabasi_albert_graph(60, 3, seed))
    model = EdgeCluster(k, tol=0, max_iter=200, random_state=seed).fit(adjacency)
    similarities = cosines(model, 60)
    assert own(similarities, model) == pytest.approx(similarities.max(axis=1), abs=1e-6)


def test_result_does_not_depend_on_how_the_work_is_cut(monkeypatch):
    whole = EdgeCluster(6).fit(KARATE).labels_
    monkeypatch.setattr(edge_kmeans, "SMALLEST_PIECE", 1)
    assert np.array_equal(EdgeCluster(6).fit(KARATE).labels_, whole)


@pytest.mark.parametrize(
    "variant",
    [
        sparse.triu(KARATE),
        sparse.csc_matrix(sparse.tril(KARATE)),
        sparse.lil_array(KARATE * -2.5),
        sparse.dok_array(KARATE.astype(bool)),
        KARATE + sparse.eye_array(34),
        KARATE.toarray(),
    ],
)
def test_direction_weight_loops_and_format_change_nothing(variant):
    assert (EdgeCluster(5).fit_transform(variant) != EdgeCluster(5).fit_transform(KARATE)).nnz == 0


def test_with_more_clusters_than_edges_each_edge_has_its_own():
    dimensions = EdgeCluster(100).fit_transform(KARATE)
    assert sorted(dimensions.sum(axis=0)) == [0] * 22 + [2] * 78


def test_components_without_a_seed_are_dealt_out_whole():
    triangles = nx.disjoint_union_all([nx.complete_graph(3)] * 40)
    dimensions = EdgeCluster(4).fit_transform(nx.to_scipy_sparse_array(triangles))
    assert (dimensions.sum(axis=1) == 1).all()
    assert (dimensions.sum(axis=0) == 30).all()


def test_clusters_keep_growing_along_a_long_path():
    model = EdgeCluster(1, max_iter=10).fit(nx.to_scipy_sparse_array(nx.path_graph(5000)))
    assert model.n_iter_ == 10
    assert (model.labels_ == 0).all()


@given(matrices, st.integers(1, 8), st.integers(2, 6))
def test_updates_add_new_edges_and_actors_and_move_no_old_edge(adjacency, k, batches):
    model, placed, n_actors = EdgeCluster(k), {}, adjacency.shape[0]
    for size in np.linspace(1, n_actors, batches).astype(int):
        model.partial_fit(adjacency[:size, :size])
        now = dict(zip(map(tuple, model.edges_), model.labels_, strict=True))
        assert placed.items() <= now.items()
        placed = now
    assert len(placed) == adjacency.nnz // 2
    assert np.array_equal(model.ledger_.squares, (dense_counts(model, n_actors) ** 2).sum(axis=0))


def test_a_new_actor_joins_the_cluster_of_its_neighbours():
    cliques = nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(5))
    fits = [EdgeCluster(2, random_state=seed).fit(nx.to_scipy_sparse_array(cliques)) for seed in range(10)]
    model = pickle.loads(pickle.dumps(max(fits, key=lambda fit: fit.cohesion_)))
    new = sparse.coo_array(([1, 1], ([10, 10], [7, 8])), shape=(11, 11))
    foreseen = model.transform(new).toarray()
    assert len(model.edges_) == 20
    model.partial_fit(new)
    assert np.array_equal(foreseen[10], dense_counts(model, 11)[10] > 0)
    assert np.array_equal(foreseen[10], dense_counts(model, 11)[9] > 0)


def test_fit_forgets_an_earlier_network():
    assert len(EdgeCluster(3).fit(KARATE).fit(sparse.csr_array([[0, 1], [0, 0]])).edges_) == 1


def test_misuse_is_named():
    with pytest.raises(NotFittedError):
        EdgeCluster().transform(KARATE)
    with pytest.raises(InputError, match="NaN"):
        EdgeCluster().fit(KARATE * np.nan)
    with pytest.raises(InputError, match="call fit"):
        EdgeCluster(3).fit(KARATE).set_params(n_dimensions=4).partial_fit(KARATE)


def test_blogcatalog_is_six_percent_dense(real_dataset):
    dimensions = EdgeCluster(500).fit_transform(real_dataset("blogcatalog").adjacency)
    assert 0.05 < dimensions.mean() < 0.07

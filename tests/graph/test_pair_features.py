import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tiecast.errors import InputError
from tiecast.graph.pair_features import FEATURES, INDICES, PairStructure, pair_features

graphs = st.builds(
    nx.gnp_random_graph, st.integers(2, 12), st.floats(0, 0.7), st.integers(0, 999), st.booleans()
)


def matrix_of(graph):
    return sparse.csr_array(nx.to_numpy_array(graph))


def length(graph, u, v):
    return nx.shortest_path_length(graph, u, v) if nx.has_path(graph, u, v) else np.inf


def local_path(graph, u, v):
    dense = nx.to_numpy_array(graph)
    return (dense @ dense + 0.01 * dense @ dense @ dense)[u, v]


def expected(graph, u, v):
    plain, arcs = graph.to_undirected(), graph.to_directed()
    out, into = (lambda a: set(arcs.successors(a))), (lambda a: set(arcs.predecessors(a)))
    middles = out(u) & into(v)
    indices = {
        "jaccard": nx.jaccard_coefficient,
        "adamic_adar": nx.adamic_adar_index,
        "resource_allocation": nx.resource_allocation_index,
        "preferential_attachment": nx.preferential_attachment,
    }
    degrees = {"degree": plain.degree, "out_degree": arcs.out_degree, "in_degree": arcs.in_degree}
    return {
        **{name: next(iter(index(plain, [(u, v)])))[2] for name, index in indices.items()},
        **{f"source_{name}": degree[u] for name, degree in degrees.items()},
        **{f"target_{name}": degree[v] for name, degree in degrees.items()},
        "common_neighbors": len(nx.common_neighbors(plain, u, v)),
        "distance": length(plain, u, v),
        "local_path": local_path(plain, u, v),
        "directed_common_neighbors": len(middles),
        "directed_jaccard": len(middles) / max(len(out(u) | into(v)), 1),
        "directed_adamic_adar": sum(1 / np.log(plain.degree[z]) for z in middles),
        "directed_resource_allocation": sum(1 / arcs.out_degree[z] for z in middles),
        "directed_preferential_attachment": len(out(u)) * len(into(v)),
        "directed_distance": length(arcs, u, v),
        "directed_local_path": local_path(arcs, u, v),
        "reverse_common_neighbors": len(into(u) & out(v)),
        "common_targets": len(out(u) & out(v)),
        "common_sources": len(into(u) & into(v)),
        "reverse_link": arcs.has_edge(v, u),
    }


@given(graphs)
def test_every_feature_matches_networkx(graph):
    pairs = list(itertools.permutations(graph, 2))[::2]
    table = pair_features(matrix_of(graph), pairs, FEATURES)
    oracle = [expected(graph, *pair) for pair in pairs]
    for name in FEATURES:
        np.testing.assert_allclose(table[name], [float(row[name]) for row in oracle], err_msg=name)


@given(graphs, st.sampled_from(["coo", "csc", "lil", "dok", "dia", "bsr"]))
def test_loops_weights_mirrors_and_formats_change_nothing(graph, form):
    pairs, matrix = list(itertools.product(graph, repeat=2)), matrix_of(graph)
    noisy = sparse.coo_matrix(3.5 * matrix + sparse.eye_array(len(graph))).asformat(form)
    assert pair_features(noisy, pairs, FEATURES).equals(pair_features(matrix, pairs, FEATURES))
    undirected = [*INDICES, "distance", "local_path"]
    assert pair_features(matrix + matrix.T, pairs, undirected).equals(
        pair_features(matrix, pairs, undirected)
    )


def test_many_pairs_get_the_values_that_they_get_alone():
    matrix = matrix_of(nx.gnp_random_graph(60, 0.06, seed=1, directed=True))
    pairs = np.random.default_rng(0).integers(60, size=(45_000, 2))
    together = pair_features(matrix, pairs, FEATURES).to_numpy()
    np.testing.assert_array_equal(together[-50:], pair_features(matrix, pairs[-50:], FEATURES))


def test_no_pairs_give_an_empty_table():
    assert pair_features(sparse.eye_array(3), [], FEATURES).shape == (0, len(FEATURES))


@pytest.mark.parametrize(
    ("pairs", "features", "message"),
    [
        ([(0, 3)], INDICES, r"\[0, 3\] lies outside"),
        ([(-1, 0)], INDICES, "lies outside"),
        ([(0, 2**32)], INDICES, "lies outside"),
        ([(0.5, 1)], INDICES, "whole row numbers"),
        ([0, 1, 2], INDICES, r"shape \(p, 2\)"),
        ([(0, 1), (2,)], INDICES, "exactly two"),
        ([(0, 1)], ["katz"], "no pair feature 'katz'.*jaccard"),
    ],
)
def test_bad_input_is_named(pairs, features, message):
    with pytest.raises(InputError, match=message):
        pair_features(sparse.eye_array(3), pairs, features)


def test_only_the_studies_give_up_on_a_long_path():
    ring = sparse.csr_array(nx.to_scipy_sparse_array(nx.cycle_graph(40), dtype=np.float32))
    pairs = np.array([(0, 8), (0, 9), (0, 20)])
    assert pair_features(ring, pairs, ["distance"])["distance"].tolist() == [8, 9, 20]
    assert PairStructure(ring, ring).features(pairs, ["distance"])["distance"].tolist() == [8, np.inf, np.inf]

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiecast.graph import triangles
from tiecast.graph.triangles import corners, list_triangles, skeleton_edges, triangles_by_actor

graphs = st.builds(nx.gnp_random_graph, st.integers(1, 14), st.floats(0, 1), st.integers(0, 999))


def skeleton_of(graph):
    return nx.to_scipy_sparse_array(graph, weight=None)


@given(graphs)
def test_each_triangle_is_listed_once_with_its_edges(graph):
    skeleton = skeleton_of(graph)
    expected = [t for t in combinations(graph, 3) if all(graph.has_edge(*e) for e in combinations(t, 2))]
    listed = list_triangles(skeleton)
    actors = corners(skeleton, listed.edges)
    assert sorted(map(tuple, actors.tolist())) == expected
    assert listed.total == len(expected)
    assert listed.edges.dtype == np.int32
    assert np.array_equal(skeleton_edges(skeleton)[listed.edges], actors[:, [[0, 1], [0, 2], [1, 2]]])
    assert triangles_by_actor(skeleton).tolist() == list(nx.triangles(graph).values())


def test_splitting_the_work_changes_nothing(monkeypatch):
    skeleton = skeleton_of(nx.powerlaw_cluster_graph(300, 5, 0.6, seed=0))
    whole, by_actor = list_triangles(skeleton), triangles_by_actor(skeleton)
    monkeypatch.setattr(triangles, "SMALLEST_PIECE", 7)
    assert np.array_equal(list_triangles(skeleton).edges, whole.edges)
    assert np.array_equal(triangles_by_actor(skeleton), by_actor)


def test_a_sample_is_uniform_and_without_repeats():
    skeleton = skeleton_of(nx.karate_club_graph())
    samples = [list_triangles(skeleton, limit=15, seed=seed) for seed in range(600)]
    assert all(len(np.unique(sample.edges, axis=0)) == 15 and sample.total == 45 for sample in samples)
    drawn, counts = np.unique(np.vstack([sample.edges for sample in samples]), axis=0, return_counts=True)
    assert np.array_equal(drawn, np.unique(list_triangles(skeleton).edges, axis=0))
    assert counts == pytest.approx(200, abs=45)

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiecast.graph.communities import find_communities
from tiecast.graph.roles import burt_constraint, his_scores, hole_spanners, opinion_leaders, pagerank
from tiecast.network.build import build_network

sizes, densities, seeds = st.integers(2, 12), st.floats(0, 1), st.integers(0, 999)


def network_of(graph):
    events = pd.DataFrame(list(graph.edges), columns=["source", "target"]).map("{:03}".format)
    return build_network(events, directed=graph.is_directed())


@given(sizes, densities, seeds)
def test_pagerank_equals_networkx(size, density, seed):
    graph = nx.gnp_random_graph(size, density, seed, directed=True)
    expected = list(nx.pagerank(graph, tol=1e-10, max_iter=500).values())
    assert pagerank(nx.to_scipy_sparse_array(graph)) == pytest.approx(expected, abs=1e-6)


@given(sizes, densities, seeds)
def test_constraint_equals_networkx(size, density, seed):
    graph = nx.gnp_random_graph(size, density, seed)
    expected = np.nan_to_num(list(nx.constraint(graph, nodes=list(graph)).values()), nan=np.inf)
    assert burt_constraint(nx.to_scipy_sparse_array(graph)) == pytest.approx(expected)


@given(sizes, densities, seeds)
def test_his_equals_the_rule_over_every_set_of_communities(size, density, seed):
    graph, rng = nx.gnp_random_graph(size, density, seed), np.random.default_rng(seed)
    communities, weights = rng.integers(4, size=size), rng.exponential(size=size)
    influence = np.eye(4)[communities] * weights[:, None]
    sets = [(list(s), 0.5 - 0.5**k) for k in range(1, 5) for s in combinations(range(4), k)]
    for _ in range(size + 4):
        for u, v in graph.to_directed().edges:
            for members, beta in sets:
                offer = 0.3 * influence[u, members] + beta * influence[u, members].min()
                influence[v, members] = np.maximum(influence[v, members], offer)
    expected = np.max([beta * influence[:, members].min(axis=1) for members, beta in sets], axis=0)
    scores = his_scores(nx.to_scipy_sparse_array(graph), communities, weights)
    assert scores == pytest.approx(expected, abs=3e-4)


def test_communities_are_as_modular_as_networkx_finds():
    graph = nx.powerlaw_cluster_graph(500, 3, 0.7, seed=0)
    found = find_communities(nx.to_scipy_sparse_array(graph))
    ours = nx.community.modularity(graph, [np.flatnonzero(found == c) for c in np.unique(found)])
    assert ours > nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0)) - 0.02
    assert (np.diff(np.bincount(found)) <= 0).all()


def test_the_leaders_are_the_most_followed_hundredth():
    graph = nx.DiGraph((fan, idol) for fan in range(2, 200) for idol in (0, 1))
    assert np.flatnonzero(opinion_leaders(network_of(graph))).tolist() == [0, 1]


@pytest.mark.parametrize("method", ["his", "constraint"])
def test_the_broker_between_cliques_is_the_spanner(method):
    graph = nx.caveman_graph(4, 6)
    graph.add_edges_from((24, member) for member in range(0, 24, 3))
    assert np.flatnonzero(hole_spanners(network_of(graph), method=method)).tolist() == [24]


def test_one_community_has_no_spanner():
    assert not hole_spanners(network_of(nx.complete_graph(8))).any()

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from tiecast.features import candidates
from tiecast.features.candidates import Candidates
from tiecast.graph import pair_sampling
from tiecast.graph.pair_sampling import pairs_at_distance_two
from tiecast.network.build import build_network


def network_of(graph):
    events = pd.DataFrame([(f"{u:03}", f"{v:03}") for u, v in graph.edges], columns=["source", "target"])
    nodes = pd.DataFrame({"node": [f"{u:03}" for u in graph]})
    return build_network(events, nodes=nodes, directed=graph.is_directed())


def listed(network, *limits):
    pairs, promise = Candidates(network, *limits).of(network, np.arange(network.n_sources))
    return pd.DataFrame({"source": pairs[:, 0], "target": pairs[:, 1], "promise": promise})


def within_two_steps(graph):
    near = nx.all_pairs_shortest_path_length(graph.to_undirected(), cutoff=2)
    return {(u, v) for u, targets in near for v in targets}


@given(st.floats(0.03, 0.3), st.integers(0, 99), st.booleans())
def test_candidates_are_the_near_and_the_prominent_once_each(density, seed, directed):
    graph = nx.gnp_random_graph(30, density, seed, directed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(candidates, "PROMINENT", 3)
        patch.setattr(candidates, "FARTHER", 1)
        patch.setattr(candidates, "BLOCK", 100)
        table = listed(network_of(graph), 10**6, 1)
    found = list(zip(table["source"], table["target"], strict=True))
    near = {(u, v) for u, v in within_two_steps(graph) if u != v and not graph.has_edge(u, v)}
    assert len(set(found)) == len(found) and near <= set(found)
    assert not any(u == v or graph.has_edge(u, v) for u, v in found)
    degree, rest = graph.to_undirected().degree, {v for _, v in set(found) - near}
    assert len(rest) <= 3 and all(degree[v] >= sorted(dict(degree).values())[-3] for v in rest)


def test_longer_walks_reach_round_a_ring():
    table = listed(network_of(nx.cycle_graph(900)), 10**6)
    assert {(source + 7) % 900 for source in range(900)} == set(
        table.loc[(table["target"] - table["source"]) % 900 == 7, "target"]
    )


def test_a_twin_in_profile_is_a_candidate_however_far_away():
    events = pd.DataFrame({"source": np.arange(900), "target": (np.arange(900) + 1) % 900})
    items = pd.DataFrame({"node": np.arange(900), "item": np.arange(900) % 450})
    network = build_network(events, items=items, directed=False)
    table = listed(network, 10**6)
    ids = network.ids.astype(int).to_numpy()
    assert (abs(ids[table["source"]] - ids[table["target"]]) == 450).sum() == 900


def test_a_budget_keeps_the_most_promising(monkeypatch):
    monkeypatch.setattr(candidates, "STEPS_PER_CANDIDATE", 1000)
    monkeypatch.setattr(candidates, "FARTHER", 1)
    network = network_of(nx.gnp_random_graph(60, 0.25, seed=0, directed=True))
    whole, cut = (listed(network, budget, 30) for budget in (10**6, 1500))
    for source, rows in whole.groupby("source"):
        kept = cut.loc[cut["source"] == source, "promise"]
        assert 30 <= len(kept) < len(rows)
        np.testing.assert_allclose(np.sort(kept), np.sort(rows["promise"])[-len(kept) :])


def test_a_star_costs_about_its_budget():
    events = pd.DataFrame({"source": np.arange(1, 20_000), "target": 0})
    table = listed(build_network(events), 400_000)
    assert table.groupby("source").size().min() == 20 and len(table) <= 1.1 * 400_000


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("most_listed", [0, 10**6])
def test_pairs_at_distance_two_are_drawn_uniformly(monkeypatch, directed, most_listed):
    monkeypatch.setattr(pair_sampling, "MOST_LISTED", most_listed)
    graph = nx.gnp_random_graph(14, 0.25, seed=3, directed=directed)
    plain, network, rng = graph.to_undirected(), network_of(graph), np.random.default_rng(0)
    wanted = {(u, v) for u, v in nx.non_edges(graph) if nx.common_neighbors(plain, u, v)}
    drawn = pd.Series([tuple(pair) for _ in range(80) for pair in pairs_at_distance_two(network, 15, rng)])
    assert set(drawn) == {pair if directed else tuple(sorted(pair)) for pair in wanted}
    assert chisquare(drawn.value_counts()).pvalue > 0.01

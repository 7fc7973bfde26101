from collections import Counter
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import tiecast
from tiecast.mechanisms import structure
from tiecast.mechanisms.estimate import blocker, estimate_mechanisms
from tiecast.mechanisms.structure import Rewirings
from tiecast.network.build import build_network


def network_of(graph):
    nodes = pd.DataFrame([{"node": node, **data} for node, data in graph.nodes(data=True)])
    return build_network(
        nx.to_pandas_edgelist(graph)[["source", "target"]], nodes=nodes, directed=graph.is_directed()
    )


@pytest.mark.parametrize("directed", [False, True])
def test_statistics_equal_those_of_networkx(directed):
    graph = nx.DiGraph(nx.planted_partition_graph(3, 15, 0.4, 0.05, seed=1, directed=True))
    graph = graph if directed else graph.to_undirected()
    for node, data in graph.nodes(data=True):
        data.update(block=f"b{data['block']}", age=node + node % 7)
    result = estimate_mechanisms(network_of(graph))
    arcs = nx.to_numpy_array(graph)
    paths = arcs @ arcs * (1 - np.eye(45))
    expected = {"reciprocity": nx.reciprocity(graph)} if directed else {}
    expected |= {
        "transitivity": (paths * arcs).sum() / paths.sum() if directed else nx.transitivity(graph),
        "degree assortativity": nx.degree_assortativity_coefficient(graph),
        "assortativity by block": nx.attribute_assortativity_coefficient(graph, "block"),
        "assortativity by age": nx.numeric_assortativity_coefficient(graph, "age"),
    }
    assert result.tables["structure"].set_index("statistic")["observed"].to_dict() == pytest.approx(expected)
    cells = result.tables["mixing"].query("attribute == 'block'")
    counted = cells if directed else cells.query("source_group <= target_group")
    assert counted["observed"].sum() == pytest.approx(counted["rewired"].sum()) == graph.number_of_edges()
    assert cells["observed"].iloc[0] == graph.subgraph(range(15)).number_of_edges()
    assert (
        (cells["observed"] > cells["rewired_high"]) == (cells["source_group"] == cells["target_group"])
    ).all()
    assert result.effects.empty
    assert "Transitivity is" in result.summary
    assert "nothing can be said about how the ties formed" in result.summary


def test_a_random_network_lies_within_the_range_of_rewired_ones():
    graphs = (nx.gnm_random_graph(40, 160, seed, directed=True) for seed in range(20))
    found = pd.concat(
        estimate_mechanisms(network_of(graph), rewirings=40).tables["structure"] for graph in graphs
    )
    assert found["observed"].between(found["rewired_low"], found["rewired_high"]).mean() > 0.88


def test_rewiring_reaches_each_network_of_the_same_degrees_equally_often(monkeypatch):
    monkeypatch.setattr(structure, "MOST_LINKS", 400)
    monkeypatch.setattr(structure, "FEWEST_REWIRINGS", 7000)
    network = network_of(nx.path_graph(5))
    degrees = dict(nx.path_graph(5).degree)
    possible = {
        frozenset(e)
        for e in combinations(combinations(range(5), 2), 4)
        if dict(nx.Graph(e).degree) == degrees
    }
    seen = Counter(
        frozenset((a, b) for a, b in zip(sources, targets, strict=True) if a < b)
        for rewired in Rewirings.of(network, 7000, np.random.default_rng(0))
        for sources, targets in zip(rewired.sources.tolist(), rewired.targets.tolist(), strict=True)
    )
    assert set(seen) == possible
    assert max(seen.values()) < 1.4 * min(seen.values())


def test_the_result_draws_and_keeps_users_text_as_text(simulations):
    network = simulations.simulate_events({"same:gender": 1.5}, 30, 300, 0)
    result = estimate_mechanisms(
        replace(network, nodes=network.nodes.rename(columns={"gender": "<b>"})), "same:<b>"
    )
    forest, mixing = result.plot()
    assert forest.axes[0].collections[1].get_offsets()[0, 0] == pytest.approx(result.effects["odds_ratio"][0])
    assert [int(text.get_text().strip("*")) for text in mixing.axes[0].texts] == list(
        result.tables["mixing"]["observed"][:4]
    )
    assert result.sentences[0].startswith("Same <b>: having the same <b> goes with")
    assert "<b>" not in result._repr_html_()


@settings(max_examples=80, phases=[Phase.generate])
@given(
    events=st.lists(st.tuples(*[st.integers(0, 7)] * 2, st.integers(0, 3)), min_size=12, max_size=70),
    ages=st.lists(st.sampled_from([np.nan, 1.0, 2.0, 1e60, 1e300, np.inf]), min_size=8, max_size=8),
    facts=st.fixed_dictionaries({name: st.booleans() for name in ("directed", "two_mode", "waves")}),
    timed=st.booleans(),
    alternatives=st.sampled_from([None, 3]),
    terms=st.sampled_from(
        [None, ["leader", "cycle", "source:gender", "target:age", "same:age"], ["activity"]]
    ),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_small_network_gets_finite_effects_or_a_reason(events, ages, facts, timed, alternatives, terms):
    table = pd.DataFrame(events, columns=["source", "target", "time"]).iloc[
        :, : 2 + (timed or facts["waves"])
    ]
    nodes = pd.DataFrame({"node": range(8), "age": ages, "gender": [*"fmfmfm", None, None]})
    network = build_network(table, nodes=nodes, clock="periods", **facts)
    if blocker(network):
        with pytest.raises(tiecast.NotApplicable):
            estimate_mechanisms(network)
        return
    result = estimate_mechanisms(network, terms, alternatives=alternatives, rewirings=10)
    assert (result.effects[["estimate", "std_error"]].abs() < 50).all(axis=None)
    assert len(result.effects) or len(result.notes)
    assert "nan" not in result.summary.split()

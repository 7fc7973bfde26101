import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tiecast.errors import InputError
from tiecast.io.interchange import from_networkx, from_pandas, from_scipy, to_networkx


@pytest.mark.parametrize("directed", [True, False])
def test_a_graph_comes_back_with_its_names(directed):
    graph = nx.relabel_nodes(nx.gnm_random_graph(40, 50, seed=1, directed=directed), lambda n: f"{n:03} é")
    returned = to_networkx(from_networkx(graph))
    assert returned.is_directed() == directed
    assert set(returned) == set(graph)
    assert nx.utils.edges_equal(returned.edges, graph.edges, directed=directed)


def test_attributes_survive_a_round_trip():
    graph = nx.MultiDiGraph()
    graph.add_node("ann", age=31, labels=["art", "sport"])
    graph.add_edge("ann", "bo", time=7, weight=2, label="boss")
    graph.add_edge("ann", "bo", time=5, weight=0.5)
    graph.add_edge("ann", "ann", time=1)
    graph.add_edge("bo", "cy", time=6)
    returned = to_networkx(from_networkx(graph, positive="boss"))
    assert dict(returned.nodes(data=True)) == {
        "ann": {"age": 31, "labels": ["art", "sport"]},
        "bo": {},
        "cy": {},
    }
    assert returned.edges["ann", "bo"] == {"time": 5, "weight": 2.5, "label": "boss"}
    assert returned.edges["bo", "cy"] == {"time": 6, "weight": 1}
    again = from_networkx(returned)
    assert (again.positive, again.clock) == ("boss", "periods")
    assert nx.utils.graphs_equal(to_networkx(again), returned)


def test_a_digraph_stays_directed():
    assert from_networkx(nx.path_graph(3).to_directed()).directed


def test_any_node_has_a_name():
    assert list(from_networkx(nx.grid_2d_graph(1, 2)).ids) == ["(0, 0)", "(0, 1)"]
    assert list(from_networkx(nx.Graph([("Total", "2"), ("#", "2")])).ids) == ["#", "2", "Total"]
    with pytest.raises(InputError, match="both written '1'"):
        from_networkx(nx.Graph([(1, "1")]))


def test_labels_from_an_attribute():
    network = from_networkx(nx.karate_club_graph(), label_attribute="club")
    assert network.labels["label"].value_counts().to_dict() == {"Mr. Hi": 17, "Officer": 17}
    assert "club" not in network.nodes


def test_a_matrix_keeps_its_rows():
    matrix = sparse.random_array((12, 12), density=0.2, rng=0, format="lil")
    matrix.setdiag(0)
    network = from_scipy(matrix, labels=np.eye(12)[:, :2])
    rows = network.ids.get_indexer([str(row) for row in range(12)])
    assert np.array_equal(network.adjacency[rows][:, rows].toarray(), matrix.toarray() != 0)
    assert sorted(network.events["weight"]) == sorted(matrix.tocoo().data)
    assert list(network.ids[network.labels["node"]]) == ["0", "1"]


def test_a_symmetric_signed_matrix():
    network = from_scipy(np.array([[0, 3, -1], [3, 0, 0], [-1, 0, 0]]), ids=["c", "b", "a"])
    assert (network.directed, network.signed) == (False, True)
    assert nx.get_edge_attributes(to_networkx(network), "label") == {
        ("a", "c"): "negative",
        ("b", "c"): "positive",
    }


@pytest.mark.parametrize(("matrix", "ids"), [(np.ones((2, 3)), None), (np.ones((2, 2)), ["a", "a"])])
def test_a_matrix_that_is_no_network(matrix, ids):
    with pytest.raises(InputError):
        from_scipy(matrix, ids)


@pytest.mark.parametrize("convert", [nx.to_pandas_edgelist, nx.to_pandas_adjacency])
def test_dataframes(convert):
    graph = nx.DiGraph([("c", "b"), ("b", "a"), ("a", "b")])
    frame = convert(graph)
    before = frame.copy()
    assert set(to_networkx(from_pandas(frame)).edges) == set(graph.edges)
    pd.testing.assert_frame_equal(frame, before)

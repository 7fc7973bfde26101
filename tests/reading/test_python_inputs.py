"""What `read_network` takes besides paths."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from tiecast.errors import InputError
from tiecast.io.interchange import to_networkx
from tiecast.io.read import read_network

PAIRS = [(0, 1), (1, 2), (2, 3), (3, 0), (3, 1)]
ENDS = {"source": [source for source, _ in PAIRS], "target": [target for _, target in PAIRS]}
LISTS = {"source": [0, 1, 2, 3], "target": [[1], [2], [3], [0, 1]]}
ADJACENCY = nx.to_numpy_array(nx.DiGraph(PAIRS))
INPUTS = {
    "networkx": nx.DiGraph(PAIRS),
    "igraph": igraph.Graph(PAIRS, directed=True),
    "polars": pl.DataFrame(ENDS),
    "polars categories": pl.DataFrame(ENDS).cast(pl.String).cast(pl.Categorical),
    "arrow": pa.table(ENDS),
    "array": np.array(PAIRS),
    "edge index": np.array(PAIRS).T,
    "dense matrix": ADJACENCY,
    "sparse matrix": sparse.csr_array(ADJACENCY),
    "list cells": pd.DataFrame(LISTS),
    "polars list cells": pl.DataFrame(LISTS),
}


@pytest.mark.parametrize("edges", INPUTS.values(), ids=INPUTS)
def test_inputs_agree(rows, edges):
    network = read_network(edges)
    assert rows(network) == [(str(source), str(target)) for source, target in PAIRS]
    assert network.rows_of([3, "3", 3.0]).tolist() == [3, 3, 3]


@pytest.mark.parametrize(
    "edges", [None, 7, [], PAIRS, {"a": ["b"]}, np.zeros((2, 2, 2)), pd.Series([1]), b"a,b", {1}]
)
def test_anything_else_is_an_input_error(edges):
    with pytest.raises(InputError):
        read_network(edges)


def test_an_index_of_dates_is_the_time():
    network = read_network(pd.DataFrame(ENDS, index=pd.date_range("1970-01-02", periods=5)))
    assert network.events["time"].tolist() == [86_400 * day for day in range(1, 6)]


def test_a_series_of_labels(rows):
    labels = pd.Series([["art", "sport"], "art", None, []], index=[0, 1, 2, 3])
    network = read_network(pd.DataFrame(ENDS), labels=labels, nodes=pd.Series({1: 30}, name="age"))
    assert rows(network, "labels") == [("0", "art"), ("0", "sport"), ("1", "art")]
    assert rows(network, "nodes")[1] == ("1", 30)


@pytest.mark.parametrize("form", [sparse.csr_array, np.array, pd.DataFrame])
def test_a_matrix_of_items(rows, form):
    network = read_network(
        pd.DataFrame(ENDS), items=form(np.array([[0, 0, 2], [0, 0, 0], [0, 1, 0], [1, 0, 0]]))
    )
    assert rows(network, "items") == [("0", "2", "item", 2), ("2", "1", "item", 1), ("3", "0", "item", 1)]


def test_a_matrix_of_items_follows_the_graph_or_is_refused(rows):
    items = sparse.csr_array(np.eye(2))
    assert rows(read_network(nx.Graph([("b", "a")]), items=items), "items", ["node", "item"]) == [
        ("a", "1"),
        ("b", "0"),
    ]
    with pytest.raises(InputError, match="index"):
        read_network(pd.DataFrame({"source": ["b"], "target": ["a"]}), items=items)


def test_a_bipartite_graph_comes_back():
    graph = nx.davis_southern_women_graph()
    network = read_network(graph)
    assert (network.two_mode, network.n_sources, network.n_actors) == (True, 18, 32)
    assert read_network(to_networkx(network)).events[["source", "target"]].equals(network.events)


@pytest.mark.filterwarnings("error")
def test_many_attributes_and_huge_numbers_warn_of_nothing():
    nodes = (
        pd.DataFrame(np.random.default_rng(0).random((4, 150)) * 1e308).add_prefix("x").rename_axis("node")
    )
    edges = pd.DataFrame(ENDS).assign(label=list("aabab"), weight=[1e308, 1.7e308, 1.6e308, 1.5e308, 1e300])
    network = read_network(edges, nodes=nodes)
    assert np.array_equal(network.attributes, nodes)


def test_the_summary_in_a_notebook_keeps_text_as_text():
    page = read_network(pd.DataFrame(ENDS).assign(label="<b>"))._repr_html_()
    assert "&lt;b&gt;" in page
    assert "5, directed" in page

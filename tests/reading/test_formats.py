"""Every format but delimited text, and the limits."""

import gzip
import pickle
import subprocess
import sys

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from tiecast.io import limits

FRAME = pd.DataFrame(
    {"source": ["007", "Zoë Li", "7"], "target": ["7", "007", "NA"], "weight": [1.5, 2, 3]},
    index=[5, 3, 9],
)
EVENTS = [("007", "7", 1.5), ("7", "NA", 3), ("Zoë Li", "007", 2)]


def graph(kind=nx.DiGraph):
    return nx.from_pandas_edgelist(FRAME, edge_attr="weight", create_using=kind)


WRITERS = {
    "edges.xlsx": FRAME.to_excel,
    "lower.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=3, startcol=2),
    "edges.parquet": FRAME.to_parquet,
    "indexed.parquet": FRAME.set_index(["source", "target"]).to_parquet,
    "edges.graphml": lambda path: nx.write_graphml(graph(), path),
    "edges.graphml.gz": lambda path: nx.write_graphml(graph(), path),
    "edges.gml": lambda path: nx.write_gml(graph(), path),
    "edges.gexf": lambda path: nx.write_gexf(graph(), path),
    "edges.net": lambda path: nx.write_pajek(graph(), path),
    "igraph.graphml": lambda path: igraph.Graph.DataFrame(FRAME, use_vids=False).write_graphml(str(path)),
    "igraph.gml": lambda path: igraph.Graph.DataFrame(FRAME, use_vids=False).write_gml(str(path)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats_agree(read, rows, tmp_path, name):
    WRITERS[name](tmp_path / name)
    network = read(tmp_path / name).network
    assert rows(network) == EVENTS
    assert (network.directed, network.n_actors) == (True, 4)


@pytest.mark.parametrize("writer", [nx.write_graphml, nx.write_gml, nx.write_gexf, nx.write_pajek])
def test_graph_formats_keep_direction_and_isolated_actors(read, tmp_path, writer):
    written = graph(nx.MultiGraph)
    written.add_edge("7", "007", weight=1.0)
    written.add_node("alone")
    writer(written, tmp_path / "graph")
    summary = read(tmp_path / "graph").summary()
    assert [summary[key] for key in ("directed", "nodes", "edges", "repeats")] == [False, 5, 3, 1]


def test_graphml_attributes(read, rows, tmp_path):
    nx.write_graphml(nx.karate_club_graph(), tmp_path / "club.graphml")
    network = read(tmp_path / "club.graphml", label_attribute="club").network
    assert rows(network, "labels")[0] == ("0", "Mr. Hi")


def test_gexf_times(read, tmp_path):
    nx.write_gexf(nx.DiGraph([("a", "b", {"start": "2020-01-31"})]), tmp_path / "timed.gexf")
    assert read(tmp_path / "timed.gexf").summary()["first_time"] == "2020-01-31T00:00:00+00:00"


def test_pajek_lists_and_unnamed_vertices(read, rows, refusal):
    network = read('% A comment\n*Vertices 4\n1 "Al B"\n*Arcslist\n1 2 3\n*Edges\n2 3\n').network
    assert rows(network) == [("2", "3"), ("3", "2"), ("Al B", "2"), ("Al B", "3")]
    assert network.n_actors == 4
    assert "line 3" in refusal("*Vertices 2\n*Arcs\n1 5\n")


def test_a_workbook_with_typed_cells_and_several_sheets(read, refusal, rows, tmp_path):
    edges = pd.DataFrame(
        {"From": [1, "x"], "To": [2, 1], "Date": pd.to_datetime(["2020-01-02 00:00", "2020-01-02 06:00"])}
    )
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Our study"], "By": ["us"]}).to_excel(book, sheet_name="Notes", index=False)
        edges.to_excel(book, sheet_name="2020", index=False)
    assert rows(read(tmp_path / "book.xlsx").network) == [("1", "2", 1577923200), ("x", "1", 1577944800)]
    with pd.ExcelWriter(tmp_path / "book.xlsx", mode="a") as book:
        edges[:1].to_excel(book, sheet_name="2021", index=False)
    assert "--sheet" in refusal(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx", sheet="2021").summary()["edges"] == 1


@pytest.mark.parametrize("compressed", [True, False])
def test_mat(read, rows, tmp_path, compressed):
    adjacency = sparse.csc_array([[0, 1, 0], [1, 0, 0], [0, 0, 0]], dtype=float)
    variables = {"network": adjacency, "group": sparse.csc_array([[0, 1], [0, 0], [1, 1]], dtype=float)}
    io.savemat(tmp_path / "blog.mat", variables, do_compression=compressed)
    network = read(tmp_path / "blog.mat").network
    assert (rows(network), network.directed) == ([("1", "2")], False)
    assert rows(network, "labels") == [("1", "2"), ("3", "1"), ("3", "2")]


def test_mat_with_an_edge_list(read, rows, tmp_path):
    io.savemat(tmp_path / "trust.mat", {"trust": np.array([[1.0, 2], [2, 3], [3, 100000]])})
    assert rows(read(tmp_path / "trust.mat").network) == [("1", "2"), ("2", "3"), ("3", "100000")]


@pytest.mark.parametrize(
    ("content", "part"),
    [
        (pickle.dumps([("a", "b")]), "not read"),
        ('{"nodes": [], "links": [{"source": 1, "target": 2}]}', "not read"),
        ("<!DOCTYPE html><html>Not found, sorry</html>", "not read"),
        ('<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "b">]><graphml></graphml>', "entities"),
        ("<graphml><graph><node", "damaged"),
        ("graph [ edge [ source 1", "damaged"),
        (b"PAR1\x15" + bytes(20), "damaged"),
        ("*Vertices 99999999999\n", "limit"),
        ("x" * 300_000 + ",y\n", "limit"),
        ("source,target\n" + "x" * 2000 + ",y\n", "limit"),
    ],
    ids=range(10),
)
def test_refused_content(refusal, content, part):
    assert part in refusal(content)


def test_limits_are_above_the_largest_networks_of_the_papers():
    assert limits.MOST_ACTORS > 1_138_499
    assert limits.MOST_ROWS > 2 * 5_899_882


def test_a_large_file_is_refused_unread(refusal, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    assert "too large" in refusal(tmp_path / "huge.csv")


def test_a_file_that_expands_too_far_is_refused(refusal):
    assert "expands" in refusal(gzip.compress(b"1,2\n" * 2_500_000) * 1000)


def test_too_many_rows_are_refused(refusal, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 2)
    assert "2 rows" in refusal("1,2\n2,3\n3,4\n")


def test_a_small_file_needs_no_heavy_import(write):
    script = "import sys, tiecast; tiecast.read_network(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script, write("a,b\nb,c\n")], capture_output=True, check=True)
    assert not {b"numba", b"networkx", b"sklearn"} & set(run.stdout.split())


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("matrix coordinate pattern symmetric\n%---\n%name: x\n9 9 2\n2 1\n3 2\n", (9, 2, False, False)),
        ("MATRIX Coordinate Integer Symmetric\n3 3 2\n2 1 1\n3 2 -1\n", (3, 2, False, True)),
        ("matrix array real general\n2 2\n0\n0\n2.5\n0\n", (2, 1, True, False)),
    ],
)
def test_matrix_market(read, content, expected):
    summary = read(f"%%MatrixMarket {content}").summary()
    assert tuple(summary[key] for key in ("nodes", "edges", "directed", "signed")) == expected


def test_pajek_with_two_modes(read, rows):
    vertices = '*Vertices 4 2\n1 "ann"\n2 "bo"\n3 "chess"\n4 "choir"\n'
    for ties in ("*Matrix\n0 1\n1 1\n", "*Edges\n1 4\n3 2\n2 4\n"):
        network = read(vertices + ties).network
        assert (rows(network), network.n_sources) == ([("ann", "choir"), ("bo", "chess"), ("bo", "choir")], 2)


def test_pajek_with_two_networks(read, refusal):
    content = "*Network money\n*Vertices 3\n*Arcs\n1 2\n*Partition p\n*Vertices 3\n1\n2\n1\n"
    content += "*Network info\n*Vertices 3\n*Arcs\n2 3\n3 1\n"
    assert "'money', 'info'" in refusal(content)
    assert [read(content, sheet=name).summary()["edges"] for name in ("money", "info")] == [1, 2]


def test_konect_ends_a_tie_with_minus_one(read, rows):
    network = read("% sym dynamic\n1 2 +1 10\n2 3 +1 20\n2 1 -1 30\n3 1 +1 40\n").network
    assert rows(network) == [("1", "2", 10, 30), ("2", "3", 20, None), ("3", "1", 40, None)]


@pytest.mark.parametrize(
    "namespace", ["http://www.gexf.net/1.3", "http://gexf.net/1.3", "http://www.gexf.net/1.2draft"]
)
@pytest.mark.parametrize(
    ("edge", "times"),
    [
        ('start="1970-01-02" end="1970-01-04">', [(86_400, 259_200)]),
        ('timestamp="1970-01-01T10:00:00Z">', [(36_000,)]),
        ('><spells><spell start="1.0" end="2.0"/><spell start="3.0"/></spells>', [(1, 2), (3, None)]),
        ('timestamps="&lt;[1.0, 4.0]&gt;">', [(1,), (4,)]),
    ],
)
def test_gexf_as_gephi_writes_it(read, rows, namespace, edge, times):
    content = (
        f'<gexf xmlns="{namespace}"><graph defaultedgetype="directed" mode="dynamic">'
        '<attributes class="node"><attribute id="a" title="age"><default>20</default></attribute></attributes>'
        '<nodes><node id="0" label="ann"><attvalues><attvalue for="a" value="31"/></attvalues></node>'
        f'<node id="1" label="bo"/></nodes><edges><edge source="0" target="1" {edge}</edge></edges></graph></gexf>'
    )
    network = read(content, labels="node,label\nann,art\n", nodes="node,town\n0,Oslo\n1,Rome\n").network
    assert rows(network) == [("ann", "bo", *each) for each in times]
    assert rows(network, "nodes") == [("ann", 31, "Oslo"), ("bo", 20, "Rome")]
    assert rows(network, "labels") == [("ann", "art")]


def test_graphml_from_yed(read, rows):
    drawn = '<data key="d0"><y:ShapeNode><y:NodeLabel>Ann</y:NodeLabel></y:ShapeNode></data>'
    content = (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">'
        '<key id="d0" for="node" yfiles.type="nodegraphics"/>'
        '<key id="d1" for="node" attr.name="age"><default>20</default></key>'
        f'<graph><node id="a">{drawn}</node><node id="b"/><edge source="a" target="b"/></graph></graphml>'
    )
    assert rows(read(content).network, "nodes") == [("a", "Ann", 20), ("b", None, 20)]


def test_graphml_with_both_kinds_of_edge(read, rows):
    edges = '<edge source="a" target="b"/><edge source="b" target="c" directed="false"/>'
    network = read(f'<graphml><graph edgedefault="directed">{edges}</graph></graphml>').network
    assert rows(network) == [("a", "b"), ("b", "c"), ("c", "b")]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("DL\nN=2\nDATA:\n0 1\n0 0\n", "UCINET DL"),
        ("dl n=2 format=edgelist1\ndata:\n1 2\n", "UCINET DL"),
        ("digraph G {\n a -> b\n}\n", "DOT"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 1 1\n", "complex"),
    ],
)
def test_a_valid_file_that_is_not_read_is_named(refusal, content, name):
    assert name in refusal(content)
    assert "damaged" not in refusal(content)

"""networkx graphs, and the GraphML, GEXF and GML files that networkx parses."""

import io
import re
from collections import Counter
from typing import Any

import networkx as nx
import pandas as pd

from tiecast.errors import InputError
from tiecast.io.frames import frame_table
from tiecast.io.table import Table
from tiecast.io.wording import quoted

# What drawing tools and the formats themselves add, and names that the ends of an edge need.
IGNORED = frozenset({"id", "viz", "graphics", "networkx_key", "node", "source", "target", "labels"})


def graph_table(name: str, graph: nx.Graph, notes: list[str]) -> Table:
    """The edges, with the nodes and their `labels` attribute (one label or a list) attached."""
    ids = {node: str(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        clash, _ = Counter(ids.values()).most_common(1)[0]
        raise InputError(f"{name}: two nodes are both written {quoted(clash)}. Rename one of them.")
    ties = list(graph.edges(data=True))
    ends = {"source": [ids[tie[0]] for tie in ties], "target": [ids[tie[1]] for tie in ties]}
    edges = _frame(ends, [tie[2] for tie in ties], graph.graph.get("edge_default", {}))
    facts = [values for _, values in graph.nodes(data=True)]
    nodes = _frame({"node": list(ids.values())}, facts, graph.graph.get("node_default", {}))
    given = pd.DataFrame({"node": nodes["node"], "label": [values.get("labels") for values in facts]})
    labels = given.explode("label").dropna()
    return frame_table(
        name,
        edges,
        notes,
        unit="edge",
        directed=graph.is_directed(),
        binding=True,
        nodes=frame_table(name, nodes, notes, unit="node"),
        labels=frame_table(name, labels, notes, unit="label") if len(labels) else None,
    )


def read_graph_xml(name: str, data: bytes, notes: list[str]) -> Table:
    if b"<!ENTITY" in data:
        raise InputError(f"{name} defines XML entities, which are not read. Export it again without them.")
    if b"<gexf" not in data[:4096]:
        graph = nx.read_graphml(io.BytesIO(data), force_multigraph=True)
        # igraph numbers its nodes n0, n1, ... and keeps their names in an attribute.
        numbered = all(re.fullmatch(r"n\d+", node) for node in graph)
        return graph_table(name, _renamed(graph, "name") if numbered else graph, notes)
    graph = nx.read_gexf(io.BytesIO(data))
    for *_, values in graph.edges(data=True):
        if "start" in values:
            values.setdefault("time", values.pop("start"))
    return graph_table(name, graph, notes)


def read_gml(name: str, text: str, notes: list[str]) -> Table:
    # networkx refuses a repeated edge unless the file calls itself a multigraph.
    text = re.sub(r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    return graph_table(name, _renamed(nx.parse_gml(text, label=None), "label", "name"), notes)


def _renamed(graph: nx.Graph, *attributes: str) -> nx.Graph:
    """Name the nodes by the first attribute that tells them all apart, if one does."""
    for attribute in attributes:
        names = {node: str(value) for node, value in nx.get_node_attributes(graph, attribute).items()}
        if len(set(names.values()) - {""}) == len(graph):
            for _, values in graph.nodes(data=True):
                del values[attribute]
            return nx.relabel_nodes(graph, names)
    return graph


def _frame(ids: dict[str, list[str]], facts: list[dict[Any, Any]], defaults: dict[Any, Any]) -> pd.DataFrame:
    keys = dict.fromkeys(key for values in (*facts, defaults) for key in values if key not in IGNORED)
    columns = {str(key): [values.get(key, defaults.get(key)) for values in facts] for key in keys}
    return pd.DataFrame({name: pd.Series(values, dtype=object) for name, values in (ids | columns).items()})

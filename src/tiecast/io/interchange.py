"""Convert from networkx, pandas and SciPy, and back to networkx. Names are kept, as text."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from tiecast.io.formats import Source
from tiecast.io.read import Items, read_network, read_with, reading_options
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network

if TYPE_CHECKING:
    import networkx as nx


def from_pandas(edges: pd.DataFrame, **options: Any) -> Network:
    """From an edge list, or a square table with the actors as index and columns. See `read_network`."""
    if len(edges) > 2 and edges.index.equals(edges.columns) and not isinstance(edges.index, pd.RangeIndex):
        return from_scipy(edges.to_numpy(dtype=float), ids=list(edges.index), **options)
    return read_network(edges, **options)


def from_networkx(
    graph: "nx.Graph",
    *,
    labels: Source | None = None,
    nodes: Source | None = None,
    items: Items | None = None,
    tie_labels: Source | None = None,
    **options: Any,
) -> Network:
    """Edge attributes are read like the columns of a file, and node attributes are kept.

    The actors' labels come from `labels`, from the attribute that `label_attribute` names, or from a node
    attribute `labels` that holds one label or a list.

    >>> import networkx as nx
    >>> from_networkx(nx.karate_club_graph(), label_attribute="club")
    <Network: 34 actors, 78 undirected links>
    """
    from tiecast.io.graphs import graph_table

    kept = {"positive": graph.graph.get("positive")}
    if graph.graph.get("clock") in ("seconds", "periods"):
        kept["time_format"] = graph.graph["clock"]
    table = graph_table("The graph", graph, [])
    return read_with(table, reading_options(kept | options), labels, nodes, tie_labels, items).network


def from_scipy(
    adjacency: Any,
    ids: Sequence[Any] | None = None,
    *,
    labels: Any = None,
    nodes: Source | None = None,
    items: Items | None = None,
    tie_labels: Source | None = None,
    **options: Any,
) -> Network:
    """From a square matrix, sparse or dense; a symmetric one is undirected unless `directed=True`.

    `ids` name the rows, which are otherwise called 0, 1, 2, .... Entries are weights, or signs if any is
    negative. `labels` is a table of node and label, or an actors × labels matrix.
    """
    from tiecast.io.matrices import matrix_table

    listed = isinstance(labels, str | PathLike | pd.DataFrame)
    table = matrix_table("The matrix", adjacency, ids, None if listed else labels, [])
    return read_with(
        table, reading_options(options), labels if listed else None, nodes, tie_labels, items
    ).network


def to_networkx(network: Network) -> "nx.Graph":
    """A Graph or DiGraph with one edge for each link.

    Nodes have their attributes and a list `labels`. Edges have `weight` (the sum of their events' weights,
    each 1 by default) and, where known, `time` (when they formed) and `label`.
    """
    import networkx as nx

    graph = nx.DiGraph() if network.directed else nx.Graph()
    if network.positive is not None:
        graph.graph["positive"] = network.positive
    if network.timed:
        graph.graph["clock"] = network.clock
    ids, links, events = network.ids.to_numpy(), network.links, network.events
    graph.add_nodes_from(zip(ids, _records(network.nodes.drop(columns="node")), strict=True))
    for row, label in zip(network.labels["node"], network.labels["label"], strict=True):
        graph.nodes[ids[row]].setdefault("labels", []).append(label)
    facts = links.filter(["first", "label"]).rename(columns={"first": "time"}).assign(weight=links["count"])
    if "weight" in events:
        keys = [pair_keys(t["source"], t["target"], len(ids), network.directed) for t in (links, events)]
        facts["weight"] = events["weight"].groupby(find_keys(*keys)).sum()
    graph.add_edges_from(zip(ids[links["source"]], ids[links["target"]], _records(facts), strict=True))
    return graph


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """One dict for each row, without its missing values."""
    rows: list[dict[str, Any]] = [{} for _ in range(len(table))]
    for name, column in table.reset_index(drop=True).items():
        known = column.dropna()
        for row, value in zip(known.index, known.tolist(), strict=True):
            rows[row][str(name)] = value
    return rows

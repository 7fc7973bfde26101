"""Convert from networkx, pandas and SciPy, and back to networkx. Names are kept, as text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.config.inputs import ReadingOptions
from tiecast.errors import InputError
from tiecast.io.matrices import matrix_table
from tiecast.io.read import read_network, reading_options
from tiecast.io.table import Table
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network

if TYPE_CHECKING:
    import networkx as nx


def from_pandas(edges: pd.DataFrame, **options: Any) -> Network:
    """From an edge list, or a square table with the actors as index and columns. See `read_network`."""
    return read_network(edges, **options)


def from_networkx(graph: "nx.Graph", **options: Any) -> Network:
    """Edge attributes are read like the columns of a file, and node attributes are kept.

    The actors' labels come from `labels`, from the attribute that `label_attribute` names, or from a node
    attribute `labels` that holds one label or a list.

    >>> import networkx as nx
    >>> from_networkx(nx.karate_club_graph(), label_attribute="club")
    <Network: 34 actors, 78 undirected links>
    """
    return read_network(graph, **options)


def from_scipy(adjacency: Any, ids: Sequence[Any] | None = None, **options: Any) -> Network:
    """From a square matrix, sparse or dense; a symmetric one is undirected unless `directed=True`.

    `ids` name the rows, which are otherwise called 0, 1, 2, .... Entries are weights, or signs if any is
    negative. `labels` and `items` may be matrices with a row for each actor. With `two_mode=True`, the columns
    are the second mode.
    """
    settings = reading_options({name: options[name] for name in options.keys() & ReadingOptions.model_fields})
    table = matrix_table(Table("The matrix", settings, []), adjacency, ids)
    if table.two_mode and not settings.two_mode:
        raise InputError(
            "An adjacency matrix is square. If its columns are another kind of thing, give two_mode=True."
        )
    for name in ("labels", "items"):
        if isinstance(given := options.get(name), np.ndarray | list) and np.ndim(given) == 2:
            options[name] = sparse.coo_array(given)
    return read_network(table, **options)


def to_networkx(network: Network) -> "nx.Graph":
    """A Graph or DiGraph with one edge for each link.

    Nodes have their attributes and a list `labels`. Edges have `weight` (the sum of their events' weights,
    each 1 by default) and, where known, `time` (when they formed) and `label`. With two modes, nodes have
    `bipartite`; if the modes share ids, those of the second begin with "target ".
    """
    import networkx as nx

    graph = nx.DiGraph() if network.directed else nx.Graph()
    if network.positive is not None:
        graph.graph["positive"] = network.positive
    if network.timed:
        graph.graph["clock"] = network.clock
    ids, links, events = network.ids.to_numpy(), network.links, network.events
    actors = network.attributes
    if network.two_mode:
        second = np.arange(len(ids)) >= network.first_target
        actors = actors.assign(bipartite=second.astype(int))
        if network.ids.has_duplicates:
            ids = np.where(second, "target " + ids, ids)
    graph.add_nodes_from(zip(ids, _records(actors), strict=True))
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

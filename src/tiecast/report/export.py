"""The network with its predictions as GraphML for Gephi, and the actors' social dimensions by id."""

import re
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.io.results import write_csv
from tiecast.io.storage import load_dataset
from tiecast.network.network import Network
from tiecast.report.subnetwork import best_connected, part_text, predictions_within
from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.folders import claim_files, write_manifest

MOST_ACTORS, MOST_TIES, MOST_PREDICTIONS = 50_000, 400_000, 200_000
MOST_EMBEDDING_CELLS = 20_000_000
GRAPH = "network.graphml"
EDGE_ATTRIBUTES = {
    "types": "type_probability",
    "links": "link_probability",
    "triads": "closure_probability",
    "contacts": "contact_probability",
    "fading": "fading_probability",
}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_export(settings: RunSettings, dataset: str) -> None:
    layout = Layout(settings.output)
    manifest, network = layout.export(dataset), load_dataset(layout.network(dataset))
    if not isinstance(network, Network):
        write_manifest(manifest, [])
        return
    part = best_connected(network, MOST_ACTORS, MOST_TIES)
    lists, shortened = predictions_within(part, settings, dataset, MOST_PREDICTIONS)
    graph = predicted_graph(part, lists)
    graph.graph["description"] = f"{part_text(part, network)} {shortened}".strip() or "The whole network."
    name, embeddings = _embeddings(network, layout.dimensions(dataset))
    claim_files(manifest.parent, [GRAPH, name])
    with atomic_path(manifest.with_name(GRAPH)) as scratch:
        nx.write_graphml(graph, scratch, prettyprint=False)
    write_csv(manifest.with_name(name), embeddings)
    write_manifest(manifest, [GRAPH, name], description=graph.graph["description"])


def predicted_graph(network: Network, lists: dict[str, pd.DataFrame]) -> nx.Graph:
    """One edge per pair, `observed` or only predicted, since Gephi merges parallel edges."""
    keys = np.array([_xml_text(name) for name in network.ids], dtype=object)
    if network.two_mode:
        keys = network.nodes["mode"].to_numpy(dtype=object) + ":" + keys
    graph = nx.DiGraph() if network.directed else nx.Graph()
    graph.add_nodes_from(zip(keys, _records(_nodes(network, lists)), strict=True))
    edges = _edges(network, lists)
    graph.add_edges_from(
        zip(keys[edges.pop("source")], keys[edges.pop("target")], _records(edges), strict=True)
    )
    return graph


def _nodes(network: Network, lists: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Gephi shows the attribute `label` as a node's name, so that holds the id."""
    ours = pd.DataFrame({"label": network.ids})
    ours["known_labels"] = network.labels.groupby("node")["label"].agg("; ".join)
    if "labels" in lists:
        likeliest = lists["labels"].drop_duplicates("source").set_index("source")
        ours["predicted_label"], ours["label_probability"] = likeliest["label"], likeliest["probability"]
    theirs = network.nodes.drop(columns="node")
    return ours.join(
        theirs.rename(columns=lambda name: f"{name}_attribute" if name in ours else _xml_text(name))
    )


def _edges(network: Network, lists: dict[str, pd.DataFrame]) -> pd.DataFrame:
    pair = ["source", "target"]
    edges = network.links.filter([*pair, "count", "label"]).rename(
        columns={"count": "events", "label": "type"}
    )
    for name in (name for name in EDGE_ATTRIBUTES if name in lists):
        rows = lists[name].filter([*pair, "label", "probability"])
        if not network.directed:
            rows[pair] = np.sort(rows[pair], axis=1)
        named = {"label": "predicted_type", "probability": EDGE_ATTRIBUTES[name]}
        edges = edges.merge(rows.drop_duplicates(pair).rename(columns=named), "outer", on=pair)
    edges = edges.assign(observed=edges["events"].notna(), events=edges["events"].fillna(0).astype(int))
    return edges if edges["events"].max() > 1 else edges.drop(columns="events")


def _xml_text(text: str) -> str:
    return NOT_IN_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Each row's cells that are not missing."""
    records: list[dict[str, Any]] = [{} for _ in range(len(table))]
    for name, column in table.reset_index(drop=True).items():
        known = column.dropna()
        cells = known if pd.api.types.is_numeric_dtype(known) else known.astype("str").map(_xml_text)
        for row, cell in cells.items():
            records[row][name] = cell
    return records


def _embeddings(network: Network, stored: Path) -> tuple[str, pd.DataFrame]:
    """A column per dimension or, where that would be too large, a row per entry that is not zero."""
    dimensions = DimensionStore.load(stored).of(network)
    actors = network.nodes[["node", *["mode"] * network.two_mode]]
    if np.prod(dimensions.shape) <= MOST_EMBEDDING_CELLS:
        names = [f"dimension_{number + 1}" for number in range(dimensions.shape[1])]
        return "embeddings.csv", actors.join(pd.DataFrame(dimensions.toarray(), columns=names))
    counts = np.diff(dimensions.indptr)
    ids = {name: column.astype("category").array.repeat(counts) for name, column in actors.items()}
    entries = {"dimension": dimensions.indices + 1, "value": dimensions.data}
    return "embeddings_long.csv", pd.DataFrame(ids | entries, copy=False)

"""The network with its predictions as GraphML for Gephi, and the actors' social dimensions by id."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rustworkx

from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.io.results import write_csv
from tiecast.io.storage import load_dataset
from tiecast.network.network import Network
from tiecast.report.subnetwork import best_connected, part_text, predictions_within
from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.folders import claim_files, write_manifest

rx: Any = rustworkx  # Its type stubs lack most of what writes GraphML.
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
XML_TYPES = {"b": rx.GraphMLType.Boolean, "i": rx.GraphMLType.Long, "f": rx.GraphMLType.Double}
"""By the kind of a column's dtype. Any other column is text."""
NOT_IN_IDS = re.compile("[\x00-\x1f\ufffe\uffff]")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_export(settings: RunSettings, dataset: str) -> None:
    layout = Layout(settings.output)
    manifest, network = layout.export(dataset), load_dataset(layout.network(dataset))
    if not isinstance(network, Network):
        write_manifest(manifest, [])
        return
    name, embeddings = _embeddings(network, layout.dimensions(dataset))
    claim_files(manifest.parent, [GRAPH, name])
    write_csv(manifest.with_name(name), embeddings)
    part = best_connected(network, MOST_ACTORS, MOST_TIES)
    which = part_text(part, network)
    del network, embeddings  # The graph needs their memory.
    lists, shortened = predictions_within(part, settings, dataset, MOST_PREDICTIONS)
    description = f"{which} {shortened}".strip() or "The whole network."
    with atomic_path(manifest.with_name(GRAPH)) as scratch:
        _write_graphml(scratch, part, lists, description)
    write_manifest(manifest, [GRAPH, name], description=description)


def _write_graphml(path: Path, network: Network, lists: dict[str, pd.DataFrame], description: str) -> None:
    """One edge per pair, `observed` or only predicted, since Gephi merges parallel edges."""
    ids = network.nodes["node"].map(partial(_escaped, NOT_IN_IDS))
    ids = network.nodes["mode"].astype("str") + ":" + ids if network.two_mode else ids
    nodes, edges = _nodes(network, lists), _edges(network, lists)
    graph = (rx.PyDiGraph if network.directed else rx.PyGraph)(attrs={"description": description})
    graph.add_nodes_from([record | {"id": key} for record, key in zip(_records(nodes), ids, strict=True)])
    ends = edges.pop("source").tolist(), edges.pop("target").tolist()
    graph.add_edges_from(list(zip(*ends, _records(edges), strict=True)))
    keys = [rx.GraphMLKey("description", rx.GraphMLDomain.Graph, "description", rx.GraphMLType.String, None)]
    for domain, table in ((rx.GraphMLDomain.Node, nodes), (rx.GraphMLDomain.Edge, edges)):
        for name, dtype in table.dropna(axis=1, how="all").dtypes.items():
            kind = XML_TYPES.get(dtype.kind, rx.GraphMLType.String)
            keys.append(rx.GraphMLKey(f"d{len(keys)}", domain, str(name), kind, None))
    rx.write_graphml(graph, str(path), keys)


def _nodes(network: Network, lists: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Gephi shows the attribute `label` as a node's name, so that holds the id."""
    ours = pd.DataFrame({"label": network.ids})
    ours["known_labels"] = network.labels.groupby("node")["label"].agg("; ".join)
    if "labels" in lists:
        likeliest = lists["labels"].drop_duplicates("source").set_index("source")
        ours["predicted_label"], ours["label_probability"] = likeliest["label"], likeliest["probability"]
    theirs = network.nodes.drop(columns="node")
    return ours.join(
        theirs.rename(
            columns=lambda name: f"{name}_attribute" if name in ("id", *ours) else _escaped(NOT_IN_XML, name)
        )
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


def _escaped(forbidden: re.Pattern[str], text: str) -> str:
    return forbidden.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _records(table: pd.DataFrame) -> list[dict[str, str]]:
    """Each row's cells that are not missing. They are text, because rustworkx would round numbers to 7 digits."""
    records: list[dict[str, str]] = [{} for _ in range(len(table))]
    for name, column in table.items():
        codes, values = pd.factorize(column)
        clean = str.lower if column.dtype.kind in XML_TYPES else partial(_escaped, NOT_IN_XML)
        texts = [clean(str(value)) for value in values.tolist()]
        for record, code in zip(records, codes.tolist(), strict=True):
            if code >= 0:
                record[str(name)] = texts[code]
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

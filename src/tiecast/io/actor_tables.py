"""Gather what the edge file and the tables beside it say about actors."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tiecast.config.inputs import ReadingOptions, bare_name
from tiecast.errors import InputError
from tiecast.io.actors import read_items, read_labels, read_nodes, usual_name
from tiecast.io.edges import Edges
from tiecast.io.frames import as_text
from tiecast.io.roles import find_columns
from tiecast.io.table import Table
from tiecast.io.vocabulary import ITEMS, LABELS, NODES, key_of
from tiecast.io.wording import examples, quoted


def actor_tables(
    table: Table,
    edges: Edges,
    nodes: Table | None,
    labels: Table | None,
    items: Sequence[tuple[str | None, Table]],
    options: ReadingOptions,
) -> dict[str, pd.DataFrame]:
    """A table given apart adds to the edge file's own nodes, and replaces its labels."""
    found, ids = {}, edges.ids
    if table.nodes is not None:
        found["nodes"] = read_nodes(find_columns(table.nodes, NODES), ids, options)
        ids = found["nodes"]["node"]
    if nodes is not None:
        given = read_nodes(find_columns(nodes, NODES, options.node_columns, actors=ids), ids, options)
        own = found.get("nodes", ids.to_frame("node")[:0])
        found["nodes"] = own.drop(columns=given.columns[1:], errors="ignore").merge(given, "outer", "node")
        ids = pd.concat([ids, given["node"]]).drop_duplicates()
    if labels is not None:
        columns = find_columns(labels, LABELS, options.label_columns, actors=ids)
        found["labels"] = read_labels(columns, edges, ids)
    elif table.labels is not None:
        found["labels"] = table.labels.cells.set_axis(["node", "label"], axis=1)
    if options.label_attribute is not None:
        if labels is not None:
            raise InputError("Give --labels or --label-attribute, not both.")
        found |= _labels_from_attribute(found.get("nodes", pd.DataFrame()), options.label_attribute)
    if "labels" in found and items:
        ids = pd.concat([ids, found["labels"]["node"]]).drop_duplicates()
    listed = []
    for kind, given_items in items:
        columns = find_columns(given_items, ITEMS, options.item_columns, actors=ids, hint=kind)
        # Two files may number different things alike, so each is a kind of its own.
        default = "item" if len(items) == 1 else bare_name(Path(given_items.name))
        listed.append(read_items(columns, kind or default, edges, ids, options))
    if listed:
        found["items"] = pd.concat(listed, ignore_index=True)
        if "weight" in found["items"]:
            found["items"] = found["items"].fillna({"weight": 1.0})
    return found


def _labels_from_attribute(nodes: pd.DataFrame, wanted: str) -> dict[str, pd.DataFrame]:
    names = [name for name in nodes.columns[1:] if key_of(name) == key_of(usual_name(wanted))]
    if not names:
        known = examples(nodes.columns[1:], 20) or "none; give --nodes"
        raise InputError(f"--label-attribute: actors have no attribute {quoted(wanted)}. They have {known}.")
    labelled = nodes.dropna(subset=names[0])
    labels = pd.DataFrame(
        {"node": labelled["node"].array, "label": pd.array(as_text(labelled[names[0]]), "str")}
    )
    return {"nodes": nodes.drop(columns=names[0]), "labels": labels}

"""The tables about actors: their attributes, labels and items."""

import numpy as np
import pandas as pd

from tiecast.config.inputs import ReadingOptions
from tiecast.io.edges import Edges, read_weights
from tiecast.io.numbers import typed_attribute
from tiecast.io.roles import Columns
from tiecast.io.spellings import note_lookalikes, one_spelling
from tiecast.io.table import Table
from tiecast.io.times import parse_times
from tiecast.io.vocabulary import Shape, key_of
from tiecast.io.wording import counted, examples
from tiecast.network.ids import rows_of
from tiecast.network.links import pair_keys

ATTRIBUTE_NAMES = {
    "gender": "gender",
    "sex": "gender",
    "age": "age",
    "town": "town",
    "city": "town",
    "country": "country",
}
ALMOST_NONE = 0.1
NEARLY_ALL = 0.8


def check_overlap(table: Table, named: pd.Series, ids: pd.Series, shape: Shape) -> pd.Series:
    """Stop if the table's ids match almost no actor; otherwise return those that match none."""
    named = named.drop_duplicates()
    strangers = named[rows_of(named, ids) < 0]
    matched = len(named) - len(strangers)
    if matched <= ALMOST_NONE * min(len(named), len(ids)) and len(strangers):
        raise table.error(
            strangers.index[0],
            f"only {matched:,} of its {counted(len(named), 'id')} name an actor. It has ids such as "
            f"{examples(strangers)}, and the edges have {examples(ids)}. Use the same ids in both, or pick "
            f"another column with {shape.option}.",
        )
    return strangers


def usual_name(attribute: str) -> str:
    """The name under which the studies look for an attribute."""
    return ATTRIBUTE_NAMES.get(key_of(attribute), attribute)


def read_nodes(columns: Columns, ids: pd.Series, options: ReadingOptions) -> pd.DataFrame:
    table = columns.table
    nodes = _with_ids(columns, pd.DataFrame({"node": columns["node"]}))
    _note_newcomers(columns, nodes, ids)
    for name, at in columns.attributes.items():
        values = typed_attribute(table, table.cells[at], options.decimal)
        if key_of(name) in ATTRIBUTE_NAMES and values.dtype == "str":
            values = one_spelling(table, values)
        usual = usual_name(name)
        nodes[name if usual in nodes or usual in columns.attributes else usual] = values
    nodes = nodes.drop_duplicates()
    if (again := nodes["node"][nodes["node"].duplicated()]).size:
        first = nodes.index[nodes["node"] == again.iloc[0]][0]
        cause = f"is also in {table.unit} {first}, with other attributes. Keep one row for each actor"
        raise table.error_at_first(again, f"{cause}; a table with several belongs in --labels or --items.")
    return nodes


def read_labels(columns: Columns, edges: Edges, ids: pd.Series) -> pd.DataFrame:
    labels = _with_ids(columns, pd.DataFrame({"node": columns["node"], "label": columns["label"]}))
    labels = labels[labels["label"] != ""]
    _note_newcomers(columns, labels, ids)
    if "label" not in columns.named_by_user and _are_ties(labels, edges):
        raise columns.table.error(
            labels.index[0],
            f"its labels ({examples(labels['label'].unique())}) are nearly all actors' ids, so it seems to list "
            "ties. Give it as --tie-labels; if these really are labels, add --label-columns node,label.",
        )
    return labels.assign(label=one_spelling(columns.table, labels["label"]))


def read_items(
    columns: Columns, kind: str, edges: Edges, ids: pd.Series, options: ReadingOptions
) -> pd.DataFrame:
    """`kind` is for the rows that do not name their own."""
    table = columns.table
    items = pd.DataFrame({"node": columns["node"], "item": columns["item"], "kind": kind})
    if "kind" in columns:
        items["kind"] = columns["kind"].mask(columns["kind"] == "", kind)
    if "time" in columns:
        items["time"], clock = parse_times(table, columns.roles["time"], options.time_format, options.decimal)
        if "time" in edges.events and clock != edges.clock and items["time"].notna().any():
            raise table.error_at_first(
                columns["time"][items["time"].notna()],
                "cannot be compared with the edges' times: one table has dates and the other plain periods. "
                "Use one kind in both, or skip the column in --item-columns.",
            )
    if "weight" in columns:
        items["weight"] = read_weights(columns, options)
    items = _with_ids(columns, items)
    items = items[items["item"] != ""]
    note_lookalikes(table, items["item"].drop_duplicates(), "items")
    if (strangers := check_overlap(table, items["node"], ids, columns.shape)).size:
        table.note(f"left out the items of {counted(len(strangers), 'unknown id')}: {examples(strangers)}.")
    return items


def _with_ids(columns: Columns, rows: pd.DataFrame) -> pd.DataFrame:
    if (unnamed := rows.index[rows["node"] == ""]).size:
        raise columns.table.error(unnamed[0], "the actor's id is empty. Fill it in or delete the row.")
    return rows


def _note_newcomers(columns: Columns, rows: pd.DataFrame, ids: pd.Series) -> None:
    if (strangers := check_overlap(columns.table, rows["node"], ids, columns.shape)).size:
        columns.table.note(f"added {counted(len(strangers), 'actor')} without ties: {examples(strangers)}.")


def _are_ties(labels: pd.DataFrame, edges: Edges) -> bool:
    """Whether the labels name other actors. Groups numbered 1, 2, 3 only share their names with actors."""
    count = len(edges.ids)
    holder, named = (rows_of(labels[column], edges.ids) for column in ("node", "label"))
    if labels.empty or ((named >= 0) & (named != holder)).mean() < NEARLY_ALL:
        return False
    distinct = pd.to_numeric(labels["label"].drop_duplicates(), errors="coerce")
    if not labels["label"].iloc[np.flatnonzero(named >= 0)].str.isdecimal().all():
        return True
    if len(distinct) >= max(10, NEARLY_ALL * len(labels)):
        return True
    is_numbering = distinct.max() - distinct.min() < 1.2 * len(distinct) and 2 * len(distinct) < count
    ties = pair_keys(edges.events["source"], edges.events["target"], count, directed=False)
    tied = np.isin(pair_keys(holder, named, count, directed=False), ties).mean()
    return not is_numbering and len(distinct) >= 5 and tied > 0.3

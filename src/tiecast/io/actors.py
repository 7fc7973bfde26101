"""What the edge file and the tables beside it say about actors: their attributes, labels and items."""

import numpy as np
import pandas as pd

from tiecast.config.inputs import split_names
from tiecast.errors import InputError
from tiecast.io.cells import Roster, split_cells
from tiecast.io.columns import Columns
from tiecast.io.edges import Edges
from tiecast.io.event_columns import read_weights
from tiecast.io.guessing import find_columns
from tiecast.io.header import counts_rows
from tiecast.io.matrix_layout import listed_entries
from tiecast.io.table import Table, counted, examples, quoted
from tiecast.io.text_columns import as_text
from tiecast.io.tie_types import other_than
from tiecast.io.values import (
    answers,
    attribute,
    note_lookalikes,
    note_missing,
    one_spelling,
    parse_times,
    parse_weights,
)
from tiecast.io.vocabulary import FLAGGED, ITEMS, LABELS, NODES, NUMBER, key_of
from tiecast.network.ids import rows_of
from tiecast.network.leaks import PLACES
from tiecast.network.links import pair_keys

USUAL_NAMES = {
    "sex": "gender",
    "gender": "gender",
    "age": "age",
    "city": "town",
    "town": "town",
    "country": "country",
}
CATEGORIES = ("gender", "sex", *PLACES)
NEARLY_ALL = 0.8
NEWCOMERS = "added {actors} without ties"
WEIGHTED_ITEM = r"[^\s:]+:[-+.\de]+"


def usual_name(name: str) -> str:
    """The name under which the studies look for an attribute."""
    return USUAL_NAMES.get(key_of(name), name)


def read_nodes(table: Table, spec: str | None, roster: Roster, two_mode: bool) -> pd.DataFrame:
    """With two modes, the actors are of the first unless a column `mode` says "target"."""
    columns = find_columns(table, NODES, spec, actors=roster.ids)
    table, found = columns.table, {"node": _ids(columns, roster)}
    categories = {key_of(usual_name(name)) for name in (*CATEGORIES, *split_names(table.options.categorical))}
    for name, at in columns.attributes.items():
        usual, is_category = usual_name(name), key_of(usual_name(name)) in categories
        values = attribute(table, at, is_category)
        if key_of(name) in USUAL_NAMES and values.dtype == "str":
            values = one_spelling(table, values)
        if is_category and values.dtype == "str" and all(map(NUMBER.fullmatch, table.values(at))):
            table.note(f"{quoted(name)} is a category, though its codes are numbers.")
        found[name if usual in found or usual in columns.attributes else usual] = values
    note_missing(table, found)
    if two_mode and "mode" in found and not found["mode"].isin(["source", "target"]).all():
        found["mode of actor"] = found.pop("mode")
    nodes = pd.DataFrame({"mode": "source"} | found if two_mode else found, copy=False)
    keys = ["node", *["mode"] * two_mode]
    if table.unit != "node":
        roster.check(table, NODES, first_mode(nodes, two_mode)["node"], NEWCOMERS)
    nodes = nodes.drop_duplicates() if nodes.duplicated(keys).any() else nodes
    if (again := nodes["node"][nodes.duplicated(keys)]).size:
        first = nodes.index[nodes["node"] == again.iloc[0]][0]
        cause = f"is also in {table.unit} {first}, with other attributes. Keep one row for each actor"
        raise table.error_at_first(again, f"{cause}; a table with several belongs in --labels or --items.")
    return nodes


def read_labels(table: Table, roster: Roster, edges: Edges, unlisted_ties: bool) -> pd.DataFrame:
    """A table of ids alone flags actors. --unlisted says what the rest are, unless it speaks of `unlisted_ties`."""
    spec = table.options.label_columns if not table.from_matrix else None
    table = table if spec else listed_entries(table, LABELS)
    first = table.sample[0] if table.options.unlisted and table.width else []
    indexed = first[:1] == [""] and counts_rows(first[1:])  # As R writes a vector.
    bare = sum(map(any, table.sample)) == 1 + indexed or spec == "node"
    columns = find_columns(table, FLAGGED if bare else LABELS, spec, actors=roster.ids)
    table, unlisted = columns.table, table.options.unlisted
    labels = _ids(columns, roster).to_frame("node").assign(label="flagged" if bare else columns["label"])
    if table.unit != "label":
        roster.check(table, LABELS, labels["node"], NEWCOMERS)
    labels = _entries(table, labels, "label")
    if bare and unlisted not in ("other", "unknown"):
        raise InputError(
            f"{table.name} lists actors without labels. If they are the flagged ones, say what the rest are: "
            "--unlisted other (not flagged) or --unlisted unknown."
        )
    if "label" not in columns.named_by_user and not edges.two_mode and _are_ties(labels, edges):
        raise table.error(
            labels.index[0],
            f"its labels ({examples(labels['label'].unique())}) are nearly all actors' ids, so it seems to list "
            "ties. Give it as --tie-labels; if these really are labels, add --label-columns node,label.",
        )
    if spec is None and table.width > 2 and len(labels) >= 10 and labels["label"].is_unique:
        cause = "and every other label occur once, as names do. Choose the column"
        raise table.error_at_first(labels["label"], f"{cause}, as in --label-columns label={table.width}.")
    labels = labels.assign(label=one_spelling(table, labels["label"]))
    if unlisted != "other" or labels.empty or (unlisted_ties and labels["label"].nunique() > 1):
        return labels
    rest = roster.ids[~roster.ids.isin(_ids(columns, roster))].to_frame("node")
    rest["label"] = other_than(labels["label"].iloc[0])
    table.note(f"the {counted(len(rest), 'actor')} that it does not list have the label 'other'.")
    return pd.concat([labels, rest])


def first_mode(nodes: pd.DataFrame, two_mode: bool) -> pd.DataFrame:
    return nodes[nodes["mode"] == "source"] if two_mode else nodes


def labels_from_attribute(edges: Edges, nodes: pd.DataFrame | None, wanted: str) -> tuple[pd.DataFrame, ...]:
    """The nodes without the attribute, and the labels."""
    known = [] if nodes is None else nodes.columns.drop("node")
    names = [name for name in known if key_of(usual_name(name)) == key_of(usual_name(wanted))]
    if nodes is None or not names:
        listed = examples(known, 20) or "none; give --nodes"
        raise InputError(f"--label-attribute: actors have no attribute {quoted(wanted)}. They have {listed}.")
    labelled = first_mode(nodes, edges.two_mode).dropna(subset=names[0])
    labels = pd.DataFrame({"node": labelled["node"], "label": as_text(labelled[names[0]])})
    return nodes.drop(columns=names[0]), _entries(edges.table, labels, "label")


def read_items(table: Table, kind: str, roster: Roster, edges: Edges) -> pd.DataFrame:
    """`kind` is for the rows that do not name their own."""
    spec = table.options.item_columns if not table.from_matrix else None
    table = table if spec else listed_entries(table, ITEMS)
    columns = find_columns(table, ITEMS, spec, actors=roster.ids, hint=kind)
    table = columns.table
    items = pd.DataFrame({"node": _ids(columns, roster), "item": columns["item"], "kind": kind})
    if "kind" in columns:
        items["kind"] = answers(table, columns["kind"]).fillna(kind)
    if "time" in columns:
        items["time"], written = parse_times(table, columns.roles["time"])
        if items["time"].notna().any():
            check_clock(table, written, edges, columns.option_for("skip", columns.roles["time"]))
    if "weight" in columns:
        items["weight"] = read_weights(columns)
    profiles = table.values(columns.roles["item"])
    if any(" " in cell for cell in profiles) and items["item"].str.fullmatch(rf"({WEIGHTED_ITEM} ?)*").all():
        table.note("each cell lists items with their weights, as item:weight.")
        entries = items.assign(item=items["item"].str.split()).explode("item").dropna(subset="item")
        parts = entries["item"].str.partition(":")
        items = entries.assign(
            item=parts[0].astype("str"), weight=parse_weights(table, parts[2].astype("str"), "")
        )
    items = _entries(table, items, "item")
    note_lookalikes(table, items["item"].drop_duplicates(), "items")
    roster.check(table, ITEMS, items["node"], "left out the items of {ids}")
    return items


def check_clock(table: Table, written: str | None, edges: Edges, skipping: str) -> None:
    if written and edges.time_format and (written == "periods") != (edges.time_format == "periods"):
        raise table.error(
            table.cells.index[0],
            "its times cannot be compared with the edges': one table has dates and the other plain periods. "
            f"Use one kind in both, or leave them out with {skipping}.",
        )


def _ids(columns: Columns, roster: Roster) -> pd.Series:
    ids = columns["node"]
    if (unnamed := ids.index[ids == ""]).size:
        raise columns.table.error(unnamed[0], "the actor's id is empty. Fill it in or delete the row.")
    return ids if columns.table.unit in ("node", "label") else roster.spelled(ids)


def _entries(table: Table, rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """A row for each label or item that the cells name."""
    codes, distinct = pd.factorize(rows[name])
    cells = pd.Series(distinct, dtype="str")
    entries = split_cells(table, cells, np.ones(len(cells), dtype=bool), [rows[name]], of_actors=False)
    if name == "item" and table.options.missing is None:  # Items are ids, so `null` may be a word or a band.
        entries = entries.mask(entries.isin(["", "NA"]))
    else:
        entries = answers(table, entries)
    rows = rows.drop(columns=name).assign(cell=codes).join(entries.rename(name), on="cell")[rows.columns]
    note_missing(table, {name: rows[name]})
    return rows.dropna(subset=name)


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

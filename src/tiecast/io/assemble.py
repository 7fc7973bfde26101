"""Put the edge tables and the tables beside them together into one Network."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.config.inputs import ReadingOptions, split_names
from tiecast.errors import InputError
from tiecast.io.actors import (
    check_clock,
    labels_from_attribute,
    read_items,
    read_labels,
    read_nodes,
    usual_name,
)
from tiecast.io.cells import Roster
from tiecast.io.edges import ENDS, Edges, joined, mirrored, read_edges, settle_direction
from tiecast.io.formats import load_table
from tiecast.io.giveaways import giveaways
from tiecast.io.guessing import find_columns
from tiecast.io.matrices import memberships
from tiecast.io.table import Table, counted, examples, quoted
from tiecast.io.tie_types import find_positive, listed_types, without_conflicts
from tiecast.io.vocabulary import EDGES, ITEMS, LABELS, NODES, RELATION, TIE_LABELS, Shape, key_of
from tiecast.io.waves import in_waves
from tiecast.network.build import build_indexed, build_network
from tiecast.network.ids import rows_of
from tiecast.network.network import Network


@dataclass(frozen=True)
class Sources:
    """Paths or Python objects. Edges, items and relations each come with their name."""

    edges: list[tuple[str, Any]]
    labels: Any
    nodes: Any
    tie_labels: Any
    items: list[tuple[str, Any]]
    relations: list[tuple[str, Any]]


def assemble(sources: Sources, options: ReadingOptions, notes: list[str]) -> Network:
    if options.unlisted is not None and sources.tie_labels is None and sources.labels is None:
        raise InputError(
            "--unlisted says what --tie-labels or --labels leave out, so give one of those files."
        )
    if options.label_attribute is not None and sources.labels is not None:
        raise InputError("Give --labels or --label-attribute, not both.")
    files = [
        read_edges(load_table(each, EDGES, options, notes), EDGES, options.columns)
        for _, each in sources.edges
    ]
    edges = joined(files, [name for name, _ in sources.edges])
    if not len(edges.events) or not (
        edges.two_mode or (edges.events["source"] != edges.events["target"]).any()
    ):
        raise InputError(f"{edges.table.name} has no tie between two different actors. Check --columns.")
    events, directed = settle_direction(edges)
    events, wanted = _with_types(edges, events, directed, sources.tie_labels)
    positive, signed = find_positive(
        sorted(events["label"].dropna().unique()) if "label" in events else [], wanted
    )
    tables, roster = _actor_tables(edges, sources)
    if sources.relations:
        found = [_relation(edges, name, source, roster, directed) for name, source in sources.relations]
        tables["relations"] = _stacked(found)
    if edges.waves:
        events, absences = in_waves(edges, events, directed)
        away = [absences.assign(node=edges.ids.array.take(absences["node"]))]
        unseen = roster.ids[rows_of(roster.ids, edges.ids) < 0].to_frame("node")
        away += [unseen.assign(time=wave, left=True) for wave in np.unique(events["time"])]
        tables["absences"] = pd.concat(away)
    facts: dict[str, Any] = {
        "directed": directed,
        "waves": edges.waves,
        "positive": positive,
        "signed": signed,
        "clock": "periods" if edges.time_format == "periods" else "seconds",
        "time_format": None if edges.time_format == "dates" else edges.time_format,
        "items_predate_links": options.items_predate_links,
    }
    if edges.two_mode:
        named = events.assign(**{end: edges.ids.array.take(events[end]) for end in ENDS})
        network = build_network(named, **tables, **facts, two_mode=True)
    else:
        network = build_indexed(edges.ids, events, **tables, **facts)
    _named(
        options.categorical,
        "--categorical",
        [*network.attributes, *events.columns[2:], *filter(None, [options.label_attribute])],
    )
    if telling := giveaways(network.events):
        edges.table.note(f"left out {examples(telling, 10)}, from which the tie's type follows.")
    undated = [*network.attributes, *network.relations["relation"].unique()]
    fixed = undated if key_of(options.fixed or "") == "all" else _named(options.fixed, "--fixed", undated)
    events = network.events.drop(columns=telling)
    return replace(network, events=events, fixed=tuple(fixed), notes=tuple(dict.fromkeys(notes)))


def _load(edges: Edges, source: Any, shape: Shape, roster: Roster) -> Table:
    """A matrix of labels or items has a row for each actor, in the order of the graph's or of their numbers."""
    file = edges.tables[0]
    if shape in (LABELS, ITEMS) and (sparse.issparse(source) or _is_profile_array(source)):
        numbered = roster.ids.isin(list(map(str, range(source.shape[0])))).all()
        ordered = file.nodes is not None and (file.from_matrix or not numbered)
        rows = (
            file.nodes.cells[0][: source.shape[0] if file.two_mode else None]
            if ordered and file.nodes
            else None
        )
        if not (ordered or numbered):
            raise InputError(
                f"The rows of the matrix of {shape.usual_names[0]} have no ids, and the actors are not numbered from "
                "0. Give a DataFrame with the ids as its index."
            )
        return memberships(
            replace(file, name=f"The matrix of {shape.usual_names[0]}"), source, rows, shape.required[1]
        )
    return load_table(source, shape, file.options, file.notes, roster.ids if shape is LABELS else None)


def _is_profile_array(source: Any) -> bool:
    return (
        isinstance(source, np.ndarray)
        and source.ndim == 2
        and source.shape[1] > 2
        and source.dtype.kind in "biuf"
    )


def _with_types(
    edges: Edges, events: pd.DataFrame, directed: bool, listing: Any
) -> tuple[pd.DataFrame, str | None]:
    """The events with their types, and the type to take as positive."""
    table, roster = edges.table, Roster(edges.ids, edges.table.aliases)
    if listing is None:
        return without_conflicts(
            table, events, edges.ids, directed
        ) if "label" in events else events, table.options.positive
    columns = find_columns(
        _load(edges, listing, TIE_LABELS, roster),
        TIE_LABELS,
        table.options.tie_label_columns,
        actors=edges.ids,
    )
    if "label" in events:
        table.note(f"the types in {columns.table.name} replace its own.")
    if columns.attributes:
        columns.table.note(f"left out {columns.table.title(*columns.attributes.values())}.")
    types, only = listed_types(columns, events, roster, directed, edges.two_mode)
    return events.assign(label=types.array), table.options.positive or only


def _actor_tables(edges: Edges, sources: Sources) -> tuple[dict[str, Any], Roster]:
    """A table given apart adds to the edge files' own nodes, and replaces their labels."""
    options, keys = edges.table.options, ["node", *["mode"] * edges.two_mode]
    roster, found = Roster(edges.ids, edges.table.aliases), {}
    nodes = [read_nodes(table.nodes, None, roster, edges.two_mode) for table in edges.tables if table.nodes]
    if edges.two_mode:
        nodes = [_modes(edges, nodes)]
        roster = replace(roster, ids=nodes[0]["node"][nodes[0]["mode"] == "source"])
    if len(nodes) > 1:
        nodes = [_stacked(nodes).groupby(keys, as_index=False).first()]
    if sources.nodes is not None:
        given = read_nodes(
            _load(edges, sources.nodes, NODES, roster), options.node_columns, roster, edges.two_mode
        )
        roster = roster.adding(given["node"][given["mode"] == "source"] if edges.two_mode else given["node"])
        nodes = [
            own.drop(columns=given.columns.drop(keys), errors="ignore").merge(given, "outer", keys)
            for own in nodes
        ] or [given]
    if nodes:
        found["nodes"] = nodes[0]
    if options.label_attribute is not None:
        attributes = found.get("nodes", pd.DataFrame({"node": []}))
        found["nodes"], found["labels"] = labels_from_attribute(
            edges.table, attributes, options.label_attribute
        )
    elif sources.labels is not None:
        table = _load(edges, sources.labels, LABELS, roster)
        found["labels"] = read_labels(table, options.label_columns, roster, edges)
        roster = roster.adding(found["labels"]["node"])
    elif own_labels := [table.labels.cells for table in edges.tables if table.labels]:
        found["labels"] = pd.concat(own_labels).set_axis(["node", "label"], axis=1)
    if sources.items:
        items = [
            read_items(_load(edges, source, ITEMS, roster), kind, roster, edges)
            for kind, source in sources.items
        ]
        found["items"] = _stacked(items)
    return found, roster


def _modes(edges: Edges, own: list[pd.DataFrame]) -> pd.DataFrame:
    """Each actor with its mode: that of its place in a row, unless it is in none and its file knows."""
    rows = pd.concat([edges.events[ENDS], edges.untied[ENDS][(edges.untied["target"] >= 0) | (not own)]])
    places = {end: np.unique(rows[end][rows[end] >= 0]) for end in ENDS}
    nodes = pd.concat([edges.ids.iloc[places[end]].to_frame("node").assign(mode=end) for end in ENDS])
    for table, given in zip([table for table in edges.tables if table.nodes], own, strict=True):
        if not table.two_mode:
            given = given.assign(
                mode=given["mode"].mask(
                    ~given["node"].isin(edges.ids.iloc[places["source"]]) & given["node"].isin(nodes["node"]),
                    "target",
                )
            )
        nodes = pd.concat([given, nodes])
    return nodes.drop_duplicates(["node", "mode"])


def _relation(edges: Edges, name: str, source: Any, roster: Roster, directed: bool) -> pd.DataFrame:
    """A relation that has types or kinds of its own is one relation for each."""
    options = edges.table.options
    found = read_edges(_load(edges, source, RELATION, roster), RELATION, options.relation_columns)
    table, rows = found.table, found.events
    check_clock(table, found.time_format, edges, "--relation-columns source,target")
    one_way = options.listed == "one-way" or (options.listed is None and directed)
    reciprocated = len(rows[ENDS].merge(mirrored(rows[ENDS])))
    both_ways = found.both_ways | (options.listed == "mutual" or not (one_way or reciprocated))
    if both_ways.any():
        rows = pd.concat([rows, mirrored(rows[both_ways])]).drop_duplicates()
        table.note("each pair holds both ways.")
    elif not reciprocated and options.listed is None:
        table.note("each pair holds one way only. If they are mutual, give --listed mutual.")
    at_waves = (
        edges.waves
        and "time" in rows
        and "until" not in rows
        and rows["time"].isin(edges.events["time"]).all()
    )
    if found.waves or at_waves:
        rows, _ = in_waves(found, rows, True)
    ids = roster.spelled(found.ids)
    rows = rows.assign(**{end: ids.array.take(rows[end]) for end in ENDS}, relation=name)
    if (strangers := roster.strangers(table, RELATION, pd.concat([rows["source"], rows["target"]]))).size:
        table.note(f"left out the ties of {counted(len(strangers), 'unknown id')}: {examples(strangers)}.")
    for part in rows.columns.intersection(["kind", "label"]):
        if rows[part].nunique() > 1:
            rows["relation"] = (rows["relation"] + "_" + rows[part]).fillna(rows["relation"])
    if (
        (unused := rows.columns.difference([*ENDS, "relation", "time", "until", "weight"]))
        .difference(["kind", "label"])
        .size
    ):
        table.note(f"left out {examples(unused.difference(['kind', 'label']), 10)}.")
    return rows.drop(columns=unused)


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True).fillna({"weight": 1.0})


def _named(wanted: str | None, option: str, names: list[str]) -> list[str]:
    """The names that an option lists, in any letter case. One that matches nothing is an error."""
    found = []
    for word in split_names(wanted):
        matches = [name for name in names if key_of(usual_name(name)) == key_of(usual_name(word))]
        if not matches:
            raise InputError(
                f"{option}: nothing is called {quoted(word)}. There are: {examples(names, 20) or 'none'}."
            )
        found += [word] if word in matches else matches
    return found

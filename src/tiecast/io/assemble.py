"""Put the edge tables and the tables beside them together into one Network."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from tiecast.config.inputs import ReadingOptions, split_names
from tiecast.errors import InputError
from tiecast.io.actors import (
    check_clock,
    first_mode,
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
from tiecast.io.table import Table, examples, quoted
from tiecast.io.text_columns import plain
from tiecast.io.tie_types import find_positive, listed_types, without_conflicts
from tiecast.io.vocabulary import EDGES, ITEMS, LABELS, NODES, RELATION, TIE_LABELS, Shape, key_of
from tiecast.io.waves import in_waves
from tiecast.network.build import build_indexed, build_network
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
        raise InputError("--unlisted says what --tie-labels or --labels leave out, so give one of them.")
    if options.label_attribute is not None and sources.labels is not None:
        raise InputError("Give --labels or --label-attribute, not both.")
    loaded = (load_table(source, EDGES, options, notes) for _, source in sources.edges)
    edges = joined(
        [read_edges(table, EDGES, options.columns) for table in loaded], [n for n, _ in sources.edges]
    )
    pa.default_memory_pool().release_unused()
    if not ((edges.events["source"] != edges.events["target"]) | edges.two_mode).any():
        raise InputError(f"{edges.table.name} has no tie between two different actors. Check --columns.")
    events, directed = settle_direction(edges)
    events, wanted = _with_types(edges, events, directed, sources.tie_labels)
    types = sorted(events["label"].drop_duplicates().dropna()) if "label" in events else []
    tables, roster = _actor_tables(edges, sources)
    if sources.relations:
        tables["relations"] = _stacked(
            _relation(edges, *each, roster, directed) for each in sources.relations
        )
    if edges.waves:
        events, tables["absences"] = in_waves(edges, events, directed, roster.ids)
    facts: dict[str, Any] = dict(
        zip(("positive", "signed"), find_positive(types, wanted), strict=True),
        directed=directed,
        waves=edges.waves,
        clock="periods" if edges.time_format == "periods" else "seconds",
        time_format=None if edges.time_format == "dates" else edges.time_format,
        items_predate_links=options.items_predate_links,
    )
    if edges.two_mode:
        network = build_network(_with_ids(events, edges.ids), **tables, **facts, two_mode=True)
    else:
        network = build_indexed(edges.ids, events, **tables, **facts)
    attributes = [*network.attributes, *events.columns[2:], *filter(None, [options.label_attribute])]
    _named(options.categorical, "--categorical", attributes)
    undated = [*network.attributes, *network.relations["relation"].unique()]
    fixed = undated if key_of(options.fixed or "") == "all" else _named(options.fixed, "--fixed", undated)
    if telling := giveaways(network.events):
        edges.table.note(f"left out {examples(telling, 10)}, from which the tie's type follows.")
    events = network.events.drop(columns=telling)
    return replace(network, events=events, fixed=tuple(fixed), notes=tuple(dict.fromkeys(notes)))


def _load(edges: Edges, source: Any, shape: Shape, roster: Roster) -> Table:
    """A matrix of labels or items has a row for each actor, in the order of their numbers or of the graph."""
    file = edges.tables[0]
    dense = isinstance(source, np.ndarray) and source.dtype.kind in "biuf" and source.shape[1:] > (2,)
    if shape not in (LABELS, ITEMS) or not (dense or sparse.issparse(source)):
        return load_table(source, shape, file.options, file.notes, roster.ids if shape is LABELS else None)
    name, rows = f"The matrix of {shape.usual_names[0]}", None
    numbered = roster.ids.isin(list(map(str, range(source.shape[0])))).all()
    if file.nodes and (file.from_matrix or not numbered):
        rows = file.nodes.text(0)[: source.shape[0] if file.two_mode else None]
    elif not numbered:
        raise InputError(f"{name} needs actors numbered from 0. Give a DataFrame whose index is the ids.")
    return memberships(Table(name, ReadingOptions(), file.notes), source, shape.required[1], rows)


def _with_types(edges: Edges, events: pd.DataFrame, directed: bool, listing: Any) -> tuple[pd.DataFrame, Any]:
    """The events with their types, and the type to take as positive."""
    table, roster, only = edges.table, Roster(edges.ids, edges.table.aliases), None
    if listing is not None:
        listed = _load(edges, listing, TIE_LABELS, roster)
        columns = find_columns(listed, TIE_LABELS, table.options.tie_label_columns, actors=edges.ids)
        if "label" in events:
            table.note(f"the types in {listed.name} replace its own.")
        types, only = listed_types(columns, events, roster, directed, edges.two_mode)
        events = events.assign(label=types.array)
    elif "label" in events:
        events = without_conflicts(table, events, edges.ids, directed)
    return events, table.options.positive or only


def _actor_tables(edges: Edges, sources: Sources) -> tuple[dict[str, Any], Roster]:
    """A table given apart adds to the edge files' own nodes, and replaces their labels."""
    options, keys = edges.table.options, ["node", *["mode"] * edges.two_mode]
    roster, nodes, labels = Roster(edges.ids, edges.table.aliases), None, None
    own = [read_nodes(table.nodes, None, roster, edges.two_mode) for table in edges.tables if table.nodes]
    if edges.two_mode:
        rows = edges.events if own else pd.concat([edges.events[ENDS], edges.untied])
        own += [
            edges.ids[np.isin(edges.ids.index, rows[end])].to_frame("node").assign(mode=end) for end in ENDS
        ]
    if own:
        nodes = pd.concat(own).groupby(keys, as_index=False).first() if len(own) > 1 else own[0]
        roster = replace(roster, ids=first_mode(nodes, edges.two_mode)["node"])
    if sources.nodes is not None:
        table = _load(edges, sources.nodes, NODES, roster)
        given = read_nodes(table, options.node_columns, roster, edges.two_mode)
        roster = roster.adding(first_mode(given, edges.two_mode)["node"])
        kept = given[keys] if nodes is None else nodes.drop(columns=given.columns.drop(keys), errors="ignore")
        nodes = kept.merge(given, "outer", keys)
    if options.label_attribute is not None:
        nodes, labels = labels_from_attribute(edges, nodes, options.label_attribute)
    elif sources.labels is not None:
        table = _load(edges, sources.labels, LABELS, roster)
        labels = read_labels(table, roster, edges, unlisted_ties=sources.tie_labels is not None)
        roster = roster.adding(labels["node"])
    elif listed := [table.labels.cells for table in edges.tables if table.labels]:
        labels = pd.concat(listed).set_axis(["node", "label"], axis=1)
    items = [
        read_items(_load(edges, each, ITEMS, roster), kind, roster, edges) for kind, each in sources.items
    ]
    return {"nodes": nodes, "labels": labels, "items": _stacked(items) if items else None}, roster


def _relation(edges: Edges, name: str, source: Any, roster: Roster, directed: bool) -> pd.DataFrame:
    """A relation that has types or kinds of its own is one relation for each."""
    options = edges.table.options
    found = read_edges(_load(edges, source, RELATION, roster), RELATION, options.relation_columns)
    table, rows = found.table, found.events
    check_clock(table, found.time_format, edges, "--relation-columns source,target")
    pairs = rows[ENDS][rows["source"] != rows["target"]].drop_duplicates()
    unsaid = options.listed is None and pairs.merge(mirrored(pairs)).empty
    both_ways = found.both_ways | (options.listed == "mutual" or (unsaid and not directed))
    if both_ways.any():
        rows = pd.concat([rows, mirrored(rows[both_ways])]).drop_duplicates()
        table.note("each pair holds both ways.")
    elif unsaid:
        table.note("each pair holds one way only. If they are mutual, give --listed mutual.")
    by_wave = edges.waves and "time" in rows and rows["time"].isin(edges.events["time"]).all()
    if found.waves or (by_wave and "until" not in rows):
        rows, _ = in_waves(found, rows, True, found.ids)
    rows = _with_ids(rows, roster.spelled(found.ids)).assign(relation=name)
    roster.check(table, RELATION, pd.concat([rows["source"], rows["target"]]), "left out the ties of {ids}")
    for part in rows.columns.intersection(["kind", "label"]):
        if rows[part].nunique() > 1:
            rows["relation"] = (rows["relation"] + "_" + plain(rows[part])).fillna(rows["relation"])
    return rows.filter([*ENDS, "relation", "time", "until", "weight"])


def _with_ids(rows: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    return rows.assign(**{end: ids.array.take(rows[end].to_numpy()) for end in ENDS})


def _stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True).fillna({"weight": 1.0})


def _named(wanted: str | None, option: str, names: list[str]) -> list[str]:
    """The names that an option lists, in any letter case. One that matches nothing is an error."""
    found = []
    for word in split_names(wanted):
        matches = [name for name in names if key_of(usual_name(name)) == key_of(usual_name(word))]
        if not matches:
            known = f"There are {examples(names, 20)}" if names else "Give --nodes"
            raise InputError(f"{option}: nothing is called {quoted(word)}. {known}.")
        found += [word] if word in matches else matches
    return found

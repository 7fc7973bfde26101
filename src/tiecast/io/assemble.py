"""Put the edge table and the tables beside it together into one Network."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from tiecast.config.inputs import ReadingOptions
from tiecast.errors import InputError
from tiecast.io.account import Reading
from tiecast.io.actor_tables import actor_tables
from tiecast.io.direction import settle_direction
from tiecast.io.edges import Edges, read_edges
from tiecast.io.giveaways import giveaways
from tiecast.io.roles import Columns, find_columns
from tiecast.io.table import Table
from tiecast.io.tie_labels import listed_types
from tiecast.io.tie_types import find_positive, read_types, without_conflicts
from tiecast.io.vocabulary import EDGES, TIE_LABELS
from tiecast.io.wording import examples
from tiecast.network.build import build_indexed


def assemble(
    table: Table,
    options: ReadingOptions,
    *,
    labels: Table | None = None,
    nodes: Table | None = None,
    tie_labels: Table | None = None,
    items: Sequence[tuple[str | None, Table]] = (),
) -> Reading:
    if options.unlisted is not None and tie_labels is None:
        raise InputError(
            "--unlisted says what the ties missing from --tie-labels are, so it needs that file."
        )
    columns = find_columns(table, EDGES, options.columns, header=options.header)
    edges = read_edges(columns, options)
    events, directed, wanted = _typed_events(columns, edges, tie_labels, options)
    types = sorted(events["label"].dropna().unique()) if "label" in events else []
    positive, signed = find_positive(types, wanted)
    actors = actor_tables(columns.table, edges, nodes, labels, items, options)
    network = build_indexed(
        edges.ids,
        events,
        **actors,
        directed=directed,
        positive=positive,
        signed=signed,
        clock=edges.clock,
        items_predate_links=options.items_predate_links,
    )
    if telling := giveaways(network.events):
        table.note(f"left out {examples(telling, 10)}, from which the tie's type follows.")
        network = replace(network, events=network.events.drop(columns=telling))
    return Reading(network, table.notes)


def _typed_events(
    columns: Columns, edges: Edges, tie_labels: Table | None, options: ReadingOptions
) -> tuple[pd.DataFrame, bool, str | None]:
    """The events with their types, whether they are directed, and the type to take as positive."""
    table, events, wanted = columns.table, edges.events, options.positive
    if (events["source"] == events["target"]).all():
        raise InputError(f"{table.name} has no tie between two different actors. Check --columns.")
    if (types := read_types(columns, options)) is not None:
        events = events.assign(label=types.array)
    events, directed = settle_direction(columns, events, options)
    if tie_labels is not None:
        if types is not None:
            table.note(f"the types in {tie_labels.name} replace its own.")
        listing = find_columns(tie_labels, TIE_LABELS, options.tie_label_columns, actors=edges.ids)
        types, only = listed_types(listing, events, edges.ids, directed, options)
        return events.assign(label=types.array), directed, wanted or only
    if types is not None:
        events = without_conflicts(table, events, edges.ids, directed, options)
    return events, directed, wanted

"""Read a network, a list of pairs or a plain table from a user's files."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd
from pydantic import ValidationError

from tiecast.config.inputs import InputSettings, ReadingOptions, split_kind
from tiecast.errors import InputError
from tiecast.io.account import Reading
from tiecast.io.actors import check_overlap
from tiecast.io.assemble import assemble
from tiecast.io.edges import tie_ends
from tiecast.io.formats import Source, load_table
from tiecast.io.layout import data_rows
from tiecast.io.roles import find_columns
from tiecast.io.table import Table
from tiecast.io.vocabulary import ANY, EDGES, ITEMS, LABELS, NODES, PAIRS, TIE_LABELS
from tiecast.network.ids import rows_of
from tiecast.network.network import Network

Items: TypeAlias = Source | Sequence[Source] | Mapping[str, Source]


def read_input(settings: InputSettings) -> Reading:
    """The network that the settings describe, with notes on what was read and assumed."""
    edges = load_table(settings.edge_files()[0], EDGES, settings, [])
    return read_with(edges, settings, settings.labels, settings.nodes, settings.tie_labels, settings.items)


def read_network(
    edges: Source,
    *,
    labels: Source | None = None,
    nodes: Source | None = None,
    items: Items | None = None,
    tie_labels: Source | None = None,
    **options: Any,
) -> Network:
    """Read a network from paths or DataFrames.

    `items` is one table, several, or a mapping from kind to table. `options` are those of the command
    line, such as `columns="source,target,sign,time"` and `undirected=True`; see `ReadingOptions`.

    >>> read_network(pd.DataFrame({"from": ["ann", "bo"], "to": ["bo", "cy"]}))
    <Network: 3 actors, 2 directed links>
    """
    chosen = reading_options(options)
    return read_with(load_table(edges, EDGES, chosen, []), chosen, labels, nodes, tie_labels, items).network


def read_pairs(path: Source, network: Network) -> pd.DataFrame:
    """`source`, `target` as written and `source_row`, `target_row` (-1 if unknown), in the file's order."""
    columns = find_columns(load_table(path, PAIRS, ReadingOptions(), []), PAIRS)
    source, target = (end.reset_index(drop=True) for end in tie_ends(columns))
    ids = network.nodes["node"]
    check_overlap(columns.table, pd.concat(tie_ends(columns)), ids, PAIRS)
    rows = {"source_row": rows_of(source, ids), "target_row": rows_of(target, ids)}
    return pd.DataFrame({"source": source, "target": target, **rows})


def read_text_table(path: Source) -> pd.DataFrame:
    """Any supported table that has a header. Every cell is text, and an empty one is ""."""
    table = data_rows(load_table(path, ANY, ReadingOptions(), []), ANY, "yes", set(), None)
    names = pd.Index(table.header or [""] * table.width)
    frame = table.cells.set_axis(names, axis=1).loc[:, names != ""].reset_index(drop=True)
    if frame.columns.has_duplicates:
        raise InputError(
            f"{table.name} has two columns called {frame.columns[frame.columns.duplicated()][0]!r}."
        )
    return frame


def reading_options(options: Mapping[str, Any]) -> ReadingOptions:
    """Check keyword arguments. In Python, `columns` may also be a list or a mapping from role to header."""
    columns = options.get("columns")
    if isinstance(columns, Mapping):
        columns = [f"{role}={name}" for role, name in columns.items()]
    try:
        return ReadingOptions(
            **{**options, "columns": ",".join(columns) if isinstance(columns, list | tuple) else columns}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(": ".join([*map(str, problem["loc"]), problem["msg"]])) from None


def read_with(
    edges: Table,
    options: ReadingOptions,
    labels: Source | None = None,
    nodes: Source | None = None,
    tie_labels: Source | None = None,
    items: Items | None = None,
) -> Reading:
    """The network of an edge table that is already loaded."""
    given = {"labels": (labels, LABELS), "nodes": (nodes, NODES), "tie_labels": (tie_labels, TIE_LABELS)}
    tables = {
        name: load_table(source, shape, options, edges.notes)
        for name, (source, shape) in given.items()
        if source is not None
    }
    kinds = [(kind, load_table(source, ITEMS, options, edges.notes)) for kind, source in _by_kind(items)]
    return assemble(edges, options, items=kinds, **tables)


def _by_kind(items: Items | None) -> list[tuple[str | None, Source]]:
    if items is None:
        return []
    if isinstance(items, Mapping):
        return list(items.items())
    sources = items if isinstance(items, Sequence) and not isinstance(items, str) else [items]
    return [split_kind(source) if isinstance(source, str) else (None, source) for source in sources]

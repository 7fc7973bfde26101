"""The ways in: a user's network, and the tables that ask questions about one."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pydantic import ValidationError

from tiecast.config.inputs import InputSettings, ReadingOptions, bare_name, split_kind
from tiecast.errors import InputError
from tiecast.io.account import Reading
from tiecast.io.assemble import Sources, assemble
from tiecast.io.cells import Roster
from tiecast.io.formats import load_table
from tiecast.io.guessing import find_columns
from tiecast.io.header import data_rows
from tiecast.io.table import Table
from tiecast.io.vocabulary import ANY, PAIRS
from tiecast.network.network import Network


def read_input(settings: InputSettings) -> Reading:
    """The network that the settings describe, with an account of what was read."""
    return Reading(read_network(**dict(settings)))


def read_network(
    edges: Any,
    *,
    labels: Any = None,
    nodes: Any = None,
    items: Any = None,
    tie_labels: Any = None,
    relations: Any = None,
    **options: Any,
) -> Network:
    """Read a network. Its `notes` say what was assumed and left out.

    Args:
        edges: a path; a pandas, polars or Arrow table; a NumPy array; a sparse matrix; or a networkx or igraph
            graph. In a list, or a mapping by name, each is a kind of event or, with `waves=True`, a wave.
        labels, nodes, tie_labels: a path or a table. A Series gives labels or an attribute by id.
        items: a path, a table, or a sparse matrix with a row for each actor; or several, or a mapping by kind.
        relations: other networks among the same actors, given like `edges`, in a mapping by name.
        options: those of the command line, such as `columns="source,target,sign,time"` and `undirected=True`.

    >>> read_network(pd.DataFrame({"from": ["ann", "bo"], "to": ["bo", "cy"]}))
    <Network: 3 actors, 2 directed links>
    """
    if isinstance(facts := getattr(edges, "graph", None), dict):  # What `to_networkx` left there.
        clock = facts["clock"] if facts.get("clock") in ("seconds", "periods") else None
        options = {"positive": facts.get("positive"), "time_format": clock} | options
    if not (files := _by_name(edges, "edges")):
        raise InputError("No edges were given.")
    sources = Sources(
        files, labels, nodes, tie_labels, _by_name(items, "item"), _by_name(relations, "relation")
    )
    network = assemble(sources, reading_options(options), edges.notes if isinstance(edges, Table) else [])
    pa.default_memory_pool().release_unused()  # Arrow would keep the memory of the text for itself.
    return network


def read_pairs(source: Any, network: Network) -> pd.DataFrame:
    """`source`, `target` and their rows `source_row`, `target_row` (-1 if unknown), in the file's order."""
    roster = Roster(network.nodes["node"].drop_duplicates())
    columns = find_columns(load_table(source, PAIRS, ReadingOptions(), []), PAIRS)
    pairs = pd.DataFrame({end: roster.spelled(columns[end]) for end in PAIRS.required})
    roster.check(columns.table, PAIRS, pd.concat([pairs["source"], pairs["target"]]))
    rows = {f"{end}_row": network.rows_of(pairs[end], target=end == "target") for end in PAIRS.required}
    return pairs.assign(**rows).reset_index(drop=True)


def read_text_table(source: Any) -> pd.DataFrame:
    """Any supported table that has a header. Every cell is text, and an empty one is ""."""
    table = replace(load_table(source, ANY, ReadingOptions(), []), options=ReadingOptions(header="yes"))
    table = data_rows(table, ANY, set(), None)
    names = pd.Index(map(table.heading, range(table.width)))
    frame = pd.concat(map(table.text, range(table.width)), axis=1, keys=names)
    frame = frame.loc[:, names != ""].reset_index(drop=True)
    if frame.columns.has_duplicates:
        raise InputError(
            f"{table.name} has two columns called {frame.columns[frame.columns.duplicated()][0]!r}."
        )
    return frame


def reading_options(options: Mapping[str, Any]) -> ReadingOptions:
    try:
        return ReadingOptions(**options)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(": ".join([*map(str, problem["loc"]), problem["msg"]])) from None


def _by_name(given: Any, what: str) -> list[tuple[str, Any]]:
    """Each source with its name: the one given, or else its file's. Items from one source are just items."""
    if isinstance(given, Mapping):
        return [(str(name), source) for name, source in given.items()]
    sources = given if isinstance(given, list | tuple) else [] if given is None else [given]
    found: list[tuple[str, Any]] = []
    for number, source in enumerate(sources, 1):
        name = None
        if isinstance(source, str) and what != "edges":
            name, source = split_kind(source)
        is_path = isinstance(source, str | os.PathLike)
        if len(sources) == 1 and (what == "item" or not is_path):
            name = name or what
        name = name or (bare_name(Path(source)) if is_path else f"{what} {number}")
        found.append((name, source))
    names = [name for name, _ in found]
    if what == "edges" and len(set(names)) < len(names):  # Such as 2019/edges.csv and 2020/edges.csv.
        return [(f"{Path(source).absolute().parent.name}/{name}", source) for name, source in found]
    return found

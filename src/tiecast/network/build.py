"""Turn tables that name actors by id into a Network."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tiecast.network.ids import index_ids, rows_of
from tiecast.network.network import ACTOR_COLUMNS, Network

TYPES = {"time": "float64", "until": "float64", "label": "str", "item": "str", "kind": "str"}
KEY_BITS = 63
BLOCK_ROWS = 250_000


def build_network(
    events: pd.DataFrame,
    *,
    nodes: pd.DataFrame | None = None,
    labels: pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    pairs: pd.DataFrame | None = None,
    relations: pd.DataFrame | None = None,
    absences: pd.DataFrame | None = None,
    **facts: Any,
) -> Network:
    """Index actors in sorted-id order and sort every table, so that the order of rows changes nothing.

    The tables have the columns that `Network` documents, with ids in place of row numbers. The actors
    are all those named in `events`, `nodes` or `labels`; items and pairs of anyone else are left out.
    `facts` are the remaining fields of `Network`, such as `directed`.

    With `two_mode`, an id is of the second mode in the `target` of events and pairs, and in the rows of `nodes`
    whose `mode` is "target". Every other id is of the first.
    """
    tables = {"labels": labels, "items": items, "pairs": pairs, "relations": relations, "absences": absences}
    if facts.get("two_mode"):
        return _build_two_mode(events, nodes, tables, facts)
    ids, (source, target) = index_ids([events["source"], events["target"]])
    return build_indexed(ids, events.assign(source=source, target=target), nodes=nodes, **tables, **facts)


def _build_two_mode(
    events: pd.DataFrame,
    nodes: pd.DataFrame | None,
    tables: dict[str, pd.DataFrame | None],
    facts: dict[str, Any],
) -> Network:
    """While actors are indexed, each id is led by its mode's initial, which also sorts the sources first."""

    def marked(name: str, table: pd.DataFrame) -> pd.DataFrame:
        marks = {
            column: "t" if column == "target" and name != "relations" else "s"
            for column in ACTOR_COLUMNS[name]
        }
        return table.assign(**{column: mark + table[column].astype("str") for column, mark in marks.items()})

    if nodes is not None:
        initials = nodes["mode"].str[0] if "mode" in nodes else "s"
        nodes = nodes.assign(node=initials + nodes["node"].astype("str")).drop(
            columns="mode", errors="ignore"
        )
    others = {name: marked(name, table) for name, table in tables.items() if table is not None}
    network = build_network(marked("events", events), nodes=nodes, **others, **facts | {"two_mode": False})
    actors = network.nodes.assign(node=network.nodes["node"].str[1:])
    actors.insert(1, "mode", network.nodes["node"].str[0].map({"s": "source", "t": "target"}).astype("str"))
    return replace(network, nodes=actors, two_mode=True)


def build_indexed(
    ids: pd.Series,
    events: pd.DataFrame,
    *,
    nodes: pd.DataFrame | None = None,
    labels: pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    pairs: pd.DataFrame | None = None,
    relations: pd.DataFrame | None = None,
    absences: pd.DataFrame | None = None,
    **facts: Any,
) -> Network:
    """`build_network` for events that already name actors by their position in the sorted `ids`."""
    events = _sorted(events, ACTOR_COLUMNS["events"], len(ids))
    others = [table["node"] for table in (nodes, labels) if table is not None]
    if any((rows_of(other, ids) < 0).any() for other in others):
        ids, (moved, *_) = index_ids([ids, *others])
        for end in ACTOR_COLUMNS["events"]:
            events[end] = pd.Series(moved[events[end]], copy=False)
    actors = ids.to_frame("node")
    if nodes is not None:
        actors = actors.join(nodes.drop(columns="node").set_axis(rows_of(nodes["node"], ids)), validate="1:1")
    if labels is not None:
        labels = labels[["node", "label"]].drop_duplicates()
    if items is not None and "kind" not in items:
        items = items.assign(kind="item")
    tables = {"events": events}
    given = {"labels": labels, "items": items, "pairs": pairs, "relations": relations, "absences": absences}
    for name, table in given.items():
        if table is not None:
            rows = {column: rows_of(table[column], ids) for column in ACTOR_COLUMNS[name]}
            known = np.logical_and.reduce([found >= 0 for found in rows.values()])
            tables[name] = _sorted(table.assign(**rows)[known], ACTOR_COLUMNS[name], len(ids))
    return Network(nodes=actors, **tables, **facts)


def _sorted(table: pd.DataFrame, actor_columns: tuple[str, ...], n_actors: int) -> pd.DataFrame:
    """By time, then by actors, then by every other column. Categoricals come back as text."""
    coded = [name for name in table.select_dtypes("category") if TYPES.get(name) == "str"]
    table = table.astype(
        {name: dtype for name, dtype in TYPES.items() if name in table and name not in coded}
    )
    for name in coded:
        texts = table[name].cat.rename_categories(table[name].cat.categories.astype("str"))
        table[name] = texts.cat.reorder_categories(texts.cat.categories.sort_values())
    if list(table.columns) == ["source", "target"]:
        # Sorting pairs is several times faster than finding their order.
        keys = _actor_keys(table, actor_columns)
        keys.sort()
        target = keys.astype(np.int32)
        keys >>= 32
        return pd.DataFrame({"source": keys.astype(np.int32), "target": target}, copy=False)
    order = _order(table, actor_columns, n_actors)
    columns = {name: column.array.take(order) for name, column in table.items()}
    del order
    for name in coded:
        columns[name] = pd.array(pa.array(columns[name]).dictionary_decode(), dtype="str")
    return pd.DataFrame(columns, copy=False)


def _actor_keys(table: pd.DataFrame, actor_columns: tuple[str, ...]) -> np.ndarray:
    """One integer for each row, which sorts as its one or two actors do."""
    keys = table[actor_columns[0]].to_numpy(dtype=np.int64, copy=True)
    keys <<= 32
    keys |= table[actor_columns[-1]].to_numpy()
    return keys


def _order(table: pd.DataFrame, actor_columns: tuple[str, ...], n_actors: int) -> np.ndarray:
    """Sort by the first key alone, and then settle its ties block by block, which takes little memory."""
    first = table["time"].to_numpy() if "time" in table else _actor_keys(table, actor_columns)
    if (first[1:] >= first[:-1]).all():
        order = np.arange(len(first))
    else:
        order = np.argsort(first)
        first = first[order]
    starts = np.unique(np.searchsorted(first, first[::BLOCK_ROWS]))
    for start, stop in pairwise([*starts, len(first)]):
        rises = np.concatenate([[True], first[start + 1 : stop] > first[start : stop - 1], [True]])
        if (tied := start + np.flatnonzero(~(rises[:-1] & rises[1:]))).size:
            rows = order[tied]
            order[tied] = rows[np.argsort(_packed_keys(table.take(rows), actor_columns, n_actors))]
    return order


def _packed_keys(table: pd.DataFrame, actor_columns: tuple[str, ...], n_actors: int) -> np.ndarray:
    """The ranks of all columns packed into one integer, which NumPy sorts faster than several keys."""
    leading = [name for name in ("time", *actor_columns) if name in table]
    key, used = np.zeros(len(table), dtype=np.int64), 0
    for name in (*leading, *table.columns.difference(leading)):
        count = n_actors if name in actor_columns else len(table)
        if used + count.bit_length() > KEY_BITS:
            key, distinct = _ranks(key)
            used = distinct.bit_length()
            if distinct == len(table):
                break
        ranks, count = (table[name].to_numpy(), count) if name in actor_columns else _ranks(table[name])
        key <<= count.bit_length()
        key |= ranks
        used += count.bit_length()
    return key


def _ranks(values: np.ndarray | pd.Series) -> tuple[np.ndarray, int]:
    """Each value's place among the distinct ones, with missing values last, and how many there are."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        distinct, ranks = np.unique(np.asarray(values), return_inverse=True)
    else:
        ranks, distinct = pd.factorize(values, sort=True, use_na_sentinel=False)
    return ranks.astype(np.int64, copy=False), len(distinct)

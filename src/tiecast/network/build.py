"""Turn tables that name actors by id into a Network."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tiecast.network.ids import index_ids, rows_of
from tiecast.network.network import ACTOR_COLUMNS, Network

TYPES = {"time": "float64", "until": "float64", "label": "str", "item": "str", "kind": "str"}
KEY_BITS = 63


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
    others = [table["node"] for table in (nodes, labels) if table is not None]
    if others:
        ids, (moved, *_) = index_ids([ids, *others])
        events = events.assign(source=moved[events["source"]], target=moved[events["target"]])
    actors = ids.to_frame("node")
    if nodes is not None:
        actors = actors.join(nodes.drop(columns="node").set_axis(rows_of(nodes["node"], ids)), validate="1:1")
    if labels is not None:
        labels = labels[["node", "label"]].drop_duplicates()
    if items is not None and "kind" not in items:
        items = items.assign(kind="item")
    tables = {"events": _sorted(events, ACTOR_COLUMNS["events"], len(ids))}
    given = {"labels": labels, "items": items, "pairs": pairs, "relations": relations, "absences": absences}
    for name, table in given.items():
        if table is not None:
            rows = {column: rows_of(table[column], ids) for column in ACTOR_COLUMNS[name]}
            known = np.logical_and.reduce([found >= 0 for found in rows.values()])
            tables[name] = _sorted(table.assign(**rows)[known], ACTOR_COLUMNS[name], len(ids))
    return Network(nodes=actors, **tables, **facts)


def _sorted(table: pd.DataFrame, actor_columns: tuple[str, ...], n_actors: int) -> pd.DataFrame:
    """By time, actors, then every other column, all packed into one integer: numpy sorts those fastest."""
    if types := {name: dtype for name, dtype in TYPES.items() if name in table}:
        table = table.astype(types)
    leading = [name for name in ("time", *actor_columns) if name in table]
    key, used = np.full(len(table), 0, dtype=np.int64), 0  # np.zeros would fault each page twice.
    for name in (*leading, *table.columns.difference(leading)):
        if name == "time" and (steps := _steps(table[name].to_numpy(), KEY_BITS - 2 * n_actors.bit_length())):
            key, used = steps
            continue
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
    if list(table.columns) == ["source", "target"]:
        key.sort()  # Nothing else has to follow the rows, and this is several times faster than argsort.
        ends = np.empty((2, len(key)), dtype=np.int32)
        np.right_shift(key, n_actors.bit_length(), out=ends[0], casting="unsafe")
        np.bitwise_and(key, (1 << n_actors.bit_length()) - 1, out=ends[1], casting="unsafe")
        return pd.DataFrame(ends.T, columns=table.columns, copy=False)
    return table.take(np.argsort(key)).reset_index(drop=True)


def _steps(times: np.ndarray, most_bits: int) -> tuple[np.ndarray, int] | None:
    """Whole times counted from the first, which spares ranking them, and their bits; None if they need more."""
    if not len(times) or not np.abs(times).max() < 2**52 or (times != np.floor(times)).any():
        return None
    steps = (times - times.min()).astype(np.int64)
    bits = int(steps.max()).bit_length()
    return (steps, bits) if bits <= most_bits else None


def _ranks(values: np.ndarray | pd.Series) -> tuple[np.ndarray, int]:
    """Each value's place among the distinct ones, with missing values last, and how many there are."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        distinct, ranks = np.unique(np.asarray(values), return_inverse=True)
    else:
        ranks, distinct = pd.factorize(values, sort=True, use_na_sentinel=False)
    return ranks.astype(np.int64, copy=False), len(distinct)

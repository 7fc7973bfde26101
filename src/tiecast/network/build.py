"""Turn tables that name actors by id into a Network."""

from typing import Any

import numpy as np
import pandas as pd

from tiecast.network.network import ACTOR_COLUMNS, Network


def build_network(
    events: pd.DataFrame,
    *,
    nodes: pd.DataFrame | None = None,
    labels: pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    pairs: pd.DataFrame | None = None,
    **facts: Any,
) -> Network:
    """Index actors in sorted-id order and sort every table, so that the order of rows changes nothing.

    The tables have the columns that `Network` documents, with ids in place of row numbers. The actors
    are all those named in `events`, `nodes` or `labels`; items and pairs of anyone else are left out.
    `facts` are the remaining fields of `Network`, such as `directed`.
    """
    named = [events["source"], events["target"], *(t["node"] for t in (nodes, labels) if t is not None)]
    ids = pd.Index(pd.concat([pd.Series(column.unique()).astype("str") for column in named]).unique())
    ids = ids.sort_values()
    actors = pd.DataFrame({"node": ids})
    if nodes is not None:
        actors = actors.merge(nodes.astype({"node": "str"}), how="left", on="node", validate="one_to_one")
    if labels is not None:
        labels = labels[["node", "label"]].drop_duplicates()
    if items is not None and "kind" not in items:
        items = items.assign(kind="item")
    given = {"events": events, "labels": labels, "items": items, "pairs": pairs}
    tables = {
        name: _indexed(table, ACTOR_COLUMNS[name], ids) for name, table in given.items() if table is not None
    }
    return Network(nodes=actors, **tables, **facts)


def _indexed(table: pd.DataFrame, actor_columns: tuple[str, ...], ids: pd.Index) -> pd.DataFrame:
    types = {"time": "float64", "until": "float64", "label": "str", "item": "str", "kind": "str"}
    table = table.astype({name: dtype for name, dtype in types.items() if name in table})
    table = table.assign(**{column: _rows_of(table[column], ids) for column in actor_columns})
    table = table[(table[list(actor_columns)] >= 0).all(axis=1)]
    leading = [name for name in ("time", *actor_columns) if name in table]
    return table.sort_values([*leading, *table.columns.difference(leading)], ignore_index=True)


def _rows_of(column: pd.Series, ids: pd.Index) -> np.ndarray:
    codes, distinct = pd.factorize(column)
    return ids.get_indexer(distinct.astype("str")).astype(np.int32)[codes]

"""Between a user's queries, which name actors by id, and a model's examples, which name them by row."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.models.base import Examples
from tiecast.network.network import Network

Queries: TypeAlias = pd.DataFrame | Iterable[Any]
ID_COLUMNS = {1: ("node",), 2: ("source", "target"), 3: ("a", "b", "c")}


def queries_of(network: Network, examples: Examples) -> pd.DataFrame:
    """The ids, and any label and time, that each of the examples' scores is about, in the order of `ravel`."""
    repeats = 1 if examples.labels is None else len(examples.labels)
    actors = examples.actors.repeat(repeats, axis=0)
    names = ID_COLUMNS[actors.shape[1]]
    table = pd.DataFrame({name: network.ids.take(rows) for name, rows in zip(names, actors.T, strict=True)})
    if examples.labels is not None:
        table["label"] = examples.labels.take(np.tile(np.arange(repeats), len(examples)))
    if examples.times is not None:
        table["time"] = examples.times.repeat(repeats)
    return table


def as_table(queries: Queries, columns: Sequence[str]) -> pd.DataFrame:
    """The queries as a table with these `columns`. They may be given as such a table, or as tuples."""
    if not isinstance(queries, pd.DataFrame):
        rows: list[Any] = list(queries) if isinstance(queries, Iterable) else [queries]
        if all(isinstance(row, tuple | list | np.ndarray) and len(row) == len(columns) for row in rows):
            return pd.DataFrame([tuple(row) for row in rows], columns=list(columns), dtype=object)
    elif set(columns) <= set(queries):
        return queries
    raise InputError(f"Give a DataFrame with the columns {', '.join(columns)}, or tuples of those.")


def actor_rows(
    network: Network, queries: pd.DataFrame, columns: Sequence[str], first_mode: bool = False
) -> np.ndarray:
    """(n, k) rows of the actors in the id `columns`; -1 for one that the network does not have."""
    rows = [
        network.rows_of(queries[name], target=name == "target" and not first_mode)
        for name in columns
        if name != "label"
    ]
    return np.column_stack(rows).astype(np.int32)

"""The part of a large network that a drawing or a file can hold, and the predictions within it."""

import operator
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings
from tiecast.io.results import StoredTables
from tiecast.network.network import Network

ROWS_AT_ONCE = 100_000
LISTS = {
    "labels": ("behavior", "predictions"),
    "types": ("ties", "predictions"),
    "links": ("links", "predictions"),
    "triads": ("closure", "predictions"),
    "contacts": ("interactions", "predictions"),
    "fading": ("interactions", "fading"),
}
"""Each list of predictions, with its study and its table."""
ACTOR_COLUMNS = {
    "node": "source",
    "source": "source",
    "a": "source",
    "b": "middle",
    "target": "target",
    "c": "target",
}


def best_connected(network: Network, most_actors: int, most_ties: int) -> Network:
    """The actors with the most neighbours, as many as fit within both limits, and the ties among them."""
    if network.n_actors <= most_actors and network.n_links <= most_ties:
        return network
    order, size = np.argsort(-np.diff(network.skeleton.indptr), kind="stable"), 1000
    # A rough cut comes first, so that only the events of a small part are ever copied.
    while size < most_actors and network.skeleton[order[:size]][:, order[:size]].nnz <= 2 * most_ties:
        size *= 2
    rank = np.argsort(order)
    part = network.among(kept := rank < min(size, most_actors))
    rank, links = rank[kept], part.links
    needed = np.sort(np.maximum(rank[links["source"]], rank[links["target"]]))
    return part.among(rank < needed[most_ties]) if len(links) > most_ties else part


def part_text(part: Network, whole: Network) -> str:
    """Which part is shown, or nothing if it is the whole."""
    if part is whole:
        return ""
    return (
        f"This is a part of the network: the {part.n_actors:,} best-connected of its {whole.n_actors:,} actors, "
        f"and the {len(part.links):,} ties among them."
    )


def predictions_within(
    part: Network, settings: RunSettings, dataset: str, most_rows: int
) -> tuple[dict[str, pd.DataFrame], str]:
    """The `LISTS` that have rows, and a sentence if they had to be shortened to `most_rows` in all.

    The columns `source`, `middle` and `target` hold rows of `part`. Each actor's likeliest are kept first.
    """
    lists = {}
    for name, (study, table) in LISTS.items():
        if study in settings.datasets[dataset].studies:
            tables = StoredTables(Layout(settings.output).tables(dataset, study))
            if table in tables and tables.count_rows(table) and len(rows := _within(part, tables, table)):
                lists[name] = rows
    places = {name: rows.groupby("source").cumcount().to_numpy() for name, rows in lists.items()}
    if sum(map(len, lists.values())) <= most_rows:
        return lists, ""
    top = max(1, np.sort(np.concatenate(list(places.values())))[most_rows])
    shortened = {name: rows[places[name] < top] for name, rows in lists.items()}
    return shortened, f"Each list holds only each actor's {top:,} likeliest predictions."


def _within(part: Network, tables: StoredTables, table: str) -> pd.DataFrame:
    actors = [column for column in tables.facts["text_columns"][table] if column in ACTOR_COLUMNS]
    ids = pa.array(part.ids)
    inside = reduce(operator.and_, (pc.field(column).isin(ids) for column in actors))
    with ParquetFile(tables.folder / f"{table}.parquet", buffer_size=1 << 20, pre_buffer=False) as file:
        batches = file.iter_batches(ROWS_AT_ONCE, use_threads=False)
        rows = pa.concat_tables(pa.table(batch).filter(inside) for batch in batches).to_pandas()
    rows = rows.rename(columns=ACTOR_COLUMNS)
    ends = [end for end in ("source", "middle", "target") if end in rows]
    rows = rows.assign(**{end: part.rows_of(rows[end], target=end == "target") for end in ends})
    return rows[(rows[ends] >= 0).all(axis=1)].sort_values("probability", ascending=False, kind="stable")

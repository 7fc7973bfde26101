"""Decide whether ties have a direction."""

import numpy as np
import pandas as pd

from tiecast.config.inputs import ReadingOptions
from tiecast.io.roles import Columns

PROBES = 3


def settle_direction(
    columns: Columns, events: pd.DataFrame, options: ReadingOptions
) -> tuple[pd.DataFrame, bool]:
    """The events, and whether they are directed. An undirected tie written both ways is kept once."""
    table = columns.table
    directed, binding = table.directed, table.binding
    if "direction" in columns:
        both_ways = columns["direction"].str.lower().isin(["undirected", "mutual"]).to_numpy()
        directed, binding = not both_ways.all(), True
        if directed and both_ways.any() and not options.undirected:
            table.note(f"{both_ways.sum():,} undirected rows among directed ones count in both directions.")
            events = pd.concat([events, _swapped(events[both_ways & (events["source"] != events["target"])])])
    if options.directed:
        return events, True
    if not options.undirected and directed is not False:
        # Who manages whom has a direction, even where every pair writes to each other.
        if binding or options.unlisted == "other-per-source" or not _is_mirrored(events):
            return events, True
        table.note(
            "every row has an identical mirror, so ties are taken as undirected (--directed overrules)."
        )
        return _one_way(events), False
    if not options.undirected:
        table.note("the file says that its ties are undirected.")
    return _one_way(events) if _is_mirrored(events) else events, False


def _swapped(events: pd.DataFrame) -> pd.DataFrame:
    return events.assign(source=events["target"], target=events["source"])


def _is_mirrored(events: pd.DataFrame) -> bool:
    source, target = events["source"].to_numpy(), events["target"].to_numpy()
    for row in np.linspace(0, len(events) - 1, PROBES, dtype=int):  # Nearly always ends the matter.
        if not (target[source == target[row]] == source[row]).any():
            return False
    digests = [
        np.sort(pd.util.hash_pandas_object(rows, index=False).to_numpy())
        for rows in (events, _swapped(events))
    ]
    return np.array_equal(*(digest[np.diff(digest, prepend=~digest[:1]) != 0] for digest in digests))


def _one_way(events: pd.DataFrame) -> pd.DataFrame:
    return events[events["source"] <= events["target"]]

"""Turn the edge table's columns into events."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tiecast.config.inputs import ReadingOptions
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.numbers import parse_numbers, typed_attribute
from tiecast.io.roles import Columns
from tiecast.io.spellings import note_lookalikes
from tiecast.io.times import Clock, parse_times
from tiecast.io.wording import counted, examples, quoted
from tiecast.network.ids import index_ids, rows_of

LONGEST_ID = 1000


@dataclass(frozen=True)
class Edges:
    """Events that name actors by their position in `ids`, with the file's line numbers as their index."""

    ids: pd.Series
    events: pd.DataFrame
    clock: Clock


def read_edges(columns: Columns, options: ReadingOptions) -> Edges:
    """All but the ties' types."""
    table = columns.table
    if table.two_mode:
        raise InputError(f"{table.name} links actors to things, not to each other. Give it as --items.")
    ids, (source, target) = index_ids(tie_ends(columns))
    limits.check_limit(table.name, len(ids), limits.MOST_ACTORS, "actors")
    events = pd.DataFrame({"source": source, "target": target}, index=table.cells.index, copy=False)
    _check_ids(columns, ids, events)
    if not table.header and options.header == "auto":
        _check_first_row(columns, ids, events)
    clock: Clock = "seconds"
    if "time" in columns:
        events["time"], clock = parse_times(
            table, columns.roles["time"], options.time_format, options.decimal
        )
        if (undated := events.index[events["time"].isna()]).size:
            raise table.error(
                undated[0],
                f"the time is missing ({counted(len(undated), 'row')} in all). Fill it in, or leave times out "
                f"with --columns {_skipping(columns, 'time')}.",
            )
        if "until" in columns:
            events["until"], _ = parse_times(
                table, columns.roles["until"], options.time_format, options.decimal
            )
    elif "until" in columns:
        table.note("without a time at which each tie began, the column until is left out.")
    if "weight" in columns:
        events["weight"] = read_weights(columns, options)
        if (events["weight"] < 0).any() and not {"label", "sign"} & columns.roles.keys():
            table.note("some weights are negative. If they mean hostile, call the column sign in --columns.")
    if "kind" in columns:
        events["kind"] = columns["kind"].mask(columns["kind"] == "")
    for name, at in columns.attributes.items():
        events[name] = typed_attribute(table, table.cells[at], options.decimal).array
    return Edges(ids, events, clock)


def tie_ends(columns: Columns) -> list[pd.Series]:
    """pandas writes `7.0` for 7 in a column that has had a gap. Beside plain ids, that is the same actor."""
    ends = [columns["source"], columns["target"]]
    for at, end in enumerate(ends):
        floats = end.iloc[0].endswith(".0") and end.str.fullmatch(r"(\d+\.0)?").all()
        if floats and ends[1 - at].str.isdecimal().all():
            ends[at] = end.str.removesuffix(".0")
    return ends


def read_weights(columns: Columns, options: ReadingOptions) -> np.ndarray:
    advice = f"Correct it, or leave weights out with {columns.shape.option} {_skipping(columns, 'weight')}."
    weights = parse_numbers(columns.table, columns["weight"], options.decimal, advice)
    if missing := int(np.isnan(weights).sum()):
        columns.table.note(f"{counted(missing, 'row')} without a weight got the weight 1.")
    return np.nan_to_num(weights, nan=1.0)


def _skipping(columns: Columns, role: str) -> str:
    header, at = columns.table.header, columns.roles[role]
    if header:
        return f"skip={header[at]}"
    names = {position: name for name, position in columns.roles.items() if name != role}
    return ",".join(names.get(position, "skip") for position in range(columns.table.width))


def _are_lists(ids: pd.Series) -> pd.Series:
    """Mail programs put all recipients in one cell, as `ann; bo`."""
    joined = ids[ids.str.contains(";", regex=False) | ids.str.contains(",", regex=False)]
    joined = joined[joined.str.contains(";|@.*,.*@")]
    if joined.empty:
        return pd.Series(False, index=ids.index)
    listing = rows_of(joined.str.replace(r"\s*[;,].*", "", regex=True), ids) >= 0
    return pd.Series(ids.index.isin(joined.index[listing]))


def _check_ids(columns: Columns, ids: pd.Series, events: pd.DataFrame) -> None:
    table = columns.table
    for faulty, cause in (
        (ids == "", "is empty. Fill it in or delete the row; list actors without ties in --nodes"),
        (ids.str.contains("\n", regex=False), "runs over several lines. Look for a stray quotation mark"),
        (_are_lists(ids), "lists several actors. Give each pair a row of its own"),
        (ids.str.len() > LONGEST_ID, f"is past the limit of {LONGEST_ID:,} characters"),
    ):
        if faulty.any():
            found = faulty.to_numpy()[events.to_numpy()]
            row, end = np.argwhere(found)[0]
            raise table.error(events.index[row], f"the {events.columns[end]} {cause}.")
    note_lookalikes(table, ids, "ids")
    if (rounded := ids[ids.str.contains("E+1", regex=False)]).size:
        table.note(f"a spreadsheet seems to have rounded ids, which may merge actors: {examples(rounded)}.")


def _check_first_row(columns: Columns, ids: pd.Series, events: pd.DataFrame) -> None:
    """Above text ids, a header of unknown words shows only as a pair who are tied to nobody else."""
    ends = events.to_numpy()
    first = ids.iloc[ends[0]]
    if len(events) < 10 or first.str.contains(r"[\d@]").any() or np.isin(ends[1:], ends[0]).any():
        return
    degrees = np.bincount(ends.ravel())
    if ((degrees[ends] == 1).all(axis=1).sum() - 1) * 50 < len(events):
        raise columns.table.error(
            events.index[0],
            f"{quoted(first.iloc[0])} and {quoted(first.iloc[1])} occur nowhere else, so this may be a header. "
            "Give --header yes if it is, or --header no if it is a tie.",
        )

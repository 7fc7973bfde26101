"""Settle by position and content the roles that no name gave, or stop where content cannot tell."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.io.all_pairs import find_tie_indicator
from tiecast.io.columns import Columns, named_columns
from tiecast.io.header import counts_rows
from tiecast.io.layouts import stack_lists, stack_recipients, stack_waves
from tiecast.io.matrix_layout import SEEMS_A_MATRIX
from tiecast.io.table import Table, examples
from tiecast.io.text_columns import plain
from tiecast.io.values import holds_figures, holds_times, is_indicator, may_be_spreadsheet_days
from tiecast.io.vocabulary import (
    DATE,
    EDGES,
    LABELS,
    NODES,
    NUMBER,
    RELATION,
    ROW_IDS,
    SIGNS,
    TIE_LABELS,
    Shape,
    key_of,
)

RATINGS = ("rating", "score", "value", "vote", "trust", "sentiment")
ROWS_COMPARED, COLUMNS_COMPARED = 20_000, 8


def find_columns(
    table: Table, shape: Shape, spec: str | None = None, *, actors: pd.Series | None = None, hint: str = ""
) -> Columns:
    """Give every column a role, make it an attribute, or say that it was left out."""
    columns, of_ties = named_columns(table, shape, spec, actors, hint), shape in (EDGES, RELATION)
    unnamed = not columns.table.header or not set(shape.required) & columns.roles.keys()
    if of_ties:
        stack_lists(columns)
    columns.leave_out("empty", columns.table.is_empty)
    _required_by_position(columns, unnamed)
    _check_extra_columns(columns, spec, unnamed)
    if of_ties:
        stack_recipients(columns)
        stack_waves(columns)
    table = columns.table
    if shape is not NODES:
        columns.leave_out("row ids", lambda at: key_of(table.heading(at)) in ROW_IDS)
    _optional_by_content(columns, unnamed)
    if shape not in (EDGES, NODES):  # Only events and actors have attributes.
        columns.free, columns.attributes = [*columns.free, *columns.attributes.values()], {}
        columns.leave_out("not used", lambda at: True)
    for at in columns.free:
        name = table.heading(at) or f"column{at + 1}"
        columns.attributes[f"{name} ({at + 1})" if name in (*columns.attributes, *shape.roles) else name] = at
    if table.unit in ("line", "row") and len(shape.roles) > 1 and not table.nodes:
        taken = sorted((at, role) for role, at in columns.roles.items() if at not in columns.stacked)
        if taken:
            table.note(f"took the {', '.join(f'{role} from {table.title(at)}' for at, role in taken)}.")
    return columns


def _check_extra_columns(columns: Columns, spec: str | None, unnamed: bool) -> None:
    table, free = columns.table, columns.free
    if table.header and not table.header[-1] and table.width - 1 in free:
        beyond = table.cells[table.width - 1]
        cause = "stands beyond the header's last column. Put cells that hold the separator in quotes"
        advice = f"or leave the rest out with {columns.by_position({})}"
        raise table.error_at_first(beyond[beyond != ""], f"{cause}, {advice}.")
    if columns.shape is EDGES and len(free) > 2 and not (table.options.layout or spec or table.nodes):
        cells = [table.sample[at] for at in (*[columns.roles["target"]] * (not unnamed), *free[:3])]
        if all(len(set(column)) < 5 and column.count("0") > 1 for column in cells):
            raise table.error(table.cells.index[0], SEEMS_A_MATRIX)


def _required_by_position(columns: Columns, unnamed: bool) -> None:
    table, shape, free = columns.table, columns.shape, columns.free
    if shape is LABELS and "label" not in columns and free and len(free) + len(columns.roles) > 2:
        raise InputError(
            f"{table.name} has several columns that could be the label. It needs one row for each actor and "
            f"label; if it has that, name the column, as in {shape.option} label={free[-1] + 1}."
        )
    named = [columns.roles[role] for role in shape.required if role in columns]
    if shape.of_pairs and len(named) < 2 < len(named) + len(free):
        times = [at for at in free[:COLUMNS_COMPARED] if holds_times(table, at, unnamed)]
        timeless = "time" in shape.roles and "time" not in columns
        leading = not named and [at in times for at in free[:3]] == [True, False, False]
        if timeless and leading and not table.values(free[0]) & table.values(free[1]):
            columns.assign("time", free[0])  # As SocioPatterns writes it.
        _check_ends(columns, [*named, *free][:COLUMNS_COMPARED], times)
    for role in shape.required:
        if role not in columns and free:
            columns.assign(role, free[0])
    if missing := [role for role in shape.required if role not in columns]:
        first_row = [column[0] for column in table.sample]
        raise table.error(
            table.cells.index[0],
            f"there is no column for the {' and '.join(missing)} in {examples(first_row)}. Name "
            f"the columns with {shape.option}{', or the separator with --separator' * (shape is EDGES)}.",
        )


def _check_ends(columns: Columns, places: list[int], times: list[int]) -> None:
    """Stop if the first two of these columns have few values in common, and two others have many."""
    table, lead = columns.table, places[0]
    values = {at: table.distinct(at, ROWS_COMPARED) - table.missing for at in places}
    fewest = max(3, min(len(values[at]) for at in places[:2]) / 4)
    alike = {
        (one, other): len(values[one] & values[other])
        for one, other in combinations([at for at in places if at not in times], 2)
        if _overlap(values[one], values[other]) > 0.25 and not _ascends(table.sample[other])
    }
    ends, sample = max(alike, key=alike.__getitem__, default=None), table.sample[lead]
    if ends is None or alike[ends] < fewest or list(ends) == places[:2]:
        return
    entries = [
        {part.strip() for cell in values[at] for part in re.split("[;|,<>]", cell)} for at in places[:2]
    ]
    if _overlap(*entries) >= 0.1 and not (table.header and counts_rows(sample) and lead not in ends):
        return
    roles, clock = dict.fromkeys(places[:2], "skip"), ""
    timeless = "time" in columns.shape.roles and "time" not in columns
    if timeless and not (table.header or counts_rows(sample) or lead in ends) and _ascends(sample):
        roles[lead] = "time"
        clock = " --time-format periods" * may_be_spreadsheet_days(np.array(sample, dtype=float))
    if columns.roles.get("target") == ends[0]:
        ends = ends[::-1]
    option = columns.by_position(roles | {ends[0]: "source", ends[1]: "target"})
    cause = f"the actors seem to be in {table.title(*ends)}. If so, give {option}{clock}"
    raise table.error(table.cells.index[0], f"{cause}; if not, name the columns in their order.")


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one), len(other), 1)


def _ascends(cells: list[str]) -> bool:
    return len(cells) > 5 and pd.to_numeric(pd.Series(cells), errors="coerce").is_monotonic_increasing


def _optional_by_content(columns: Columns, unnamed: bool) -> None:
    table, shape, free = columns.table, columns.shape, columns.free
    if "time" in shape.roles and "time" not in columns:
        times = [at for at in free if holds_times(table, at, unnamed)]
        if len(times) > 1:
            raise _ambiguous(columns, times[0], "is one of several that could be the time")
        if times:
            columns.assign("time", times[0])
    if shape in (EDGES, RELATION):
        find_tie_indicator(columns)
    if "sign" in shape.roles and not columns.typed:
        if signs := [at for at in free if _is_rating(table, at) or (unnamed and _holds_signs(table, at))]:
            columns.assign("sign", signs[0])
        elif unnamed and len(free) == 1 and _holds_types(columns, free[0]):
            columns.assign("label", free[0])
    for at in list(free) if unnamed and shape.optional and not columns.lists else ():
        if table.values(at) <= {"1", "1.0"} and table.cells[at].nunique() == 1:
            columns.leave_out("1 in every row", at.__eq__)
        elif holds_figures(table, at):
            raise _ambiguous(columns, at, "could be a time, a weight or a tie type")
        elif _holds_ids(columns, at) or (not table.header and "" in table.sample[at]):
            raise _ambiguous(columns, at, "has no clear meaning; ids that contain the separator need quotes")


def _holds_signs(table: Table, at: int) -> bool:
    return table.values(at) <= set().union(*SIGNS) and table.distinct(at) - table.missing in SIGNS


def _is_rating(table: Table, at: int) -> bool:
    if key_of(table.heading(at)) not in RATINGS:
        return False
    cells = plain(table.cells[at].drop_duplicates())
    negative = cells.str.startswith("-") & ~cells.isin(table.missing)
    return all(map(NUMBER.fullmatch, table.values(at))) and negative.any() and not negative.all()


def _holds_types(columns: Columns, at: int) -> bool:
    """Few different words. One word all the way down, under an unknown header, is a remark."""
    table, column = columns.table, columns.table.cells[at]
    if holds_figures(table, at) or _holds_ids(columns, at) or any(map(DATE.match, table.values(at))):
        return False
    few = (2 if table.header else 1) <= column.nunique() <= max(5, len(column) // 2)
    return columns.shape is TIE_LABELS or (few and (column != "").mean() > 0.01)


def _holds_ids(columns: Columns, at: int) -> bool:
    ends = (columns.table.values(columns.roles[role]) for role in ("source", "target") if role in columns)
    values = columns.table.values(at)
    return 2 * len(values & set().union(*ends)) > len(values)


def _ambiguous(columns: Columns, at: int, cause: str) -> InputError:
    """The likeliest meaning is offered first."""
    table = columns.table
    filled = plain(table.cells[at][table.cells[at] != ""])
    choices = [role for role in ("time", "weight", "sign", "label") if role in columns.shape.roles]
    if filled.str.startswith("-").any():
        choices.sort(key=lambda role: role != "sign")
    elif is_indicator(table.values(at)):
        choices.sort(key=lambda role: role != "weight")
    if not (holds_figures(table, at) or holds_times(table, at, True)):
        choices = choices[-1:]
    specs = [columns.by_position({at: role}) for role in (*choices, "skip") if role not in columns]
    specs[1:] = [spec.removeprefix(f"{columns.shape.option} ") for spec in specs[1:]]
    if columns.shape is EDGES and _holds_ids(columns, at) and not holds_figures(table, at):
        specs = ["--layout lists if it holds further targets,", columns.by_position({})]
    return table.error(
        filled.index[0],
        f"{table.title(at)} ({examples(filled.iloc[:100].unique())}) {cause}. Say what it is: {' or '.join(specs)}",
    )

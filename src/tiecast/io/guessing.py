"""Settle by position and content the roles that no name gave, or stop where content cannot tell."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.errors import InputError
from tiecast.io.columns import Columns, named_columns
from tiecast.io.header import counts_rows
from tiecast.io.layouts import stack_lists, stack_recipients, stack_waves
from tiecast.io.matrix_layout import SEEMS_A_MATRIX
from tiecast.io.table import Table, examples
from tiecast.io.values import holds_times, is_indicator, may_be_spreadsheet_days
from tiecast.io.vocabulary import (
    DATE,
    EDGES,
    LABELS,
    NODES,
    NUMBER,
    RELATION,
    ROW_IDS,
    TIE_LABELS,
    Shape,
    key_of,
    words_of,
)

RATINGS = ("rating", "score", "value", "vote", "trust", "sentiment")
TIE_WORDS = {"tie", "tied", "edge", "link", "linked", "connected", "exists"}
SIGNS = ({"1", "-1"}, {"+1", "-1"}, {"1.0", "-1.0"}, {"+", "-"})
FIGURES = re.compile(r"\W*\d[\d\W]*")
ROWS_COMPARED = 20_000
MOST_PAIRS_LISTED = 10_000_000


def find_columns(
    table: Table, shape: Shape, spec: str | None = None, *, actors: pd.Series | None = None, hint: str = ""
) -> Columns:
    """Give every column a role, make it an attribute, or say that it was left out."""
    columns, of_ties = named_columns(table, shape, spec, actors, hint), shape in (EDGES, RELATION)
    unnamed = not columns.table.header or not set(shape.required) & columns.roles.keys()
    if of_ties:
        stack_lists(columns)
    _leave_out(columns, "empty", lambda at: not (columns.table.cells[at] != "").any())
    _required_by_position(columns, unnamed)
    _check_extra_columns(columns, spec)
    if of_ties:
        stack_recipients(columns)
        stack_waves(columns)
    table = columns.table
    if shape is not NODES:
        _leave_out(columns, "row ids", lambda at: key_of(table.heading(at)) in ROW_IDS)
    _optional_by_content(columns, unnamed)
    if shape not in (EDGES, NODES):  # Only events and actors have attributes.
        columns.free, columns.attributes = [*columns.free, *columns.attributes.values()], {}
        _leave_out(columns, "not used", lambda at: True)
    for at in columns.free:
        name = table.heading(at) or f"column{at + 1}"
        columns.attributes[f"{name} ({at + 1})" if name in (*columns.attributes, *shape.roles) else name] = at
    if table.unit in ("line", "row") and len(shape.roles) > 1 and not table.nodes:
        taken = sorted((at, role) for role, at in columns.roles.items() if at not in columns.stacked)
        if taken:
            table.note(f"took the {', '.join(f'{role} from {table.title(at)}' for at, role in taken)}.")
    return columns


def _leave_out(columns: Columns, why: str, unwanted: Callable[[int], bool]) -> None:
    positions = list(filter(unwanted, columns.free))
    columns.free = sorted(set(columns.free) - set(positions))
    if positions and not columns.table.nodes:
        columns.table.note(f"left out {columns.table.title(*positions)} ({why}).")


def _check_extra_columns(columns: Columns, spec: str | None) -> None:
    table, free = columns.table, columns.free
    if table.header and not table.header[-1] and table.width - 1 in free:
        beyond = table.cells[table.width - 1]
        cause = "stands beyond the header's last column. Put cells that hold the separator in quotes"
        advice = f"or leave the rest out with {columns.by_position({})}"
        raise table.error_at_first(beyond[beyond != ""], f"{cause}, {advice}.")
    if columns.shape is EDGES and len(free) > 2 and not (table.options.layout or spec or table.nodes):
        cells = [table.sample[at] for at in (columns.roles["target"], *free[:3])]
        if all(len(set(column)) < 5 and column.count("0") > 1 for column in cells):
            raise table.error(table.cells.index[0], SEEMS_A_MATRIX)


def _required_by_position(columns: Columns, unnamed: bool) -> None:
    table, shape, free = columns.table, columns.shape, columns.free
    if shape is LABELS and "label" not in columns and free and len(free) + len(columns.roles) > 2:
        raise InputError(
            f"{table.name} has several columns that could be the label. It needs one row for each actor and "
            f"label; if it has that, name the column, as in {shape.option} label={free[-1] + 1}."
        )
    if shape.of_pairs and not {"source", "target"} & columns.roles.keys() and len(free) > 2:
        first, second, third = (set(table.cells[at].iloc[:ROWS_COMPARED].unique()) for at in free[:3])
        timeless = "time" in shape.roles and "time" not in columns
        times = [holds_times(table, at, unnamed) for at in free[:3]]
        if timeless and times == [True, False, False] and not first & second:  # As SocioPatterns writes it.
            columns.assign("time", free[0])
        elif _overlap(second, third) > 0.25 and not _ascends(table.sample[free[2]]):
            counting = table.header and counts_rows(table.sample[free[0]])
            if counting or _overlap(first, second) < 0.1:
                raise _doubtful_order(columns, timeless)
    for role in shape.required:
        if role not in columns and free:
            columns.assign(role, free[0])
    if missing := [role for role in shape.required if role not in columns]:
        raise table.error(
            table.cells.index[0],
            f"there is no column for the {' and '.join(missing)} in {examples(table.cells.iloc[0])}. Name "
            f"the columns with {shape.option}{', or the separator with --separator' * (shape is EDGES)}.",
        )


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one), len(other))


def _ascends(cells: list[str]) -> bool:
    return len(cells) > 5 and pd.to_numeric(pd.Series(cells), errors="coerce").is_monotonic_increasing


def _doubtful_order(columns: Columns, timeless: bool) -> InputError:
    table, (at, *ends) = columns.table, columns.free[:3]
    numbers = pd.to_numeric(pd.Series(table.sample[at]), errors="coerce").to_numpy(dtype=float)
    role, clock = "skip", ""
    if timeless and not counts_rows(table.sample[at]):
        role = "kind" if np.isnan(numbers).any() else "time" if _ascends(table.sample[at]) else role
        clock = " --time-format periods" * (role == "time" and may_be_spreadsheet_days(numbers))
    after = columns.by_position({at: role, ends[0]: "source", ends[1]: "target"})
    first = columns.by_position({at: "source", ends[0]: "target", ends[1]: "weight"})
    return table.error(
        table.cells.index[0],
        f"the actors seem to be in {table.title(*ends)}. If so, give {after}{clock}; if {table.title(at)} names "
        f"the sources, give {first}.",
    )


def _optional_by_content(columns: Columns, unnamed: bool) -> None:
    table, shape, free = columns.table, columns.shape, columns.free
    if "time" in shape.roles and "time" not in columns:
        times = [at for at in free if holds_times(table, at, unnamed)]
        if len(times) > 1:
            raise _ambiguous(columns, times[0], "is one of several that could be the time")
        if times:
            columns.assign("time", times[0])
    if shape in (EDGES, RELATION):
        _find_tie_indicator(columns)
    if "sign" in shape.roles and not columns.typed:
        if signs := [at for at in free if _is_rating(table, at) or (unnamed and _holds_signs(table, at))]:
            columns.assign("sign", signs[0])
        elif unnamed and len(free) == 1 and _holds_types(columns, free[0]):
            columns.assign("label", free[0])
    for at in list(free) if unnamed and shape.optional and not columns.lists else ():
        if table.values(at) <= {"1", "1.0"} and table.cells[at].nunique() == 1:
            _leave_out(columns, "1 in every row", at.__eq__)
        elif _holds_figures(table, at):
            raise _ambiguous(columns, at, "could be a time, a weight or a tie type")
        elif _holds_ids(columns, at) or (not table.header and "" in table.sample[at]):
            raise _ambiguous(columns, at, "has no clear meaning; ids that contain the separator need quotes")


def _find_tie_indicator(columns: Columns) -> None:
    """A table of all pairs has a column that says which of them are tied. If it has times, they are waves."""
    table = columns.table
    types = [at for role, at in columns.roles.items() if role in {"label", "sign"} - columns.named_by_user]
    choices = [columns.roles["weight"]] if "weight" in columns else [*columns.free, *types]
    binary = [at for at in choices if is_indicator(table.values(at))]
    best = binary or [at for at in choices if _has_many_zeros(table, at)]
    if not best or table.nodes or ("weight" in columns and "time" not in columns):
        return
    if complete := _lists_all_pairs(columns):
        columns.waves |= "time" in columns
    named = [at for at in binary if {*words_of(table.heading(at))[-1:]} & TIE_WORDS]
    if "weight" in columns or not (complete or named):
        return
    at, *rivals = named or best
    if rivals or at in types or at not in binary or not (complete or len(words_of(table.heading(at))) == 1):
        raise InputError(
            f"{table.name}: {table.title(at, *rivals)} could say which of its pairs are tied. Give "
            f"{columns.option_for('weight', at)} if a 0 there is no tie, or {columns.by_position({})} if "
            "every row is one."
        )
    columns.assign("weight", at)


def _has_many_zeros(table: Table, at: int) -> bool:
    zeros = sum(bool(re.fullmatch(r"0([.,]0*)?([eE].00)?", cell)) for cell in table.sample[at])
    return 5 * zeros >= len(table.sample[at]) > zeros and _holds_figures(table, at)


def _lists_all_pairs(columns: Columns) -> bool:
    """Whether, at each time, the rows join everyone in a group to everyone else in it, once."""
    from scipy.sparse.csgraph import connected_components

    rows = len(columns.table.cells)
    if rows > MOST_PAIRS_LISTED:
        return False
    ends, ids = pd.factorize(pd.concat([columns["source"], columns["target"]]))
    if "time" in columns:
        ends, ids = pd.factorize(ends + len(ids) * np.tile(pd.factorize(columns["time"])[0], 2))
    listed = sparse.csr_array((np.ones(rows), ends.reshape(2, -1)), shape=(len(ids), len(ids)))
    _, group = connected_components(listed, directed=False)
    sources, targets = (np.bincount(group, listed.sum(axis=axis) > 0) for axis in (1, 0))
    sizes = np.bincount(group)
    # A group has all pairs of its sources and targets, or else each pair of its members once.
    possible = np.where(sources + targets > 1.5 * sizes, sizes * (sizes - 1) / 2, sources * targets)
    large = sizes[(np.minimum(sources, targets) > 2)].sum() > len(ids) / 2
    return bool(large and listed.nnz >= 0.95 * rows and rows >= 0.9 * possible.sum())


def _holds_signs(table: Table, at: int) -> bool:
    return table.values(at) <= set().union(*SIGNS) and set(table.cells[at].unique()) - table.missing in SIGNS


def _is_rating(table: Table, at: int) -> bool:
    if key_of(table.heading(at)) not in RATINGS:
        return False
    negative = table.cells[at].str.startswith("-") & ~table.cells[at].isin(table.missing)
    return all(map(NUMBER.fullmatch, table.values(at))) and negative.any() and not negative.all()


def _holds_types(columns: Columns, at: int) -> bool:
    """Few different words. One word all the way down, under an unknown header, is a remark."""
    table, column = columns.table, columns.table.cells[at]
    if _holds_figures(table, at) or _holds_ids(columns, at) or any(map(DATE.match, table.values(at))):
        return False
    few = (2 if table.header else 1) <= column.nunique() <= max(5, len(column) // 2)
    return columns.shape is TIE_LABELS or (few and (column != "").mean() > 0.01)


def _holds_figures(table: Table, at: int) -> bool:
    values = table.values(at)
    return 2 * sum(bool(NUMBER.fullmatch(value) or FIGURES.fullmatch(value)) for value in values) >= len(
        values
    )


def _holds_ids(columns: Columns, at: int) -> bool:
    ends = (columns.table.values(columns.roles[role]) for role in ("source", "target") if role in columns)
    values = columns.table.values(at)
    return 2 * len(values & set().union(*ends)) > len(values)


def _ambiguous(columns: Columns, at: int, cause: str) -> InputError:
    """The likeliest meaning is offered first."""
    table = columns.table
    filled = table.cells[at][table.cells[at] != ""]
    choices = [role for role in ("time", "weight", "sign", "label") if role in columns.shape.roles]
    if filled.str.startswith("-").any():
        choices.sort(key=lambda role: role != "sign")
    elif is_indicator(table.values(at)):
        choices.sort(key=lambda role: role != "weight")
    if not (_holds_figures(table, at) or holds_times(table, at, True)):
        choices = choices[-1:]
    specs = [columns.by_position({at: role}) for role in (*choices, "skip") if role not in columns]
    specs[1:] = [spec.removeprefix(f"{columns.shape.option} ") for spec in specs[1:]]
    if columns.shape is EDGES and _holds_ids(columns, at) and not _holds_figures(table, at):
        specs = ["--layout lists if it holds further targets,", columns.by_position({})]
    return table.error(
        filled.index[0],
        f"{table.title(at)} ({examples(filled.iloc[:100].unique())}) {cause}. Say what it is: {' or '.join(specs)}",
    )

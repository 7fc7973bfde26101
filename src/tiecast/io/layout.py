"""Strip a table of what tools and people put around the data."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.io.header import with_header
from tiecast.io.table import Table
from tiecast.io.vocabulary import DATE, EDGES, MISSING, NODES, NUMBER, Shape, key_of
from tiecast.io.wording import counted, quoted

ARROWS = {"->", "-->", "--", "-", "→", "|"}
CLOCK = re.compile(r"\d\d?:\d\d")
UNIT = re.compile(r"-?|\((id|text|name|-)\)")
CLOCK_NAMES = ("", "time", "hour", "clock", "timeofday", "uhrzeit", "zeit", "heure", "hora")

TOTALS = ("total", "totals", "grandtotal", "sum", "summe", "gesamt")


def data_rows(table: Table, shape: Shape, told: str, names: set[str], actors: pd.Series | None) -> Table:
    """The table with its header found, and without titles, empty rows, comments and totals."""
    table = replace(table, cells=_without_rows(table.cells, _empty_rows(table.cells)))
    if table.cells.empty:
        raise InputError(f"{table.name} has no {'edges' if shape is EDGES else 'rows'}.")
    if table.header is not None:  # A format that knows its header has nothing but data below it.
        return table
    table = with_header(table, shape, told, names, actors)
    return replace(table, cells=_without_rows(table.cells, _foreign_rows(table, actors)))


def data_columns(table: Table, shape: Shape, by_position: int) -> Table:
    """Without empty or index columns, and with a time that spans columns in one.

    `by_position` is the number of columns that the user named in order; those are left where they are.
    """
    header = table.header or [""] * table.width
    unused = [at for at, name in enumerate(header) if not name and not (table.cells[at] != "").any()]
    if by_position < table.width:
        last = max(set(range(table.width)) - set(unused))
        table = table.without_columns([at for at in unused if not by_position or not 0 < at < last])
    if by_position < table.width:
        table = _joined_times(table)
    if by_position < table.width > 2 and not table.header and set(table.sample[1]) <= ARROWS:
        table = table.without_columns([1])
    table = _with_row_names(table)
    if by_position < table.width and _starts_with_index(table, shape):
        table = table.without_columns([0])
    if table.header == [str(position) for position in range(table.width)]:
        return replace(table, header=[])
    if table.header and not table.header[-1] and not by_position:
        beyond = table.cells[table.width - 1]
        cause = "stands beyond the header's last column. Put cells that hold the separator in quotes, or "
        raise table.error_at_first(beyond[beyond != ""], f"{cause}name the columns with {shape.option}.")
    return table


def counts_rows(column: list[str]) -> bool:
    return len(column) > 2 and any(column == list(map(str, range(n, n + len(column)))) for n in (0, 1))


def _without_rows(cells: pd.DataFrame, dropped: np.ndarray) -> pd.DataFrame:
    if not dropped.any():
        return cells
    kept = len(cells) - int(dropped.sum())
    return cells[~dropped] if dropped[:kept].any() else cells.iloc[:kept]


def _empty_rows(cells: pd.DataFrame) -> np.ndarray:
    empty = np.ones(len(cells), dtype=bool)
    for _, column in cells.items():
        empty &= (column == "").to_numpy()
        if not empty.any():
            break
    return empty


def _foreign_rows(table: Table, actors: pd.Series | None) -> np.ndarray:
    """The header again (where files were joined), units, comments without a space after `#`, and totals."""
    foreign = np.zeros(len(table.cells), dtype=bool)
    if table.cells.empty:
        return foreign
    first = table.cells[0]
    if table.header and table.width > 1 and (first == table.header[0]).any():
        foreign |= (table.cells == table.header).all(axis=1).to_numpy()
    if table.header and all(UNIT.fullmatch(column[0]) for column in table.sample[:2]):
        foreign[0] = not any(NUMBER.fullmatch(column[0]) for column in table.sample)
    if table.marks and (comments := _tight_comments(table, actors)).size:
        table.note(f"skipped {counted(len(comments), 'comment')}, such as {quoted(comments.iloc[0])}.")
        foreign |= first.index.isin(comments.index)
    if key_of(first.iloc[-1]) in TOTALS and (table.cells == first.iloc[-1]).to_numpy().sum() == 1:
        rest = table.cells.iloc[-1, 1:]
        if not rest.iloc[:1].any() or all(not cell or NUMBER.fullmatch(cell) for cell in rest):
            table.note(f"skipped the totals in {table.unit} {first.index[-1]}.")
            foreign[-1] = True
    return foreign


def _tight_comments(table: Table, actors: pd.Series | None) -> pd.Series:
    """`#metoo,ann` is a tie, but `#ann,bo` is one that was commented out, and `#see below` is a remark."""
    first = table.cells[0]
    marked = first.str.startswith(tuple(table.marks))
    if not 0 < 2 * marked.sum() < len(first):
        return first[:0]
    rest, suspects = table.cells[~marked].iloc[:, :2], table.cells[marked].iloc[:, :2]
    known = pd.concat([*(column for _, column in rest.items()), actors]).drop_duplicates()
    fits = suspects.iloc[:, -1].isin(known) & ~suspects[0].str[1:].isin(known)
    fits &= not rest[0].str.isdecimal().all()
    return suspects[0][~fits & ~suspects[0].isin(known)]


def _joined_times(table: Table) -> Table:
    keys = [key_of(name) for name in table.header or [""] * table.width]
    if table.header and {"year", "month", "day"} <= set(keys):
        parts = [keys.index(part) for part in ("year", "month", "day")]
        year, month, day = (table.cells[at] for at in parts)
        dates = (year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)).where(~year.isin(MISSING), "")
        header = ["date" if at == parts[0] else name for at, name in enumerate(table.header)]
        return _merged(replace(table, header=header), dates, parts)
    clocks = [at for at, key in enumerate(keys) if key in CLOCK_NAMES and _all_match(CLOCK, table.sample[at])]
    days = [at for at in range(table.width) if clocks and _all_match(DATE, table.sample[at])]
    if not days or any(":" in cell for cell in table.sample[days[0]]):
        return table
    day, clock = days[0], clocks[0]
    if table.header and not table.header[-1]:  # Spaces split the cell, but not its name.
        table = replace(table, header=[*table.header[:clock], "", *table.header[clock:-1]])
    return _merged(table, (table.cells[day] + " " + table.cells[clock]).str.strip(), [day, clock])


def _merged(table: Table, joined: pd.Series, parts: list[int]) -> Table:
    cells = table.cells.copy(deep=False)
    cells[parts[0]] = joined
    return replace(table, cells=cells).without_columns(parts[1:])


def _all_match(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return any(cells) and all(pattern.match(cell) for cell in cells if cell)


def _with_row_names(table: Table) -> Table:
    """R's write.table numbers the rows and gives that column no place in the header."""
    if table.header and not table.header[-1] and all(table.header[:-1]) and all(table.sample[-1]):
        first = table.cells[0]
        if first.str.isdecimal().all() and first.is_unique:
            return replace(table, header=["", *table.header[:-1]])
    return table


def _starts_with_index(table: Table, shape: Shape) -> bool:
    if table.width <= len(shape.required):
        return False
    if not table.header:
        words = not any(NUMBER.fullmatch(cell) for column in table.sample[1:3] for cell in column)
        ends = table.width > 2 and set(table.sample[1]) & set(table.sample[2])
        return "source" in shape.required and counts_rows(table.sample[0]) and words and bool(ends)
    if shape is NODES and not any(shape.role_of(name) for name in table.header[1:]):
        return False  # The index holds the ids.
    key = key_of(table.header[0])
    return key in ("", "unnamed0") or (key in ("x", "1", "index", "row") and counts_rows(table.sample[0]))

"""Find the header and the data among what tools and people put around them, and say what was left out."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.io.delimited import TITLE_ROWS
from tiecast.io.table import Table, counted, examples, quoted
from tiecast.io.text_columns import plain
from tiecast.io.vocabulary import DATE, EDGES, MISSING, NODES, NUMBER, TOTALS, YES_NO, Shape, key_of

ARROWS = {"->", "-->", "--", "-", "→", "|"}
CODED = re.compile(r"[\d@]")
CLOCK = re.compile(r"\d\d?:\d\d")
CLOCK_NAMES = ("", "time", "hour", "clock", "timeofday", "uhrzeit", "zeit", "heure", "hora")
UNIT = re.compile(r":?-*:?|\((id|text|name|-)\)")


def data_rows(table: Table, shape: Shape, names: set[str], actors: pd.Series | None) -> Table:
    """The table with its header found, and without titles, empty rows, comments and totals.

    `names` are the headers that the user mentioned, in lower case, and `actors` the ids known so far.
    """
    table = without_empty_rows(table)
    if table.cells.empty:
        raise InputError(f"{table.name} has no {'edges' if shape is EDGES else 'rows'}.")
    if table.header is not None:  # A format that knows its header has nothing but data below it.
        return table
    table = _with_header(table, shape, names, actors)
    return _without_rows(table, _foreign_rows(table, actors)) if len(table.cells) else table


def data_columns(table: Table, shape: Shape, by_position: int) -> Table:
    """Without empty or index columns, and with a time that spans columns in one.

    `by_position` is the number of columns that the user named in order; those are left where they are.
    """
    if by_position < table.width:
        unused = [at for at in range(table.width) if not table.heading(at) and table.is_empty(at)]
        last = max(set(range(table.width)) - set(unused))
        table = table.without_columns([at for at in unused if not by_position or not 0 < at < last])
    if by_position < table.width:
        table = _joined_times(table)
    if by_position < table.width > 2 and not table.header and set(table.sample[1]) <= ARROWS:
        table = table.without_columns([1])
    # R's write.table numbers the rows and gives that column no place in the header.
    shifted = table.header and not table.header[-1] and all(table.header[:-1]) and all(table.sample[-1])
    if shifted and table.text(0).str.isdecimal().all() and table.cells[0].is_unique:
        table = replace(table, header=["", *map(table.heading, range(table.width - 1))])
    if by_position < table.width and _starts_with_index(table, shape):
        table.note("left out the first column, which numbers the rows.")
        table = table.without_columns([0])
    return replace(table, header=[]) if table.header == list(map(str, range(table.width))) else table


def counts_rows(column: list[str]) -> bool:
    return len(column) > 2 and any(column == list(map(str, range(n, n + len(column)))) for n in (0, 1))


def without_empty_rows(table: Table) -> Table:
    empty = np.ones(len(table.cells), dtype=bool)
    for _, column in table.cells.items():
        if not (empty := empty & (column == "").to_numpy()).any():
            break
    return _without_rows(table, empty)


def _without_rows(table: Table, dropped: np.ndarray) -> Table:
    if not dropped.any():
        return table
    kept = len(dropped) - int(dropped.sum())
    return replace(table, cells=table.cells[~dropped] if dropped[:kept].any() else table.cells.iloc[:kept])


def _with_header(table: Table, shape: Shape, names: set[str], actors: pd.Series | None) -> Table:
    told = table.options.header
    if table.sample[0][2:] and table.sample[0][2].startswith('{"ImportId"'):
        table.note("skipped the two rows in which Qualtrics describes its questions.")
        return replace(table, header=[column[0] for column in table.sample], cells=table.cells.iloc[3:])
    top = _Top([list(row) for row in zip(*table.sample, strict=True)], table.cells.index, shape)
    known = None if told == "no" else top.known_header(names)
    start = top.titles() if known is None else known
    if start:
        first = quoted(" ".join(filter(None, top.rows[0])))
        table.note(f"skipped {counted(start, 'row')} above the table, starting with {first}.")
    header = [] if told == "no" else _header_in_comment(table, shape, names)
    row, headed = top.rows[start], known is not None or told == "yes"
    if not headed and not header and told == "auto":
        if headed := top.stands_out(start, actors):
            table.note(f"took {table.unit} {top.lines[start]} ({examples(row)}) for a header.")
        elif shape is EDGES and row == [f"V{at + 1}" for at in range(len(row))]:
            cause = "could be R's header or a tie. Give --header yes if it is a header, or else --header no."
            raise table.error(top.lines[start], f"{examples(row)} {cause}")
    return replace(table, header=row if headed else header, cells=table.cells.iloc[start + headed :])


@dataclass(frozen=True)
class _Top:
    """The first rows of a table."""

    rows: list[list[str]]
    lines: pd.Index
    shape: Shape

    def known_header(self, names: set[str]) -> int | None:
        """The place of the first row that has the user's `names`, or words that are known from headers."""
        for at, row in enumerate(self.rows[:TITLE_ROWS]):
            if names and names <= {cell.casefold() for cell in row}:
                return at
            if self.shape.is_named_by(row) and not self._is_data(at) and not self._has_siblings(at):
                return at
            if _filled(row) > 1 and self._recurs(
                at, {row[0], *(c for c in row[:2] if not _is_value(c))} - {""}
            ):
                break
        return None

    def titles(self) -> int:
        """How many rows stand above the table."""
        start = 0
        for at, row in enumerate(self.rows[:-1][:TITLE_ROWS]):
            lone = _filled(row) == 1 < min(self._usual_widths)
            listed = self.shape.of_pairs and row[0] and any(row[0] in other[2:] for other in self.rows)
            if (listed or self._is_data(at)) and not (lone and self._is_apart(at)):
                break
            if (lone and at == start) or self._ends_titles(at, start):
                start = at + 1
        return start

    def _ends_titles(self, at: int, start: int) -> bool:
        """Whether a row whose words are no ids has another form than the table, or is set apart from it."""
        row, below = self.rows[at], self.rows[at + 1 :]
        if row[0].startswith(("#", "%")):
            return not self.rows[-1][0].startswith(row[0][0])
        odd = bool(row[0]) and (_filled(row) not in self._usual_widths or row[0].endswith(":"))
        if odd and (self._is_apart(at) or _is_value(self.rows[-1][0])):
            return True
        if self._is_apart(at) and self.stands_out(at + 1, None):
            return True
        if at > start or len(below) < 2 or self.stands_out(at, None):
            return False
        only_gap = self._is_apart(at) and not any(map(self._is_apart, range(at + 1, len(self.rows) - 1)))
        return self.shape.of_pairs and (only_gap or _filled(row) > max(map(_filled, below)))

    @cached_property
    def _usual_widths(self) -> set[int]:
        return {_filled(row) for row in self.rows[len(self.rows) // 2 :]}

    def _is_apart(self, at: int) -> bool:
        return self.lines[at + 1] > self.lines[at] + 1

    def stands_out(self, at: int, actors: pd.Series | None) -> bool:
        """Whether a row of unknown words differs enough from the rows below to be their header."""
        row, columns = self.rows[at], list(zip(*self.rows[at + 1 :], strict=True))
        if not columns:
            return False
        counting = [str(position) for position in range(len(row))]  # What pandas calls unnamed columns.
        if row == ["", *counting[:-1]] or (row == counting and not any(map(_is_value, columns[0]))):
            return True
        if any(map(_is_value, row)) or self._is_data(at):
            return False
        if (not row[0] and all(row[1:]) and all(columns[0])) or any(map(self._heads, row, columns)):
            return True
        if all(row) and self.shape.role_of(row[0]) == "source" and not CODED.search(row[0]):
            return True
        if actors is None or any(word in column for word, column in zip(row, columns, strict=True)):
            return False
        return set(actors[actors.isin([row[0], *columns[0]])]) == set(columns[0])

    def _heads(self, word: str, column: tuple[str, ...]) -> bool:
        """Whether a word is unlike the cells below it, as a name above numbers is."""
        values = [cell for cell in column if cell not in MISSING]
        if word in MISSING or word.lower() in YES_NO or word in column or not values:
            return False
        if sum(
            _is_value(cell) or cell.lower() in ("true", "false", "yes", "no") for cell in values
        ) >= 0.8 * len(values):
            return True
        is_a_role = len(word) > 3 and self.shape.role_of(word) not in (None, "source", "target")
        return not CODED.search(word) and (is_a_role or (len(values) > 1 and all(map(CODED.search, values))))

    def _is_data(self, at: int) -> bool:
        """Whether the row starts with a number, or with a word that is an id in another row."""
        own = self.rows[at][: max(len(self.shape.required), 1)]
        return _is_value(own[0]) or self._recurs(at, {cell for cell in own if cell and not _is_value(cell)})

    def _recurs(self, at: int, words: set[str]) -> bool:
        ids = max(len(self.shape.required), 1)
        return any(words.intersection(row[:ids]) for row in self.rows if row != self.rows[at])

    def _has_siblings(self, at: int) -> bool:
        """`user1` and `a` are ids, not headers, where `user3` or `c` follows."""
        first = self.rows[at][0]
        if not re.search(r"(?:^|[\W_])[^\W_]$|\d$", first):
            return False
        pattern = re.compile(re.escape(first[:-1]) + (r"\d+" if first[-1].isdigit() else r"[^\W\d]"))
        return len(self.rows) == 1 or any(pattern.fullmatch(row[0]) for row in self.rows if row[0] != first)


def _header_in_comment(table: Table, shape: Shape, names: set[str]) -> list[str]:
    words = list(table.comment[1:] if "".join(table.comment[:1]).endswith(":") else table.comment)
    mentioned = names and names <= {word.casefold() for word in words}
    width = sum(any(column) for column in table.sample)
    if mentioned or (width - 1 <= len(words) <= width and shape.is_named_by(words)):
        return (words + [""] * table.width)[: table.width]
    return []


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or DATE.match(cell))


def _foreign_rows(table: Table, actors: pd.Series | None) -> np.ndarray:
    """The header again (where files were joined), units, comments that look like rows, and totals."""
    first, found = table.cells[0], {}
    if table.header and table.width > 1 and (first == table.header[0]).any():
        again = (table.cells == table.header).all(axis=1).to_numpy()
        are_ids = any((table.cells[at].isin(table.header[:2]) & ~again).any() for at in (0, 1))
        found["the header again"] = again & (not are_ids)
    top, below = (
        [column[0] for column in table.sample],
        {cell for column in table.sample for cell in column[1:]},
    )
    is_data = any(NUMBER.fullmatch(cell) or (cell and cell in below) for cell in top)
    if table.header and all(map(UNIT.fullmatch, top[:2])) and not is_data:
        found["the units"] = first.index == first.index[0]
    if table.marks:
        found["a comment"] = _comments(table, actors)
    if key_of(first.iloc[-1]) in TOTALS and (table.cells == first.iloc[-1]).to_numpy().sum() == 1:
        rest = [table.cells[at].iloc[-1] for at in range(1, table.width)]
        if not any(rest[:1]) or all(not cell or NUMBER.fullmatch(cell) for cell in rest):
            found["the totals"] = first.index == first.index[-1]
    for what, rows in found.items():
        if (skipped := first[rows]).size:
            more = f", and {len(skipped) - 1:,} more like it" * (len(skipped) > 1)
            table.note(
                f"skipped {what} in {table.unit} {skipped.index[0]} ({quoted(skipped.iloc[0])}){more}."
            )
    return np.logical_or.reduce([np.zeros(len(first), dtype=bool), *found.values()])


def _comments(table: Table, actors: pd.Series | None) -> np.ndarray:
    """`#metoo,ann` is a tie, but `#ann,bo` is one that was commented out, and `# see, below` is a remark."""
    first = table.text(0)
    marked = first.str.startswith(tuple(table.marks))
    spaced = first.str.match(r"[#%]([ \t#%]|$)") if marked.any() else marked
    if not 0 < 2 * (marked & ~spaced).sum() < len(first):
        marked = spaced
    if not marked.any():
        return marked.to_numpy()
    rest = table.cells[~marked].iloc[:, :2]
    known = pd.concat(
        [*(plain(column.drop_duplicates()) for _, column in rest.items()), actors]
    ).drop_duplicates()
    fits = table.cells[rest.columns[-1]].isin(known) & ~first.str[1:].isin(known) & ~spaced
    return (marked & ~first.isin(known) & ~(fits & (not first[~marked].str.isdecimal().all()))).to_numpy()


def _joined_times(table: Table) -> Table:
    keys = [key_of(table.heading(at)) for at in range(table.width)]
    if table.header and {"year", "month", "day"} <= set(keys):
        parts = [keys.index(part) for part in ("year", "month", "day")]
        year, month, day = map(table.text, parts)
        dates = (year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)).mask(year.isin(MISSING), "")
        header = ["date" if at == parts[0] else name for at, name in enumerate(table.header)]
        return replace(table, header=header).with_text(parts[0], dates).without_columns(parts[1:])
    clocks = [at for at, key in enumerate(keys) if key in CLOCK_NAMES and _all_match(CLOCK, table.sample[at])]
    days = [at for at in range(table.width) if clocks and _all_match(DATE, table.sample[at])]
    if not days or any(":" in cell for cell in table.sample[days[0]]):
        return table
    if table.header and not table.header[-1]:  # Spaces split the cell, but not its name.
        table = replace(table, header=[*table.header[: clocks[0]], "", *table.header[clocks[0] : -1]])
    times = (table.text(days[0]) + " " + table.text(clocks[0])).str.strip()
    return table.with_text(days[0], times).without_columns(clocks[:1])


def _all_match(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return any(cells) and all(pattern.match(cell) for cell in cells if cell)


def _starts_with_index(table: Table, shape: Shape) -> bool:
    if table.width <= len(shape.required):
        return False
    if not table.header:
        words = not any(NUMBER.fullmatch(cell) for column in table.sample[1:3] for cell in column)
        ends = table.width > 2 and set(table.sample[1]) & set(table.sample[2]) - {""}
        return shape.of_pairs and counts_rows(table.sample[0]) and words and bool(ends)
    if shape is NODES and not any(shape.role_of(name) for name in table.header[1:]):
        return False  # The index holds the ids.
    key = key_of(table.header[0])
    return key in ("", "unnamed0") or (key in ("x", "1", "index", "row") and counts_rows(table.sample[0]))

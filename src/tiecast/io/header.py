"""Find where a table's data starts, and whether the row above names its columns."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from tiecast.io.dialect import TITLE_ROWS
from tiecast.io.table import Table
from tiecast.io.vocabulary import DATE, MISSING, NUMBER, Shape
from tiecast.io.wording import counted, examples, quoted

MOST = 0.8
CODED = re.compile(r"[\d@]")


def with_header(table: Table, shape: Shape, told: str, names: set[str], actors: pd.Series | None) -> Table:
    """Move the header out of the rows, and drop the titles above it. Without one, the header is empty.

    `told` is auto, yes or no; `names` are the headers that the user mentioned, in lower case; and `actors`
    are the ids known so far.
    """
    top = _Top([list(row) for row in zip(*table.sample, strict=True)], table.cells.index, shape)
    known = None if told == "no" else top.known_header(names)
    start = top.titles() if known is None else known
    if start:
        first = quoted(" ".join(filter(None, top.rows[0])))
        table.note(f"skipped {counted(start, 'row')} above the table, starting with {first}.")
    header = [] if told == "no" else _header_in_comment(table, shape, names)
    headed = known is not None or told == "yes"
    if not headed and not header and told == "auto" and top.stands_out(start, actors):
        headed = True
        table.note(f"took {table.unit} {top.lines[start]} ({examples(top.rows[start])}) for a header.")
    return replace(
        table, header=top.rows[start] if headed else header, cells=table.cells.iloc[start + headed :]
    )


@dataclass(frozen=True)
class _Top:
    """The first rows of a table."""

    rows: list[list[str]]
    lines: pd.Index
    shape: Shape

    def known_header(self, names: set[str]) -> int | None:
        for at, row in enumerate(self.rows[:TITLE_ROWS]):
            if names and names <= {cell.casefold() for cell in row}:
                return at
            if self.shape.is_named_by(row) and not self._is_data(at) and not self._has_siblings(at):
                return at
            words = {row[0], *(cell for cell in row[:2] if not _is_value(cell))} - {""}
            if _filled(row) > 1 and self._recurs(at, words):
                break
        return None

    def titles(self) -> int:
        """How many rows stand above the table."""
        start = 0
        for at in range(min(TITLE_ROWS, len(self.rows) - 1)):
            lone = _filled(self.rows[at]) == 1 < min(self._usual_widths)
            if self._is_data(at) and not (lone and self._is_apart(at)):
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
        return "source" in self.shape.required and (only_gap or _filled(row) > max(map(_filled, below)))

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
        if not row[0] and all(row[1:]) and all(columns[0]):
            return True
        if any(self._heads(word, column) for word, column in zip(row, columns, strict=True)):
            return True
        if (
            actors is None
            or len(row) < 2
            or any(word in column for word, column in zip(row, columns, strict=True))
        ):
            return False
        return set(actors[actors.isin([row[0], *columns[0]])]) == set(columns[0])

    def _heads(self, word: str, column: tuple[str, ...]) -> bool:
        values = [cell for cell in column if cell not in MISSING]
        if word in MISSING or word in column or not values:
            return False
        if sum(map(_is_value, values)) >= MOST * len(values):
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
    words = list(table.comment)
    if words and words[0].endswith(":"):
        words = words[1:]
    mentioned = names and names <= {word.casefold() for word in words}
    width = sum(any(column) for column in table.sample)
    if mentioned or (width - 1 <= len(words) <= width and shape.is_named_by(words)):
        return (words + [""] * table.width)[: table.width]
    return []


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or DATE.match(cell))

"""A table that is a matrix, with or without ids along its top and its side."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.errors import InputError
from tiecast.io.delimited import TITLE_ROWS
from tiecast.io.header import UNIT, counts_rows, without_empty_rows
from tiecast.io.matrices import matrix_table, memberships
from tiecast.io.table import Table, counted, examples
from tiecast.io.text_columns import plain
from tiecast.io.values import number_in, parse_weights
from tiecast.io.vocabulary import (
    ITEMS,
    NO_NUMBER,
    NOMINATIONS,
    NUMBER,
    TOTALS,
    Shape,
    key_of,
    numbered_series,
)

CELLS_EXAMINED = 50
SEEMS_A_MATRIX = "this seems to be a matrix. Give --layout matrix if it is, or else --layout edges."


@dataclass(frozen=True)
class Grid:
    """The cells of a table within its margins. `top` and `side` are its ids, and empty where it has none."""

    corner: str
    top: list[str]
    body: pd.DataFrame
    margin: pd.Series | None = None

    @cached_property
    def side(self) -> list[str]:
        """Listed only on demand, since the table may yet turn out to be a long list of edges."""
        return [] if self.margin is None else plain(self.margin).tolist()


def listed_entries(table: Table, shape: Shape) -> Table:
    """A matrix of ties, labels or items with a row for each entry instead. Any other table is returned as it is."""
    told = table.options.layout == "matrix"
    if (
        table.from_matrix
        or table.nodes
        or table.roles
        or (not told and (table.options.layout or table.width < 3))
    ):
        return table
    inner, strays = _without_strays(without_empty_rows(table), told)
    grid = _grid(inner, told)
    if grid is None and told:
        raise InputError(f"--layout matrix: {table.name} has no rows of numbers.")
    if grid is None or not (told or _is_matrix(table, shape, grid)):
        return table
    if strays:
        table.note(
            f"left out {examples(strays, 8)} beside the matrix. Attributes of actors belong in --nodes."
        )
    values, first = _values(table, grid.body), int(table.header is None)
    numbered = "" if grid.side or (grid.top and len(values) == len(grid.top)) else f", numbered from {first}"
    table.note(
        f"read as a matrix of {counted(len(values), 'row')} and {values.shape[1]:,} columns{numbered}."
    )
    if not shape.of_pairs:
        return memberships(table, values, shape.required[1], grid.side or None, grid.top or None, first)
    two_mode, side, top = _modes(table, grid)
    kept, zeros = values != 0, values == 0
    if not two_mode and top == side:
        np.fill_diagonal(kept, np.nan_to_num(values.diagonal()) != 0)
        np.fill_diagonal(zeros, False)
    # One zero of each row and each column stays, to show that its actor was there.
    for cells, marked in ((zeros, kept), (zeros.T, kept.T)):
        marked[np.arange(len(cells)), cells.argmax(axis=1)] |= cells.any(axis=1)
    matrix = sparse.coo_array((values[kept], np.nonzero(kept)), shape=values.shape)
    entries = matrix_table(replace(table, two_mode=two_mode), matrix, side or None, top or None, first)
    return replace(entries, directed=False) if not two_mode and _is_triangle(grid.body) else entries


def _without_strays(table: Table, told: bool) -> tuple[Table, list[str]]:
    """The matrix with its column of ids first, and the names of other columns that hold no entries.

    Unless the user has `told` that it is a matrix, that needs a top which repeats the ids.
    """
    if table.cells.empty or not (told or 4 < len(table.cells) < table.width + TITLE_ROWS):
        return table, []
    full = [2 * sum(map(bool, row)) > table.width for row in zip(*table.sample, strict=True)]
    start = 1 + full.index(True) if not table.header and any(full) else 0
    top = table.header or [column[start - 1] for column in table.sample]
    below = [set(column[start:]) - {""} for column in table.sample]
    side, strays = 0, [at for at in range(1, table.width) if told and _is_text(table, below[at])]
    for place in (*range(min(table.width, 5)), table.width - 1):
        ids = set(table.text(place).iloc[start:])
        block = [at for at, name in enumerate(top) if name and name in ids]
        if len(ids) >= len(block) >= max(4, len(table.cells) - start - 1) and place not in block:
            entries = set().union(*(below[at] for at in block))
            # A further column with the same entries as the matrix may be an actor's, so it stays for now.
            side, strays = (
                place,
                [at for at in range(table.width) if at != place and not below[at] <= entries],
            )
            break
    kept = [side, *(at for at in range(table.width) if at != side and at not in strays)]
    return (table.with_columns(kept), [top[at] for at in strays]) if len(kept) > len(strays) else (table, [])


def _is_text(table: Table, cells: set[str]) -> bool:
    return 2 * sum(not _is_entry(table, cell) for cell in cells) > len(cells)


def _is_triangle(body: pd.DataFrame) -> bool:
    """Whether one half is filled in and the other left empty, as where each pair is given once."""
    filled = (body.iloc[:CELLS_EXAMINED, :CELLS_EXAMINED] != "").to_numpy()
    rows, columns = np.indices(filled.shape)
    halves = (filled[rows > columns], filled[rows < columns])
    return any(one.all() and not other.any() for one, other in (halves, halves[::-1]))


def _values(table: Table, body: pd.DataFrame) -> np.ndarray:
    """Each distinct text is read once. Beside zeros an empty cell is no answer, and without them no tie."""
    flat = pd.concat([plain(column) for _, column in body.items()])
    codes, distinct = pd.factorize(flat)
    texts = pd.Series(distinct, flat.index[np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))])
    if 0 not in map(number_in, texts):
        texts = texts.replace("", "0")
    advice = "A matrix holds numbers; name the codes for no answer with --missing."
    return parse_weights(table, texts, advice)[codes].reshape(body.shape[::-1]).T


def _is_entry(table: Table, cell: str) -> bool:
    return number_in(cell) is not None or cell in NO_NUMBER or cell in table.missing


def _are_ids(cells: list[str]) -> bool:
    fractions = all(map(NUMBER.fullmatch, cells)) and not all(
        re.fullmatch(r"\d+(\.0)?", cell) for cell in cells
    )
    return len(set(cells) - {""}) == len(cells) > 1 and not fractions


def _grid(table: Table, told: bool) -> Grid | None:
    """None if the cells within the margins are not numbers."""
    used = [at for at, column in enumerate(table.sample) if any(column) or table.heading(at)]
    span = slice(min(used, default=0), max(used, default=0) + 1)
    rows = [list(row) for row in zip(*table.sample[span], strict=True)]
    start, top = (0, table.header[span]) if table.header is not None else _top(table, rows, told)
    start += bool(top) and all(UNIT.fullmatch(cell) for row in rows[start : start + 1] for cell in row[:2])
    within = [_is_entry(table, cell) for row in rows[start:][:CELLS_EXAMINED] for cell in row[1:]]
    if start >= len(rows) or not (told or sum(within) >= 0.95 * len(within)):
        return None
    body = table.cells.iloc[start:, span]
    if key_of(body.iloc[-1, 0]) in TOTALS:
        body = body.iloc[:-1]
    if top and key_of(top[-1]) in TOTALS:
        top, body = top[:-1], body.iloc[:, :-1]
    side, cornered = [row[0] for row in rows[start:][: len(body)]], top and not (top[0] and top[-1])
    numbered = _are_ids(side) and (cornered or len(body) != body.shape[1])
    if not numbered and all(_is_entry(table, cell) for cell in side):
        return Grid("", top, body)
    corner, *names = ["", *top[:-1]] if top and not top[-1] else top or [""]
    return Grid(corner, names, body.iloc[:, 1:], body.iloc[:, 0]) if told or _are_ids(side) else None


def _top(table: Table, rows: list[list[str]], told: bool) -> tuple[int, list[str]]:
    """Where the entries start, below any titles, and the row of ids above them if there is one."""
    start, top = 0, list[str]()
    for at, row in enumerate(rows[:TITLE_ROWS]):
        lone = at == start and not any(row[1:]) and not _is_entry(table, row[0])
        words = [not _is_entry(table, cell) for cell in row[1:] if cell]
        if (lone and not top) or (2 * sum(words) > len(words) and not (told and top)):
            start, top = at + 1, row if row.count("") < 2 and len(set(row)) >= len(row) - 1 else []
    if top or table.options.header == "no" or start + 1 >= len(rows):
        return start, top
    # Numbers are ids if they repeat the side, stand beside an empty corner, or count the columns of a square.
    first, side = rows[start], [row[0] for row in rows[start + 1 :]]
    shifted = not first[-1] and side == first[: len(side)]  # R leaves the corner out.
    repeats_side = shifted or (
        side == first[1:][: len(side)] and (counts_rows(side) or number_in(first[0]) != 0)
    )
    cornered = not first[0] and rows[start + 1][1] != ""
    counts = len(table.cells) - start == len(first) + 1 and counts_rows(first)
    ids = (_are_ids(first[1:]) or _are_ids(first[:-1])) and (repeats_side or cornered or counts)
    return (start + 1, first) if ids or table.options.header == "yes" else (start, [])


def _is_matrix(table: Table, shape: Shape, grid: Grid) -> bool:
    (height, width), header = grid.body.shape, [grid.corner, *grid.top]
    cells = grid.body.iloc[:CELLS_EXAMINED, :CELLS_EXAMINED].to_numpy()
    first_id = "" if grid.margin is None else grid.margin.iloc[0]
    level_diagonal = len(set(cells.diagonal())) == 1
    if height == width and grid.top and set(grid.top) == set(grid.side):
        return height > 3 or level_diagonal or not grid.corner
    nominations = any(map(NOMINATIONS.search, numbered_series(header, range(len(header)))))
    if min(height, width) < 2 or nominations or shape.has_roles(header[:5]):
        return False
    answers = [number_in(cell) for cell in cells.ravel() if cell not in table.missing]
    binary = bool(answers) and set(answers) <= {0, 1}
    # The first column of any other table names actors or items, so it has few zeros.
    leading_zeros = list(map(number_in, cells[:, 0])).count(0)
    sparse_rows = width > 2 and 3 * answers.count(0) >= len(answers) and leading_zeros > 1
    if not shape.of_pairs:
        return (
            width > 2 and (binary or sparse_rows)
            if shape is ITEMS
            else bool(binary and grid.top and first_id)
        )
    if height == width and (height > 8 or (height > 2 and binary) or (height > 4 and level_diagonal)):
        return True
    if height > 2 and grid.top and first_id and binary:
        return True
    square = height == width and not grid.top and (height > 4 or (height > 3 and level_diagonal))
    named_rows = grid.top and first_id and width > 2 and not NUMBER.fullmatch(first_id)
    unknown_header = not any(map(shape.role_of, grid.top)) and not (grid.corner and shape.pair_in(header))
    zeroed = (first_id and (binary or sparse_rows)) or (binary and width > 2)
    if height > 2 and (square or zeroed or (named_rows and unknown_header)):
        raise table.error(grid.body.index[0], SEEMS_A_MATRIX)
    return False


def _modes(table: Table, grid: Grid) -> tuple[bool, list[str], list[str]]:
    """Whether rows and columns are different kinds of thing, and the ids of each."""
    options, top, side = table.options, grid.top, grid.side
    square = grid.body.shape[0] == grid.body.shape[1]
    # R calls unnamed columns V1 or X1, and writes `Ann Lee` there as `Ann.Lee`, and 101 as X101.
    counting = [name.lstrip("VXvx") for name in top]
    nameless_top, nameless_side = (not ids or counts_rows(ids) for ids in (counting, side))
    spelled = {
        spelling: name
        for name in side
        for spelling in (re.sub(r"\W", ".", name), f"X{name}", name.lower(), name)
    }
    named = [spelled.get(name) or spelled.get(name.lower(), name) for name in top]
    if square and grid.corner and top and (inside := [name for name in side if name in top[0]]):
        before, _, after = top[0].rpartition(max(inside, key=len))  # As in net7, or `Do you know [Ann]?`.
        if set(bare := [name.removeprefix(before).removesuffix(after) for name in top]) == set(side):
            named, nameless_top, nameless_side = bare, False, False
    shared = len(set(named) & set(side))
    if options.two_mode or (not square and (nameless_top or nameless_side) and not options.one_mode):
        return True, side, top
    if square and (
        nameless_top or not side or (nameless_side and grid.body.iloc[0, 0] == grid.body.iloc[-1, -1])
    ):
        ids = (side or counting) if nameless_top else top
        return False, ids, ids
    if options.one_mode or 2 * shared > min(grid.body.shape):
        if shared and (rowless := sorted(set(named) - set(side))):
            _check_outer_columns(table, named, set(side))
            table.note(
                f"took as actors {counted(len(rowless), 'column')} without a row: {examples(rowless)}."
            )
        return False, side, side if square and not shared else named
    if square:
        raise InputError(
            f"{table.name}: its rows ({examples(side)}) and columns ({examples(top)}) have different ids. Give "
            "--one-mode if they are the same actors in the same order, or else --two-mode."
        )
    series = max(numbered_series(top, range(len(top))).values(), key=len, default=[])
    if len(series) > max(2, 2 * len(top) / 3):
        _check_outer_columns(table, top, {top[at] for at in series})
    return True, side, top


def _check_outer_columns(table: Table, top: list[str], ids: set[str]) -> None:
    """A column before or after those of the `ids`, with a name of another form, may be an attribute of 0 and 1."""
    inner = [at for at, name in enumerate(top) if name in ids]
    forms = {re.sub(r"\d+", "0", name) for name in ids}
    outer = [
        name for name in top[: inner[0]] + top[inner[-1] + 1 :] if re.sub(r"\d+", "0", name) not in forms
    ]
    if outer and not table.options.one_mode:
        raise InputError(
            f"{table.name}: the column {examples(outer)} beside the matrix could be an attribute of the rows. If so, "
            "move it to a table for --nodes. If it holds ties, give --one-mode where rows and columns are the same "
            "kind of actor, or else --two-mode."
        )

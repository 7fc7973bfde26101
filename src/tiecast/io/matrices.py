"""Matrices of ties or items: in a table, with or without ids; from SciPy; in MATLAB and Matrix Market files."""

import io
import re
import struct
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.delimited import TITLE_ROWS
from tiecast.io.header import counts_rows, without_empty_rows
from tiecast.io.table import Table, counted, examples
from tiecast.io.values import parse_weights
from tiecast.io.vocabulary import ITEMS, MISSING, NUMBER, TOTALS, YES_NO, Shape, key_of

MAT_HEADER_BYTES, MAT_COMPRESSED = 128, 15
ZERO = re.compile(r"0([.,]0*)?(e\+00)?|false|no?|-", re.IGNORECASE)
ONE = re.compile(r"1([.,]0*)?(e\+00)?|true|yes|y|x", re.IGNORECASE)


def matrix_table(
    file: Table,
    matrix: Any,
    rows: Sequence[Any] | None = None,
    columns: Sequence[Any] | None = None,
    first: int = 0,
) -> Table:
    """A row for each entry, with NaN as no answer. Without ids, rows and columns are numbered from `first`."""
    try:
        entries = sparse.coo_array(matrix, dtype=np.float64, copy=True)
        height, width = entries.shape
    except (TypeError, ValueError):
        raise InputError(f"{file.name} is not a matrix of numbers.") from None
    limits.check_limit(file.name, max(height, width), limits.MOST_ACTORS, "actors")
    entries.sum_duplicates()
    two_mode = file.options.two_mode or file.two_mode or (height != width and columns is None)
    if columns is None and not two_mode:
        columns = rows
    ids = []
    for given, count in ((rows, height), (columns, width)):
        ids.append(
            pd.Series(range(first, first + count) if given is None else list(map(str, given))).astype("str")
        )
        if len(ids[-1]) != count or not ids[-1].is_unique:
            raise InputError(f"{file.name}: it needs {count:,} different ids, not {ids[-1].nunique():,}.")
    edges = pd.DataFrame({"source": ids[0].array.take(entries.row), "target": ids[1].array.take(entries.col)})
    if (entries.data != 1).any():
        edges["weight"] = entries.data
    actors = pd.concat(
        [ids[0].to_frame("node").assign(mode="source"), ids[1].to_frame("node").assign(mode="target")]
    )
    two_mode = two_mode and not file.options.one_mode
    nodes = file.holding(actors if two_mode else actors[["node"]].drop_duplicates(), unit="node")
    return file.holding(edges, unit="entry", nodes=nodes, two_mode=two_mode, from_matrix=True)


def memberships(file: Table, matrix: Any, rows: Sequence[Any] | None, role: str, first: int = 0) -> Table:
    """A table of labels or items from a matrix with a row for each actor."""
    return _as_memberships(matrix_table(replace(file, two_mode=True), matrix, rows, None, first), role)


def _as_memberships(entries: Table, role: str) -> Table:
    cells = entries.cells[~entries.cells[2].isin(["", "0"])] if entries.width > 2 else entries.cells
    weighted = role == "item" and entries.width > 2 and (cells[2] != "1").any()
    header = ["node", role, *["weight"] * int(weighted)]
    return replace(entries, cells=cells.iloc[:, : len(header)], header=header, nodes=None)


def read_matrix_market(file: Table, data: bytes, shape: Shape) -> Table:
    from scipy.io import mminfo, mmread

    banner, _, rest = data.strip().partition(b"\n")
    kind = banner.lower().partition(b"matrixmarket")[2]
    if b"complex" in kind or b"vector" in kind:
        raise InputError(f"{file.name}: Matrix Market files of vectors or complex numbers are not read.")
    data = b"%%MatrixMarket" + kind + b"\n" + rest + b"\n"
    limits.check_limit(file.name, mminfo(io.BytesIO(data))[2], limits.MOST_ROWS, "entries")
    matrix = mmread(io.BytesIO(data), spmatrix=False)
    if not shape.of_pairs:
        return memberships(file, matrix, None, shape.required[-1], first=1)
    return replace(matrix_table(file, matrix, first=1), directed=False if b" symmetric" in kind else None)


def read_mat(file: Table, data: bytes, shape: Shape) -> Table:
    """The matrices `network` and `group`, or the file's only matrix, which may also be an edge list."""
    from scipy.io import loadmat, whosmat

    limits.check_expansion(file.name, _unpacked_size(data), len(data))
    variables = [variable for variable, _, _ in whosmat(io.BytesIO(data))]
    if "network" not in variables and len(variables) != 1:
        raise InputError(f"{file.name} has no matrix called 'network'. It has {examples(variables, 10)}.")
    main = "network" if "network" in variables else variables[0]
    content = loadmat(io.BytesIO(data), variable_names=[main, "group"], spmatrix=False)
    matrix = content[main]
    if not sparse.issparse(matrix) and matrix.ndim == 2 and matrix.shape[0] > matrix.shape[1]:
        return file.holding(pd.DataFrame(matrix))
    file.note("actors and labels are numbered from 1, as MATLAB numbers rows and columns.")
    if not shape.of_pairs:
        return memberships(file, content.get("group", matrix), None, shape.required[-1], first=1)
    rows = range(1, matrix.shape[0] + 1)
    labels = memberships(file, content["group"], rows, "label", first=1) if "group" in content else None
    return replace(matrix_table(file, matrix, first=1), labels=labels)


def _unpacked_size(data: bytes) -> int:
    """Each compressed variable starts with the size that it unpacks to."""
    tag = struct.Struct("<II" if data[126:128] == b"IM" else ">II")
    position, total = MAT_HEADER_BYTES, 0
    while position + tag.size <= len(data):
        kind, size = tag.unpack_from(data, position)
        position += tag.size
        if kind == MAT_COMPRESSED:
            start = zlib.decompressobj().decompress(data[position : position + 4096], tag.size)
            total += tag.unpack(start)[1]
        position += size
    return total


def listed_entries(table: Table, shape: Shape) -> Table:
    """A table that is a matrix, with a row for each entry instead. Any other table is returned as it is."""
    told = table.options.layout == "matrix"
    if (
        table.from_matrix
        or table.nodes
        or table.roles
        or not (told or (table.width > 2 and not table.options.layout))
    ):
        return table
    found = _margins(without_empty_rows(table), told)
    if found is None or not (told or _is_matrix(table, shape, *found)):
        return table
    top, side, body = found
    advice = "A matrix holds numbers; name the codes for no answer with --missing."
    # Each distinct text is read once, at the line where it first stands.
    flat = pd.concat([column for _, column in body.items()])
    codes, texts = pd.factorize(flat)
    lines = flat.index[np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))]
    numbers = parse_weights(
        table, pd.Series(texts, index=lines).replace("", "0" * (not _has_zeros(texts))), advice
    )
    values = numbers[codes].reshape(body.shape[::-1]).T
    two_mode, side, top = (True, side, top) if shape is ITEMS else _modes(table, top, side, *body.shape)
    kept = values != 0
    if not two_mode and top == side:
        np.fill_diagonal(kept, np.nan_to_num(values.diagonal()) != 0)
        np.fill_diagonal(values, np.where(kept.diagonal(), values.diagonal(), np.nan))
    # One zero of each row and column stays, to show that its actor was there.
    for cells, marked in ((values == 0, kept), (values.T == 0, kept.T)):
        marked[np.arange(len(cells)), cells.argmax(axis=1)] |= cells.any(axis=1)
    matrix = sparse.coo_array((values[kept], np.nonzero(kept)), shape=values.shape)
    first = int(table.header is None)
    numbered = "" if side else f" Actors are numbered from {first}."
    table.note(f"read as a matrix of {counted(len(body), 'row')} and {body.shape[1]:,} columns.{numbered}")
    entries = matrix_table(replace(table, two_mode=two_mode), matrix, side, top, first)
    return _as_memberships(entries, "item") if shape is ITEMS else entries


def _has_zeros(texts: Any) -> bool:
    """Beside zeros, an empty cell is no answer. Without them, it is no tie."""
    return any(map(ZERO.fullmatch, texts))


def _are_ids(cells: list[str]) -> bool:
    fractions = all(map(NUMBER.fullmatch, cells)) and not all(map(str.isdecimal, cells))
    return len(set(cells) - {""}) == len(cells) > 1 and not fractions


def _margins(table: Table, told: bool) -> tuple[list[str] | None, list[str] | None, pd.DataFrame] | None:
    """The ids along the top and the side, where there are any, and the cells within; None if those are not numbers."""

    def is_entry(cell: str) -> bool:
        return (
            bool(NUMBER.fullmatch(cell)) or cell.lower() in YES_NO or cell in MISSING or cell in table.missing
        )

    used = [at for at, column in enumerate(table.sample) if any(column) or table.heading(at)]
    if not used:
        return None
    span = slice(used[0], used[-1] + 1)
    body, top = table.cells.iloc[:, span], (table.header or [])[span]
    rows = [list(row) for row in zip(*table.sample[span], strict=True)]
    start = 0
    for at, row in enumerate(rows[: TITLE_ROWS * (table.header is None)]):
        worded = not all(map(is_entry, row[1:]))
        if (worded and not (told and top)) or (
            not top and at == start and not any(row[1:]) and not is_entry(row[0])
        ):
            start, top = (
                at + 1,
                row if sum(map(bool, row)) >= len(row) - 1 and _are_ids([*row[1:-1], "?", "!"]) else [],
            )
    if start >= len(rows) or not (
        told or all(is_entry(cell) for row in rows[start:][:50] for cell in row[1:])
    ):
        return None
    if not top and table.options.header != "no":  # Numbers may be ids too.
        first, below = rows[start], [row[0] for row in rows[start + 1 :]]
        mirrored = bool(below) and below in (first[1:][: len(below)], first[: len(below)])
        cornered = not first[0] and all(first[1:]) and len(rows) > start + 1 and rows[start + 1][1] != ""
        extra_row = len(body) - start == len(first) + 1 and counts_rows(first)
        ids = _are_ids(first[1:]) or _are_ids(first[:-1])
        if table.options.header == "yes" or (ids and (mirrored or cornered or extra_row)):
            start, top = start + 1, first
    body = body.iloc[start:]
    body = body.iloc[:-1] if len(body) and key_of(body.iloc[-1, 0]) in TOTALS else body
    if top and key_of(top[-1]) in TOTALS:
        top, body = top[:-1], body.iloc[:, :-1]
    side = body.iloc[: 10_000 if not told else None, 0].tolist()
    cornered = bool(top) and not (top[0] and top[-1])
    if not all(map(is_entry, side)) or (_are_ids(side) and (cornered or len(body) != body.shape[1])):
        top = top[:-1] if top and not top[-1] else top[1:]  # R leaves the corner out.
        return top or None, body.iloc[:, 0].tolist() if _are_ids(side) or told else side, body.iloc[:, 1:]
    return top or None, None, body


def _is_matrix(
    table: Table, shape: Shape, top: list[str] | None, side: list[str] | None, body: pd.DataFrame
) -> bool:
    height, width = body.shape
    if (
        min(height, width) < 2
        or (side and not _are_ids(side))
        or shape.has_roles(["id", *(top or [])][shape.of_pairs :])
    ):
        return False
    corner = body.iloc[:50, :50].to_numpy()
    answers = [cell for cell in corner.ravel() if cell not in table.missing]
    zeros, ones = (sum(map(bool, map(pattern.fullmatch, answers))) for pattern in (ZERO, ONE))
    binary = zeros + ones == len(answers) > 0
    mostly_zeros = (
        width > 2 and 3 * zeros >= len(answers) and sum(map(bool, map(ZERO.fullmatch, corner[:, 0]))) > 1
    )
    if shape is ITEMS:
        return width > 2 and (binary or mostly_zeros)
    if height == width and top and side and set(top) == set(side):
        return height > 3 or len(set(corner.diagonal())) == 1 or not (table.heading(0) or table.sample[0][0])
    if height == width and (
        height > 8 or (height > 2 and binary) or (height > 4 and len(set(corner.diagonal())) == 1)
    ):
        return True
    if height > 2 and (binary or (mostly_zeros and side)) and (side or width > 2):
        if top and side and binary:
            return True
        raise table.error(
            body.index[0], "this seems to be a matrix. Give --layout matrix if it is, or else --layout edges."
        )
    return False


def _modes(
    table: Table, top: list[str] | None, side: list[str] | None, height: int, width: int
) -> tuple[bool, list[str] | None, list[str] | None]:
    """Whether rows and columns are different kinds of thing, and the ids of each."""
    options = table.options
    # R calls unnamed columns V1 or X1, and writes `Ann Lee` there as `Ann.Lee`.
    top, side = (
        ids and (None if _only_counts(ids) and other else ids)
        for ids, other in ((top, side), (side, top and not _only_counts(top)))
    )
    if options.two_mode or (height != width and not (top and side)):
        return not options.one_mode, side, top
    if not (top and side):
        ids = side or (None if top and _only_counts(top) and not top[0].isdecimal() else top)
        return False, ids, ids
    spelled = {re.sub(r"\W", ".", name): name for name in side}
    named = [
        name
        if name in spelled.values()
        else spelled.get(name, spelled.get(name[1:], name) if name[:1] == "X" else name)
        for name in top
    ]
    shared = len(set(named) & set(side))
    if options.one_mode or 2 * shared > min(height, width):
        return False, side, side if not shared and height == width else named
    if height == width:
        raise InputError(
            f"{table.name}: its rows ({examples(side)}) and columns ({examples(top)}) have different ids. Give "
            "--one-mode if they are the same actors in the same order, or else --two-mode."
        )
    return True, side, top


def _only_counts(ids: list[str]) -> bool:
    return counts_rows([name.lstrip("VX") for name in ids])

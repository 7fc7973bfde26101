"""Matrices of numbers as ties, labels or items: SciPy's, and those in MATLAB and Matrix Market files."""

import io
import struct
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.table import Table, examples
from tiecast.io.vocabulary import Shape

Ids = Iterable[Any] | None
MAT_HEADER_BYTES, MAT_COMPRESSED = 128, 15


def matrix_table(file: Table, matrix: Any, rows: Ids = None, columns: Ids = None, first: int = 0) -> Table:
    """A row for each entry, with NaN as no answer. Without ids, rows and columns are numbered from `first`."""
    try:
        entries = sparse.coo_array(matrix, dtype=np.float64, copy=True)
        height, width = entries.shape
    except (TypeError, ValueError):
        raise InputError(f"{file.name} is not a matrix of numbers.") from None
    limits.check_limit(file.name, max(height, width), limits.MOST_ACTORS, "actors")
    entries.sum_duplicates()
    two_mode = file.options.two_mode or file.two_mode or (height != width and columns is None)
    sources = _ids(file, rows, height, first)
    targets = _ids(file, rows if columns is None and not two_mode else columns, width, first)
    edges = pd.DataFrame({"source": sources.take(entries.row), "target": targets.take(entries.col)})
    if (entries.data != 1).any():
        edges["weight"] = entries.data
    two_mode = two_mode and not file.options.one_mode
    actors = pd.DataFrame({"node": sources.append(targets), "mode": ["source"] * height + ["target"] * width})
    nodes = file.holding(actors if two_mode else actors[["node"]].drop_duplicates(), unit="node")
    return file.holding(edges, unit="entry", nodes=nodes, two_mode=two_mode, from_matrix=True)


def _ids(file: Table, given: Ids, count: int, first: int) -> pd.Index:
    ids = pd.Index(range(first, first + count) if given is None else list(map(str, given))).astype("str")
    if len(ids) != count or not ids.is_unique:
        raise InputError(f"{file.name}: it needs {count:,} different ids, not {ids.nunique():,}.")
    return ids


def memberships(
    file: Table, matrix: Any, role: str, rows: Ids = None, names: Ids = None, first: int = 0
) -> Table:
    """A table of labels or items from a matrix with a row for each actor."""
    entries = matrix_table(replace(file, two_mode=True), matrix, rows, names, first)
    cells = entries.cells[~entries.cells[2].isin(["", "0"])] if entries.width > 2 else entries.cells
    weighted = role == "item" and entries.width > 2 and (cells[2] != "1").any()
    header = ["node", role, "weight"] if weighted else ["node", role]
    return replace(entries, cells=cells.iloc[:, : len(header)], header=header, nodes=None)


def read_matrix_market(file: Table, data: bytes, shape: Shape) -> Table:
    from scipy.io import mminfo, mmread

    banner, _, rest = data.strip().partition(b"\n")
    kind = banner.lower().partition(b"matrixmarket")[2]
    if b"complex" in kind or b"vector" in kind:
        raise InputError(f"{file.name}: Matrix Market files of vectors or complex numbers are not read.")
    data = b"%%MatrixMarket" + kind + b"\n" + rest + b"\n"
    limits.check_limit(file.name, mminfo(io.BytesIO(data))[2], limits.MOST_LOADED_ENTRIES, "entries")
    matrix = mmread(io.BytesIO(data), spmatrix=False)
    if not shape.of_pairs:
        return memberships(file, matrix, shape.required[-1], first=1)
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
        return memberships(file, content.get("group", matrix), shape.required[-1], first=1)
    rows = range(1, matrix.shape[0] + 1)
    labels = memberships(file, content["group"], "label", rows, first=1) if "group" in content else None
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

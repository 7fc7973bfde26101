"""Adjacency matrices: SciPy's, and those in MATLAB files."""

import io
import struct
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.frames import frame_table
from tiecast.io.table import Table
from tiecast.io.wording import examples

MAT_HEADER_BYTES = 128
MAT_COMPRESSED = 15


def matrix_table(
    name: str, adjacency: Any, ids: Sequence[Any] | None, groups: Any, notes: list[str], first: int = 0
) -> Table:
    """Entries become weights, or signs if any is negative. `groups` is actors × labels, or None.

    Without `ids`, actors and labels are numbered from `first`.
    """
    matrix = _entries(adjacency)
    count = matrix.shape[0]
    if matrix.shape != (count, count):
        raise InputError(f"{name}: an adjacency matrix is square, but this one is {matrix.shape}.")
    limits.check_limit(name, count, limits.MOST_ACTORS, "actors")
    names = pd.Series(
        [str(one) for one in (range(first, first + count) if ids is None else ids)], dtype="str"
    )
    if len(names) != count or not names.is_unique:
        raise InputError(f"{name}: its {count:,} rows need as many different ids, not {names.nunique():,}.")
    edges = pd.DataFrame({"source": names.array.take(matrix.row), "target": names.array.take(matrix.col)})
    if (matrix.data != 1).any():
        edges["sign" if (matrix.data < 0).any() else "weight"] = matrix.data
    labels = None
    if groups is not None:
        members = _entries(groups)
        if members.shape[0] != count:
            raise InputError(f"{name}: the labels have {members.shape[0]:,} rows for {count:,} actors.")
        pairs = pd.DataFrame({"node": names.array.take(members.row), "label": members.col + first})
        labels = frame_table(name, pairs, notes)
    nodes = frame_table(name, names.to_frame("node"), notes)
    return frame_table(name, edges, notes, unit="entry", nodes=nodes, labels=labels)


def read_mat(name: str, data: bytes, notes: list[str]) -> Table:
    """The matrices `network` and `group`, or the file's only matrix, which may also be an edge list."""
    from scipy.io import loadmat, whosmat

    if data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{name} is in MATLAB's HDF5 format. Save it again with -v7.")
    limits.check_expansion(name, _unpacked_size(data), len(data))
    variables = [variable for variable, _, _ in whosmat(io.BytesIO(data))]
    if "network" not in variables and len(variables) != 1:
        raise InputError(f"{name} has no matrix called 'network'. It has {examples(variables, 10)}.")
    main = "network" if "network" in variables else variables[0]
    content = loadmat(io.BytesIO(data), variable_names=[main, "group"], spmatrix=False)
    matrix = content[main]
    if not sparse.issparse(matrix) and matrix.ndim == 2 and matrix.shape[0] > matrix.shape[1]:
        return frame_table(name, pd.DataFrame(matrix), notes)
    notes.append(f"{name}: actors and labels are numbered from 1, as MATLAB numbers rows and columns.")
    return matrix_table(name, matrix, None, content.get("group"), notes, first=1)


def _entries(matrix: Any) -> sparse.coo_array:
    entries = sparse.coo_array(matrix, dtype=np.float64, copy=True)
    entries.sum_duplicates()
    entries.data[np.isnan(entries.data)] = 0
    entries.eliminate_zeros()
    return entries


def _unpacked_size(data: bytes) -> int:
    """Each compressed variable starts with the size that it unpacks to."""
    tag = struct.Struct("<II" if data[126:128] == b"IM" else ">II")
    position, total = MAT_HEADER_BYTES, 0
    while position + tag.size <= len(data):
        kind, size = tag.unpack_from(data, position)
        position += tag.size
        if kind == MAT_COMPRESSED:
            total += tag.unpack(zlib.decompressobj().decompress(data[position : position + 4096], tag.size))[
                1
            ]
        position += size
    return total

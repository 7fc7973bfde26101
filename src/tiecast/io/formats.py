"""Recognize a file's format or a Python object's type, and read it into a Table."""

import io
import os
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from tiecast.config.inputs import ReadingOptions
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.delimited import TITLE_ROWS, read_delimited
from tiecast.io.files import ZIP_MARK, as_utf8, choose_part, file_blocks, peeked, utf8_blocks
from tiecast.io.graphs import graph_table, read_gexf, read_gml, read_graphml, read_pajek
from tiecast.io.matrices import matrix_table, read_mat, read_matrix_market
from tiecast.io.table import BLOCK_ROWS, Table, quoted
from tiecast.io.vocabulary import EDGES, Shape, key_of

ONLY_FOR_EDGES = {"sheet", "separator", "layout", "header", "waves", "two_mode", "one_mode"}
OLD_EXCEL_MARK, PARQUET_MARK = b"\xd0\xcf\x11\xe0", b"PAR1\x15"
START_BYTES, SHORTEST_ROW = 8192, len("1,2\n")
LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
GRAPH_FORMATS = {
    rb"(?s)\A\s*<(?:[?!].*<)?graphml\b": read_graphml,
    rb"(?s)\A\s*<(?:[?!].*<)?gexf\b": read_gexf,
    rb"(?im)^\s*\*vertices\s+\d": read_pajek,
    rb"(?m)^\s*graph\s*\[": read_gml,
}
UNSUPPORTED = {
    "UCINET DL": rb"(?i)\s*dl(?:[ ,]*[\r\n]|[\s,]+n[rcm]?\s*[= ]\s*\d)",
    "NetDraw VNA": rb"(?i)\s*\*(?:node|tie) data",
    "GUESS GDF": rb"(?i)\s*nodedef>",
    "Graphviz DOT": rb"\s*(?:strict\s+)?(?:di)?graph\b[^\n,;]*\s*\{",
    "Tulip": rb'\(tlp "',
    "JSON": rb'\s*[\[{][\s\[{]*"[^"\n]*"\s*:|\s*\[\s*\[',
    "HTML or other XML": rb"(?i)\s*<(?:\?xml|!doctype|html)",
    "Python pickle": rb"\x80[\x02-\x05]",
    "NumPy": rb"\x93NUMPY",
    "R data": rb"RD[XA]\d\n|X\n\0\0",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>",
    "HDF5": rb"\x89HDF|MATLAB 7\.3",
    "Arrow or Feather": rb"ARROW1|FEA1",
    "SQLite": rb"SQLite format",
    "tar": rb"(?s).{257}ustar",
    "PDF or PNG": rb"%PDF-|\x89PNG",
}


def load_table(
    source: Any, shape: Shape, options: ReadingOptions, notes: list[str], actors: pd.Series | None = None
) -> Table:
    """Every row of the source as text, titles and header included. `actors` are the ids known so far."""
    if isinstance(source, Table):
        return source
    if shape is not EDGES:
        options = ReadingOptions(
            **options.model_dump(include=ReadingOptions.model_fields.keys() - ONLY_FOR_EDGES)
        )
    if not isinstance(source, str | os.PathLike):
        what = (*shape.usual_names, "rows")[0]
        return _from_object(Table(f"The {type(source).__name__} of {what}", options, notes), source, shape)
    path = Path(source).expanduser()
    file = Table(path.name, options, notes)
    start, blocks = peeked(file_blocks(file, path, shape), START_BYTES)
    try:
        table = _read_structured(file, path, start[:START_BYTES], blocks, shape)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # These parsers fail on damaged files in too many ways to list.
        raise InputError(f"{file.name} is damaged or cut short: {error}") from error
    if table is not None:
        return table
    # Counting rows is quick and takes no memory, so a file that could have too many is counted first.
    if path.stat().st_size > SHORTEST_ROW * limits.MOST_ROWS:
        for rows in accumulate(block.count(b"\n") for block in file_blocks(file, path, shape)):
            limits.check_shape(file.name, rows, 1)
    return read_delimited(file, utf8_blocks(file, blocks), shape, actors)


def _from_object(file: Table, source: Any, shape: Shape) -> Table:
    of_actors = "node" in shape.required
    if of_actors and (isinstance(source, pd.Series) or (isinstance(source, np.ndarray) and source.ndim == 1)):
        values = pd.Series(source)
        name = shape.required[1] if len(shape.required) > 1 else values.name or "attribute"
        return file.holding(pd.DataFrame({"node": values.index.to_flat_index(), name: values.array}))
    if isinstance(source, np.ndarray) and (source.ndim == 2 or source.dtype.names):
        by_column = shape.of_pairs and len(source) == 2 and source.size > 8  # As graph networks take edges.
        source = pd.DataFrame(np.asarray(source.T if by_column else source))
    if isinstance(source, pd.DataFrame):
        return file.holding(_with_index(source))
    if not of_actors and sparse.issparse(source):
        return matrix_table(file, source)
    packages = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if not of_actors and packages & {"networkx", "igraph"} and hasattr(source, "is_directed"):
        return graph_table(file, source)
    if hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):
        return file.holding(pa.table(source))
    others = (
        "a Series by id" if of_actors else "a NumPy array, a sparse matrix, or a networkx or igraph graph"
    )
    raise InputError(
        f"{file.name} cannot be read. Give a path, a pandas, polars or Arrow table, or {others}."
    )


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index counts as columns if it has a name, holds text, or names the rows of an adjacency matrix."""
    index = frame.index
    if any(level is not None and level not in frame for level in index.names):
        return frame.reset_index(allow_duplicates=True)
    if index.name is None and isinstance(index, pd.DatetimeIndex) and "time" not in frame:
        return frame.reset_index(names="time")
    square = len(index) > 2 and index.equals(frame.columns) and not isinstance(index, pd.RangeIndex)
    if square or (index.name is None and index.inferred_type == "string"):
        return frame.rename_axis("").reset_index(allow_duplicates=True)
    return frame


def _read_structured(
    file: Table, path: Path, start: bytes, blocks: Iterator[bytes], shape: Shape
) -> Table | None:
    """The table of any format but delimited text. Its `start` decides, since suffixes are often wrong."""

    def whole(limit: int = limits.MOST_LOADED_BYTES) -> bytes:
        data, _ = peeked(blocks, limit + 1 if path.stat().st_size <= limit else 0)
        advice = "Larger networks can be given as delimited text or Parquet."
        size = max(len(data), path.stat().st_size)
        limits.check_limit(file.name, size, limit, "bytes in this format", advice)
        return data

    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if start.startswith(PARQUET_MARK):
        # Parquet is read from its end, which needs the file itself and not a pipe or an archive.
        direct = path.is_file() and pa.OSFile(str(path)).read(len(PARQUET_MARK)) == PARQUET_MARK
        return _read_parquet(file, pa.OSFile(str(path)) if direct else pa.BufferReader(whole()))
    if start.startswith((ZIP_MARK, OLD_EXCEL_MARK)):
        return _read_workbook(file, whole(), shape)
    if re.match(rb"MATLAB (?!7\.3)", start) and start[126:128] in (b"IM", b"MI"):
        return read_mat(file, whole(), shape)
    if re.match(rb"(?i)\s*%+ ?MatrixMarket", text):
        return read_matrix_market(file, as_utf8(file, whole()), shape)
    for mark, read in GRAPH_FORMATS.items():
        if re.search(mark, text):
            return read(file, whole(limits.MOST_GRAPH_FILE_BYTES))
    for name, mark in UNSUPPORTED.items():
        if re.match(mark, start.removeprefix(b"\xef\xbb\xbf")):
            raise InputError(
                f"{file.name} is in a format that is not read ({name}). Export it as delimited text, xlsx, "
                "Parquet, GraphML, GML, GEXF, Pajek, Matrix Market or .mat up to version 7."
            )
    return None


def _read_parquet(file: Table, source: pa.NativeFile) -> Table:
    from pyarrow import parquet

    stored = parquet.ParquetFile(source, pre_buffer=False)
    rows, schema = stored.metadata.num_rows, stored.schema_arrow
    limits.check_shape(file.name, rows, stored.metadata.num_columns)
    groups = map(stored.metadata.row_group, range(stored.num_row_groups))
    unpacked = sum(group.total_byte_size for group in groups)
    limits.check_expansion(file.name, unpacked, source.size(), limits.MOST_BYTES)
    schema = pa.schema(column for column in schema if not column.name.startswith("__index_level_"))

    def batches() -> Iterator[pa.RecordBatch]:
        # Repeated text is stored once, so only reading tells the real size.
        size, limit = 0, max(limits.MOST_LOADED_BYTES, limits.MOST_EXPANSION * source.size())
        for batch in stored.iter_batches(BLOCK_ROWS // 10, columns=schema.names, use_threads=False):
            size += batch.nbytes
            limits.check_limit(file.name, size, min(limit, limits.MOST_BYTES), "bytes once unpacked")
            yield batch

    return file.holding(pa.RecordBatchReader.from_batches(schema, batches()))


def _read_workbook(file: Table, data: bytes, shape: Shape) -> Table:
    from python_calamine import CalamineWorkbook, PasswordError

    if data.startswith(ZIP_MARK):
        _check_extent(file.name, data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise InputError(f"{file.name} is protected by a password. Save a copy without one.") from None
    # Newer versions warn of a default that does not matter here, and older ones lack the keyword that sets it.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        sheets = {title: book.get_sheet_by_name(title) for title in book.sheet_names}
    filled = [title for title, sheet in sheets.items() if sheet.height]
    likely = [
        title
        for title in filled
        if key_of(title) in shape.usual_names
        or any(shape.is_named_by(list(map(str, row))) for row in sheets[title].to_python(nrows=TITLE_ROWS))
    ]
    tables = [title for title in filled if sheets[title].width >= len(shape.required)]
    title = choose_part(file, filled if file.options.sheet else likely or tables or filled, shape, "sheet")
    if len(filled) > 1:
        file.note(f"read the sheet {quoted(title)}, one of {len(filled)}.")
    rows = pd.DataFrame(sheets[title].to_python(skip_empty_area=False), dtype=object)
    return file.holding(rows.where(rows != ""), header=None)


def _check_extent(name: str, data: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far from the rest would exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in filter(re.compile(r"xl/worksheets/.*\.xml").fullmatch, archive.namelist()):
            with archive.open(member) as sheet:
                if last := LAST_CELL.search(sheet.read(4096)):
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
                    limits.check_limit(
                        name, int(last[2]) * width, limits.MOST_LOADED_ENTRIES, "cells on a sheet"
                    )

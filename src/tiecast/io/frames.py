"""Tables that come with types and a header: Parquet files and DataFrames."""

from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tiecast.io import limits
from tiecast.io.table import Table, text_cells


def frame_table(name: str, frame: pd.DataFrame, notes: list[str], **fields: Any) -> Table:
    """A named index counts as columns. Columns that are only numbered have no header."""
    limits.check_shape(name, *frame.shape)
    if any(level is not None and level not in frame for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    cells = text_cells([as_text(column) for _, column in frame.items()], 1)
    return Table(name, cells, notes, _header(list(frame.columns)), **{"unit": "row", **fields})


def read_parquet(name: str, data: bytes, notes: list[str]) -> Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(data))
    limits.check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
    stored = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    limits.check_expansion(name, stored, len(data))
    names = [column for column in file.schema_arrow.names if not column.startswith("__index_level_")]
    batches, size = [], 0
    # Repeated text is stored once, so only reading tells the real size.
    for batch in file.iter_batches(batch_size=10_000, columns=names):
        batches.append(batch)
        limits.check_limit(name, size := size + batch.nbytes, limits.MOST_BYTES, "bytes once unpacked")
    columns = pa.Table.from_batches(batches).columns if batches else []
    return Table(name, text_cells([_cast(column) for column in columns], 1), notes, _header(names), "row")


def as_text(column: pd.Series) -> pa.ChunkedArray:
    """Each value as a CSV file would hold it, so that one set of rules reads every format."""
    with suppress(pa.ArrowException, OverflowError, TypeError):
        values = pa.array(column, from_pandas=True)
        if not pa.types.is_nested(values.type) and not isinstance(values.type, pa.BaseExtensionType):
            return _cast(values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values]))
    return pa.chunked_array(
        [pa.array(column.map(_one_text, na_action="ignore"), pa.string(), from_pandas=True)]
    )


def _one_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _cast(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        return as_text(pd.Series(column.to_pylist(), dtype=object))
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        # Spreadsheets, and pandas beside a gap, keep whole ids as floats.
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        if pc.all(whole).as_py():
            column = column.cast(pa.int64(), safe=False)
    return column.cast(pa.large_string())


def _header(names: list[Any]) -> list[str]:
    numbered = [str(name) for name in names] == [str(position) for position in range(len(names))]
    return [] if numbered else [str(name).strip() for name in names]

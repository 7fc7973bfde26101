"""Number actors in the sorted order of their ids."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def index_ids(columns: Sequence[pd.Series]) -> tuple[pd.Series, list[np.ndarray]]:
    """The distinct ids as sorted text, and for each column its ids' positions among them."""
    codes, distinct = _encode([_encodable(column) for column in columns])
    order = pc.sort_indices(distinct).to_numpy()
    position = np.empty(len(order), dtype=np.int32)
    position[order] = np.arange(len(order), dtype=np.int32)
    return pd.Series(distinct.take(order), dtype="str"), [position[column] for column in codes]


def rows_of(column: pd.Series, ids: pd.Series) -> np.ndarray:
    """Each value's position in `ids`, or -1."""
    found = pc.index_in(_encodable(column), value_set=_encodable(ids).combine_chunks())
    return found.fill_null(-1).to_numpy().copy()


def _encodable(column: pd.Series) -> pa.ChunkedArray:
    values = pa.array(column if pd.api.types.is_integer_dtype(column) else column.astype("str"))
    return (values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])).cast(
        pa.large_string()
    )


def _encode(columns: list[pa.ChunkedArray]) -> tuple[list[np.ndarray], pa.Array]:
    joined = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.large_string())
    encoded = joined.dictionary_encode().combine_chunks()
    ends = np.cumsum([len(column) for column in columns])
    return np.split(encoded.indices.to_numpy(), ends[:-1]), encoded.dictionary

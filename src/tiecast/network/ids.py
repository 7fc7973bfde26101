"""Number actors in the sorted order of their ids."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def id_texts(ids: Iterable[Any]) -> pd.Index:
    """Ids as the text that a Network holds, so that 7 and 7.0 find "7"."""
    given = pd.Index(ids if isinstance(ids, pd.Series | pd.Index | np.ndarray) else list(ids))
    if given.dtype == object or pd.api.types.is_float_dtype(given):
        whole = (int(each) if isinstance(each, float) and each.is_integer() else each for each in given)
        given = pd.Index(list(whole), dtype=object)
    return given.astype("str")


def index_ids(columns: Sequence[pd.Series]) -> tuple[pd.Series, list[np.ndarray]]:
    """The distinct ids as sorted text, and for each column its ids' positions among them."""
    chunks = [chunk for column in columns for chunk in _encodable(column).chunks]
    ids, rows = _index(pa.chunked_array(chunks, pa.large_string()))
    return pd.Series(ids, dtype="str"), np.split(rows, np.cumsum([len(column) for column in columns])[:-1])


def rows_of(column: pd.Series, ids: pd.Series) -> np.ndarray:
    """Each value's position in `ids`, or -1."""
    found = pc.index_in(_encodable(column), value_set=_encodable(ids).combine_chunks())
    return found.fill_null(-1).to_numpy().copy()


def _encodable(column: pd.Series) -> pa.ChunkedArray:
    values = pa.array(column if pd.api.types.is_integer_dtype(column) else column.astype("str"))
    return (values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])).cast(
        pa.large_string()
    )


def _index(texts: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    values = texts.cast(pa.int64()) if _are_plain_numbers(texts) else texts
    if values is not texts and pc.max(values).as_py() < len(values):  # Small numbers are their own codes.
        codes = values.to_numpy()
        used = np.flatnonzero(np.bincount(codes))
        distinct = pa.array(used).cast(pa.large_string())
    else:
        encoded = values.dictionary_encode().combine_chunks()
        codes, distinct = encoded.indices.to_numpy(), encoded.dictionary.cast(pa.large_string())
        used = np.arange(len(distinct))
    order = pc.sort_indices(distinct).to_numpy()
    positions = np.empty(used.max(initial=0) + 1, dtype=np.int32)
    positions[used[order]] = np.arange(len(order), dtype=np.int32)
    return distinct.take(order), positions[codes]


def _are_plain_numbers(texts: pa.ChunkedArray) -> bool:
    """Whether each text would come back from an integer, which is far quicker to number. `007` would not."""
    if not all(pc.all(pc.ascii_is_decimal(part), skip_nulls=False).as_py() for part in (texts[:100], texts)):
        return False
    lengths = pc.binary_length(texts)
    padded = pc.and_(pc.starts_with(texts, "0"), pc.greater(lengths, 1))
    return pc.max(lengths).as_py() < 19 and not pc.any(padded).as_py()

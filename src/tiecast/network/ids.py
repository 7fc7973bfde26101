"""Number actors in the sorted order of their ids."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tiecast.errors import InputError

FEW_TEXTS, MOST_WORDS = 2000, 6
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def id_texts(ids: Iterable[Any]) -> pd.Index:
    """Ids as the text that a Network holds, so that 7 and 7.0 find "7"."""
    given = pd.Index(ids if isinstance(ids, pd.Series | pd.Index | np.ndarray) else list(ids))
    if given.dtype == object or pd.api.types.is_float_dtype(given):
        whole = (int(each) if isinstance(each, float) and each.is_integer() else each for each in given)
        given = pd.Index(list(whole), dtype=object)
    return given.astype("str")


def index_ids(columns: Sequence[pd.Series]) -> tuple[pd.Series, list[np.ndarray]]:
    """The distinct ids as sorted text, and for each column its ids' positions among them."""
    coded = [_coded(column) for column in columns]
    distinct, places = number_values(pa.chunked_array([texts for texts, _ in coded]))
    order = pc.sort_indices(distinct).to_numpy()
    positions = np.empty(len(order), dtype=np.int32)
    positions[order] = np.arange(len(order))
    moves = np.split(positions[places], np.cumsum([len(texts) for texts, _ in coded])[:-1])
    pa.default_memory_pool().release_unused()
    rows = [moved[codes] for moved, (_, codes) in zip(moves, coded, strict=True)]
    return pd.Series(distinct.take(order), dtype="str"), rows


def _coded(column: pd.Series) -> tuple[pa.Array, np.ndarray]:
    """The distinct values as text, and each row's position among them."""
    if column.hasnans:
        raise InputError(f"An actor's id is missing in the column {column.name!r}.")
    if not isinstance(column.array, pd.Categorical):
        distinct, codes = number_values(_arrow(column))
        return distinct.cast(pa.large_string()), codes
    distinct, codes = _texts(column.array.categories).combine_chunks(), column.array.codes
    used = np.zeros(len(distinct), dtype=bool)
    used[codes] = True
    # An unused category, such as a file's header, stands in for a used one, which spares recoding the rows.
    return distinct.take(np.where(used, np.arange(len(used)), codes[0]) if len(codes) else codes), codes


def number_values(values: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct integers or texts in the order in which they first occur, and each value's place among them.

    A hash table of a million ids misses the processor's cache at every row. Sorting does not, and is twice as
    fast. Many short texts are therefore grouped by sorting their hashes, and then checked against their group's first.
    """
    varied = pa.types.is_large_string(values.type) and len(values[-4 * FEW_TEXTS :].unique()) > FEW_TEXTS
    if not varied or (words := _as_words(values)) is None:
        coded = values.dictionary_encode("encode").combine_chunks()
        return coded.dictionary, coded.indices.to_numpy()
    rows = np.arange(len(values), dtype=np.int32)
    firsts = _first_with_same_hash(words, rows)
    if (clashes := np.flatnonzero(words.take(firsts, axis=0) != words) // words.shape[1]).size:
        codes = values.take(clashes).dictionary_encode().combine_chunks().indices.to_numpy()
        firsts[clashes] = clashes[np.unique(codes, return_index=True)[1]][codes]
    is_first = firsts == rows
    return values.filter(is_first).combine_chunks(), (np.cumsum(is_first, dtype=np.int32) - 1)[firsts]


def _as_words(texts: pa.ChunkedArray) -> np.ndarray | None:
    """A row of 8-byte integers for each text, padded with zeros; None if the texts do not suit that."""
    width = -(-(pc.max(pc.binary_length(texts)).as_py() or 0) // 8)
    if not 0 < width <= MOST_WORDS or texts.null_count or pc.any(pc.ends_with(texts, "\0")).as_py():
        return None
    padded = (pc.ascii_rpad(chunk, 8 * width, "\0") for chunk in texts.chunks if len(chunk))
    words = [np.frombuffer(chunk.buffers()[2], np.uint64, len(chunk) * width) for chunk in padded]
    return np.concatenate(words).reshape(-1, width)


def _first_with_same_hash(words: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each key is a hash with the row's number in its low bits, so one sort groups the rows and keeps their order."""
    keys, low_bits = words[:, 0] * HASH_MULTIPLIER, np.uint64((1 << len(rows).bit_length()) - 1)
    for word in words.T[1:]:
        keys.byteswap(inplace=True)  # Multiplying mixes only the high bits well.
        keys += word
        keys *= HASH_MULTIPLIER
    keys &= ~low_bits
    keys |= rows.view(np.uint32)
    keys.sort()
    order = (keys & low_bits).view(np.int64)
    keys |= low_bits
    starts = np.append(0, np.flatnonzero(keys[1:] != keys[:-1]) + 1)
    firsts = np.empty_like(rows)
    firsts[order] = order[starts].astype(np.int32).repeat(np.diff(starts, append=len(rows)))
    return firsts


def occurrences(positions: np.ndarray, count: int) -> np.ndarray:
    """As `np.bincount`, which would first copy the positions into 64-bit integers."""
    counts = np.zeros(count, dtype=np.int64)
    np.add.at(counts, positions, 1)
    return counts


def rows_of(column: pd.Series, ids: pd.Series) -> np.ndarray:
    """Each value's position in `ids`, or -1."""
    found = pc.index_in(_texts(column), value_set=_texts(ids).combine_chunks())
    return found.fill_null(-1).to_numpy().copy()


def _arrow(column: pd.Series | pd.Index) -> pa.ChunkedArray:
    """Integers as they are, and anything else as text."""
    whole = pd.api.types.is_integer_dtype(column)
    values = pa.array((column if whole else column.astype("str")).array)
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def _texts(column: pd.Series | pd.Index) -> pa.ChunkedArray:
    return _arrow(column).cast(pa.large_string())

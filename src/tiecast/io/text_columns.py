"""Gather blocks of values into columns of text that take little memory.

Ids, tie types and most other columns repeat their values, and are held as categoricals. A column whose values
seldom repeat, such as one of times, is held as plain text. Comparisons, `isin` and row selection work on both
kinds; for anything else, take the column through `plain` or `by_distinct`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tiecast.network.ids import number_values

FEWEST_ROWS_CODED_AT_ONCE = 250_000
CATEGORIES_ALWAYS_KEPT, MOST_CATEGORIES = 10_000, 1_000_000
ASCII_PADDING = " \t\r\n\0"
PADDING = ASCII_PADDING + "\xa0\u200b\u3000\ufeff"
LIST_MARK = "\x1f"
"""Joins the entries of a cell that was a list."""

Block = Mapping[Any, pa.ChunkedArray]
"""Some rows of a table, by column."""


def gathered(blocks: Iterable[Block]) -> pd.DataFrame:
    """The blocks one below the other, as trimmed text. A cell is "" where its value or its column is missing."""
    columns: dict[Any, _Column] = defaultdict(_Column)
    rows = 0
    for block in blocks:
        for name, values in block.items():
            columns[name].fill_to(rows)
            columns[name].add(values)
        rows = max((column.rows for column in columns.values()), default=0)
    cells = pd.DataFrame({name: columns.pop(name).finished(rows) for name in list(columns)}, copy=False)
    pa.default_memory_pool().release_unused()
    return cells


def plain(cells: pd.Series) -> pd.Series:
    """The column as ordinary text. pandas' own `astype` would make a Python string of each cell."""
    if not isinstance(coded := cells.array, pd.Categorical):
        return cells
    return pd.Series(pd.array(_decoded(coded), dtype="str"), cells.index, copy=False)


def first_cells(cells: pd.Series, count: int) -> list[str]:
    first = cells.array[:count]
    return _decoded(first).to_pylist() if isinstance(first, pd.Categorical) else cells.iloc[:count].tolist()


def _decoded(coded: pd.Categorical) -> pa.Array:
    return (
        pa.array(coded.categories.array)
        .take(pa.array(coded.codes, mask=coded.codes < 0))
        .cast(pa.large_string())
    )


def by_distinct(cells: pd.Series, convert: Callable[[pd.Series], Any]) -> pd.Series:
    """What `convert` makes of the cells, as a categorical. It gets only the first cell of each different text."""
    coded = cells.astype("category")
    firsts = coded.drop_duplicates()
    results = pd.Categorical(convert(plain(firsts)))
    recoded = np.empty(len(coded.cat.categories), dtype=results.codes.dtype)
    recoded[firsts.cat.codes] = results.codes
    return pd.Series(pd.Categorical.from_codes(recoded[coded.cat.codes], dtype=results.dtype), cells.index)


class _Column:
    """A growing column: `codes` into the `distinct` values so far, and then the `chunks` that are not coded."""

    def __init__(self) -> None:
        self.rows = self.coded_rows = 0
        self.distinct: list[pa.Array] = []
        self.codes: list[pa.Array] = []
        self.chunks: list[pa.Array] = []
        self.repeats = True

    def fill_to(self, rows: int) -> None:
        if rows > self.rows:
            self.add(pa.chunked_array([pa.nulls(rows - self.rows, pa.large_string())]))

    def add(self, values: pa.ChunkedArray) -> None:
        self.rows += len(values)
        # Integers are quicker to code than their text.
        chunks = (values if pa.types.is_integer(values.type) else _as_text(values)).chunks
        self.chunks += chunks if self.repeats else map(_trimmed, chunks)
        # Each round hashes the distinct values again, so it waits for several times as many rows.
        enough = max(FEWEST_ROWS_CODED_AT_ONCE, 4 * sum(map(len, self.distinct)))
        if self.repeats and self.rows - self.coded_rows >= enough:
            self._code()

    def _code(self) -> None:
        # The values met before come first, so they keep their codes.
        distinct, codes = number_values(pa.chunked_array(self.distinct + self.chunks))
        smallest = pa.from_numpy_dtype(np.min_scalar_type(-len(distinct)))
        self.codes.append(pa.array(codes[sum(map(len, self.distinct)) :], smallest))
        self.distinct, self.chunks, self.coded_rows = [distinct], [], self.rows
        # Codes would save little, and pandas keeps a Python string for each category.
        if len(distinct) > min(MOST_CATEGORIES, max(CATEGORIES_ALWAYS_KEPT, 0.9 * self.rows)):
            self.chunks = [_trimmed(distinct.take(codes)) for codes in self.codes]
            self.distinct, self.codes, self.repeats = [], [], False

    def finished(self, rows: int) -> Any:
        self.fill_to(rows)
        if self.repeats and self.rows > self.coded_rows:
            self._code()
        if not self.codes:
            return pd.array(pa.chunked_array(self.chunks, pa.large_string()), dtype="str")
        codes, texts = np.concatenate(self.codes), _trimmed(self.distinct[0])
        if not texts.equals(self.distinct[0]):  # Trimming may have made two values equal.
            merged = texts.dictionary_encode()
            codes, texts = merged.indices.to_numpy()[codes], merged.dictionary
        return pd.Categorical.from_codes(codes, pd.Index(texts, dtype="str"), validate=False)


def _trimmed(values: pa.Array) -> pa.Array:
    """Accents are composed too, so that ids which look equal are."""
    text = values.cast(pa.large_string())
    text = text.fill_null("") if text.null_count else text
    if pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.ascii_trim(text, ASCII_PADDING)
    else:
        text = pc.utf8_normalize(pc.utf8_trim(text, PADDING), "NFC")
    if pc.any(pc.starts_with(text, '="')).as_py():  # Exports write ="007" so that Excel keeps the zeros.
        text = pc.replace_substring_regex(text, r'^=" *([^"]*?) *"$', r"\1")
    return text


def as_text(column: pd.Series) -> pd.Series:
    """Missing values stay missing, and 7.0 is 7."""
    return pd.Series(pd.array(_as_text(as_arrow(column)), dtype="str"), index=column.index)


def as_arrow(column: pd.Series) -> pa.ChunkedArray:
    """Values of mixed types, and lists, become text."""
    with suppress(pa.ArrowException, OverflowError, TypeError):
        values = pa.array(column, from_pandas=True)
        values = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
        if not pa.types.is_nested(values.type) and not isinstance(values.type, pa.BaseExtensionType):
            return values
    return pa.chunked_array(
        [pa.array(column.map(_one_text, na_action="ignore").astype(object), pa.string(), from_pandas=True)]
    )


def _one_text(value: object) -> str:
    if pd.api.types.is_list_like(value) and not isinstance(value, dict):
        return LIST_MARK.join(_one_text(entry) for entry in pd.Series(list(value), dtype=object).dropna())  # type: ignore[call-overload]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_nested(values.type):
        values = as_arrow(pd.Series(values.to_pylist(), dtype=object))
    if pa.types.is_dictionary(values.type):
        values = values.cast(pa.dictionary(pa.int64(), pa.large_string()))
    if pa.types.is_timestamp(values.type) and values.type.unit == "ns":  # Finer than times are kept.
        values = values.cast(pa.timestamp("us", values.type.tz), safe=False)
    if pa.types.is_duration(values.type):
        values = as_arrow(values.to_pandas().dt.total_seconds())
    if not pa.types.is_floating(values.type):
        return values.cast(pa.large_string())
    values = values.cast(pa.float32()) if values.type == pa.float16() else values
    # Spreadsheets, and pandas beside a gap, keep whole ids as floats.
    whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
    integers = pc.if_else(whole, values, None).cast(pa.int64(), safe=False)
    fractions = pc.if_else(pc.or_(whole, pc.is_nan(values)), None, values)
    return pc.coalesce(integers.cast(pa.large_string()), fractions.cast(pa.large_string()))

"""A table of text that knows where its rows came from. Every format is read into one."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tiecast.config.inputs import ReadingOptions, split_names
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.vocabulary import MISSING

SAMPLE_ROWS = 500
LONGEST_QUOTE = 60
PADDING = " \t\r\n\0\xa0\u200b\u3000\ufeff"
LIST_MARK = "\x1f"
"""Joins the entries of a cell that was a list."""


@dataclass(frozen=True, eq=False)
class Table:
    """Attributes:
    name: the file's name, for messages.
    notes: what was assumed and left out, shared by all tables of one reading.
    cells: trimmed text, "" where empty. Columns count from 0, and the index holds line numbers.
    header: the columns' names; empty if there are none, and None until that is known.
    comment: the words of the last comment above the data, which may name the columns.
    marks: the comment marks that occur among the rows of a text file.
    roles: what the format says that the columns are, by position.
    durations: the names of the columns that were lengths of time, and now count seconds.
    directed: what the format says of direction, and `binding` if mirrored rows cannot overrule that.
    from_matrix: whether the rows were the entries of a matrix.
    nodes, labels: the other tables of a format that holds a whole network.
    aliases: the ids of actors, by the other names that the format has for them.
    """

    name: str
    options: ReadingOptions
    notes: list[str]
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    header: list[str] | None = None
    unit: str = "line"
    comment: tuple[str, ...] = ()
    marks: str = ""
    roles: tuple[str, ...] = ()
    durations: tuple[str, ...] = ()
    directed: bool | None = None
    binding: bool = False
    two_mode: bool = False
    from_matrix: bool = False
    nodes: "Table | None" = None
    labels: "Table | None" = None
    aliases: dict[str, str] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first rows, column by column."""
        return [column.tolist() for _, column in self.cells.iloc[:SAMPLE_ROWS].items()]

    @cached_property
    def missing(self) -> frozenset[str]:
        """What a cell without an answer holds."""
        if self.options.missing is None:
            return MISSING
        codes = split_names(self.options.missing)
        return frozenset({"", *codes, *(f"{code}.0" for code in codes if code)})

    def values(self, at: int) -> set[str]:
        """Some of a column's answers."""
        found, column = set(self.sample[at]) - MISSING - self.missing, self.cells[at]
        return found or set(column[~column.isin(MISSING | self.missing)].iloc[:100])

    def heading(self, at: int) -> str:
        return self.header[at] if self.header else ""

    def title(self, *positions: int) -> str:
        """What to call columns in a message."""
        names = [quoted(self.heading(at)) if self.heading(at) else str(at + 1) for at in positions]
        return f"column{'s' * (len(names) > 1)} {', '.join(names[:8])}{', …' * (len(names) > 8)}"

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {line}: {cause}")

    def error_at_first(self, offenders: pd.Series, cause: str) -> InputError:
        """An error that quotes the first of these cells, followed by `cause`."""
        return self.error(offenders.index[0], f"{quoted(offenders.iloc[0])} {cause}")

    def note(self, sentence: str) -> None:
        self.notes.append(f"{self.name}: {sentence}")

    def with_columns(self, kept: list[int]) -> Self:
        header = self.header and [self.header[position] for position in kept]
        return replace(self, cells=self.cells[kept].set_axis(range(len(kept)), axis=1), header=header)

    def without_columns(self, dropped: list[int]) -> Self:
        return self.with_columns([at for at in range(self.width) if at not in dropped]) if dropped else self

    def holding(self, data: pd.DataFrame | pa.Table, **fields: Any) -> "Table":
        """A new table from the same source, with the values of typed columns as a CSV file would hold them."""
        limits.check_shape(self.name, *data.shape)
        if isinstance(data, pd.DataFrame):
            names, columns = list(map(str, data.columns)), [_arrow(column) for _, column in data.items()]
        else:
            names, columns = data.column_names, data.columns
        numbered = names == [str(position) for position in range(len(names))]
        known = {
            "cells": text_cells([_as_text(column) for column in columns], 1),
            "header": [] if numbered else [name.strip() for name in names],
            "unit": "row",
            "durations": tuple(
                n for n, c in zip(names, columns, strict=True) if pa.types.is_duration(c.type)
            ),
        }
        return Table(self.name, self.options, self.notes, **known | fields)


def text_cells(
    columns: list[pa.ChunkedArray], first_line: int, *, padded: bool = True, ascii_only: bool = False
) -> pd.DataFrame:
    """The `cells` of a Table from Arrow text. Accents are composed, so that ids which look equal are."""
    arrays = {}
    for position, column in enumerate(columns):
        column = column.fill_null("") if column.null_count else column
        if ascii_only:
            column = pc.ascii_trim(column, " \t\r\n\0") if padded else column
        elif not pc.all(pc.string_is_ascii(column := pc.utf8_trim(column, PADDING)), min_count=0).as_py():
            column = pc.utf8_normalize(column, "NFC")
        arrays[position] = pd.array(column, dtype="str")
    rows = len(columns[0]) if columns else 0
    return pd.DataFrame(arrays, index=pd.RangeIndex(first_line, first_line + rows), copy=False)


def as_text(column: pd.Series) -> pd.Series:
    """Missing values stay missing, and 7.0 among whole numbers is 7."""
    return pd.Series(pd.array(_as_text(_arrow(column)), dtype="str"), index=column.index)


def _arrow(column: pd.Series) -> pa.ChunkedArray:
    with suppress(pa.ArrowException, OverflowError, TypeError):
        values = pa.chunked_array(pa.array(column, from_pandas=True))
        if not pa.types.is_nested(values.type) and not isinstance(values.type, pa.BaseExtensionType):
            return values
    return pa.chunked_array(
        pa.array(column.map(_one_text, na_action="ignore"), pa.string(), from_pandas=True)
    )


def _one_text(value: object) -> str:
    if pd.api.types.is_list_like(value) and not isinstance(value, dict):
        return LIST_MARK.join(_one_text(entry) for entry in pd.Series(list(value), dtype=object).dropna())  # type: ignore[call-overload]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        column = _arrow(pd.Series(column.to_pylist(), dtype=object))
    if pa.types.is_dictionary(column.type):
        column = pa.chunked_array(
            [c.dictionary.cast(pa.large_string()).take(c.indices) for c in column.chunks]
        )
    if pa.types.is_duration(column.type):
        column = _arrow(column.to_pandas().dt.total_seconds())
    if pa.types.is_floating(column.type):
        column = column.cast(pa.float32()) if column.type == pa.float16() else column
        column = pc.if_else(pc.is_nan(column), None, column)
        # Spreadsheets, and pandas beside a gap, keep whole ids as floats.
        if pc.all(pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))).as_py():
            column = column.cast(pa.int64(), safe=False)
    return column.cast(pa.large_string())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(value: object) -> str:
    """A user's text, shortened, with control characters made visible."""
    text = str(value)
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")


def examples(values: Iterable[object], most: int = 3) -> str:
    shown = [quoted(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def tally(counts: dict[Any, int], most: int = 10) -> str:
    shown = [f"{quoted(name)} ({count:,})" for name, count in islice(counts.items(), most)]
    return ", ".join(shown) + (f" and {len(counts) - most:,} more" if len(counts) > most else "")

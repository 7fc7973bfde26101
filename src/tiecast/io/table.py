"""A table of text that knows where its rows came from. Every format is read into one."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from tiecast.config.inputs import ReadingOptions, split_names
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.text_columns import as_arrow, first_cells, gathered, plain
from tiecast.io.vocabulary import MISSING

SAMPLE_ROWS, BLOCK_ROWS = 500, 100_000
LONGEST_QUOTE = 60


@dataclass(frozen=True, eq=False)
class Table:
    """The cells of one file or Python object, and what its format says about them.

    Attributes:
        name: the file's name, for messages.
        notes: what was assumed and left out, shared by all tables of one reading.
        cells: trimmed text, "" where empty, held as `text_columns` describes. Columns count from 0, and the
            index holds line numbers.
        header: the columns' names; empty if there are none, and None until that is known.
        unit: what messages call a row, such as a line or an edge.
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
        return [first_cells(column, SAMPLE_ROWS) for _, column in self.cells.items()]

    @cached_property
    def missing(self) -> frozenset[str]:
        """What a cell without an answer holds."""
        if self.options.missing is None:
            return MISSING
        codes = split_names(self.options.missing)
        return frozenset({"", *codes, *(f"{code}.0" for code in codes if code)})

    def text(self, at: int) -> pd.Series:
        return plain(self.cells[at])

    def is_empty(self, at: int) -> bool:
        return not any(self.sample[at]) and bool((self.cells[at] == "").all())

    def distinct(self, at: int, rows: int | None = None) -> set[str]:
        """The different cells of a column, or of its first `rows`."""
        return set(plain(self.cells[at].iloc[:rows].drop_duplicates()).tolist())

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

    def with_text(self, at: int, text: pd.Series) -> Self:
        cells = self.cells.copy(deep=False)
        cells[at] = text
        return replace(self, cells=cells)

    def with_columns(self, kept: list[int]) -> Self:
        header = self.header and [self.header[position] for position in kept]
        return replace(self, cells=self.cells[kept].set_axis(range(len(kept)), axis=1), header=header)

    def without_columns(self, dropped: list[int]) -> Self:
        return self.with_columns([at for at in range(self.width) if at not in dropped]) if dropped else self

    def holding(self, data: pd.DataFrame | pa.Table | pa.RecordBatchReader, **fields: Any) -> "Table":
        """A new table from the same source, with the values of typed columns as a CSV file would hold them."""
        if not isinstance(data, pa.RecordBatchReader):
            limits.check_shape(self.name, *data.shape)
        if isinstance(data, pd.DataFrame):
            data = pa.table([as_arrow(column) for _, column in data.items()], list(map(str, data.columns)))
        batches = data.to_batches(BLOCK_ROWS) if isinstance(data, pa.Table) else data
        cells = gathered(dict(enumerate(pa.table(batch).columns)) for batch in batches)
        names = data.schema.names
        numbered = names == [str(position) for position in range(len(names))]
        known = {
            "cells": cells.reindex(columns=range(len(names))).set_axis(cells.index + 1),
            "header": [] if numbered else [name.strip() for name in names],
            "unit": "row",
            "durations": tuple(column.name for column in data.schema if pa.types.is_duration(column.type)),
        }
        return Table(self.name, self.options, self.notes, **known | fields)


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

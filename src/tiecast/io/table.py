"""A table of text that knows where its rows came from. Every format is read into one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tiecast.errors import InputError
from tiecast.io.wording import quoted

SAMPLE_ROWS = 500
PADDING = " \t\r\n\0\xa0\u200b\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Table:
    """Attributes:
    name: the file's name, for messages.
    cells: trimmed text, "" where empty. Columns count from 0, and the index holds line numbers.
    notes: what was assumed, shared by all tables of one reading.
    header: the columns' names, once they are known.
    comment: the words of the last comment above the data, which may name the columns.
    marks: the comment marks that occur among the rows of a text file.
    roles: what the format says that the columns are, by position.
    directed: what the format says of direction, and `binding` if mirrored rows cannot overrule that.
    nodes, labels: the other tables of a format that holds a whole network.
    """

    name: str
    cells: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    header: list[str] | None = None
    unit: str = "line"
    comment: tuple[str, ...] = ()
    marks: str = ""
    roles: tuple[str, ...] = ()
    directed: bool | None = None
    binding: bool = False
    two_mode: bool = False
    nodes: "Table | None" = None
    labels: "Table | None" = None

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first rows, column by column."""
        return [column.tolist() for _, column in self.cells.iloc[:SAMPLE_ROWS].items()]

    def title(self, position: int) -> str:
        """What to call a column in a message."""
        named = self.header and self.header[position]
        return f"column {quoted(named) if named else position + 1}"

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {line}: {cause}")

    def error_at_first(self, offenders: pd.Series, cause: str) -> InputError:
        """An error that quotes the first of these cells, followed by `cause`."""
        return self.error(offenders.index[0], f"{quoted(offenders.iloc[0])} {cause}")

    def note(self, sentence: str) -> None:
        self.notes.append(f"{self.name}: {sentence}")

    def without_columns(self, dropped: list[int]) -> Self:
        if not dropped:
            return self
        kept = [position for position in range(self.width) if position not in dropped]
        header = self.header and [self.header[position] for position in kept]
        return replace(self, cells=self.cells[kept].set_axis(range(len(kept)), axis=1), header=header)


def text_cells(columns: list[pa.ChunkedArray], first_line: int, *, tidy: bool = True) -> pd.DataFrame:
    """The `cells` of a Table from Arrow text. Accents are composed, so that ids which look equal are."""
    arrays = {}
    for position, column in enumerate(columns):
        column = column.cast(pa.large_string())
        if column.null_count:
            column = column.fill_null("")
        if tidy:
            column = pc.utf8_trim(column, PADDING)
            if not pc.all(pc.string_is_ascii(column), min_count=0).as_py():
                column = pc.utf8_normalize(column, "NFC")
        arrays[position] = pd.array(column, dtype="str")
    rows = len(columns[0]) if columns else 0
    return pd.DataFrame(arrays, index=pd.RangeIndex(first_line, first_line + rows), copy=False)

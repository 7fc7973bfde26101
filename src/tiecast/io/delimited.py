"""Split delimited text into cells, keeping each row's line number."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.dialect import declarations, find_separator, split_lines
from tiecast.io.table import Table, text_cells
from tiecast.io.vocabulary import Shape

SAMPLE_LINES = 200
# `#metoo` and `%20` may be ids, so a comment's mark stands apart. Code fences come with pasted text.
COMMENT = rb"[ \t]*(?:[#%](?:[ \t#%][^\n]*)?|```\w*)"
PREAMBLE = re.compile(rb"(?:(?:" + COMMENT + rb'|[ \t]*|"?sep=(.)"?)(?:\n|\Z))*+')
LATER_COMMENT = re.compile(rb"(?m)^" + COMMENT + rb"$")
QUOTED_OR_COMMENT = re.compile(rb'(?m)("[^"]*")|^' + COMMENT + rb"$")
ATTRIBUTE_DICT = re.compile(r"[ ,;\t]\{('.*)?\}\s*$")
ATTRIBUTE = re.compile(r"""'([^']*)': (?:[\w.]+\()?(?:'([^']*)'|"([^"]*)"|(\[.*?\]|[^,})]*))""")


def read_delimited(name: str, data: bytes, shape: Shape, separator: str | None, notes: list[str]) -> Table:
    """Titles and the header, if there are any, stay among the rows. `data` is UTF-8."""
    preamble = PREAMBLE.match(data)
    assert preamble is not None
    above = preamble[0].decode().split("\n")[:-1]
    data, first_line = data[preamble.end() :], len(above) + 1
    if above and above[0].startswith("%%MatrixMarket"):
        data, first_line = data.partition(b"\n")[2], first_line + 1  # The matrix's size.
    marks = "".join(mark for mark in "#%" if mark.encode() in data)
    if (marks or b"`" in data) and LATER_COMMENT.search(data):
        data = QUOTED_OR_COMMENT.sub(rb"\1", data)
    lines = _first_lines(name, data, first_line)
    with_dicts = all(ATTRIBUTE_DICT.search(line) for line in lines if line.strip())
    if with_dicts:
        data, attributes = _take_dicts(data)
        lines = _first_lines(name, data, first_line)
    try:
        separator = separator or (preamble[1] or b"").decode() or find_separator(lines, shape)
        cells = _cells(name, data, lines, separator, first_line)
    except csv.Error as error:
        raise InputError(f"{name} is not delimited text: {error}.") from None
    comments = [line.strip() for line in above if line.strip().startswith(("#", "%"))]
    header = None
    if with_dicts and cells.shape[1] == 2:
        header = ["source", "target", *attributes.columns]
        values = [pa.chunked_array([pa.array(column, pa.string())]) for _, column in attributes.items()]
        cells = cells.join(text_cells(values, first_line).set_axis(range(2, len(header)), axis=1))
    return Table(name, cells, notes, header, marks=marks, **declarations(comments, separator))


def _first_lines(name: str, data: bytes, first_line: int) -> list[str]:
    lines = data[: limits.MOST_LINE_BYTES].decode(errors="ignore").split("\n", SAMPLE_LINES)
    if len(lines) > SAMPLE_LINES or len(data) > limits.MOST_LINE_BYTES:
        lines.pop()
    if not lines:
        raise InputError(
            f"{name}, line {first_line}: past the limit of {limits.MOST_LINE_BYTES:,} bytes a line."
        )
    if not "".join(lines).strip():
        raise InputError(f"{name} has no rows.")
    return lines


def _take_dicts(data: bytes) -> tuple[bytes, pd.DataFrame]:
    """Split networkx's `u v {'key': value}` lines. The dict is matched as text, never evaluated."""
    parts = [line.partition("{") for line in data.decode().split("\n")]
    found = [{key: "".join(value) for key, *value in ATTRIBUTE.findall(rest)} for _, _, rest in parts]
    pairs = "\n".join(pair.rstrip(" ,;\t") for pair, _, _ in parts)
    return pairs.encode(), pd.DataFrame(found, dtype="str").replace("None", "")


def _cells(name: str, data: bytes, lines: list[str], separator: str, first_line: int) -> pd.DataFrame:
    width = max(map(len, split_lines(lines, separator)))
    rows = _count(data, "\n") + (not data.endswith(b"\n"))
    limits.check_shape(name, rows, width)
    if separator == " " and b"\t" in data:
        data = data.replace(b"\t", b" ")
    padded = any(f"{separator} " in line or line.startswith(" ") for line in lines)
    columns = None if padded else _regular_columns(data, separator, width)
    columns = columns or _ragged_columns(name, data, separator, width, first_line)
    quotes = _count(data, '"')
    blanks = [blank for blank in (b" ", b"\t", b"\0") if blank != separator.encode() or quotes]
    cells = text_cells(columns, first_line, tidy=not data.isascii() or any(blank in data for blank in blanks))
    if quotes % 2 or (quotes and len(cells) < rows):
        return _renumbered(name, cells, data, separator)
    return cells


def _count(data: bytes, character: str) -> int:
    """As `bytes.count`, but vectorized."""
    pieces = np.array_split(np.frombuffer(data, np.uint8), len(data) // 500_000 + 1)
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def _regular_columns(data: bytes, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """Arrow is the fastest reader, but takes only rows of one width."""
    names = [str(position) for position in range(width)]
    quoted = data.find(b'"', data.find(b"\n") + 1) >= 0
    try:
        return arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=names),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())),
        ).columns
    except pa.ArrowInvalid:
        return None


def _ragged_columns(
    name: str, data: bytes, separator: str, width: int, first_line: int
) -> list[pa.ChunkedArray]:
    try:
        frame = pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            names=range(width + 1),  # Room for a separator at the end of a line.
            index_col=False,
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except pd.errors.ParserError as error:
        if wide := re.search(r"in line (\d+), saw (\d+)", str(error)):
            line, cause = int(wide[1]) - 1, f"{wide[2]} cells, where the rows above have {width}"
        elif unclosed := re.search(r"starting at row (\d+)", str(error)):
            line, cause = int(unclosed[1]), "a quotation mark is never closed"
        else:
            raise InputError(f"{name} is not delimited text: {error}") from None
        raise InputError(
            f"{name}, line {first_line + line}: {cause}. Check its quotes, or --separator."
        ) from None
    columns = pa.Table.from_pandas(frame, preserve_index=False).columns
    return columns if (frame[width] != "").any() else columns[:width]


def _renumbered(name: str, cells: pd.DataFrame, data: bytes, separator: str) -> pd.DataFrame:
    """Number the rows when quoted cells span lines. A stray quote does that too, and would swallow rows."""
    text = io.StringIO(data.decode())
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    lines = [cells.index[0]]
    try:
        lines.extend(lines[0] + reader.line_num for _ in reader)
    except csv.Error:
        raise InputError(
            f"{name}, line {lines[-1]}: a quotation mark is not closed where its cell ends."
        ) from None
    return cells.set_axis(lines[:-1]) if len(lines) == len(cells) + 1 else cells

"""Split delimited text into cells, keeping each row's line number. Arrow does the parsing."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.table import Table, counted, quoted, text_cells
from tiecast.io.vocabulary import Shape

SAMPLE_LINES, TITLE_ROWS = 200, 30
SEPARATORS = "\t;,|"
# `#metoo` and `%20` may be ids, so a comment's mark stands apart. Code fences come with pasted text.
COMMENT = rb"[ \t]*(?:[#%](?:[ \t#%][^\n]*)?|```\w*)"
PREAMBLE = re.compile(rb"(?:(?:" + COMMENT + rb'|[ \t]*|"?sep=(.)"?)(?:\n|\Z))*+')
ATTRIBUTE_DICT = re.compile(r"[ ,;\t]\{('.*)?\}\s*$")
ATTRIBUTE = re.compile(r"""'([^']*)': (?:[\w.]+\()?(?:'([^']*)'|"([^"]*)"|(\[.*?\]|[^,})]*))""")
NUMBERS_AND_BLANKS = re.compile(r"[ \t]*\d+[ \t]+\d+([ \t]+[-+.\deE]+)*[ \t]*")
SPACED_WITH_DECIMAL_COMMA = re.compile(r"[^\s,;]+ +[^\s,;]+ +[-\d. ]+,\d")


def read_delimited(file: Table, data: bytes, shape: Shape, actors: pd.Series | None) -> Table:
    """Titles and the header, if there are any, stay among the rows. `data` is UTF-8."""
    preamble = PREAMBLE.match(data)
    assert preamble is not None
    above = preamble[0].decode().split("\n")[:-1]
    data, first_line = data[preamble.end() :], len(above) + 1
    lines, attributes = _first_lines(file, data, first_line), None
    if all(map(ATTRIBUTE_DICT.search, lines)):
        data, attributes = _take_dicts(data)
        lines = _first_lines(file, data, first_line)
    separator = file.options.separator or (preamble[1] or b"").decode() or _separator(lines, shape, actors)
    if all(
        re.match(r"[^:,;\t]+(:| ->)( |$)", line) for line in lines
    ):  # An adjacency list, as `ann: bo, cy`.
        data = re.sub(rb"(?m)^([^\n]*?)(?::| ->)(?: +|$)", lambda start: start[1] + separator.encode(), data)
    width = Counter(len(_words(line, separator)) for line in lines).most_common(1)[0][0]
    marks = "".join(mark for mark in "#%" if mark.encode() in data)
    if marks or b"`" in data:
        data = _without_comments(file, data, separator, width)
    cells = _cells(file, _unpadded(data, separator), separator, width, first_line)
    if attributes is not None and cells.shape[1] == 2:
        file = replace(file, header=["source", "target", *attributes.columns])
        values = attributes.iloc[: len(cells)].set_axis(cells.index)
        cells = pd.concat([cells, values], axis=1, ignore_index=True)
    comments = [line.strip() for line in above if line.strip().startswith(("#", "%"))]
    return replace(file, cells=cells, marks=marks, **_declarations(comments, separator))


def _first_lines(file: Table, data: bytes, first_line: int) -> list[str]:
    """A sample without blank lines and comments, in which quoted text holds no separator."""
    lines = data[: limits.MOST_LINE_BYTES].decode(errors="ignore").split("\n", SAMPLE_LINES)
    if len(lines) > SAMPLE_LINES or len(data) > limits.MOST_LINE_BYTES:
        lines.pop()
    if not lines:
        raise file.error(first_line, f"past the limit of {limits.MOST_LINE_BYTES:,} bytes a line.")
    text = "\n".join(line for line in lines if not re.fullmatch(COMMENT.decode(), line))
    text = re.sub(r'(?<!\w)"((?:[^"]|"")*+)"', lambda cell: re.sub(r"[\W_]", "_", cell[1]) or "_", text)
    if not text.strip():
        raise InputError(f"{file.name} has no rows.")
    return [line for line in text.split("\n") if line.strip()]


def _words(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else line.split(separator)


def _separator(lines: list[str], shape: Shape, actors: pd.Series | None) -> str:
    """The separator under which a header appears, or else most lines have the same width.

    General sniffers take the commas of `Doe, Jo;Roe, Al` and `1 2 0,5` for separators, and those are
    everyday edge lists.
    """

    def score(separator: str) -> tuple[bool, int]:
        rows = [row for line in lines if len(row := _words(line, separator)) > 1]
        named = any(shape.is_named_by(row) for row in rows[:TITLE_ROWS])
        return named, max(Counter(map(len, rows)).values(), default=0)

    body, text = lines[len(lines) // 2 :], "".join(lines)
    if all(map(NUMBERS_AND_BLANKS.fullmatch, body)) and any(re.search(r"\d +[-\d]", line) for line in body):
        return " "  # KONECT mixes spaces and tabs.
    if actors is not None and 2 * actors.isin([line.strip() for line in body]).sum() > len(body):
        return "\t"  # Each line is one id, whatever it holds.
    best = max((mark for mark in SEPARATORS if mark in text), key=score, default=",")
    if score(best)[0] or " " not in text or (len(shape.required) == 1 and " " not in lines[0].strip()):
        return best
    if 2 * sum(best in line for line in body) <= len(body) or score(" ") == (True, len(lines)):
        return " "
    with_commas = [line for line in body if "," in line]
    return " " if best == "," and all(map(SPACED_WITH_DECIMAL_COMMA.match, with_commas)) else best


def _declarations(comments: list[str], separator: str) -> dict[str, Any]:
    """The fields of a Table that SNAP's and KONECT's comments settle."""
    if comments and (konect := re.fullmatch(r"% *(sym|asym|bip)\s+(\w+)\s*", comments[0])):
        layout, weights = konect.groups()
        third = "sign" if "signed" in weights else "change" if weights == "dynamic" else "weight"
        roles = ("source", "target", third, "time")
        return {"directed": layout != "sym", "two_mode": layout == "bip", "roles": roles}
    last = next((text for line in reversed(comments) if (text := line.strip("#% \t"))), "")
    words = tuple(word.strip(' "') for word in _words(last, separator if separator in last else " "))
    undirected = any(re.match(r"[#% ]+undirected\b", comment, re.IGNORECASE) for comment in comments)
    return {"comment": words, "directed": False if undirected else None}


def _take_dicts(data: bytes) -> tuple[bytes, pd.DataFrame]:
    """Split networkx's `u v {'key': value}` lines. The dict is matched as text, never evaluated."""
    parts = [line.partition("{") for line in data.decode().split("\n")]
    found = [{key: "".join(value) for key, *value in ATTRIBUTE.findall(rest)} for _, _, rest in parts]
    pairs = "\n".join(pair.rstrip(" ,;\t") for pair, _, _ in parts)
    return pairs.encode(), pd.DataFrame(found, dtype="str").replace("None", "").fillna("")


def _quoted_cell(separator: str) -> bytes:
    """A pattern for a cell in quotes, up to the closing one."""
    return rb'(?<![^\n %s])"(?:[^"]|"")*+' % re.escape(separator.encode())


def _has_quotes(data: bytes) -> bool:
    """Below the first line: many tools quote the header alone, which need not slow the rest."""
    return data.find(b'"', data.find(b"\n") + 1) >= 0


def _without_comments(file: Table, data: bytes, separator: str, width: int) -> bytes:
    """Blank the comments among the rows. One that has the form of a row is judged later, by its ids."""
    comments = []

    def blank(match: re.Match[bytes]) -> bytes:
        if match[1] or (separator != " " and width > 1 and match[0].count(separator.encode()) == width - 1):
            return match[0]
        comments.append(match[0].decode().strip())
        return b""

    if re.search(rb"(?m)^%s$" % COMMENT, data):
        data = re.sub(rb'(?m)(%s")|^%s$' % (_quoted_cell(separator), COMMENT), blank, data)
    if comments:
        file.note(f"skipped {counted(len(comments), 'comment')}, such as {quoted(comments[0])}.")
    return data


def _unpadded(data: bytes, separator: str) -> bytes:
    """Without the spaces that align columns, or that would hide an opening quote from the parser."""
    if separator == " ":
        data, padding, plain = data.lstrip(b" \t").replace(b"\t", b" "), rb"(?m:^ +| +$)|( ) *", rb"\1\2"
        while (needed := any(blanks in data for blanks in (b"  ", b" \n", b"\n "))) and b'"' not in data:
            data = (
                data.replace(b"  ", b" ").replace(b" \n", b"\n").replace(b"\n ", b"\n")
            )  # Many times faster.
    else:
        padding, plain = rb'(?<![^\n%s]) +(?=")' % re.escape(separator.encode()), rb"\1"
        needed = b' "' in (data if _has_quotes(data) else data[: limits.MOST_LINE_BYTES])
    return re.sub(rb'(%s")|%s' % (_quoted_cell(separator), padding), plain, data) if needed else data


def _cells(file: Table, data: bytes, separator: str, width: int, first_line: int) -> pd.DataFrame:
    """Arrow takes rows of one width, so the others are filled up and parsed apart."""
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    limits.check_shape(file.name, lines, width)
    odd: list[csv.InvalidRow] = []
    try:
        table = _parse(data if data.endswith(b"\n") else data + b"\n", separator, width, odd)
        if spanning := len(table) + len(odd) < lines:
            _check_quotes(file, data, separator, first_line)
        if odd:
            widest = max(width, *(row.actual_columns for row in odd))
            limits.check_shape(file.name, lines, widest)
            filled = "".join(f"{row.text}{separator * (widest - row.actual_columns)}\n" for row in odd)
            parts = [table, _parse(filled.encode(), separator, widest, [])]
            table, places = (
                pa.concat_tables(parts, promote_options="default"),
                [row.number - 1 for row in odd],
            )
            table = table.take(np.argsort(np.append(np.delete(np.arange(len(table)), places), places)))
    except pa.ArrowInvalid as error:
        _check_quotes(file, data, separator, first_line)
        raise InputError(f"{file.name} is not delimited text: {error}.") from None
    blanks = {b" ", b"\t", b"\0"} - {separator.encode()}
    padded = _has_quotes(data) or any(blank in data for blank in blanks)
    cells = text_cells(table.columns, first_line, padded=padded, ascii_only=data.isascii())
    if spanning:
        breaks = sum(pc.count_substring(column, "\n").fill_null(0).to_numpy() for column in table.columns)
        return cells.set_axis(cells.index + np.cumsum(breaks) - breaks)
    return cells


def _parse(data: bytes, separator: str, width: int, odd: list[csv.InvalidRow]) -> pa.Table:
    """The rows of this width. The others are added to `odd`."""

    def set_aside(row: csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    names = [str(position) for position in range(width)]
    return csv.read_csv(
        pa.py_buffer(data),
        # With threads, Arrow does not number the rows that it sets aside.
        csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=_has_quotes(data),
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())),
    )


def _check_quotes(file: Table, data: bytes, separator: str, first_line: int) -> None:
    """A quoted cell may span lines, but a stray quote would swallow rows."""
    closed = rb'(" *(?![^\n%s]))?' % re.escape(separator.encode())
    for cell in re.finditer(_quoted_cell(separator) + closed, data):
        if cell[1] is None and b"\n" in cell[0]:
            line = first_line + data.count(b"\n", 0, cell.start())
            raise file.error(line, "a quotation mark is not closed where its cell ends.")

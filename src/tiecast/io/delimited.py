"""Split delimited text into cells, keeping each row's line number. Arrow does the parsing."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.files import peeked
from tiecast.io.table import Table, counted, quoted
from tiecast.io.text_columns import Block, gathered
from tiecast.io.vocabulary import Shape

SAMPLE_LINES, TITLE_ROWS = 200, 30
MOST_ROW_BYTES = 1 << 24
SEPARATORS = "\t;,|"
# `#metoo` and `%20` may be ids, so a comment's mark stands apart. Code fences come with pasted text.
COMMENT = rb"[ \t]*(?:[#%](?:[ \t#%][^\n]*)?|```\w*)"
PREAMBLE = re.compile(rb"(?:(?:" + COMMENT + rb'|[ \t]*|"?sep=(.)"?)\n)*+')
ATTRIBUTE_DICT = re.compile(r"[ ,;\t]\{('.*)?\}\s*$")
ATTRIBUTE = re.compile(r"""'([^']*)': (?:[\w.]+\()?(?:'([^']*)'|"([^"]*)"|(\[.*?\]|[^,})]*))""")
NUMBERS_AND_BLANKS = re.compile(r"[ \t]*\d+[ \t]+\d+([ \t]+[-+.\deE]+)*[ \t]*")
SPACED_WITH_DECIMAL_COMMA = re.compile(r"[^\s,;]+ +[^\s,;]+ +[-\d. ]+,\d")


def read_delimited(file: Table, blocks: Iterator[bytes], shape: Shape, actors: pd.Series | None) -> Table:
    """Titles and the header, if there are any, stay among the rows. The blocks are UTF-8."""
    preamble, blocks = _split_preamble(blocks)
    above = preamble[0].decode().split("\n")[:-1]
    start, blocks = peeked(blocks, limits.MOST_LINE_BYTES + 1)
    lines = _first_lines(file, start, len(above) + 1)
    if dicts := all(map(ATTRIBUTE_DICT.search, lines)):
        lines = _first_lines(file, _take_dicts(start)[0], len(above) + 1)
    separator = file.options.separator or (preamble[1] or b"").decode() or _separator(lines, shape, actors)
    width = Counter(len(_words(line, separator)) for line in lines).most_common(1)[0][0]
    lists = all(re.match(r"[^:,;\t]+(:| ->)( |$)", line) for line in lines)
    parser = _Parser(file, separator, width, dicts, lists, line=len(above) + 1)
    cells = gathered(map(parser.parse, parser.whole_rows(blocks)))
    if parser.comments:
        file.note(f"skipped {counted(parser.comments, 'comment')}, such as {quoted(parser.first_comment)}.")
    keys = [name for name in cells if isinstance(name, str)]
    if dicts and parser.widest == 2:
        file = replace(file, header=["source", "target", *keys])
    cells = cells[[*range(parser.widest), *(keys if file.header else [])]]
    cells.index, cells.columns = parser.lines[0].append(parser.lines[1:]), pd.RangeIndex(cells.shape[1])
    comments = [line.strip() for line in above if line.strip().startswith(("#", "%"))]
    return replace(file, cells=cells, marks=parser.marks, **_declarations(comments, separator))


def _split_preamble(blocks: Iterator[bytes]) -> tuple[re.Match[bytes], Iterator[bytes]]:
    """The comments and blank lines above the first row, and the blocks from that row on."""
    above, rest = list[bytes](), b""
    for block in blocks:
        start = rest + block if above else block.removeprefix(codecs.BOM_UTF8)
        end = _preamble(start[: start.rfind(b"\n") + 1]).end()
        above.append(start[:end])
        if b"\n" in (rest := start[end:]) or len(rest) > limits.MOST_LINE_BYTES:
            break
    return _preamble(b"".join(above)), chain([rest], blocks)


def _preamble(data: bytes) -> re.Match[bytes]:
    match = PREAMBLE.match(data)
    assert match is not None
    return match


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


def _take_dicts(data: bytes) -> tuple[bytes, pa.Table]:
    """Split networkx's `u v {'key': value}` lines. The dict is matched as text, never evaluated."""
    parts = [line.partition("{") for line in data.decode(errors="ignore").split("\n")]
    found = [{key: "".join(value) for key, *value in ATTRIBUTE.findall(rest)} for _, _, rest in parts]
    pairs = "\n".join(pair.rstrip(" ,;\t") for pair, _, _ in parts)
    return pairs.encode(), pa.table(dict(pd.DataFrame(found, dtype="str").replace("None", "").items()))


def _quoted_cell(separator: str) -> bytes:
    """A pattern for a cell in quotes, up to the closing one."""
    return rb'(?<![^\n %s])"(?:[^"]|"")*+' % re.escape(separator.encode())


@dataclass
class _Parser:
    """Parses a file block by block, and keeps count of what it has met.

    Attributes:
        width: the usual number of cells in a row, and `widest` the largest so far.
        dicts: whether lines end in a dict of attributes, as networkx writes them.
        lists: whether lines are adjacency lists, such as `ann: bo, cy`.
        line: the number of the next line.
        lines: for each block, the line on which each of its rows starts.
        marks: the comment marks that have occurred.
    """

    file: Table
    separator: str
    width: int
    dicts: bool
    lists: bool
    line: int
    widest: int = 0
    lines: list[pd.Index] = field(default_factory=list)
    marks: str = ""
    comments: int = 0
    first_comment: str = ""

    def whole_rows(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """The blocks cut again, so that each ends with a row. A quoted cell may hold line ends."""
        separator = re.escape(self.separator.encode())
        row = rb'(?:[^"\n]++|%s"|(?<=[^\n %s])")*+' % (_quoted_cell(self.separator), separator)
        rows, rest = re.compile(rb"(?:(?:%s|%s)\n)*+" % (COMMENT, row)), b""
        for block in blocks:
            data = rest + block
            end = data.rfind(b"\n") + 1
            # A quote that follows an ordinary character opens no cell, which spares most files the slow search.
            quote = -1 if self.dicts else data.rfind(b'"', 0, end)
            if quote >= 0 and data[max(quote - 1, 0)] in f'\n\t "{self.separator}'.encode():
                end = next(rows.finditer(data)).end()
            if end:
                yield data[:end]
            if len(rest := data[end:]) > MOST_ROW_BYTES:
                self._check_quotes(rest)
                raise self.file.error(self.line, f"past the limit of {MOST_ROW_BYTES:,} bytes a row.")
        if rest:
            yield rest.removesuffix(b"\n") + b"\n"

    def parse(self, data: bytes) -> Block:
        """The cells by their position, and the values of any dicts by their key."""
        attributes = pa.table({})
        if self.dicts:
            data, attributes = _take_dicts(data)
        if self.lists:
            separator = self.separator.encode()
            data = re.sub(rb"(?m)^([^\n]*?)(?::| ->)(?: +|$)", lambda start: start[1] + separator, data)
        self.marks = "".join(mark for mark in "#%" if mark in self.marks or mark.encode() in data)
        if self.marks or b"`" in data:
            data = self._without_comments(data)
        table, lines = self._rows(_unpadded(data, self.separator))
        block = dict(enumerate(table.columns))
        block |= {key: attributes[key][: len(table)] for key in attributes.column_names}
        if not pc.min(pc.binary_length(block[0])).as_py():  # Dropping blank rows later would copy the table.
            filled = sum(pc.binary_length(cells).fill_null(0).to_numpy() for cells in block.values()) > 0
            block, lines = {name: cells.filter(filled) for name, cells in block.items()}, lines[filled]
        self.lines.append(lines)
        return block

    def _without_comments(self, data: bytes) -> bytes:
        """Blank the comments among the rows. One that has the form of a row is judged later, by its ids."""

        def blank(match: re.Match[bytes]) -> bytes:
            like_a_row = (
                self.separator != " " and 1 < self.width == match[0].count(self.separator.encode()) + 1
            )
            if match[1] or like_a_row:
                return match[0]
            self.comments += 1
            self.first_comment = self.first_comment or match[0].decode().strip()
            return b""

        if not re.search(rb"\n%s\n" % COMMENT, b"\n" + data):
            return data
        return re.sub(rb'(?m)(%s")|^%s$' % (_quoted_cell(self.separator), COMMENT), blank, data)

    def _rows(self, data: bytes) -> tuple[pa.Table, pd.Index]:
        """The rows and their line numbers. Arrow takes rows of one width, so others are filled up and parsed apart."""
        odd: list[csv.InvalidRow] = []
        try:
            table = _parse(data, self.separator, self.width, odd)
            rows = len(table) + len(odd)
            count = data.count(b"\n") if b'"' in data else rows
            if rows < count:
                self._check_quotes(data)
            self.widest = max(self.widest, self.width, *(row.actual_columns for row in odd))
            limits.check_shape(self.file.name, self.line + count - 1, self.widest)
            if odd:
                filled = "".join(
                    f"{row.text}{self.separator * (self.widest - row.actual_columns)}\n" for row in odd
                )
                parts = [table, _parse(filled.encode(), self.separator, self.widest, [])]
                places = [row.number - 1 for row in odd]
                order = np.argsort(np.append(np.delete(np.arange(rows), places), places))
                table = pa.concat_tables(parts, promote_options="default").take(order)
        except pa.ArrowInvalid as error:
            self._check_quotes(data)
            raise InputError(f"{self.file.name} is not delimited text: {error}.") from None
        lines: pd.Index = pd.RangeIndex(self.line, self.line + rows)
        if rows < count:
            breaks = sum(pc.count_substring(cells, "\n").fill_null(0).to_numpy() for cells in table.columns)
            lines = lines + np.cumsum(breaks) - breaks
        self.line += count
        return table, lines

    def _check_quotes(self, data: bytes) -> None:
        """A quoted cell may span lines, but a stray quote would swallow rows."""
        closed = rb'(" *(?![^\n%s]))?' % re.escape(self.separator.encode())
        for cell in re.finditer(_quoted_cell(self.separator) + closed, data):
            if cell[1] is None and b"\n" in cell[0]:
                line = self.line + data.count(b"\n", 0, cell.start())
                raise self.file.error(line, "a quotation mark is not closed where its cell ends.")


def _unpadded(data: bytes, separator: str) -> bytes:
    """Without the spaces that align columns, or that would hide an opening quote from the parser."""
    if separator == " ":
        data, padding, kept = data.lstrip(b" \t").replace(b"\t", b" "), rb"(?m:^ +| +$)|( ) *", rb"\1\2"
        # Where no cell is quoted, plain replacement does the job, and many times faster than the pattern.
        while (needed := any(blanks in data for blanks in (b"  ", b" \n", b"\n "))) and b'"' not in data:
            data = data.replace(b"  ", b" ").replace(b" \n", b"\n").replace(b"\n ", b"\n")
    else:
        padding, kept = rb'(?<![^\n%s]) +(?=")' % re.escape(separator.encode()), rb"\1"
        needed = b'"' in data and b' "' in data
    return re.sub(rb'(%s")|%s' % (_quoted_cell(separator), padding), kept, data) if needed else data


def _parse(data: bytes, separator: str, width: int, odd: list[csv.InvalidRow]) -> pa.Table:
    """The rows of this width. The others are added to `odd`."""

    def set_aside(row: csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    names = [str(position) for position in range(width)]
    return csv.read_csv(
        pa.py_buffer(data),
        # With threads, Arrow does not number the rows that it sets aside.
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())),
    )

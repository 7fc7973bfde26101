"""Recognize a file's format and hand it to its reader, which is imported only then."""

import os
import re
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from tiecast.config.inputs import ReadingOptions
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.delimited import read_delimited
from tiecast.io.encoding import as_utf8
from tiecast.io.files import ZIP_MARK, file_bytes
from tiecast.io.frames import frame_table, read_parquet
from tiecast.io.table import Table
from tiecast.io.vocabulary import EDGES, Shape

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

OLD_EXCEL_MARK = b"\xd0\xcf\x11\xe0"
GRAPH_XML = re.compile(rb"\s*<(?:[?!].*<)?(?:graphml|gexf)\b", re.DOTALL)
GML = re.compile(rb"(?m)^\s*graph\s*\[")
PAJEK = re.compile(rb"(?im)^\s*\*vertices\s+\d")
UNSUPPORTED = re.compile(
    rb"\x80[\x02-\x05]|\x93NUMPY|RD[XA]\d\n|X\n\0\0|\x89HDF|\x89PNG|%PDF-|ARROW1|SQLite format|.{257}ustar"
    rb'|\s*[\[{][\s\[{]*"[^"\n]*"\s*:|\s*\[\s*\[|\s*<(?i:\?xml|!doctype|html)',
    re.DOTALL,
)
SUPPORTED = "delimited text, xlsx, Parquet, GraphML, GML, GEXF, Pajek and .mat"


def load_table(source: Source, shape: Shape, options: ReadingOptions, notes: list[str]) -> Table:
    """Every row of the source as text, titles and header included."""
    if isinstance(source, pd.DataFrame):
        return frame_table(f"The DataFrame of {(*shape.usual_names, 'rows')[0]}", source, notes)
    if shape is not EDGES:
        options = options.model_copy(update={"sheet": None, "separator": None})
    path = Path(source).expanduser()
    data = file_bytes(path, shape, options.sheet, notes)
    try:
        table = _read_structured(path.name, data, shape, options, notes)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # These parsers fail on damaged files in too many ways to list.
        raise InputError(f"{path.name} is damaged or not in a form that is read: {error}") from error
    if table is not None:
        return table
    data = as_utf8(path.name, data, options.encoding, notes)
    return read_delimited(path.name, data, shape, options.separator, notes)


def _read_structured(
    name: str, data: bytes, shape: Shape, options: ReadingOptions, notes: list[str]
) -> Table | None:
    """The table of any format but delimited text. Content decides, since suffixes are often wrong."""
    start = data[:8192].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if data.startswith(b"PAR1\x15"):
        return read_parquet(name, data, notes)
    if data.startswith((ZIP_MARK, OLD_EXCEL_MARK)):
        from tiecast.io.workbook import read_workbook

        return read_workbook(name, data, shape, options.sheet, notes)
    if data.startswith(b"MATLAB ") and data[126:128] in (b"IM", b"MI"):
        from tiecast.io.matrices import read_mat

        return read_mat(name, data, notes)
    if GRAPH_XML.match(start) or GML.search(start) or PAJEK.search(start):
        advice = "Larger networks can be given as delimited text or Parquet."
        limits.check_limit(name, len(data), limits.MOST_GRAPH_FILE_BYTES, "bytes in a graph format", advice)
        return _read_graph(name, data, start, options.encoding, notes)
    if UNSUPPORTED.match(data[:8192]):
        raise InputError(f"{name} is in a format that is not read. The formats are {SUPPORTED}.")
    return None


def _read_graph(name: str, data: bytes, start: bytes, encoding: str | None, notes: list[str]) -> Table:
    from tiecast.io.graphs import read_gml, read_graph_xml
    from tiecast.io.pajek import read_pajek

    if GRAPH_XML.match(start):
        return read_graph_xml(name, data, notes)
    read = read_pajek if PAJEK.search(start) else read_gml
    return read(name, as_utf8(name, data, encoding, notes).decode(), notes)

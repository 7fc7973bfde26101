"""Read one sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile

import pandas as pd
from python_calamine import CalamineWorkbook

from tiecast.io import limits
from tiecast.io.dialect import TITLE_ROWS
from tiecast.io.files import ZIP_MARK, choose_part
from tiecast.io.frames import as_text
from tiecast.io.table import Table, text_cells
from tiecast.io.vocabulary import Shape, key_of
from tiecast.io.wording import quoted

LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(name: str, data: bytes, shape: Shape, wanted: str | None, notes: list[str]) -> Table:
    if data.startswith(ZIP_MARK):
        _check_extent(name, data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {title: book.get_sheet_by_name(title) for title in book.sheet_names}
    filled = [title for title, sheet in sheets.items() if sheet.height]
    likely = [
        title
        for title in filled
        if key_of(title) in shape.usual_names
        or any(shape.is_named_by(list(map(str, row))) for row in sheets[title].to_python(nrows=TITLE_ROWS))
    ]
    tables = [title for title in filled if sheets[title].width >= len(shape.required)]
    title = choose_part(name, filled if wanted else likely or tables or filled, shape, wanted)
    if len(filled) > 1:
        notes.append(f"{name}: read the sheet {quoted(title)}, one of {len(filled)}.")
    rows = pd.DataFrame(sheets[title].to_python(skip_empty_area=False), dtype=object)
    columns = [as_text(column.where(column != "")) for _, column in rows.items()]
    return Table(name, text_cells(columns, 1), notes, unit="row")


def _check_extent(name: str, data: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far from the rest would exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.namelist():
            if member.startswith("xl/worksheets/") and member.endswith(".xml"):
                with archive.open(member) as sheet:
                    last = LAST_CELL.search(sheet.read(4096))
                if last:
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
                    limits.check_limit(name, int(last[2]) * width, limits.MOST_ROWS, "cells on a sheet")

"""Times as seconds since 1970 in UTC, or as plain periods."""

from datetime import timedelta
from typing import Literal

import numpy as np
import pandas as pd

from tiecast.io.dates import ADVICE, EPOCH, parse_dates, to_seconds
from tiecast.io.numbers import parse_numbers
from tiecast.io.table import Table
from tiecast.io.vocabulary import MISSING, NUMBER, words_of

Clock = Literal["seconds", "periods"]

UNITS = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
FIRST_LIKELY, LAST_LIKELY = 1e8, 1e11  # In seconds: from 1973. A thousand times wide, so the units tile.
FIRST_POSSIBLE = -6e10
SPREADSHEET_EPOCH_DAY, SPREADSHEET_LAST_DAY = 25_569, 60_000


def parse_times(
    table: Table, at: int, time_format: str | None, decimal: str | None
) -> tuple[np.ndarray, Clock]:
    """The times in column `at`, NaN where a cell is empty."""
    cells = table.cells[at]
    sample = [cell for cell in table.sample[at] if cell not in MISSING] or cells[~cells.isin(MISSING)][
        :9
    ].tolist()
    patterned = "%" in (time_format or "")
    if patterned or 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in sample) < len(sample):
        return parse_dates(table, cells, time_format), "seconds"
    if time_format is None:
        for digits, pattern in ((8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
            compact = all(len(cell) == digits and cell.startswith(("19", "20")) for cell in sample)
            if sample and compact and to_seconds(pd.Series(sample), pattern).notna().all():
                return parse_dates(table, cells, pattern), "seconds"
    return _from_numbers(table, at, parse_numbers(table, cells, decimal, ADVICE), time_format)


def shown_time(time: float, clock: Clock) -> str | int | float:
    if clock == "seconds":
        return (EPOCH + timedelta(seconds=time)).isoformat()
    return int(time) if time.is_integer() else time


def _from_numbers(table: Table, at: int, numbers: np.ndarray, unit: str | None) -> tuple[np.ndarray, Clock]:
    known = numbers[~np.isnan(numbers)]
    if unit == "periods" or not len(known):
        return numbers, "periods"
    told = unit in (*UNITS, "spreadsheet")
    if not told:
        typical = float(np.median(known))
        unit = next(
            (name for name, size in UNITS.items() if FIRST_LIKELY <= typical / size < LAST_LIKELY), None
        )
    if unit is None and known.min() >= SPREADSHEET_EPOCH_DAY and known.max() <= SPREADSHEET_LAST_DAY:
        if not table.header or "date" not in words_of(table.header[at]):
            cause = "could be a spreadsheet's date. Give --time-format spreadsheet or --time-format periods."
            raise table.error_at_first(table.cells[at][~np.isnan(numbers)], cause)
        unit = "spreadsheet"
    if unit is None:
        table.note("the times are taken as plain periods, not dates.")
        return numbers, "periods"
    if unit == "spreadsheet":
        table.note("the times are taken as a spreadsheet's day numbers.")
        seconds = np.round((numbers - SPREADSHEET_EPOCH_DAY) * 86_400)
    else:
        table.note(f"the times are taken as {unit} since 1970.")
        seconds = numbers / UNITS[unit]
    stray = (seconds >= LAST_LIKELY) | (seconds < FIRST_POSSIBLE)
    if unit != "seconds" and not told:
        stray |= (seconds > 0) & (seconds < FIRST_LIKELY / 20)
    if stray.any():
        cause = f"is far from the other times, read as {unit}. Use one unit, or give --time-format periods."
        raise table.error_at_first(table.cells[at][stray], cause)
    return seconds, "seconds"

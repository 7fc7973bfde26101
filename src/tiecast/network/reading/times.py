"""Times as seconds since 1970 in UTC, or as plain periods."""

import warnings
from datetime import UTC, datetime, timedelta
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from tiecast.network.reading.numbers import parse_numbers
from tiecast.network.reading.table import Table
from tiecast.network.reading.vocabulary import MISSING, MONTH, NUMBER, words_of

Clock = Literal["seconds", "periods"]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
UNITS = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
FIRST_LIKELY, LAST_LIKELY = 1e8, 1e11  # In seconds: from 1973. A thousand times wide, so the units tile.
FIRST_POSSIBLE = -6e10
SPREADSHEET_EPOCH_DAY, SPREADSHEET_LAST_DAY = 25_569, 60_000
YEAR_LAST = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b,?"
ADVICE = "Correct it, give --time-format a pattern such as %d.%m.%Y, or skip the column in --columns."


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
        return _from_dates(table, cells, time_format), "seconds"
    if time_format is None:
        for digits, pattern in ((8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
            compact = all(len(cell) == digits and cell.startswith(("19", "20")) for cell in sample)
            if sample and compact and _parsed(pd.Series(sample), pattern).notna().all():
                return _from_dates(table, cells, pattern), "seconds"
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


def _from_dates(table: Table, cells: pd.Series, time_format: str | None) -> np.ndarray:
    patterned = time_format is not None and "%" in time_format
    for zone in () if patterned else (None, "UTC"):
        try:
            instants = pa.array(cells).cast(pa.timestamp("us", zone))
            return np.asarray(instants.cast(pa.int64())) / 1e6
        except pa.ArrowInvalid:
            continue
    distinct = cells[~cells.isin(MISSING)].drop_duplicates()
    if time_format is not None and patterned:
        try:
            seconds = _parsed(distinct, time_format)
        except ValueError as error:
            raise table.error(
                cells.index[0], f"--time-format {time_format} is no pattern: {error}."
            ) from None
    else:
        seconds = _in_any_spelling(_year_first(table, distinct, time_format))
    if seconds.isna().any():
        raise table.error_at_first(distinct[seconds.isna()], f"is not a time that can be read. {ADVICE}")
    return np.append(seconds, np.nan)[pd.Index(distinct).get_indexer(cells)]


def _year_first(table: Table, dates: pd.Series, order: str | None) -> pd.Series:
    """Rewrite 31/01/24 and the like as 2024-01-31, in the one order that the whole column allows."""
    dates = dates.str.replace(r"^(\d{4})[年/.] ?(\d\d?)[月/.] ?(\d\d?)[日.]?", r"\1-\2-\3", regex=True)
    local = dates[dates.str.match(YEAR_LAST)]
    if local.empty:
        return dates
    first, second, year = (local.str.replace(YEAR_LAST + ".*", rf"\{part}", regex=True) for part in (1, 2, 3))
    short = year.str.len() == 2
    if order not in ("day-first", "month-first"):
        options = "Give --time-format day-first or --time-format month-first."
        if (dashed := short & local.str.match(r"\d\d-")).any():
            raise table.error_at_first(
                local[dashed], f"could start with a year. {options[:-1]}, or %y-%m-%d."
            )
        day_first, month_first = ((part.astype(int) > 12).sum() for part in (first, second))
        differs = first.astype(int) != second.astype(int)
        if not day_first and not month_first and differs.any():
            raise table.error_at_first(local[differs], f"could be day-first or month-first. {options}")
        order = "day-first" if day_first >= month_first else "month-first"
        table.note(f"the dates are {order}.")
    day, month = (first, second) if order == "day-first" else (second, first)
    year = year.mask(short, (year < "69").map({True: "20", False: "19"}).astype("str") + year)
    rest = local.str.replace(YEAR_LAST, "", regex=True)
    if (impossible := month.astype(int) > 12).any():
        raise table.error_at_first(local[impossible], f"is not a {order} date. Check it, and --time-format.")
    dates[local.index] = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + rest
    return dates


def _in_any_spelling(dates: pd.Series) -> pd.Series:
    # Given a bare clock time or month, the parser would fill in today's date.
    dates = dates.where(dates.str.contains(rf"^\d{{4}}-\d|{MONTH}.*\d{{4}}|^\d\d?-{MONTH}-\d\d"))
    dates = dates.mask(dates.str.match(r"\d{4}-(1[3-9]|[2-9]\d)"))  # It would swap the day and the month.
    seconds = _parsed(dates, "ISO8601")
    with warnings.catch_warnings(action="ignore"):
        for guess in (True, False):
            if (left := dates[seconds.isna() & dates.notna()]).size:
                pattern = guess_datetime_format(left.iloc[0]) if guess else None
                seconds[left.index] = _parsed(left, pattern or "mixed")
    return seconds


def _parsed(dates: pd.Series, pattern: str) -> pd.Series:
    instants = pd.to_datetime(dates, format=pattern, utc=True, errors="coerce").dt.as_unit("us")
    return (instants - EPOCH) / pd.Timedelta(seconds=1)

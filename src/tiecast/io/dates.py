"""Dates as people and programs spell them."""

import warnings
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from tiecast.io.table import Table
from tiecast.io.vocabulary import MISSING, MONTH
from tiecast.network.ids import rows_of

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
YEAR_LAST = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b,?"
ADVICE = "Correct it, give --time-format a pattern such as %d.%m.%Y, or skip the column in --columns."
BLOCK_ROWS = 1000


def parse_dates(table: Table, cells: pd.Series, time_format: str | None) -> np.ndarray:
    """Seconds since 1970, NaN where a cell is empty. Times without a zone are in UTC."""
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
            seconds = to_seconds(distinct, time_format)
        except ValueError as error:
            raise table.error(
                cells.index[0], f"--time-format {time_format} is no pattern: {error}."
            ) from None
    else:
        seconds = _in_any_spelling(_year_first(table, distinct, time_format))
    if seconds.isna().any():
        raise table.error_at_first(distinct[seconds.isna()], f"is not a time that can be read. {ADVICE}")
    return np.append(seconds, np.nan)[rows_of(cells, distinct)]


def _year_first(table: Table, dates: pd.Series, order: str | None) -> pd.Series:
    """Rewrite 31/01/24 and the like as 2024-01-31, in the one order that the whole column allows."""
    dates = dates.str.replace(r"^(\d{4})[年/.] ?(\d\d?)[月/.] ?(\d\d?)[日.]?", r"\1-\2-\3", regex=True)
    local = dates[dates.str.match(YEAR_LAST)]
    if local.empty:
        return dates
    days = local.str.replace(rf"({YEAR_LAST}).*", r"\1", regex=True)
    distinct = days.drop_duplicates()
    rewritten = _iso_days(table, distinct, order).take(rows_of(days, distinct)).set_axis(local.index)
    return dates.mask(dates.index.isin(local.index), rewritten + local.str.replace(YEAR_LAST, "", regex=True))


def _iso_days(table: Table, local: pd.Series, order: str | None) -> pd.Series:
    first, second, year = (local.str.replace(YEAR_LAST, rf"\{part}", regex=True) for part in (1, 2, 3))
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
    if (impossible := month.astype(int) > 12).any():
        raise table.error_at_first(local[impossible], f"is not a {order} date. Check it, and --time-format.")
    return year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)


def _in_any_spelling(dates: pd.Series) -> pd.Series:
    # Given a bare clock time or month, the parser would fill in today's date.
    dates = dates.where(dates.str.contains(rf"^\d{{4}}-\d|{MONTH}.*\d{{4}}|^\d\d?-{MONTH}-\d\d"))
    dates = dates.mask(dates.str.match(r"\d{4}-(1[3-9]|[2-9]\d)"))  # It would swap the day and the month.
    # It would also read JavaScript's GMT+0200 as two hours behind.
    dates = dates.str.replace(r" ?(?:GMT|UTC)([-+][\d:]+)( \(.*\))?$", r" \1", regex=True)
    seconds = to_seconds(dates, "ISO8601")
    with warnings.catch_warnings(action="ignore"):
        guesses = (guess_datetime_format(date) for date in dates[seconds.isna()].dropna().iloc[:20])
        for pattern in [*dict.fromkeys(filter(None, guesses)), "%Y-%m-%d %I:%M %p", "%Y-%m-%d %I:%M:%S %p"]:
            if (left := dates[seconds.isna()].dropna()).size:
                seconds = seconds.fillna(to_seconds(left, pattern))
        # Parsing each cell on its own is slow, so it stops at the first that fails.
        left = dates[seconds.isna()]
        for start in range(0, len(left), BLOCK_ROWS):
            block = to_seconds(left.iloc[start : start + BLOCK_ROWS], "mixed")
            seconds[block.index] = block
            if block.isna().any():
                break
    return seconds


def to_seconds(dates: pd.Series, pattern: str) -> pd.Series:
    instants = pd.to_datetime(dates, format=pattern, utc=True, errors="coerce").dt.as_unit("us")
    return (instants - EPOCH) / pd.Timedelta(seconds=1)

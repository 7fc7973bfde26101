"""Times as people and programs write them, and as a Network holds them: seconds since 1970 in UTC, or periods."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from tiecast.errors import InputError

Clock = Literal["seconds", "periods"]
Refusal = Callable[[pd.Series, str], Exception]
"""Makes the error about the first of some cells, given the cause."""

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LAST_DATE = (datetime(9999, 12, 31, 23, tzinfo=UTC) - EPOCH).total_seconds()
PER_SECOND = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
SPREADSHEET_EPOCH_DAY = 25_569
ORDERS = ("day-first", "month-first")
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? "
YEAR_LAST = rf"^(?:{WEEKDAY})?" r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b,?"
BLOCK_ROWS = 1000


def shown_time(time: float, clock: Clock) -> str | int | float:
    if clock == "seconds" and time < LAST_DATE:
        return (EPOCH + timedelta(seconds=float(time))).isoformat()
    return int(time) if float(time).is_integer() and abs(time) < 2**63 else float(time)


def on_clock(values: Any, clock: Clock, time_format: str | None, span: tuple[float, float]) -> np.ndarray:
    """See `Network.time_of`. `span` is the network's first and last time."""
    given = pd.Series(values).reset_index(drop=True)
    if given.dtype.kind == "m":
        return given.dt.total_seconds().to_numpy()
    texts = given.astype("str").str.strip().replace("", None) if given.dtype.kind not in "iuf" else None
    numbers = np.array(given if texts is None else pd.to_numeric(texts, errors="coerce"), dtype=float)
    times = numbers.copy()
    if time_format not in (None, "seconds", "periods", *ORDERS):
        written = from_numbers(numbers, str(time_format))
        own, other = (np.abs(each - np.clip(each, *span)) for each in (written, numbers))
        times = np.where(own <= other, written, numbers)
    if texts is not None and (dates := texts[np.isnan(numbers)].dropna()).size:
        if clock != "seconds":
            raise _refusal(dates, "is no number, but the network's times are plain periods, not dates.")
        iso = dates.str.match(r"\d{4}-\d\d-\d\d").all() and "%Y-%d" not in (time_format or "")
        times[dates.index], _ = parse_dates(dates, None if iso else time_format, _refusal)
    return times


def _refusal(cells: pd.Series, cause: str) -> InputError:
    return InputError(f"{cells.iloc[0]!r} {cause}")


def from_numbers(numbers: np.ndarray, time_format: str) -> np.ndarray:
    """Seconds since 1970, from a count of some unit, a spreadsheet's day numbers or the digits of a pattern."""
    if time_format == "spreadsheet":
        return np.round((numbers - SPREADSHEET_EPOCH_DAY) * 86_400)
    if time_format in PER_SECOND:
        return numbers / PER_SECOND[time_format]
    return to_seconds(pd.Series(numbers).map("{:.0f}".format), time_format).to_numpy()


def parse_dates(cells: pd.Series, time_format: str | None, refuse: Refusal) -> tuple[np.ndarray, str | None]:
    """Seconds since 1970, NaN where a cell is, and the pattern or order of day and month that was used."""
    for zone in () if "%" in (time_format or "") else (None, "UTC"):
        # Arrow reads ISO 8601 many times faster than pandas, if all dates have an offset or none has.
        with suppress(pa.ArrowInvalid):
            texts, instant = pa.array(cells), pa.timestamp("us", zone)
            texts[:BLOCK_ROWS].cast(instant)  # Failing on a whole column would be slow.
            return texts.cast(instant).cast(pa.int64()).to_numpy(zero_copy_only=False) / 1e6, None
    codes, distinct = pd.factorize(cells)
    _, first = np.unique(codes, return_index=True)
    dates = pd.Series(distinct, dtype="str")

    def refuse_at(faulty: pd.Series, cause: str) -> Exception:
        return refuse(cells.iloc[first[len(first) - len(dates) :][faulty.index[faulty]]], cause)

    zones = dates.str.replace(r"(?i) ?(UTC|GMT|Z|[AP]M)\b", "", regex=True).str.contains(
        r":\d\d ?[A-Z]{2,5}\b"
    )
    if zones.any():
        cause = "names its time zone by letters, which are ambiguous. Write numeric offsets, such as -08:00."
        raise refuse_at(zones, cause)
    if time_format and "%" in time_format:
        try:
            seconds = to_seconds(dates, time_format)
        except ValueError as error:
            raise InputError(f"--time-format {time_format} is no pattern: {error}.") from None
    else:
        rewritten, time_format = _year_first(dates, time_format, refuse_at)
        seconds = _in_any_spelling(rewritten)
    if seconds.isna().any():
        cause = (
            "is not a time that can be read. Correct it, or give --time-format a pattern such as %d.%m.%Y."
        )
        raise refuse_at(seconds.isna(), cause)
    return np.append(seconds, np.nan)[codes], time_format


def to_seconds(dates: pd.Series, pattern: str) -> pd.Series:
    instants = pd.to_datetime(dates, format=pattern, utc=True, errors="coerce", cache=False)
    return (instants.dt.as_unit("us") - EPOCH) / pd.Timedelta(seconds=1)


def _year_first(dates: pd.Series, order: str | None, refuse: Refusal) -> tuple[pd.Series, str | None]:
    """Rewrite 31/01/24 and the like as 2024-01-31, in the one order that the whole column allows."""
    dates = dates.str.replace(r"^(\d{4})[年/.] ?(\d\d?)[月/.] ?(\d\d?)[日.]?", r"\1-\2-\3", regex=True)
    local = dates[dates.str.match(YEAR_LAST)]
    if local.empty:
        return dates, None
    first, second, year = (local.str.replace(YEAR_LAST + ".*", rf"\{part}", regex=True) for part in (1, 2, 3))
    short, one, other = year.str.len() == 2, *(part.astype("int8[pyarrow]") for part in (first, second))
    if order not in ORDERS:
        options = "Give --time-format day-first or --time-format month-first"
        if (dashed := short & local.str.match(r"\d\d-")).any():
            raise refuse(dashed, f"could start with a year. {options}, or %y-%m-%d.")
        if max(one.max(), other.max()) <= 12 and (one != other).any():
            raise refuse(one != other, f"could be day-first or month-first. {options}.")
        order = ORDERS[int((one > 12).sum() < (other > 12).sum())]
    day, month = (first, second) if order == "day-first" else (second, first)
    if (impossible := (other if order == "day-first" else one) > 12).any():
        raise refuse(impossible, f"is not a {order} date. Check it, and --time-format.")
    year = year.mask(short, ("19" + year).mask(year < "69", "20" + year))
    days = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
    return dates.mask(
        dates.index.isin(local.index), days + local.str.replace(YEAR_LAST, "", regex=True)
    ), order


def _in_any_spelling(dates: pd.Series) -> pd.Series:
    # Given a bare clock time or month, pandas would fill in today's date.
    dates = dates.where(dates.str.contains(rf"^\d{{4}}-\d|{MONTH}.*\d{{4}}|^\d\d?-{MONTH}-\d\d"))
    seconds = to_seconds(dates, "ISO8601")
    left = dates[seconds.isna()]
    left = left.mask(left.str.match(r"\d{4}-(1[3-9]|[2-9]\d)"))  # It would swap the day and the month.
    # It would also read JavaScript's GMT+0200 as two hours behind.
    left = left.str.replace(r" ?(?:GMT|UTC| )([-+][\d:]+)( \(.*\))?$", r" \1", regex=True).dropna()
    with warnings.catch_warnings(action="ignore"):
        guesses = dict.fromkeys(filter(None, map(guess_datetime_format, left.iloc[:20])))
        for pattern in [*guesses, "%Y-%m-%d %I:%M %p", "%Y-%m-%d %I:%M:%S %p"]:
            if left.size:
                seconds = seconds.fillna(found := to_seconds(left, pattern))
                left = left[found.isna()]
        # Parsing each cell on its own is slow, so it stops at the first that fails.
        for start in range(0, len(left), BLOCK_ROWS):
            block = to_seconds(left.iloc[start : start + BLOCK_ROWS], "mixed")
            seconds[block.index] = block
            if block.isna().any():
                break
    return seconds

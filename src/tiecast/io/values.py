"""What a column's text means: numbers as any locale writes them, times, categories, and missing answers."""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tiecast.errors import InputError
from tiecast.io.table import BLOCK_ROWS, Table, counted, examples, quoted
from tiecast.io.text_columns import LIST_MARK, plain
from tiecast.io.vocabulary import DATE, FIGURES, MISSING, NO_NUMBER, NUMBER, OPEN_ENDS, YES_NO, words_of
from tiecast.network.clock import (
    ORDERS,
    PER_SECOND,
    SPREADSHEET_EPOCH_DAY,
    from_numbers,
    parse_dates,
    to_seconds,
)
from tiecast.runtime.arrays import blocks

SPELLINGS = {
    "point": r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?",
    "comma": r"[-+]?(\d+,?\d*|,\d+)([eE][-+]?\d+)?|[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?",
}
FIRST_LIKELY, LAST_LIKELY = 1e8, 1e11  # In seconds: from 1973. A thousand times wide, so the units tile.
FIRST_POSSIBLE = -6e10
UNNAMED_TIMES = (3e8, 4e9)
SPREADSHEET_LAST_DAY = 60_000
COMPACT_DATES = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
MOST_COMPARED = 100_000


def parse_numbers(table: Table, cells: pd.Series, advice: str, codes: bool = True) -> np.ndarray:
    """Finite floats, NaN where there is no answer. `advice` ends the message about a cell that is no number."""
    no_answers = NO_NUMBER | table.missing if codes else NO_NUMBER
    numbers = None if table.options.decimal == "comma" else _cast(cells, no_answers)
    if numbers is None:
        missing = cells.isin(no_answers)
        numbers = _cast(_respelled(table, cells.mask(missing, "0"), advice).mask(missing, ""), {""})
    assert numbers is not None
    if np.isinf(numbers).any():
        raise table.error_at_first(cells[np.isinf(numbers)], f"is not a finite number. {advice}")
    return numbers


def parse_weights(table: Table, cells: pd.Series, advice: str) -> np.ndarray:
    """Numbers, where TRUE, yes or x is 1."""
    if any(cell.lower() in YES_NO for cell in cells.iloc[:500].unique()):
        cells = cells.str.lower().map(YES_NO).astype("str").mask(cells.isin(table.missing)).fillna(cells)
    return parse_numbers(table, cells, advice)


@lru_cache(maxsize=4096)
def number_in(cell: str) -> float | None:
    """For a look at a few cells. Yes is 1 and no is 0."""
    cell = YES_NO.get(cell.lower(), cell)
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


def is_indicator(values: set[str]) -> bool:
    """Whether these answers say yes and no, in numbers or in words."""
    return set(map(number_in, values - NO_NUMBER)) == {0, 1}


def holds_figures(table: Table, at: int) -> bool:
    values = table.values(at)
    return 2 * sum(bool(NUMBER.fullmatch(value) or FIGURES.fullmatch(value)) for value in values) >= len(
        values
    )


def _cast(cells: pd.Series, no_answers: Collection[str]) -> np.ndarray | None:
    """None if a cell is not a plainly written number."""
    numbers = np.empty(len(cells))
    for rows in blocks(len(cells), BLOCK_ROWS):
        texts = pa.array(cells.array[rows])
        if pc.any(missing := pc.is_in(texts, pa.array(no_answers, texts.type))).as_py():
            texts = pc.if_else(missing, None, texts)
        try:
            numbers[rows] = texts.cast(pa.float64())
        except pa.ArrowInvalid:
            return None
    return numbers


def _respelled(table: Table, cells: pd.Series, advice: str) -> pd.Series:
    decimal = table.options.decimal
    text = cells if cells.str.isascii().all() else cells.str.normalize("NFKC").str.replace("−", "-")
    for _ in range(2):  # One match ends where the next would begin.
        text = text.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)
    fits = {mark: text.str.fullmatch(SPELLINGS[mark]) for mark in ([decimal] if decimal else SPELLINGS)}
    mark = max(fits, key=lambda mark: fits[mark].sum())
    if not fits[mark].all():
        raise table.error_at_first(cells[~fits[mark]], f"is not a number like the others. {advice}")
    commas = text.str.contains(",", regex=False)
    if not decimal and commas.any() and all(fit.all() for fit in fits.values()):
        cause = "could have a decimal comma or a thousands comma. Give --decimal comma or --decimal point."
        raise table.error_at_first(cells[commas], cause)
    text = text.str.replace(",", "") if mark == "point" else text.str.replace(".", "").str.replace(",", ".")
    return text.str.removeprefix("+")


def answers(table: Table, cells: pd.Series) -> pd.Series:
    """Missing where there is no answer. Among codes of two letters, `NA` is Namibia."""
    missing = cells.isin(table.missing)
    if not missing.any():
        return cells
    if (
        table.options.missing is None
        and not missing.all()
        and cells[~missing].str.fullmatch("[A-Z]{2}").all()
    ):
        missing &= cells != "NA"
    return cells.mask(missing)


def attribute(table: Table, at: int, is_category: bool) -> pd.Series:
    """Numbers if every answer is one, or else text. Codes such as `01234` stay text."""
    cells, values = table.text(at), table.values(at) - NO_NUMBER
    if (
        values
        and all(any(map(str.isdigit, value)) for value in values)
        and not cells.str.match(r"0\d|\d{16}").any()
    ):
        with suppress(InputError):
            numbers = pd.Series(parse_numbers(table, cells, ""), index=cells.index)
            return cells.mask(numbers.isna()).str.removesuffix(".0") if is_category else numbers
    return answers(table, cells).str.replace(LIST_MARK, "; ")


def note_missing(table: Table, columns: dict[str, pd.Series]) -> None:
    counts = {name: count for name, column in columns.items() if (count := int(column.isna().sum()))}
    if counts:
        table.note(f"{counted(sum(counts.values()), 'answer')} missing in {examples(counts, 8)}.")


def holds_times(table: Table, at: int, unnamed: bool) -> bool:
    values, words = table.values(at), set(words_of(table.heading(at)))
    if not values or words & {"birth", "birthday", "born", "dob", "end"}:
        return False
    if all(map(DATE.match, values)):
        return True
    if not (unnamed or words & {"time", "at", "on", "start"}) or not all(map(NUMBER.fullmatch, values)):
        return False
    numbers, (earliest, latest) = [float(value.replace(",", ".")) for value in values], UNNAMED_TIMES
    return any(earliest <= min(numbers) / unit and max(numbers) / unit <= latest for unit in (1, 1000))


def may_be_spreadsheet_days(numbers: np.ndarray) -> bool:
    return bool(numbers.min() >= SPREADSHEET_EPOCH_DAY and numbers.max() <= SPREADSHEET_LAST_DAY)


def parse_times(table: Table, at: int, like: str | None = None) -> tuple[np.ndarray, str]:
    """The times in a column, NaN where there is none, and how they were written; "periods" are no dates.

    `like` is how the starts were written, if these are their ends.
    """
    cells, sample = table.text(at), table.values(at) - OPEN_ENDS
    written = table.options.time_format or (like if like != "dates" else None)
    if like:  # A tie without an end.
        cells = cells.mask(cells.isin(OPEN_ENDS | table.missing), "")
    numeric = 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in sample) >= len(sample)
    if table.heading(at) in table.durations:
        written = "seconds"
    for digits, pattern in COMPACT_DATES.items() if numeric and sample and written in (None, "dates") else ():
        compact = all(len(cell) == digits and cell.startswith(("19", "20")) for cell in sample)
        if compact and to_seconds(pd.Series(list(sample)), pattern).notna().all():
            written = pattern
    if not numeric or "%" in (written or ""):
        dates = cells.mask(undated) if (undated := cells.isin(MISSING)).any() else cells
        seconds, written = parse_dates(dates, written, table.error_at_first)
        return seconds, written or "dates"
    numbers = parse_numbers(table, cells, "Correct it, or give --time-format a pattern.", codes=False)
    guessed = written in (None, "dates", *ORDERS)
    unit = _unit_of(table, at, numbers) if guessed else str(written)
    if unit == "periods":
        return numbers, unit
    seconds = numbers if unit == "seconds" else from_numbers(numbers, unit)
    stray = ((seconds >= LAST_LIKELY) & (not like)) | (seconds < FIRST_POSSIBLE)
    if unit != "seconds" and guessed:
        stray |= (seconds > 0) & (seconds < FIRST_LIKELY / 20)
    if stray.any():
        cause = f"is far from the other times, read as {unit}. Use one unit, or give --time-format periods."
        raise table.error_at_first(cells[stray], cause)
    return seconds, unit


def _unit_of(table: Table, at: int, numbers: np.ndarray) -> str:
    numbers = numbers[~gaps] if (gaps := np.isnan(numbers)).any() else numbers
    typical = float(np.median(numbers[:: len(numbers) // 100_000 + 1] / 2)) * 2 if len(numbers) else 0
    for unit, size in PER_SECOND.items():
        if FIRST_LIKELY <= typical / size < LAST_LIKELY:
            table.note(f"the times are taken as {unit} since 1970.")
            return unit
    if not len(numbers) or not may_be_spreadsheet_days(numbers):
        table.note("the times are taken as plain periods, not dates.")
        return "periods"
    if "date" not in words_of(table.heading(at)):
        cause = "could be a spreadsheet's date. Give --time-format spreadsheet or --time-format periods."
        raise table.error_at_first(table.cells[at][table.cells[at] != ""], cause)
    table.note("the times are taken as a spreadsheet's day numbers.")
    return "spreadsheet"


def one_spelling(table: Table, words: pd.Series) -> pd.Series:
    """Give each word its commonest spelling. For labels and other categories, which people type."""
    if _folded(plain(words.drop_duplicates().dropna())).is_unique:
        return words
    counts = {word: count for word, count in words.value_counts().items() if count}
    commonest_first = sorted(counts, key=lambda word: (-counts[word], len(word.encode()), word.swapcase()))
    spellings = pd.Index(commonest_first, dtype="str").to_series()
    usual = spellings.groupby(_folded(spellings)).transform("first")
    merged = (f"{quoted(rare)} as {quoted(common)}" for rare, common in usual[usual != spellings][:3].items())
    table.note(f"a word is the same in any letter case, so read {', '.join(merged)}.")
    return words.map(usual).astype(words.dtype)


def note_lookalikes(table: Table, distinct: pd.Series, what: str) -> None:
    """For ids, which machines often tell apart by case alone, and which therefore stay as they are."""
    if len(distinct) > MOST_COMPARED or ((folded := _folded(distinct)) == distinct).all():
        return
    if not folded.is_unique:
        twins = distinct[folded == folded[folded.duplicated()].iloc[0]]
        table.note(f"{what} that look alike are kept apart, such as {examples(twins)}.")


def _folded(words: pd.Series) -> pd.Series:
    if not words.str.isascii().all():
        words = words.str.normalize("NFKC")
    return words.str.lower().str.removesuffix(".")

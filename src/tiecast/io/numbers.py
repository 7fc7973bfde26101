"""Numbers as any locale writes them."""

import numpy as np
import pandas as pd
import pyarrow as pa

from tiecast.errors import InputError
from tiecast.io.table import Table
from tiecast.io.vocabulary import MISSING

PLAIN = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
SPELLINGS = {
    "point": rf"{PLAIN}|[-+]?[1-9]\d{{0,2}}(,\d{{3}})+(\.\d*)?",
    "comma": r"[-+]?(\d+,?\d*|,\d+)([eE][-+]?\d+)?|[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?",
}


def parse_numbers(table: Table, cells: pd.Series, decimal: str | None, advice: str) -> np.ndarray:
    """Finite floats, NaN where a cell is empty. `advice` ends the message about a cell that is no number."""
    numbers = None if decimal == "comma" else _cast(cells)
    if numbers is None:
        numbers = _cast(_respelled(table, cells, decimal, advice))
    assert numbers is not None
    if np.isinf(numbers).any():
        raise table.error_at_first(cells[np.isinf(numbers)], f"is not a finite number. {advice}")
    return numbers


def typed_attribute(table: Table, cells: pd.Series, decimal: str | None) -> pd.Series:
    """Numbers if every cell is one, or else text. Codes such as `01234` and `NA` (Namibia) stay text."""
    missing = cells.isin(MISSING)
    known = cells[~missing]
    if known.iloc[:100].str.contains(r"\p{Nd}").all() and not known.str.match(r"0\d|\d{16}").any():
        try:
            return pd.Series(parse_numbers(table, cells, decimal, ""), index=cells.index)
        except InputError:
            pass
    if known.str.fullmatch("[A-Z]{2}").all():
        missing &= cells != "NA"
    return cells.mask(missing)


def _cast(cells: pd.Series) -> np.ndarray | None:
    try:
        return np.asarray(pa.array(cells).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _respelled(table: Table, cells: pd.Series, decimal: str | None, advice: str) -> pd.Series:
    text = cells.mask(cells.isin(MISSING), "0")
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("−", "-")
    text = text.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True).str.replace(
        r"(\d)[ '’](\d{3})", r"\1\2", regex=True
    )
    fits = {mark: text.str.fullmatch(SPELLINGS[mark]) for mark in ([decimal] if decimal else SPELLINGS)}
    mark = max(fits, key=lambda mark: fits[mark].sum())
    if not fits[mark].all():
        raise table.error_at_first(cells[~fits[mark]], f"is not a number like the others. {advice}")
    commas = text.str.contains(",", regex=False)
    if not decimal and commas.any() and all(fit.all() for fit in fits.values()):
        cause = "could have a decimal comma or a thousands comma. Give --decimal comma or --decimal point."
        raise table.error_at_first(cells[commas], cause)
    text = text.str.replace(",", "") if mark == "point" else text.str.replace(".", "").str.replace(",", ".")
    return text.str.removeprefix("+").mask(cells.isin(MISSING), "nan")

"""Compare a run with the reference, and name each number that moved."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tiecast.report.reference import UNKEPT

ABSOLUTE_TOLERANCE = 0.002
RELATIVE_TOLERANCE = 0.01
# On a small test set, one changed answer moves a score further, so the tolerance grows with its interval.
SHARE_OF_INTERVAL = 0.05
INTERVAL_SLACK = 4
# In these methods, a rounding difference can lead to another factorisation or another tree.
SENSITIVE_METHODS = "Block model|Rotation Forest|Boosted trees"
SENSITIVE_SLACK = 5
# One case or one step can change these tables greatly. They are only checked for NaN.
DIAGNOSTICS = ("reliability", "learning", "propagation")
# A difference between two methods moves with both.
DIFFERENCE_TABLES = ("comparisons",)
# One case that moves to the next bin of probabilities can be misplaced in both.
MISPLACED_EVENTS = 2
NAMING_COLUMNS = ("repeat",)


def differences(reference: Mapping[str, pd.DataFrame], fresh: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    """A line for each table, row or number that is missing, extra, undefined or beyond the tolerance."""
    for name in sorted({*reference, *fresh} - UNKEPT):
        if name not in reference or name not in fresh:
            yield f"{name}.csv is {'missing' if name in reference else 'not in the reference'}"
        elif list(reference[name]) != list(fresh[name]):
            yield f"{name}.csv has the columns {', '.join(fresh[name])}, not {', '.join(reference[name])}"
        elif name in DIAGNOSTICS:
            if fresh[name].isna().any(axis=None):
                yield f"{name}.csv holds a NaN"
        else:
            lines = _table_differences(reference[name], fresh[name], name in DIFFERENCE_TABLES)
            yield from (f"{name}.csv, {line}" for line in lines)


def _named_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The numbers, with each row named by its text cells and its place among the rows that share them."""
    table = table.drop(columns="seconds", errors="ignore")
    naming = [
        name for name in table if name in NAMING_COLUMNS or not pd.api.types.is_numeric_dtype(table[name])
    ]
    names = pd.Series([" / ".join(map(str, row)) or "row" for row in table[naming].to_numpy()], dtype="str")
    place = names.groupby(names).cumcount() + 1
    names = names.mask(place > 1, names + " #" + place.astype("str"))
    return table.drop(columns=naming).astype(float).set_axis(names)


def _table_differences(reference: pd.DataFrame, fresh: pd.DataFrame, paired: bool) -> Iterator[str]:
    old, new = _named_rows(reference), _named_rows(fresh)
    yield from (f"{row}: missing" for row in old.index.difference(new.index))
    yield from (f"{row}: not in the reference" for row in new.index.difference(old.index))
    old, new = old.align(new, join="inner")
    moved = ~np.isclose(new, old, rtol=RELATIVE_TOLERANCE, atol=_tolerances(old, paired), equal_nan=True)
    for row, column in np.argwhere(moved):
        yield f"{old.index[row]}: {old.columns[column]} was {old.iat[row, column]:g} and is {new.iat[row, column]:g}"


def _tolerances(table: pd.DataFrame, paired: bool) -> np.ndarray:
    """How far each number may move, on top of `RELATIVE_TOLERANCE`."""
    slack = np.outer(
        np.where(table.index.str.contains(SENSITIVE_METHODS), SENSITIVE_SLACK, 1),
        np.where(table.columns.str.endswith(("_low", "_high", "_error")), INTERVAL_SLACK, 1),
    )
    width = np.nan_to_num(table.get("ci_high", 0) - table.get("ci_low", 0)).reshape(-1, 1)
    allowed = slack * (ABSOLUTE_TOLERANCE + SHARE_OF_INTERVAL * width)
    if paired:
        # A gain on rare events can be smaller than the fixed tolerance, so it must also stay inside its interval.
        return np.minimum(2 * allowed, np.where(width > 0, width / 2, np.inf))
    if "relative_error" in table:
        events = table["rarer_outcomes"].clip(lower=1).to_numpy()
        allowed[:, table.columns.get_loc("relative_error")] += MISPLACED_EVENTS / events
    return allowed

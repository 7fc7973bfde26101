"""Find the columns that give a tie's type away. As features they would make any method look perfect."""

import numpy as np
import pandas as pd

from tiecast.io.vocabulary import key_of

STRUCTURE = ("source", "target", "time", "until", "label")
TYPE_NAMES = ("sign", "polarity", "label")
MOST_ROWS_EXAMINED = 200_000
# A copy with a few slips is still a copy: it leaves at most this share of the errors of a blind guess.
MOST_ERRORS_LEFT = 0.05


def giveaways(events: pd.DataFrame) -> list[str]:
    """The columns from which the known types follow. Sorted `events` make this independent of row order."""
    candidates = [name for name in events.columns if name not in STRUCTURE]
    if "label" not in events or not candidates:
        return []
    typed = events[events["label"].notna()]
    typed = typed.iloc[:: len(typed) // MOST_ROWS_EXAMINED + 1]
    return [
        name
        for name in candidates
        if key_of(name).rstrip("0123456789") in TYPE_NAMES
        # Each pair counts once, or any fact about a pair with many events would seem to fix its type.
        or _tells(typed[["source", "target", "label", name]].drop_duplicates(), name)
    ]


def _tells(rows: pd.DataFrame, name: str) -> bool:
    return gives_away(rows[name], pd.factorize(rows["label"], sort=True)[0])


def gives_away(values: pd.Series, types: np.ndarray) -> bool:
    """Whether the classes, given as integer codes, follow from the values."""
    blind_errors = len(types) - np.bincount(types, minlength=1).max()
    if not blind_errors:
        return False
    groupings = [values.isna().to_numpy()]
    if 2 * values.nunique() <= len(values):
        groupings.append(pd.factorize(values, use_na_sentinel=False)[0])
    if values.notna().any():
        numeric = pd.api.types.is_numeric_dtype(values)
        groupings.append(
            _bands(values.astype(float), types) if numeric else _first_words(values.astype("str"))
        )
    return any(_errors(groups, types) <= MOST_ERRORS_LEFT * blind_errors for groups in groupings)


def _bands(values: pd.Series, types: np.ndarray) -> np.ndarray:
    """Cut the numbers into one band for each type, as thresholds on a rating would."""
    values = values.rank()  # The median of huge numbers would overflow.
    by_type = values.groupby(types).agg(["median", "count"]).dropna().sort_values("median")
    tops = np.sort(values.dropna())[by_type["count"].cumsum() - 1]
    return np.searchsorted(tops, values)


def _first_words(values: pd.Series) -> np.ndarray:
    """`friend since 2019` and `Friend, met at school` fall together, if such groups are few."""
    groups, words = pd.factorize(
        values.str.lower().str.replace(r"\PL.*", "", regex=True), use_na_sentinel=False
    )
    return groups if 2 * len(words) <= len(values) else np.zeros(len(values), dtype=int)


def _errors(groups: np.ndarray, types: np.ndarray) -> int:
    """The errors of guessing each group's commonest type."""
    counts = pd.DataFrame({"group": groups, "type": types}).value_counts()
    return len(types) - int(counts.groupby(level="group").max().sum())

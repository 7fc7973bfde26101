"""Find the event columns that only repeat the tie type, such as the rating behind a sign."""

import numpy as np
import pandas as pd

RESERVED = ("source", "target", "label", "time", "until")
SAMPLE = 200_000


def giveaway_columns(events: pd.DataFrame) -> list[str]:
    """The columns whose value settles the label of every labelled event."""
    names = [name for name in events if name not in RESERVED]
    if not names:
        return []
    labelled = events[events["label"].notna()]
    labelled = labelled.iloc[:: 1 + len(labelled) // SAMPLE]
    return [name for name in names if _settles(labelled[name], labelled["label"])]


def _settles(column: pd.Series, labels: pd.Series) -> bool:
    if labels.nunique() < 2:
        return False
    types_by_value = labels.groupby(column, dropna=False, observed=True).nunique()
    if (types_by_value > 1).any():
        return False
    # A column of mostly distinct values settles any labels, so it must also put them in separate ranges.
    if len(types_by_value) <= max(labels.nunique(), len(column) / 10):
        return True
    if not pd.api.types.is_numeric_dtype(column):
        return False
    ranges = column.groupby(labels).agg(["min", "max"]).dropna().sort_values("min").to_numpy(float)
    return len(ranges) > 1 and bool(np.all(ranges[1:, 0] > ranges[:-1, 1]))

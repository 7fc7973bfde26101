"""The pieces of table that both generators make."""

import numpy as np
import pandas as pd

START = 1_577_836_800  # 2020-01-01


def pick(count: int, share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(count) < round(share * count)


def sign_labels(hostile: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(["positive", "negative"], dtype="str").take(hostile.astype(np.intp)))


def numbered(prefix: str, numbers: np.ndarray, count: int) -> pd.Series:
    """Names counted from 1 and padded, so that they sort as their numbers do."""
    return prefix + pd.Series(numbers + 1).astype("str").str.zfill(len(str(count)))

"""Actors' attributes as categories or as quantities."""

import numpy as np
import pandas as pd

from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

MISSING, LARGEST = "(missing)", 1e120
MOST_ATTRIBUTES = 20
"""How many attributes get a term or a mixing table without being named."""


def is_quantity(values: pd.Series) -> bool:
    """A number with two values is a category, whichever way it is coded."""
    return pd.api.types.is_numeric_dtype(values) and values.nunique() > 2


def is_informative(values: pd.Series) -> bool:
    """False for a constant, and for text that differs for everyone, as names do."""
    distinct = values.nunique()
    return distinct > 1 and (distinct < values.count() or is_quantity(values))


def ends_with(network: Network, attribute: str) -> tuple[bool, bool]:
    """Whether any possible source has a value, and whether any possible target has. These differ with two modes."""
    known = network.nodes[attribute].notna().to_numpy()
    return bool(known[: network.n_sources].any()), bool(known[network.first_target :].any())


@per_object
def categories(network: Network, attribute: str) -> tuple[np.ndarray, list[str]]:
    """Each actor's category by number, and the categories' names. `MISSING` is the last, if anyone has it."""
    codes, values = pd.factorize(network.nodes[attribute], sort=True)
    names = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in values]
    return np.where(codes < 0, len(names), codes), names + [MISSING] * bool((codes < 0).any())


@per_object
def quantities(network: Network, attribute: str) -> np.ndarray:
    """As floats, with NaN for whatever is missing, or too large to be squared."""
    values = network.nodes[attribute].to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.abs(values) < LARGEST, values, np.nan)

"""Whether two actors live in the same place, or near each other."""

import numpy as np
import pandas as pd

from tiecast.network.leaks import PLACES
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

NEARBY_SHARE = 0.1


def plain_text(column: pd.Series) -> pd.Series:
    return column.astype("str").str.strip().str.casefold().replace("", None)


def place_columns(network: Network) -> list[str]:
    columns = {str(name).casefold(): name for name in network.nodes}
    return [columns[name] for name in PLACES if name in columns]


@per_object
def _place_codes(network: Network, column: str) -> np.ndarray:
    return pd.factorize(plain_text(network.nodes[column]))[0]


def same_place(network: Network, column: str, pairs: np.ndarray) -> np.ndarray:
    """1 or 0 for each of the (p, 2) pairs, and NaN where a place is missing."""
    one, other = _place_codes(network, column)[pairs.T]
    return np.where((one < 0) | (other < 0), np.nan, one == other)


def nearby(network: Network, pairs: np.ndarray) -> np.ndarray:
    """Likewise, whether the pair is among the nearest tenth of those whose `distance` is known."""
    known = network.pairs.dropna(subset="distance")
    listed = pair_keys(known["source"], known["target"], network.n_actors, directed=False)
    keys, rows = np.unique(listed, return_index=True)
    distances = known["distance"].iloc[rows]
    near = np.append(distances <= distances.quantile(NEARBY_SHARE), np.nan)
    return near[find_keys(keys, pair_keys(pairs[:, 0], pairs[:, 1], network.n_actors, directed=False))]

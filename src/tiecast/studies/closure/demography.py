"""Gender and place, as far as the data gives them."""

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.runtime.memo import per_object

FEMALE, MALE, UNKNOWN = 0, 1, -1
GENDERS = {
    **dict.fromkeys(("f", "female", "w", "woman", "girl"), FEMALE),
    **dict.fromkeys(("m", "male", "man", "boy"), MALE),
}
PLACE_COLUMNS = ("town", "place", "location", "region", "country")
NEARBY_SHARE = 0.1


def _plain(column: pd.Series) -> pd.Series:
    return column.astype("str").str.strip().str.casefold().replace("", None)


@per_object
def genders(network: Network) -> np.ndarray:
    """`FEMALE`, `MALE` or `UNKNOWN` for each actor. A number is unknown: surveys code the two either way."""
    if "gender" not in network.nodes:
        return np.full(network.n_actors, UNKNOWN, np.int8)
    return _plain(network.nodes["gender"]).map(GENDERS).fillna(UNKNOWN).to_numpy(np.int8)


def has_demography(network: Network, place: str | None) -> bool:
    return has_places(network, place) or bool((genders(network) != UNKNOWN).any())


def place_column(network: Network, wanted: str | None) -> str | None:
    columns = {str(name).casefold(): name for name in network.nodes.columns.drop("node")}
    if wanted is None:
        return next((columns[name] for name in PLACE_COLUMNS if name in columns), None)
    if wanted.casefold() not in columns:
        known = ", ".join(columns.values()) or "none"
        raise InputError(f"The closure setting `place` is {wanted!r}, but the actors' columns are: {known}.")
    return columns[wanted.casefold()]


def has_places(network: Network, wanted: str | None) -> bool:
    return place_column(network, wanted) is not None or "distance" in network.pairs


@per_object
def _place_codes(network: Network, column: str) -> np.ndarray:
    return pd.factorize(_plain(network.nodes[column]))[0]


def same_place(network: Network, wanted: str | None, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """1, 0 or `UNKNOWN` for each pair. Without a column, the nearest tenth of the known distances count."""
    if (column := place_column(network, wanted)) is not None:
        codes = _place_codes(network, column)
        return np.where((codes[x] < 0) | (codes[y] < 0), UNKNOWN, codes[x] == codes[y])
    known = network.pairs.dropna(subset="distance")
    listed = pair_keys(known["source"], known["target"], network.n_actors, directed=False)
    keys, rows = np.unique(listed, return_index=True)
    distances = known["distance"].iloc[rows]
    nearby = np.append(distances <= distances.quantile(NEARBY_SHARE), UNKNOWN)
    return nearby[find_keys(keys, pair_keys(x, y, network.n_actors, directed=False))]

"""Gender and place, as far as the data gives them."""

import numpy as np

from tiecast.errors import InputError
from tiecast.features.places import nearby, place_columns, plain_text, same_place
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

FEMALE, MALE, UNKNOWN = 0, 1, -1
GENDERS = {
    **dict.fromkeys(("f", "female", "w", "woman", "girl"), FEMALE),
    **dict.fromkeys(("m", "male", "man", "boy"), MALE),
}


@per_object
def genders(network: Network) -> np.ndarray:
    """`FEMALE`, `MALE` or `UNKNOWN` for each actor. A number is unknown: surveys code the two either way."""
    if "gender" not in network.nodes:
        return np.full(network.n_actors, UNKNOWN, np.int8)
    return plain_text(network.nodes["gender"]).map(GENDERS).fillna(UNKNOWN).to_numpy(np.int8)


def has_demography(network: Network, place: str | None) -> bool:
    return has_places(network, place) or bool((genders(network) != UNKNOWN).any())


def place_column(network: Network, wanted: str | None) -> str | None:
    columns = {str(name).casefold(): name for name in network.nodes.columns.drop("node")}
    if wanted is None:
        return next(iter(place_columns(network)), None)
    if wanted.casefold() not in columns:
        known = ", ".join(columns.values()) or "none"
        raise InputError(f"The closure setting `place` is {wanted!r}, but the actors' columns are: {known}.")
    return columns[wanted.casefold()]


def has_places(network: Network, wanted: str | None) -> bool:
    return place_column(network, wanted) is not None or "distance" in network.pairs


def together(network: Network, wanted: str | None, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """1, 0 or `UNKNOWN` for each pair: whether it shares a place or, without such a column, lives nearby."""
    column, pairs = place_column(network, wanted), np.column_stack([x, y])
    found = nearby(network, pairs) if column is None else same_place(network, column, pairs)
    return np.nan_to_num(found, nan=UNKNOWN).astype(np.int64)

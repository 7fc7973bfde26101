"""How alike two actors' profiles are: their items, their attributes, and what is known of the pair."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from tiecast.features.items import holdings_of
from tiecast.features.places import PLACES
from tiecast.graph.entries import entry_places
from tiecast.graph.pair_features import checked_pairs
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

MOST_ATTRIBUTES = 20
CATEGORIES = ("gender", "sex", *PLACES)
"""Attributes that are names even when they are coded as numbers."""


@per_object
def _attributes(network: Network) -> dict[str, np.ndarray]:
    """Each attribute as numbers, under the name of its feature. Those that no two actors share are dropped."""
    coded = {}
    for name, column in network.attributes.items():
        if column.dtype.kind in "iuf" and name.lower() not in CATEGORIES:
            coded[f"{name}_difference"] = column.to_numpy(dtype=float, na_value=np.nan)
        elif column.nunique() < column.count():
            codes = pd.factorize(column)[0]
            coded[f"same_{name}"] = np.where(codes < 0, np.nan, codes)
    return dict(list(coded.items())[:MOST_ATTRIBUTES])


@per_object
def _pair_facts(network: Network) -> tuple[sparse.csr_array, pd.DataFrame]:
    """The numeric columns of `Network.pairs`, in the order of a matrix's entries."""
    known = network.pairs.drop_duplicates(["source", "target"]).sort_values(["source", "target"])
    cells = (known["source"], known["target"])
    matrix = sparse.csr_array((np.ones(len(known)), cells), shape=(network.n_actors,) * 2)
    return matrix, known.drop(columns=["source", "target"]).select_dtypes("number")


def attribute_features(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """`same_{name}`, `{name}_difference` and `pair_{name}`; missing where a value is."""
    columns = {}
    for name, values in _attributes(network).items():
        gap = np.abs(values.take(pairs[:, 0]) - values.take(pairs[:, 1]))
        columns[name] = 1 - np.minimum(gap, 1) if name.startswith("same_") else gap
    matrix, facts = _pair_facts(network)
    if facts.size:
        places = entry_places(matrix, pairs[:, 0], pairs[:, 1])
        places = np.where(places >= 0, places, entry_places(matrix, pairs[:, 1], pairs[:, 0]))
        for name, column in facts.items():
            columns[f"pair_{name}"] = np.append(column.to_numpy(dtype=float, na_value=np.nan), np.nan)[places]
    return columns


def profile_features(network: Network, pairs: ArrayLike) -> pd.DataFrame:
    """One row per pair of actor rows, with the columns that the network's data allows.

    Each kind of item gives `{kind}_shared`, `{kind}_cosine`, `{kind}_rarity` (for groups, the slides' group
    size) and `{kind}_usage_cosine` (for tags, tagging behaviour). See also `attribute_features`.
    """
    rows = checked_pairs(pairs, network.n_actors)
    columns = {
        f"{kind}_{name}": values
        for kind, holdings in holdings_of(network).items()
        for name, values in holdings.compare(rows).items()
    }
    return pd.DataFrame(
        columns | attribute_features(network, rows), index=pd.RangeIndex(len(rows)), copy=False
    )

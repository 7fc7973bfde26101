"""How alike two actors' profiles are: their items, their attributes, and what is known of the pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from tiecast.features.items import holdings_of
from tiecast.graph.entries import entry_places
from tiecast.graph.pair_features import checked_pairs
from tiecast.network.leaks import PLACES
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

MOST_ATTRIBUTES = 20
"""This many attributes get a column each. A wider table is also compared as a whole."""
CATEGORIES = ("gender", "sex", *PLACES)
"""Attributes that are names even when they are coded as numbers."""
COMPARED_LINKS = 5000


class Attribute(NamedTuple):
    """`values` are numbers, or the codes of categories, and NaN where missing."""

    name: str
    values: np.ndarray
    is_category: bool

    def compare(self, pairs: np.ndarray) -> np.ndarray:
        gap = np.abs(self.values.take(pairs[:, 0]) - self.values.take(pairs[:, 1]))
        return 1 - np.minimum(gap, 1) if self.is_category else gap


@per_object
def attributes_of(network: Network) -> dict[str, Attribute]:
    """By the name of its feature: `same_{name}` for a category, and `{name}_difference` for a number."""
    found = {}
    for name, column in network.attributes.items():
        if column.dtype.kind in "iuf" and name.lower() not in CATEGORIES:
            values = column.to_numpy(dtype=float, na_value=np.nan).clip(-1e30, 1e30)
            found[f"{name}_difference"] = Attribute(name, values, False)
        else:
            codes = pd.factorize(column)[0]
            found[f"same_{name}"] = Attribute(name, np.where(codes < 0, np.nan, codes), True)
    return found


@per_object
def telling_attributes(network: Network) -> tuple[str, ...]:
    """The features of the attributes that get a column: of a wide table, those in which ties differ most from chance.

    A category that no two actors share, such as a name, gets none.
    """
    usable = {
        feature: attribute
        for feature, attribute in attributes_of(network).items()
        if not attribute.is_category
        or np.nanmax(attribute.values, initial=-1) + 1 < np.sum(attribute.values >= 0)
    }
    if len(usable) <= MOST_ATTRIBUTES or not len(network.links):
        return tuple(usable)[:MOST_ATTRIBUTES]
    ties = network.links[["source", "target"]].to_numpy()[:: -(-len(network.links) // COMPARED_LINKS)]
    strangers = np.column_stack([ties[:, 0], np.roll(ties[:, 1], len(ties) // 2)])
    contrasts = {}
    for feature, attribute in usable.items():
        gaps = np.nan_to_num(attribute.compare(ties) - attribute.compare(strangers))
        contrasts[feature] = abs(gaps.mean()) / (gaps.std() or 1)
    return tuple(sorted(contrasts, key=lambda feature: -contrasts[feature])[:MOST_ATTRIBUTES])


def attribute_profile(network: Network) -> sparse.csr_array | None:
    """All attributes as items, if some get no column or the two modes cannot be compared by them.

    Each category is an item. A number is two: how far it lies above its median, and how far below.
    """
    attributes = attributes_of(network).values()
    if len(attributes) <= (0 if network.two_mode else MOST_ATTRIBUTES):
        return None
    parts, width = [], 0
    for _, values, is_category in attributes:
        rows = np.flatnonzero(~np.isnan(values))
        if is_category:
            items, sizes = values[rows].astype(np.int32), np.ones(len(rows))
        else:
            offsets = values[rows] - (np.median(values[rows]) if len(rows) else 0)
            rows, offsets = rows[offsets != 0], offsets[offsets != 0]
            items, sizes = (
                (offsets > 0).astype(np.int32),
                np.abs(offsets) * len(rows) / (np.abs(offsets).sum() or 1),
            )
        parts.append((sizes.astype(np.float32), rows, width + items))
        width += items.max(initial=0) + 1
    sizes, rows, items = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((sizes, (rows, items)), shape=(network.n_actors, width))


@per_object
def _pair_facts(network: Network) -> tuple[sparse.csr_array, pd.DataFrame]:
    """The numeric columns of `Network.pairs`, in the order of a matrix's entries."""
    known = network.pairs.drop_duplicates(["source", "target"]).sort_values(["source", "target"])
    cells = (known["source"], known["target"])
    matrix = sparse.csr_array((np.ones(len(known)), cells), shape=(network.n_actors,) * 2)
    return matrix, known.drop(columns=["source", "target"]).select_dtypes("number")


def profile_columns(network: Network, pairs: np.ndarray, attributes: Sequence[str]) -> dict[str, np.ndarray]:
    """The features of each kind of item, of the `attributes` named, and `pair_{name}`; missing where a value is."""
    columns: dict[str, np.ndarray] = {}
    if not network.two_mode:
        for kind, holdings in holdings_of(network).items():
            columns |= {f"{kind}_{name}": values for name, values in holdings.compare(pairs).items()}
        known = attributes_of(network)
        columns |= {name: known[name].compare(pairs) for name in attributes if name in known}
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
    size) and `{kind}_usage_cosine` (for tags, tagging behaviour). See also `attributes_of`.
    """
    rows = checked_pairs(pairs, network.n_actors)
    columns = profile_columns(network, rows, telling_attributes(network))
    return pd.DataFrame(columns, index=pd.RangeIndex(len(rows)), copy=False)

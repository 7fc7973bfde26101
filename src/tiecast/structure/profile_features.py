"""How alike two actors' profiles are: their items, their attributes, and what is known of the pair."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from tiecast.network.network import Network
from tiecast.runtime.memo import per_object
from tiecast.structure.pair_features import checked_pairs, inverse
from tiecast.structure.pair_sums import Term, entry_places, shared_sums

MOST_KINDS = 12
MOST_ATTRIBUTES = 20
PLACES = ("town", "city", "region", "state", "country")
CATEGORIES = ("gender", "sex", *PLACES)
"""Attributes that are names even when they are coded as numbers."""


class Holdings:
    """Who holds which items (or belongs to which dimensions), and how often each uses them."""

    def __init__(self, uses: sparse.csr_array) -> None:
        self.matrix = uses
        self.counts = np.diff(uses.indptr)
        holders = np.bincount(uses.indices, minlength=uses.shape[1])
        self._weights = np.stack([np.ones(len(holders)), inverse(holders)])
        self._values = np.ones((1, uses.nnz), np.float32)
        self._terms = [Term(), Term(weight=1)]
        if (uses.data != 1).any():
            rows = np.repeat(np.arange(uses.shape[0]), self.counts)
            lengths = np.sqrt(np.bincount(rows, np.square(uses.data, dtype=float)))
            self._values = np.stack([self._values[0], uses.data * inverse(lengths)[rows]], dtype=np.float32)
            self._terms.append(Term(1, 1))

    def compare(self, pairs: np.ndarray) -> dict[str, np.ndarray]:
        """`shared`, `cosine`, `rarity` (Σ 1 / holders) and, if uses differ, `usage_cosine`.

        A cosine is missing where either actor holds nothing.
        """
        sums = shared_sums(self.matrix, pairs, self._values, self._weights, self._terms).T
        sizes = np.sqrt(self.counts.take(pairs[:, 0]).astype(float) * self.counts.take(pairs[:, 1]))
        sizes[sizes == 0] = np.nan
        measures = {"shared": sums[0], "cosine": sums[0] / sizes, "rarity": sums[1]}
        if len(sums) > 2:
            measures["usage_cosine"] = np.where(np.isnan(sizes), np.nan, sums[2])
        return measures


def row_overlap(matrix: sparse.csr_array, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many columns each pair of rows shares, and that count's cosine, which is 0 for an empty row."""
    measures = Holdings(matrix).compare(pairs)
    return measures["shared"], np.nan_to_num(measures["cosine"])


@dataclass(frozen=True, eq=False)
class Adoptions:
    """The rows of `Network.items` of one kind, with items numbered. An undated row's time is NaN."""

    actors: np.ndarray
    items: np.ndarray
    weights: np.ndarray
    times: np.ndarray
    shape: tuple[int, int]

    def holdings(self, kept: np.ndarray | slice = slice(None)) -> Holdings:
        cells = (self.actors[kept], self.items[kept])
        return Holdings(sparse.csr_array((self.weights[kept], cells), shape=self.shape))


@per_object
def adoptions_of(network: Network) -> dict[str, Adoptions]:
    """By kind, for the `MOST_KINDS` commonest kinds."""
    kinds = network.items["kind"].value_counts().sort_index().nlargest(MOST_KINDS).index
    found = {}
    for kind in sorted(kinds):
        rows = network.items[network.items["kind"] == kind]
        items, names = pd.factorize(rows["item"], use_na_sentinel=False)
        given = rows.reindex(columns=["weight", "time"]).astype(float)
        weights, times = given["weight"].fillna(1).clip(lower=0).to_numpy(), given["time"].to_numpy()
        found[kind] = Adoptions(
            rows["node"].to_numpy(), items, weights, times, (network.n_actors, len(names))
        )
    return found


@per_object
def holdings_of(network: Network) -> dict[str, Holdings]:
    return {kind: adoptions.holdings() for kind, adoptions in adoptions_of(network).items()}


@per_object
def _attributes(network: Network) -> dict[str, np.ndarray]:
    """Each attribute as numbers, under the name of its feature. Those that no two actors share are dropped."""
    coded = {}
    for name, column in network.nodes.drop(columns="node").items():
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

"""Who holds which items, and how far two actors hold the same."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.graph.pair_features import inverse
from tiecast.graph.pair_sums import Term, shared_sums
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

MOST_KINDS = 12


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

    def overlap(self, pairs: np.ndarray) -> dict[str, np.ndarray]:
        """As `compare`, but with a cosine of 0 where either actor holds nothing."""
        return {name: np.nan_to_num(values) for name, values in self.compare(pairs).items()}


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
        weights, times = given["weight"].fillna(1).clip(0, 1e30).to_numpy(), given["time"].to_numpy()
        found[kind] = Adoptions(
            rows["node"].to_numpy(), items, weights, times, (network.n_actors, len(names))
        )
    return found


@per_object
def holdings_of(network: Network) -> dict[str, Holdings]:
    return {kind: adoptions.holdings() for kind, adoptions in adoptions_of(network).items()}

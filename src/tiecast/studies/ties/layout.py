"""How a network's ties lie to one another. Nothing here depends on their types."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.graph.entries import entry_places
from tiecast.graph.triangles import Triangles, list_triangles
from tiecast.models.linear import LARGEST
from tiecast.network.links import link_matrix
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed

Unit = Literal["tie", "pair", "source"]
"""What is hidden together: one tie, a tie and its mirror, or all ties of a source."""
TIES_AT_ONCE = 500_000


def find_ties(network: Network, pairs: np.ndarray) -> np.ndarray:
    """The row in `links` of each (source, target), or -1."""
    source, target = (pairs if network.directed else np.sort(pairs)).T
    return entry_places(_arcs(network), source, target)


@per_object
def _arcs(network: Network) -> sparse.csr_array:
    """Its entries are in the order of `links`."""
    return network.adjacency if network.directed else link_matrix(network.links, network.n_actors)


@dataclass(frozen=True, eq=False)
class Layout:
    """Ties are numbered as the rows of `links`, and pairs of actors as the edges of the skeleton.

    Attributes:
        network: without its labels. A two-mode network counts as directed.
        source, target: each tie's ends. An undirected tie runs towards its end of higher degree.
    """

    network: Network
    source: np.ndarray
    target: np.ndarray
    most_triangles: int
    seed: int

    @classmethod
    def of(cls, network: Network, columns: Collection[str], most_triangles: int, seed: int) -> "Layout":
        """Of the events' columns, only the ends, the times and `columns` are kept."""
        kept = [name for name in network.events if name in ("source", "target", "time", "until", *columns)]
        bare = replace(network, events=network.events[kept], directed=network.directed or network.two_mode)
        # The ties are the same, so spare the copy the sort that finds them.
        vars(bare)["links"] = network.links.drop(columns="label", errors="ignore")
        source, target = bare.links["source"].to_numpy(), bare.links["target"].to_numpy()
        if not bare.directed:
            degree = np.bincount(np.append(source, target))
            turned = degree[source] > degree[target]
            source, target = np.where(turned, target, source), np.where(turned, source, target)
        return cls(bare, source, target, most_triangles, seed)

    def __len__(self) -> int:
        return len(self.source)

    @property
    def ends(self) -> dict[str, np.ndarray]:
        """`source` and `target`, by the names that features and reasons give them."""
        if self.network.directed:
            return {"source": self.source, "target": self.target}
        return {"less connected actor": self.source, "better connected actor": self.target}

    def pairs(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.column_stack([self.source[rows], self.target[rows]])

    def describe(self, features: Callable[[np.ndarray], Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
        """The `features` of every tie's pair of actors, computed in blocks."""
        columns: dict[str, np.ndarray] = {}
        for block in blocks(len(self), TIES_AT_ONCE):
            for name, values in features(self.pairs(block)).items():
                columns.setdefault(name, np.empty(len(self), np.float32))[block] = values
        return columns

    def draws(self, unit: Unit, seed: int, purpose: str, rows: np.ndarray | None = None) -> np.ndarray:
        """For all ties or the `rows`, a number from 0 to 1 that a whole unit shares.

        It is a hash of the actors' ids, so it stays the same when other ties are added.
        """
        keys, found = actor_keys(self.network), np.empty(len(self) if rows is None else len(rows))
        for block in blocks(len(found), TIES_AT_ONCE):
            key, target = keys[self.pairs(block if rows is None else rows[block]).T]
            if unit != "source":
                key = (2 * key if unit == "tie" and self.network.directed else key) + target
            found[block] = keyed_uniform(derive_seed(seed, purpose), key)
        return found

    def strangers(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return entry_places(self.network.skeleton, first, second) < 0

    @cached_property
    def tie_of_event(self) -> np.ndarray:
        """-1 for a self-loop, or a tie that has ended."""
        return find_ties(self.network, self.network.events[["source", "target"]].to_numpy())

    @cached_property
    def pair(self) -> np.ndarray:
        """Each tie's pair."""
        skeleton = self.network.skeleton
        low, high = np.minimum(self.source, self.target), np.maximum(self.source, self.target)
        upper = (
            np.repeat(np.arange(skeleton.shape[0], dtype=np.int32), np.diff(skeleton.indptr))
            < skeleton.indices
        )
        return np.cumsum(upper, dtype=np.int32)[entry_places(skeleton, low, high)] - 1

    @cached_property
    def ties_of_pair(self) -> np.ndarray:
        """(pairs, 2): the tie from the lower-numbered actor and the tie from the other, or -1."""
        ties = np.full((self.pair.max() + 1, 2), -1, np.int32)
        ties[self.pair, (self.source > self.target).astype(np.int8)] = np.arange(len(self))
        return ties

    @cached_property
    def mirror(self) -> np.ndarray:
        """Each tie's reverse, or -1."""
        return self.ties_of_pair[self.pair, (self.source < self.target).astype(np.int8)]

    @cached_property
    def triangles(self) -> Triangles:
        return list_triangles(self.network.skeleton, self.most_triangles, derive_seed(self.seed, "triangles"))

    @cached_property
    def traffic(self) -> np.ndarray:
        """Each tie's interactions: the sum of its events' weights if none is negative, else their number."""
        weights = self.network.events.get("weight")
        if weights is None or not pd.api.types.is_numeric_dtype(weights) or (weights < 0).any():
            return self.network.links["count"].to_numpy(np.float32)
        values = np.nan_to_num(weights.to_numpy(float, na_value=1), nan=1, posinf=1)
        # Only the proportions of enormous weights are kept, so that their sums stay finite.
        return self.sum_by_tie(values / max(1, values.max() / LARGEST))

    def sum_by_tie(self, values: np.ndarray) -> np.ndarray:
        """Add up a value per event."""
        return np.bincount(self.tie_of_event + 1, values, len(self) + 1)[1:]

    def sum_by_actor(self, values: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Add up a value per tie at `end` (`source` or `target`), or at both ends if undirected."""
        ends = [end] if self.network.directed else [self.source, self.target]
        return np.add.reduce([np.bincount(actors, values, self.network.n_actors) for actors in ends])

    def of_mirror(self, values: np.ndarray, absent: float = 0) -> np.ndarray:
        return np.where(self.mirror >= 0, values[self.mirror], absent)

"""How a network's ties lie to one another. Nothing here depends on their types."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tiecast.graph.entries import entry_places
from tiecast.graph.triangles import Triangles, list_triangles
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network


@dataclass(frozen=True, eq=False)
class Layout:
    """Ties are numbered as the rows of `links`, and pairs of actors as the edges of the skeleton.

    Attributes:
        network: without its labels, and without the columns `withheld`, which repeat them.
        source, target: each tie's ends. An undirected tie runs towards its end of higher degree.
    """

    network: Network
    source: np.ndarray
    target: np.ndarray
    most_triangles: int
    withheld: list[str]

    @classmethod
    def of(cls, network: Network, withheld: list[str], most_triangles: int) -> "Layout":
        bare = replace(network, events=network.events.drop(columns=["label", *withheld]))
        # The ties are the same, so spare the copy the sort that finds them.
        vars(bare)["links"] = network.links.drop(columns="label")
        source, target = bare.links["source"].to_numpy(), bare.links["target"].to_numpy()
        if not network.directed:
            degree = np.bincount(np.append(source, target))
            turned = degree[source] > degree[target]
            source, target = np.where(turned, target, source), np.where(turned, source, target)
        return cls(bare, source, target, most_triangles, withheld)

    def __len__(self) -> int:
        return len(self.source)

    def find(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """The tie from each source to its target, or -1."""
        links, n_actors = self.network.links, self.network.n_actors
        wanted = pair_keys(source, target, n_actors, self.network.directed)
        order, found = np.argsort(wanted), np.empty(len(wanted), np.int32)
        found[order] = find_keys(pair_keys(links["source"], links["target"], n_actors), wanted[order])
        return found

    def strangers(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return entry_places(self.network.skeleton, first, second) < 0

    @cached_property
    def tie_of_event(self) -> np.ndarray:
        """-1 for a self-loop, or a tie that has ended."""
        return self.find(*(self.network.events[end].to_numpy() for end in ("source", "target")))

    @cached_property
    def pair(self) -> np.ndarray:
        keys = pair_keys(self.source, self.target, self.network.n_actors, directed=False)
        return np.unique(keys, return_inverse=True)[1].astype(np.int32)

    @cached_property
    def ties_of_pair(self) -> np.ndarray:
        """(pairs, 2): the tie from the lower-numbered actor and the tie from the other, or -1."""
        ties = np.full((self.pair.max() + 1, 2), -1, np.int32)
        ties[self.pair, (self.source > self.target).astype(np.int8)] = np.arange(len(self))
        return ties

    @cached_property
    def mirror(self) -> np.ndarray:
        return self.ties_of_pair[self.pair, (self.source < self.target).astype(np.int8)]

    @cached_property
    def triangles(self) -> Triangles:
        return list_triangles(self.network.skeleton, self.most_triangles)

    @cached_property
    def traffic(self) -> np.ndarray:
        """Each tie's interactions: the sum of its events' weights if none is negative, else their number."""
        weights = self.network.events.get("weight")
        if weights is None or not pd.api.types.is_numeric_dtype(weights) or (weights < 0).any():
            return self.network.links["count"].to_numpy(np.float32)
        return self.sum_by_tie(np.nan_to_num(weights.to_numpy(float, na_value=1), nan=1, posinf=1))

    def sum_by_tie(self, values: np.ndarray) -> np.ndarray:
        """Add up a value per event."""
        return np.bincount(self.tie_of_event + 1, values, len(self) + 1)[1:]

    def sum_by_actor(self, values: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Add up a value per tie at `end` (`source` or `target`), or at both ends if undirected."""
        ends = [end] if self.network.directed else [self.source, self.target]
        return np.add.reduce([np.bincount(actors, values, self.network.n_actors) for actors in ends])

    def of_mirror(self, values: np.ndarray, absent: float = 0) -> np.ndarray:
        return np.where(self.mirror >= 0, values[self.mirror], absent)

    def ids(self, ties: np.ndarray) -> pd.DataFrame:
        """`source` and `target`, as the user wrote them."""
        links, ids = self.network.links, self.network.ids
        return pd.DataFrame({end: ids.take(links[end].to_numpy()[ties]) for end in ("source", "target")})

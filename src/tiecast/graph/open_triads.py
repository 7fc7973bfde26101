"""Open triads A–B–C: B is tied to both, in any direction, and A and C are not tied.

A hub makes billions, so they are counted and sampled without being listed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.graph.entries import entry_places
from tiecast.graph.triad_census import census_of_dyads, dyad_states
from tiecast.graph.triad_shapes import ABSENT, CLOSED_SHAPES, OPEN_SHAPES, REVERSED, SHAPE_OF_DYADS
from tiecast.network.derived import Arrays, bulky, shared
from tiecast.network.links import link_matrix, pair_keys, skeleton_of
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import draw_distinct

# Near a clique almost every draw is a triangle, so a sample may come out smaller than was asked.
MOST_DRAWS_PER_TRIAD = 20
BLOCK = 1_000_000


@dataclass(frozen=True, eq=False)
class Triads:
    """Open triads of one network, as rows of int32.

    Attributes:
        actors: (t, 3): A, B and C. The tie A–B is the older one; a fixed coin settles equal times.
        legs: (t, 2): where the entries (B, A) and (B, C) lie in the network's skeleton.
    """

    actors: np.ndarray
    legs: np.ndarray

    def __len__(self) -> int:
        return len(self.actors)

    def __getitem__(self, rows: np.ndarray) -> "Triads":
        return Triads(self.actors[rows], self.legs[rows])

    def __add__(self, other: "Triads") -> "Triads":
        return Triads(np.concatenate([self.actors, other.actors]), np.concatenate([self.legs, other.legs]))

    @cached_property
    def pair_numbers(self) -> np.ndarray:
        """Numbers from 0, equal for the triads that share their closing pair A, C."""
        a, _, c = self.actors.T
        keys = pair_keys(a, c, int(self.actors.max(initial=0)) + 1, directed=False)
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def closing_pairs(self) -> np.ndarray:
        """(p, 2): the pair that each of `pair_numbers` stands for."""
        pairs = np.empty((self.pair_numbers.max(initial=-1) + 1, 2), np.int32)
        pairs[self.pair_numbers] = np.sort(self.actors[:, ::2])
        return pairs


@per_object
@shared
def _census(network: Network) -> Arrays:
    counts = census_of_dyads(dyad_states(network.adjacency))
    return {shape: np.array(counts[shape]) for shape in (*OPEN_SHAPES, *CLOSED_SHAPES)}


def census_of(network: Network) -> dict[str, int]:
    """How many triads have each of the 13 connected shapes."""
    return {shape: int(count) for shape, count in _census(network).items()}


def count_open_triads(network: Network) -> int:
    return sum(census_of(network)[shape] for shape in OPEN_SHAPES)


class OpenTriads:
    """All the open triads of a network.

    Attributes:
        dyads: has the entries of its skeleton, and holds their states.
        seniority: for each entry, one more than the number of links that formed after its two actors first linked.
    """

    def __init__(self, network: Network) -> None:
        self.count, skeleton = count_open_triads(network), network.skeleton
        self.seniority = _seniority(network)["by_entry"]
        states = dyad_states(network.adjacency).data
        self.dyads = sparse.csr_array((states, skeleton.indices, skeleton.indptr), shape=skeleton.shape)
        self.degrees = np.diff(skeleton.indptr).astype(np.int64)

    def shapes(self, triads: Triads) -> np.ndarray:
        """Positions in `SHAPES`."""
        ba, bc = self.dyads.data[triads.legs].T
        return SHAPE_OF_DYADS[REVERSED[ba], bc, ABSENT]

    def sample(self, size: int, seed: int) -> Triads:
        """About `size` different triads, uniformly, or all of them if there are no more."""
        wedges = self.degrees * (self.degrees - 1) // 2
        ends, total = np.cumsum(wedges), int(wedges.sum())
        draws = min(total, size * total // max(self.count, 1), size * MOST_DRAWS_PER_TRIAD)
        numbers = draw_distinct(total, draws, seed)
        middles = np.searchsorted(ends, numbers, side="right")
        numbers -= (ends - wedges)[middles]
        # Wedge number j(j − 1)/2 + i of a middle joins its neighbours i < j.
        later = ((1 + np.sqrt(1 + 8 * numbers)) / 2).astype(np.int64)
        starts = self.dyads.indptr[middles]
        return self.from_legs(middles, starts + numbers - later * (later - 1) // 2, starts + later)

    def named(self, actors: np.ndarray) -> Triads:
        """The triads whose (t, 3) `actors` are given."""
        a, b, c = actors.T
        legs = np.column_stack([entry_places(self.dyads, b, a), entry_places(self.dyads, b, c)])
        return Triads(actors, legs.astype(np.int32))

    def between(self, pairs: np.ndarray) -> Triads:
        """Every open triad that one of the (p, 2) pairs would close."""
        return self.from_legs(*self.paths(pairs))

    def paths(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each common neighbour of each pair, and its entries for the pair's first and second actor."""
        sides = self.degrees[pairs].argmin(axis=1)
        scanned, other = pairs[np.arange(len(pairs)), sides], pairs[np.arange(len(pairs)), 1 - sides]
        rows = self.dyads[scanned]
        owners = np.repeat(np.arange(len(pairs)), np.diff(rows.indptr))
        found = entry_places(self.dyads, other[owners], rows.indices) >= 0
        middles, (first, second) = rows.indices[found], pairs[owners[found]].T
        return middles, entry_places(self.dyads, middles, first), entry_places(self.dyads, middles, second)

    def affordable(self, pairs: np.ndarray, work: int, seed: int) -> np.ndarray:
        """A uniform sample of the pairs, as large as lets `paths` scan about `work` ties."""
        cost = int(self.degrees[pairs].min(axis=1).sum())
        return (
            pairs if cost <= work else pairs[draw_distinct(len(pairs), len(pairs) * work // cost + 1, seed)]
        )

    def from_legs(self, middles: np.ndarray, one: np.ndarray, other: np.ndarray) -> Triads:
        """The open triads among wedges, each given as its middle and two entries of that row."""
        neighbors = self.dyads.indices
        is_open = (one != other) & (entry_places(self.dyads, neighbors[one], neighbors[other]) < 0)
        middles, one, other = (
            middles[is_open],
            np.minimum(one, other)[is_open],
            np.maximum(one, other)[is_open],
        )
        gap = self.seniority[one] - self.seniority[other]
        # Row order will not do as the coin: ids often rise with the age of an account.
        in_order = np.where(
            gap == 0, pd.util.hash_array(one.astype(int)) < pd.util.hash_array(other.astype(int)), gap > 0
        )
        older, newer = np.where(in_order, one, other), np.where(in_order, other, one)
        actors = np.column_stack([neighbors[older], middles, neighbors[newer]])
        return Triads(actors.astype(np.int32), np.column_stack([older, newer]).astype(np.int32))


@shared
def _seniority(network: Network) -> Arrays:
    links = network.links
    formed = links["first"].to_numpy() if network.timed else np.zeros(len(links))
    order, seniority = np.argsort(formed).astype(np.int32), np.empty(len(links), np.int32)
    formed = formed[order]
    for block in blocks(len(order), BLOCK):
        seniority[order[block]] = len(order) + 1 - np.searchsorted(formed, formed[block], "right")
    del order, formed
    return {"by_entry": skeleton_of(link_matrix(links, network.n_actors, seniority)).data}


@bulky
def open_triads_of(network: Network) -> OpenTriads:
    return OpenTriads(network)

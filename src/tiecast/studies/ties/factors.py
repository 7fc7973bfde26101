"""The factors between a network's ties: correlation, constraint, and the social theories."""

from collections.abc import Collection
from itertools import combinations, permutations

import numpy as np

from tiecast.factorgraph.model import Factors, crowding_strengths, make_factors
from tiecast.factorgraph.sweeps import table_cells
from tiecast.graph.roles import SpannerMethod, hole_spanners
from tiecast.network.links import pair_keys, stable_order
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.studies.ties.layout import TIES_AT_ONCE, Layout

SUCCESSION, MIRRORS = "succession", "mirrors"

# A tie's many factors repeat the same evidence, so each is divided by their number to this power.
CROWDING = 0.75
# With more types, two ties only get a weight for sharing each: all the pairs would take types³ of memory.
MOST_CROSSED_TYPES = 8
TRANSITIVE, CYCLIC = 0, 1
# For each way that the sides ab, ac and bc can point (bit set: backwards), the order that reads them
# as x→y, y→z and then x→z, or z→x if they form a cycle.
SIDE_ORDER = np.array(
    [[0, 2, 1], [0, 1, 2], [0, 2, 1], [2, 1, 0], [1, 2, 0], [0, 1, 2], [1, 0, 2], [2, 0, 1]], np.int8
)
CYCLES = (2, 5)


@per_object
def triads(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle's three ties and its shape. Where a side is mutual, one direction is drawn at random."""
    ties, count = layout.ties_of_pair, len(layout.triangles.edges)
    # Added up, the three pairs' draws give a triangle random bits that do not depend on its place in the list.
    draws = (256 * layout.draws("pair", layout.seed, "triads", np.maximum(*ties.T))).astype(np.uint8)
    scopes, shapes = np.empty((count, 3), np.uint32), np.empty(count, np.uint16)
    for block in blocks(count, TIES_AT_ONCE):
        edges = layout.triangles.edges[block]
        bits = draws[edges[:, 0]] + draws[edges[:, 1]] + draws[edges[:, 2]]
        drawn = (bits[:, None] >> np.arange(3, dtype=np.uint8) & 1).astype(np.int8)
        backwards = np.where(ties[edges, drawn] >= 0, drawn, 1 - drawn)
        ways = backwards[:, 0] + 2 * backwards[:, 1] + 4 * backwards[:, 2]
        scopes[block] = np.take_along_axis(ties[edges, backwards], SIDE_ORDER[ways], axis=1)
        shapes[block] = np.isin(ways, CYCLES)
    return scopes, shapes


@per_object
def successions(layout: Layout, seconds: float) -> np.ndarray:
    """Pairs of ties that one actor used in quick succession: the most frequent, at most as many as ties."""
    network = layout.network
    if not network.timed or network.clock != "seconds" or network.waves:
        return np.empty((0, 2), np.uint32)
    events = np.flatnonzero(layout.tie_of_event >= 0).astype(np.int32)
    ends = ["source"] if network.directed else ["source", "target"]
    actors = network.events[ends].to_numpy()[events].ravel()
    order = stable_order(actors.astype(np.int64)).astype(np.int32)
    actors, events = actors[order], events[order // len(ends)]
    ties, gaps = layout.tie_of_event[events], np.diff(network.events["time"].to_numpy()[events])
    # Events at one instant have no order but that of their ids.
    quick = (np.diff(actors) == 0) & (np.diff(ties) != 0) & (gaps > 0) & (gaps <= seconds)
    keys = pair_keys(ties[:-1][quick], ties[1:][quick], len(layout), directed=False)
    keys, counts = np.unique(keys, return_counts=True)
    kept = np.sort(keys[np.argsort(-counts, kind="stable")[: len(layout)]])
    return np.column_stack(np.divmod(kept, len(layout))).astype(np.uint32)


@per_object
def hole_pairs(layout: Layout, spanners: SpannerMethod) -> np.ndarray:
    """Ties of two strangers with one spanner. Each spanner's ties are paired off along a random chain."""
    marked = hole_spanners(layout.network, method=spanners, seed=layout.seed)
    pairs = []
    for centre, rim in ((layout.source, layout.target), (layout.target, layout.source)):
        ties = np.flatnonzero(marked[centre])
        ties = ties[np.lexsort((layout.draws("tie", layout.seed, "holes", ties), centre[ties]))]
        chain = np.column_stack([ties[:-1], ties[1:]])[np.diff(centre[ties]) == 0]
        pairs.append(chain[layout.strangers(*rim[chain].T)])
    return np.vstack(pairs).astype(np.uint32)


def mirror_pairs(layout: Layout) -> np.ndarray:
    return layout.ties_of_pair[(layout.ties_of_pair >= 0).all(axis=1)]


def _products(shares: np.ndarray, arity: int, places: tuple[int, ...]) -> np.ndarray:
    """(cells, weights): products of the centred type indicators of the ties at `places`.

    Centring leaves the types' frequencies to the attributes, so a weight means the same in any network.
    """
    centred, cells = (np.eye(len(shares)) - shares)[:, 1:], table_cells(len(shares), arity)
    products = np.ones((len(cells), 1))
    for place in places:
        products = (products[:, :, None] * centred[cells[:, place], None, :]).reshape(len(cells), -1)
    return products


def _interactions(shares: np.ndarray, arity: int, ordered: bool) -> list[np.ndarray]:
    """The products of every two, and of all three, variables; added up by size unless `ordered`."""
    sizes = range(2, arity + 1)
    if ordered:
        return [_products(shares, arity, at) for n in sizes for at in combinations(range(arity), n)]
    return [
        np.add.reduce([_products(shares, arity, at) for at in permutations(range(arity), n)]) for n in sizes
    ]


def interaction_factors(name: str, scopes: np.ndarray, shares: np.ndarray, ordered: bool = False) -> Factors:
    features = np.hstack(_interactions(shares, scopes.shape[1], ordered)) * (2 if ordered else 1)
    if len(shares) > MOST_CROSSED_TYPES and scopes.shape[1] == 2:
        features = features[:, :: len(shares)]
    strengths = crowding_strengths(scopes, CROWDING, busiest=False)
    return make_factors(name, scopes, len(shares), features=features[None], strengths=strengths)


def triad_factors(layout: Layout, shares: np.ndarray, theories: Collection[str]) -> Factors:
    """One factor per triangle. Balance ("SB") ignores direction; status ("SS") adds what direction changes."""
    balance, transitive = _interactions(shares, 3, ordered=False), _interactions(shares, 3, ordered=True)
    turns = [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
    cyclic = [np.add.reduce([_products(shares, 3, turn[:n]) for turn in turns]) for n in (2, 3)]
    # Unused theories keep their weights, at no effect, so that any two networks' triads can share them.
    sb, ss = "SB" in theories, "SS" in theories and layout.network.directed
    features = [
        np.hstack(
            [term * sb for term in balance]
            + [2 * term * (ss and shape == TRANSITIVE) for term in transitive]
            + [2 * term * (ss and shape == CYCLIC) for term in cyclic]
        )
        for shape in (TRANSITIVE, CYCLIC)
    ]
    scopes, shapes = triads(layout)
    # A table has types³ cells, so more types get fewer triangles for the same work.
    step = max(1, -(-len(scopes) * len(shares) ** 3 // (8 * layout.most_triangles)))
    scopes, shapes = scopes[::step], shapes[::step]
    strengths = crowding_strengths(scopes, CROWDING, busiest=False)
    return make_factors(
        "triads", scopes, len(shares), kinds=shapes, features=np.stack(features), strengths=strengths
    )

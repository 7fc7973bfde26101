"""Uniform samples of the pairs at distance 2, of which there can be too many to list."""

import numpy as np
import pandas as pd

from tiecast.graph.entries import as_rows, entry_places
from tiecast.graph.pair_features import structure_of
from tiecast.network.links import pair_keys
from tiecast.network.network import Network
from tiecast.runtime.randomness import sample_rows

MOST_LISTED = 2_000_000
MOST_DRAWS = 20_000_000


def common_neighbours(network: Network, pairs: np.ndarray) -> np.ndarray:
    return structure_of(network).features(pairs, ["common_neighbors"])["common_neighbors"]


def pairs_at_distance_two(network: Network, most: int, rng: np.random.Generator) -> np.ndarray:
    """Distinct pairs (u, v), in random order, with a common neighbour of any direction but no link u → v."""
    skeleton, n_actors = network.skeleton, network.n_actors
    degree = np.diff(skeleton.indptr).astype(float)
    paths = degree * (degree - 1)
    if min(paths.sum(), n_actors**2) <= MOST_LISTED:
        pairs = np.column_stack((skeleton @ skeleton).nonzero())
        pairs = pairs[pairs[:, 0] != pairs[:, 1] if network.directed else pairs[:, 0] < pairs[:, 1]]
        return as_rows(sample_rows(_unlinked(network, pairs), most, rng))
    keys, batch = np.empty(0, np.int64), 3 * most + 10_000
    for _ in range(max(MOST_DRAWS // batch, 1)):
        middles = rng.permutation(np.repeat(np.arange(n_actors), rng.multinomial(batch, paths / paths.sum())))
        sizes = degree[middles].astype(int)
        first = rng.integers(sizes)
        second = (first + rng.integers(1, sizes)) % sizes
        ends = skeleton.indptr[middles, None] + np.column_stack([first, second])
        pairs = _unlinked(network, skeleton.indices[ends])
        # A pair is drawn once for each common neighbour, so keep it that much less often.
        pairs = pairs[rng.random(len(pairs)) * common_neighbours(network, pairs) < 1]
        keys = pd.unique(np.append(keys, pair_keys(pairs[:, 0], pairs[:, 1], n_actors, network.directed)))
        if len(keys) >= most:
            break
    return as_rows(np.column_stack(np.divmod(keys[:most], n_actors)))


def _unlinked(network: Network, pairs: np.ndarray) -> np.ndarray:
    return pairs[entry_places(network.adjacency, pairs[:, 0], pairs[:, 1]) < 0]

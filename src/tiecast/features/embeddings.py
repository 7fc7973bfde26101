"""Low-rank models of the ties, which compare two actors even if they have no neighbour in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from tiecast.dimensions.eigen import Operator, leading_eigenpairs
from tiecast.dimensions.products import times, unit_rows
from tiecast.features.activity import link_weights
from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.graph.entries import as_rows, row_totals
from tiecast.graph.pair_sums import share_out
from tiecast.network.derived import Arrays, shared
from tiecast.network.links import link_matrix
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import kernel

SCALES = {"coarse": 8, "middle": 24, "fine": 64}
"""How many leading eigenvectors each alignment is taken over."""
RANK = 256
MOST_ENTRIES = 16_000_000
SEARCHED_DIMENSIONS = 16


@dataclass(frozen=True, eq=False)
class Embedding:
    """A row of `vectors` for each actor, and named weightings of their dimensions."""

    vectors: np.ndarray
    filters: Mapping[str, np.ndarray]

    def products(self, pairs: np.ndarray) -> dict[str, np.ndarray]:
        """Each pair's inner product under each filter."""
        pairs, filters = as_rows(pairs), np.array(list(self.filters.values()), np.float32)
        found = np.empty((len(filters), len(pairs)), np.float32)
        share_out(partial(_multiply, self.vectors, filters, pairs, found), len(pairs))
        return dict(zip(self.filters, found, strict=True))

    @cached_property
    def lengths(self) -> dict[str, np.ndarray]:
        """An actor whom no eigenvector reaches holds only rounding error, and must align with nobody."""
        squares = self.products(np.repeat(np.arange(len(self.vectors))[:, None], 2, axis=1))
        return {name: np.sqrt(values + 1e-10) for name, values in squares.items()}


@kernel(fastmath={"reassoc", "contract"})
def _multiply(
    vectors: np.ndarray, filters: np.ndarray, pairs: np.ndarray, found: np.ndarray, start: int, stop: int
) -> None:
    for pair in range(start, stop):
        one, other = pairs[pair, 0], pairs[pair, 1]
        for weighting in range(len(filters)):
            total = np.float32(0)
            for dimension in range(vectors.shape[1]):
                total += vectors[one, dimension] * vectors[other, dimension] * filters[weighting, dimension]
            found[weighting, pair] = total


def _eigenpairs(
    operator: Operator, keys: np.ndarray, count: int, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """The search starts from numbers that follow the actors' ids, so a similar network gets a similar result."""
    start = np.empty((len(keys), count), np.float32)
    for rows in blocks(len(keys), 10_000):
        start[rows] = keyed_uniform(0, keys[rows, None], np.arange(count)) - 0.5
    values, vectors = leading_eigenpairs(
        operator, len(keys), count, np.random.default_rng(0), rounds, start=start
    )
    return values.clip(0), np.ascontiguousarray(vectors, np.float32)


@shared
def _spectrum(network: Network) -> Arrays:
    """Eigenvectors of the normalised ties, in which fresh and much-used ones count more, and actors' sizes."""
    links, n_actors = network.links, network.n_actors
    ties = link_matrix(links, n_actors, 1 + np.log(links["count"].to_numpy(np.float32)))
    if network.timed:
        ties.data *= link_weights(network, "lasting")
    ties = ties + ties.T
    strengths = row_totals(ties)
    # The added mean keeps small offshoots from taking eigenvectors of their own.
    sizes = np.sqrt(strengths + strengths.mean() + 1e-9, dtype=np.float32)
    count = min(SCALES["fine"], 2 + n_actors // 10, max(MOST_ENTRIES // n_actors, SCALES["coarse"]))
    ties.data *= (1 / sizes).repeat(np.diff(ties.indptr))
    ties.data *= (1 / sizes)[ties.indices]
    values, vectors = _eigenpairs(partial(times, ties), actor_keys(network), count, rounds=2)
    vectors[strengths == 0] = 0
    return {"values": values, "vectors": vectors, "sizes": sizes}


@per_object
def _spectral(network: Network) -> tuple[Embedding, np.ndarray]:
    values, vectors, sizes = _spectrum(network).values()
    # The first eigenvector only tells size, so the cosines leave it out.
    places = np.arange(len(values))
    filters = {
        f"{scale}_alignment": values**2 * (places > 0) * (places < end) for scale, end in SCALES.items()
    }
    return Embedding(vectors, filters | {"expected_tie": values}), sizes


@per_object
def _factors(network: Network) -> Embedding:
    """A truncated SVD of sources by targets. Its filters give the pair's entry in a ridge reconstruction."""
    n_sources = network.n_sources
    links = network.adjacency[:n_sources, n_sources:]
    back = links.T.tocsr()
    rank = min(RANK, n_sources, max(MOST_ENTRIES // network.n_actors, SCALES["coarse"]))
    values, sources = _eigenpairs(
        lambda block: times(links, times(back, block)), actor_keys(network)[:n_sources], rank, rounds=3
    )
    filters = {
        f"{scale}_low_rank": values / (values + values[min(end, len(values)) // 2] + 1)
        for scale, end in (("coarse", 8), ("middle", 64), ("fine", RANK))
    }
    filters["leading_low_rank"] = np.arange(len(values)) < 32
    return Embedding(np.concatenate([sources, times(back, sources)]), filters)


def alignments(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """`{scale}_alignment`, a cosine, and `expected_tie`, the weight that the eigenvectors give the pair.

    A two-mode network adds the `low_rank` reconstructions of the pair's link.
    """
    embedding, sizes = _spectral(network)
    columns, (one, other) = embedding.products(pairs), pairs.T
    for name, lengths in embedding.lengths.items():
        columns[name] *= (
            sizes[one] * sizes[other] if name == "expected_tie" else 1 / (lengths[one] * lengths[other])
        )
    return columns | (_factors(network).products(pairs) if network.two_mode else {})


@per_object
def _directions(network: Network) -> tuple[np.ndarray, KDTree]:
    directions = np.asarray(unit_rows(_spectral(network)[0].vectors[:, 1 : SEARCHED_DIMENSIONS + 1]))
    return directions, KDTree(directions[network.first_target :])


def best_aligned(network: Network, sources: np.ndarray, most: int) -> sparse.csr_array:
    """For each of `sources`, its cosines with about the nearest possible targets in the leading eigenvectors."""
    directions, tree = _directions(network)
    placed = np.flatnonzero(directions[sources].any(axis=1))
    gaps, found = tree.query(directions[sources[placed]], np.arange(min(most, tree.n)) + 1, eps=1)
    cells = np.repeat(placed, found.shape[1]), found.ravel() + network.first_target
    return sparse.csr_array(
        ((1 - gaps.ravel() ** 2 / 2).clip(0), cells), shape=(len(sources), network.n_actors)
    )

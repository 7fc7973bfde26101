"""Whether two actors move in the same circles, even if they have no neighbour in common."""

from functools import partial

import numpy as np
from scipy import sparse

from tiecast.dimensions.eigen import leading_eigenpairs
from tiecast.dimensions.products import scaled, times
from tiecast.features.activity import decay, link_ages
from tiecast.graph.entries import as_rows
from tiecast.graph.pair_sums import share_out
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import kernel

SCALES = {"coarse": 8, "middle": 24, "fine": 64}
"""How many leading eigenvectors each alignment is taken over."""
MOST_ENTRIES = 16_000_000


@per_object
def _modes(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Eigenpairs of the normalised ties, in which fresh and much-used ones count more, and actors' sizes."""
    links, n_actors = network.links, network.n_actors
    weights = 1 + np.log(links["count"].to_numpy(np.float32))
    if network.timed:
        weights *= decay(link_ages(network), "lasting")
    arcs = sparse.csr_array((weights, (links["source"], links["target"])), shape=(n_actors, n_actors))
    ties = (arcs + arcs.T).tocsr()
    strengths = ties.sum(axis=1)
    # The added mean keeps small offshoots from taking eigenvectors of their own.
    sizes = np.sqrt(strengths + strengths.mean() + 1e-9, dtype=np.float32)
    count = min(SCALES["fine"], 2 + n_actors // 10, max(MOST_ENTRIES // n_actors, SCALES["coarse"]))
    operator = partial(times, scaled(ties, 1 / sizes, 1 / sizes))
    values, vectors = leading_eigenpairs(operator, n_actors, count, np.random.default_rng(0), rounds=2)
    vectors[strengths == 0] = 0
    return values.clip(0).astype(np.float32), np.ascontiguousarray(vectors, np.float32), sizes


def alignments(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """`{scale}_alignment`, a cosine, and `expected_tie`, the weight that the eigenvectors give the pair."""
    values, vectors, sizes = _modes(network)
    pairs, ends = as_rows(pairs), np.minimum(list(SCALES.values()), len(values))
    found = np.empty((len(SCALES) + 1, len(pairs)), np.float32)
    share_out(lambda start, stop: _compare(values, vectors, ends, pairs, start, stop, found), len(pairs))
    cosines = {f"{scale}_alignment": row for scale, row in zip(SCALES, found, strict=False)}
    return cosines | {"expected_tie": found[-1] * sizes[pairs[:, 0]] * sizes[pairs[:, 1]]}


@kernel
def _compare(
    values: np.ndarray,
    vectors: np.ndarray,
    ends: np.ndarray,
    pairs: np.ndarray,
    start: int,
    stop: int,
    found: np.ndarray,
) -> None:
    """The first eigenvector only tells size, so the cosines leave it out."""
    for pair in range(start, stop):
        one, other = vectors[pairs[pair, 0]], vectors[pairs[pair, 1]]
        tie, shared, first, second, begin = values[0] * one[0] * other[0], 0.0, 0.0, 0.0, 1
        for scale in range(len(ends)):
            for mode in range(begin, ends[scale]):
                x, y = values[mode] * one[mode], values[mode] * other[mode]
                tie += x * other[mode]
                shared, first, second = shared + x * y, first + x * x, second + y * y
            # An actor whom no eigenvector reaches holds only rounding error, and aligns with nobody.
            found[scale, pair], begin = shared / np.sqrt((first + 1e-10) * (second + 1e-10)), ends[scale]
        found[len(ends), pair] = tie

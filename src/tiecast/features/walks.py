"""What lies beyond common neighbours: longer walks between two actors, and the surroundings of each."""

from dataclasses import dataclass
from math import ceil, log
from typing import Self

import numpy as np
from scipy import sparse

from tiecast.features.activity import age_levels, decay, tie_age_codes
from tiecast.features.neighbours import embeddedness
from tiecast.graph.communities import find_components
from tiecast.graph.entries import row_totals
from tiecast.graph.pair_features import inverse, structure_of
from tiecast.graph.walks import RandomWalks
from tiecast.network.derived import Arrays, bulky, shared
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData

LONGEST = 9
SHORT = 5
RETURNS = (2, 3, 4, 6)
EXACT_WORK = 500_000_000
"""Up to this many sources times ties, the longest walks are followed wherever they go."""
EXACT_SHORT_WORK = 10_000_000_000
DENSE = 10
"""From this mean degree, walks spread too fast for local push to follow, and short ones say nearly all."""
PUSHED_WORK = 25_000_000
PERCENT = np.float32(100)


@dataclass(frozen=True)
class WalkLimits(PlainData):
    """How far walks are followed, as `RandomWalks` takes it: between two actors, and back to the start."""

    steps: int
    resolution: int
    return_resolution: int

    def __post_init__(self) -> None:
        if not (SHORT <= self.steps <= LONGEST and min(self.resolution, self.return_resolution) > 0):
            raise ValueError("its walks have no valid length")

    @classmethod
    def of(cls, network: Network) -> Self:
        """Resolutions are powers of four, so that a network's snapshots mostly agree."""
        ties, sources = max(network.skeleton.nnz, 1), network.n_sources
        exact, pushed = (4 ** ceil(log(size, 4)) for size in (8 * ties, max(PUSHED_WORK / sources, 256)))
        if ties * sources <= EXACT_WORK:
            return cls(SHORT if network.two_mode else LONGEST, exact, exact)
        if ties * sources <= EXACT_SHORT_WORK and ties >= DENSE * sources:
            return cls(SHORT, exact, pushed)
        return cls(SHORT if network.two_mode else LONGEST, pushed, pushed)


@bulky
def _walks(network: Network) -> RandomWalks:
    """With times, a walk prefers the ties that were used lately."""
    skeleton = network.skeleton
    weights = (
        decay(age_levels(network), "lasting")[tie_age_codes(network)] if network.timed else skeleton.data
    )
    return RandomWalks(sparse.csr_array((weights, skeleton.indices, skeleton.indptr), skeleton.shape))


@per_object
@shared
def surroundings(network: Network, resolution: int) -> Arrays:
    """For each actor: its neighbours' degrees, its component's size, its clustering and its walks' returns."""
    skeleton, degree = network.skeleton, structure_of(network).degree
    linked, starts = degree > 0, skeleton.indptr[:-1][degree > 0]
    columns = {"neighbor_degree": row_totals(skeleton, degree) * inverse(degree)}
    for name, extreme in (("least", np.minimum), ("most", np.maximum)):
        columns[f"{name}_neighbor_degree"] = values = np.zeros(len(degree))
        values[linked] = extreme.reduceat(np.diff(skeleton.indptr)[skeleton.indices], starts)
    components = _components(network)
    columns["component_size"] = np.bincount(components)[components] / len(degree) * PERCENT
    if not network.two_mode:
        columns["clustering"] = 2 * embeddedness(network)["triangles"] * inverse(degree * (degree - 1))
        themselves = np.repeat(np.arange(len(degree))[:, None], 2, axis=1)
        returns = _walks(network).chances(themselves, max(RETURNS), resolution)
        columns |= {f"return_{steps}": PERCENT * returns[steps - 1] for steps in RETURNS}
    return {name: values.astype(np.float32) for name, values in columns.items()}


@per_object
def _components(network: Network) -> np.ndarray:
    return find_components(network.skeleton)


def walk_features(network: Network, pairs: np.ndarray, limits: WalkLimits) -> dict[str, np.ndarray]:
    """`walk_{k}` is the degree-normalised count of walks of k steps, in percent, and `steps` the shortest.

    `walk_cosine_{k}` sets that against the two actors' own returns.
    """
    longest, walks = limits.steps, _walks(network)
    chances = walks.chances(pairs, longest, limits.resolution)
    counts = chances * (PERCENT * np.sqrt(np.divide(*walks.strengths[pairs.T].clip(1e-9))))
    lengths = range(3, longest + 1, 2) if network.two_mode else range(2, longest + 1)
    columns = {f"walk_{steps}": counts[steps - 1] for steps in lengths}
    columns["steps"] = np.where(chances[1:].any(axis=0), (chances[1:] > 0).argmax(axis=0) + 2, longest + 1)
    columns["connected"] = np.equal(*_components(network)[pairs.T])
    if network.two_mode:
        return columns
    around = surroundings(network, limits.return_resolution)
    for steps in range(2, min(longest, max(RETURNS)) + 1, 2):
        returns = np.sqrt(np.multiply(*around[f"return_{steps}"][pairs.T]))
        columns[f"walk_cosine_{steps}"] = counts[steps - 1] * inverse(returns)
    return columns

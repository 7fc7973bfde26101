"""Make the ties of a synthetic network friendly or hostile."""

import numpy as np
from scipy import sparse

from tiecast.config.synthetic import SyntheticSettings

# How far a mechanism at full strength outweighs the noise, whose deviation is 1.
FULL_STRENGTH = 3.0
BALANCE_ROUNDS = 12


def hostile_ties(
    links: np.ndarray, membership: np.ndarray, settings: SyntheticSettings, rng: np.random.Generator
) -> np.ndarray:
    """Mark the share `negative_ties` of `links` that is least liked. `membership` is actors × groups."""
    source, target = links.T
    rank = rng.normal(size=len(membership))
    together = (membership[source] & membership[target]).any(axis=1)
    motives = settings.tie_groups * together + settings.status * (rank[target] - rank[source]) / 2
    own_liking = rng.normal(size=len(links)) + FULL_STRENGTH * motives
    pressure = np.zeros(len(links))
    hostile = _lowest(own_liking, settings.negative_ties)
    for _ in range(BALANCE_ROUNDS):
        # Half the ties at a time, or two ties that disagree would swap their signs for ever.
        moving = rng.random(len(links)) < 0.5
        pressure[moving] = _balance_pressure(links, hostile, len(membership))[moving]
        hostile = _lowest(own_liking + FULL_STRENGTH * settings.balance * pressure, settings.negative_ties)
    return hostile


def _lowest(liking: np.ndarray, share: float) -> np.ndarray:
    return np.argsort(np.argsort(liking)) < round(share * len(liking))


def _balance_pressure(links: np.ndarray, hostile: np.ndarray, n_actors: int) -> np.ndarray:
    """Positive where a tie's mirror is friendly, and where a friendly tie would balance its triangles."""
    source, target = links.T
    signs = sparse.csr_array((np.where(hostile, -1.0, 1.0), (source, target)), shape=(n_actors, n_actors))
    relations = (signs + signs.T).sign()
    triangles = relations[source].multiply(relations[target]).sum(axis=1)
    return np.tanh(triangles) + signs[target, source]

"""Random draws that follow actors' ids, so that a few more events or actors leave the other draws as they were."""

import numpy as np
import pandas as pd

from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

ODD = np.uint64(0x9E3779B97F4A7C15)


@per_object
def actor_keys(network: Network) -> np.ndarray:
    """A 64-bit hash of each actor's id and mode."""
    keys = pd.util.hash_array(network.ids.to_numpy(object), categorize=False)
    keys[network.n_sources :] *= ODD
    return keys


def keyed_uniform(seed: int, *keys: np.ndarray) -> np.ndarray:
    """Numbers from 0 to 1, each of which depends on the seed and on its own integer in each of `keys` alone."""
    mixed = np.full(1, seed + 1, np.uint64)
    for key in keys:
        mixed = mixed * ODD + key.astype(np.uint64, copy=False)
        mixed = pd.util.hash_array(mixed.ravel()).reshape(mixed.shape)
    return (mixed >> np.uint64(11)) * 2.0**-53

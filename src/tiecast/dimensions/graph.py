"""Read any adjacency matrix as the simple undirected graph that social dimensions describe."""

from typing import Any

import numpy as np
from scipy import sparse

from tiecast.errors import InputError

ACTOR_BITS = 32


def edge_keys(adjacency: Any) -> tuple[np.ndarray, int]:
    """One sorted key per distinct edge, and the number of actors.

    Any non-zero entry off the diagonal is an edge, whatever its direction, weight or sign. A key does
    not depend on the number of actors, so it stays valid as a network grows.
    """
    entries = sparse.coo_array(adjacency)
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1]:
        raise InputError(
            f"An adjacency matrix must be square, but this one has shape {entries.shape}. "
            "To cross-validate, extract the whole network's dimensions first and split their rows."
        )
    if not np.isfinite(entries.data).all():
        raise InputError("The adjacency matrix holds NaN or infinite entries.")
    keys = np.minimum(entries.row, entries.col).astype(np.int64)
    keys <<= ACTOR_BITS
    keys |= np.maximum(entries.row, entries.col)
    keys = keys[(entries.data != 0) & (entries.row != entries.col)]
    keys.sort()
    distinct = np.ones(len(keys), dtype=bool)
    distinct[1:] = keys[1:] != keys[:-1]
    return keys[distinct], entries.shape[0]


def endpoints(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the higher actor of each edge."""
    return (keys >> ACTOR_BITS).astype(np.int32), (keys & (2**ACTOR_BITS - 1)).astype(np.int32)


def simple_graph(adjacency: Any) -> sparse.csr_array:
    """The symmetric float32 matrix of ones, without self-loops."""
    keys, n_actors = edge_keys(adjacency)
    upper = sparse.csr_array((np.ones(len(keys), np.float32), endpoints(keys)), shape=(n_actors, n_actors))
    return (upper + upper.T).tocsr()


def check_positive(**numbers: Any) -> None:
    for name, number in numbers.items():
        if not isinstance(number, int | np.integer) or number < 1:
            raise InputError(f"{name} must be a whole number of at least 1, not {number!r}.")

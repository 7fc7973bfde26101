"""Seeds and uniform draws.

Each task derives its seed from its name, so no result depends on the order or place of the work.
"""

import hashlib

import numpy as np

from tiecast.runtime.arrays import sorted_distinct


def derive_seed(seed: int, *name: object) -> int:
    """A seed below 2**31 for the task called `name`, the same in every process."""
    digest = hashlib.sha256("\x1f".join(map(str, (seed, *name))).encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1


def derive_rng(seed: int, *name: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, *name))


def sample_rows(rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """At most `most` of the rows, in random order."""
    return rows[rng.choice(len(rows), min(most, len(rows)), replace=False)]


def draw_distinct(total: int, count: int, seed: int) -> np.ndarray:
    """`count` different integers below `total`, uniformly, in ascending order."""
    rng = np.random.default_rng(seed)
    if total <= 8 * count:
        return np.sort(rng.choice(total, count, replace=False, shuffle=False))
    # `choice` would list all `total` numbers to draw as few as a fiftieth of them.
    drawn = np.empty(0, np.int64)
    while len(drawn) < count:
        drawn = sorted_distinct(np.append(drawn, rng.integers(total, size=count - len(drawn))))
    return drawn


def chained(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(p, 2) places that join the members of each group in a chain of random order."""
    order = rng.permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    steps = np.flatnonzero(np.diff(groups[order]) == 0)
    return np.column_stack([order[steps], order[steps + 1]])

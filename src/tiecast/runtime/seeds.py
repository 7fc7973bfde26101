"""Each task derives its seed from its name, so no result depends on the order or place of the work."""

import hashlib

import numpy as np


def derive_seed(seed: int, *name: object) -> int:
    """A seed below 2**31 for the task called `name`, the same in every process."""
    digest = hashlib.sha256("\x1f".join(map(str, (seed, *name))).encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1


def derive_rng(seed: int, *name: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, *name))

import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    if not os.environ.get("TIECAST_MIRROR"):
        pytest.skip("needs real data: set TIECAST_MIRROR")
    return Path(os.environ["TIECAST_MIRROR"]).resolve()


@pytest.fixture(scope="session")
def real_dataset(mirror):
    from tiecast.datasets.catalogue import load

    return cache(load)

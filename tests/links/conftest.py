import pytest

from tiecast.config.synthetic import SyntheticSettings
from tiecast.network.snapshots import cut_snapshots
from tiecast.network.synthetic import generate


@pytest.fixture(scope="session")
def planted():
    return cut_snapshots(
        generate(SyntheticSettings(n_actors=150, n_links=1800, reciprocity=0.6, closure=0.8))
    )

import pandas as pd
import pytest

import tiecast
from tiecast.config.synthetic import SyntheticSettings
from tiecast.network.build import build_network
from tiecast.network.snapshots import cut_snapshots
from tiecast.network.synthetic import generate


@pytest.fixture(scope="session")
def timed_network():
    def build(rows, **facts):
        events = pd.DataFrame(rows, columns=["source", "target", "time"]).astype(
            {"source": str, "target": str}
        )
        return cut_snapshots(build_network(events.astype({"time": float}), clock="periods", **facts))

    return build


@pytest.fixture(scope="session")
def run_study():
    def run(network, seed=0, **settings):
        return tiecast.predict_closure(network, seed=seed, **{"training_triads": 2000, **settings}).tables

    return run


@pytest.fixture(scope="session")
def grown():
    return cut_snapshots(generate(SyntheticSettings(n_actors=150, n_links=1500), 0))


@pytest.fixture(scope="session")
def tables(run_study, grown):
    return run_study(grown, ablations=True, repeats=2, test_intervals=2)

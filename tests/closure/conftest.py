import pandas as pd
import pytest

from tiecast.config.closure import ClosureSettings
from tiecast.config.synthetic import SyntheticSettings
from tiecast.evaluation.conclude import conclude
from tiecast.evaluation.evaluate import evaluate
from tiecast.network.build import build_network
from tiecast.network.snapshots import cut_snapshots
from tiecast.network.synthetic import generate
from tiecast.studies.closure.study import ClosureStudy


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
        study = ClosureStudy(ClosureSettings(**{"training_triads": 2000, **settings}))
        return conclude(study, network, [evaluate(study, network, seed)], seed)

    return run


@pytest.fixture(scope="session")
def grown():
    return cut_snapshots(generate(SyntheticSettings(n_actors=150, n_links=1500), 0))


@pytest.fixture(scope="session")
def tables(run_study, grown):
    return run_study(grown, ablations=True, repeats=2, test_intervals=2)

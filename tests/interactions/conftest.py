import numpy as np
import pandas as pd
import pytest

import tiecast
from tiecast.network.build import build_network

START, DAY = 1_700_000_000, 86400


def planted_events(n_actors=40, n_events=2500, days=84, seed=0):
    """Each source has four favourites, one of which it drops halfway. Some messages are answered within the hour."""
    rng = np.random.default_rng(seed)
    favourites = (np.arange(n_actors)[:, None] + rng.integers(1, n_actors, (n_actors, 4))) % n_actors
    sources, when = rng.integers(n_actors, size=n_events), rng.random(n_events)
    targets = favourites[sources, rng.integers(np.where(when < 0.5, 4, 3))]
    strays = rng.random(n_events) < 0.15
    targets[strays] = (sources[strays] + rng.integers(1, n_actors, strays.sum())) % n_actors
    events = pd.DataFrame({"source": sources, "target": targets, "time": START + np.round(when * days * DAY)})
    replies = events.sample(frac=0.3, random_state=seed).rename(
        columns={"source": "target", "target": "source"}
    )
    events = pd.concat([events, replies.assign(time=replies["time"] + rng.integers(60, 3600, len(replies)))])
    return events.astype({"source": "str", "target": "str"}).sort_values("time", ignore_index=True)


@pytest.fixture(scope="session")
def events():
    return planted_events()


@pytest.fixture(scope="session")
def network(events):
    return build_network(events)


@pytest.fixture(scope="session")
def result(network):
    return tiecast.predict_interactions(network, test_periods=1, training_events=2000, benchmark=True)

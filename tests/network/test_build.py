"""The fast sorting, against pandas' own."""

import numpy as np
import pandas as pd
import pytest

from tiecast.network import build


@pytest.mark.parametrize("columns", [[], ["time"], ["time", "label", "weight"], ["weight", "label"]])
@pytest.mark.parametrize("key_bits", [63, 18])
def test_events_are_sorted_as_pandas_sorts_them(monkeypatch, columns, key_bits):
    monkeypatch.setattr(build, "KEY_BITS", key_bits)
    random = np.random.default_rng(0)
    events = pd.DataFrame(
        {
            "source": random.integers(8, 12, 400),
            "target": random.integers(8, 12, 400),
            "time": random.integers(0, 4, 400).astype(float),
            "label": pd.array(random.choice(["b", "a", None], 400), dtype="str"),
            "weight": random.choice([-1.5, 2, np.nan], 400),
        }
    )[["source", "target", *columns]]
    network = build.build_network(events)
    named = network.events.assign(**{end: network.ids[network.events[end]] for end in ("source", "target")})
    order = [name for name in ("time", "source", "target", "label", "weight") if name in events]
    expected = events.astype({"source": "str", "target": "str"}).sort_values(order, ignore_index=True)
    pd.testing.assert_frame_equal(named, expected)


def test_a_network_without_events():
    events = pd.DataFrame({"source": [], "target": []})
    network = build.build_network(events, nodes=pd.DataFrame({"node": [2, 10], "age": [20, 30]}))
    assert network.nodes.to_dict("list") == {"node": ["10", "2"], "age": [30, 20]}
    assert network.links.empty

"""The fast sorting, against pandas' own."""

import numpy as np
import pandas as pd
import pytest

from tiecast.network import build, ids
from tiecast.network.ids import index_ids


@pytest.mark.parametrize("columns", [[], ["time"], ["time", "label", "weight"], ["weight", "label"]])
@pytest.mark.parametrize("key_bits", [63, 18])
@pytest.mark.parametrize("step", [1, 0.5, -1e9, 1e300])
def test_events_are_sorted_as_pandas_sorts_them(monkeypatch, columns, key_bits, step):
    monkeypatch.setattr(build, "KEY_BITS", key_bits)
    monkeypatch.setattr(build, "BLOCK_ROWS", 150)
    random = np.random.default_rng(0)
    events = pd.DataFrame(
        {
            "source": random.integers(8, 12, 400),
            "target": random.integers(8, 12, 400),
            "time": random.integers(0, 4, 400) * float(step),
            "label": pd.array(random.choice(["b", "a", None], 400), dtype="str"),
            "weight": random.choice([-1.5, 2, np.nan], 400),
        }
    )[["source", "target", *columns]]
    network = build.build_network(events)
    named = network.events.assign(**{end: network.ids[network.events[end]] for end in ("source", "target")})
    order = [name for name in ("time", "source", "target", "label", "weight") if name in events]
    expected = events.astype({"source": "str", "target": "str"}).sort_values(order, ignore_index=True)
    pd.testing.assert_frame_equal(named, expected)


@pytest.mark.parametrize(
    "values", [[0, 3, 10, 3], [5, 10**12, 7], ["07", "7", "10"], ["a", "a\0", "é" * 9], ["x" * 99, ""]]
)
def test_ids_are_numbered_in_the_order_of_their_text(values):
    column = pd.Series(values * 5).astype("str")
    distinct, (rows,) = index_ids([column])
    assert (list(distinct), list(distinct[rows])) == (sorted(set(column)), list(column))


def test_ids_that_share_a_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(ids, "HASH_MULTIPLIER", np.uint64(0))  # Only the last eight bytes count.
    distinct, (rows,) = index_ids([pd.Series(["one-----same", "other---same", "one-----same"])])
    assert (len(distinct), list(rows)) == (2, [0, 1, 0])


def test_a_network_without_events():
    events = pd.DataFrame({"source": [], "target": []})
    network = build.build_network(events, nodes=pd.DataFrame({"node": [2, 10], "age": [20, 30]}))
    assert network.nodes.to_dict("list") == {"node": ["10", "2"], "age": [30, 20]}
    assert network.links.empty

"""The fast numbering and sorting, against Python's and pandas' own."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiecast.io import hashing, ids
from tiecast.network import build

TEXT = st.tuples(st.sampled_from(["", "user_000000"]), st.text("ab\0é", max_size=10)).map("".join)


@pytest.mark.parametrize("threads", [1, 3])
@given(st.lists(st.lists(TEXT, min_size=1, max_size=40), min_size=1, max_size=4))
def test_the_kernel_numbers_as_python_does(threads, chunks):
    texts = [text for chunk in chunks for text in chunk]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hashing, "thread_count", lambda: threads)
        patch.setattr(hashing, "PIECE_ROWS", 7)
        distinct, codes = hashing.index_many(pa.chunked_array(chunks, pa.large_string()))
    assert distinct.to_pylist() == sorted(set(texts))
    assert distinct.take(codes).to_pylist() == texts


def test_both_ways_of_numbering_agree_where_hashes_collide(monkeypatch):
    columns = [pd.Series(numbers) for numbers in np.random.default_rng(0).integers(0, 400_000, (2, 300_000))]
    expected_ids, expected_rows = ids.index_ids(columns)
    monkeypatch.setattr(ids, "WORTH_COMPILING", 0)
    found_ids, found_rows = ids.index_ids(columns)
    assert found_ids.equals(expected_ids)
    assert np.array_equal(found_rows, expected_rows)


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

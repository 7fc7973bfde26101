"""The fast sorting, against pandas' own."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tiecast.errors import InputError
from tiecast.network import build, ids
from tiecast.network.build import build_network
from tiecast.network.history import foes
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


@pytest.mark.parametrize("values", [[0, 3, 10, 3], [5, 10**12, 7], ["07", "7", "10"]])
def test_ids_are_numbered_in_the_order_of_their_text(values):
    column = pd.Series(values * 5).astype("str")
    distinct, (rows,) = index_ids([column])
    assert (list(distinct), list(distinct[rows])) == (sorted(set(column)), list(column))


@pytest.mark.parametrize("multiplier", [ids.HASH_MULTIPLIER, np.uint64(0)], ids=["hashed", "all clash"])
@pytest.mark.parametrize("endings", [[""], ["", "é" * 9], ["", "\0"], ["", "x" * 99]])
def test_many_ids_are_numbered_in_the_order_in_which_they_occur(monkeypatch, multiplier, endings):
    monkeypatch.setattr(ids, "HASH_MULTIPLIER", multiplier)
    random = np.random.default_rng(0)
    texts = [
        f"{number}{endings[at % len(endings)]}" for at, number in enumerate(random.integers(0, 4000, 9000))
    ]
    whole = pa.array(texts, pa.large_string())
    distinct, codes = ids.number_values(pa.chunked_array([whole[:0], whole[:77], whole[77:]]))
    assert distinct.to_pylist() == list(dict.fromkeys(texts))
    assert distinct.take(codes).to_pylist() == texts


def test_a_network_without_events():
    events = pd.DataFrame({"source": [], "target": []})
    network = build.build_network(events, nodes=pd.DataFrame({"node": [2, 10], "age": [20, 30]}))
    assert network.nodes.to_dict("list") == {"node": ["10", "2"], "age": [30, 20]}
    assert network.links.empty


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_a_missing_id_is_refused(dtype):
    with pytest.raises(InputError, match="missing in the column 'source'"):
        build_network(pd.DataFrame({"source": ["a", None, "z"], "target": "b"}, dtype=dtype))


def test_a_signed_network_without_types_has_no_foes():
    assert foes(build_network(pd.DataFrame({"source": ["a"], "target": ["b"]}), signed=True)).n_links == 0

"""Times in a user's words, and snapshots that share memory."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tiecast.errors import InputError
from tiecast.io.read import read_network
from tiecast.io.results import write_frames
from tiecast.io.storage import load_dataset, save_dataset
from tiecast.network.build import build_network

SECONDS = [1579996800, 1580601600, 1585094400]  # 26 January, 2 February and 25 March 2020.


def network_at(times, name="time", **columns):
    return read_network(pd.DataFrame({"source": list("abc"), "target": list("bcd"), name: times, **columns}))


@pytest.mark.parametrize(
    "written",
    [
        SECONDS,
        [second * 1000 for second in SECONDS],
        [20200126, 20200202, 20200325],
        [43856, 43863, 43915],
        ["26/01/2020", "02/02/2020", "25/03/2020"],
    ],
)
def test_a_time_may_be_a_date_or_as_the_input_wrote_it(written):
    network = network_at(written, "date")
    assert network.time_of(written).tolist() == SECONDS
    for cut in (written[1], SECONDS[1], "2020-02-02", date(2020, 2, 2), pd.Timestamp("2020-03-01")):
        assert len(network.before(cut).events) == 2


def test_a_query_keeps_the_order_of_day_and_month():
    network = network_at(["26/01/2020", "02/02/2020", "25/03/2020"])
    np.testing.assert_array_equal(network.time_of(["01/02/2020", None]), [SECONDS[1] - 86_400, np.nan])


@pytest.mark.parametrize(("times", "cut"), [(SECONDS, "soon"), ([1, 2, 3], "2020-01-01"), (SECONDS, None)])
def test_a_time_that_cannot_be_read(times, cut):
    with pytest.raises(InputError):
        network_at(times).before(cut)


def test_a_stored_network_is_whole_and_its_snapshots_are_views(tmp_path):
    network = network_at([1, 2, 3], until=[None, 2.5, None], weight=[1, 2, 3], kind=["x", None, "y"])
    save_dataset(network, tmp_path / "dataset.json")
    stored = load_dataset(tmp_path / "dataset.json")
    pd.testing.assert_frame_equal(stored.events, network.events)
    snapshot = stored.before(2.5)
    assert (snapshot.n_actors, len(snapshot.links), stored.notes) == (3, 1, network.notes)
    for name in ("time", "until", "weight"):
        assert np.shares_memory(snapshot.events[name].to_numpy(), stored.events[name].to_numpy())


def test_loading_copies_no_column(tmp_path):
    times = np.arange(100_000.0)
    events = pd.DataFrame(
        {"source": times % 7, "target": times % 5, "time": times, "until": np.nan, "kind": "x"}
    )
    save_dataset(build_network(events), tmp_path / "dataset.json")
    allocated = pa.total_allocated_bytes()
    stored = load_dataset(tmp_path / "dataset.json")
    assert pa.total_allocated_bytes() - allocated < len(stored.events)


def test_a_network_stored_as_parquet_opens(tmp_path):
    network = network_at([1, 2, 3])
    tables = {name: getattr(network, name) for name in ("nodes", "events", "labels", "items", "pairs")}
    write_frames(tmp_path / "dataset.json", tables, kind="Network", facts={"clock": "periods", "cuts": []})
    pd.testing.assert_frame_equal(load_dataset(tmp_path / "dataset.json").links, network.links)

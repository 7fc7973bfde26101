from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiecast.config.snapshots import SnapshotSettings
from tiecast.errors import InputError
from tiecast.io.storage import load_dataset, save_dataset
from tiecast.network.build import build_network
from tiecast.network.history import Step, friendly
from tiecast.network.links import stable_order
from tiecast.network.snapshots import cut_by, cut_snapshots, describe_horizon

actors = st.sampled_from("abcdefg")
histories = st.lists(
    st.tuples(actors, actors, st.integers(0, 9), st.sampled_from(["x", "y", None])), min_size=1
)


def network_of(rows, **facts):
    return build_network(pd.DataFrame(rows, columns=["source", "target", "time", "label"]), **facts)


def pairs_of(network, table):
    return set(zip(network.ids[table["source"]], network.ids[table["target"]], strict=True))


def assert_same(left, right):
    for name in ("nodes", "events", "labels", "items", "pairs", "links"):
        pd.testing.assert_frame_equal(getattr(left, name), getattr(right, name))


def chain(count, **facts):
    return network_of([(f"a{i}", f"a{i + 1}", i * 86400, None) for i in range(count)], **facts)


@given(histories, st.booleans(), st.data())
def test_a_snapshot_equals_the_network_that_never_had_a_future(rows, directed, data):
    cut = data.draw(st.sampled_from([row[2] for row in rows]))
    past = network_of([row for row in rows if row[2] <= cut], directed=directed)
    assert_same(network_of(rows, directed=directed).before(cut), past)


@given(histories, st.booleans(), st.data())
def test_new_links_are_the_pairs_of_known_actors_first_tied_in_the_interval(rows, directed, data):
    start = data.draw(st.sampled_from([row[2] for row in rows]))
    pairs = [((s, t) if directed else (min(s, t), max(s, t)), time) for s, t, time, _ in rows]
    old = {pair for pair, time in pairs if time <= start}
    known = {actor for pair in old for actor in pair}
    expected = {
        p for p, time in pairs if start < time <= start + 3 and p[0] != p[1] and set(p) <= known
    } - old
    step = Step.last_of(replace(network_of(rows, directed=directed), cuts=(start, start + 3)))
    assert pairs_of(step.snapshot, pd.DataFrame(step.new_links, columns=["source", "target"])) == expected


@given(histories, st.randoms())
def test_the_order_of_rows_changes_nothing(rows, random):
    assert_same(network_of(rows), network_of(random.sample(rows, len(rows))))


def test_a_snapshot_hides_later_endings_items_and_cuts():
    events = pd.DataFrame({"source": ["a", "b"], "target": ["b", "a"], "time": [1, 3], "until": [3, None]})
    items = pd.DataFrame({"node": "a", "item": ["early", "late", "undated"], "time": [1, 3, None]})
    network = cut_snapshots(build_network(events, items=items))
    snapshot = network.before(1)
    assert pairs_of(snapshot, snapshot.links) == {("a", "b")}
    assert pairs_of(network, network.links) == {("b", "a")}
    assert snapshot.events["until"].isna().all()
    assert (snapshot.items["item"].tolist(), snapshot.cuts) == (["early"], (1,))
    declared = build_network(events, items=items, items_predate_links=True)
    assert set(declared.before(1).items["item"]) == {"early", "undated"}


def test_the_latest_known_type_holds():
    network = network_of([("a", "b", 2, "y"), ("a", "b", 1, "x"), ("a", "b", 3, None)])
    assert network.links[["count", "first", "last", "label"]].to_numpy().tolist() == [[3, 1, 3, "y"]]


def test_each_of_the_last_five_intervals_holds_a_tenth_of_the_links():
    network = cut_snapshots(chain(100))
    assert [len(network.before(cut).links) for cut in network.cuts] == [50, 60, 70, 80, 90, 100]


def test_uneven_intervals_give_a_horizon_in_links():
    network = cut_snapshots(
        network_of([(f"a{i}", f"a{i + 1}", i * i, None) for i in range(100)], clock="periods")
    )
    assert describe_horizon(network) == "about 10 new links (which last took 1880 periods)"


def test_cuts_by_duration_and_by_date():
    by_duration = cut_by(chain(100), SnapshotSettings(horizon="30d"))
    assert np.divide(by_duration.cuts, 86400).tolist() == [9, 39, 69, 99]
    assert describe_horizon(by_duration) == "30 days"
    assert cut_by(chain(100), SnapshotSettings(at=["1970-01-11"])).cuts == (10 * 86400, 99 * 86400)


@pytest.mark.parametrize("days", [[140], [30_000], [20_000, 30_000]])
def test_stragglers_after_a_silence_make_no_interval(days):
    rows = [(f"a{i}", f"a{i + 1}", day * 86400, None) for i, day in enumerate([*range(100), *days])]
    network = cut_by(network_of(rows), SnapshotSettings(horizon="30d"))
    assert np.divide(network.cuts, 86400).tolist() == [9, 39, 69, days[-1]]
    assert describe_horizon(network) == "30 days"


def test_a_silence_joins_the_next_interval():
    rows = [(f"a{day}", f"a{day + 1}", day, None) for day in (*range(30), *range(200, 220))]
    assert cut_snapshots(network_of(rows, clock="periods"), horizon=10).cuts == (9, 19, 29, 209, 219)


@pytest.mark.parametrize(
    ("clock", "settings", "cause"),
    [
        ("seconds", {"horizon": "30"}, "needs a unit"),
        ("seconds", {"horizon": "1y"}, "longer than the whole history"),
        ("periods", {"horizon": "30d"}, "takes no unit"),
        ("seconds", {"at": ["1999-01-01"]}, "within the data's times"),
    ],
)
def test_cuts_that_do_not_fit_the_data_are_refused(clock, settings, cause):
    with pytest.raises(InputError, match=cause):
        cut_by(chain(30, clock=clock), SnapshotSettings(**settings))


def test_a_stored_network_opens_unchanged(tmp_path):
    network = cut_snapshots(
        network_of([("007", "7", 1, "x"), ("NA", "7", 2, None)], positive="x", signed=True)
    )
    save_dataset(network, tmp_path / "dataset.json")
    stored = load_dataset(tmp_path / "dataset.json")
    assert_same(stored, network)
    assert (stored.cuts, stored.positive, stored.signed) == (network.cuts, "x", True)


@given(
    st.lists(st.tuples(st.sampled_from(["ab", "ba", "bc"]), st.sampled_from(["+", "-", None])), min_size=1)
)
def test_a_tie_is_a_link_unless_its_latest_known_type_is_hostile(history):
    events = pd.DataFrame(
        [(*pair, time, sign) for time, (pair, sign) in enumerate(history)],
        columns=["source", "target", "time", "label"],
    )
    for directed in (True, False):
        network = build_network(events, positive="+", signed=True, directed=directed)
        for cut in range(len(history)):
            signed, friends = network.before(cut), friendly(network).before(cut)
            expected = pairs_of(signed, signed.links[signed.links["label"].fillna("+") == "+"])
            assert pairs_of(friends, friends.links) == expected
        assert pairs_of(network, friendly(network).links) == expected


def test_without_times_an_unsigned_repeat_of_a_hostile_tie_is_no_link():
    events = pd.DataFrame({"source": ["a", "a", "b"], "target": ["b", "b", "c"], "label": [None, "-", "+"]})
    network = build_network(events, positive="+", signed=True)
    assert pairs_of(network, friendly(network).links) == {("b", "c")}


def test_a_prediction_sees_no_undated_item_of_a_kind_that_snapshots_hold_by_date():
    events = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "time": [1, 3]})
    items = pd.DataFrame(
        {"node": "a", "item": [*"xyz"], "kind": ["book", "book", "club"], "time": [1, None, None]}
    )
    assert sorted(friendly(build_network(events, items=items)).items["item"]) == ["x", "z"]


@given(st.lists(st.sampled_from([0, 1, 7, 2**40, 2**59, 2**62])))
def test_the_packed_sort_is_stable_for_keys_of_any_size(keys):
    order = stable_order(np.array(keys, np.int64))
    assert order.tolist() == sorted(range(len(keys)), key=keys.__getitem__)

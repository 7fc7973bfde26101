"""Snapshots take turns in memory, and jobs share slow results, with no change in any number."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiecast
from tiecast.features import activity
from tiecast.network import derived
from tiecast.network.history import Step, steps_back
from tiecast.network.links import PairGroups
from tiecast.network.snapshots import cut_snapshots


def grown(seed=0):
    return cut_snapshots(tiecast.demo_network(n_actors=120, n_links=1200, seed=seed))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4))), st.booleans())
def test_events_are_grouped_by_pair_in_their_own_order(events, directed):
    expected = {}
    for row, ends in enumerate(events):
        expected.setdefault(ends if directed else tuple(sorted(ends)), []).append(row)
    groups = PairGroups.of(*np.array(events, int).reshape(-1, 2).T, 5, directed)
    rows = [
        groups.order[start:stop].tolist()
        for start, stop in zip(groups.bounds, groups.bounds[1:], strict=False)
    ]
    assert list(zip(zip(groups.source, groups.target, strict=True), rows, strict=True)) == sorted(
        expected.items()
    )


def test_only_the_snapshot_in_use_keeps_its_ties(monkeypatch):
    monkeypatch.setattr(derived, "LARGE", 0)
    network, other = grown(), grown(1)
    snapshots = [network, *(step.snapshot for step in steps_back(network, Step))]
    unrelated = other.skeleton
    for snapshot in snapshots:
        assert snapshot.skeleton is snapshot.skeleton
        assert [each for each in snapshots if "skeleton" in vars(each)] == [snapshot]
    assert other.skeleton is unrelated


@pytest.mark.parametrize("study", ["links", "closure"])
def test_taking_turns_and_sharing_change_no_prediction(study, monkeypatch, tmp_path):
    def predictions():
        return tiecast.fit(network := grown(), study).predict(network)

    expected = predictions()
    monkeypatch.setattr(derived, "LARGE", 0)
    monkeypatch.setattr(derived, "FEWEST_EVENTS_SHARED", 0)
    monkeypatch.setattr(derived, "_shared_files", [])
    derived.share_through(tmp_path, 1)
    pd.testing.assert_frame_equal(predictions(), expected)
    next(tmp_path.glob("*spectrum*")).write_bytes(b"damaged")
    # The second job must read the counts, for it cannot make them.
    monkeypatch.setattr(activity, "EventCounters", None)
    pd.testing.assert_frame_equal(predictions(), expected)


def test_a_new_version_deletes_the_shared_files_of_the_old_and_nothing_else(monkeypatch, tmp_path):
    monkeypatch.setattr(derived, "FEWEST_EVENTS_SHARED", 0)
    monkeypatch.setattr(derived, "_shared_files", [])
    (tmp_path / "v1-mine.npz").touch()
    for version in (1, 2):
        derived.share_through(tmp_path, version)
        activity.actor_activity(grown())
    assert sorted(file.name[:7] for file in tmp_path.iterdir()) == ["v1-mine", "v2-even"]

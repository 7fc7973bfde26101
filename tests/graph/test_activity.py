import numpy as np
import pandas as pd
import pytest

from tiecast.features.activity import NEVER, actor_activity, pair_activity
from tiecast.features.neighbours import common_neighbour_sums
from tiecast.network.build import build_network

EVENTS = pd.DataFrame(
    [("a", "b", 1), ("b", "c", 2), ("c", "a", 3), ("d", "b", 4), ("a", "b", 5), ("c", "c", 6)],
    columns=["source", "target", "time"],
)


def test_actors_are_described_by_the_ages_of_their_links():
    activity = actor_activity(build_network(EVENTS))
    np.testing.assert_allclose(activity["lasting_links_out"], [1 / 8, 1 / 4, 1 / 2, 1])
    np.testing.assert_allclose(activity["lasting_links_in"], [1 / 2, 9 / 8, 1 / 4, 0])
    np.testing.assert_allclose(activity["idle_out"], [0, 0.5, 0.25, 0], atol=1e-9)
    np.testing.assert_allclose(activity["idle_in"], [0.25, 0, 0.5, NEVER], atol=1e-9)
    np.testing.assert_allclose(activity["tenure"], [0.75, 0.75, 0.5, 0], atol=1e-9)


def test_each_leg_to_a_common_neighbour_decays_from_its_last_event():
    network, pairs = build_network(EVENTS), np.array([[3, 2], [2, 1]])
    table = common_neighbour_sums(network, pairs) | pair_activity(network, pairs)
    assert table["lasting_resource_allocation"][0] == pytest.approx(1 / 4 / 3)
    assert table["source_recent_resource_allocation"][0] == pytest.approx(1 / 3)
    assert table["target_recent_resource_allocation"][0] == pytest.approx(2**-10 / 3)
    assert list(table["reverse_link_age"]) == [NEVER, 0.5]


@pytest.mark.parametrize("directed", [True, False])
def test_the_unit_of_time_changes_nothing(directed):
    stretched = EVENTS.assign(time=EVENTS["time"] ** 3 * 1000)
    first, second = (actor_activity(build_network(table, directed=directed)) for table in (EVENTS, stretched))
    assert first.equals(second)


def test_a_network_without_times_has_no_activity():
    network = build_network(EVENTS.drop(columns="time"))
    assert actor_activity(network).shape == (4, 0)
    assert pair_activity(network, np.array([[0, 3]])) == {}

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tiecast.config.links import LinksSettings
from tiecast.config.synthetic import SyntheticSettings
from tiecast.errors import NotApplicable
from tiecast.network.build import build_network
from tiecast.network.snapshots import cut_snapshots
from tiecast.network.synthetic import generate
from tiecast.papers.links import degrees, growth
from tiecast.papers.links.estimates import pair_mean
from tiecast.papers.links.observations import link_observations, link_tests

ANALYSES = link_observations(LinksSettings(), 0)
EFFECTS = ["neighbour_similarity_over_null", "same_place_over_null", "homophily_gain", "influence_gain"]


def effects_with(**strengths):
    """Each statistic in standard errors, averaged over the kinds of item or place."""
    network = generate(SyntheticSettings.chance(n_actors=300, n_links=3000, **strengths))
    tests = link_tests({name: observe(network) for name, observe in ANALYSES.items()})["link_tests"]
    return (tests["value"] / (tests["ci_high"] - tests["value"]) * 1.96).groupby(tests["statistic"]).mean()


def test_nothing_is_found_in_a_random_network():
    assert effects_with()[EFFECTS].abs().max() < 2.5


def test_influence_alone_is_not_taken_for_homophily():
    effects = effects_with(influence=0.8)
    assert effects["influence_gain"] > 3 and effects["neighbour_similarity_over_null"] > 3
    assert effects["homophily_gain"] < 2


def test_planted_homophily_and_proximity_are_found():
    effects = effects_with(homophily=1, demography=0.6)
    assert effects["homophily_gain"] > 2 and effects["same_place_over_null"] > 3


def small_network():
    old = [(u, v, 1, "friend") for u, v in ("ab", "ba", "bc", "cb", "cd")] + [("e", "f", 1, "neighbour")]
    new = [(u, v, 2, "friend") for u, v in ("ac", "dc", "bd", "ae", "ea", "ag")]
    return cut_snapshots(build_network(pd.DataFrame(old + new, columns=["source", "target", "time", "kind"])))


def test_new_links_fall_into_their_classes():
    shares = (
        growth.link_classes(small_network(), np.random.default_rng(0))
        .query("interval == 'all'")
        .set_index("class")["value"]
    )
    counts = {"direct": 4, "reciprocated": 1, "bidirectional": 2, "closure": 2, "double closure": 1}
    assert (5 * shares).to_dict() == pytest.approx(counts)


def test_snapshots_are_counted_by_kind_and_together():
    assert growth.snapshots(small_network()).to_numpy().tolist() == [
        [1, "friend", 4, 5, 4],
        [1, "neighbour", 2, 1, 2],
        [1, "all", 6, 6, 4],
        [2, "friend", 6, 11, 6],
        [2, "neighbour", 2, 1, 2],
        [2, "all", 7, 12, 7],
    ]


def test_assortativity_matches_networkx():
    graph = nx.karate_club_graph()
    network = build_network(pd.DataFrame(list(graph.edges), columns=["source", "target"]), directed=False)
    assert degrees.correlations(network, np.random.default_rng(0)).loc[0, "value"] == pytest.approx(
        nx.degree_assortativity_coefficient(graph)
    )


def test_intervals_cover_the_mean_when_pairs_share_actors():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        pairs = rng.integers(100, size=(1500, 2))
        row = pair_mean(rng.normal(size=100)[pairs].sum(axis=1), pairs).row()
        covered += row["ci_low"] < 0 < row["ci_high"]
    assert 175 <= covered <= 198


@pytest.mark.parametrize(
    "name", ["activity_by_degree", "similarity_by_distance", "place_by_distance", "homophily", "influence"]
)
def test_a_skipped_analysis_names_the_option_that_it_needs(name):
    with pytest.raises(NotApplicable, match=r"--items|--nodes"):
        ANALYSES[name](small_network())

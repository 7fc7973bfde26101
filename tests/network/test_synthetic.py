"""Each strength is turned on alone, and measured against the network with all of them off."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy import stats

from tiecast.config.synthetic import STRENGTHS, SyntheticSettings
from tiecast.errors import InputError
from tiecast.network.synthetic import generate, power_law_network
from tiecast.network.synthetic.demo import DAY

ACTORS, LINKS = 300, 4500
DENSITY = LINKS / (ACTORS * (ACTORS - 1))


@cache
def network_with(**strengths):
    known = {"labelled_actors": 1, "labelled_ties": 1, "negative_ties": 0.5}
    return generate(SyntheticSettings.chance(n_actors=ACTORS, n_links=LINKS, **known, **strengths))


# Every measure is scaled so that chance gives 1.
def on_links(network, similarity):
    off_diagonal = ~np.eye(ACTORS, dtype=bool)
    return (
        similarity[network.links["source"], network.links["target"]].mean() / similarity[off_diagonal].mean()
    )


def overlap(table, column):
    held = pd.crosstab(table["node"], table[column]).reindex(range(ACTORS), fill_value=0).to_numpy(float)
    return held @ held.T


def signs(network):
    matrix = np.zeros((ACTORS, ACTORS))
    matrix[network.links["source"], network.links["target"]] = np.where(
        network.links["label"] == "positive", 1, -1
    )
    return matrix


def late_arrival(network):
    first = network.items.groupby("node")["time"].min()
    return 1 + (first > network.events["time"].quantile(0.1)).mean()


def repeated_sources(network):
    sources = network.links.sort_values("first")["source"].to_numpy()
    return ACTORS * np.mean([(sources[lag:] == sources[:-lag]).mean() for lag in range(1, 100)])


def quick_repeats(network):
    repeated = network.links[network.links["count"] > 1]
    return 1 + (repeated["last"] - repeated["first"] <= DAY).mean()


def follower_spread(network):
    followers = network.adjacency.sum(axis=0)
    return followers.std() / np.sqrt(followers.mean())


def mutuality(network):
    return 1 + nx.reciprocity(nx.DiGraph(network.adjacency)) - DENSITY


def transitivity(network):
    graph = nx.Graph(network.skeleton)
    return nx.transitivity(graph) / nx.density(graph)


def shared_labels(network):
    return on_links(network, overlap(network.labels, "label"))


def same(attribute):
    return lambda network: on_links(network, overlap(network.nodes.assign(node=range(ACTORS)), attribute))


def closeness_in_age(network):
    age = network.nodes["age"].to_numpy()
    return 1 / on_links(network, np.abs(age[:, None] - age))


def shared_items(side):
    """Items that the source of a link took before it formed, or after, and that its target holds."""

    def measure(network):
        taken = network.links.merge(network.items, left_on="source", right_on="node")
        taken = taken[np.sign(taken["time"] - taken["first"]) == side]
        holders = network.items[["node", "item"]].rename(columns={"node": "target"})
        by_chance = (taken["item"].map(holders["item"].value_counts()) - 1).sum() / (ACTORS - 1)
        return len(taken.merge(holders, on=["target", "item"])) / by_chance

    return measure


def friendly_groupmates(network):
    return 1 + signs(network)[(overlap(network.labels, "label") > 0) & (signs(network) != 0)].mean()


def balanced_triangles(network):
    signed = signs(network) + signs(network).T
    return 1 + np.trace(signed @ signed @ signed) / np.trace(np.linalg.matrix_power(np.abs(signed), 3))


def agreeing_mirrors(network):
    products = signs(network) * signs(network).T
    return 1 + products[products != 0].mean()


def looked_up_to_look_down(network):
    return 1 - np.corrcoef(signs(network).sum(axis=0), signs(network).sum(axis=1))[0, 1]


EFFECTS = [
    ("growth", late_arrival, {}),
    ("burstiness", repeated_sources, {}),
    ("burstiness", quick_repeats, {}),
    ("attachment", follower_spread, {}),
    ("reciprocity", mutuality, {}),
    ("closure", transitivity, {}),
    ("groups", shared_labels, {"label_groups": 1}),
    ("label_groups", shared_labels, {"groups": 1}),
    ("demography", same("town"), {}),
    ("demography", same("country"), {}),
    ("demography", same("gender"), {}),
    ("demography", closeness_in_age, {}),
    ("homophily", shared_items(-1), {}),
    ("influence", shared_items(+1), {}),
    ("tie_groups", friendly_groupmates, {"label_groups": 1}),
    ("balance", balanced_triangles, {}),
    ("balance", agreeing_mirrors, {"reciprocity": 0.5}),
    ("status", looked_up_to_look_down, {}),
]


@pytest.mark.parametrize(("strength", "measure", "given_that"), EFFECTS)
def test_a_strength_does_what_it_says(strength, measure, given_that):
    off = measure(network_with(**given_that))
    weak, strong = (measure(network_with(**given_that, **{strength: value})) for value in (0.3, 0.9))
    assert off == pytest.approx(1, abs=0.12)
    assert off < weak < strong
    assert strong > 1.25


def test_every_strength_is_tested_and_switched_off_by_chance():
    assert {strength for strength, *_ in EFFECTS} == set(STRENGTHS)
    fields = list(SyntheticSettings.model_fields)
    assert fields[fields.index("growth") :] == list(STRENGTHS)


def test_chance_is_uniform_over_actors():
    links = network_with().links
    for end in ("source", "target"):
        assert stats.chisquare(np.bincount(links[end], minlength=ACTORS)).pvalue > 0.01


def test_the_default_has_all_that_the_studies_need():
    network = generate()
    assert (network.n_actors, len(network.links), len(network.events)) == (600, 6000, 9000)
    assert network.skeleton.sum(axis=0).min() > 0
    assert network.labels["node"].nunique() == 480 < len(network.labels)
    assert network.links["label"].isna().sum() == 1200
    assert (network.links["label"].dropna() == "negative").mean() == pytest.approx(0.2, abs=0.02)
    assert set(network.items["kind"]) == {"library", "tag", "group"}
    assert network.items["time"].notna().all()
    assert list(network.nodes) == ["node", "gender", "age", "town", "country"]


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: generate(SyntheticSettings(n_actors=40, n_links=200), seed),
        lambda seed: power_law_network(100, 300, 2.5, seed),
    ],
)
def test_the_seed_fixes_everything(make):
    first, again, other = make(1), make(1), make(2)
    for table in ("nodes", "events", "labels", "items"):
        pd.testing.assert_frame_equal(getattr(first, table), getattr(again, table))
    assert not first.events.equals(other.events)


@given(
    st.integers(4, 25),
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from([0, 1, 8]),
    st.fixed_dictionaries(
        dict.fromkeys(
            (*STRENGTHS, "repeats", "labelled_actors", "labelled_ties", "negative_ties"),
            st.sampled_from([0, 1]),
        )
    ),
)
def test_extreme_settings_give_the_size_asked_for(n_actors, fullness, items_per_actor, extremes):
    n_links = max(1, int(fullness * (n_actors * (n_actors - 1) // 4)))
    network = generate(
        SyntheticSettings(n_actors=n_actors, n_links=n_links, items_per_actor=items_per_actor, **extremes)
    )
    assert (network.n_actors, len(network.links)) == (n_actors, n_links)


def test_impossible_sizes_are_refused():
    with pytest.raises(ValidationError, match="at most 22 with 10 actors"):
        SyntheticSettings(n_actors=10, n_links=23)
    with pytest.raises(InputError, match="at most"):
        power_law_network(10, 40)


@pytest.mark.parametrize("exponent", [2.14, 3.0])
def test_a_power_law_network_has_its_size_and_tail(exponent):
    network = power_law_network(50_000, 250_000, exponent, directed=False)
    assert (network.n_actors, len(network.links), len(network.events)) == (50_000, 250_000, 250_000)
    assert network.ids.is_monotonic_increasing
    assert network.events["time"].is_monotonic_increasing
    assert (network.labels["node"].nunique(), network.labels["label"].nunique()) == (5000, 47)
    degrees = network.skeleton.sum(axis=0)
    assert 1 + 1 / np.log(degrees[degrees >= 30] / 29.5).mean() == pytest.approx(exponent, rel=0.1)
    label = network.labels.set_index("node")["label"]
    ends = pd.DataFrame({end: network.links[end].map(label) for end in ("source", "target")}).dropna()
    assert (ends["source"] == ends["target"]).mean() == pytest.approx(0.5, abs=0.1)

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.conditional_models import ConditionalLogit

import tiecast
from tiecast.features.event_log import EventLog
from tiecast.mechanisms.alternatives import RiskSet, draw_sample
from tiecast.mechanisms.estimate import estimate_mechanisms
from tiecast.mechanisms.history import Dyads, History
from tiecast.mechanisms.specification import chosen_terms
from tiecast.mechanisms.terms import term_values
from tiecast.network.build import build_network

EFFECTS = {"inertia": 1.5, "reciprocity": 1.0, "closure": 0.3, "popularity": 0.2, "same:gender": 0.6}
PUBLISHED = {
    "inertia": (4.42057, 0.19225),
    "reciprocity": (0.27151, 0.19735),
    "tie:friendship": (1.28779, 0.25673),
    "reverse_tie:friendship": (0.68625, 0.22930),
    "same:grade": (0.69847, 0.17607),
    "same:floor": (-0.28700, 0.16618),
}


def effects_of(network, terms=None, outcome="all events", **settings):
    effects = estimate_mechanisms(network, terms, **settings).effects
    return effects[effects["outcome"] == outcome].set_index("term")


def reasons(result):
    return dict(result.tables["skipped"].to_numpy())


def oracle(table, names):
    model = ConditionalLogit(table["chosen"], table[names], groups=table["event"])
    return model.fit(method="newton", disp=False)


@pytest.fixture(scope="module")
def planted(simulations):
    return simulations.simulate_events(EFFECTS, 120, 2500, seed=0)


def test_the_published_model_of_social_evolution(real_dataset):
    result = estimate_mechanisms(real_dataset("social-evolution"), PUBLISHED)
    effects = result.effects.query("outcome == 'all events'")
    assert np.allclose(effects[["estimate", "model_std_error"]], list(PUBLISHED.values()), atol=1e-4, rtol=0)
    assert result.tables["outcomes"]["aic"][0] == pytest.approx(1287.912, abs=1e-3)


@pytest.mark.parametrize(
    ("seed", "names"),
    [(0, [*EFFECTS, "difference:age"]), (1, ["cycle", "shared_partners", "target:age", "reciprocity"])],
)
def test_estimates_equal_those_of_statsmodels(simulations, seed, names):
    network = simulations.simulate_events(EFFECTS, 16, 70, seed)
    network = replace(network, events=network.events.assign(time=network.events["time"] // 2))
    table, ours = simulations.choice_table(network, names), effects_of(network, names)
    theirs = oracle(table, names)
    assert np.allclose(ours["estimate"], theirs.params, atol=1e-5)
    assert np.allclose(ours["model_std_error"], theirs.bse, rtol=1e-3)
    assert ours["alone_estimate"].iloc[0] == pytest.approx(oracle(table, names[:1]).params.iloc[0], abs=1e-5)


def test_first_links_choose_among_actors_not_yet_contacted(simulations):
    network, names = simulations.simulate_events(EFFECTS, 16, 80, 2), ["reciprocity", "same:gender"]
    table = simulations.choice_table(network, ["inertia", *names]).query("inertia == 0")
    table = table[table.groupby("event")["chosen"].transform("any")]
    assert np.allclose(
        effects_of(network, names, "first links")["estimate"], oracle(table, names).params, atol=1e-5
    )


def test_errors_are_the_dyadic_sandwich_where_pairs_repeat(simulations):
    network, names = simulations.simulate_events({"inertia": 3}, 25, 400, 3), ["same:gender", "target:age"]
    ours, table = effects_of(network, names), simulations.choice_table(network, names)
    odds = np.exp(table[names] @ ours["estimate"])
    chances = odds / odds.groupby(table["event"]).transform("sum")
    centred = table[names] - table[names].mul(chances, axis=0).groupby(table["event"]).transform("sum")
    ends = np.sort(table[["source", "target"]].to_numpy(), axis=1)
    scores = centred.mul(table["chosen"] - chances, axis=0).groupby([ends[:, 0], ends[:, 1]]).sum()
    overlap = np.array([[bool(set(one) & set(other)) for one in scores.index] for other in scores.index])
    bread = np.linalg.inv(centred.T @ centred.mul(chances, axis=0))
    dyadic, by_pair = (
        np.diag(bread @ scores.T.to_numpy() @ w @ scores.to_numpy() @ bread)
        for w in (overlap, np.eye(len(scores)))
    )
    assert np.allclose(ours["std_error"], np.sqrt(np.maximum(dyadic, by_pair)), rtol=1e-3)
    assert (ours["std_error"] > 1.3 * ours["model_std_error"]).all()


def test_planted_effects_are_found_with_all_or_sampled_alternatives(planted):
    whole, sampled = effects_of(planted, EFFECTS), effects_of(planted, EFFECTS, alternatives=15)
    assert (abs(whole["estimate"] - list(EFFECTS.values())) < 3 * whole["std_error"]).all()
    assert (whole["ci_low"] > 1).all()
    for column in ("estimate", "alone_estimate"):
        assert (abs(sampled[column] - whole[column]) < 1.5 * whole["std_error"]).all()


def test_each_target_is_drawn_as_often_as_its_weight_says(simulations):
    network = simulations.simulate_events(EFFECTS, 30, 120, 4)
    friends = pd.DataFrame(
        {"source": [0, 9, 0], "target": [5, 0, 7], "relation": "friend", "time": [1, 2, 110.0]}
    )
    network = replace(network, relations=friends)
    history, terms = (
        History(network, EventLog.of(network)),
        chosen_terms(network, [*EFFECTS, "tie:friend"])[0],
    )
    risk, rng = RiskSet.of(np.ones(30, bool)), np.random.default_rng(0)
    sample = draw_sample(history, terms, risk, np.zeros(1, np.int32), np.array([90.0]), 100_000, rng)
    dyads = Dyads(history, np.column_stack([np.zeros(30, int), np.arange(30)]), np.full(30, 90.0))
    chances = 1 / sample.weights(dyads, np.zeros(30, int), np.zeros(30, int))[0]
    assert len(sample.units) == 5
    assert np.allclose(np.bincount(sample.targets[0], minlength=30)[1:] / 100_000, chances[1:], atol=0.003)


def test_unequal_actors_do_not_pass_for_closure_or_reciprocity(simulations):
    networks = [
        simulations.simulate_events({}, 50, 1000, seed, spread=1.3, related=True) for seed in range(8)
    ]
    effects = pd.concat(effects_of(network, rewirings=10) for network in networks).loc[
        ["reciprocity", "closure"]
    ]
    assert (effects["alone_ci_low"] > 1).mean() > 0.7
    assert (effects["estimate"] / effects["std_error"]).groupby("term").mean().max() < 0.6


def test_on_noise_nothing_is_found_and_the_ranking_is_chance(simulations, planted):
    result = estimate_mechanisms(simulations.simulate_events({}, 40, 1200, 1), ["reciprocity", "same:gender"])
    assert result.sentences[0] == "No term is clearly associated with the ties."
    noise, signal = (r.tables["fit"].query("metric == 'auc'") for r in (result, estimate_mechanisms(planted)))
    assert noise["value"].between(0.42, 0.58).all()
    assert (signal["ci_low"] > 0.55).all()


def test_the_fit_does_not_learn_from_the_events_that_it_ranks(simulations):
    earlier, later = (simulations.simulate_events({"same:gender": b}, 30, 800, 0) for b in (0.4, -9))
    events = pd.concat(
        [earlier.events, later.events[:200].assign(time=np.arange(800.0, 1000))], ignore_index=True
    )
    result = estimate_mechanisms(replace(earlier, events=events), "same:gender")
    assert result.effects["estimate"][0] < 0
    assert result.tables["fit"]["value"][0] < 0.35


def test_a_growing_network_has_no_popularity_that_is_only_age():
    rng, sources = np.random.default_rng(0), np.arange(10, 250).repeat(4)
    events = pd.DataFrame(
        {"source": sources, "target": rng.integers(sources), "time": np.arange(len(sources))}
    )
    network = build_network(events.astype({"source": str, "target": str}), clock="periods")
    assert effects_of(network, "popularity", risk_set="all")["ci_low"].item() > 1.5
    assert effects_of(network, "popularity")["odds_ratio"].item() == pytest.approx(1, abs=0.12)


def test_terms_that_cannot_be_estimated_get_a_note_and_spoil_no_other(simulations):
    network = simulations.simulate_events({**EFFECTS, "same:gender": 40}, 30, 300, 0)
    nodes = network.nodes.assign(months=12 * network.nodes["age"], planet="Earth")
    names = [
        "inertia",
        "same:gender",
        "target:age",
        "target:months",
        "same:planet",
        "activity",
        "difference:gender",
    ]
    result = estimate_mechanisms(replace(network, nodes=nodes), names)
    notes, effects = reasons(result), result.effects.query("outcome == 'all events'")
    assert list(effects["term"]) == ["inertia", "target:age"]
    assert "without exception" in notes["same:gender in all events"]
    assert "follows from" in notes["target:months in all events"]
    assert "the same for all" in notes["same:planet in all events"]
    assert "source alone" in notes["activity in all events"]
    assert {"inertia in first links", "difference:gender"} <= set(notes)
    within = simulations.choice_table(network, names[:3]).query("`same:gender` == 1")
    assert np.allclose(effects["estimate"], oracle(within, ["inertia", "target:age"]).params, atol=1e-4)


def test_the_scale_of_an_attribute_changes_only_its_unit(planted):
    small = planted.before(300)
    huge = replace(small, nodes=small.nodes.assign(age=small.nodes["age"] * 1e60))
    usual, scaled = (
        effects_of(network, ["inertia", "difference:age"])["estimate"] for network in (small, huge)
    )
    assert np.allclose(scaled * [1, 1e60], usual)


def test_an_undated_attribute_needs_naming_but_always_gets_its_mixing(planted):
    small = planted.before(300)
    network = replace(small, nodes=small.nodes.rename(columns={"gender": "Club"}))
    result = estimate_mechanisms(network)
    assert list(result.effects["term"].unique()) == [
        "inertia",
        "reciprocity",
        "closure",
        "popularity",
        "difference:age",
    ]
    assert "--fixed Club" in reasons(result)["the attribute Club"]
    assert set(result.tables["mixing"]["attribute"]) == {"Club", "age"}
    assert list(effects_of(network, ["same:club", "target:club=m"]).index) == ["same:Club", "target:Club=m"]
    assert "same:Club" in effects_of(replace(network, fixed=("Club",))).index


@pytest.mark.parametrize(
    ("term", "message"),
    [("triads", "not a term"), ("same:town", "has gender and age"), ("tie:kin", "has none")],
)
def test_an_unknown_term_is_refused_with_what_there_is(planted, term, message):
    with pytest.raises(tiecast.InputError, match=message):
        estimate_mechanisms(planted, [term])


def test_relations_items_and_roles_count_from_just_after_their_time():
    events = pd.DataFrame({"source": list("acdefghijk"), "target": "b", "time": range(10)})
    spells = pd.DataFrame({"source": "a", "target": "b", "relation": "r", "time": [1, 6], "until": [3, None]})
    items = pd.DataFrame({"node": list("abab"), "item": list("xxyy"), "kind": "k", "time": [0, 2, 6, 1]})
    network = build_network(events, relations=spells, items=items, clock="periods")
    dyads = Dyads(
        History(network, EventLog.of(network)), np.tile([0, 1], (5, 1)), np.array([1, 2, 4, 6, 7.0])
    )
    values = term_values(chosen_terms(network, ["tie:r", "reverse_tie:r", "shared:k", "leader"])[0], dyads)
    assert np.allclose(values, [[0, 1, 0, 0, 1], [0] * 5, np.log2([1, 1, 2, 2, 3]), [0, 1, 1, 1, 1]])


def test_an_undirected_event_is_the_same_either_way_round(planted):
    small = replace(planted.before(400), directed=False)
    turned = replace(small, events=small.events.rename(columns={"source": "target", "target": "source"}))
    ours = effects_of(small)
    assert "reciprocity" not in ours.index
    assert ours.loc["inertia", "ci_low"] > 1
    pd.testing.assert_frame_equal(ours, effects_of(turned))
    assert estimate_mechanisms(small).tables["outcomes"]["cases"][0] == len(small.events)


def test_with_two_modes_only_targets_are_alternatives():
    rng, films = (
        np.random.default_rng(0),
        pd.DataFrame({"node": range(10), "mode": "target", "age": [0, 1] * 5}),
    )
    targets = rng.choice(10, 400, p=[0.05, 0.15] * 5)
    events = pd.DataFrame({"source": rng.integers(40, size=400), "target": targets, "time": range(400)})
    network = build_network(events, nodes=films, two_mode=True, clock="periods")
    effects = effects_of(network)
    assert list(effects.index) == ["inertia", "popularity", "target:age"]
    assert effects.loc["target:age", "alone_odds_ratio"] == pytest.approx(
        (targets % 2).sum() / (1 - targets % 2).sum()
    )


def test_actors_who_lack_a_category_do_not_dilute_the_default_homophily(simulations):
    whole = simulations.simulate_events({"same:gender": 1.5}, 60, 1000, 0)
    network = replace(
        whole, nodes=whole.nodes.assign(gender=whole.nodes["gender"].where(np.arange(60) % 3 == 0))
    )
    default, named = (effects_of(network, terms).loc["same:gender"] for terms in (None, ["same:gender"]))
    assert named["ci_high"] < default["odds_ratio"]

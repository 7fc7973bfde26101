import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.discrete_model import Logit

from tiecast.mechanisms.estimate import estimate_mechanisms

FORMATION = {"reciprocity": 1.5, "closure": 0.5, "popularity": 0.1, "activity": -0.2, "same:gender": 0.8}
SURVIVAL = dict.fromkeys(FORMATION, 0) | {"reciprocity": 1.0}


def matrices(network):
    waves = np.zeros((3, network.n_actors, network.n_actors), int)
    waves[tuple(network.events[["time", "source", "target"]].to_numpy(int).T)] = 1
    return waves


def logistic(values, waves, at_risk):
    """`values` is (steps, sources, targets, terms). Each step has an intercept."""
    columns = np.column_stack([np.eye(2)[np.nonzero(at_risk)[0]], values[at_risk]])
    return Logit(waves[1:][at_risk], columns).fit(disp=False).params[2:]


def all_terms(simulations, network, waves, names):
    nodes = {name: network.nodes[name].to_numpy() for name in network.nodes}
    rows = range(network.n_actors)
    return np.array(
        [[simulations.dense_terms(wave, nodes, row, names) for row in rows] for wave in waves[:2]]
    )


def test_estimates_equal_logistic_regressions_on_the_observed_pairs(simulations):
    whole = simulations.simulate_waves(FORMATION, SURVIVAL, 40, seed=0)
    waves = matrices(whole)
    waves[1, :3] = waves[2, 3:5] = waves[2, :, 3:5] = 0
    absences = pd.DataFrame(
        {"node": whole.ids[:5], "time": [1, 1, 1, 2, 2], "left": [False] * 3 + [True] * 2}
    )
    network = simulations.from_waves(waves, whole.nodes, absences=absences)
    observed = np.tile(~np.eye(40, dtype=bool), (2, 1, 1))
    observed[:, :3] = observed[1, 3:5] = observed[1, :, 3:5] = False
    result = estimate_mechanisms(network, FORMATION)
    turnover, before, after = result.tables["turnover"], waves[:2] == 1, waves[1:] == 1
    for column, ties in {"made": ~before & after, "kept": before & after, "lost": before & ~after}.items():
        assert list(turnover[column]) == list((ties & observed).sum(axis=(1, 2)))
    assert list(turnover["unknown_after"]) == list((before & ~observed).sum(axis=(1, 2)))
    observed[1, :, :3] = False  # Whether these would have returned a tie is unknown.
    values = all_terms(simulations, network, waves, FORMATION)
    for outcome, at_risk in {"formation": ~before, "survival": before}.items():
        ours = result.effects.loc[result.effects["outcome"] == outcome, "estimate"]
        assert np.allclose(ours, logistic(values, waves, at_risk & observed), atol=1e-5)


def test_an_undirected_pair_counts_once_with_both_actors_popularity(simulations):
    directed = simulations.simulate_waves(FORMATION, SURVIVAL, 40, seed=1)
    waves = matrices(directed) | matrices(directed).transpose(0, 2, 1)
    network = simulations.from_waves(np.tril(waves), directed.nodes, directed=False)
    values = all_terms(simulations, network, waves, ["closure", "popularity"])
    values[..., 1] += values[..., 1].transpose(0, 2, 1).copy()
    effects = estimate_mechanisms(network, ["closure", "popularity"]).effects.query("outcome == 'formation'")
    assert np.allclose(effects["estimate"], logistic(values, waves, np.triu(waves[:2] == 0, 1)), atol=1e-5)


def test_planted_effects_are_found_with_all_or_sampled_pairs(simulations):
    network = simulations.simulate_waves(FORMATION, SURVIVAL, 250, seed=2)
    result = estimate_mechanisms(network, ["inertia", *FORMATION])
    whole, sampled = result.effects, estimate_mechanisms(network, FORMATION, alternatives=30).effects
    assert (abs(whole["estimate"] - [*FORMATION.values(), *SURVIVAL.values()]) < 3 * whole["std_error"]).all()
    for column in ("estimate", "alone_estimate"):
        assert (abs(sampled[column] - whole[column]) < 1.5 * whole["std_error"]).all()
    assert list(result.tables["skipped"]["what"]) == ["inertia in formation", "inertia in survival"]
    assert result.tables["fit"]["ci_low"][0] > 0.55


@pytest.mark.parametrize(("kept", "outcome"), [([0, 0], "formation"), ([0], "the effects")])
def test_waves_without_change_get_a_note(simulations, kept, outcome):
    whole = simulations.simulate_waves(FORMATION, SURVIVAL, 30, seed=0)
    result = estimate_mechanisms(simulations.from_waves(matrices(whole)[kept], whole.nodes))
    assert result.effects.empty
    assert outcome in set(result.tables["skipped"]["what"])


def test_gender_and_roles_in_closure_are_given_raw_and_adjusted(simulations):
    network = simulations.simulate_waves({"same:gender": 2.5}, {"same:gender": 0}, 200, seed=0, spread=0.8)
    result = estimate_mechanisms(network, "same:gender", closure_effects=True)
    effects = result.tables["closure_effects"].set_index("term")
    leader = effects.loc["leader at an end"]
    assert leader["alone_ci_low"] > 1
    assert abs(leader["estimate"]) < leader["alone_estimate"] / 2
    assert effects.loc["mixed gender", "ci_high"] < 1

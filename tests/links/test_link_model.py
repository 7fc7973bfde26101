from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import tiecast
from tiecast.errors import InputError
from tiecast.models.calibration import Calibration
from tiecast.network.build import build_network
from tiecast.network.snapshots import cut_snapshots
from tiecast.studies.links.steps import forward_steps
from tiecast.studies.registry import make_study

PAIR = ["source", "target"]


@pytest.fixture(scope="module")
def model(planted):
    return tiecast.fit(planted, "links")


def random_events(n_actors, count, seed=0):
    ends = np.random.default_rng(seed).integers(n_actors, size=(count, 2))
    return pd.DataFrame(ends, columns=PAIR).assign(time=np.arange(count))


def expected_links(model, network):
    every = pd.merge(*(pd.DataFrame({end: network.ids}) for end in PAIR), how="cross")
    return model.score(network, every)["probability"].sum()


def test_an_actors_list_is_the_same_alone_and_is_the_best_of_all_pairs(planted, model):
    actor, predictions = planted.ids[7], model.predict(planted)
    alone = model.predict(planted, actors=[actor])
    assert alone.equals(predictions[predictions["source"] == actor].reset_index(drop=True))
    scored = model.score_pairs(planted, pd.DataFrame({"source": actor, "target": planted.ids}))
    assert scored.nlargest(10, "probability")["target"].tolist() == alone["target"].tolist()


def test_an_explanation_adds_up_and_names_the_common_neighbours(planted, model):
    best, graph = model.predict(planted, top=1).head(30), nx.Graph(planted.positive_only().skeleton)
    why = model.explain(planted, best)
    np.testing.assert_allclose(
        why.groupby("source")["contribution"].sum(), logit(best["probability"]), atol=1e-6
    )
    assert "other" not in set(why["reason"])
    for row in why[why["reason"] == "common neighbours"].itertuples():
        shared = planted.ids[list(nx.common_neighbors(graph, *planted.rows_of([row.source, row.target])))]
        named = set(filter(None, row.neighbours.split("; ")))
        assert named <= set(shared) and len(named) == min(len(shared), 10)


def test_the_pace_is_that_of_the_network_given():
    events = random_events(120, 1500)
    model = tiecast.fit(network := build_network(events, clock="periods"), "links", horizon=200)
    slowed = build_network(events.assign(time=3 * events["time"]), clock="periods")
    assert expected_links(model, network) == pytest.approx(180, rel=0.15)
    assert expected_links(model, slowed) == pytest.approx(60, rel=0.15)
    mistyped = build_network(pd.concat([events, events.head(1).assign(time=10**6)]), clock="periods")
    assert expected_links(model, mistyped) == pytest.approx(180, rel=0.15)


@pytest.mark.parametrize("slope", [0.4, 1.5])
def test_a_calibration_does_not_damp_a_change_of_pace(slope, monkeypatch, tmp_path):
    line = Calibration(slope, intercept=4 * (slope - 1))
    monkeypatch.setattr("tiecast.studies.selection.fit_calibration", lambda *_: line)
    events = random_events(100, 900)
    tiecast.fit(network := build_network(events, clock="periods"), "links", horizon=150).save(tmp_path)
    model, slowed = (
        tiecast.load_model(tmp_path),
        build_network(events.assign(time=3 * events["time"]), clock="periods"),
    )
    assert expected_links(model, slowed) / expected_links(model, network) == pytest.approx(1 / 3, rel=0.1)
    untold = replace(model.selected, model=replace(model.selected.model, calibration=None, surplus=1.0))
    assert model.predict(network).equals(replace(model, selected=untold).predict(network))
    best = model.predict(slowed, top=1).head(1)
    assert model.explain(slowed, best)["contribution"].sum() == pytest.approx(logit(best["probability"][0]))


def test_a_network_that_lacks_something_is_told_what(planted, model):
    untimed = replace(planted, events=planted.events.drop(columns="time"), cuts=())
    for lacking, network in {
        "times": untimed,
        "attribute gender": replace(planted, nodes=planted.nodes.drop(columns="gender")),
    }.items():
        with pytest.raises(InputError, match=lacking):
            model.predict(network)


def test_an_undirected_pair_has_one_probability_and_its_reasons_turn_with_it(planted):
    model = tiecast.fit(network := replace(planted, directed=False), "links", training_intervals=1)
    pairs = model.predict(network, top=1)[PAIR]
    turned = pairs.set_axis(PAIR[::-1], axis=1)
    assert model.score(network, pairs)["probability"].equals(model.score(network, turned)["probability"])
    one, other = (
        model.explain(network, queries).query("reason == @reason")["contribution"].to_numpy()
        for queries, reason in ((pairs, "source's ties"), (turned, "target's ties"))
    )
    assert one.any() and (one == other).all()


def test_two_modes_recommend_targets_of_the_sources_own_taste():
    rng = np.random.default_rng(0)
    users = rng.integers(80, size=600)
    events = pd.DataFrame({"source": users, "target": users % 4 * 15 + rng.integers(15, size=600)})
    network = build_network(events, two_mode=True)
    best = tiecast.fit(network, "links").predict(network, top=2)[PAIR].astype(int)
    assert best["source"].nunique() == 80 and best["target"].max() < 60 and best.merge(events).empty
    assert (best["source"] % 4 == best["target"] // 15).mean() > 0.95


@pytest.mark.parametrize("evidence", ["relation", "kind", "attribute"])
def test_other_evidence_is_used_only_as_the_rules_of_time_allow(evidence):
    """Half of the links go to a hidden partner, whom only this evidence gives away."""
    events, partners = random_events(300, 500), np.random.default_rng(1).permutation(300)
    paired = pd.DataFrame({"source": np.arange(300), "target": partners, "time": np.arange(300) * 1.67})
    events, facts = pd.concat([events, paired]), {}
    if evidence == "relation":
        facts = {"relations": paired[PAIR].assign(relation="kin"), "fixed": ("kin",)}
    elif evidence == "kind":
        asked = paired.set_axis(["target", "source", "time"], axis=1).assign(time=-1, kind="request")
        events = pd.concat(
            [events.assign(kind="call"), asked, random_events(300, 900, 2).assign(time=-1, kind="call")]
        )
    else:
        nodes = (
            pd.DataFrame(np.random.default_rng(2).random((300, 30)))
            .add_prefix("x")
            .assign(node=np.arange(300))
        )
        events.loc[:, "target"] = np.append(events["target"].iloc[:500], (np.arange(300) + 150) % 300)
        facts = {"nodes": nodes.assign(x29=np.arange(300) % 150), "fixed": tuple(nodes)}
    network = build_network(events, clock="periods", **facts)
    model = tiecast.fit(network, "links", training_intervals=2)
    last = events[events["time"] > 450].tail(25)
    why = model.explain(network.before(450), last[PAIR]).groupby("reason")["contribution"].mean()
    assert (
        why[
            {"relation": "ties of kin", "kind": "ties of request events", "attribute": "attribute x29"}[
                evidence
            ]
        ]
        > 0.5
    )
    if facts:
        unfixed = tiecast.fit(blind := replace(network, fixed=()), "links", training_intervals=1)
        assert unfixed.features(blind, last[PAIR]).filter(regex="kin|x29|attribute").empty
        assert "--fixed" in unfixed.omissions[0][1]


def test_in_waves_a_missing_answer_is_no_refusal_and_who_left_gets_no_prediction():
    events = random_events(40, 600).assign(time=np.arange(600) // 200 + 1.0)
    silent, gone = events["source"] == 1, (events[PAIR] == 2).any(axis=1)
    events = events[~((silent | gone) & (events["time"] == 3))]
    events = events.assign(until=events["time"].where(events["time"] < 3) + 1)
    absences = pd.DataFrame({"node": [1, 2], "time": 3.0, "left": [False, True]})
    network = cut_snapshots(build_network(events, waves=True, clock="periods", absences=absences))
    step, split = next(forward_steps(network)), list(make_study("links", {}).splits(network, 0))[-1]
    sources, targets = (set(step.snapshot.ids[rows]) for rows in split.examples.pairs.T)
    assert not sources & {"1", "2"} and "1" in targets and "2" not in targets
    ties = [set(events.loc[events["time"] == wave, PAIR].itertuples(index=False)) for wave in (2, 3)]
    assert len(step.new_links) == sum(u != v for u, v in ties[1] - ties[0])
    predictions = (model := tiecast.fit(network, "links")).predict(network)
    with pytest.raises(InputError, match="waves"):
        model.predict(build_network(events.drop(columns="until"), clock="periods"))
    assert "2" not in set(predictions[PAIR].stack()) and predictions["source"].nunique() == 39


@pytest.mark.parametrize("study", ["links", "closure"])
def test_one_actors_fresh_item_after_a_long_pause_does_not_flatten_the_predictions(study):
    edges = nx.to_pandas_edgelist(nx.powerlaw_cluster_graph(50, 4, 0.6, seed=1))
    edges["time"] = np.random.default_rng(1).permutation(len(edges))
    network = tiecast.read_network(
        edges, items=pd.DataFrame({"node": 1, "item": list("abcd"), "time": [1, 50, 150, 170]})
    )
    chances = tiecast.fit(network, study).predict(network)["probability"]
    assert chances.max() > 3 * chances.median()

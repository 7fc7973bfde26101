from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import tiecast
from tiecast.errors import InputError, NotApplicable
from tiecast.models.base import Examples
from tiecast.models.metrics import Weights
from tiecast.network.build import build_network
from tiecast.network.snapshots import cut_snapshots
from tiecast.studies.interactions import candidates, samples
from tiecast.studies.interactions.models import DecayedCount
from tiecast.studies.interactions.periods import DAY, horizon_of, in_periods, periods_of, snapshot_before
from tiecast.studies.registry import make_study

QUICK = {"test_periods": 1, "training_events": 200}


def value(result, method, metric):
    return result.metrics.set_index(["method", "metric"]).loc[(method, metric), "value"]


def random_events(n_actors, n_events, seed=0):
    rng = np.random.default_rng(seed)
    ends = rng.integers(n_actors, size=(2, n_events)).astype(str)
    return pd.DataFrame({"source": ends[0], "target": ends[1], "time": rng.random(n_events) * 70 * DAY})


def test_a_planted_signal_is_found_and_its_probabilities_add_up(result):
    assert result.beats_chance
    assert value(result, "Selected", "average_precision") > 1.5 * value(
        result, "EdgeBank", "average_precision"
    )
    assert value(result, "Selected", "old_auc") > 0.8 and value(result, "EdgeBank", "old_auc") == 0.5
    totals = result.tables["calibration"].iloc[0]
    assert totals["predicted_events"] == pytest.approx(totals["observed_events"], rel=0.15)


def test_noise_is_chance():
    noise = tiecast.predict_interactions(build_network(random_events(30, 1500)), **QUICK)
    assert not noise.beats_chance
    assert value(noise, "Selected", "auc") == pytest.approx(0.5, abs=0.07)


def test_predictions_list_old_and_new_pairs_with_true_reasons(result, network, events):
    table, counts = result.predictions, events.groupby(["source", "target"]).size().rename("count")
    assert list(table) == ["source", "target", "probability", "reason"]
    assert (table.groupby("source").size() == 10).all() and (table["source"] != table["target"]).all()
    joined = table.join(counts, on=["source", "target"])
    stated = joined["reason"].str.extract(r"(\d+) contacts? so far")[0].dropna().astype(int)
    assert len(stated) > 100 and (stated == joined["count"][stated.index]).all()
    assert not table["reason"].str.contains("no contact").any()
    wider = result.model.predict(network, actors=["7"], top=30).join(counts, on=["source", "target"])
    assert wider["count"].isna().any()
    assert wider[list(table)].head(10).equals(table[table["source"] == "7"].reset_index(drop=True))


def test_fading_ties_were_regular(result, network, events):
    weeks = (events["time"].max() - events["time"]) // (7 * DAY)
    active = weeks[weeks < 4].groupby([events["source"], events["target"]]).nunique()
    fading = result.tables["fading"]
    assert set(zip(fading["source"], fading["target"], strict=True)) == set(active[active >= 2].index)
    assert fading["probability"].is_monotonic_decreasing
    contact = result.model.score(network, fading[["source", "target"]])["probability"]
    np.testing.assert_allclose(fading["probability"], 1 - contact)


def test_average_precision_counts_what_was_out_of_reach(events):
    late = events["time"].max()
    newcomers = pd.DataFrame({"source": ["new", "1"], "target": ["1", "newer"], "time": late})
    events = pd.concat([events, newcomers])
    study = make_study("interactions", QUICK)
    (split,) = study.splits(build_network(events), 0)
    scores = DecayedCount(7 * DAY).score(split.visible, split.examples)
    metrics = study.measure(split, scores, Weights.of(split.examples))
    happened = len(events[events["time"] > late - 7 * DAY].drop_duplicates(["source", "target"]))
    reach = (happened - 2) / happened
    assert split.visible.events["time"].max() <= late - 7 * DAY
    assert metrics["reach"][0] == pytest.approx(reach)
    assert metrics["average_precision"][0] == pytest.approx(
        reach * average_precision_score(split.examples.truth, scores)
    )


def test_a_sample_stands_for_all_pairs(monkeypatch):
    monkeypatch.setattr(candidates, "STRANGER_PAIRS", 0)
    for name, most in (("LISTED_PAIRS", 8000), ("CONTACTS", 300), ("NON_CONTACTS", 4000)):
        monkeypatch.setattr(samples, name, most)
    network = in_periods(build_network(random_events(500, 6000)))
    sample = samples.period_sample(network, 1, seed=0)
    assert len(sample) < 7000
    assert sample.weights.sum() == pytest.approx(500 * 499, rel=0.12)
    assert sample.weights[sample.truth].sum() == pytest.approx(600, rel=0.15)


def test_features_of_a_past_period_are_those_of_its_snapshot(result, network):
    network, model = in_periods(network), result.model.selected.model.next_period
    period, pairs = periods_of(network)[3], np.argwhere(np.ones((12, 12)))
    looking_back = model.features(network, Examples(pairs, times=np.full(len(pairs), period.opening)))
    assert looking_back.equals(model.features(snapshot_before(network, period), Examples(pairs)))


@pytest.mark.parametrize(("days", "n_events", "expected"), [(200, 5000, 7), (30, 5000, 1), (3000, 1500, 91)])
def test_the_default_horizon_suits_the_log(days, n_events, expected):
    events = random_events(30, n_events)
    network = build_network(events.assign(time=events["time"] * days / 70))
    assert horizon_of(in_periods(cut_snapshots(network))) == pytest.approx(expected * DAY)


def test_a_horizon_is_kept_across_a_silence(events):
    silent = events[~events["time"].between(*(events["time"].max() - np.array([20, 1]) * DAY))]
    network = in_periods(cut_snapshots(build_network(silent), horizon=3 * DAY))
    assert {round((period.end - period.start) / DAY) for period in periods_of(network)} == {3}


def test_data_without_repeats_or_times_is_refused(events):
    with pytest.raises(NotApplicable, match="too few repeats"):
        tiecast.fit(build_network(events.drop_duplicates(["source", "target"])), "interactions")
    with pytest.raises(NotApplicable, match="time of each event"):
        tiecast.fit(build_network(events.drop(columns="time")), "interactions")


def test_a_network_of_another_form_is_refused(result, network):
    with pytest.raises(InputError, match="with direction, but this is one without direction"):
        result.model.predict(replace(network, directed=False))


def test_two_modes_keep_their_own_ids(events):
    network = build_network(events, two_mode=True)
    result = tiecast.predict_interactions(network, top=40, **QUICK)
    assert result.beats_chance and len(result.predictions) == 40 * 40
    assert not any("reverse" in name for name in result.model.features(network, [("1", "1")]))


def test_a_relation_is_evidence_only_if_dated_or_fixed():
    """Contacts seldom repeat, but keep to the relation's ties."""
    ties = random_events(100, 900, seed=1).drop(columns="time").assign(relation="team")
    events = ties.sample(450, replace=True, random_state=0).assign(time=np.linspace(0, 70 * DAY, 450))
    network = build_network(events.drop(columns="relation"), relations=ties)
    fixed, unfixed = (
        tiecast.predict_interactions(each, **QUICK) for each in (replace(network, fixed=("team",)), network)
    )
    assert value(fixed, "Selected", "new_auc") > 0.9 > 0.7 > value(unfixed, "Selected", "new_auc")
    assert "the relation team" in unfixed.tables["skipped"]["what"].tolist()
    assert fixed.predictions["reason"].str.contains("tied in the relation team").any()
    with pytest.raises(InputError, match="the relation team"):
        fixed.model.predict(network)


def test_the_kind_of_a_contact_tells_whether_it_recurs():
    """Each week has new pairs. Those that call are in contact once more, a week later."""
    first = random_events(80, 1200, seed=2).assign(kind=["call", "mail"] * 600)
    again = first[first["kind"] == "call"].assign(time=lambda table: table["time"] + 7 * DAY, kind="mail")
    events = pd.concat([first, again[again["time"] < 70 * DAY]])
    told, untold = (
        tiecast.predict_interactions(build_network(each), **QUICK)
        for each in (events, events.drop(columns="kind"))
    )
    assert (
        value(told, "Selected", "old_average_precision")
        > 0.8
        > 0.7
        > value(untold, "Selected", "old_average_precision")
    )


def test_the_highlights_are_the_likeliest_predictions_with_their_reasons_only_named(result):
    top, likeliest = result.tables["highlights"], result.predictions.nlargest(10, "probability")
    assert top.drop(columns="reason").equals(likeliest.drop(columns="reason").reset_index(drop=True))
    assert set(top["reason"].str.split("; ").explode()) <= set(result.tables["evidence"]["reason"])
    assert likeliest["reason"].str.contains("so far").any()

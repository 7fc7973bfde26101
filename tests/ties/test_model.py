from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score

import tiecast
from tiecast.errors import InputError, NotApplicable
from tiecast.network.build import build_network
from tiecast.studies.ties import methods

ENDS = ["source", "target"]


@pytest.fixture(scope="module")
def disliked():
    """Ties to the first 20 of 60 actors are mostly hostile, and a tenth have no label."""
    rng = np.random.default_rng(0)
    pairs = np.unique(rng.integers(60, size=(700, 2)), axis=0)
    events = pd.DataFrame(pairs[pairs[:, 0] != pairs[:, 1]], columns=ENDS)
    hostile = (events["target"] < 20) ^ (rng.random(len(events)) < 0.05)
    events["label"] = pd.Series(np.where(hostile, "foe", "friend")).where(rng.random(len(events)) > 0.1)
    return events.assign(place=rng.choice(["home", "work"], len(events)))


@pytest.fixture(scope="module")
def model(disliked):
    return tiecast.fit(build_network(disliked), "ties")


def firm(seed, size=80, mail=1, names=("manager", "other")):
    """Everyone writes more to their manager, on a scale that `mail` sets."""
    rng = np.random.default_rng(seed)
    rows = [(a, a // 8, names[0], rng.gamma(6) * mail) for a in range(1, size)]
    rows += [
        (a, b, names[1], rng.gamma(2) * mail)
        for a, b in rng.integers(size, size=(8 * size, 2))
        if b not in (a, a // 8)
    ]
    return pd.DataFrame(rows, columns=[*ENDS, "label", "weight"]).drop_duplicates(ENDS).reset_index(drop=True)


def auc_of(model, network, events, label):
    scores = model.score(network, events[ENDS].assign(label=label))["probability"]
    return roc_auc_score(events["label"] == label, scores)


def test_a_model_answers_for_a_later_network_with_other_rows_and_other_labels(disliked, model):
    later = disliked.assign(source=159 - disliked["source"], target=159 - disliked["target"])
    found = model.predict(build_network(later))
    assert ((found["target"].astype(int) >= 140) == (found["label"] == "foe")).mean() > 0.9


def test_a_network_that_lacks_an_input_or_has_another_type_is_refused_by_name(disliked, model):
    with pytest.raises(InputError, match="edge column place"):
        model.predict(build_network(disliked.drop(columns="place")))
    with pytest.raises(InputError, match="'rival'"):
        model.predict(build_network(disliked.replace("foe", "rival")))


def test_a_known_type_is_hidden_from_its_own_features(disliked, model):
    query = disliked.dropna().iloc[[5]]
    flipped = disliked.copy()
    flipped.loc[query.index, "label"] = "foe" if query["label"].item() == "friend" else "friend"
    before, after = (model.features(build_network(events), query) for events in (disliked, flipped))
    pd.testing.assert_frame_equal(before, after)


@pytest.mark.parametrize("method", ["Stacked", "PFG"])
@pytest.mark.parametrize("n_types", [2, 3])
def test_a_saved_model_explains_tied_and_untied_pairs_exactly(disliked, method, n_types, tmp_path):
    events = disliked.assign(label=disliked["label"].mask((disliked["target"] > 50) & (n_types > 2), "kin"))
    network = build_network(events)
    fitted = tiecast.fit(network, "ties", methods=(method,))
    fitted.save(tmp_path)
    loaded = tiecast.load_model(tmp_path)
    queries = pd.DataFrame({"source": 0, "target": range(1, 30), "label": "foe"})
    explained = loaded.explain(network, queries).groupby("target")["contribution"].sum()
    np.testing.assert_allclose(explained, logit(fitted.score(network, queries)["probability"]), atol=1e-4)


def test_a_reason_names_those_who_gave_the_target_that_type(disliked, model):
    query = disliked[disliked["label"].isna() & (disliked["target"] < 20)].iloc[[0]].assign(label="foe")
    reason = (
        model.explain(build_network(disliked), query)
        .set_index("reason")
        .loc["the types of the target's other ties"]
    )
    foes = disliked[(disliked["target"] == query["target"].item()) & (disliked["label"] == "foe")]["source"]
    assert reason["contribution"] > 0
    assert f"{len(foes)} foe" in reason["detail"]
    assert reason["neighbours"].split("; ") == sorted(foes.astype(str))[:10]


def test_one_actors_predictions_are_those_of_the_whole_table(disliked, model):
    network = build_network(disliked)
    whole = model.predict(network)
    actor = whole["source"].mode()[0]
    own = model.predict(build_network(disliked), actors=[actor])
    pd.testing.assert_frame_equal(own, whole[whole["source"] == actor].reset_index(drop=True))


def test_listed_pairs_get_their_known_type_or_a_likely_one_unless_they_would_swamp_the_network(
    disliked, model
):
    network = build_network(disliked)
    pairs = pd.DataFrame([(a, b) for a in range(60) for b in range(60) if a != b], columns=ENDS)
    listed = pairs[::9].merge(disliked, how="left", indicator=True)
    found = model.score_pairs(network, listed)
    known, tied = listed["label"].notna(), listed["_merge"] == "both"
    assert found["already_tied"].tolist() == tied.tolist()
    assert found["label"][known].tolist() == listed["label"][known].tolist()
    assert (found["probability"] == 1).tolist() == known.tolist()
    assert ((found["label"] == "foe") == (listed["target"] < 20))[~tied].mean() > 0.9
    sparse = build_network(disliked[::2])
    many = model.score_pairs(sparse, pairs)
    assert many["label"].notna().tolist() == many["already_tied"].tolist()
    with pytest.raises(InputError, match="at most 2,000"):
        model.score(sparse, pairs.assign(label="foe"))


def test_thinning_the_easy_ties_keeps_the_probabilities_right(disliked, monkeypatch):
    monkeypatch.setattr(methods, "ALL_KEPT", 1)
    monkeypatch.setattr(methods, "HARD_ERROR", 0.5)
    network = build_network(disliked)
    fitted = tiecast.fit(network, "ties")
    raw = replace(fitted, selected=fitted.selected.model)
    assert raw.predict(network)["probability"].mean() == pytest.approx(0.92, abs=0.05)


@pytest.mark.parametrize("directed", [True, False])
def test_a_model_types_a_network_without_labels_on_another_scale_and_says_that_it_is_untested(
    directed, tmp_path
):
    tiecast.fit(build_network(firm(0), positive="manager"), "ties").save(tmp_path)
    other = firm(1, size=150, mail=1000)
    with pytest.warns(UserWarning, match="accuracy of these predictions is unknown"):
        network = build_network(other.drop(columns="label"), directed=directed)
        assert auc_of(tiecast.load_model(tmp_path), network, other, "manager") > 0.9


@pytest.mark.filterwarnings("ignore:This network has too few")
@pytest.mark.parametrize("shown", [[], [0], [0, 200, 201, 202]])
def test_transfer_predicts_with_too_few_labels_to_test_and_keeps_the_targets_names(shown):
    truth = firm(1, mail=1000, names=("boss", "other"))
    target = build_network(truth.assign(label=truth["label"].where(truth.index.isin(shown))), positive="boss")
    result = tiecast.predict_ties(target, transfer_from=build_network(firm(0), positive="manager"))
    assert result.model.method == "Transferred"
    assert len(result.predictions) == len(truth) - len(shown)
    assert auc_of(result.model, target, truth.drop(shown), "boss") > 0.9
    assert "unknown" in result.summary
    assert not result.model.omissions
    assert not result.beats_chance


def test_the_targets_own_labels_overrule_a_misleading_source():
    truth = firm(1)
    shown = np.random.default_rng(0).random(len(truth)) < 0.15
    target = build_network(truth.assign(label=truth["label"].where(shown)))
    fitted = tiecast.fit(target, "ties", transfer_from=build_network(firm(0, names=("other", "manager"))))
    assert fitted.method == "Transferred"
    assert auc_of(fitted, target, truth[~shown], "manager") > 0.9


def test_transfer_between_types_that_cannot_be_matched_says_what_it_needs():
    truth = firm(1, names=("boss", "peer"))
    target = build_network(truth.assign(label=truth["label"].where(truth.index < 2)))
    with pytest.raises(NotApplicable, match="--positive"):
        tiecast.fit(target, "ties", transfer_from=build_network(firm(0)))

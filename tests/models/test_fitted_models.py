"""What every study's fitted model promises."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import tiecast
from tiecast.network.build import build_network
from tiecast.runtime.atomic import sha256_of

STUDIES = ("behavior", "ties", "links", "closure", "interactions")
IN_ANOTHER_PROCESS = """
import sys, tiecast
network = tiecast.demo_network(n_actors=120, n_links=1300, repeats=3, items_per_actor=6)
for study in sys.argv[1:]:
    tiecast.load_model(study).predict(network).to_parquet(f"{study}.parquet")
assert not {"snakemake", "lightgbm", "tiecast.papers", "tiecast.evaluation"} & set(sys.modules)
"""


@pytest.fixture(scope="module")
def network():
    return tiecast.demo_network(n_actors=120, n_links=1300, repeats=3, items_per_actor=6)


@pytest.fixture(scope="module")
def models(network):
    return {study: tiecast.fit(network, study) for study in STUDIES}


@pytest.fixture(params=STUDIES)
def model(request, models):
    return models[request.param]


def queries_from(model, network):
    predictions = model.predict(network, top=2).rename(columns={"a": "source", "c": "target"})
    return predictions.iloc[::-7].head(12)[[*model.question.columns, "probability"]]


def rebuilt(network, **tables):
    facts = {name: getattr(network, name) for name in ("directed", "positive", "signed", "clock")}
    return build_network(**(network.with_ids() | tables), **facts)


def test_a_saved_model_predicts_the_same_in_another_process(models, network, tmp_path):
    for study, model in models.items():
        model.save(tmp_path / study)
    subprocess.run([sys.executable, "-c", IN_ANOTHER_PROCESS, *STUDIES], cwd=tmp_path, check=True)
    for study, model in models.items():
        loaded = pd.read_parquet(tmp_path / f"{study}.parquet")
        assert len(loaded) > 20
        pd.testing.assert_frame_equal(loaded, model.predict(network), check_exact=True)


def test_scores_agree_with_predictions_and_an_unknown_actor_gets_none(model, network):
    expected = queries_from(model, network)
    queries = expected.drop(columns="probability")
    queries.iloc[1, 0] = "nobody"
    scored = model.score(network, queries)
    assert scored.index.equals(queries.index)
    np.testing.assert_allclose(
        scored["probability"], expected["probability"].mask(np.arange(len(queries)) == 1), rtol=1e-5
    )
    features = model.features(network, queries)
    assert features.index.equals(queries.index)
    assert features.notna().any(axis=1).tolist() == scored["probability"].notna().tolist()


def test_contributions_add_up_to_the_log_odds(model, network):
    queries = queries_from(model, network)
    reasons = model.explain(network, queries)
    totals = reasons.groupby(list(model.question.columns), sort=False)["contribution"].sum()
    np.testing.assert_allclose(totals, logit(queries["probability"]), atol=1e-3)
    assert (reasons["reason"] == "baseline").sum() == len(queries)
    assert reasons.query("reason != 'baseline'")["contribution"].abs().max() > 0.1
    assert set("; ".join(reasons["neighbours"]).split("; ")) - {""} <= set(network.ids)
    assert (reasons["neighbours"] != "").any()


def test_a_model_answers_for_a_later_network_with_other_row_numbers(model, network):
    tables, queries = network.with_ids(), queries_from(model, network)
    last = tables["events"].tail(1)
    newcomer = pd.concat([last.assign(source="!new", target=other) for other in network.ids[:3]])
    later = rebuilt(network, events=pd.concat([tables["events"], newcomer], ignore_index=True))
    assert later.ids[0] == "!new"
    moved = logit(model.score(later, queries)["probability"]) - logit(queries["probability"])
    assert np.median(np.abs(moved)) < 0.5
    about_newcomer = queries.head(1).assign(**{model.question.columns[0]: "!new"})
    assert model.score(later, about_newcomer)["probability"].between(0, 1).all()


def test_a_network_that_lacks_what_the_model_needs_is_named(models, network):
    untimed = rebuilt(network, events=network.with_ids()["events"].drop(columns="time"))
    for study in ("links", "closure", "interactions"):
        with pytest.raises(tiecast.InputError, match="time"):
            models[study].predict(untimed)
    with pytest.raises(tiecast.InputError, match="gender"):
        models["links"].predict(replace(network, nodes=network.nodes.drop(columns="gender")))
    with pytest.raises(tiecast.InputError, match="label"):
        models["behavior"].predict(replace(network, labels=network.labels.head(0)))
    with pytest.raises(tiecast.InputError, match="nobody"):
        models["links"].predict(network, actors=["nobody"])


def test_features_keep_their_columns_when_no_query_can_be_answered(model, network):
    queries = queries_from(model, network)
    unknown = queries.assign(**{model.question.columns[0]: "nobody"})
    for asked in (unknown, queries.head(0)):
        assert list(model.features(network, asked)) == list(model.features(network, queries))


@pytest.mark.parametrize("top", [0, 2.5, None, "3"])
def test_top_is_a_whole_number(models, network, top):
    with pytest.raises(tiecast.InputError, match="whole number"):
        models["links"].predict(network, top=top)
    with pytest.raises(tiecast.InputError, match="whole number"):
        tiecast.predict_behavior(network, top=top)


def test_a_snapshot_before_the_first_event_has_no_predictions(models, network):
    for study in ("links", "closure"):
        assert models[study].predict(network.before("1900-01-01")).empty


def test_no_pairs_give_an_empty_table():
    network = tiecast.demo_network(n_actors=40, n_links=200)
    pairs = tiecast.predict_links(network, pairs=[], methods=["Jaccard"], test_intervals=1).tables["pairs"]
    assert pairs.empty and {"source", "target", "probability"} <= set(pairs)


def test_a_history_shorter_than_the_horizon_is_answered_unless_it_must_give_a_pace():
    ends = np.random.default_rng(0).integers(40, size=(900, 2))
    events = pd.DataFrame(ends, columns=["source", "target"]).assign(time=np.arange(900.0))
    network, start = (build_network(part, clock="periods") for part in (events, events.head(80)))
    model, queries = tiecast.fit(network, "interactions", horizon=100), events.head(20).assign(time=80)
    np.testing.assert_allclose(model.score(start, queries)["score"], model.score(network, queries)["score"])
    assert len(model.predict(start)) and len(tiecast.fit(network, "closure", horizon=100).predict(start))
    with pytest.raises(tiecast.InputError, match="longer than the whole history"):
        tiecast.fit(network, "links", horizon=100).predict(start)


def rewrite(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "arrays.npz").write_bytes(b"PK"), "damaged.*checksum"),
        (lambda folder: (folder / "parameters.json").unlink(), "damaged"),
        (lambda folder: (folder / "model.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "model.json").unlink(), "not a saved model"),
        (
            lambda folder: rewrite(folder / "model.json", lambda about: about | {"format_version": 99}),
            "Upgrade",
        ),
    ],
)
def test_a_damaged_or_newer_model_gets_a_clear_error(models, tmp_path, damage, message):
    models["links"].save(tmp_path)
    damage(tmp_path)
    with pytest.raises(tiecast.InputError, match=message):
        tiecast.load_model(tmp_path)


def test_a_model_file_can_name_no_class_but_our_plain_data(models, tmp_path):
    models["links"].save(tmp_path)
    rewrite(tmp_path / "parameters.json", lambda data: data | {"class": "pathlib:Path"})
    files = {name: sha256_of(tmp_path / name) for name in ("parameters.json", "arrays.npz")}
    rewrite(tmp_path / "model.json", lambda about: about | {"files": files})
    with pytest.raises(tiecast.InputError, match="damaged"):
        tiecast.load_model(tmp_path)


def test_saving_leaves_other_files_alone(models, tmp_path):
    (tmp_path / "model.json").write_text("mine")
    with pytest.raises(tiecast.InputError, match="in the way"):
        models["links"].save(tmp_path)
    assert (tmp_path / "model.json").read_text() == "mine"


LIKED = np.random.default_rng(1).random((300, 300)) < 0.02
LIKED |= LIKED.T


class Insider:
    """It knows the rule behind `planted`, which no feature of ours shows."""

    def score(self, network, queries):
        if "node" in queries:
            return queries["node"].astype(int) % 3 == queries["label"].astype(int)
        return 5.0 * LIKED[queries["source"].astype(int), queries["target"].astype(int)] - 2


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    ends = rng.integers(300, size=(40_000, 2))
    ends = ends[LIKED[*ends.T] | (np.arange(len(ends)) < 2500)]
    events = pd.DataFrame(ends, columns=["source", "target"]).assign(time=np.arange(len(ends), dtype=float))
    return build_network(events, labels=pd.DataFrame({"node": range(250), "label": np.arange(250) % 3}))


@pytest.mark.parametrize("study", ["behavior", "links", "closure"])
def test_an_own_method_can_be_selected_calibrated_and_saved(planted, study, tmp_path):
    model = tiecast.fit(planted, study, methods=[Insider()])
    assert model.method == "Insider"
    predictions = model.predict(planted, top=1)
    assert predictions["probability"].between(0, 1).all()
    assert (
        Insider().score(planted, predictions.rename(columns={"a": "source", "c": "target"})) > 0
    ).mean() > 0.8
    model.save(tmp_path)
    with pytest.raises(tiecast.InputError, match="your own method Insider"):
        tiecast.load_model(tmp_path)
    assert tiecast.load_model(tmp_path, methods=[Insider]).predict(planted, top=1).equals(predictions)


def test_an_own_method_is_imported_by_name_and_tested_beside_ours(planted, tmp_path, monkeypatch):
    code = "class Parity:\n    def score(self, network, queries):\n        return queries['node'].astype(int) % 2"
    (tmp_path / "parity.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    result = tiecast.predict_behavior(planted, methods=["parity:Parity"], repeats=1, label_next_repeats=0)
    assert {"Parity", "Selected", "Majority"} <= set(result.metrics["method"])
    with pytest.raises(tiecast.InputError, match="parity:Other could not be imported"):
        tiecast.fit(planted, "behavior", methods=["parity:Other"])

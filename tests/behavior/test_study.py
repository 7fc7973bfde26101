import io
from dataclasses import replace
from typing import get_args

import matplotlib as mpl
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_score, recall_score, roc_auc_score

import tiecast
from tiecast.config.behavior import BehaviorSettings, MethodName
from tiecast.config.synthetic import SyntheticSettings
from tiecast.models.base import Examples
from tiecast.models.baselines import Majority
from tiecast.network.build import build_network
from tiecast.network.synthetic import generate
from tiecast.papers.behavior.experiment import EXPERIMENT
from tiecast.report.figures.base import STYLE
from tiecast.report.figures.behavior import FIGURES
from tiecast.studies.behavior import labels, predictions, views
from tiecast.studies.behavior.study import STUDY

EVERY_METHOD = get_args(MethodName)
ABLATIONS = {"Ties alone", "Attributes alone"}


def run(network, **settings):
    return tiecast.predict_behavior(network, **{"label_next_repeats": 0} | settings).tables


def network_of(graph, pairs):
    events = pd.DataFrame(list(graph.edges), columns=["source", "target"])
    return build_network(events, labels=pd.DataFrame(pairs, columns=["node", "label"]), directed=False)


def strict_micro_f1(tables):
    rows = tables["metrics"].query("protocol == 'strict' and metric == 'micro_f1'")
    return rows.groupby("method")["value"].mean()


@pytest.fixture(scope="module")
def planted():
    return generate(SyntheticSettings.chance(groups=1, label_groups=1, items_per_actor=0), 0)


@pytest.fixture(scope="module")
def tables(planted):
    settings = {"shares": (0.5, 0.8), "repeats": 2, "sweep": (5, 20), "published": "blogcatalog"}
    return run(planted, methods=EVERY_METHOD, talk_tables=True, label_next_repeats=1, **settings)


def test_every_method_finds_a_planted_signal(tables):
    f1 = strict_micro_f1(tables)
    assert set(f1.index) == {*EVERY_METHOD, *ABLATIONS, "Selected"}
    assert (f1.drop(["Majority", "Attributes alone"]) > f1["Majority"] + 0.2).all()
    assert f1["Stacked"] >= f1.max() - 0.03


def test_every_method_scores_chance_on_random_labels():
    noise = generate(SyntheticSettings.chance(), 0)
    result = tiecast.predict_behavior(
        noise, methods=EVERY_METHOD, shares=(0.5,), repeats=2, label_next_repeats=0
    )
    f1 = strict_micro_f1(result.tables)
    assert (f1 < f1["Majority"] + 0.04).all()
    assert not result.beats_chance


def test_held_out_labels_reach_no_method(planted):
    experiment = EXPERIMENT(STUDY(BehaviorSettings(methods=("Stacked", "EdgeCluster", "wvRN"))))
    split = next(experiment.splits(planted, 0))
    hidden = planted.labels["node"].isin(split.examples.actors[:, 0])
    without = replace(planted, labels=planted.labels[~hidden].reset_index(drop=True))
    assert split.visible.labels.equals(without.labels)
    for method in experiment.methods(planted).values():
        scores = [
            method.fit(seen, None, 0).score(seen, split.examples.asked) for seen in (split.visible, without)
        ]
        assert np.array_equal(*scores)


@given(
    st.lists(st.integers(2, 30), min_size=2, max_size=5), st.sampled_from([0.5, 0.75, 0.8]), st.integers(0, 9)
)
@example([22, 23, 23, 23], 0.8, 0)
def test_majority_never_scores_below_chance(sizes, share, repeat):
    network = network_of(nx.path_graph(sum(sizes)), enumerate(np.repeat(range(len(sizes)), sizes)))
    split = labels.stratified_split(network, share, 0, repeat)
    tested, guess = (
        split.examples.answers.sum(axis=0),
        Majority().score(split.visible, split.examples)[0].argmax(),
    )
    assert tested[guess] == tested.max()
    assert tested.min() >= 1


def test_five_splits_test_every_actor_once():
    network = network_of(nx.path_graph(100), [(actor, actor % 4) for actor in range(100)])
    tested = [split.examples.groups for split in STUDY(BehaviorSettings()).splits(network, 0)]
    assert sorted(np.concatenate(tested[:5])) == sorted(np.concatenate(tested[5:])) == list(range(100))
    assert set(tested[0]) != set(tested[5])


def test_predictions_cover_exactly_the_unlabelled_actors(planted, tables):
    unlabelled = set(planted.ids.delete(planted.labels["node"]))
    by_actor = tables["predictions"].groupby("node")["probability"]
    assert set(by_actor.groups) == unlabelled
    assert by_actor.is_monotonic_decreasing.all()
    assert tables["predictions"]["probability"].between(0, 1).all()
    assert set(tables["label_next"]["node"]) <= unlabelled
    assert tables["label_next"]["node"].is_unique


def test_predictions_name_the_right_actors_and_labels():
    cliques = nx.connected_caveman_graph(3, 12)
    pairs = [(actor, f"club {actor // 12}") for actor in cliques if actor % 4]
    listed = run(network_of(cliques, pairs), repeats=1)["predictions"]
    best = listed.groupby("node")["label"].first().to_dict()
    assert best == {str(actor): f"club {actor // 12}" for actor in range(0, 36, 4)}
    assert listed.groupby("node")["probability"].sum().to_numpy() == pytest.approx(1)


def test_candidates_are_each_labels_likeliest_actors(planted, monkeypatch):
    monkeypatch.setattr(predictions, "CELLS_AT_ONCE", 400)
    model = tiecast.fit(planted, "behavior", candidates=7)
    listed = model.question.companions(planted, model.selected, 10)["candidates"]
    everyone = model.predict(planted).sort_values(
        ["label", "probability"], ascending=[True, False], kind="stable"
    )
    expected = everyone.groupby("label").head(7).reset_index(drop=True)
    pd.testing.assert_frame_equal(listed[list(expected)], expected, atol=1e-6)
    assert listed["rank"].tolist() == [*range(1, 8)] * 8


@pytest.mark.parametrize("method", ["Stacked", "wvRN", "EdgeCluster"])
def test_an_explanation_adds_up_and_names_the_neighbours_with_the_label(method):
    cliques = nx.connected_caveman_graph(3, 12)
    network = network_of(cliques, [(actor, f"club {actor // 12}") for actor in cliques if actor % 4])
    model, query = tiecast.fit(network, "behavior", methods=[method]), [("16", "club 1")]
    why, probability = model.explain(network, query), model.score(network, query)["probability"][0]
    assert model.method == method
    assert why["contribution"].sum() == pytest.approx(np.log(probability / (1 - probability)), abs=1e-4)
    named = {actor for names in why["neighbours"] if names for actor in names.split("; ")}
    assert named == {str(actor) for actor in range(12, 24) if actor % 4}


def test_a_saved_model_follows_the_labels_of_the_network_given(tmp_path):
    cliques = nx.connected_caveman_graph(4, 12)
    tiecast.fit(network_of(cliques, [(a, "ab"[a // 24]) for a in cliques if a % 4]), "behavior").save(
        tmp_path
    )
    larger = nx.connected_caveman_graph(6, 12)
    later = network_of(larger, [(actor, "cab"[actor // 24]) for actor in larger if actor % 4])
    model = tiecast.load_model(tmp_path)
    assert model.predict(later, actors=[4, 28, 64], top=1).set_index("node")["label"].to_dict() == {
        "4": "c",
        "28": "a",
        "64": "b",
    }
    with pytest.raises(tiecast.InputError, match="no labels"):
        model.predict(replace(later, labels=later.labels.head(0)))


def test_a_rare_class_is_judged_by_its_ranking():
    graph = nx.planted_partition_graph(5, 80, 0.15, 0.01, seed=0)
    network = network_of(
        graph, [(actor, "rare" if actor < 80 and actor % 3 == 0 else "common") for actor in graph]
    )
    result = tiecast.predict_behavior(network, repeats=1, shares=(0.5,), label_next_repeats=0)
    assert result.beats_chance
    assert result.findings.headline == "average_precision"
    assert result.tables["focus"].to_dict("records") == [{"label": "rare", "share": 27 / 400}]
    question = STUDY(BehaviorSettings(repeats=1, shares=(0.5,)))
    split = next(question.splits(network, 0))
    scores = (
        question.method(network, "Stacked").fit(split.visible, None, 0).score(split.visible, split.examples)
    )
    truth, ranked = split.examples.answers[:, 1], scores[:, 1]
    stacked = result.metrics.query("method == 'Stacked' and protocol == 'strict'").set_index("metric")[
        "value"
    ]
    assert stacked[["auc", "average_precision", "precision", "recall"]].tolist() == pytest.approx(
        [
            roc_auc_score(truth, ranked),
            average_precision_score(truth, ranked),
            precision_score(truth, ranked > 0.5, zero_division=0),
            recall_score(truth, ranked > 0.5),
        ]
    )
    own = result.tables["per_label"].query("label == 'rare'").set_index("metric")
    overall = result.metrics.query("method == 'Selected'").set_index("metric").loc[own.index]
    pd.testing.assert_frame_equal(
        own[["value", "ci_low", "ci_high"]], overall[["value", "ci_low", "ci_high"]]
    )


def test_difference_from_the_published_curve(tables):
    query = "method == 'EdgeCluster' and metric == 'micro_f1'"
    ours = tables["metrics"].query(f"{query} and protocol == 'paper'")["value"].to_numpy()
    difference = tables["against_published"].query(query)["value"].to_numpy()
    assert difference == pytest.approx(ours - [0.3412, 0.3599])


def test_in_the_nine_actor_example_only_actor_4_has_both_affiliations(tables):
    ends = tables["example_partition"].melt("cluster", value_name="actor")
    assert ends.groupby("actor")["cluster"].nunique().tolist() == [1, 1, 1, 2, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("chart", FIGURES, ids=lambda chart: chart.name)
def test_figures_draw(chart, tables):
    with mpl.rc_context(STYLE):
        figure = chart.draw(tables[chart.table])
        figure.savefig(io.BytesIO(), format="png", dpi=40)
    assert all(axes.has_data() for axes in figure.axes)
    assert chart.finding is None or "AUC 0." in chart.finding(tables[chart.table])


@pytest.mark.parametrize(
    "graph",
    [
        nx.star_graph(80),
        nx.complete_graph(30),
        nx.path_graph(2),
        nx.Graph([(2 * pair, 2 * pair + 1) for pair in range(350)]),
    ],
    ids=["star", "clique", "one tie", "pairs"],
)
@pytest.mark.parametrize("n_labelled", [10, 70])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_odd_networks_get_finite_results(graph, n_labelled):
    pairs = [(actor, "ab"[actor % 3 == 0]) for actor in range(1, n_labelled + 1)] + [(1, "rare")]
    tables = run(network_of(graph, pairs), methods=EVERY_METHOD, repeats=1, label_next_repeats=1)
    assert set(strict_micro_f1(tables).index) == {*EVERY_METHOD, "Selected"}
    for name in ("metrics", "predictions", "label_next", "sparsity", "calibration"):
        assert tables[name].notna().all(axis=None)


def test_the_caps_for_large_networks_keep_the_signal(planted, monkeypatch):
    monkeypatch.setattr(views, "MOST_ACTORS_STORED", 0)
    monkeypatch.setattr("tiecast.dimensions.spectrum.MOST_ENTRIES", 30_000)
    monkeypatch.setattr(labels, "MOST_TRAINING_ACTORS", 150)
    monkeypatch.setattr(labels, "MOST_TEST_ACTORS", 50)
    assert len(next(STUDY(BehaviorSettings()).splits(planted, 0)).examples) == 50
    tables = run(replace(planted), repeats=1)
    assert strict_micro_f1(tables)["Stacked"] > strict_micro_f1(tables)["Majority"] + 0.3
    assert (
        tables["metrics"]
        .query("method == 'Majority' and metric == 'micro_f1'")
        .eval("ci_low < value < ci_high")
        .all()
    )


@pytest.mark.parametrize(
    ("pairs", "reason"),
    [
        ([], "--labels"),
        ([(actor, actor % 2) for actor in range(5)], "At least 10"),
        ([(actor, "member") for actor in range(20)], "same labels"),
        ([(actor, actor) for actor in range(20)], "No two actors share"),
        ([(actor, actor // 2) for actor in range(30)], "limit is 12"),
    ],
)
def test_blockers_say_what_is_missing(pairs, reason):
    assert reason in STUDY(BehaviorSettings(max_labels=12)).blocker(network_of(nx.path_graph(30), pairs))


def test_a_split_is_rebuilt_from_its_questions(planted):
    question = STUDY(BehaviorSettings(shares=(0.5, 0.8), repeats=1))
    for split in question.splits(planted, 0):
        rebuilt = question.answered(
            planted, split.visible, Examples(split.examples.actors, split.examples.labels)
        )
        assert np.array_equal(rebuilt.examples.answers, split.examples.answers)
        assert (rebuilt.setting, set(rebuilt.trained)) == (split.setting, set(split.trained))

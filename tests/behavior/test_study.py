import io
from dataclasses import replace
from typing import get_args

import matplotlib as mpl
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tiecast.config.behavior import BehaviorSettings, MethodName
from tiecast.config.synthetic import SyntheticSettings
from tiecast.evaluation.conclude import conclude
from tiecast.evaluation.evaluate import evaluate
from tiecast.network.build import build_network
from tiecast.network.synthetic import generate
from tiecast.report.figures.base import STYLE
from tiecast.report.figures.behavior import FIGURES
from tiecast.studies.behavior import features, labels, splits
from tiecast.studies.behavior.study import STUDY

EVERY_METHOD = get_args(MethodName)


def run(network, **settings):
    study = STUDY(BehaviorSettings(**settings))
    assert study.blocker(network) is None
    return conclude(study, network, [evaluate(study, network, 0)], 0)


def network_of(graph, pairs):
    events = pd.DataFrame(list(graph.edges), columns=["source", "target"])
    return build_network(events, labels=pd.DataFrame(pairs, columns=["node", "label"]), directed=False)


def strict_micro_f1(tables):
    rows = tables["metrics"].query("protocol == 'strict' and metric == 'micro_f1'")
    return rows.groupby("method")["value"].mean()


@pytest.fixture(scope="module")
def planted():
    return generate(SyntheticSettings.chance(groups=1, label_groups=1), 0)


@pytest.fixture(scope="module")
def tables(planted):
    settings = {"shares": (0.5, 0.8), "repeats": 2, "sweep": (5, 20), "published": "blogcatalog"}
    return run(planted, methods=EVERY_METHOD, talk_tables=True, **settings)


def test_every_method_finds_a_planted_signal(tables):
    f1 = strict_micro_f1(tables)
    assert set(f1.index) == {*EVERY_METHOD, "Selected"}
    assert (f1.drop("Majority") > f1["Majority"] + 0.2).all()
    assert f1["Stacked"] >= f1.max() - 0.02


def test_every_method_scores_chance_on_random_labels():
    f1 = strict_micro_f1(run(generate(SyntheticSettings.chance(), 0), methods=EVERY_METHOD, shares=(0.5,)))
    assert (f1 < f1["Majority"] + 0.03).all()


def test_held_out_labels_reach_no_method(planted):
    settings = BehaviorSettings(methods=EVERY_METHOD)
    split = next(STUDY(settings).splits(planted, 0))
    hidden = planted.labels["node"].isin(split.queries.actors)
    renamed = planted.labels["label"].where(~hidden, planted.labels["label"] + " renamed")
    scores = []
    for network in (planted, replace(planted, labels=planted.labels.assign(label=renamed))):
        study = STUDY(settings)
        visible = next(study.splits(network, 0)).visible
        assert not visible.labels["node"].isin(split.queries.actors).any()
        scores.append([m.fit(visible, None, 0).score(split.queries) for m in study.methods(network).values()])
    assert np.array_equal(*scores)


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
    predictions = run(network_of(cliques, pairs))["predictions"]
    best = predictions.groupby("node")["label"].first().to_dict()
    assert best == {str(actor): f"club {actor // 12}" for actor in range(0, 36, 4)}
    assert predictions.groupby("node")["probability"].sum().to_numpy() == pytest.approx(1)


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
    tables = run(network_of(graph, pairs), methods=EVERY_METHOD, repeats=2, label_next_repeats=1)
    assert set(strict_micro_f1(tables).index) == {*EVERY_METHOD, "Selected"}
    for name in ("metrics", "predictions", "label_next", "sparsity", "calibration"):
        assert tables[name].notna().all(axis=None)


def test_the_caps_for_large_networks_keep_the_signal(planted, monkeypatch):
    monkeypatch.setattr(features, "MOST_ACTORS_STORED", 0)
    monkeypatch.setattr(labels, "MOST_TRAINING_ACTORS", 150)
    monkeypatch.setattr(splits, "MOST_TEST_ACTORS", 50)
    assert len(next(STUDY(BehaviorSettings()).splits(planted, 0)).truth) == 50
    tables = run(planted, repeats=1, label_next_repeats=0)
    assert strict_micro_f1(tables)["Stacked"] > strict_micro_f1(tables)["Majority"] + 0.3
    assert tables["metrics"].query("method == 'Majority'").eval("ci_low < value < ci_high").all()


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


def test_describe_lines_up_with_the_truth(planted):
    study = STUDY(BehaviorSettings())
    split = next(study.splits(planted, 0))
    held_out = planted.labels[planted.labels["node"].isin(split.queries.actors)]
    described = study.describe(split)[split.truth.ravel()]
    expected = zip(planted.ids[held_out["node"]], held_out["label"], strict=True)
    assert set(described.itertuples(index=False, name=None)) == set(expected)

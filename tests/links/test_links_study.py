import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import tiecast
from tiecast.config.synthetic import SyntheticSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.evaluate import evaluate
from tiecast.models.metrics import Weights
from tiecast.network.build import build_network
from tiecast.network.snapshots import cut_snapshots
from tiecast.network.synthetic import generate
from tiecast.papers.links.experiment import EXPERIMENT
from tiecast.papers.links.methods import RULES
from tiecast.report.figures.links import FIGURES
from tiecast.studies.base import SELECTED
from tiecast.studies.links.metrics import list_standing
from tiecast.studies.links.sampling import inclusion_chances, training_sample
from tiecast.studies.links.steps import forward_steps, prepared
from tiecast.studies.links.study import BLEND
from tiecast.studies.registry import make_study

QUICK = {"test_intervals": 2, "training_intervals": 2, "folds": 2, "forest_trees": 8}


def study_with(**settings):
    return make_study("links", QUICK | settings)


def run(network, **settings):
    return tiecast.predict_links(network, top=3, **QUICK | settings).tables


def auc(tables):
    return (
        tables["metrics"]
        .query("metric == 'auc' and setting != '1:10'")
        .set_index(["protocol", "method"])["value"]
    )


@pytest.fixture(scope="module")
def tables(planted):
    return run(planted, ratios=(1, 10))


def test_a_planted_signal_is_found(tables):
    assert auc(tables)["strict", SELECTED] > 0.7
    assert auc(tables)["paper", "Rotation Forest"] > 0.6
    precision = tables["metrics"].query("protocol == 'strict' and metric == 'average_precision'")
    precision = precision.set_index("method")["value"]
    assert precision[SELECTED] > 1.5 * precision["Resource allocation"] > 1.5 * precision["Random"]
    events = tables["calibration"]
    assert (events["predicted_events"] / events["observed_events"]).between(1 / 1.5, 1.5).all()


@pytest.mark.parametrize("timed", [True, False])
def test_random_links_score_chance_through_both_samplers(timed):
    network = generate(
        SyntheticSettings.chance(n_actors=200, n_links=3500, negative_ties=0, items_per_actor=0)
    )
    if not timed:
        network = replace(network, events=network.events.drop(columns="time"))
    folds = evaluate(EXPERIMENT(study_with(test_intervals=1)), network, 0, [BLEND, "Rotation Forest"])[
        "folds"
    ]
    scores = folds.query("metric == 'auc' and resample == 0").groupby(["setting", "method"])["value"].mean()
    assert len(scores) == 4 and scores.between(0.42, 0.58).all()
    assert folds["setting"].str.contains("held-out edges").eq(not timed).all()


def test_the_future_changes_no_score(planted):
    events, items = planted.events.copy(), planted.items.copy()
    cut, rng = planted.cuts[-2], np.random.default_rng(0)
    for table, column in ((events, "target"), (items, "item")):
        later = table["time"] > cut
        table.loc[later, column] = rng.permutation(table.loc[later, column].to_numpy())
    results = []
    for network in (planted, replace(planted, events=events, items=items)):
        study = study_with(ratios=(), test_intervals=1, test_pairs=5000)
        (split,) = study.splits(network, 0)
        scores = study.blend.fit(split.visible, None, 0).score(split.visible, split.examples.asked)
        results.append((split.examples.truth, scores))
    assert (results[0][0] != results[1][0]).any()
    np.testing.assert_array_equal(results[0][1], results[1][1])


def test_predictions_are_new_ranked_and_explained(planted, tables):
    predictions = tables["predictions"]
    assert predictions.groupby("source").size().eq(3).all() and predictions["source"].nunique() == 150
    assert predictions.groupby("source")["probability"].is_monotonic_decreasing.all()
    friendly = nx.from_scipy_sparse_array(planted.positive_only().adjacency, create_using=nx.DiGraph)
    plain = friendly.to_undirected()
    for source, target, _, reason in predictions.itertuples(index=False):
        u, v = planted.ids.get_indexer([source, target])
        assert u != v and not planted.adjacency[u, v]
        if "link to the source" in reason or "links to the source" in reason:
            assert ("already links" in reason) == friendly.has_edge(v, u)
        for claimed in re.findall(r"(\d+) common neighbour", reason):
            assert int(claimed) == len(nx.common_neighbors(plain, u, v))
        for claimed in re.findall(r"the target has (\d+) neighbour", reason):
            assert int(claimed) == plain.degree[v]
    for words in ("already links", r"\d common neighbour"):
        assert predictions["reason"].str.contains(words).sum() > 20


def test_every_table_is_whole(tables):
    assert not set(tables["skipped"]["what"]) & {
        *tables["metrics"]["method"],
        *(chart.table for chart in FIGURES),
    }
    assert [chart.table for chart in FIGURES if tables[chart.table].isna().any(axis=None)] == []
    importance = tables["importance"].set_index("feature")
    assert set(importance["protocol"]) == {"strict"} and importance.loc["reverse link", "ci_low"] > 0


def drawn(figure):
    marks = [line.get_xydata() for axes in figure.axes for line in axes.lines]
    marks += [part.get_offsets() for axes in figure.axes for part in axes.collections]
    marks += [bar.get_bbox().get_points() for axes in figure.axes for bar in axes.patches]
    return np.concatenate([np.ravel(mark) for mark in marks])


@pytest.mark.parametrize("chart", FIGURES, ids=lambda chart: chart.name)
def test_a_figure_shows_the_numbers_of_its_table(tables, chart):
    values = tables[chart.table]["links" if chart.name == "snapshots" else "value"]
    assert len(np.intersect1d(drawn(chart.draw(tables[chart.table])), values[~values.isin([0, 1])])) >= 2


def test_strict_metrics_match_scikit_learn_and_count_the_missed(planted):
    (split,) = study_with(ratios=(), test_intervals=1, candidate_pairs=6000, test_pairs=3000).splits(
        planted, 0
    )
    examples, scores = split.examples, RULES["Common neighbours"].score(split.visible, split.examples)
    found = {
        name: values[0] for name, values in study_with().measure(split, scores, Weights.of(examples)).items()
    }
    assert examples.weights.max() > 1 and found["candidate_recall"] < 0.9
    assert found["auc"] == pytest.approx(
        roc_auc_score(examples.truth, scores, sample_weight=examples.weights)
    )
    among_candidates = average_precision_score(examples.truth, scores, sample_weight=examples.weights)
    assert found["average_precision"] == pytest.approx(among_candidates * found["candidate_recall"])


@pytest.mark.parametrize("timed", [True, False])
def test_exported_queries_get_their_answers_back(planted, timed):
    network = planted if timed else replace(planted, events=planted.events.drop(columns="time"), cuts=())
    study = study_with()
    split = next(study.splits(network, 0))
    again = study.answered(network, split.visible, split.examples.asked)
    assert split.examples.truth.any() and (again.examples.truth == split.examples.truth).all()


def test_a_source_is_the_same_case_in_every_interval(planted):
    cases = [
        dict(zip(split.visible.ids[split.examples.pairs[:, 0]], split.examples.groups, strict=True))
        for split in study_with(test_intervals=4).splits(planted, 0)
    ]
    assert len(cases[0]) < len(cases[-1]) == len(set(cases[-1].values()))
    assert cases[0].items() <= cases[-1].items()


@pytest.mark.parametrize("directed", [True, False])
def test_a_training_sample_stands_for_all_open_pairs_and_follows_the_seed(planted, directed):
    step = next(forward_steps(prepared(replace(planted, directed=directed))))
    samples, n_actors = [training_sample(step, seed) for seed in range(6)], step.snapshot.n_actors
    open_pairs = n_actors * (n_actors - 1) / (1 if directed else 2) - len(step.snapshot.links)
    assert np.mean([sample.totals.sum() for sample in samples]) == pytest.approx(open_pairs, rel=0.05)
    assert samples[0].totals[samples[0].examples.truth].sum() == len(step.new_links)
    assert len({len(sample.examples) for sample in samples}) > 1


def test_ties_in_a_list_count_as_a_random_order():
    scores, truth = np.array([9, 5, 5, 5, 1, 3, 2, 4.0]), np.array([0, 1, 0, 0, 1, 1, 0, 0], bool)
    hits, reciprocal_ranks = list_standing(scores, truth, np.array([0, 0, 0, 0, 0, 1, 1, 2]), 3, k=2)
    np.testing.assert_allclose(hits, [1 / 3, 1, 0])
    np.testing.assert_allclose(reciprocal_ranks, [(1 / 2 + 1 / 3 + 1 / 4) / 3, 1, 0])
    _, two_of_four = list_standing(np.ones(4), np.array([1, 1, 0, 0], bool), np.zeros(4, int), 1, k=1)
    np.testing.assert_allclose(two_of_four, [3 / 6 + 2 / 6 / 2 + 1 / 6 / 3])


def test_sampling_chances_spend_the_budget():
    np.testing.assert_allclose(
        inclusion_chances(np.array([100.0, 1, 3]), np.full(3, 10), 20), [1, 0.25, 0.75]
    )


@pytest.mark.parametrize(
    ("graph", "times"),
    [
        (nx.star_graph(40), None),
        (nx.path_graph(25, nx.DiGraph), np.arange),
        (nx.gnp_random_graph(10, 0.9, 0, directed=True), np.arange),
        (nx.karate_club_graph(), np.zeros),
        (nx.karate_club_graph(), lambda count: np.arange(count) % 2),
        (nx.DiGraph([(2 * pair, 2 * pair + 1) for pair in range(30)]), None),
    ],
    ids=["star", "growing path", "dense", "one time", "two times", "couples"],
)
def test_odd_networks_get_predictions(graph, times):
    events = pd.DataFrame(list(graph.edges), columns=["source", "target"])
    events = events.assign(time=times(len(events))) if times else events
    tables = run(
        cut_snapshots(build_network(events, directed=graph.is_directed())), methods=(), test_intervals=1
    )
    assert len(tables["predictions"]) and tables["predictions"]["probability"].between(0, 1).all()


def test_what_cannot_be_studied_says_why(planted):
    def blocker(graph):
        events = pd.DataFrame(list(graph.edges), columns=["source", "target"])
        return study_with().blocker(build_network(events, directed=False))

    assert "at least 20 links" in blocker(nx.path_graph(5))
    assert "linked already" in blocker(nx.complete_graph(9))
    with pytest.raises(NotApplicable, match="paper_interval is 40"):
        next(EXPERIMENT(study_with(paper_interval=40)).splits(planted, 0))


def test_three_waves_expect_about_as_many_links_as_come(planted):
    waves = replace(planted, cuts=planted.cuts[1::2])
    events = evaluate(EXPERIMENT(study_with(ratios=())), waves, 0, [SELECTED])["calibration"].iloc[0]
    assert 1 / 1.5 < events["predicted_events"] / events["observed_events"] < 1.5

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from tiecast.studies.links.methods import BLEND
from tiecast.studies.links.standing import Standing

from tiecast.config.links import LinksSettings
from tiecast.config.synthetic import SyntheticSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.conclude import conclude
from tiecast.evaluation.contract import SELECTED, Context
from tiecast.evaluation.evaluate import evaluate
from tiecast.evaluation.selection import fit_selected
from tiecast.network.build import build_network
from tiecast.network.snapshots import cut_snapshots
from tiecast.network.synthetic import generate
from tiecast.report.figures.links import FIGURES
from tiecast.studies.links.sampling import inclusion_chances
from tiecast.studies.links.study import STUDY

QUICK = {"test_intervals": 2, "training_intervals": 2, "folds": 2, "forest_trees": 8}
SIZE = {"n_actors": 150, "n_links": 1800}


def study_with(**settings):
    return STUDY(LinksSettings(**QUICK | settings), Context(top=3))


def run(network, **settings):
    study = study_with(**settings)
    return conclude(study, network, [evaluate(study, network, 0)], 0)


def auc(tables):
    return (
        tables["metrics"]
        .query("metric == 'auc' and setting != '1:10'")
        .set_index(["protocol", "method"])["value"]
    )


@pytest.fixture(scope="module")
def planted():
    return cut_snapshots(generate(SyntheticSettings(**SIZE, reciprocity=0.6, closure=0.8)))


@pytest.fixture(scope="module")
def tables(planted):
    return run(planted, ratios=(1, 10))


def test_a_planted_signal_is_found(tables):
    assert auc(tables)["strict", SELECTED] > 0.7
    assert auc(tables)["paper", "Rotation Forest"] > 0.6
    precision = tables["metrics"].query("protocol == 'strict' and metric == 'average_precision'")
    precision = precision.set_index("method")["value"]
    assert precision[SELECTED] > 1.5 * precision["Resource allocation"] > 1.5 * precision["Random"]
    events = tables["calibration"][["predicted_events", "observed_events"]].sum()
    assert 1 / 1.5 < events["predicted_events"] / events["observed_events"] < 1.5


@pytest.mark.parametrize("timed", [True, False])
def test_random_links_score_chance_through_both_samplers(timed):
    network = generate(
        SyntheticSettings.chance(n_actors=200, n_links=3500, negative_ties=0, items_per_actor=0)
    )
    if not timed:
        network = replace(network, events=network.events.drop(columns="time"))
    folds = evaluate(study_with(test_pairs=25_000), network, 0, [BLEND, "Rotation Forest"])["folds"]
    scores = folds.query("metric == 'auc'").groupby(["setting", "method"])["value"].mean()
    assert len(scores) == 4 and scores.between(0.43, 0.57).all()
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
        results.append((split.truth, fit_selected(study, split.visible, 0).score(split.queries)))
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
        assert ("already links" in reason) == friendly.has_edge(v, u)
        if shared := len(nx.common_neighbors(plain, u, v)):
            assert reason.startswith(f"{shared} common neighbour")


def test_every_table_is_whole_and_every_figure_is_drawn(tables):
    assert tables["skipped"].empty
    assert [name for name, table in tables.items() if table.isna().any(axis=None)] == []
    assert [chart.name for chart in FIGURES if chart.draw(tables[chart.table]) is None] == []


def test_strict_metrics_match_scikit_learn_and_count_the_missed(planted):
    (split,) = study_with(ratios=(), test_intervals=1, candidate_pairs=6000, test_pairs=3000).splits(
        planted, 0
    )
    scores = split.queries.columns(["neighbourhood"])["common_neighbors"]
    found = split.measure(scores)
    assert split.bootstrap and split.weights.max() > 1 and found["candidate_recall"] < 0.9
    assert found["auc"] == pytest.approx(roc_auc_score(split.truth, scores, sample_weight=split.weights))
    among_candidates = average_precision_score(split.truth, scores, sample_weight=split.weights)
    assert found["average_precision"] == pytest.approx(among_candidates * found["candidate_recall"])


def test_ties_in_a_list_count_as_a_random_order():
    scores, truth = np.array([9, 5, 5, 5, 1, 3, 2, 4.0]), np.array([0, 1, 0, 0, 1, 1, 0, 0], bool)
    standing = Standing(scores, truth, np.array([0, 0, 0, 0, 0, 1, 1, 2]), k=2)
    np.testing.assert_allclose(standing.hits_at_k, [1 / 3, 1, 0])
    np.testing.assert_allclose(standing.reciprocal_ranks, [(1 / 2 + 1 / 3 + 1 / 4) / 3, 1, 0])
    two_of_four = Standing(np.ones(4), np.array([1, 1, 0, 0], bool), np.zeros(4, int), k=1)
    np.testing.assert_allclose(two_of_four.reciprocal_ranks, [3 / 6 + 2 / 6 / 2 + 1 / 6 / 3])


def test_sampling_chances_spend_the_budget():
    np.testing.assert_allclose(
        inclusion_chances(np.array([100.0, 1, 3]), np.full(3, 10), 20), [1, 0.25, 0.75]
    )


def test_an_undirected_pair_has_one_probability(planted):
    network, study = replace(planted, directed=False), study_with()
    model = study.methods(network)["Logistic regression"].fit(network, None, 0)
    pairs = np.column_stack([np.arange(75), np.arange(75, 150)])
    assert study.score_pairs(network, model, pairs).equals(study.score_pairs(network, model, pairs[:, ::-1]))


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
    tables = run(cut_snapshots(build_network(events, directed=graph.is_directed())), methods=())
    assert len(tables["predictions"]) and tables["predictions"]["probability"].between(0, 1).all()


def test_what_cannot_be_studied_says_why(planted):
    def blocker(graph):
        events = pd.DataFrame(list(graph.edges), columns=["source", "target"])
        return study_with().blocker(build_network(events, directed=False))

    assert "at least 20 links" in blocker(nx.path_graph(5))
    assert "linked already" in blocker(nx.complete_graph(9))
    with pytest.raises(NotApplicable, match="paper_interval is 40"):
        next(study_with(paper_interval=40).splits(planted, 0))


def test_three_waves_expect_about_as_many_links_as_come(planted):
    waves = replace(planted, cuts=planted.cuts[1::2])
    events = evaluate(study_with(ratios=()), waves, 0, [SELECTED])["calibration"].iloc[0]
    assert 1 / 1.5 < events["predicted_events"] / events["observed_events"] < 1.5

import io
from contextlib import suppress
from dataclasses import replace

import matplotlib as mpl
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tiecast
from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.graph.open_triads import open_triads_of
from tiecast.network.snapshots import cut_snapshots
from tiecast.papers.closure.observations import observations
from tiecast.report.figures.base import STYLE
from tiecast.report.figures.closure import FIGURES
from tiecast.studies.closure.study import ClosureStudy

STUDY = ClosureStudy(ClosureSettings(training_triads=2000))


def ties_of(network):
    return nx.Graph(network.ids.to_numpy()[network.positive_only().links[["source", "target"]]].tolist())


def assert_valid_predictions(predictions, network):
    ties = ties_of(network)
    assert list(predictions) == ["a", "b", "c", "probability", "reason"]
    assert all(
        a in ties[b] and c in ties[b] and a != c and a not in ties[c] for a, b, c, *_ in predictions.values
    )
    assert len({frozenset(pair) for pair in predictions[["a", "c"]].values}) == len(predictions)
    assert (
        predictions["probability"].between(0, 1).all() and predictions["probability"].is_monotonic_decreasing
    )


@pytest.fixture(scope="module")
def model(grown):
    return tiecast.fit(grown, "closure", training_triads=2000)


@pytest.mark.parametrize("top", [1, 4])
def test_predictions_are_open_triads_with_no_actor_in_more_than_top(model, grown, top):
    predictions = model.predict(grown, top=top)
    assert_valid_predictions(predictions, grown)
    assert predictions[["a", "c"]].stack().value_counts().max() == top


def test_an_actor_gets_the_likeliest_of_the_triads_that_it_would_close(model, grown):
    ties, actor = ties_of(grown), grown.ids[3]
    distant = nx.descendants_at_distance(ties, actor, 2)
    expected = model.score(grown, [(actor, other) for other in distant]).nlargest(5, "probability")
    predictions = model.predict(grown, actors=[actor], top=5)
    assert_valid_predictions(predictions, grown)
    assert predictions[["a", "c", "probability"]].to_numpy().tolist() == expected.to_numpy().tolist()


def test_capped_candidates_hold_the_best_pairs_with_the_same_probabilities(model, grown):
    exact, capped = (
        replace(model, settings=ClosureSettings(predictions=20, candidate_triads=cap)).predict(grown)
        for cap in (10**6, 8000)
    )
    assert open_triads_of(STUDY.prepared(grown)).count > 8000
    both = exact.merge(capped, on=["a", "b", "c"])
    assert len(exact) == 20
    assert len(both) >= 12
    assert both["probability_x"].to_numpy() == pytest.approx(both["probability_y"].to_numpy())


def test_both_protocols_report_their_metrics_with_intervals(tables):
    metrics = tables["metrics"]
    assert metrics.groupby("protocol")["metric"].agg(set).to_dict() == {
        "paper": {"precision", "recall", "f1", "accuracy", "auc", "average_precision"},
        "strict": {"auc", "average_precision", "hit_rate_at_top"},
    }
    assert metrics["method"].str.startswith("TriadFG without").groupby(metrics["method"]).any().sum() == 5
    assert tables["skipped"].empty
    assert not any(table.isna().any(axis=None) for table in tables.values())


@pytest.mark.parametrize("chart", FIGURES, ids=lambda chart: chart.name)
def test_each_figure_is_drawn(tables, chart):
    table = tables[chart.table].assign(dataset="grown") if chart.across_datasets else tables[chart.table]
    with mpl.rc_context(STYLE):
        (figure := chart.draw(table.copy())).savefig(io.BytesIO(), dpi=30)
    marks = ("lines", "collections", "patches", "images", "texts", "tables")
    assert sum(len(getattr(axes, kind)) for axes in figure.axes for kind in marks) > 0


def test_the_blocker_names_what_is_missing(grown, timed_network):
    assert STUDY.blocker(grown) is None
    assert "time column" in STUDY.blocker(replace(grown, events=grown.events.drop(columns="time"), cuts=()))
    assert "three or more" in STUDY.blocker(timed_network([("a", "b", 1), ("b", "c", 2)]))
    assert "has 1." in STUDY.blocker(timed_network([("a", "b", time) for time in range(3)]))
    assert "no triangle" in STUDY.blocker(timed_network([("hub", leaf, leaf) for leaf in range(5000)]))
    assert "no triangle" in STUDY.blocker(timed_network([(i, (i + 1) % 20, i) for i in range(20)]))


def test_a_star_in_which_nothing_closes_is_explained(timed_network, run_study):
    with pytest.raises(NotApplicable, match="closed"):
        run_study(timed_network([("hub", leaf, leaf) for leaf in range(200)] + [(0, 1, -1)]))


def test_tiny_networks_give_valid_results_or_a_reason(timed_network, run_study):
    rng, predicted = np.random.default_rng(0), 0
    for size, count in zip(rng.integers(4, 15, 12), rng.integers(6, 90, 12), strict=True):
        network = timed_network(rng.integers([size, size, 5], size=(count, 3)), directed=bool(count % 2))
        with suppress(NotApplicable):
            assert_valid_predictions(predictions := run_study(network, repeats=2)["predictions"], network)
            predicted += len(predictions) > 0
    assert predicted >= 4


def test_an_actor_who_left_is_not_predicted_and_a_missing_answer_is_no_test(real_dataset):
    network = cut_snapshots(real_dataset("glasgow"))
    (split,) = STUDY.splits(network, 0)
    silent = set(network.ids[~network.answering(3)])
    assert silent & set(split.visible.ids)
    assert silent.isdisjoint(split.visible.ids[split.examples.pairs.ravel()])
    predictions = tiecast.fit(network, "closure").predict(network)
    assert set(network.ids[~network.present(3)]).isdisjoint(predictions[["a", "c"]].to_numpy().ravel())


def test_enron_gender_counts(real_dataset):
    network = cut_snapshots(real_dataset("enron-mail"))
    observe = observations(ClosureSettings(observed_intervals=5), 0)
    rates, counts = (observe[name](network) for name in ("closure_by_gender", "closure_counts"))
    totals = ["open_triads", "closed_triads"]
    pd.testing.assert_series_equal(rates[totals].sum(), counts[totals].sum())
    assert len(rates) == 8

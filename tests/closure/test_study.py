import io
from contextlib import suppress
from dataclasses import replace

import matplotlib as mpl
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.selection import fit_selected
from tiecast.network.snapshots import cut_snapshots
from tiecast.report.figures.base import STYLE
from tiecast.report.figures.closure import FIGURES
from tiecast.studies.closure.predictions import likeliest_triads
from tiecast.studies.closure.study import ClosureStudy

STUDY = ClosureStudy(ClosureSettings(training_triads=2000))


def assert_valid_predictions(predictions, network):
    ties = nx.Graph(network.ids.to_numpy()[network.links[["source", "target"]]].tolist())
    assert list(predictions) == ["a", "b", "c", "probability"]
    assert all(
        a in ties[b] and c in ties[b] and a != c and a not in ties[c] for a, b, c, _ in predictions.values
    )
    assert len({frozenset(pair) for pair in predictions[["a", "c"]].values}) == len(predictions)
    assert (
        predictions["probability"].between(0, 1).all() and predictions["probability"].is_monotonic_decreasing
    )


def test_predictions_are_open_triads(tables, grown):
    assert len(tables["predictions"]) == 1000
    assert_valid_predictions(tables["predictions"], grown)


def test_capped_candidates_hold_the_best_pairs_with_the_same_probabilities(grown):
    model = fit_selected(STUDY, grown, 0)
    exact, capped = (
        likeliest_triads(grown, model, ClosureSettings(predictions=20, candidate_triads=cap), 0)
        for cap in (10**6, 8000)
    )
    both = exact.merge(capped, on=["a", "b", "c"])
    assert len(both) >= 15
    assert both["probability_x"].to_numpy() == pytest.approx(both["probability_y"].to_numpy())


def test_both_protocols_report_their_metrics_with_intervals(tables):
    metrics = tables["metrics"]
    assert metrics.groupby("protocol")["metric"].agg(set).to_dict() == {
        "paper": {"precision", "recall", "f1", "accuracy", "auc", "average_precision"},
        "strict": {"auc", "average_precision"},
    }
    assert metrics["method"].str.startswith("TriadFG without").groupby(metrics["method"]).any().sum() == 5
    assert tables["skipped"].empty
    assert not any(table.isna().any(axis=None) for table in tables.values())


@pytest.mark.parametrize("chart", FIGURES, ids=lambda chart: chart.name)
def test_each_figure_is_drawn(tables, chart):
    table = tables[chart.table].assign(dataset="grown") if chart.across_datasets else tables[chart.table]
    with mpl.rc_context(STYLE):
        chart.draw(table.copy()).savefig(picture := io.BytesIO(), dpi=30)
    assert picture.getvalue().startswith(b"\x89PNG")


def test_the_blocker_names_what_is_missing(grown, timed_network):
    assert STUDY.blocker(grown) is None
    assert "time column" in STUDY.blocker(replace(grown, events=grown.events.drop(columns="time"), cuts=()))
    assert "three or more" in STUDY.blocker(timed_network([("a", "b", 1), ("b", "c", 2)]))
    assert "has 1." in STUDY.blocker(timed_network([("a", "b", time) for time in range(3)]))
    assert "no triangle" in STUDY.blocker(timed_network([("hub", leaf, leaf) for leaf in range(5000)]))
    assert "no triangle" in STUDY.blocker(timed_network([(i, (i + 1) % 20, i) for i in range(20)]))


def test_a_star_in_which_nothing_closes_is_explained(timed_network, run_study):
    with pytest.raises(NotApplicable, match="closed"):
        run_study(timed_network([("hub", leaf, leaf) for leaf in range(200)]))


@settings(max_examples=15)
@given(st.integers(4, 14), st.integers(6, 90), st.booleans(), st.integers(0, 999))
def test_tiny_networks_give_valid_results_or_a_reason(timed_network, run_study, size, count, directed, seed):
    rows = np.random.default_rng(seed).integers([size, size, 5], size=(count, 3))
    network = timed_network(rows, directed=directed)
    with suppress(NotApplicable):
        if STUDY.blocker(network) is None:
            assert_valid_predictions(run_study(network, repeats=2)["predictions"], network)


def test_enron_gender_counts(real_dataset):
    network = cut_snapshots(real_dataset("enron-mail"))
    observe = ClosureStudy(ClosureSettings(observed_intervals=5)).observations(0)
    rates, counts = (observe[name](network) for name in ("closure_by_gender", "closure_counts"))
    totals = ["open_triads", "closed_triads"]
    pd.testing.assert_series_equal(rates[totals].sum(), counts[totals].sum())
    assert len(rates) == 8

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tiecast
from tiecast.config.synthetic import SyntheticSettings
from tiecast.config.ties import TiesSettings
from tiecast.evaluation.evaluate import evaluate
from tiecast.evaluation.intervals import INTERVAL, paired_differences
from tiecast.network.build import build_network
from tiecast.network.ready_graph import ReadyGraph
from tiecast.network.synthetic import generate
from tiecast.papers.ties.experiment import EXPERIMENT
from tiecast.report.figures.ties import FIGURES
from tiecast.studies.ties.layout import find_ties
from tiecast.studies.ties.study import STUDY

EVERY_METHOD = ("SVM", "Logistic regression", "CRF", "PFG", "PFG by gradient", "Stacked")


def run(dataset, **settings):
    return tiecast.predict_ties(dataset, **{"repeats": 2, "paper_shares": (), **settings}).tables


def strict(tables, metric="auc"):
    rows = tables["metrics"].query("protocol == 'strict' and metric == @metric")
    return rows.groupby("method")["value"].last()


def network_of(rows, **facts):
    return build_network(pd.DataFrame(rows, columns=["source", "target", "label"]), **facts)


def small(seed=0):
    return generate(SyntheticSettings(n_actors=120, n_links=900), seed)


def test_planted_balance_is_found_through_the_balance_factors():
    network = generate(SyntheticSettings.chance(balance=1, closure=0.8), 0)
    tables = run(network, methods=("SVM", "CRF", "PFG"))
    auc = strict(tables)
    assert auc["PFG"] > 0.8
    assert auc["PFG"] > max(auc["CRF"], auc["SVM"]) + 0.05
    assert tables["theory_tests"].set_index("statistic").loc["balance_over_shuffled", "ci_low"] > 0.05
    assert tables["focus"]["share"].item() < 0.5


def test_every_method_scores_chance_on_random_types():
    tables = run(
        generate(SyntheticSettings.chance(), 0), methods=EVERY_METHOD, strict_shares=(0.5,), repeats=1
    )
    assert {*EVERY_METHOD, "Selected", "Usual types"} <= set(strict(tables).index)
    assert (strict(tables) - 0.5).abs().max() < 0.04
    assert tables["theory_tests"].set_index("statistic").loc[
        "balance_over_shuffled", "value"
    ] == pytest.approx(0, abs=0.06)


def test_agreeing_mirrors_help_under_the_papers_protocol_alone():
    rng = np.random.default_rng(0)
    pairs = {tuple(sorted(rng.choice(200, 2, replace=False))): rng.choice(["+", "-"]) for _ in range(900)}
    rows = [(*ends, sign) for pair, sign in pairs.items() for ends in (pair, pair[::-1])]
    metrics = run(network_of(rows), paper_shares=(0.6,), strict_shares=(0.6,))["metrics"]
    auc = metrics.query("metric == 'auc' and method in ['PFG', 'Stacked']").groupby("protocol")["value"]
    assert auc.min()["paper"] > 0.85
    assert auc.max()["strict"] < 0.58


def test_a_split_holds_no_hidden_label_and_is_all_that_a_method_uses():
    network, study = small(), STUDY(TiesSettings())
    split = next(study.splits(network, 0))
    copy = replace(split.visible)
    assert copy.links["label"].iloc[find_ties(copy, split.examples.actors)].isna().all()
    assert not np.isin(split.examples.groups, split.trained).any()
    for method in EXPERIMENT(study).methods(network).values():
        shared, afresh = (
            method.fit(each, None, 0).score(each, split.examples.asked) for each in (split.visible, copy)
        )
        np.testing.assert_allclose(shared, afresh, atol=1e-6)


def test_an_exported_split_asks_about_one_of_two_types_and_can_be_answered_again():
    network, study = small(), STUDY(TiesSettings())
    split = next(study.splits(network, 0))
    assert EXPERIMENT(study).describe(split)["label"].tolist() == ["positive"] * len(split.examples)
    again = study.answered(network, replace(split.visible), split.examples.asked)
    np.testing.assert_array_equal(again.examples.truth, split.examples.truth)
    np.testing.assert_array_equal(again.examples.groups, split.examples.groups)
    np.testing.assert_array_equal(again.trained, split.trained)


def test_the_interval_on_200_coin_flips_is_as_wide_as_so_few_allow():
    rng = np.random.default_rng(0)
    rows = [(a, b, rng.choice(["+", "-"])) for a, b in rng.integers(60, size=(200, 2))]
    result = tiecast.predict_ties(network_of(rows), methods=("Logistic regression",), paper_shares=())
    _, low, high = result.metrics.query("method == 'Selected' and metric == 'auc'").iloc[0][INTERVAL]
    # The AUC of 100 against 100 independent cases has a standard error of 0.041.
    assert high - low > 2 * 1.96 * 0.041
    assert not result.beats_chance


def test_a_partial_reports_to_list_gives_the_other_employees_managers():
    rng = np.random.default_rng(0)
    boss = {employee: employee // 8 for employee in range(1, 120)}
    mail = [
        (employee, other)
        for employee in boss
        for other in [boss[employee]] * rng.poisson(5)
        + [*rng.integers(120, size=10).repeat(rng.integers(1, 6, 10))]
    ]
    listed = set(rng.choice(list(boss), 50, replace=False))
    tables = run(
        network_of(
            [(a, b, ("manager" if boss[a] == b else "other") if a in listed else None) for a, b in mail]
        ),
        repeats=5,
    )
    assert strict(tables)["Selected"] > strict(tables)["Heaviest use"] > 0.65
    first = tables["candidates"].query("rank == 1").astype({"source": int, "target": int})
    assert set(first["source"]) == set(boss) - listed
    assert set(first["label"]) == {"manager"}
    found = (first["source"].map(boss) == first["target"]).mean()
    others = pd.DataFrame([pair for pair in mail if pair[0] not in listed], columns=["source", "target"])
    most_mailed = others.groupby("source")["target"].agg(lambda targets: targets.mode().iloc[-1])
    assert found > (most_mailed.index.map(boss) == most_mailed).mean() + 0.2
    assert strict(tables, "first_candidate")["Selected"] == pytest.approx(found, abs=0.2)


@pytest.mark.parametrize(("n_types", "directed"), [(3, True), (7, False), (10, True)])
def test_many_types(n_types, directed):
    rng = np.random.default_rng(0)
    rows = [
        (a, b, f"type {max(a, b) % n_types}" if rng.random() < 0.8 else None)
        for a, b in rng.integers(60, size=(900, 2))
    ]
    network = network_of(rows, directed=directed)
    tables = run(network, repeats=1)
    assert strict(tables)["Selected"] > 0.75
    assert strict(tables)["Usual types"] > 0.65
    assert len(tables["predictions"]) == network.links["label"].isna().sum()
    assert tables["predictions"]["probability"].between(1 / n_types, 1).all()


@pytest.mark.parametrize(
    "pairs",
    [
        [(0, leaf) for leaf in range(1, 14)],
        [(leaf, 0) for leaf in range(1, 14)],
        [(2 * n, 2 * n + 1) for n in range(12)],
        [(a, b) for a in range(6) for b in range(6)],
    ],
    ids=["star out", "star in", "matching", "clique"],
)
@pytest.mark.parametrize("directed", [True, False])
def test_tiny_networks(pairs, directed):
    rows = [(a, b, None if n == 1 else "rare" if n % 4 == 3 else "usual") for n, (a, b) in enumerate(pairs)]
    tables = run(network_of(rows, directed=directed, positive="rare"), paper_shares=(0.4,), ablations=True)
    assert strict(tables)["Majority"] == 0.5
    assert not any(table.isna().any().any() for name, table in tables.items() if name != "selection")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([None] * 40, "Only 0"),
        (["a"] * 40, "--unlisted"),
        (["a"] * 39 + ["b"], "more than one"),
        (range(40), "merge"),
    ],
)
def test_blockers(labels, message):
    network = network_of([(n, n + 1, label) for n, label in enumerate(labels)])
    assert message in STUDY(TiesSettings()).blocker(network)


def test_the_savings_for_huge_networks_keep_the_scores(monkeypatch):
    usual = strict(run(small(), repeats=1))
    for constant in ("evidence.HUGE", "labelled.HUGE", "layout.TIES_AT_ONCE", "factors.TIES_AT_ONCE"):
        monkeypatch.setattr(f"tiecast.studies.ties.{constant}", 300)
    assert strict(run(small(), repeats=1)).to_dict() == pytest.approx(usual.to_dict(), abs=0.01)


def test_a_column_that_gives_the_type_away_is_withheld_and_an_honest_one_is_used():
    rng = np.random.default_rng(0)
    events = pd.DataFrame(rng.integers(300, size=(900, 2)), columns=["source", "target"])
    rating = rng.normal(size=len(events))
    events = events.assign(
        label=np.where(rating > 0, "up", "down"), weight=rating, mood=np.where(rating > 0, "a", "b")
    ).assign(stars=np.ceil(rating * 1e6).astype(int), liked=rating > 0)
    tables = run(build_network(events), methods=("Logistic regression",))
    assert strict(tables)["Selected"] < 0.6
    assert {"column weight", "column mood", "column stars", "column liked"} <= set(tables["skipped"]["what"])
    noisy = events.assign(calls=rating + rng.normal(size=len(events)))
    assert strict(run(build_network(noisy), methods=("Logistic regression",)))["Selected"] > 0.75


def test_weights_beyond_single_precision_keep_their_meaning():
    rng = np.random.default_rng(0)
    events = pd.DataFrame(rng.integers(50, size=(400, 2)), columns=["source", "target"]).assign(
        weight=rng.random(400)
    )
    events["label"] = np.where(events["weight"] + rng.normal(0, 0.3, 400) > 0.5, "a", "b")
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        assert strict(run(build_network(events.assign(weight=events["weight"] * 1e308))))["Selected"] > 0.7


@pytest.mark.parametrize("evidence", ["relation", "kind"])
def test_other_relations_and_kinds_of_event_are_evidence(evidence):
    rng = np.random.default_rng(0)
    ties = pd.DataFrame(np.unique(rng.integers(80, size=(700, 2)), axis=0), columns=["source", "target"])
    close = rng.random(len(ties)) < 0.4
    hinted = ties[close ^ (rng.random(len(ties)) < 0.15)]
    events = ties.assign(label=np.where(close, "close", "distant"))
    if evidence == "relation":
        network = build_network(events, relations=hinted.assign(relation="advice"))
    else:
        network = build_network(pd.concat([events.assign(kind="mail"), hinted.assign(kind="call")]))
    assert strict(run(network, methods=("Logistic regression",)))["Selected"] > 0.78
    copied = run(
        build_network(events, relations=ties[close].assign(relation="copy")), methods=("Logistic regression",)
    )
    assert "relation copy" in set(copied["skipped"]["what"])
    assert strict(copied)["Selected"] < 0.6


@pytest.mark.parametrize("directed", [True, False])
def test_ratings_of_items_are_typed_by_taste_and_meet_no_theory(directed):
    rng = np.random.default_rng(0)
    pairs = np.unique(rng.integers((60, 30), size=(2000, 2)), axis=0)
    rows = [(a, b, None if rng.random() < 0.1 else "like" if a % 2 == b % 2 else "dislike") for a, b in pairs]
    tables = run(
        network_of(rows, two_mode=True, directed=directed, positive="like"), methods=("Stacked",), repeats=1
    )
    found = tables["predictions"].astype({"source": int, "target": int})
    assert ((found["source"] % 2 == found["target"] % 2) == (found["label"] == "like")).mean() > 0.9
    assert "two kinds" in tables["skipped"].set_index("what")["reason"]["balance"]


def test_with_waves_the_ties_of_the_last_one_are_typed_and_a_hidden_one_is_hidden_in_all():
    rng = np.random.default_rng(0)
    ties = pd.DataFrame(np.unique(rng.integers(60, size=(600, 2)), axis=0), columns=["source", "target"])
    ties = ties.query("source != target").assign(label=lambda rows: rng.choice(["a", "b", None], len(rows)))
    last = ties.iloc[100:]
    network = build_network(
        pd.concat([ties.assign(time=1.0, until=2.0), last.assign(time=2.0)]), waves=True, clock="periods"
    )
    tables = run(network, methods=("Logistic regression",), repeats=5)
    assert len(tables["predictions"]) == last["label"].isna().sum()
    assert "ties that have ended" in set(tables["skipped"]["what"])
    assert strict(tables)["Selected"] < 0.6


def test_tranfg_helps_a_barely_labelled_network_that_obeys_the_same_theory():
    source, target = (generate(SyntheticSettings.chance(balance=1, closure=0.8), seed) for seed in (1, 2))
    settings = TiesSettings(paper_shares=(), strict_shares=(0.1,), repeats=4, transfer_from=("source",))
    folds = evaluate(EXPERIMENT(STUDY(settings, sources={"source": source})), target, 0, ["PFG", "TranFG"])[
        "folds"
    ]
    assert paired_differences(folds, "TranFG", "PFG").set_index("metric").loc["auc", "value"] > 0.005


def test_a_ready_graph_is_scored_on_its_own_split():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=300).repeat(2)
    known = np.where(np.arange(600) < 300, True, np.arange(600) % 2 == 0)
    graph = ReadyGraph(
        pd.DataFrame({"label": labels.astype(str), "known": known}),
        pd.DataFrame({"variable": range(600), "name": "noise", "value": rng.normal(size=600)}),
        pd.DataFrame(
            {
                "first": range(0, 600, 2),
                "second": range(1, 600, 2),
                "third": -1,
                "name": "twin",
                "ordered": False,
            }
        ),
        positive="1",
    )
    tables = run(graph, transfer_from=graph)
    assert strict(tables)[["PFG", "TranFG", "Selected"]].min() > 0.95
    assert strict(tables)["SVM"] < 0.65
    assert len(tables["predictions"]) == 150


def test_every_figure_is_drawn():
    settings = {"ablations": True, "labelling_curve": True, "paper_shares": (0.4,), "transfer_shares": (0.2,)}
    tables = run(small(), transfer_from=small(1), methods=("PFG",), repeats=1, **settings)
    figures = {chart.name: chart.draw(tables[chart.table].assign(dataset="small")) for chart in FIGURES}
    drawn = {
        name
        for name, figure in figures.items()
        if figure and all(axes.has_data() or axes.tables for axes in figure.axes)
    }
    assert all("%" in chart.finding(tables[chart.table]) for chart in FIGURES if chart.finding)
    assert {chart.name for chart in FIGURES} - drawn == {"results_undirected", "results_ready_made"}


@pytest.mark.parametrize(
    ("name", "theirs"), [("coauthor", 0.803), ("coauthor-example", 0.817), ("mobile", 0.51)]
)
def test_beats_the_authors_program(real_dataset, name, theirs):
    assert strict(run(real_dataset(name), methods=("PFG",)), "f1")["PFG"] > theirs


def test_a_fact_about_a_pair_with_many_events_is_no_giveaway():
    rng = np.random.default_rng(0)
    ties = pd.DataFrame(
        {"source": range(100), "target": rng.integers(100, 130, size=100), "km": rng.random(100)}
    )
    events = pd.concat([ties.assign(label=rng.choice(["kin", "work"], 100))] * 12)
    assert "column km" not in set(
        run(build_network(events), methods=("Logistic regression",))["skipped"]["what"]
    )

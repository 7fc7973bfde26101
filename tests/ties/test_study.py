from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tiecast.config.synthetic import SyntheticSettings
from tiecast.config.ties import TiesSettings
from tiecast.evaluation.conclude import conclude
from tiecast.evaluation.contract import Context
from tiecast.evaluation.evaluate import evaluate
from tiecast.network.build import build_network
from tiecast.network.ready_graph import ReadyGraph
from tiecast.network.synthetic import generate
from tiecast.report.figures.ties import FIGURES
from tiecast.studies.ties.factors import interaction_factors
from tiecast.studies.ties.study import STUDY

EVERY_METHOD = ("SVM", "Logistic regression", "CRF", "PFG", "PFG by gradient", "Stacked")


def run(dataset, sources=None, pairs=None, **settings):
    settings = {"repeats": 2, "paper_shares": (), "transfer_from": tuple(sources or ()), **settings}
    study = STUDY(TiesSettings(**settings), Context(sources=sources or {}))
    assert study.blocker(dataset) is None
    return conclude(study, dataset, [evaluate(study, dataset, 0)], 0, pairs)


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


def test_every_method_scores_chance_on_random_types():
    tables = run(generate(SyntheticSettings.chance(), 0), methods=EVERY_METHOD, strict_shares=(0.5,))
    assert len(strict(tables)) == len(EVERY_METHOD) + 2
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
    network, settings = small(), TiesSettings(paper_shares=())
    study = STUDY(settings)
    split = next(study.splits(network, 0))
    assert split.visible.links["label"].iloc[split.queries].isna().all()
    for name in settings.methods:
        shared = study.methods(network)[name].fit(split.visible, None, 0).score(split.queries)
        copy = replace(split.visible)
        afresh = STUDY(settings).methods(copy)[name].fit(copy, None, 0).score(split.queries)
        np.testing.assert_allclose(shared, afresh, atol=1e-6)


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
    first = tables["candidates"].query("rank == 1").astype({"source": int, "target": int})
    assert set(first["source"]) == set(boss) - listed
    assert set(first["label"]) == {"manager"}
    found = (first["source"].map(boss) == first["target"]).mean()
    others = pd.DataFrame([pair for pair in mail if pair[0] not in listed], columns=["source", "target"])
    most_mailed = others.groupby("source")["target"].agg(lambda targets: targets.mode().iloc[-1])
    assert found > (most_mailed.index.map(boss) == most_mailed).mean() + 0.2
    assert strict(tables, "first_candidate")["Selected"] == pytest.approx(found, abs=0.2)


@pytest.mark.parametrize("n_types", [3, 7])
@pytest.mark.parametrize("directed", [True, False])
def test_many_types(n_types, directed):
    rng = np.random.default_rng(0)
    rows = [
        (a, b, f"type {max(a, b) % n_types}" if rng.random() < 0.8 else None)
        for a, b in rng.integers(60, size=(900, 2))
    ]
    network = network_of(rows, directed=directed)
    tables = run(network, repeats=1)
    assert strict(tables)["Selected"] > 0.75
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


def test_listed_pairs_get_their_known_or_likeliest_type():
    network = small()
    links = network.links
    rows = pd.concat([links[links["label"].notna()][:1], links[links["label"].isna()][:1]], ignore_index=True)
    untied = np.flatnonzero(network.adjacency[[0]].toarray()[0] == 0)[-1]
    pairs = pd.DataFrame({"source_row": [*rows["source"], 0], "target_row": [*rows["target"], untied]})
    tables = run(network, pairs=pairs.assign(source="a", target="b"), methods=("PFG",))
    assert tables["pairs"]["label"][0] == rows["label"][0]
    assert tables["pairs"]["probability"].tolist()[:2] == [1, tables["predictions"]["probability"][0]]
    assert tables["pairs"]["already_tied"].tolist() == [True, True, False]
    assert tables["pairs"].filter(like="probability_").sum(axis=1).tolist() == pytest.approx([1, 1, 1])


def test_untied_pairs_get_a_type_unless_they_would_swamp_the_network():
    pairs = np.random.default_rng(0).integers(60, size=(300, 2))
    network = network_of([(f"{a:02}", f"{b:02}", "foe" if b < 20 else "friend") for a, b in pairs])
    untied = np.argwhere(network.adjacency.toarray() + np.eye(60) == 0)[::20]
    listed = pd.DataFrame(untied, columns=["source_row", "target_row"]).assign(source="a", target="b")
    few = run(network, pairs=listed[:60], methods=("PFG",))
    assert ((few["pairs"]["label"] == "foe") == (untied[:60, 1] < 20)).mean() > 0.85
    many = run(network, pairs=listed, methods=("PFG",))
    assert many["pairs"]["label"].isna().all()
    assert "listed pairs that are not tied" in set(many["skipped"]["what"])


def test_transfer_helps_a_barely_labelled_network_that_obeys_the_same_theory():
    source, target = (generate(SyntheticSettings.chance(balance=1, closure=0.8), seed) for seed in (1, 2))
    tables = run(target, {"source": source}, methods=("PFG",), strict_shares=(0.1,), repeats=4)
    assert tables["transfer"].set_index("metric").loc["auc", "value"] > 0.01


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
    tables = run(graph, {"itself": graph})
    assert strict(tables)[["PFG", "TranFG", "Selected"]].min() > 0.95
    assert strict(tables)["SVM"] < 0.65
    assert len(tables["predictions"]) == 150


def test_every_figure_is_drawn():
    settings = {"ablations": True, "labelling_curve": True, "paper_shares": (0.4,), "transfer_shares": (0.2,)}
    tables = run(small(), {"other": small(1)}, methods=("PFG",), **settings)
    drawn = {chart.name for chart in FIGURES if chart.draw(tables[chart.table].assign(dataset="small"))}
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


def test_with_many_types_a_pair_of_ties_has_a_weight_for_sharing_each():
    shares = np.full(30, 1 / 30)
    tables = interaction_factors("mirror", np.array([[0, 1]]), shares).basis.toarray().T.reshape(-1, 30, 30)
    assert [divmod(table.argmax(), 30) for table in tables] == [(label, label) for label in range(1, 30)]

"""Folders shaped as a run leaves them, made from given tables without fitting anything."""

import os
import shutil

import networkx as nx
import pandas as pd
import pytest

from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.io.results import write_tables
from tiecast.io.storage import save_dataset
from tiecast.network.build import build_network
from tiecast.report.overview import write_overview

AWKWARD_IDS = {
    0: "</script><script>document.title='run'</script>",
    1: 'say "hi"',
    2: "<img src=x>",
    3: "$$x$$ 山田",
}
STRICT = {"protocol": "strict", "setting": "forward in time"}


def store_run(folder, network, studies):
    own = {"source": {"synthetic": {}}, "studies": list(studies)}
    settings, layout = RunSettings(output=folder, datasets={"club": own}), Layout(folder)
    save_dataset(network, layout.network("club"), checksums={})
    DimensionStore().save([network], layout.dimensions("club"))
    write_overview(layout.network("club"), 0, layout.overview("club"))
    for study, tables in studies.items():
        names = {"headline": "auc", "baseline": "Random", "simple_rules": ["Recent activity", "Jaccard"]}
        write_tables(layout.tables("club", study), tables, blocked=None, horizon="30 days", **names)
    return settings


def tested(predictions, lead=(0.03, 0.01, 0.05)):
    """The tables of a study whose model beats chance, and leads the best rule by `lead`."""
    scores = {"Selected": 0.08, "Recent activity": 0.05, "Jaccard": 0.02, "Random": 0.001}
    rows = [(method, "hit_rate_at_10", value, value * 0.75, value * 1.25) for method, value in scores.items()]
    rows += [
        ("Selected", "auc", 0.9, 0.85, 0.95),
        ("Random", "auc", 0.49, 0.4, 0.6),
        ("Jaccard", "auc", 0.8, 0.7, 0.9),
    ]
    rows += [("Selected", "reach", 0.7, 0.6, 0.8)]
    interval = ["metric", "value", "ci_low", "ci_high"]
    sizes = {
        "cases": [400, 500],
        "true_cases": [20, 31],
        "population": [400.0, 500.0],
        "until": [0.0, 86400.0],
    }
    tables = {
        "metrics": pd.DataFrame(rows, columns=["method", *interval]),
        "comparisons": pd.DataFrame(
            [("Recent activity", "hit_rate_at_10", *lead)], columns=["against", *interval]
        ),
        "calibration": pd.DataFrame({"rarer_outcomes": [20, 31], "chosen": "Trees"}),
        "tests": pd.DataFrame(sizes),
    }
    return {name: table.assign(**STRICT) for name, table in tables.items()} | {
        "selection": pd.DataFrame(
            {"method": ["Trees", "Regression"], "validation": [0.9, 0.8], "chosen": [True, False]}
        ),
        "evidence": pd.DataFrame({"reason": ["common neighbours", "age"], "contribution": [1.2, 0.0]}),
        "predictions": predictions,
        "highlights": predictions.head(10),
    }


@pytest.fixture(scope="session")
def stored_run():
    return store_run


@pytest.fixture(scope="session")
def study_tables():
    return tested


@pytest.fixture(scope="session")
def club():
    """Zachary's karate club, with awkward ids for its first four members."""
    graph = nx.karate_club_graph()
    return nx.relabel_nodes(graph, {member: AWKWARD_IDS.get(member, f"m{member}") for member in graph})


@pytest.fixture(scope="session")
def club_run(tmp_path_factory, club):
    """Each member's three likeliest links, and the labels of the two whose club is hidden."""
    hidden = ["m8", AWKWARD_IDS[2]]
    labels = pd.DataFrame(
        [each for each in club.nodes(data="club") if each[0] not in hidden], columns=["node", "label"]
    )
    network = build_network(nx.to_pandas_edgelist(club)[["source", "target"]], labels=labels, directed=False)
    pairs = [(a, b) for a in club for b in club if a != b and not club.has_edge(a, b)]
    links = pd.DataFrame(nx.jaccard_coefficient(club, pairs), columns=["source", "target", "probability"])
    links = links.sort_values("probability", ascending=False, kind="stable").groupby("source").head(3)
    links = links.assign(probability=links["probability"] * 0.9, reason="<b>shared</b> friends; both active")
    guessed = pd.DataFrame(
        {"node": hidden, "label": "Officer", "probability": [0.7, 0.6], "reason": "neighbours"}
    )
    return store_run(
        tmp_path_factory.mktemp("club"), network, {"behavior": tested(guessed), "links": tested(links)}
    )


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, chromium_sandbox=os.geteuid() != 0, args=["--disable-gpu"]
        )

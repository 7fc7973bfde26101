"""The overview, the figures, the page and the export."""

import re
from html import unescape

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tiecast.config.layout import Layout
from tiecast.evaluation.findings import Findings
from tiecast.evaluation.wording import percent_text
from tiecast.io.results import StoredTables
from tiecast.io.table import examples
from tiecast.network.build import build_network
from tiecast.report import drawing, overview
from tiecast.report.drawing import draw_all, draw_chart, draw_study, main_figures
from tiecast.report.export import write_export
from tiecast.report.figures.base import Chart, dots_with_intervals, log_axis, panels
from tiecast.report.overview import describe, without_cells
from tiecast.report.page import write_page
from tiecast.report.positions import place_actors
from tiecast.report.record import write_record
from tiecast.report.subnetwork import best_connected
from tiecast.report.summary import summarise
from tiecast.runtime.folders import write_manifest

INTERVALS = pd.DataFrame({"method": ["a", "b"], "value": 0.5, "ci_low": [0.4, -3], "ci_high": [7, 0.6]})


def network_of(graph):
    return build_network(nx.to_pandas_edgelist(graph).astype("str"), directed=graph.is_directed())


def test_the_structure_equals_that_of_networkx():
    graph = nx.gnp_random_graph(40, 0.2, seed=1, directed=True)
    facts = describe(network_of(graph))
    expected = nx.density(graph), nx.reciprocity(graph), nx.transitivity(graph.to_undirected())
    assert [facts["density"], facts["reciprocity"], facts["transitivity"]] == list(
        map(percent_text, expected)
    )


def test_sampled_transitivity_is_near_the_exact_one(monkeypatch):
    monkeypatch.setattr(overview, "MOST_COUNTED_TIES", 0)
    graph = nx.powerlaw_cluster_graph(100, 3, 0.5, seed=0)
    estimate = describe(network_of(graph))["transitivity"].removeprefix("about ").removesuffix("%")
    assert float(estimate) == pytest.approx(100 * nx.transitivity(graph), abs=0.7)


def test_a_two_mode_network_has_the_density_of_its_rectangle():
    events = pd.DataFrame({"source": list("112"), "target": list("123"), "time": [0.0, 5.0, 40 * 86400.0]})
    facts = describe(build_network(events, two_mode=True))
    assert facts == {"actors": "5", "ties": "3", "period": "1 Jan 1970 to 10 Feb 1970", "density": "50%"}


@pytest.mark.parametrize("size", [30, 300])
def test_tied_actors_are_drawn_close_together(size):
    graph = nx.planted_partition_graph(4, size, 8 / size, 0.3 / size, seed=0)
    graph.add_node(4 * size)
    points = place_actors(nx.to_scipy_sparse_array(graph), np.arange(len(graph)) // size, 0)
    ties = np.array(graph.edges)
    tied, any_two = (
        np.linalg.norm(points[ties[:, 0]] - points[ends], axis=1) for ends in (ties[:, 1], ties[::-1, 1])
    )
    assert np.abs(points).max() <= 1 and tied.mean() < any_two.mean() / 2


@pytest.mark.parametrize(("most_actors", "most_ties"), [(20, 10_000), (1000, 50)])
def test_a_part_is_the_best_connected_actors_within_both_limits(most_actors, most_ties):
    graph = nx.barabasi_albert_graph(200, 3, seed=0)
    part = best_connected(network_of(graph), most_actors, most_ties)
    kept = set(map(int, part.ids))
    assert 10 < len(kept) <= most_actors and len(part.links) == graph.subgraph(kept).size() <= most_ties
    assert min(map(graph.degree, kept)) >= max(map(graph.degree, set(graph) - kept))


def draw_intervals(rows):
    figure, (axes,) = panels(size=(2, 1))
    dots_with_intervals(axes, rows)
    axes.set_xlim(0, 1)
    return figure


def test_an_interval_that_runs_off_its_axis_gets_an_arrowhead():
    (axes,) = draw_chart(Chart("c", "t", draw_intervals, ""), INTERVALS).axes
    assert {line.get_marker(): line.get_xydata().tolist() for line in axes.lines} == {
        "<": [[0, 1]],
        ">": [[1, 0]],
    }


def test_a_logarithmic_axis_has_no_exponents():
    _, (axes,) = panels()
    log_axis(axes, "x")
    assert axes.xaxis.get_major_formatter()(1e-5) == "0.00001"


def test_a_caption_names_the_font_only_if_characters_are_missing(tmp_path, monkeypatch):
    def caption(names):
        work = [("links", Chart("c", "t", draw_intervals, ""), INTERVALS.assign(method=names))]
        return draw_all(tmp_path, work)[0]["caption"]

    if len(drawing._style()["font.family"]) > 1:
        assert caption(["山田", "やま"]) == ""
    monkeypatch.setattr(drawing, "_style", lambda: {"font.family": ["DejaVu Sans"]})
    assert "Noto Sans CJK" in caption(["山田", "b"]) and caption(["a", "b"]) == ""


def test_the_main_figure_states_its_finding(study_tables):
    tables = study_tables(pd.DataFrame())
    figure, _ = gallery = main_figures(
        Findings("closure", tables, "auc", "Random", ("Jaccard", "Recent activity"))
    )
    assert "<figcaption>The model got 8%" in gallery._repr_html_()
    assert [bar.get_width() for bar in figure.axes[0].patches] == [0.08, 0.05, 0.001]
    assert figure.get_label().startswith(
        "The model got 8%, against 5% for the best simple rule and 0.1% by chance."
    )


@pytest.fixture(scope="module")
def report(club_run):
    layout, studies = Layout(club_run.output), club_run.datasets["club"].studies
    for study in studies:
        write_manifest(
            layout.figures("club", study),
            [],
            figures=draw_study(layout.tables("club", study), ["links/answer"]),
        )
    summarise([layout.tables("club", study) for study in studies], None, None, layout.summary)
    write_page(club_run, record := write_record(club_run))
    return layout.report.read_text(), record


def text_of(page):
    return " ".join(unescape(re.sub("<[^>]*>", " ", page)).split())


def test_the_page_opens_with_the_sentences_of_the_terminal(report):
    page, record = report
    first_screen = text_of(page[: page.index("<h2")])
    assert len(record["findings"]) == 3 and all(line in first_screen for line in record["findings"])
    assert "34 actors and 78 ties" in first_screen and "<script" not in page and "<img src=x" not in page


def test_the_page_names_only_the_actors_of_its_top_predictions(report, club, club_run):
    top = StoredTables(Layout(club_run.output).tables("club", "links"))["highlights"]
    named = set(re.findall(r"\bm\d+\b", text_of(report[0])))
    assert named == {name for name in (*top["source"], *top["target"], "m8") if name.startswith("m")}


def test_the_readers_notes_keep_columns_and_classes_but_no_other_text():
    labels = pd.DataFrame({"node": ["ann"], "label": ["x"]})
    network = build_network(pd.DataFrame({"source": ["ann"], "target": ["bo"]}), labels=labels)
    cells = examples(["ann", "O'Neil", 'say "hi", it\'s me'])
    notes = {
        f"a.csv: the tie's ends, in the last wave: {cells}.": "a.csv: the tie's ends, in the last wave: …, …, ….",
        "a.csv: took the source from column 'From'.": "a.csv: took the source from column 'From'.",
        "Labels: 1, on 1 actor: 'x' (1).": "Labels: 1, on 1 actor: 'x' (1).",
    }
    assert without_cells(notes, network) == list(notes.values())


def test_the_methods_describe_this_run(report):
    methods = text_of(report[0]).partition("We predicted new links")[2]
    for said in (
        "30 days",
        "“Trees”",
        "over “Regression”",
        "were: common neighbours.",
        "400 to 500",
        "2 Jan 1970",
    ):
        assert said in methods
    assert "aNobii" in methods and "triadic closure" not in methods


def test_the_export_holds_the_network_its_predictions_and_the_embeddings(club_run, club):
    write_export(club_run, "club")
    folder = club_run.output / "club"
    graph, listed = (
        nx.read_graphml(folder / "network.graphml"),
        pd.read_parquet(folder / "links/predictions.parquet"),
    )
    assert {frozenset(pair) for *pair, observed in graph.edges(data="observed") if observed} == set(
        map(frozenset, club.edges)
    )
    for row in listed.itertuples():
        assert graph.edges[row.source, row.target]["link_probability"] == row.probability
    assert graph.nodes["m8"] == {"label": "m8", "predicted_label": "Officer", "label_probability": 0.7}
    embeddings = pd.read_csv(folder / "embeddings.csv", index_col="node")
    assert set(embeddings.index) == set(club) and (embeddings.sum(axis=1) > 0).all()


def test_the_export_keeps_two_modes_apart_and_survives_control_characters(tmp_path, stored_run):
    events = pd.DataFrame({"source": ["1", "1", "a\x01\nb"], "target": ["1", "2", "2"]})
    nodes = pd.DataFrame({"node": ["1"], "id": "x", "income": 123456789.25})
    write_export(stored_run(tmp_path, build_network(events, nodes=nodes, two_mode=True), {}), "club")
    graph = nx.read_graphml(tmp_path / "club" / "network.graphml")
    assert len(graph) == 4 and graph.has_edge("source:1", "target:1") and "source:a\\u0001\\u000ab" in graph
    assert graph.nodes["source:1"].items() >= {("id_attribute", "x"), ("income", 123456789.25)}

"""The explorer: one offline page with the actors, their ties and the predictions about them.

Bokeh draws the network and DataTables, as ITables packages it, shows the tables.
"""

import base64
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bokeh.embed import json_item
from bokeh.models import (
    ColumnDataSource,
    HoverTool,
    PanTool,
    Range1d,
    ResetTool,
    WheelZoomTool,
    ZoomInTool,
    ZoomOutTool,
)
from bokeh.plotting import figure
from bokeh.resources import Resources
from itables import options as itables_options

from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.evaluation.answer import answer_to
from tiecast.io.results import StoredTables
from tiecast.io.storage import load_dataset
from tiecast.network.links import is_hostile
from tiecast.network.network import Network
from tiecast.report.figures.base import PALETTE
from tiecast.report.overview import MOST_ACTORS, MOST_DRAWN_TIES, MOST_TIES, POSITIONS
from tiecast.report.page import render
from tiecast.report.subnetwork import LISTS, best_connected, part_text, predictions_within
from tiecast.report.wording import stored_findings
from tiecast.runtime.atomic import write_text

MOST_PREDICTIONS = 320_000
MOST_BYTES = 19_500_000
TITLES = {
    "labels": "Predicted labels",
    "types": "Predicted tie types",
    "links": "Predicted new links",
    "triads": "Triads likely to close",
    "contacts": "Predicted contacts",
    "fading": "Ties likely to fade",
}


def write_explorer(settings: RunSettings) -> None:
    """Where the page would be too large, each actor keeps fewer predictions."""
    layout = Layout(settings.output)
    datasets = {
        name: load_dataset(layout.network(name)) for name, own in settings.datasets.items() if own.studies
    }
    networks = {name: dataset for name, dataset in datasets.items() if isinstance(dataset, Network)}
    for share in (1, 2, 4, 8):
        most_rows = MOST_PREDICTIONS // share // max(len(networks), 1)
        page = explorer_page(
            [_stored_view(settings, *each, len(networks), most_rows) for each in networks.items()]
        )
        if len(page.encode()) <= MOST_BYTES:
            break
    write_text(layout.explorer, page)


def _stored_view(
    settings: RunSettings, name: str, whole: Network, n_networks: int, most_rows: int
) -> dict[str, Any]:
    layout = Layout(settings.output)
    positions = pd.read_parquet(layout.overview(name).with_name(POSITIONS))
    drawn = np.bincount(positions["row"], minlength=whole.n_actors) > 0
    placed = whole if drawn.all() else whole.among(drawn)
    part = best_connected(placed, MOST_ACTORS, MOST_TIES // n_networks)
    positions = positions.take(part.positions_in(placed))
    lists, shortened = predictions_within(part, settings, name, most_rows)
    view = view_of(name, part, positions, lists, settings.seed)
    for listed in view["lists"][1:]:
        study = LISTS[listed["name"]][0]
        if findings := stored_findings(study, StoredTables(layout.tables(name, study))):
            horizon = f" The horizon is {findings.horizon}." if findings.horizon else ""
            listed["note"] = answer_to(findings).verdict + horizon
    return view | {"note": f"{part_text(part, whole)} {shortened}".strip()}


def view_of(
    name: str, network: Network, positions: pd.DataFrame, lists: dict[str, pd.DataFrame], seed: int
) -> dict[str, Any]:
    """What the page's script reads. Actors are row numbers, and each table is a list of columns."""
    ties = network.links.filter(["source", "target", "label", "count"])
    if (ties["count"] == 1).all():
        ties = ties.drop(columns="count")
    hostile = np.flatnonzero(is_hostile(network.links, network.positive)) if network.signed else np.array([])
    return {
        "name": name,
        "note": "",
        "ids": network.ids.tolist(),
        "firstTarget": network.n_sources,
        "directed": network.directed,
        "x": positions["x"].round(4).tolist(),
        "y": positions["y"].round(4).tolist(),
        "hostile": hostile.tolist(),
        "knownLabels": network.labels.groupby("node")["label"].agg(list).to_dict(),
        "colourings": _colourings(network, positions["community"].to_numpy(), lists, seed),
        "lists": [
            _columns("ties", "Ties", ties),
            *(_columns(kind, TITLES[kind], rows) for kind, rows in lists.items()),
        ],
    }


def _columns(name: str, title: str, rows: pd.DataFrame) -> dict[str, Any]:
    """A table as a list of columns. To keep the page small, each label and each phrase of a reason is a number."""
    listed: dict[str, Any] = {"name": name, "title": title, "note": ""}
    listed |= {
        column: rows[column].tolist() for column in ("source", "middle", "target", "count") if column in rows
    }
    if "probability" in rows:
        listed["probability"] = [float(f"{value:.4g}") for value in rows["probability"].tolist()]
    if "label" in rows:
        codes, labels = pd.factorize(rows["label"].fillna(""), sort=True)
        listed |= {"label": codes.tolist(), "labels": labels.tolist()}
    if "reason" in rows:
        codes, reasons = pd.factorize(rows["reason"].fillna(""))
        phrases: dict[str, int] = {}
        parts = [[phrases.setdefault(each, len(phrases)) for each in text.split("; ")] for text in reasons]
        listed |= {"reason": codes.tolist(), "reasons": parts, "phrases": list(phrases)}
    return listed


def _colourings(
    network: Network, communities: np.ndarray, lists: dict[str, pd.DataFrame], seed: int
) -> list[dict[str, Any]]:
    groups = {}
    if len(network.labels):
        # An actor with several labels takes the colour of its commonest.
        sizes = network.labels.groupby("label")["node"].transform("size")
        known = network.labels.loc[sizes.sort_values(kind="stable").index].groupby("node")["label"].last()
        groups["Known label"] = known
        if "labels" in lists:
            groups["Known or predicted label"] = known.combine_first(
                lists["labels"].groupby("source")["label"].first()
            )
    tied = np.flatnonzero(np.diff(network.skeleton.indptr))
    if len(tied):
        main = DimensionStore(len(PALETTE), seed).of(network).toarray().argmax(axis=1)
        by_size = pd.Series(main[tied]).value_counts().index.get_indexer(main[tied])
        groups["Social dimension"] = pd.Series(by_size + 1, tied).map("Dimension {}".format)
    groups["Community"] = pd.Series(communities[tied] + 1, tied).map("Community {}".format)
    if network.two_mode:
        groups["Mode"] = network.nodes["mode"]
    colourings = []
    for title, values in groups.items():
        names = values.value_counts().index[: len(PALETTE)]
        codes = names.get_indexer(values.reindex(range(network.n_actors)))
        colourings.append({"title": title, "names": names.tolist(), "codes": codes.tolist()})
    return colourings


def _empty_drawing() -> Any:
    """The layers, whose named sources the page's script fills."""

    def source(name: str, *columns: str) -> ColumnDataSource:
        return ColumnDataSource({column: [] for column in columns}, name=name)

    zoom, ends = WheelZoomTool(), ("x0", "y0", "x1", "y1")
    tools = [PanTool(), zoom, ZoomInTool(), ZoomOutTool(), ResetTool()]
    x_range, y_range = (Range1d(start=-1.08, end=1.08) for _ in "xy")
    plot: Any = figure(name="plot", x_range=x_range, y_range=y_range, tools=tools, sizing_mode="stretch_both")
    plot.axis.visible = plot.grid.visible = False
    plot.toolbar.update(logo=None, active_scroll=zoom)
    plot.segment(*ends, source=source("ties", *ends, "alpha"), line_color="#667788", line_alpha="alpha")
    looks = {"size": "size", "fill_color": "colour", "marker": "marker"}
    columns = ("x", "y", "name", *looks.values())
    actors = plot.scatter(
        "x", "y", source=source("actors", *columns, "alpha"), fill_alpha="alpha", line_color=None, **looks
    )
    lit_ties = source("lit ties", *ends, "colour", "width", "dash")
    plot.segment(*ends, source=lit_ties, line_color="colour", line_width="width", line_dash="dash")
    plot.scatter("x", "y", source=source("lit actors", *columns), line_color="#222222", **looks)
    names = {"text_font_size": "12px", "x_offset": 7, "y_offset": -5, "background_fill_alpha": 0.7}
    plot.text(
        "x", "y", "name", source=source("names", "x", "y", "name"), background_fill_color="white", **names
    )
    plot.add_tools(HoverTool(renderers=[actors], tooltips="@name", limit=3, visible=False))
    return json_item(plot)


def explorer_page(views: list[dict[str, Any]]) -> str:
    bundle = Path(itables_options.dt_bundle)
    return render(
        "explore.html",
        title=", ".join(view["name"] for view in views),
        content={
            "views": views,
            "drawing": _empty_drawing(),
            "palette": PALETTE,
            "mostDrawnTies": MOST_DRAWN_TIES,
        },
        bokeh=Resources(mode="inline", components=["bokeh"], log_level="warn").render_js(),
        tables_script=base64.b64encode(bundle.read_bytes()).decode(),
        tables_style=bundle.with_suffix(".css").read_text(encoding="utf-8"),
    )

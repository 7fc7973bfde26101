"""The figures of the behavior study."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tiecast.evaluation.findings import leading_rows
from tiecast.evaluation.intervals import INTERVAL
from tiecast.evaluation.wording import figure_text, interval_text, percent_text
from tiecast.report.figures.base import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALETTE,
    Chart,
    colour_of,
    dots_with_intervals,
    line_with_band,
    log_axis,
    panels,
)

METRICS = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}
LABEL_METRICS = {
    "precision": "Precision",
    "recall": "Recall",
    "auc": "AUC",
    "average_precision": "Average precision",
}
MOST_LABELS_DRAWN = 12
SOURCES = {"Ties alone": "Ties alone", "Attributes alone": "Attributes alone", "Selected": "Both"}
OTHER_COLOURS = {"NetMF": "#332288", "DeepWalk": "#882255", "SpectralClustering": "#999933"}
EXAMPLE_PLACES = {
    1: (4, 1),
    2: (5, 0.5),
    3: (4, 0),
    4: (3, 0.5),
    5: (2, 1),
    6: (2, 0),
    7: (0.8, 1),
    8: (0.8, 0),
    9: (-0.2, 0.5),
}


def per_label(table: pd.DataFrame) -> Figure:
    """Of many labels, an even spread from the rarest to the commonest."""
    labels = table["label"].unique()
    labels = labels[:: (len(labels) - 1) // MOST_LABELS_DRAWN + 1]
    table = table[table["label"].isin(labels)]
    table = table.assign(
        label=table["label"].str.slice(0, 30) + table["rate"].map(percent_text).map(" ({})".format)
    )
    figure, axes = panels(4, 2, size=(4.0, 0.9 + 0.22 * len(labels)))
    for panel, (metric, title) in zip(axes, LABEL_METRICS.items(), strict=True):
        dots_with_intervals(panel, table[table["metric"] == metric], "label")
        panel.set(xlabel=title, xlim=(0, 1))
    return figure


def rarest_label_finding(table: pd.DataFrame) -> str:
    rows = table[table["label"] == table["label"].iloc[0]].set_index("metric")
    return (
        f"The rarest label, “{rows['label'].iloc[0]}”, is held by {percent_text(rows['rate'].iloc[0])} of the "
        f"labelled actors. The model ranks them with AUC {interval_text(*rows.loc['auc', INTERVAL])}, and gives "
        f"the label to {percent_text(rows['value']['recall'])} of them."
    )


def _sources(metrics: pd.DataFrame) -> pd.DataFrame:
    rows = leading_rows(metrics)
    rows = rows[(rows["metric"] == "auc") & rows["method"].isin(SOURCES)]
    return rows.set_index("method").reindex(list(SOURCES)).dropna().rename(index=SOURCES).reset_index()


def evidence_sources(metrics: pd.DataFrame) -> Figure | None:
    if len(rows := _sources(metrics)) < len(SOURCES):
        return None
    figure, (axes,) = panels(size=(5.0, 1.8))
    dots_with_intervals(axes, rows)
    axes.axvline(0.5, color=GREY, linewidth=1)
    axes.set(xlabel="AUC")
    return figure


def sources_finding(metrics: pd.DataFrame) -> str:
    ties, attributes, both = map(figure_text, _sources(metrics)["value"])
    return f"The ties alone give AUC {ties}, attributes and items alone {attributes}, and both {both}."


def f1_curves(table: pd.DataFrame, protocol: str) -> Figure | None:
    table = table[
        (table["protocol"] == protocol)
        & ~table["method"].str.endswith((" updated", " logistic", " alone", "Selected"))
    ]
    if table.empty:
        return None
    figure, axes = panels(2, size=(4.8, 4.0))
    for panel, (metric, title) in zip(axes, METRICS.items(), strict=True):
        for (source, method), rows in table[table["metric"] == metric].groupby(["source", "method"]):
            colour = OTHER_COLOURS.get(method) or colour_of(method)
            if source == "measured":
                line_with_band(panel, rows["labelled_percent"], rows, method, colour)
            else:
                label = f"{method}, published"
                panel.plot(rows["labelled_percent"], rows["value"], "--", color=colour, lw=1, label=label)
        panel.set(xlabel="Labelled actors (%)", ylabel=title, ylim=(0, None))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def dimension_sweep(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels()
    for (metric, title), colour in zip(METRICS.items(), PALETTE, strict=False):
        rows = table[table["metric"] == metric].sort_values("dimensions")
        line_with_band(axes, rows["dimensions"], rows, title, colour)
    log_axis(axes, "x")
    axes.set(xlabel="Edge clusters, k", ylabel="F1", title=table["setting"].iloc[0], ylim=(0, None))
    axes.legend()
    return figure


def sparsity(table: pd.DataFrame) -> Figure:
    value = table.set_index("statistic")["value"]
    sizes = pd.Series({"EdgeCluster": value["edgecluster_megabytes"], "ModMax": value["modmax_megabytes"]})
    figure, axes = _bars(sizes, "MB")
    title = f"{value['dimensions']:,.0f} dimensions, {value['density']:.1%} dense"
    axes.set(title=title, xlabel="Memory (MB)")
    return figure


def extraction_times(table: pd.DataFrame) -> Figure:
    figure, axes = _bars(table.set_index("method")["seconds"], "s")
    axes.set(title=f"Extracting {table['dimensions'].iloc[0]:,} dimensions", xlabel="Seconds")
    return figure


def _bars(values: pd.Series, unit: str) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(size=(4.0, 2.0))
    bars = axes.barh(values.index, values, color=[colour_of(method) for method in values.index])
    axes.bar_label(bars, fmt=f"{{:.3g}} {unit}", padding=3)
    axes.margins(x=0.25)
    axes.invert_yaxis()
    return figure, axes


def density_bounds(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(6.2, 3.4))
    colours = iter(PALETTE[1:])
    style: dict[str, Any]
    for curve, rows in table.groupby("curve", sort=False):
        if curve.startswith("power law"):
            style = {"color": next(colours), "linestyle": ":"}
        else:
            style = {"color": BLUE, "marker": "."} if curve == "measured" else {"color": INK}
        axes.plot(rows["dimensions"], 100 * rows["density"], label=curve, **style)
    log_axis(axes, "xy")
    axes.set(xlabel="Edge clusters, k", ylabel="Density (%)")
    figure.legend(loc="outside right center")
    return figure


def degree_distribution(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels()
    measured, fit = (table[table["curve"] == curve] for curve in ("measured", "fit"))
    axes.plot(measured["degree"], measured["share"], "o", markersize=3, color=BLUE, label="measured")
    label = f"power law {fit['exponent'].iloc[0]:.2f}, from degree {fit['degree'].min():,}"
    axes.plot(fit["degree"], fit["share"], color=ORANGE, label=label)
    log_axis(axes, "xy")
    axes.set(xlabel="Degree", ylabel="Share of actors that reach it")
    axes.legend(loc="lower left")
    return figure


def example_partition(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(5.0, 2.2))
    for source, target, cluster in table[["source", "target", "cluster"]].itertuples(index=False):
        axes.plot(
            *zip(EXAMPLE_PLACES[source], EXAMPLE_PLACES[target], strict=True),
            color=PALETTE[cluster - 1],
            linewidth=2.5,
        )
    for actor, (x, y) in EXAMPLE_PLACES.items():
        clusters = table.loc[(table["source"] == actor) | (table["target"] == actor), "cluster"].unique()
        disc = {"boxstyle": "circle", "color": PALETTE[clusters[0] - 1] if len(clusters) == 1 else INK}
        axes.text(x, y, str(actor), color="white", size=12, ha="center", va="center", bbox=disc)
    axes.set(xlim=(-0.6, 5.4), ylim=(-0.2, 1.2))
    axes.set_axis_off()
    return figure


def labelling_curves(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2)
    for panel, (metric, title) in zip(axes, METRICS.items(), strict=True):
        for order, colour in (("suggested", BLUE), ("random", GREY)):
            rows = table[(table["metric"] == metric) & (table["order"] == order)]
            line_with_band(panel, rows["labelled"], rows, f"{order} order", colour)
        panel.set(xlabel="Labelled actors", ylabel=title)
    axes[0].legend()
    return figure


FIGURES = (
    Chart(
        "per_label",
        "per_label",
        per_label,
        "Each label with its share of the labelled actors, the rarest first. By chance, AUC is 0.5 and average "
        "precision is that share. Of more than twelve labels some are shown, and per_label.csv has all.",
        main=True,
        finding=rarest_label_finding,
    ),
    Chart(
        "ties_or_attributes",
        "metrics",
        evidence_sources,
        "If both together do no better than the attributes alone, the network adds nothing. The line is chance.",
        main=True,
        finding=sources_finding,
    ),
    Chart(
        "f1_paper",
        "f1_curves",
        lambda table: f1_curves(table, "paper"),
        "F1 when each actor's number of labels is given. Bands are 95% intervals; dashed curves are quoted.",
        slide="Performance",
    ),
    Chart(
        "f1_strict",
        "f1_curves",
        lambda table: f1_curves(table, "strict"),
        "F1 when a method must also decide how many labels each actor has.",
    ),
    Chart(
        "dimension_sweep", "dimension_sweep", dimension_sweep, "EdgeCluster's F1 by its number of clusters."
    ),
    Chart("sparsity", "sparsity", sparsity, "Memory of sparse and of dense dimensions.", slide="Sparsity"),
    Chart("extraction_times", "extraction_times", extraction_times, "Time to extract.", slide="Scalability"),
    Chart(
        "density_bounds",
        "density_bounds",
        density_bounds,
        "Measured density under the bound from this network's degrees. Dotted: bounds for pure power laws.",
        slide="Function of Density Upperbound",
    ),
    Chart(
        "degree_distribution",
        "degree_distribution",
        degree_distribution,
        "The degrees, and the power law that best fits their tail.",
        slide="Sparsity of Social Dimensions",
    ),
    Chart(
        "example_partition",
        "example_partition",
        example_partition,
        "EdgeCluster's two clusters of a nine-actor network. A black actor belongs to both.",
        slide="Edge Partition",
    ),
    Chart(
        "label_next",
        "labelling_curves",
        labelling_curves,
        "Strict F1 as actors are labelled in the order of label_next.csv, and at random.",
    ),
)

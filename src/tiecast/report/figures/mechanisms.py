"""The figures of the mechanisms study: forest plots, mixing tables, and structure against rewired networks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tiecast.evaluation.wording import metric_name, number_text
from tiecast.mechanisms.attributes import MISSING
from tiecast.mechanisms.sentences import (
    NO_EFFECT,
    NO_STRUCTURE,
    effect_sentences,
    structure_sentences,
    term_words,
)
from tiecast.mechanisms.structure import OTHER
from tiecast.mechanisms.terms import DOUBLING
from tiecast.report.figures.base import BLUE, GREY, INK, Chart, dots_with_intervals, log_axis, panels

LONGEST_LABEL, WIDEST_RATIO, DEEPEST_RATIO = 40, 1e6, 8


def _short(text: str, most: int = LONGEST_LABEL) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def draw_effects(effects: pd.DataFrame) -> Figure:
    terms, outcomes = pd.Index(effects["term"].unique()), effects.groupby("outcome", sort=False)
    units = effects.groupby("term", sort=False)["unit"].first()
    labels = [
        _short(term_words(term)) + ", per doubling" * unit.startswith(DOUBLING)
        for term, unit in units.items()
    ]
    figure, all_axes = panels(len(outcomes), size=(4.6 if len(outcomes) > 1 else 6, 1.3 + 0.36 * len(terms)))
    for axes, (outcome, rows) in zip(all_axes, outcomes, strict=True):
        places = terms.get_indexer(rows["term"])
        for prefix, label, colour, shift in (("", "adjusted", BLUE, -0.14), ("alone_", "alone", GREY, 0.14)):
            ratio, low, high = (
                rows[prefix + name].clip(1 / WIDEST_RATIO, WIDEST_RATIO)
                for name in ("odds_ratio", "ci_low", "ci_high")
            )
            axes.hlines(places + shift, low, high, colors=colour, linewidth=2, alpha=0.6)
            axes.scatter(ratio, places + shift, color=colour, s=22, label=label, zorder=3)
        axes.axvline(1, color=INK, linewidth=0.8)
        log_axis(axes, "x")
        _mark_ratios(axes)
        axes.set_yticks(range(len(terms)), labels if axes is all_axes[0] else [])
        axes.set(title=outcome, xlabel="odds ratio", ylim=(len(terms) - 0.5, -0.5))
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _mark_ratios(axes: Axes) -> None:
    """A logarithmic axis that spans little would have no tick but that at 1."""
    low, high = axes.get_xlim()
    if high / low < 4:
        ticks = np.linspace(low, high, 6)[1:-1]
        axes.set_xticks(
            [1, *(float(number_text(tick, 2)) for tick in ticks if abs(tick - 1) > (high - low) / 10)]
        )
    elif high / low < 200:
        axes.set_xticks(
            [tick for tick in np.outer(10.0 ** np.arange(-3, 4), [1, 2, 5]).flat if low <= tick <= high]
        )


def draw_mixing(mixing: pd.DataFrame) -> Figure:
    attributes = mixing.groupby("attribute", sort=False)
    side = 2.6 + 0.2 * attributes["target_group"].nunique().max()
    figure, all_axes = panels(len(attributes), size=(side + 0.4, side))
    depth = np.log2(DEEPEST_RATIO)
    for axes, (attribute, cells) in zip(all_axes, attributes, strict=True):
        (rows, sources), (columns, targets) = (
            pd.factorize(cells[end]) for end in ("source_group", "target_group")
        )
        shades = np.full((len(sources), len(targets)), np.nan)
        shades[rows, columns] = np.log2(cells["ratio"].clip(1 / DEEPEST_RATIO, DEEPEST_RATIO))
        image = axes.imshow(shades, cmap="RdBu", vmin=-depth, vmax=depth, aspect="auto")
        clear = ~cells["observed"].between(cells["rewired_low"], cells["rewired_high"])
        for row, column, count, starred in zip(rows, columns, cells["observed"], clear, strict=True):
            colour = "white" if abs(shades[row, column]) > 0.6 * depth else INK
            style = {"color": colour, "ha": "center", "va": "center", "size": 8 if len(targets) < 8 else 6}
            axes.text(column, row, f"{count:,}{'*' * starred}", style)
        axes.set_xticks(range(len(targets)), [_short(name, 16) for name in targets], rotation=40, ha="right")
        axes.set_yticks(range(len(sources)), [_short(name, 16) for name in sources])
        axes.set(title=_short(str(attribute)), xlabel="target", ylabel="source")
        axes.grid(visible=False)
    bar = figure.colorbar(image, ax=all_axes, label="observed / rewired", aspect=30)
    bar.set_ticks([-3, -2, -1, 0, 1, 2, 3], labels=["1/8", "1/4", "1/2", "1", "2", "4", "8"])
    return figure


def mixing_finding(mixing: pd.DataFrame) -> str:
    alike = (mixing["source_group"] == mixing["target_group"]) & ~mixing["source_group"].isin(
        [MISSING, OTHER]
    )
    within = mixing[alike].groupby("attribute")[["observed", "rewired"]].sum()
    ratios = (within["observed"] / within["rewired"])[within["rewired"] >= 5]
    if ratios.empty:
        return "Few ties could fall within a group."
    return (
        f"Ties within a group of {ratios.idxmax()} are {number_text(ratios.max(), 2)} times as common as in rewired "
        f"networks{', the most of any attribute' * (len(ratios) > 1)}."
    )


def draw_structure(structure: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(6, 1.2 + 0.3 * len(structure)))
    places = np.arange(len(structure))
    axes.hlines(
        places, structure["rewired_low"], structure["rewired_high"], colors=GREY, linewidth=6, label="rewired"
    )
    axes.scatter(structure["observed"], places, color=BLUE, s=28, label="observed", zorder=3)
    axes.set_yticks(places, [_short(name) for name in structure["statistic"]])
    axes.set_ylim(len(structure) - 0.5, -0.5)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def draw_fit(fit: pd.DataFrame) -> Figure:
    metrics = fit.assign(row=fit["outcome"] + ": " + fit["method"]).groupby("metric", sort=False)
    figure, all_axes = panels(len(metrics), size=(4.6, 1 + 0.15 * len(fit)))
    for axes, (metric, rows) in zip(all_axes, metrics, strict=True):
        dots_with_intervals(axes, rows, by="row")
        axes.set_xlabel(metric_name(str(metric)))
        axes.tick_params(labelleft=axes is all_axes[0])
    return figure


FIGURES = [
    Chart(
        "effects",
        "effects",
        draw_effects,
        "Odds ratios with 95% intervals, with the other terms held equal (adjusted) and without them (alone). To the "
        "right of 1, a term goes with higher odds. These are associations, and need not be causes.",
        main=True,
        finding=lambda effects: next(iter(effect_sentences(effects)), NO_EFFECT),
    ),
    Chart(
        "mixing",
        "mixing",
        draw_mixing,
        "Ties between the groups of each attribute, shaded by how they compare with rewired networks in which every "
        "actor keeps its degrees. A count with a star lies outside their 95% range.",
        main=True,
        finding=mixing_finding,
    ),
    Chart(
        "structure",
        "structure",
        draw_structure,
        "Each statistic, against the range that holds 95% of rewired networks with the same degrees.",
        finding=lambda structure: next(iter(structure_sentences(structure)), NO_STRUCTURE),
    ),
    Chart(
        "fit",
        "fit",
        draw_fit,
        "How well a model of the earlier events ranks each later target among up to 100 others, with 95% intervals.",
    ),
    Chart(
        "closure_effects",
        "closure_effects",
        draw_effects,
        "The odds that an open triad closes, with 95% intervals: raw, as the talk gives them (alone), and with the "
        "three actors' degree and recent activity held equal (adjusted).",
        slide="12, 14, 15, 28: Gender and social role",
    ),
]

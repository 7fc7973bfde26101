"""Which triads there are, and which of them close."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from tiecast.evaluation.wording import list_text, percent_text
from tiecast.graph.triad_shapes import CLOSED_SHAPES, OPEN_SHAPES
from tiecast.report.figures.base import BLUE, GREY, ORANGE, Chart, error_bars, log_axis, panels
from tiecast.report.figures.closure.marks import (
    SHAPE_NAMES,
    in_percent,
    label_with_glyphs,
    rate_panel,
    rates_finding,
)

ROLES = {"leaders": "opinion leader", "spanners": "structural hole spanner"}
TIES = {"older": "age of the older tie, A–B", "newer": "age of the newer tie, B–C"}
SOURCE = " Bars are 95% intervals; the counts are estimated where triads were sampled."


def _holders(pattern: str) -> str:
    """Who of A, B and C holds a role, from a pattern in which 1 is yes, 0 is no and X is either."""
    if "X" in pattern:
        actor, held = next((actor, bit) for actor, bit in zip("ABC", pattern, strict=True) if bit != "X")
        return f"{actor} is{' not' * (held == '0')} (any others)"
    holders = [actor for actor, bit in zip("ABC", pattern, strict=True) if bit == "1"]
    return {0: "none", 3: "all three"}.get(len(holders), f"only {list_text(holders)}")


def _genders(pattern: str) -> str:
    return ", ".join("male" if bit == "1" else "female" for bit in pattern)


def draw_counts(counts: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(7, 0.45 + 0.25 * len(counts)))
    headings = [name.replace("_", " ") for name in counts]
    cells = counts.map("{:,}".format).to_numpy()
    table = axes.table(cells, colLabels=headings, cellLoc="center", edges="horizontal", bbox=Bbox.unit())
    table.auto_set_font_size(False)
    table.set_fontsize(8)
    axes.set_axis_off()
    return figure


def draw_triangle_law(law: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(4.4, 3.3))
    axes.errorbar(law["degree"], law["value"], error_bars(law), fmt="o", color=BLUE, markersize=4)
    slope = f"exponent {law['exponent'].iloc[0]:.2f} ± {law['exponent_margin'].iloc[0]:.2f}"
    axes.plot(law["degree"], law["fitted"], color=ORANGE, label=slope)
    log_axis(axes, "xy")
    axes.set(xlabel="neighbours", ylabel="mean triangles", title=f"{law['actors'].sum():,} actors")
    axes.set_ylim(bottom=law["value"].min() / 3)
    axes.legend()
    return figure


def draw_census(census: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(9.2, 3.6))
    bars = axes.bar(range(len(census)), census["triads"], color=np.where(census["closed"], BLUE, GREY))
    axes.bar_label(bars, [f"{count:,}" for count in census["triads"]], size=6.5)
    axes.margins(x=0.01)
    axes.set(yscale="symlog", ylabel="triads", ylim=(0, 4 * max(census["triads"].max(), 1)))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    label_with_glyphs(axes, census["shape"], "x")
    return figure


def draw_rates(rates: pd.DataFrame, title: str, name: Callable[[str], str] = str) -> Figure:
    figure, (axes,) = panels(size=(5.2, 1 + 0.25 * len(rates)))
    rate_panel(axes, rates.assign(pattern=rates["pattern"].map(name)), title)
    return figure


def draw_shapes(rates: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(5.2, 0.8 + 0.45 * len(rates)))
    rate_panel(axes, rates)
    label_with_glyphs(axes, rates["pattern"], "y")
    return figure


def draw_transitions(transitions: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(7.5, 4.6))
    shares = np.zeros((len(OPEN_SHAPES), len(CLOSED_SHAPES)))
    for row in in_percent(transitions).itertuples():
        y, x = OPEN_SHAPES.index(row.open_shape), CLOSED_SHAPES.index(row.closed_shape)
        shares[y, x] = row.value
        text = f"{row.value:.0f}% ({row.ci_low:.0f}–{row.ci_high:.0f})\n{row.closed_triads:,}"
        axes.text(x, y, text, ha="center", va="center", size=7, color="white" if row.value > 55 else "black")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    axes.set(xlabel="closed shape", ylabel="open shape")
    axes.grid(False)
    label_with_glyphs(axes, CLOSED_SHAPES, "x")
    label_with_glyphs(axes, OPEN_SHAPES, "y")
    return figure


def draw_side_by_side(
    rates: pd.DataFrame, key: str, titles: dict[str, str], name: Callable[[str], str] = str
) -> Figure:
    groups = rates.assign(pattern=rates["pattern"].map(name)).groupby(key, sort=False)
    figure, all_axes = panels(len(groups), size=(4.9, 1 + 0.22 * groups.size().max()))
    for axes, (group, rows) in zip(all_axes, groups, strict=True):
        rate_panel(axes, rows, titles[group])
    return figure


def draw_role_comparisons(rates: pd.DataFrame) -> Figure:
    datasets = pd.Index(rates["dataset"].unique())
    figure, all_axes = panels(4, columns=2, size=(5, 1.1 + 0.35 * len(datasets)))
    places = [(role, actor, mask) for role in ROLES for actor, mask in (("A", "{}XX"), ("B", "X{}X"))]
    for axes, (role, actor, mask) in zip(all_axes, places, strict=True):
        patterns = [mask.format(bit) for bit in (0, 1)]
        ordinary, holders = (
            rates[(rates["role"] == role) & (rates["pattern"] == pattern)].set_index("dataset")
            for pattern in patterns
        )
        unit = ordinary["value"].where(ordinary["value"] > 0).reindex(datasets)
        for rows, colour, shift in ((ordinary, GREY, -0.13), (holders, BLUE, 0.13)):
            relative = rows[["value", "ci_low", "ci_high"]].reindex(datasets).div(unit, axis=0)
            heights = np.arange(len(datasets)) + shift
            axes.hlines(heights, relative["ci_low"], relative["ci_high"], color=colour)
            axes.scatter(relative["value"], heights, color=colour, s=20, zorder=3)
        axes.axvline(1, color=GREY, linewidth=0.8)
        axes.set_yticks(
            range(len(datasets)), [f"{name} ({percent_text(rate)})" for name, rate in unit.fillna(0).items()]
        )
        axes.set_ylim(len(datasets) - 0.5, -0.5)
        axes.set_title(f"{'The end A' if actor == 'A' else 'The middle B'} as {ROLES[role]}")
        axes.set_xlabel("times the rate without the role (in brackets)")
    return figure


def _counts_finding(counts: pd.DataFrame) -> str:
    closed, triads = counts["closed_triads"].sum(), counts["open_triads"].sum()
    return f"{percent_text(closed / max(triads, 1))} of the open triads closed within an interval."


def _law_finding(law: pd.DataFrame) -> str:
    return f"Twice the neighbours goes with {2 ** law['exponent'].iloc[0]:.1f} times the triangles."


def _census_finding(census: pd.DataFrame) -> str:
    share = census.loc[census["closed"], "triads"].sum() / max(census["triads"].sum(), 1)
    return f"{percent_text(share)} of the connected triads are closed."


def _age_finding(rates: pd.DataFrame) -> str:
    newer = rates[rates["tie"] == "newer"]
    return rates_finding(newer, "age of the newer tie {}".format) if len(newer) else ""


def _role_finding(rates: pd.DataFrame) -> str:
    role = rates["role"].iloc[0]
    return rates_finding(rates[rates["role"] == role], lambda pattern: f"{ROLES[role]}: {_holders(pattern)}")


PATTERN_FIGURES = [
    Chart(
        "counts",
        "closure_counts",
        draw_counts,
        "The network at the start of each observed interval, and what closed in it. Every count is exact.",
        slide="10: Dataset",
        finding=_counts_finding,
    ),
    Chart(
        "triangle_law",
        "triangle_law",
        draw_triangle_law,
        "An actor's triangles against its neighbours. With an exponent above 1, twice the friends gives more "
        "than twice the triangles.",
        slide="4: Triangle laws",
        finding=_law_finding,
    ),
    Chart(
        "census",
        "census",
        draw_census,
        "The exact number of triads of each connected shape: open ones in grey, closed ones in blue.",
        slide="5: Triads in networks",
        finding=_census_finding,
    ),
    Chart(
        "transitions",
        "transitions",
        draw_transitions,
        "What the triads of each open shape became when they closed: the share, its 95% interval and the count.",
        slide="7: Open triad to triadic closure",
    ),
    Chart(
        "by_shape",
        "closure_by_shape",
        draw_shapes,
        "How often an open triad of each shape closes within one interval." + SOURCE,
        slide="11: Network topology",
        finding=partial(rates_finding, name=SHAPE_NAMES.__getitem__),
    ),
    Chart(
        "by_order",
        "closure_by_order",
        partial(draw_rates, title="the two ties, in the order in which they formed"),
        "Closure by the direction of a triad's older and newer tie." + SOURCE,
        slide="9: Problem formalization",
        finding=rates_finding,
    ),
    Chart(
        "by_age",
        "closure_by_age",
        partial(draw_side_by_side, key="tie", titles=TIES),
        "Closure by the age of each tie, measured as the share of all links that formed after it." + SOURCE,
        finding=_age_finding,
    ),
    Chart(
        "by_gender",
        "closure_by_gender",
        partial(draw_rates, title="the genders of A, B and C", name=_genders),
        "Closure by the genders of A, the middle B, and C. A's tie to B is the older one." + SOURCE,
        slide="12: Demography",
        finding=partial(rates_finding, name=_genders),
    ),
    Chart(
        "by_place",
        "closure_by_place",
        partial(draw_rates, title="who shares a place"),
        "Closure by which of the three actors share a place." + SOURCE,
        slide="13: Demography",
        finding=rates_finding,
    ),
    Chart(
        "by_role",
        "closure_by_role",
        partial(
            draw_side_by_side,
            key="role",
            titles={role: f"{name}: who is one" for role, name in ROLES.items()},
            name=_holders,
        ),
        "Closure by which of A, the middle B, and C hold a role." + SOURCE,
        slide="14 and 27: Social role",
        finding=_role_finding,
    ),
    Chart(
        "role_comparisons",
        "closure_by_role",
        draw_role_comparisons,
        "In each network, closure when A or the middle B holds a role (blue) and when not (grey), with 95% "
        "intervals. On Weibo, a popular A raised it and a popular middle lowered it.",
        slide="28: Popular users in Weibo and Twitter",
        across_datasets=True,
    ),
]

"""What is known of a tie without any label.

Each function yields named columns with a value per tie. A name is "reason: measure", and `explain` adds up the
features that share a reason.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.features.items import Holdings
from tiecast.features.profile_features import profile_features
from tiecast.features.relations import layers_of
from tiecast.graph.pair_features import PairStructure
from tiecast.graph.roles import SpannerMethod, importance, opinion_leaders, spanning
from tiecast.studies.ties.layout import Layout

Named = Iterator[tuple[str, np.ndarray]]
Levels = Mapping[str, tuple[str, ...] | None]
"""By column, the values that get a flag each, or None for a column of numbers."""

DEGREES = "how many ties the two have"
COMMON = "their common neighbours"
RETURNED = "whether ties are returned"
VOLUME = "how much the tie is used"
TIMING = "when the tie is used"
KINDS = "the kinds of event"
PROFILES = "how alike the two are"
DIMENSIONS = "their shared circles"
ROLES = "their positions in the network"
LEADERS = "opinion leaders"
LEADER_PATTERNS = tuple(f"{LEADERS}: {way}" for way in ("to a leader", "from a leader", "between leaders"))

HOUR, DAY = 3600, 86_400
MOST_LEVELS = 8
DIRECTED_SUMS = ("directed_common_neighbors", "reverse_common_neighbors", "common_targets", "common_sources")


def reason_of(feature: str) -> str:
    return feature.partition(": ")[0]


def structure(layout: Layout) -> Named:
    network = layout.network
    # Not the shared `structure_of`, so that what it derives is freed afterwards.
    graph = PairStructure(network.adjacency, network.skeleton)
    degrees = {"out-degree": graph.out_degree, "in-degree": graph.in_degree}
    for name, degree in (degrees if network.directed else {"degree": graph.degree}).items():
        for side, end in layout.ends.items():
            yield f"{DEGREES}: {side}'s {name}", np.log1p(degree)[end]
    names = ["common_neighbors", "resource_allocation", "jaccard", *DIRECTED_SUMS * network.directed]
    common = layout.describe(partial(graph.features, names=names))
    for name in names:
        yield (
            f"{COMMON}: {name}",
            (np.sqrt if name in ("jaccard", "resource_allocation") else np.log1p)(common.pop(name)),
        )
    if network.directed:
        mutual = layout.mirror >= 0
        yield f"{RETURNED}: this one", mutual
        for side, end in layout.ends.items():
            yield f"{RETURNED}: {side}'s share", (np.bincount(end, mutual) / (np.bincount(end) + 1))[end]


def interactions(layout: Layout) -> Named:
    """How much and when a tie is used."""
    yield f"{VOLUME}: events", np.log(layout.network.links["count"].to_numpy())
    yield from _volume(layout, "traffic", layout.traffic)
    if layout.network.timed:
        yield from _timing(layout)
        if layout.network.clock == "seconds" and not layout.network.waves:
            yield from _rhythm(layout)


def _volume(layout: Layout, measure: str, amounts: np.ndarray) -> Named:
    """An amount, and how it compares with the other ties of both ends."""
    if np.ptp(amounts) == 0:
        return
    ways = {measure: amounts}
    if layout.network.directed:
        ways[f"{measure} back"] = layout.of_mirror(amounts)
    for name, values in ways.items():
        yield f"{VOLUME}: {name}", np.log1p(values)
        for side, end in layout.ends.items():
            totals = layout.sum_by_actor(values, end)[end]
            yield f"{VOLUME}: {side}'s {name}", np.log1p(totals)
            yield f"{VOLUME}: share of {side}'s {name}", np.sqrt(values / np.maximum(totals, 1e-9))
        places = pd.Series(values).groupby(layout.source).rank(ascending=False).to_numpy()
        yield f"{VOLUME}: rank by {name}", np.log(places)


def _timing(layout: Layout) -> Named:
    first, last = (layout.network.links[name].to_numpy() for name in ("first", "last"))
    # As a share of the whole period, so that a later network's ties are not beyond all that was seen.
    yield f"{TIMING}: start", (first - first.min()) / (np.ptp(first) or 1)
    yield f"{TIMING}: duration", np.log1p(last - first)
    delay = layout.of_mirror(first, np.nan) - first
    yield f"{TIMING}: before its reverse", np.sign(delay)
    yield f"{TIMING}: gap to its reverse", np.log1p(np.abs(delay))
    for side, end in layout.ends.items():
        by_actor = pd.Series(first).groupby(end)
        yield f"{TIMING}: since {side}'s first tie", np.log1p(first - by_actor.transform("min").to_numpy())
        yield f"{TIMING}: until {side}'s last tie", np.log1p(by_actor.transform("max").to_numpy() - first)


def _rhythm(layout: Layout) -> Named:
    events, counts = layout.network.events, layout.network.links["count"].to_numpy()
    times = events["time"].to_numpy()
    quarter = times % DAY // (6 * HOUR)
    periods = {f"{6 * part} to {6 * part + 6} h UTC": quarter == part for part in range(3)}
    for name, during in (periods | {"weekend": (times // DAY + 3) % 7 >= 5}).items():
        yield f"{TIMING}: {name}", (layout.sum_by_tie(during) + during.mean()) / (counts + 1)
    if counts.mean() > 2:
        # A message to one person says more about the tie than a circular does.
        recipients = events.groupby(["source", "time"])["target"].transform("size").to_numpy()
        yield from _volume(layout, "personal messages", layout.sum_by_tie(1 / recipients**2))
        new_day = ~pd.DataFrame({"tie": layout.tie_of_event, "day": times // DAY}).duplicated()
        yield f"{VOLUME}: days", np.log1p(layout.sum_by_tie(new_day.to_numpy()))


def levels_of(column: pd.Series) -> tuple[str, ...] | None:
    """The commonest values of a text. A kind of event counts however rare it is."""
    if pd.api.types.is_numeric_dtype(column):
        return None
    counts = column.value_counts()
    fewest = 3 if column.name == "kind" else max(3, len(column) / 200)
    return tuple(sorted(map(str, counts[counts >= fewest].index[:MOST_LEVELS])))


def _as_numbers(column: pd.Series, levels: tuple[str, ...] | None) -> Named:
    """A number on a scale that tames its tails, or a flag for each of the `levels`."""
    if levels is None:
        yield "value", np.arcsinh(pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan))
        return
    codes = pd.Index(levels, dtype="str").get_indexer(column.astype("str"))
    yield from ((level, codes == code) for code, level in enumerate(levels))


def edge_columns(layout: Layout, columns: Levels) -> Named:
    """The mean of each of the user's own columns over a tie's events, and its events of each kind."""
    for column, levels in columns.items():
        reason = KINDS if column == "kind" else f"the column {column}"
        for name, values in _as_numbers(layout.network.events[column], levels):
            total, count = layout.sum_by_tie(np.nan_to_num(values)), layout.sum_by_tie(~np.isnan(values))
            yield f"{reason}: {name}", total / np.where(count > 0, count, np.nan)
            if column == "kind":
                yield f"{reason}: {name} events", np.log1p(total)
                yield f"{reason}: {name} events back", np.log1p(layout.of_mirror(total))


def profiles(layout: Layout, attributes: Levels) -> Named:
    """Shared items, the two actors' attributes, and what is known of the pair, such as its distance."""
    for name, column in profile_features(layout.network, layout.pairs()).items():
        yield f"{PROFILES}: {name}", np.arcsinh(column.to_numpy(float))
    for attribute, levels in attributes.items():
        for name, values in _as_numbers(layout.network.nodes[attribute], levels):
            for side, end in layout.ends.items():
                yield f"the attribute {attribute}: {name} of {side}", values[end]


def relation_reason(name: str) -> str:
    return f"the relation {name}"


def layers(layout: Layout, relations: Collection[str]) -> Named:
    """How the two lie in each of the other `relations`, and in the network of each kind of event."""
    for layer in layers_of(layout.network):
        if layer.name in relations or not layer.given:
            reason = relation_reason(layer.name) if layer.given else KINDS
            for name, values in layer.features(layout.pairs()).items():
                yield f"{reason}: {name}", values if values.dtype == bool else np.log1p(values)


def shared_dimensions(layout: Layout, dimensions: sparse.csr_array) -> Named:
    found = layout.describe(Holdings(dimensions).overlap)
    yield f"{DIMENSIONS}: number", np.log1p(found["shared"])
    yield f"{DIMENSIONS}: cosine", found["cosine"]


def roles(layout: Layout, spanners: SpannerMethod, rows: np.ndarray) -> Named:
    """For the ties `rows` alone."""
    ranks, holes = importance(layout.network), spanning(layout.network, spanners, layout.seed)
    for side, end in layout.ends.items():
        yield f"{ROLES}: {side}'s PageRank", np.log(ranks[end[rows]])
        yield f"{ROLES}: {side}'s brokerage", np.log1p(holes[end[rows]])


def leader_patterns(layout: Layout) -> Named:
    leaders = opinion_leaders(layout.network)
    source, target = leaders[layout.source], leaders[layout.target]
    yield from zip(LEADER_PATTERNS, (~source & target, source & ~target, source & target), strict=True)


def undirected_usage(layout: Layout, usage: Mapping[str, np.ndarray], rows: np.ndarray | slice) -> Named:
    """Features of the `rows` that ignore direction, so that directed and undirected networks share them."""
    degree, pairs = np.diff(layout.network.skeleton.indptr), layout.pairs(rows).T
    lesser, greater = np.where(degree[pairs[0]] > degree[pairs[1]], pairs[::-1], pairs)
    ends = {"less connected actor": lesser, "better connected actor": greater}
    common = np.expm1(usage[f"{COMMON}: common_neighbors"][rows], dtype=np.float32).round()
    yield f"{DEGREES}: ratio", degree[greater] / degree[lesser]
    for side, end in ends.items():
        yield f"{DEGREES}: {side}'s degree", degree[end]
        yield f"{COMMON}: share of {side}'s", common / degree[end]
    if np.ptp(layout.traffic) > 0:
        traffic = layout.traffic[rows] + layout.of_mirror(layout.traffic)[rows]
        strength = np.add(*(np.bincount(end, layout.traffic, len(degree)) for end in layout.ends.values()))
        yield f"{VOLUME}: traffic both ways", traffic
        for side, end in ends.items():
            yield f"{VOLUME}: {side}'s traffic both ways", strength[end]
            yield f"{VOLUME}: share of {side}'s traffic both ways", traffic / np.maximum(strength[end], 1e-9)

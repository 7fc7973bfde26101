"""What is known of a tie without any label. Each function yields columns with a value per tie."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.features.items import Holdings
from tiecast.features.profile_features import profile_features
from tiecast.graph.pair_features import structure_of
from tiecast.graph.roles import SpannerMethod, importance, opinion_leaders, spanning
from tiecast.io.giveaways import STRUCTURE
from tiecast.studies.ties.layout import Layout

Columns = Iterator[np.ndarray]

HOUR, DAY = 3600, 86_400
MOST_LEVELS = 8
MOST_TIES_FOR_FLAGS = 1_000_000
DIRECTED_SUMS = ("directed_common_neighbors", "reverse_common_neighbors", "common_targets", "common_sources")


def standardised(columns: Iterable[np.ndarray], n_ties: int) -> np.ndarray:
    """(ties, features) float32, centred, without constant columns. A missing value becomes the mean."""
    kept = []
    for column in columns:
        values = np.asarray(column, dtype=float)
        present = np.isfinite(values)
        given = values if present.all() else values[present]
        if len(given) and np.ptp(given) > 1e-9:
            # Scaling a rare flag up would let a few ties outweigh the penalty on its weight.
            spread = 0.5 if column.dtype == bool else given.std()
            kept.append(np.where(present, (values - given.mean()) / spread, 0).clip(-6, 6).astype(np.float32))
    block = np.empty((len(kept), n_ties), np.float32)
    for row in reversed(range(len(kept))):
        block[row] = kept.pop()
    return block.T


def structure(layout: Layout) -> Columns:
    network, ends = layout.network, (layout.source, layout.target)
    graph = structure_of(network)
    for degree in (graph.out_degree, graph.in_degree) if network.directed else (graph.degree,):
        yield from (np.log1p(degree)[end] for end in ends)
    names = ["common_neighbors", "resource_allocation", "jaccard", *DIRECTED_SUMS * network.directed]
    for name, values in graph.features(np.column_stack(ends), names).items():
        yield np.sqrt(values) if name in ("jaccard", "resource_allocation") else np.log1p(values)
    yield layout.mirror >= 0
    if network.directed:
        for end in ends:
            yield (np.bincount(end, layout.mirror >= 0) / (np.bincount(end) + 1))[end]


def interactions(layout: Layout) -> Columns:
    """How much, when and where a tie is used, and the user's own columns."""
    events, links = layout.network.events, layout.network.links
    yield np.log(links["count"].to_numpy())
    yield from _volume(layout, layout.traffic)
    if layout.network.timed:
        yield from _timing(layout)
    for name in (name for name in events if name not in STRUCTURE):
        for values in _numeric(events[name]):
            with np.errstate(invalid="ignore"):
                yield layout.sum_by_tie(np.nan_to_num(values)) / layout.sum_by_tie(~np.isnan(values))


def _volume(layout: Layout, amounts: np.ndarray) -> Columns:
    """An amount, and how it compares with the other ties of both ends."""
    if np.ptp(amounts) == 0:
        return
    for values in (amounts, layout.of_mirror(amounts)) if layout.network.directed else (amounts,):
        yield np.log1p(values)
        for end in (layout.source, layout.target):
            totals = layout.sum_by_actor(values, end)[end]
            yield np.log1p(totals)
            yield np.sqrt(values / np.maximum(totals, 1e-9))
        yield np.log(pd.Series(values).groupby(layout.source).rank(ascending=False).to_numpy())


def _timing(layout: Layout) -> Columns:
    events, links = layout.network.events, layout.network.links
    times, first, last = events["time"].to_numpy(), links["first"].to_numpy(), links["last"].to_numpy()
    yield first
    yield np.log1p(last - first)
    delay = layout.of_mirror(first, np.nan) - first
    yield from (np.sign(delay), np.log1p(np.abs(delay)))
    for end in (layout.source, layout.target):
        by_actor = pd.Series(first).groupby(end)
        yield np.log1p(first - by_actor.transform("min").to_numpy())
        yield np.log1p(by_actor.transform("max").to_numpy() - first)
    if layout.network.clock != "seconds":
        return
    counts = links["count"].to_numpy()
    quarter, weekend = times % DAY // (6 * HOUR), (times // DAY + 3) % 7 >= 5
    for during in (quarter == 0, quarter == 1, quarter == 2, weekend):
        yield (layout.sum_by_tie(during) + during.mean()) / (counts + 1)
    if counts.mean() > 2:
        # A message to one person says more about the tie than a circular does.
        recipients = events.groupby(["source", "time"])["target"].transform("size").to_numpy()
        yield from _volume(layout, layout.sum_by_tie(1 / recipients**2))
        new_day = ~pd.DataFrame({"tie": layout.tie_of_event, "day": times // DAY}).duplicated()
        yield np.log1p(layout.sum_by_tie(new_day.to_numpy()))


def _numeric(column: pd.Series) -> Columns:
    """A number on a scale that tames its tails, or a flag for each of the commonest values of a text."""
    if pd.api.types.is_numeric_dtype(column):
        yield np.arcsinh(column.to_numpy(float, na_value=np.nan))
        return
    counts = column.value_counts()
    for level in counts[counts >= max(3, len(column) / 200)].index[:MOST_LEVELS]:
        yield (column == level).to_numpy(bool, na_value=False)


def profiles(layout: Layout) -> Columns:
    """Shared items, the two actors' attributes, and what is known of the pair, such as its distance."""
    network, source, target = layout.network, layout.source, layout.target
    for _, values in profile_features(network, np.column_stack([source, target])).items():
        yield np.arcsinh(values.to_numpy(float))
    # Flags for each end's attributes cost many columns, which a huge network cannot spare.
    for name in network.nodes.columns.drop("node") if len(layout) <= MOST_TIES_FOR_FLAGS else ():
        for values in _numeric(network.nodes[name]):
            yield from (values[source], values[target])


def overlap(layout: Layout, matrix: sparse.csr_array) -> Columns:
    """Of the two actors' rows in `matrix`."""
    found = Holdings(matrix).overlap(np.column_stack([layout.source, layout.target]))
    yield from (np.log1p(found["shared"]), found["cosine"])


def roles(layout: Layout, spanners: SpannerMethod) -> Columns:
    for scores in (np.log(importance(layout.network)), np.log1p(spanning(layout.network, spanners))):
        yield from (scores[layout.source], scores[layout.target])


def leader_patterns(layout: Layout) -> np.ndarray:
    """(ties, 3) flags: from an ordinary user to an opinion leader, the reverse, and between two leaders."""
    leaders = opinion_leaders(layout.network)
    source, target = leaders[layout.source], leaders[layout.target]
    return np.column_stack([~source & target, source & ~target, source & target])

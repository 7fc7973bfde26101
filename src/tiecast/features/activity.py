"""Recent activity of actors, and neighbourhoods in which old links count for less.

An age is the share of the network's links that were formed since. It has no unit, so the same features
serve seconds and periods, a month of data and a decade.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.features.event_log import EventLog
from tiecast.features.events import EventCounters
from tiecast.graph.pair_features import inverse
from tiecast.graph.pair_sums import Term, shared_sums
from tiecast.network.links import skeleton_of
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

HALF_LIVES = {"current": 0.002, "latest": 0.01, "recent": 0.05, "lasting": 0.25}
DECAYED = re.compile(r"(latest|recent|current)_(links|events|items|product|common|resource)")
NEVER = 2.0
"""The age of what has not happened; real ages lie between 0 and 1."""
NOW = 1e-30

PLAIN, RECENT, LASTING = range(3)
DECAYED_SUMS = {
    "recent_common_neighbors": Term(RECENT, RECENT, 0),
    "recent_resource_allocation": Term(RECENT, RECENT, 1),
    "lasting_resource_allocation": Term(LASTING, LASTING, 1),
    "source_recent_resource_allocation": Term(RECENT, PLAIN, 1),
    "target_recent_resource_allocation": Term(PLAIN, RECENT, 1),
}


def ages(network: Network, times: pd.Series) -> np.ndarray:
    formed = np.sort(network.links["first"])
    # Searching in time order is many times faster than jumping about.
    order, earlier = np.argsort(times.to_numpy()), np.empty(len(times))
    earlier[order] = np.searchsorted(formed, times.to_numpy()[order], side="right")
    return 1 - earlier / max(len(formed), 1)


def decay(age: np.ndarray, span: str) -> np.ndarray:
    return np.exp2(-age / HALF_LIVES[span]).astype(np.float32)


def clear_faded(rows: np.ndarray, names: Sequence[str], floor: float) -> None:
    """Zero each decayed column of the training `rows` that nowhere reaches `floor`.

    Standardising would blow such a trace up, and the next fresh event would then swamp every other feature.
    """
    for column, name in zip(rows.T, names, strict=False):
        if DECAYED.search(name) and not (column >= floor).any():
            column[column > 0] = 0


@per_object
def _counters(network: Network) -> EventCounters:
    """On a clock that runs from -1 to 0, so that the time since an event is its age."""
    events = network.events[["source", "target", "time"]]
    events = events[events["source"] != events["target"]]
    clock = -ages(network, events["time"])
    log = EventLog.from_arrays(events["source"], events["target"], clock, network.n_actors, network.directed)
    return EventCounters(log, list(HALF_LIVES.values()))


@per_object
def actor_activity(network: Network) -> pd.DataFrame:
    """A float32 row per actor; no columns if the network has no times.

    `{latest,recent,lasting}_links_{out,in}` count new links at three rates of decay, and `recent_links`
    both ways together. `{current,latest,recent}_events_{out,in}` count repeats too. `idle_{out,in}` and `tenure`
    are the ages of the last and the first event. Dated items add `{latest,recent}_items` and `idle_items`.
    If the network is undirected, the `_out` columns count both ends and there are no `_in` columns.
    """
    n_actors = network.n_actors
    columns: dict[str, Any] = {}
    if not network.timed:
        return pd.DataFrame(index=pd.RangeIndex(n_actors))
    counts, spans = _counters(network).of_actors(times=NOW), list(HALF_LIVES)
    ways = [("out", "sent", "contacted"), *[("in", "received", "contacted_by")] * network.directed]
    for way, events, links in ways:
        columns |= {f"{span}_links_{way}": counts[f"{links}_{spans.index(span)}"] for span in spans[1:]}
        columns |= {f"{span}_events_{way}": counts[f"{events}_{spans.index(span)}"] for span in spans[:-1]}
        columns[f"idle_{way}"] = counts[f"idle_{way}"].clip(upper=NEVER)
    columns["recent_links"] = sum(columns[f"recent_links_{way}"] for way, *_ in ways)
    columns["tenure"] = np.nan_to_num(counts[["age_out", "age_in"]].to_numpy(), posinf=0).max(axis=1)
    if "time" in network.items and len(items := network.items[["node", "time"]].dropna()):
        item_ages, holders = ages(network, items["time"]), items["node"].to_numpy()
        for span in ("latest", "recent"):
            columns[f"{span}_items"] = np.bincount(holders, decay(item_ages, span), n_actors)
        columns["idle_items"] = np.full(n_actors, NEVER)
        np.minimum.at(columns["idle_items"], holders, item_ages)
    return pd.DataFrame(columns, dtype=np.float32)


@per_object
def link_ages(network: Network) -> np.ndarray:
    """By each link's last event."""
    return ages(network, network.links["last"])


@per_object
def decayed_links(network: Network) -> np.ndarray:
    """Rows PLAIN, RECENT and LASTING: the weight of each entry of the skeleton, by its tie's last event."""
    links, skeleton = network.links, network.skeleton
    freshness = (NEVER - link_ages(network)).astype(np.float32)
    arcs = sparse.csr_array((freshness, (links["source"], links["target"])), shape=skeleton.shape)
    age = NEVER - skeleton_of(arcs).data
    return np.stack([skeleton.data, decay(age, "recent"), decay(age, "lasting")])


@per_object
def _middle_weights(network: Network) -> np.ndarray:
    return np.stack([np.ones(network.n_actors), inverse(np.diff(network.skeleton.indptr))])


def pair_activity(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """`DECAYED_SUMS`, the target's events to the source, and the pair's own if ties can end.

    No columns if the network has no times.
    """
    if not network.timed:
        return {}
    columns: dict[str, np.ndarray] = {}
    if not network.two_mode:
        values, terms = decayed_links(network), list(DECAYED_SUMS.values())
        sums = shared_sums(network.skeleton, pairs, values, _middle_weights(network), terms)
        columns |= zip(DECAYED_SUMS, sums.T, strict=True)
    ways = {"reverse": "reverse_link"} if network.directed and not network.two_mode else {}
    if ways := ways | ({"pair": "former_link"} if "until" in network.events else {}):
        # Few pairs have any event, and only those are looked up.
        counters = _counters(network)
        known = [
            counters.log.numbers(*pairs.T[::order]) >= 0
            for way, order in (("pair", 1), ("reverse", -1))
            if way in ways
        ]
        met = np.flatnonzero(np.any(known, axis=0))
        counts = counters.of_pairs(pairs[met], ["pair"], NOW)
        for way, name in ways.items():
            age, events = np.full(len(pairs), NEVER, np.float32), np.zeros(len(pairs), np.float32)
            age[met], events[met] = (
                counts[f"{way}_idle"].to_numpy().clip(max=NEVER),
                counts[f"{way}_events"].to_numpy(),
            )
            columns |= {f"{name}_age": age, f"{name}_events": events}
    return columns

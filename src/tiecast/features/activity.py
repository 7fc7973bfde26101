"""Recent activity of actors, and neighbourhoods in which old links count for less.

An age is the share of the network's links that were formed since. It has no unit, so the same features
serve seconds and periods, a month of data and a decade.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.graph.entries import entry_places
from tiecast.graph.pair_features import inverse
from tiecast.graph.pair_sums import Term, shared_sums
from tiecast.network.links import skeleton_of
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

HALF_LIVES = {"current": 0.002, "latest": 0.01, "recent": 0.05, "lasting": 0.25}
DECAYED = re.compile(r"(latest|recent|current)_(links|events|items|product|common|resource)")
NEVER = 2.0
"""The age of what has not happened; real ages lie between 0 and 1."""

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
def actor_activity(network: Network) -> pd.DataFrame:
    """A float32 row per actor; no columns if the network has no times.

    `{latest,recent,lasting}_links_{out,in}` count new links at three rates of decay, and `recent_links`
    both ways together. `{current,latest,recent}_events_{out,in}` count repeats too. `idle_{out,in}` and `tenure` are
    the ages of the last and the first event. Dated items add `{latest,recent}_items` and `idle_items`.
    If the network is undirected, the `_out` columns count both ends and there are no `_in` columns.
    """
    n_actors, columns = network.n_actors, {}
    if not network.timed:
        return pd.DataFrame(index=pd.RangeIndex(n_actors))
    links, events = network.links, network.events[["source", "target", "time"]]
    events = events[events["source"] != events["target"]]
    first_ages, event_ages = ages(network, links["first"]), ages(network, events["time"])
    both = ["source", "target"]

    def total(table: pd.DataFrame, ends: list[str], weights: np.ndarray) -> np.ndarray:
        return np.sum([np.bincount(table[end], weights, n_actors) for end in ends], axis=0)

    def least(table: pd.DataFrame, ends: list[str], values: np.ndarray) -> np.ndarray:
        lowest = np.full(n_actors, NEVER)
        for end in ends:
            np.minimum.at(lowest, table[end].to_numpy(), values)
        return lowest

    for way, ends in ({"out": ["source"], "in": ["target"]} if network.directed else {"out": both}).items():
        for span in ("latest", "recent", "lasting"):
            columns[f"{span}_links_{way}"] = total(links, ends, decay(first_ages, span))
        for span in ("current", "latest", "recent"):
            columns[f"{span}_events_{way}"] = total(events, ends, decay(event_ages, span))
        columns[f"idle_{way}"] = least(events, ends, event_ages)
    columns["recent_links"] = total(links, both, decay(first_ages, "recent"))
    columns["tenure"] = np.maximum(-least(events, both, -event_ages), 0)
    if "time" in network.items and len(items := network.items[["node", "time"]].dropna()):
        item_ages = ages(network, items["time"])
        for span in ("latest", "recent"):
            columns[f"{span}_items"] = total(items, ["node"], decay(item_ages, span))
        columns["idle_items"] = least(items, ["node"], item_ages)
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


def pair_activity(network: Network, pairs: np.ndarray) -> pd.DataFrame:
    """A float32 row per pair of actor rows: `DECAYED_SUMS` and, if directed, `reverse_link_age`.

    No columns if the network has no times.
    """
    if not network.timed:
        return pd.DataFrame(index=pd.RangeIndex(len(pairs)))
    degrees = np.diff(network.skeleton.indptr)
    weights = np.stack([np.ones(len(degrees)), inverse(degrees)])
    sums = shared_sums(network.skeleton, pairs, decayed_links(network), weights, list(DECAYED_SUMS.values()))
    table = pd.DataFrame(sums, columns=list(DECAYED_SUMS), dtype=np.float32)
    if network.directed:
        places = entry_places(network.adjacency, pairs[:, 1], pairs[:, 0])
        age = np.full(len(pairs), NEVER, np.float32)
        age[places >= 0] = link_ages(network)[places[places >= 0]]
        table["reverse_link_age"] = age
    return table

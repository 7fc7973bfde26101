"""The recent activity of actors and of pairs.

An age is the share of the network's links that were formed since. It has no unit, so the same features
serve seconds and periods, a month of data and a decade.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from tiecast.features.event_log import EventLog
from tiecast.features.events import EventCounters
from tiecast.graph.entries import entry_places
from tiecast.network.derived import Arrays, bulky, shared
from tiecast.network.links import distinct_links, link_matrix, skeleton_of
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object

HALF_LIVES = {"current": 0.002, "latest": 0.01, "recent": 0.05, "lasting": 0.25}
DECAYED = re.compile(r"(latest|recent|current)_(links|events|items|product|common|resource)")
NEVER = 2.0
"""The age of what has not happened; real ages lie between 0 and 1."""
NOW = 1e-30
MOST_AGES = 65_000
"""Ages are rounded to at most this many steps, so that two bytes hold one."""
BLOCK = 1_000_000


@per_object
def _landmarks(network: Network) -> np.ndarray:
    """The times at which links formed: all of them, or evenly many back from the last."""
    formed = np.sort(network.links["first"])
    return formed[:: -(len(formed) // MOST_AGES + 1)][::-1].copy()


def age_codes(network: Network, times: ArrayLike) -> np.ndarray:
    """The place of each time's age among the `age_levels`, which are in order of time."""
    times, landmarks = np.asarray(times), _landmarks(network)
    codes = np.empty(len(times), np.uint16)
    for block in blocks(len(times), BLOCK):
        # Searching in time order is many times faster than jumping about.
        order = np.argsort(times[block])
        codes[block][order] = np.searchsorted(landmarks, times[block][order], "right")
    return codes


def age_levels(network: Network) -> np.ndarray:
    return np.linspace(1, 0, len(_landmarks(network)) + 1)


def ages(network: Network, times: ArrayLike) -> np.ndarray:
    return age_levels(network)[age_codes(network, times)]


def decay(age: np.ndarray, span: str) -> np.ndarray:
    return np.exp2(-age / HALF_LIVES[span]).astype(np.float32)


def clear_faded(rows: np.ndarray, names: Sequence[str], floor: float) -> None:
    """Zero each decayed column of the training `rows` that nowhere reaches `floor`.

    Standardising would blow such a trace up, and the next fresh event would then swamp every other feature.
    """
    for column, name in zip(rows.T, names, strict=False):
        if DECAYED.search(name) and not (column >= floor).any():
            column[column > 0] = 0


@shared
def _event_counts(network: Network) -> Arrays:
    """Counted on a clock that runs from -1 to 0, so that the time since an event is its age."""
    source, target, time = (network.events[name].to_numpy() for name in ("source", "target", "time"))
    if (loops := source == target).any():
        source, target, time = source[~loops], target[~loops], time[~loops]
    clock = (-age_levels(network))[age_codes(network, time)]
    log = EventLog.from_arrays(source, target, clock, network.n_actors, network.directed)
    counts, spans = EventCounters(log, list(HALF_LIVES.values())).of_actors(times=NOW), list(HALF_LIVES)
    columns: dict[str, Any] = {}
    ways = [("out", "sent", "contacted"), *[("in", "received", "contacted_by")] * network.directed]
    for way, events, links in ways:
        columns |= {f"{span}_links_{way}": counts[f"{links}_{spans.index(span)}"] for span in spans[1:]}
        columns |= {f"{span}_events_{way}": counts[f"{events}_{spans.index(span)}"] for span in spans[:-1]}
        columns[f"idle_{way}"] = counts[f"idle_{way}"].clip(upper=NEVER)
    columns["recent_links"] = sum(columns[f"recent_links_{way}"] for way, *_ in ways)
    columns["tenure"] = np.nan_to_num(counts[["age_out", "age_in"]].to_numpy(), posinf=0).max(axis=1)
    return {name: np.array(values) for name, values in columns.items()}


@per_object
def actor_activity(network: Network) -> pd.DataFrame:
    """A float32 row per actor; no columns if the network has no times.

    `{latest,recent,lasting}_links_{out,in}` count new links at three rates of decay, and `recent_links`
    both ways together. `{current,latest,recent}_events_{out,in}` count repeats too. `idle_{out,in}` and `tenure`
    are the ages of the last and the first event. Dated items add `{latest,recent}_items` and `idle_items`.
    If the network is undirected, the `_out` columns count both ends and there are no `_in` columns.
    """
    n_actors = network.n_actors
    if not network.timed:
        return pd.DataFrame(index=pd.RangeIndex(n_actors))
    columns = _event_counts(network)
    if "time" in network.items and len(items := network.items[["node", "time"]].dropna()):
        item_ages, holders = ages(network, items["time"]), items["node"].to_numpy()
        for span in ("latest", "recent"):
            columns[f"{span}_items"] = np.bincount(holders, decay(item_ages, span), n_actors)
        columns["idle_items"] = np.full(n_actors, NEVER)
        np.minimum.at(columns["idle_items"], holders, item_ages)
    return pd.DataFrame(columns, dtype=np.float32, copy=False)


@bulky
@shared
def _link_ages(network: Network) -> Arrays:
    return {"codes": age_codes(network, network.links["last"])}


def link_weights(network: Network, span: str) -> np.ndarray:
    """What is left of each link's last event."""
    return decay(age_levels(network), span)[_link_ages(network)["codes"]]


@bulky
def tie_age_codes(network: Network) -> np.ndarray:
    """For each entry of the skeleton, the age code of its tie's last event."""
    # One is added, since a sparse matrix would drop the zeros.
    codes = skeleton_of(link_matrix(network.links, network.n_actors, _link_ages(network)["codes"] + 1)).data
    codes -= 1
    return codes


@bulky
def _ever_linked(network: Network) -> tuple[pd.DataFrame, sparse.csr_array]:
    """The links, with those that have ended, and their matrix."""
    if "until" not in network.events:
        return network.links, network.adjacency
    links = distinct_links(network.events[["source", "target", "time"]], network.n_actors, network.directed)
    return links, link_matrix(links, network.n_actors)


def pair_activity(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """The age and the number of the target's events to the source and, if ties can end, of the pair's own.

    No columns if the network has no times.
    """
    ways = {}
    if network.timed and network.directed and not network.two_mode:
        ways["reverse_link"] = pairs[:, ::-1]
    if network.timed and "until" in network.events:
        ways["former_link"] = pairs if network.directed else np.sort(pairs)
    columns: Arrays = {}
    for name, ends in ways.items():
        links, matrix = _ever_linked(network)
        met = (places := entry_places(matrix, *ends.T)) >= 0
        age, events = np.full(len(pairs), NEVER, np.float32), np.zeros(len(pairs), np.float32)
        age[met] = ages(network, links["last"].to_numpy()[places[met]])
        events[met] = links["count"].to_numpy()[places[met]]
        columns |= {f"{name}_age": age, f"{name}_events": events}
    return columns

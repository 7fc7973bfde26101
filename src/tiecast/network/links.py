"""Derive distinct ties from events. This happens after a cut, so no later event can count."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse


def pair_keys(source: ArrayLike, target: ArrayLike, n_actors: int, directed: bool = True) -> np.ndarray:
    """One int64 per pair, which sorts as the pair does; `divmod(key, n_actors)` undoes it."""
    first, second = np.asarray(source, dtype=np.int64), np.asarray(target, dtype=np.int64)
    if not directed:
        first, second = np.minimum(first, second), np.maximum(first, second)
    return first * n_actors + second


def find_keys(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The position of each key among `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    positions = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[positions] == keys, positions, -1)


def stable_order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort of int64 from 0. Where a key's place fits beside it, a plain sort is far faster."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.sort(keys << bits | np.arange(len(keys))) & ((1 << bits) - 1)


def distinct_links(events: pd.DataFrame, n_actors: int, directed: bool, now: float = np.inf) -> pd.DataFrame:
    """Group events, which must be in time order, by pair, and keep the ties that stand `now`.

    See `Network.links` for the columns.
    """
    rows = np.flatnonzero(events["source"].to_numpy() != events["target"].to_numpy())
    keys = pair_keys(events["source"], events["target"], n_actors, directed)[rows]
    order = stable_order(keys)
    rows, keys = rows[order], keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts = np.diff(starts, append=len(keys))
    source, target = np.divmod(keys[starts], max(n_actors, 1))
    links = pd.DataFrame({"source": source, "target": target, "count": counts}, dtype=np.int32)
    if "time" in events:
        times = events["time"].to_numpy()
        links["first"], links["last"] = times[rows[starts]], times[rows[starts + counts - 1]]
    if "label" in events:
        labelled_rows = np.where(events["label"].notna().to_numpy()[rows], rows, -1)
        latest = np.maximum.reduceat(labelled_rows, starts)
        links["label"] = events["label"].array.take(latest, allow_fill=True)
    if "until" in events:
        standing = np.logical_or.reduceat(~(events["until"].to_numpy()[rows] <= now), starts)
        links = links[standing].reset_index(drop=True)
    return links


def is_hostile(events: pd.DataFrame, positive: str | None) -> np.ndarray:
    """Which events of a signed network have a type, and not the positive one."""
    return (events["label"].notna() & (events["label"] != positive)).to_numpy()


def friendly_events(
    events: pd.DataFrame, positive: str | None, n_actors: int, directed: bool
) -> pd.DataFrame:
    """Without the events of ties while they are hostile. A tie that turns hostile ends at that time."""
    hostile = is_hostile(events, positive)
    keys = pd.Series(pair_keys(events["source"], events["target"], n_actors, directed))
    ever_hostile = keys.isin(keys[hostile]).to_numpy()
    if "time" not in events or not (ever_hostile & ~hostile).any():
        return events[~ever_hostile].reset_index(drop=True)
    turned = events["time"].where(hostile).groupby(keys).bfill()
    # An event without a type leaves its tie as it was.
    hostile_then = (
        pd.Series(hostile, dtype=float).where(events["label"].notna().to_numpy()).groupby(keys).ffill() == 1
    )
    return events.assign(until=np.fmin(turned, events.get("until", np.nan)))[~hostile_then].reset_index(
        drop=True
    )


def link_matrix(links: pd.DataFrame, n_actors: int) -> sparse.csr_array:
    """A float32 matrix of ones, with int32 indices, from sorted distinct pairs."""
    starts = np.searchsorted(links["source"], np.arange(n_actors + 1)).astype(np.int32)
    targets = links["target"].to_numpy(dtype=np.int32, copy=True)
    return sparse.csr_array((np.ones(len(links), np.float32), targets, starts), shape=(n_actors, n_actors))


def skeleton_of(arcs: sparse.csr_array) -> sparse.csr_array:
    """The symmetric form of a non-negative matrix: the larger of the two directions."""
    return arcs.maximum(arcs.T).tocsr()

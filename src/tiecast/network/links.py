"""Derive distinct ties from events. This happens after a cut, so no later event can count."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse


def pair_keys(source: ArrayLike, target: ArrayLike, n_actors: int, directed: bool = True) -> np.ndarray:
    """One int64 per pair, which sorts as the pair does; `divmod(key, n_actors)` undoes it."""
    first, second = _ends(source, target, directed)
    return first.astype(np.int64) * n_actors + second.astype(np.int64, copy=False)


def _ends(source: ArrayLike, target: ArrayLike, directed: bool) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.asarray(source), np.asarray(target)
    return (first, second) if directed else (np.minimum(first, second), np.maximum(first, second))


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


@dataclass(frozen=True, eq=False)
class PairGroups:
    """Events grouped by their pair of actors, all as int32.

    Attributes:
        source, target: the distinct pairs, sorted.
        order: the events' rows, pair by pair, and in their own order within a pair.
        bounds: where each pair's rows begin in `order`, and last where they all end.
    """

    source: np.ndarray
    target: np.ndarray
    order: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, source: ArrayLike, target: ArrayLike, n_actors: int, directed: bool = True) -> Self:
        """Transposing a sparse matrix is a stable counting sort: quicker than argsort, in half the memory."""
        first, second = (ends.astype(np.int32, copy=False) for ends in _ends(source, target, directed))
        count = len(first)
        rows = sparse.csr_array((first, second, np.arange(count + 1, dtype=np.int32)), (count, n_actors))
        rows = rows.tocsc()
        rows = sparse.csr_array((rows.indices, rows.data, rows.indptr), (n_actors, n_actors)).tocsc()
        begins = np.ones(count + 1, bool)
        begins[1:-1] = rows.indices[1:] != rows.indices[:-1]
        begins[rows.indptr] = True
        bounds = np.flatnonzero(begins).astype(np.int32)
        sources = np.arange(n_actors, dtype=np.int32).repeat(np.diff(np.searchsorted(bounds, rows.indptr)))
        return cls(sources, rows.indices[begins[:-1]], rows.data, bounds)

    def reduce(self, operation: np.ufunc, by_event: np.ndarray) -> np.ndarray:
        return operation.reduceat(by_event[self.order], self.bounds[:-1])

    def by_event(self, by_pair: np.ndarray) -> np.ndarray:
        values = np.empty(len(self.order), by_pair.dtype)
        values[self.order] = by_pair.repeat(np.diff(self.bounds))
        return values


def distinct_links(events: pd.DataFrame, n_actors: int, directed: bool, now: float = np.inf) -> pd.DataFrame:
    """Group events, which must be in time order, by pair, and keep the ties that stand `now`.

    See `Network.links` for the columns.
    """
    pairs = PairGroups.of(events["source"], events["target"], n_actors, directed)
    standing = pairs.source != pairs.target
    if "until" in events:
        standing &= pairs.reduce(np.logical_or, ~(events["until"].to_numpy() <= now))
    # A slice copies nothing.
    kept = slice(None) if standing.all() else standing
    starts, stops = pairs.bounds[:-1][kept], pairs.bounds[1:][kept]
    links = {"source": pairs.source[kept], "target": pairs.target[kept], "count": stops - starts}
    if "time" in events:
        times, repeated = events["time"].to_numpy(), len(pairs.source) < len(events)
        links["first"] = times[pairs.order[starts]]
        links["last"] = times[pairs.order[stops - 1]] if repeated else links["first"]
    if "label" in events:
        labelled_rows = np.where(events["label"].notna(), np.arange(len(events), dtype=np.int32), -1)
        latest = pairs.reduce(np.maximum, labelled_rows)[kept]
        links["label"] = events["label"].array.take(latest, allow_fill=True)
    return pd.DataFrame(links, copy=False)


def is_hostile(events: pd.DataFrame, positive: str | None) -> np.ndarray:
    """Which events of a signed network have a type, and not the positive one."""
    return (events["label"].notna() & (events["label"] != positive)).to_numpy()


def friendly_events(
    events: pd.DataFrame, positive: str | None, n_actors: int, directed: bool
) -> pd.DataFrame:
    """Without the events of ties while they are hostile. A tie that turns hostile ends at that time."""
    hostile, typed = is_hostile(events, positive), events["label"].notna().to_numpy()
    pairs = PairGroups.of(events["source"], events["target"], n_actors, directed)
    dropped = pairs.by_event(pairs.reduce(np.logical_or, hostile))
    # Only one type is left, so a byte says all that its text would.
    events = events.assign(label=pd.Categorical.from_codes(typed.astype(np.int8) - 1, [positive or ""]))
    if "time" in events and (dropped & ~hostile).any():
        rows = np.flatnonzero(dropped)
        keys = pair_keys(events["source"].iloc[rows], events["target"].iloc[rows], n_actors, directed)
        turned = np.full(len(events), np.nan)
        turned[rows] = events["time"].iloc[rows].where(hostile[rows]).groupby(keys).bfill()
        # An event without a type leaves its tie as it was.
        dropped[rows] = pd.Series(hostile[rows], dtype=float).where(typed[rows]).groupby(keys).ffill() == 1
        events = events.assign(until=np.fmin(turned, events.get("until", np.nan)))
    return pd.DataFrame({name: column.array[~dropped] for name, column in events.items()}, copy=False)


def link_matrix(links: pd.DataFrame, n_actors: int, values: np.ndarray | None = None) -> sparse.csr_array:
    """A matrix of `values`, or of float32 ones, with int32 indices, from sorted distinct pairs."""
    starts = np.searchsorted(links["source"], np.arange(n_actors + 1, dtype=np.int32)).astype(np.int32)
    targets = links["target"].to_numpy(dtype=np.int32, copy=True)
    values = np.ones(len(links), np.float32) if values is None else values
    return sparse.csr_array((values, targets, starts), shape=(n_actors, n_actors))


def skeleton_of(arcs: sparse.csr_array) -> sparse.csr_array:
    """The symmetric form of a non-negative matrix: the larger of the two directions."""
    return arcs.maximum(arcs.T).tocsr()

"""The one way in for every study."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.network.links import distinct_links, friendly_events, link_matrix, skeleton_of

ACTOR_COLUMNS = {
    "events": ("source", "target"),
    "labels": ("node",),
    "items": ("node",),
    "pairs": ("source", "target"),
}


def empty_table(**types: str) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in types.items()})


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Actors and everything known about them. Tables name an actor by its row in `nodes`.

    Make one with `read_network` or `build_network`, and never change its tables in place.

    Attributes:
        nodes: `node` (the id, as text, sorted), then attributes such as gender, age, town and country.
        events: every interaction, self-loops and repeats included: `source`, `target`, and optionally
            `time`, `until` (when the tie was first seen gone), `kind`, `weight`, `label` (the tie's type,
            missing where unknown) and other attributes.
        labels: `node`, `label`.
        items: `node`, `item`, `kind`, and optionally `time` and `weight`.
        pairs: `source`, `target`, then what is known of a pair whether or not it is tied, such as `distance`.
        positive: the tie type that means "the target is the source's friend or superior", if one does.
        signed: whether the other types are hostile, so that only positive ties count as links.
        clock: whether times are seconds since 1970 in UTC or plain numbers.
        items_predate_links: whether undated items are known to be older than every link.
        cuts: the times at which snapshots are taken, ascending; see `tiecast.network.snapshots`.
    """

    nodes: pd.DataFrame
    events: pd.DataFrame
    labels: pd.DataFrame = field(default_factory=lambda: empty_table(node="int32", label="str"))
    items: pd.DataFrame = field(default_factory=lambda: empty_table(node="int32", item="str", kind="str"))
    pairs: pd.DataFrame = field(default_factory=lambda: empty_table(source="int32", target="int32"))
    directed: bool = True
    positive: str | None = None
    signed: bool = False
    clock: Literal["seconds", "periods"] = "seconds"
    items_predate_links: bool = False
    cuts: tuple[float, ...] = ()

    def __repr__(self) -> str:
        direction = "directed" if self.directed else "undirected"
        return f"<Network: {self.n_actors:,} actors, {len(self.links):,} {direction} links>"

    @property
    def n_actors(self) -> int:
        return len(self.nodes)

    @property
    def timed(self) -> bool:
        return "time" in self.events

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.nodes["node"])

    @cached_property
    def links(self) -> pd.DataFrame:
        """One row per standing tie, sorted by `source`, `target`; an undirected one has `source < target`.

        Also `count` (its events), `first` and `last` if timed, and `label` (the latest known) if typed.
        """
        return distinct_links(self.events, self.n_actors, self.directed)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """Ones at the links. If directed, its entries are in the order of `links`; if not, it is symmetric."""
        return link_matrix(self.links, self.n_actors) if self.directed else self.skeleton

    @cached_property
    def skeleton(self) -> sparse.csr_array:
        """The symmetric adjacency that ignores direction."""
        return skeleton_of(link_matrix(self.links, self.n_actors))

    def positions_in(self, other: "Network") -> np.ndarray:
        """Each actor's row in `other`, or -1 if it is not there."""
        return other.ids.get_indexer(self.ids)

    def with_ids(self) -> dict[str, pd.DataFrame]:
        """The tables that have rows, by name, with ids in place of row numbers."""
        tables = {"nodes": self.nodes}
        for name, columns in ACTOR_COLUMNS.items():
            if len(table := getattr(self, name)):
                tables[name] = table.assign(**{column: self.ids[table[column]] for column in columns})
        return tables

    def positive_only(self) -> Self:
        """Without the hostile ties of a signed network; any other network is returned as it is."""
        if not self.signed:
            return self
        events = friendly_events(self.events, self.positive, self.n_actors, self.directed)
        return replace(self, events=events, signed=False)

    def before(self, cut: float) -> Self:
        """The snapshot at `cut`, inclusive: no later event, item, ending, cut or actor is in it.

        Actors are renumbered, so use `positions_in` to move between snapshots.
        """
        events = self.events[self.events["time"] <= cut]
        if "until" in events:
            events = events.assign(until=events["until"].where(events["until"] <= cut))
        item_times = self.items.get("time", pd.Series(np.nan, index=self.items.index))
        items = self.items[(item_times <= cut) | (item_times.isna() & self.items_predate_links)]
        present = np.zeros(self.n_actors, dtype=bool)
        present[events["source"]] = present[events["target"]] = True
        cuts = tuple(time for time in self.cuts if time <= cut)
        return replace(self, events=events, items=items, cuts=cuts).among(present)

    def among(self, kept: np.ndarray) -> Self:
        """The network of the actors marked in the boolean array `kept`, renumbered."""
        new_row = (np.cumsum(kept) - 1).astype(np.int32)
        tables = {"nodes": self.nodes[kept].reset_index(drop=True)}
        for name, columns in ACTOR_COLUMNS.items():
            table = getattr(self, name)
            table = table[np.logical_and.reduce([kept[table[column]] for column in columns])]
            renumbered = {column: new_row[table[column]] for column in columns}
            tables[name] = table.assign(**renumbered).reset_index(drop=True)
        return replace(self, **tables)

"""The one way in for every study."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from tiecast.errors import InputError
from tiecast.network.clock import Clock, on_clock, shown_time
from tiecast.network.derived import make_room
from tiecast.network.ids import id_texts
from tiecast.network.links import distinct_links, friendly_events, link_matrix, skeleton_of

ACTOR_COLUMNS = {
    "events": ("source", "target"),
    "labels": ("node",),
    "items": ("node",),
    "pairs": ("source", "target"),
    "relations": ("source", "target"),
    "absences": ("node",),
}


def empty_table(**types: str) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in types.items()})


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Actors and everything known about them. Tables name an actor by its row in `nodes`.

    Make one with `read_network` or `build_network`, and never change its tables in place.

    Attributes:
        nodes: `node` (the id, as text, sorted), then attributes such as gender, age, town and country.
            A numeric attribute is a quantity, and a text one a category. In a two-mode network, `mode` is
            "source" or "target", all sources come first, and each mode is sorted by id.
        events: every interaction, self-loops and repeats included: `source`, `target`, and optionally
            `time`, `until` (when the tie was first seen gone), `kind`, `weight`, `label` (the tie's type,
            missing where unknown) and other attributes.
        labels: `node`, `label`.
        items: `node`, `item`, `kind`, and optionally `time` and `weight`.
        pairs: `source`, `target`, then what is known of a pair whether or not it is tied, such as `distance`.
        relations: `source`, `target`, `relation` (its name), and optionally `time`, `until` and `weight`: other
            networks among the same actors, which are evidence and never predicted. A mutual tie has both rows.
        absences: `node`, `time`, and `left`: the waves in which an actor gave no answer, so that its own ties
            are unknown. `left` is true if the actor was not there to be named either.
        two_mode: whether sources and targets are different kinds of thing, each with ids of its own.
        waves: whether each time is a complete observation. A tie then has an event in each wave that lists it,
            whose `until` is the next wave that has an answer about the pair.
        fixed: the undated attributes, pair columns and relations that are known not to depend on the links.
        notes: what the reader assumed and left out.
        positive: the tie type that means "the target is the source's friend or superior", if one does.
        signed: whether the other types are hostile, so that only positive ties count as links.
        clock: whether times are seconds since 1970 in UTC or plain numbers.
        time_format: how the input wrote its times, such as "milliseconds" or "day-first"; see `time_of`.
        as_of: the time of a snapshot; see `now`.
        items_predate_links: whether undated items are known to be older than every link.
        cuts: the times at which snapshots are taken, ascending; see `tiecast.network.snapshots`.
        horizon: how far ahead predictions look, if that is a length of time; set with `cuts`.
    """

    nodes: pd.DataFrame
    events: pd.DataFrame
    labels: pd.DataFrame = field(default_factory=lambda: empty_table(node="int32", label="str"))
    items: pd.DataFrame = field(default_factory=lambda: empty_table(node="int32", item="str", kind="str"))
    pairs: pd.DataFrame = field(default_factory=lambda: empty_table(source="int32", target="int32"))
    relations: pd.DataFrame = field(
        default_factory=lambda: empty_table(source="int32", target="int32", relation="str")
    )
    absences: pd.DataFrame = field(
        default_factory=lambda: empty_table(node="int32", time="float64", left="bool")
    )
    directed: bool = True
    two_mode: bool = False
    waves: bool = False
    fixed: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    positive: str | None = None
    signed: bool = False
    clock: Clock = "seconds"
    time_format: str | None = None
    as_of: float | None = None
    items_predate_links: bool = False
    cuts: tuple[float, ...] = ()
    horizon: float | None = None

    def __repr__(self) -> str:
        direction = "directed" if self.directed else "undirected"
        return f"<Network: {self.n_actors:,} actors, {len(self.links):,} {direction} links>"

    def _repr_html_(self) -> str:
        facts = {
            "actors": f"{self.n_actors:,}" + f", of which {self.n_sources:,} are sources" * self.two_mode,
            "links": f"{len(self.links):,}, {'directed' if self.directed else 'undirected'}",
            "events": f"{len(self.events):,}",
        }
        if self.timed and len(self.events):
            span = (shown_time(time, self.clock) for time in (self.events["time"].iloc[0], self.now))
            facts["waves" if self.waves else "times"] = " to ".join(map(str, span))
        for title, names in (
            ("tie types", self.known_types.unique()),
            ("labels", self.labels["label"].unique()),
            ("attributes", self.attributes.columns),
            ("items", self.items["kind"].unique()),
            ("relations", self.relations["relation"].unique()),
        ):
            if len(names):
                facts[title] = ", ".join(map(str, names[:8])) + f", … ({len(names):,})" * (len(names) > 8)
        rows = "".join(f"<tr><th>{title}</th><td>{escape(text)}</td></tr>" for title, text in facts.items())
        return f"<table><caption>Network</caption>{rows}</table>"

    @property
    def n_actors(self) -> int:
        return len(self.nodes)

    @property
    def timed(self) -> bool:
        return "time" in self.events

    @property
    def now(self) -> float:
        """The present: the time of the snapshot, or else of the last start. Whatever ends later still stands."""
        if self.as_of is not None:
            return self.as_of
        return float(self.events["time"].iloc[-1]) if self.timed and len(self.events) else np.inf

    def time_of(self, values: Any) -> np.ndarray:
        """Dates, their text, or numbers as the input wrote them, on the clock of `events`; NaN where missing.

        A number that is plainly on that clock already, such as seconds where the input had milliseconds, stays.
        """
        if not self.timed:
            raise InputError("The network has no times.")
        first = self.events["time"].iloc[0] if len(self.events) else self.now
        return on_clock(values, self.clock, self.time_format, (first, self.now))

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.nodes["node"])

    @cached_property
    def first_target(self) -> int:
        """The row at which possible targets begin: that of the second mode, or 0 if there is only one."""
        return int((self.nodes["mode"] == "source").sum()) if self.two_mode else 0

    @property
    def n_sources(self) -> int:
        """How many actors, from row 0, can be sources."""
        return self.first_target if self.two_mode else self.n_actors

    @property
    def attributes(self) -> pd.DataFrame:
        """The columns of `nodes` that describe an actor."""
        return self.nodes.drop(columns=["node", *["mode"] * self.two_mode])

    @cached_property
    def _ids_by_end(self) -> tuple[pd.Index, pd.Index]:
        if not self.two_mode:
            return self.ids, self.ids
        return self.ids[: self.first_target], self.ids[self.first_target :]

    def rows_of(self, ids: Iterable[Any], target: bool = False) -> np.ndarray:
        """The row of each id, or -1. With two modes, an id is of the first unless it names a `target`."""
        found = self._ids_by_end[target].get_indexer(id_texts(ids))
        return np.where(found < 0, -1, found + target * self.first_target)

    def answering(self, time: float) -> np.ndarray:
        """For each actor, whether its own ties were observed in the wave at `time`."""
        return self._except(self.absences[self.absences["time"] == time])

    def present(self, time: float) -> np.ndarray:
        """For each actor, whether it was there to be named in the wave at `time`."""
        return self._except(self.absences[(self.absences["time"] == time) & self.absences["left"]])

    def _except(self, rows: pd.DataFrame) -> np.ndarray:
        return np.bincount(rows["node"], minlength=self.n_actors) == 0

    @cached_property
    def links(self) -> pd.DataFrame:
        """One row per standing tie, sorted by `source`, `target`; an undirected one has `source < target`.

        Also `count` (its events), `first` and `last` if timed, and `label` (the latest known) if typed.
        """
        make_room(self)
        return distinct_links(self.events, self.n_actors, self.directed, self.now)

    @cached_property
    def n_links(self) -> int:
        return len(self.links)

    @property
    def known_types(self) -> pd.Series:
        """The type of each tie whose type is known."""
        return self.links.get("label", pd.Series(dtype="str")).dropna()

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """Ones at the links. If directed, its entries are in the order of `links`; if not, it is symmetric."""
        return link_matrix(self.links, self.n_actors) if self.directed else self.skeleton

    @cached_property
    def skeleton(self) -> sparse.csr_array:
        """The symmetric adjacency that ignores direction."""
        return skeleton_of(self.adjacency if self.directed else link_matrix(self.links, self.n_actors))

    def positions_in(self, other: "Network") -> np.ndarray:
        """Each actor's row in `other`, or -1 if it is not there."""
        # Arrow's look-up leaves nothing behind, where an index would keep a Python string for every id.
        parts = []
        for end in range(1 + self.two_mode):
            own, theirs = (pa.array(each._ids_by_end[end], pa.large_string()) for each in (self, other))
            found = np.asarray(pc.index_in(own, theirs).fill_null(-1), np.int64)
            parts.append(np.where(found < 0, -1, found + end * other.first_target))
        return np.concatenate(parts)

    def with_ids(self) -> dict[str, pd.DataFrame]:
        """The tables that have rows, by name, with ids in place of row numbers."""
        tables = {"nodes": self.nodes}
        for name, columns in ACTOR_COLUMNS.items():
            if len(table := getattr(self, name)):
                tables[name] = table.assign(**{column: self.ids[table[column]] for column in columns})
        return tables

    def positive_only(self) -> Self:
        """Without the hostile ties of a signed network; any other network is returned as it is."""
        if not self.signed or "label" not in self.events:
            return self
        events = friendly_events(self.events, self.positive, self.n_actors, self.directed)
        return replace(self, events=events, signed=False, as_of=self.now if self.timed else None)

    def before(self, cut: Any) -> Self:
        """The snapshot at `cut`, inclusive: no later event, item, ending, cut or actor is in it.

        `cut` is a time of `events`, or anything that `time_of` takes. The actors are those who have had an event;
        with waves, also those who were there without a tie. They are renumbered, so use `positions_in` to move
        between snapshots. Columns that do not change share their memory with the network.
        """
        # Only a number far outside the events' times can be in the input's own unit.
        if not (isinstance(cut, Real) and self.timed and self._is_near(float(cut))):
            cut = float(self.time_of([cut])[0])
        if np.isnan(cut):
            raise InputError("A snapshot needs a time.")
        events = _as_known_at(self.events.iloc[: self.events["time"].searchsorted(cut, "right")], cut)
        dated = {
            name: _as_known_at(_rows(table, ~(table["time"] > cut)), cut)
            for name, table in (("relations", self.relations), ("absences", self.absences))
            if "time" in table
        }
        item_times = self.items.get("time", pd.Series(np.nan, index=self.items.index))
        items = _rows(self.items, (item_times <= cut) | (item_times.isna() & self.items_predate_links))
        kept = np.zeros(self.n_actors, dtype=bool)
        kept[events["source"]] = kept[events["target"]] = True
        for wave in events["time"].unique() if self.waves else ():
            kept[: self.n_sources] |= self.present(wave)[: self.n_sources]
        cuts = tuple(time for time in self.cuts if time <= cut)
        return replace(self, events=events, items=items, cuts=cuts, as_of=float(cut), **dated).among(kept)

    def _is_near(self, time: float) -> bool:
        return not len(self.events) or self.events["time"].iloc[0] <= time <= 100 * abs(self.now)

    def among(self, kept: np.ndarray) -> Self:
        """The network of the actors marked in the boolean array `kept`, renumbered."""
        if kept.all():
            return replace(self)
        new_row = (np.cumsum(kept) - 1).astype(np.int32)
        tables: dict[str, Any] = {"nodes": _rows(self.nodes, kept)}
        for name, columns in ACTOR_COLUMNS.items():
            table = getattr(self, name)
            table = _rows(table, np.logical_and.reduce([kept[table[column]] for column in columns]))
            renumbered = {column: pd.Series(new_row[table[column]], copy=False) for column in columns}
            tables[name] = pd.DataFrame(dict(table.items()) | renumbered, copy=False)
        return replace(self, **tables, as_of=self.now if "until" in self.events else self.as_of)


def _rows(table: pd.DataFrame, kept: np.ndarray | pd.Series) -> pd.DataFrame:
    """Where the first rows are the ones kept, as after a cut, this is a view and copies nothing."""
    count = int(kept.sum())
    return (table.iloc[:count] if np.asarray(kept)[:count].all() else table[kept]).reset_index(drop=True)


def _as_known_at(table: pd.DataFrame, cut: float) -> pd.DataFrame:
    """Without the endings that lie after `cut`."""
    if "until" not in table or not (later := table["until"] > cut).any():
        return table
    return table.assign(until=table["until"].mask(later))

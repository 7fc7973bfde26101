"""The facts behind the terms: what was known of a source and a target just before a given time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tiecast.features.event_log import EventLog
from tiecast.features.events import EventCounters
from tiecast.graph.roles import hole_spanners, opinion_leaders
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

ROLE_UPDATES = 10
ROLES = {"leader": opinion_leaders, "spanner": hole_spanners}


@dataclass(frozen=True, eq=False)
class History:
    """A network, and the events that its terms are counted from: all of them, or the ties of one wave."""

    network: Network
    log: EventLog

    @cached_property
    def counters(self) -> EventCounters:
        return EventCounters(self.log)

    @cached_property
    def role_times(self) -> np.ndarray:
        """When leaders and spanners are found anew: after each tenth of the events."""
        tenths = np.arange(1, ROLE_UPDATES) * len(self.log) // ROLE_UPDATES
        return np.unique(self.log.times[tenths]) if len(self.log) else self.log.times


@dataclass(frozen=True, eq=False)
class Dyads:
    """Sources and targets in time order. Each sees only what came strictly before its time.

    Attributes:
        pairs: (dyads, 2) rows of actors.
    """

    history: History
    pairs: np.ndarray
    times: np.ndarray

    @property
    def network(self) -> Network:
        return self.history.network

    @cached_property
    def reversed(self) -> "Dyads":
        return Dyads(self.history, self.pairs[:, ::-1], self.times)

    @cached_property
    def contacted(self) -> np.ndarray:
        """Whether the source has contacted the target."""
        return self.history.log.contacted(self.pairs[:, 0], self.pairs[:, 1], self.times)

    @cached_property
    def paths(self) -> pd.DataFrame:
        return self.history.counters.of_pairs(self.pairs, ["paths"], self.times)

    @cached_property
    def received(self) -> np.ndarray:
        return self.history.counters.of_actors(self.pairs[:, 1], self.times)["received"].to_numpy()

    @property
    def sent(self) -> np.ndarray:
        return self.history.counters.of_actors(self.pairs[:, 0], self.times)["sent"].to_numpy()

    def target_has(self, role: str) -> np.ndarray:
        """As of the last update of the roles. Before the first, nobody has one."""
        updates = np.searchsorted(self.history.role_times, self.times) - 1
        held = np.zeros(len(updates), bool)
        for update in np.unique(updates[updates >= 0]):
            holders = _role_holders(self.network, self.history.role_times[update])[role]
            held[updates == update] = holders[self.pairs[updates == update, 1]]
        return held

    def related(self, relation: str) -> np.ndarray:
        """Whether more of the pair's spells in the relation have begun than have ended."""
        begun, ended = (
            counters.of_pairs(self.pairs, ["pair"], self.times)["pair_events"].to_numpy()
            if len(counters.log)
            else 0
            for counters in _spell_counters(self.network, relation)
        )
        return np.greater(begun, ended)

    def shared_items(self, kind: str) -> np.ndarray:
        counts = _item_counters(self.network, kind).of_pairs(self.pairs, ["paths"], self.times)
        return counts["common_neighbours"].to_numpy()


def start_times(table: pd.DataFrame) -> np.ndarray:
    """An undated row has always held."""
    return table["time"].fillna(-np.inf).to_numpy() if "time" in table else np.full(len(table), -np.inf)


@per_object
def _role_holders(network: Network, time: float) -> dict[str, np.ndarray]:
    snapshot = network.before(time)
    rows = network.positions_in(snapshot)
    return {role: np.append(find(snapshot), False)[rows] for role, find in ROLES.items()}


@per_object
def _spell_counters(network: Network, relation: str) -> tuple[EventCounters, EventCounters]:
    """Of the beginnings and of the ends of a relation's ties."""
    spells = network.relations[network.relations["relation"] == relation]
    ended = spells.dropna(subset="until") if "until" in spells else spells.head(0).assign(until=0.0)
    return (
        EventCounters(
            EventLog.from_arrays(spells["source"], spells["target"], start_times(spells), network.n_actors)
        ),
        EventCounters(
            EventLog.from_arrays(ended["source"], ended["target"], ended["until"], network.n_actors)
        ),
    )


@per_object
def _item_counters(network: Network, kind: str) -> EventCounters:
    """With the items as further actors, those that two actors share are their common neighbours."""
    items = network.items[network.items["kind"] == kind]
    if "time" in items and items["time"].notna().any() and not network.items_predate_links:
        items = items.dropna(subset="time")
    codes, names = pd.factorize(items["item"], use_na_sentinel=False)
    size = network.n_actors + len(names)
    return EventCounters(
        EventLog.from_arrays(items["node"], network.n_actors + codes, start_times(items), size)
    )

"""The features of a set of pairs, in groups that are each computed once, when a method first asks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tiecast.dimensions.store import DimensionStore
from tiecast.features.activity import actor_activity, ages, pair_activity
from tiecast.features.alignment import alignments
from tiecast.features.items import Holdings, holdings_of
from tiecast.features.profile_features import profile_features
from tiecast.graph.pair_features import FARTHEST, FEATURES, INDICES, structure_of
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

Columns = dict[str, np.ndarray]
CURRENT_HALF_LIFE = 0.002
PATHS = ("distance", "local_path", "directed_distance", "directed_local_path")
"""Apart from the rest, because they need a search beyond each pair's own neighbours."""


def _neighbourhood(table: "PairTable") -> Columns:
    names = [name for name in FEATURES if name not in PATHS]
    undirected = [*INDICES, "source_degree", "target_degree"]
    return structure_of(table.network).features(table.ends, names if table.network.directed else undirected)


def _paths(table: "PairTable") -> Columns:
    columns = structure_of(table.network).features(table.ends, PATHS if table.network.directed else PATHS[:2])
    return {
        name: values.clip(max=FARTHEST) if "distance" in name else values for name, values in columns.items()
    }


@per_object
def _memberships(network: Network, store: DimensionStore) -> Holdings:
    return Holdings(store.of(network))


def _dimensions(table: "PairTable") -> Columns:
    overlap = _memberships(table.network, table.store).overlap(table.ends)
    return {f"dimension_overlap_{name}": values for name, values in overlap.items()}


def _profile(table: "PairTable") -> Columns:
    return {name: values.to_numpy() for name, values in profile_features(table.network, table.ends).items()}


@per_object
def _habits(network: Network) -> Columns:
    """What each actor is like: how active, how many items it holds, and how often its links are mutual."""
    habits = {name: values.to_numpy() for name, values in actor_activity(network).items()}
    habits |= {f"{kind}_count": held.counts for kind, held in holdings_of(network).items()}
    if network.timed:
        events = network.events[["source", "target", "time"]]
        events = events[events["source"] != events["target"]]
        weights = np.exp2(-ages(network, events["time"]) / CURRENT_HALF_LIFE)
        sent, received = (np.bincount(events[end], weights, network.n_actors) for end in ("source", "target"))
        current = {"out": sent, "in": received} if network.directed else {"out": sent + received}
        habits |= {f"current_events_{way}": counts for way, counts in current.items()}
    if network.directed:
        graph = structure_of(network)
        mutual = graph.out_degree + graph.in_degree - graph.degree
        habits["returns_links"] = (mutual + 0.5) / (graph.in_degree + 2)
        habits["has_links_returned"] = (mutual + 0.5) / (graph.out_degree + 2)
    return {name: values.astype(np.float32, copy=False) for name, values in habits.items()}


def _activity(table: "PairTable") -> Columns:
    pairs = table.ends
    columns = {
        f"{end}_{name}": values.take(rows)
        for end, rows in zip(("source", "target"), pairs.T.astype(np.intp, order="C"), strict=True)
        for name, values in _habits(table.network).items()
    }
    if table.network.timed:
        columns["tenure_difference"] = np.abs(columns["source_tenure"] - columns["target_tenure"])
    return columns | {name: values.to_numpy() for name, values in pair_activity(table.network, pairs).items()}


GROUPS: dict[str, Callable[["PairTable"], Columns]] = {
    "neighbourhood": _neighbourhood,
    "paths": _paths,
    "dimensions": _dimensions,
    "alignment": lambda table: alignments(table.network, table.ends),
    "profile": _profile,
    "activity": _activity,
}
QUICK_GROUPS = ("neighbourhood", "dimensions", "alignment", "profile", "activity")
"""Those that can be had for every candidate of a large network."""


@dataclass(frozen=True, eq=False)
class PairTable:
    """The queries of the links study: (p, 2) rows of the visible `network`."""

    network: Network
    pairs: np.ndarray
    store: DimensionStore
    whole: "tuple[PairTable, np.ndarray] | None" = None
    _groups: dict[str, Columns] = field(default_factory=dict)

    @property
    def ends(self) -> np.ndarray:
        """The pairs as features see them. Without direction the better linked actor comes first."""
        if self.network.directed:
            return self.pairs
        (u, v), degree = self.pairs.T, structure_of(self.network).degree
        turned = (degree[u] < degree[v]) | ((degree[u] == degree[v]) & (u > v))
        return np.where(turned[:, None], self.pairs[:, ::-1], self.pairs)

    def part(self, rows: np.ndarray) -> "PairTable":
        """Some of the pairs, which share this table's features."""
        return replace(self, pairs=self.pairs[rows], whole=(self, rows), _groups={})

    def columns(self, groups: Sequence[str]) -> Columns:
        if self.whole:
            table, rows = self.whole
            return {name: values[rows] for name, values in table.columns(groups).items()}
        for group in groups:
            if group not in self._groups:
                columns = GROUPS[group](self).items()
                self._groups[group] = {name: np.ascontiguousarray(part, np.float32) for name, part in columns}
        return {name: values for group in groups for name, values in self._groups[group].items()}


def stacked(columns: Columns, names: Sequence[str], start: int, stop: int) -> np.ndarray:
    """Rows × names. A feature that this snapshot lacks, such as a later kind of item, is missing."""
    matrix = np.empty((len(names), stop - start), np.float32)
    for row, name in zip(matrix, names, strict=True):
        row[:] = columns[name][start:stop] if name in columns else np.nan
    return matrix.T

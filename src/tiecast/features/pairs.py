"""The features of pairs of actors: named columns, in groups that are each computed once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from tiecast.dimensions.store import DimensionStore
from tiecast.features.activity import actor_activity, pair_activity
from tiecast.features.alignment import alignments
from tiecast.features.items import Holdings, holdings_of
from tiecast.features.profile_features import profile_features
from tiecast.graph.entries import as_rows
from tiecast.graph.pair_features import FARTHEST, FEATURES, INDICES, structure_of
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData

Columns = dict[str, np.ndarray]
PATHS = ("distance", "local_path", "directed_distance", "directed_local_path")
STANDARD_GROUPS = ("neighbourhood", "alignment", "profile", "activity")
"""The groups that are quick enough for every candidate of a large network."""


class PairExamples(Protocol):
    """What features read of `tiecast.models.base.Examples`."""

    @property
    def pairs(self) -> np.ndarray: ...
    @property
    def origin(self) -> "tuple[PairExamples, np.ndarray] | None": ...


@dataclass(frozen=True)
class PairFeatures(PlainData):
    """Which features a model reads.

    Attributes:
        groups: names from `GROUPS`. A group that the network has no data for gives no columns.
        ordered: whether a pair asks about a link from its first actor to its second. If not, or if the network
            is undirected, a pair has the same features both ways round.
        dimensions: gives the EdgeCluster dimensions, for the group "dimensions".
    """

    groups: tuple[str, ...] = STANDARD_GROUPS
    ordered: bool = True
    dimensions: DimensionStore = field(default_factory=DimensionStore)

    def of(self, network: Network, examples: PairExamples) -> Columns:
        """Float32 columns, which are kept for as long as both the network and the examples live."""
        if examples.origin:
            whole, rows = examples.origin
            return {name: values[rows] for name, values in self.of(network, whole).items()}
        known, columns = _computed(examples).setdefault(network, {}), {}
        for group in self.groups:
            key = group, self.ordered, self.dimensions if group == "dimensions" else None
            if key not in known:
                found = GROUPS[group](network, self.ends(network, examples.pairs), self)
                with np.errstate(over="ignore"):
                    known[key] = {
                        name: np.ascontiguousarray(part, np.float32) for name, part in found.items()
                    }
            columns |= known[key]
        return columns

    def ends(self, network: Network, pairs: np.ndarray) -> np.ndarray:
        """The pairs as the `source_` and `target_` columns see them.

        Where order has no meaning, the likelier source goes first: the actor who has been making more links.
        """
        if network.two_mode or (self.ordered and network.directed):
            return as_rows(pairs)
        rank = _source_ranks(network)
        return as_rows(np.where((rank[pairs[:, 0]] < rank[pairs[:, 1]])[:, None], pairs[:, ::-1], pairs))


@per_object
def _computed(examples: PairExamples) -> WeakKeyDictionary[Network, dict[Any, Columns]]:
    return WeakKeyDictionary()


@per_object
def _source_ranks(network: Network) -> np.ndarray:
    keys = [structure_of(network).degree]
    if network.directed and network.timed:
        keys.append(actor_activity(network)["recent_links_out"].to_numpy())
    return np.argsort(np.lexsort(keys))


def _by_end(habits: Iterable[tuple[str, np.ndarray]], pairs: np.ndarray) -> Columns:
    """Each column of actors, for the source and for the target."""
    ends = dict(zip(("source", "target"), pairs.T.astype(np.intp, order="C"), strict=True))
    return {f"{end}_{name}": values.take(rows) for name, values in habits for end, rows in ends.items()}


def _neighbourhood(network: Network, pairs: np.ndarray, _: PairFeatures) -> Columns:
    names = [name for name in FEATURES if name not in PATHS]
    undirected = [*INDICES, "source_degree", "target_degree"]
    return structure_of(network).features(pairs, names if network.directed else undirected)


def _paths(network: Network, pairs: np.ndarray, _: PairFeatures) -> Columns:
    columns = structure_of(network).features(pairs, PATHS if network.directed else PATHS[:2])
    return {name: part.clip(max=FARTHEST) if "distance" in name else part for name, part in columns.items()}


@per_object
def _memberships(network: Network, store: DimensionStore) -> Holdings:
    return Holdings(store.of(network))


def _dimensions(network: Network, pairs: np.ndarray, features: PairFeatures) -> Columns:
    overlap = _memberships(network, features.dimensions).overlap(pairs)
    return {f"dimension_overlap_{name}": values for name, values in overlap.items()}


def _profile(network: Network, pairs: np.ndarray, _: PairFeatures) -> Columns:
    return {name: values.to_numpy() for name, values in profile_features(network, pairs).items()}


@per_object
def _habits(network: Network) -> Columns:
    """What each actor is like: how active, how many items it holds, and how often its links are mutual."""
    habits = {name: values.to_numpy() for name, values in actor_activity(network).items()}
    habits |= {f"{kind}_count": held.counts for kind, held in holdings_of(network).items()}
    if network.directed:
        graph = structure_of(network)
        mutual = graph.out_degree + graph.in_degree - graph.degree
        habits["returns_links"] = (mutual + 0.5) / (graph.in_degree + 2)
        habits["has_links_returned"] = (mutual + 0.5) / (graph.out_degree + 2)
    return {name: values.astype(np.float32, copy=False) for name, values in habits.items()}


def _activity(network: Network, pairs: np.ndarray, _: PairFeatures) -> Columns:
    columns = _by_end(_habits(network).items(), pairs)
    if network.timed:
        columns["tenure_difference"] = np.abs(columns["source_tenure"] - columns["target_tenure"])
    return columns | {name: values.to_numpy() for name, values in pair_activity(network, pairs).items()}


GROUPS: dict[str, Callable[[Network, np.ndarray, PairFeatures], Columns]] = {
    "neighbourhood": _neighbourhood,
    "paths": _paths,
    "dimensions": _dimensions,
    "alignment": lambda network, pairs, _: alignments(network, pairs),
    "profile": _profile,
    "activity": _activity,
}

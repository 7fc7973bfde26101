"""The features of pairs of actors: named columns, in groups that are each computed once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, Self
from weakref import WeakKeyDictionary

import numpy as np

from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError
from tiecast.features.activity import actor_activity, pair_activity
from tiecast.features.embeddings import alignments
from tiecast.features.items import Holdings, holdings_of
from tiecast.features.keys import actor_keys
from tiecast.features.neighbours import DECAYED_SUMS, EMBEDDED_SUMS, common_neighbour_sums
from tiecast.features.profile_features import attributes_of, profile_columns, telling_attributes
from tiecast.features.relations import layers_of
from tiecast.features.similarity import similarity_features
from tiecast.features.walks import WalkLimits, surroundings, walk_features
from tiecast.graph.entries import as_rows
from tiecast.graph.pair_features import FARTHEST, FEATURES, INDICES, structure_of
from tiecast.network.derived import bulky
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData

Columns = dict[str, np.ndarray]
PATHS = ("distance", "local_path", "directed_distance", "directed_local_path")
STANDARD_GROUPS = ("neighbourhood", "alignment", "profile", "similarity", "activity", "relations", "walks")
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
        attributes: the features of the attributes that get a column. This and the rest are set by `adapted`.
        walks: how far walks are followed.
        needs: what a network must have for the features to mean the same, in words.
    """

    groups: tuple[str, ...] = STANDARD_GROUPS
    ordered: bool = True
    dimensions: DimensionStore = field(default_factory=DimensionStore)
    attributes: tuple[str, ...] | None = None
    walks: WalkLimits | None = None
    needs: tuple[str, ...] = ()

    def adapted(self, network: Network) -> Self:
        """With the choices fixed that depend on the network, so that a later one gets the same features."""
        attributes = telling_attributes(network)
        needs = _evidence(network, attributes)
        return replace(self, attributes=attributes, walks=WalkLimits.of(network), needs=needs)

    def of(self, network: Network, examples: PairExamples) -> Columns:
        """Float32 columns, which are kept for as long as both the network and the examples live."""
        if examples.origin:
            whole, rows = examples.origin
            return {name: values[rows] for name, values in self.of(network, whole).items()}
        if self.needs and (
            lacking := [need for need in self.needs if need not in _evidence(network, self.attributes)]
        ):
            raise InputError(
                f"The model learned from a network with {', '.join(lacking)}, which this one lacks. Read it as that "
                "one was read, with the same tables and options, or fit a new model."
            )
        known = _computed(examples).setdefault(network, {})
        choices = {"dimensions": self.dimensions, "profile": self.attributes, "walks": self.walks}
        batch = Batch(network, examples.pairs, self)
        keys = {group: (group, self.ordered, choices.get(group)) for group in self.groups}
        # Eigenvectors need much room while they are found, so they come before the other groups fill it.
        for group in sorted(self.groups, key=lambda group: group != "alignment"):
            if keys[group] not in known:
                with np.errstate(over="ignore"):
                    found = GROUPS[group](batch).items()
                    known[keys[group]] = {
                        name: np.ascontiguousarray(part, np.float32) for name, part in found
                    }
        return {name: values for key in keys.values() for name, values in known[key].items()}

    def ends(self, network: Network, pairs: np.ndarray) -> np.ndarray:
        """The pairs as the `source_` and `target_` columns see them.

        Where order has no meaning, the likelier source goes first: the actor who has been making more links.
        """
        if network.two_mode or (self.ordered and network.directed):
            return as_rows(pairs)
        rank = _source_ranks(network)
        return as_rows(np.where((rank[pairs[:, 0]] < rank[pairs[:, 1]])[:, None], pairs[:, ::-1], pairs))


@dataclass(frozen=True, eq=False)
class Batch:
    """Pairs whose features are being computed, and the work that their groups share."""

    network: Network
    asked: np.ndarray
    features: PairFeatures

    @cached_property
    def pairs(self) -> np.ndarray:
        return self.features.ends(self.network, self.asked)

    @cached_property
    def sums(self) -> Columns:
        return common_neighbour_sums(self.network, self.pairs)

    def sums_among(self, names: Iterable[str]) -> Columns:
        return {name: self.sums[name] for name in names if name in self.sums}


@per_object
def _computed(examples: PairExamples) -> WeakKeyDictionary[Network, dict[Any, Columns]]:
    return WeakKeyDictionary()


@per_object
def _evidence(network: Network, attributes: tuple[str, ...] | None) -> tuple[str, ...]:
    """What the network has that features are made from, in words."""
    known, events = attributes_of(network), network.events
    return (
        "two modes" if network.two_mode else "one mode",
        "directed ties" if network.directed else "undirected ties",
        *["times"] * network.timed,
        *["waves"] * network.waves,
        *(f"items of the kind {kind}" for kind in sorted(network.items["kind"].unique())),
        *(
            f"the {'categorical' if known[name].is_category else 'numeric'} attribute {known[name].name}"
            for name in attributes or ()
            if name in known
        ),
        *(f"the pair column {name}" for name in network.pairs.select_dtypes("number").columns[2:]),
        *(f"the relation {layer.name}" for layer in layers_of(network) if layer.given),
        *["kinds of event"] * ("kind" in events and events["kind"].nunique() > 1),
    )


@per_object
def _source_ranks(network: Network) -> np.ndarray:
    keys = [actor_keys(network), structure_of(network).degree]
    if network.directed and network.timed:
        keys.append(actor_activity(network)["recent_links_out"].to_numpy())
    return np.argsort(np.lexsort(keys))


def _by_end(habits: Iterable[tuple[str, np.ndarray]], pairs: np.ndarray) -> Columns:
    """Each column of actors, for the source and for the target."""
    ends = dict(zip(("source", "target"), pairs.T.astype(np.intp, order="C"), strict=True))
    return {f"{end}_{name}": values.take(rows) for name, values in habits for end, rows in ends.items()}


def _neighbourhood(batch: Batch) -> Columns:
    network, names = batch.network, ["source_degree", "target_degree"]
    if not network.two_mode:
        names = [name for name in FEATURES if name not in PATHS] if network.directed else [*INDICES, *names]
    return structure_of(network).features(batch.pairs, names, batch.sums)


def _paths(batch: Batch) -> Columns:
    columns = structure_of(batch.network).features(
        batch.pairs, PATHS if batch.network.directed else PATHS[:2]
    )
    return {name: part.clip(max=FARTHEST) if "distance" in name else part for name, part in columns.items()}


@bulky
def _memberships(network: Network, store: DimensionStore) -> Holdings:
    return Holdings(store.of(network))


def _dimensions(batch: Batch) -> Columns:
    overlap = _memberships(batch.network, batch.features.dimensions).overlap(batch.pairs)
    return {f"dimension_overlap_{name}": values for name, values in overlap.items()}


def _profile(batch: Batch) -> Columns:
    chosen = batch.features.attributes
    attributes = telling_attributes(batch.network) if chosen is None else chosen
    return profile_columns(batch.network, batch.pairs, attributes)


def _relations(batch: Batch) -> Columns:
    layers = layers_of(batch.network)
    return {name: values for layer in layers for name, values in layer.features(batch.pairs).items()}


def _walks(batch: Batch) -> Columns:
    network, pairs = batch.network, batch.pairs
    limits = batch.features.walks or WalkLimits.of(network)
    columns = walk_features(network, pairs, limits) | batch.sums_among(EMBEDDED_SUMS)
    if not network.two_mode:
        common, degrees = batch.sums["common_neighbors"], structure_of(network).degree[pairs.T].clip(1)
        columns["smaller_overlap"] = common / np.maximum(*degrees)
        columns["larger_overlap"] = common / np.minimum(*degrees)
    return columns | _by_end(surroundings(network, limits.return_resolution).items(), pairs)


@per_object
def _habits(network: Network) -> Columns:
    """What each actor is like: how active, how many items it holds, and how often its links are mutual."""
    habits = {name: values.to_numpy() for name, values in actor_activity(network).items()}
    habits |= {f"{kind}_count": held.counts for kind, held in holdings_of(network).items()}
    if network.directed and not network.two_mode:
        graph = structure_of(network)
        mutual = graph.out_degree + graph.in_degree - graph.degree
        habits["returns_links"] = (mutual + 0.5) / (graph.in_degree + 2)
        habits["has_links_returned"] = (mutual + 0.5) / (graph.out_degree + 2)
    return {name: values.astype(np.float32, copy=False) for name, values in habits.items()}


def _activity(batch: Batch) -> Columns:
    columns = _by_end(_habits(batch.network).items(), batch.pairs)
    if batch.network.timed:
        columns["tenure_gap"] = np.abs(columns["source_tenure"] - columns["target_tenure"])
    return columns | batch.sums_among(DECAYED_SUMS) | pair_activity(batch.network, batch.pairs)


GROUPS: dict[str, Callable[[Batch], Columns]] = {
    "neighbourhood": _neighbourhood,
    "paths": _paths,
    "dimensions": _dimensions,
    "alignment": lambda batch: alignments(batch.network, batch.pairs),
    "profile": _profile,
    "similarity": lambda batch: similarity_features(batch.network, batch.pairs),
    "activity": _activity,
    "relations": _relations,
    "walks": _walks,
}

"""The features of pairs of actors: named columns, in groups that are each computed once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self
from weakref import WeakKeyDictionary

import numpy as np

from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError
from tiecast.features.activity import actor_activity, pair_activity
from tiecast.features.embeddings import alignments
from tiecast.features.items import Holdings, holdings_of
from tiecast.features.keys import actor_keys
from tiecast.features.profile_features import attributes_of, profile_columns, telling_attributes
from tiecast.features.relations import layers_of
from tiecast.features.similarity import similarity_features
from tiecast.features.walks import WalkLimits, surroundings, walk_features
from tiecast.graph.entries import as_rows
from tiecast.graph.pair_features import FARTHEST, FEATURES, INDICES, structure_of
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

    def of(self, network: Network, examples: PairExamples, twin: Network | None = None) -> Columns:
        """Float32 columns, which are kept for as long as both the network and the examples live.

        They are computed on the `twin` if there is one; see `working_copy`.
        """
        if examples.origin:
            whole, rows = examples.origin
            return {name: values[rows] for name, values in self.of(network, whole, twin).items()}
        if self.needs and (
            lacking := [need for need in self.needs if need not in _evidence(network, self.attributes)]
        ):
            raise InputError(
                f"The model learned from a network with {', '.join(lacking)}, which this one lacks. Read it as that "
                "one was read, with the same tables and options, or fit a new model."
            )
        known = _computed(examples).setdefault(network, {})
        columns: Columns = {}
        choices = {"dimensions": self.dimensions, "profile": self.attributes, "walks": self.walks}
        source, ends = twin or network, None
        for group in self.groups:
            if (key := (group, self.ordered, choices.get(group))) not in known:
                ends = self.ends(source, examples.pairs) if ends is None else ends
                with np.errstate(over="ignore"):
                    found = GROUPS[group](source, ends, self).items()
                    known[key] = {name: np.ascontiguousarray(part, np.float32) for name, part in found}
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


def _neighbourhood(network: Network, pairs: np.ndarray, _: PairFeatures) -> Columns:
    names = ["source_degree", "target_degree"]
    if not network.two_mode:
        names = [name for name in FEATURES if name not in PATHS] if network.directed else [*INDICES, *names]
    return structure_of(network).features(pairs, names)


def _paths(network: Network, pairs: np.ndarray, _: PairFeatures) -> Columns:
    columns = structure_of(network).features(pairs, PATHS if network.directed else PATHS[:2])
    return {name: part.clip(max=FARTHEST) if "distance" in name else part for name, part in columns.items()}


@per_object
def _memberships(network: Network, store: DimensionStore) -> Holdings:
    return Holdings(store.of(network))


def _dimensions(network: Network, pairs: np.ndarray, features: PairFeatures) -> Columns:
    overlap = _memberships(network, features.dimensions).overlap(pairs)
    return {f"dimension_overlap_{name}": values for name, values in overlap.items()}


def _profile(network: Network, pairs: np.ndarray, features: PairFeatures) -> Columns:
    attributes = telling_attributes(network) if features.attributes is None else features.attributes
    return profile_columns(network, pairs, attributes)


def _relations(network: Network, pairs: np.ndarray, _: PairFeatures) -> Columns:
    return {name: values for layer in layers_of(network) for name, values in layer.features(pairs).items()}


def _walks(network: Network, pairs: np.ndarray, features: PairFeatures) -> Columns:
    limits = features.walks or WalkLimits.of(network)
    return walk_features(network, pairs, limits) | _by_end(
        surroundings(network, limits.return_resolution).items(), pairs
    )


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


def _activity(network: Network, pairs: np.ndarray, _: PairFeatures) -> Columns:
    columns = _by_end(_habits(network).items(), pairs)
    if network.timed:
        columns["tenure_gap"] = np.abs(columns["source_tenure"] - columns["target_tenure"])
    return columns | pair_activity(network, pairs)


GROUPS: dict[str, Callable[[Network, np.ndarray, PairFeatures], Columns]] = {
    "neighbourhood": _neighbourhood,
    "paths": _paths,
    "dimensions": _dimensions,
    "alignment": lambda network, pairs, _: alignments(network, pairs),
    "profile": _profile,
    "similarity": lambda network, pairs, _: similarity_features(network, pairs),
    "activity": _activity,
    "relations": _relations,
    "walks": _walks,
}

"""What a model of ties reads from a dataset, by name, so that it reads a later one in the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from tiecast.config.ties import TiesSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError
from tiecast.features.relations import layers_of
from tiecast.graph.entries import entry_places
from tiecast.io.giveaways import STRUCTURE, giveaways
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData
from tiecast.studies.ties.attributes import levels_of

MOST_TIES_FOR_FLAGS = 1_000_000
FEWEST_TO_SUSPECT_WEIGHTS = 5
ENDS = ["source", "target"]
ColumnLevels = tuple[tuple[str, tuple[str, ...] | None], ...]


@dataclass(frozen=True)
class Scheme(PlainData):
    """The settings, and once `fitted_to` a dataset, its types and inputs.

    Attributes:
        types: the commonest first. Of two types, `focus` is the second.
        focus: the place of the type whose precision and recall are reported: the positive one, or else the rarest.
        oriented: whether `focus` is known to mean friend or superior.
        columns, attributes: those of the edges and of the actors, each with the values that get a flag.
        needs: in words, all that another dataset must have too.
    """

    settings: TiesSettings
    dimensions: DimensionStore
    types: tuple[str, ...] = ()
    focus: int = 0
    oriented: bool = False
    columns: ColumnLevels = ()
    attributes: ColumnLevels = ()
    relations: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.focus < max(len(self.types), 1):
            raise ValueError("the focus is none of the types")

    @property
    def seed(self) -> int:
        return self.dimensions.seed

    def fitted_to(self, dataset: Dataset) -> "Scheme":
        return _fitted(dataset, Scheme(self.settings, self.dimensions))

    def with_types(self, types: Sequence[str], positive: str | None) -> Self:
        """`types` are given with the commonest first."""
        ordered = tuple(types[::-1] if len(types) == 2 and types[0] == positive else types)
        focus = ordered.index(positive) if positive in ordered else max(len(ordered) - 1, 0)
        return replace(self, types=ordered, focus=focus, oriented=positive in ordered)

    def check(self, dataset: Dataset) -> None:
        """Raise an `InputError` that names what the dataset lacks."""
        offered = inputs_of(dataset)
        if lacking := [need for need in self.needs if need not in offered]:
            raise InputError(
                f"The model learned from {', '.join(lacking)}, which this network does not have."
            )


def tie_types(dataset: Dataset) -> pd.Series:
    """Each tie's type, missing where it is not known."""
    if isinstance(dataset, ReadyGraph):
        return dataset.variables["label"].where(dataset.variables["known"])
    return dataset.links.reindex(columns=["label"])["label"]


@per_object
def types_of(dataset: Dataset) -> list[str]:
    """The commonest first. A ready-made graph also names those that it keeps for scoring."""
    labels = dataset.variables["label"] if isinstance(dataset, ReadyGraph) else tie_types(dataset)
    counts = labels.value_counts().sort_index()
    return list(counts[counts > 0].sort_values(ascending=False, kind="stable").index)


@per_object
def inputs_of(dataset: Dataset) -> Mapping[str, None]:
    """In words and in order, what models can learn from."""
    if isinstance(dataset, ReadyGraph):
        return {"a ready-made factor graph": None}
    named = {
        "edge column": [name for name in dataset.events if name not in STRUCTURE],
        "numeric attribute": dataset.attributes.select_dtypes("number").columns,
        "categorical attribute": dataset.attributes.select_dtypes(exclude="number").columns,
        "pair column": dataset.pairs.columns.drop(["source", "target"]),
        "items of kind": dataset.items["kind"].unique(),
        "relation": dataset.relations["relation"].unique(),
    }
    shape = "two modes" if dataset.two_mode else "directed ties" if dataset.directed else "undirected ties"
    listed = [f"the {kind} {name}" for kind, names in named.items() for name in names]
    return dict.fromkeys([shape, *["times"] * dataset.timed, *listed])


@per_object
def withheld(network: Network) -> tuple[list[str], list[str]]:
    """The edge columns and the relations from which the known types follow."""
    relations = []
    if "label" in network.events and len(network.relations):
        ties = network.links[["source", "target", "label"]]
        for layer in (layer for layer in layers_of(network) if layer.given):
            onward, back = (
                entry_places(layer.arcs, *ties[ends].to_numpy().T) >= 0 for ends in (ENDS, ENDS[::-1])
            )
            if giveaways(ties.assign(tied=(onward + 2 * back).astype(str))):
                relations.append(layer.name)
    columns, counts = giveaways(network.events), tie_types(network).value_counts()
    # A genuine weight can separate a handful of labels by luck, and transfer depends on it when labels are so few.
    if "weight" in columns and counts[1:].sum() < FEWEST_TO_SUSPECT_WEIGHTS:
        columns = [name for name in columns if name != "weight" or _has_negatives(network.events[name])]
    return columns, relations


def _has_negatives(column: pd.Series) -> bool:
    return bool((pd.to_numeric(column, errors="coerce") < 0).any())


@per_object
def _fitted(dataset: Dataset, blank: Scheme) -> Scheme:
    scheme = blank.with_types(types_of(dataset), dataset.positive)
    if isinstance(dataset, ReadyGraph):
        return replace(scheme, needs=tuple(inputs_of(dataset)))
    columns, relations = withheld(dataset)
    unused = {
        *(f"the edge column {name}" for name in columns),
        *(f"the relation {name}" for name in relations),
    }
    edges = dataset.events.drop(columns=[*STRUCTURE, *columns], errors="ignore")
    # Flags for each end's attributes cost many columns, which a huge network cannot spare.
    attributes = dataset.attributes.items() if len(dataset.links) <= MOST_TIES_FOR_FLAGS else ()
    return replace(
        scheme,
        columns=tuple((name, levels_of(column)) for name, column in edges.items()),
        attributes=tuple((name, levels_of(column)) for name, column in attributes),
        relations=tuple(sorted(set(dataset.relations["relation"]) - set(relations))),
        needs=tuple(need for need in inputs_of(dataset) if need not in unused),
    )

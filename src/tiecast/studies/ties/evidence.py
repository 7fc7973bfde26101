"""What the methods can learn from, in one form for a network and for a ready-made factor graph."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain, permutations

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.factorgraph.model import Factors
from tiecast.models.blend import Columns
from tiecast.network.network import Network
from tiecast.network.ready_graph import ReadyGraph
from tiecast.studies.ties import attributes, factors, label_features
from tiecast.studies.ties.attributes import Named
from tiecast.studies.ties.layout import Layout
from tiecast.studies.ties.scheme import Scheme

MOST_TRIAD_TYPES = 5
HUGE = 2_000_000
"""With more ties, features and labels are kept in smaller types."""


def columns_of(*parts: Iterable[tuple[str, np.ndarray]]) -> Columns:
    return {name: np.asarray(values, np.float32) for name, values in chain(*parts)}


def _stored(*parts: Iterable[tuple[str, np.ndarray]], tame: bool = False) -> Columns:
    """Columns with a value for every tie, in little memory. A constant one takes a single number.

    `tame` columns are logarithms, shares and flags, for which half precision is enough on a huge network.
    """
    columns = {}
    for name, given in chain(*parts):
        values = given.astype(np.float32)
        values[np.isinf(values)] = np.nan
        if (values == values[0]).all() or np.isnan(values).all():
            values = np.broadcast_to(values[0], values.shape)
        elif given.dtype == bool:
            values = given
        elif tame and len(values) > HUGE:
            values = values.astype(np.float16)
        columns[name] = values
    return columns


class Evidence(ABC):
    """Holds no label. The methods that need labels are given them, as places in `scheme.types` or -1."""

    scheme: Scheme
    layout: Layout | None = None

    @cached_property
    @abstractmethod
    def attributes(self) -> Columns:
        """The features of every tie that need no label."""

    def correlations(self, labels: np.ndarray, rows: np.ndarray) -> Columns:
        """Features of the unlabelled `rows` that stand in for factors too many to list."""
        return {}

    @abstractmethod
    def counts(self, labels: np.ndarray, rows: np.ndarray) -> Columns:
        """Counts of the known labels that factors join to the unlabelled `rows`."""

    def extras(self, labels: np.ndarray, rows: np.ndarray) -> Columns:
        """Whatever else helps, beyond the paper's features."""
        return {}

    @abstractmethod
    def around(self, beliefs: np.ndarray, rows: np.ndarray) -> Columns:
        """Sums of the (ties, types) probabilities `beliefs` over the ties next to each of `rows`."""

    @abstractmethod
    def factors(self, shares: np.ndarray, parts: Collection[str]) -> list[Factors]:
        """Correlation factors, and those of `parts`, centred on the types' `shares`."""


class NetworkEvidence(Evidence):
    """A network that grew from a `smaller` one by a few ties keeps that one's social dimensions."""

    layout: Layout

    def __init__(self, network: Network, scheme: Scheme, smaller: "NetworkEvidence | None" = None) -> None:
        self.scheme, self._smaller = scheme, smaller
        self.layout = Layout.of(network, dict(scheme.columns), scheme.settings.most_triangles, scheme.seed)

    @cached_property
    def dimensions(self) -> sparse.csr_array:
        return self._smaller.dimensions if self._smaller else self.scheme.dimensions.of(self.layout.network)

    @cached_property
    def usage(self) -> Columns:
        """The attributes that any network can have."""
        return _stored(attributes.structure(self.layout), attributes.interactions(self.layout), tame=True)

    @cached_property
    def attributes(self) -> Columns:
        layout, scheme = self.layout, self.scheme
        given = _stored(
            attributes.edge_columns(layout, dict(scheme.columns)),
            attributes.profiles(layout, dict(scheme.attributes)),
            attributes.layers(layout, scheme.relations),
        )
        derived = attributes.shared_dimensions(layout, self.dimensions), attributes.leader_patterns(layout)
        return self.usage | given | _stored(*derived, tame=True)

    def correlations(self, labels: np.ndarray, rows: np.ndarray) -> Columns:
        return columns_of(label_features.actor_counts(self.layout, labels, self.scheme.types, rows))

    def counts(self, labels: np.ndarray, rows: np.ndarray) -> Columns:
        given = self.layout, labels, self.scheme.types, rows
        return columns_of(label_features.mirror_flags(*given), label_features.triad_counts(*given))

    def extras(self, labels: np.ndarray, rows: np.ndarray) -> Columns:
        given = self.layout, labels, self.scheme.focus, rows
        roles = attributes.roles(self.layout, self.scheme.settings.spanners, rows)
        return columns_of(roles, label_features.tastes(*given), label_features.recent_labels(*given))

    def around(self, beliefs: np.ndarray, rows: np.ndarray) -> Columns:
        chances = np.ascontiguousarray(beliefs[:, self.scheme.focus])
        return columns_of(label_features.beliefs_around(self.layout, chances, rows))

    def factors(self, shares: np.ndarray, parts: Collection[str]) -> list[Factors]:
        layout, settings = self.layout, self.scheme.settings
        pairs = {factors.SUCCESSION: factors.successions(layout, settings.succession_seconds)}
        if "constraints" in parts:
            pairs[factors.MIRRORS] = factors.mirror_pairs(layout)
        if "SH" in parts:
            pairs["structural holes"] = factors.hole_pairs(layout, settings.spanners)
        found = [factors.interaction_factors(name, ties, shares) for name, ties in pairs.items() if len(ties)]
        triadic = "SB" in parts or ("SS" in parts and layout.network.directed)
        if triadic and len(shares) <= MOST_TRIAD_TYPES and layout.triangles.total:
            found.append(factors.triad_factors(layout, shares, parts))
        return found


class ReadyEvidence(Evidence):
    """A factor graph that its authors built. Its pairs count as correlation factors, and its triangles as theory."""

    def __init__(self, graph: ReadyGraph, scheme: Scheme) -> None:
        self.scheme, self._size, self._table = scheme, len(graph.variables), graph.attributes
        self._groups = list(_factor_groups(graph.factors))
        self._neighbours = dict(self._neighbour_matrices())

    def _neighbour_matrices(self) -> Iterator[tuple[str, sparse.csr_array]]:
        """One for each way in which a variable can stand to another."""
        shape = (self._size, self._size)
        for name, ordered, scopes in self._groups:
            ones = np.ones(len(scopes), np.float32)
            ways = {
                f"{name}, {i} to {j}": sparse.csr_array((ones, (scopes[:, i], scopes[:, j])), shape)
                for i, j in permutations(range(scopes.shape[1]), 2)
            }
            yield from ways.items() if ordered else [(name, sum(ways.values(), sparse.csr_array(shape)))]

    @cached_property
    def attributes(self) -> Columns:
        given = (
            (f"attributes: {name}", np.bincount(rows["variable"], rows["value"], self._size))
            for name, rows in self._table.groupby("name")
        )
        degrees = ((f"degrees: {name}", np.log1p(way.sum(axis=1))) for name, way in self._neighbours.items())
        return _stored(given, degrees)

    def _sums(self, reason: str, names: Collection[str], values: np.ndarray, rows: np.ndarray) -> Named:
        for way, matrix in self._neighbours.items():
            for name, sums in zip(names, np.log1p(matrix[rows] @ values).T, strict=True):
                yield f"{reason}: {name} by {way}", sums

    def counts(self, labels: np.ndarray, rows: np.ndarray) -> Columns:
        names = [*self.scheme.types, "(unlabelled)"]
        return columns_of(self._sums("known types", names, np.eye(len(names))[labels], rows))

    def around(self, beliefs: np.ndarray, rows: np.ndarray) -> Columns:
        return columns_of(self._sums("inferred types", self.scheme.types, beliefs, rows))

    def factors(self, shares: np.ndarray, parts: Collection[str]) -> list[Factors]:
        return [
            factors.interaction_factors(name, scopes, shares, ordered)
            for name, ordered, scopes in self._groups
            if scopes.shape[1] == 2 or "SB" in parts
        ]


def _factor_groups(table: pd.DataFrame) -> Iterator[tuple[str, bool, np.ndarray]]:
    """Each name's factors, without any that names a variable twice."""
    for (name, ordered), rows in table.groupby(["name", "ordered"]):
        scopes = rows[["first", "second", "third"]].to_numpy()
        for group in (scopes[scopes[:, 2] < 0, :2], scopes[scopes[:, 2] >= 0]):
            distinct = group[(np.diff(np.sort(group), axis=1) > 0).all(axis=1)]
            if len(distinct):
                yield f"{name} of {group.shape[1]}", ordered, distinct

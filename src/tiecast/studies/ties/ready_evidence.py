"""The evidence in a factor graph that its authors built."""

from collections.abc import Collection, Iterator
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.config.ties import TiesSettings
from tiecast.factorgraph.model import Factors
from tiecast.network.ready_graph import ReadyGraph
from tiecast.studies.ties.attributes import standardised
from tiecast.studies.ties.evidence import Evidence
from tiecast.studies.ties.factors import interaction_factors


class ReadyEvidence(Evidence):
    """Its pair factors count as correlation factors, and its triangles as theory factors."""

    def __init__(self, graph: ReadyGraph, settings: TiesSettings) -> None:
        super().__init__(graph.variables["label"], graph.positive, settings)
        codes, self.names = pd.factorize(graph.attributes["name"], sort=True)
        self.values = np.zeros((len(graph.variables), len(self.names)), np.float32)
        np.add.at(self.values, (graph.attributes["variable"], codes), graph.attributes["value"])
        self.groups = list(_factor_groups(graph.factors))
        self.neighbours = list(self._neighbour_matrices())
        self.degrees = standardised((np.log1p(way.sum(axis=1)) for way in self.neighbours), len(self.values))

    def _neighbour_matrices(self) -> Iterator[sparse.csr_array]:
        """One for each way in which a variable can stand to another."""
        shape = (len(self.values),) * 2
        for _, ordered, scopes in self.groups:
            ways = [
                sparse.csr_array((np.ones(len(scopes), np.float32), (scopes[:, i], scopes[:, j])), shape)
                for i, j in permutations(range(scopes.shape[1]), 2)
            ]
            yield from ways if ordered else [sum(ways[1:], ways[0])]

    def attributes(self, without: Collection[str] = ()) -> dict[str, np.ndarray]:
        return {"attributes": self.values, "degrees": self.degrees}

    def split(self, shared: pd.Index, owner: str) -> dict[str, np.ndarray]:
        """The attributes in two blocks: those that another graph has too, and this one's own."""
        common = self.names.isin(shared)
        own = np.hstack([self.values[:, ~common], self.degrees])
        return {"shared attributes": self.values[:, common], f"{owner} attributes": own}

    def correlations(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.empty((len(rows), 0), np.float32)

    def counts(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.around(np.eye(len(self.types) + 1, dtype=np.float32)[labels], rows)

    def around(self, beliefs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        sums = [np.log1p(way[rows] @ beliefs) for way in self.neighbours]
        return np.hstack([np.empty((len(rows), 0)), *sums], dtype=np.float32)

    def extras(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.correlations(labels, rows)

    def factors(self, shares: np.ndarray, parts: Collection[str], owner: str) -> list[Factors]:
        return [
            interaction_factors(name, scopes, shares, ordered)
            for name, ordered, scopes in self.groups
            if scopes.shape[1] == 2 or "SB" in parts
        ]


def _factor_groups(factors: pd.DataFrame) -> Iterator[tuple[str, bool, np.ndarray]]:
    """Each name's factors, without any that names a variable twice."""
    for (name, ordered), rows in factors.groupby(["name", "ordered"]):
        scopes = rows[["first", "second", "third"]].to_numpy()
        for group in (scopes[scopes[:, 2] < 0, :2], scopes[scopes[:, 2] >= 0]):
            distinct = group[(np.diff(np.sort(group), axis=1) > 0).all(axis=1)]
            if len(distinct):
                yield f"{name} of {group.shape[1]}", ordered, distinct

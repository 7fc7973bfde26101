"""What the methods can learn from, in one form for a network and for a ready-made factor graph."""

from abc import ABC, abstractmethod
from collections.abc import Collection

import numpy as np
import pandas as pd

from tiecast.config.ties import TiesSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.factorgraph.model import Factors
from tiecast.studies.ties import attributes, factors, label_features, tendencies
from tiecast.studies.ties.layout import Layout

THEORIES = ("SB", "SS", "SH", "OL")
MOST_TRIAD_TYPES = 5
L2 = 10.0


class Evidence(ABC):
    """Holds no label: the methods that need labels are given them, as type numbers with -1 for unknown.

    Attributes:
        types: the names of the types. Of two, `focus` is the second; more are ordered by frequency.
        focus: the type whose precision and recall are reported: the positive one, or else the rarest.
        oriented: whether `focus` is known to mean friend or superior.
    """

    def __init__(self, labels: pd.Series, positive: str | None, settings: TiesSettings) -> None:
        counts = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        self.types: list[str] = list(counts.index)
        self.oriented = positive in self.types
        if len(self.types) == 2 and self.types[0] == positive:
            self.types.reverse()
        self.focus = self.types.index(positive) if positive in self.types else len(self.types) - 1
        self.settings = settings

    def encode(self, labels: pd.Series) -> np.ndarray:
        codes, names = pd.factorize(labels)
        return np.append(pd.Index(self.types).get_indexer(names), -1).astype(np.int8)[codes]

    @abstractmethod
    def attributes(self, without: Collection[str] = ()) -> dict[str, np.ndarray]:
        """Standardised blocks (ties, features) that need no label."""

    @abstractmethod
    def correlations(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Features of the unlabelled `rows` that stand in for factors too many to list."""

    @abstractmethod
    def counts(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Counts of the known labels that factors join to the unlabelled `rows`."""

    @abstractmethod
    def extras(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Whatever else helps, beyond the paper's features."""

    @abstractmethod
    def around(self, beliefs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Sums of the (ties, types) probabilities `beliefs` over the ties next to each of `rows`."""

    @abstractmethod
    def factors(self, shares: np.ndarray, parts: Collection[str], owner: str) -> list[Factors]:
        """Correlation factors, and those of `parts`. Weights that do not transfer are named after `owner`."""


class NetworkEvidence(Evidence):
    def __init__(
        self, layout: Layout, labels: pd.Series, settings: TiesSettings, dimensions: DimensionStore
    ) -> None:
        super().__init__(labels, layout.network.positive, settings)
        self.layout, self._store = layout, dimensions
        self._blocks: dict[str, np.ndarray] = {}

    def attributes(self, without: Collection[str] = ()) -> dict[str, np.ndarray]:
        names = ("structure", "interactions", "profiles", "dimensions")
        return {name: self._block(name) for name in names if name not in without}

    def _block(self, name: str) -> np.ndarray:
        if name not in self._blocks:
            layout = self.layout
            columns = {
                "structure": lambda: attributes.structure(layout),
                "interactions": lambda: attributes.interactions(layout),
                "profiles": lambda: attributes.profiles(layout),
                "dimensions": lambda: attributes.overlap(layout, self._store.of(layout.network)),
                "roles": lambda: attributes.roles(layout, self.settings.spanners),
            }
            self._blocks[name] = attributes.standardised(columns[name](), len(layout))
        return self._blocks[name]

    def correlations(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return label_features.actor_counts(self.layout, labels, len(self.types), rows)

    def counts(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        given = self.layout, labels, len(self.types), rows
        return np.hstack([label_features.mirror_flags(*given), label_features.triad_counts(*given)])

    def extras(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        given = self.layout, labels, self.focus, rows
        recent = [tendencies.recent_labels(*given)] if self.layout.network.timed else []
        return np.hstack([self._block("roles")[rows], tendencies.leanings(*given), *recent])

    def around(self, beliefs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return tendencies.beliefs_around(self.layout, np.ascontiguousarray(beliefs[:, self.focus]), rows)

    def factors(self, shares: np.ndarray, parts: Collection[str], owner: str) -> list[Factors]:
        layout, settings = self.layout, self.settings
        pairs = {f"{owner} succession": factors.successions(layout, settings.succession_seconds)}
        if "constraints" in parts:
            pairs[f"{owner} mirror"] = factors.mirror_pairs(layout)
        if "SH" in parts:
            pairs["SH"] = factors.hole_pairs(layout, settings.spanners)
        found = [factors.interaction_factors(name, ties, shares) for name, ties in pairs.items() if len(ties)]
        triadic = "SB" in parts or ("SS" in parts and layout.network.directed)
        if triadic and len(shares) <= MOST_TRIAD_TYPES and layout.triangles.total:
            found.append(factors.triad_factors(layout, shares, parts))
        return found

"""What chance scores, for every study."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tiecast.models.base import Examples, Model
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset


@dataclass(frozen=True)
class Random(Model):
    """A uniform score for each row."""

    seed: int = 0

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        return replace(self, seed=seed)

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        return np.random.default_rng(self.seed).random(examples.shape)


@dataclass(frozen=True)
class Majority(Model):
    """Each label's share of the known labels, whoever is asked about: of the actors', or of the ties'."""

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        if isinstance(network, Network) and examples.actors.shape[1] == 1:
            labels, known = network.labels["label"], network.labels["node"].nunique()
        else:
            labels, known = network.known_types, len(network.known_types)
        shares = labels.value_counts().reindex(examples.labels, fill_value=0).to_numpy() / max(known, 1)
        return np.tile(shares, (len(examples), 1))

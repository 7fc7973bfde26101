"""The study's methods, by name."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tiecast.evaluation.contract import Examples
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.behavior.features import TieFeatures
from tiecast.studies.behavior.labels import LabelModel, known_labels
from tiecast.studies.behavior.relational import fit_majority, fit_relational_neighbour
from tiecast.studies.behavior.socio_dim import fit_socio_dim
from tiecast.studies.behavior.stacked import Stacked


@dataclass(frozen=True)
class BehaviorMethod:
    name: str
    features_of: Callable[[Network], TieFeatures]

    def fit(self, visible: Network, known: Examples | None, seed: int) -> LabelModel:
        labels, rng = known_labels(visible), np.random.default_rng(seed)
        match self.name:
            case "Majority":
                scorer = fit_majority(labels)
            case "wvRN":
                scorer = fit_relational_neighbour(visible.skeleton, labels)
            case "Stacked":
                scorer = Stacked(visible.skeleton, self.features_of(visible).views, labels, rng)
            case _:
                features = self.features_of(visible)
                # All of these tune on the same inner split, so their differences are the dimensions' own.
                rng = derive_rng(features.store.seed, "tuning")
                dimensions = features.dimensions(self.name.removesuffix(" logistic"))
                classifier = "logistic" if self.name.endswith(" logistic") else "svm"
                scorer = fit_socio_dim(dimensions, labels, classifier, rng)
        return LabelModel(labels, scorer)

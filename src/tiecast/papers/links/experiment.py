"""The tests and analyses around the links study."""

from collections.abc import Iterator, Mapping

import numpy as np

from tiecast.evaluation.experiment import Experiment
from tiecast.features.candidates import Candidates
from tiecast.models.base import Model
from tiecast.models.metrics import Metrics, Weights
from tiecast.models.pair_model import PairModel
from tiecast.network.network import Network
from tiecast.papers.links import details
from tiecast.papers.links.methods import link_methods
from tiecast.papers.links.observations import Observation, link_observations, link_tests
from tiecast.papers.links.protocol import is_balanced, paper_metrics, paper_splits
from tiecast.studies.base import SELECTED, Split, Tables
from tiecast.studies.links.study import BLEND, LinksStudy

MAIN_METHODS = ("Rotation Forest", BLEND)
CURVE_METHODS = (
    *MAIN_METHODS,
    "Rotation Forest structural",
    "Rotation Forest topical",
    "Resource allocation",
)


class LinksExperiment(Experiment[Network, LinksStudy]):
    def splits(self, dataset: Network, seed: int) -> Iterator[Split[Network]]:
        yield from paper_splits(self.study.prepared(dataset), self.study.settings, seed)
        yield from self.study.splits(dataset, seed)

    def methods(self, dataset: Network) -> Mapping[str, Model]:
        return link_methods(self.study, dataset)

    def runs(self, method: str, split: Split[Network]) -> bool:
        if split.protocol == "strict":
            return True
        return method != SELECTED if is_balanced(split) else method in MAIN_METHODS

    def measure(self, split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
        measure = paper_metrics if split.protocol == "paper" else self.study.measure
        return measure(split, scores, weights)

    def details(self, split: Split[Network], method: str, model: Model, scores: np.ndarray) -> Tables:
        seed = self.study.dimensions.seed
        tables = {"curves": details.curves(split, scores, seed)} if method in CURVE_METHODS else {}
        if method == BLEND and split.protocol == "strict" and isinstance(model, PairModel):
            tables["importance"] = details.importance(split, model, seed)
        return tables

    def observations(self, seed: int) -> Mapping[str, Observation]:
        return link_observations(self.study.settings, seed)

    def samples(self, dataset: Network) -> list[str]:
        settings = self.study.settings
        if (
            Candidates(self.study.prepared(dataset), settings.candidate_pairs).bounds.sum()
            <= settings.test_pairs
        ):
            return []
        return [
            f"A test ranks up to about {settings.test_pairs:,} candidates, of sources drawn at known rates and "
            f"weighted to stand for all. Beyond {settings.candidate_pairs:,} candidates, each actor keeps its most "
            "promising, and the links that this loses count as missed."
        ]

    def summarise(self, dataset: Network, tables: Tables) -> Tables:
        return details.averaged(tables) | link_tests(tables)


EXPERIMENT = LinksExperiment

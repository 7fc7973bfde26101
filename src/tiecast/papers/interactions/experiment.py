"""The interactions study beside its simple rules and, on request, on the public benchmark."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from tiecast.evaluation.experiment import Experiment
from tiecast.models.base import Model
from tiecast.models.baselines import Random
from tiecast.network.network import Network
from tiecast.papers.interactions.benchmark import benchmark
from tiecast.studies.interactions.candidates import sampled_sources
from tiecast.studies.interactions.models import DecayedCount, EdgeBank, LastContact
from tiecast.studies.interactions.periods import just_after
from tiecast.studies.interactions.study import InteractionsStudy

RULES = {"EdgeBank": EdgeBank(), "Decayed count": DecayedCount(), "Last contact": LastContact()}


@dataclass(frozen=True, eq=False)
class InteractionsExperiment(Experiment[Network, InteractionsStudy]):
    def methods(self, dataset: Network) -> Mapping[str, Model]:
        rules = {name: rule for name, rule in RULES.items() if name in self.study.settings.methods}
        return {**self.study.candidates(dataset), **rules, self.study.baseline: Random()}

    def observations(self, seed: int) -> Mapping[str, Callable[[Network], pd.DataFrame]]:
        settings = self.study.settings
        return {"benchmark": partial(benchmark, settings=settings, seed=seed)} if settings.benchmark else {}

    def samples(self, dataset: Network) -> list[str]:
        network, most = self.study.prepared(dataset), self.study.settings.test_pairs
        if (sampled_sources(network, just_after(network.now), most, seed=0)[1] == 1).all():
            return []
        return [
            f"Each test ranks the candidates of a weighted sample of sources, about {most:,} pairs "
            "(interactions.test_pairs). The predictions cover every source."
        ]


EXPERIMENT = InteractionsExperiment

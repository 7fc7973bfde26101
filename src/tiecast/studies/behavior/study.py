"""The behavior study: predict the labels of unlabelled actors from the ties and the known labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.config.behavior import BehaviorSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import (
    SELECTED,
    Method,
    Model,
    Observation,
    Split,
    Study,
    Tables,
    labelled_setting,
)
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.behavior import sparsity
from tiecast.studies.behavior.features import TieFeatures
from tiecast.studies.behavior.label_next import label_next, labelling_curves
from tiecast.studies.behavior.labels import known_labels
from tiecast.studies.behavior.methods import BehaviorMethod
from tiecast.studies.behavior.predictions import predict_labels
from tiecast.studies.behavior.published import curve_tables
from tiecast.studies.behavior.splits import measure, random_split
from tiecast.studies.behavior.sweep import dimension_sweep

FEWEST_LABELLED = 10
FEWEST_TO_VALIDATE = 20
FEWEST_TO_CHOOSE = 200
REPEATS = 5
LARGE_NETWORK_LINKS = 500_000
CANDIDATES = ("Stacked", "wvRN", "EdgeCluster")


class BehaviorStudy(Study):
    name = "behavior"
    headline = "micro_f1"
    baseline = "Majority"
    settings: BehaviorSettings
    _features: TieFeatures | None = None

    def blocker(self, dataset: Dataset) -> str | None:
        if not isinstance(dataset, Network):
            return "A ready-made factor graph has no actors to label."
        labels = dataset.labels
        n_labelled, n_labels = labels["node"].nunique(), labels["label"].nunique()
        if not n_labelled:
            return "No actor has a label. Give a file of node, label rows with --labels."
        if n_labelled < FEWEST_LABELLED:
            return f"At least {FEWEST_LABELLED} actors need a label, but {n_labelled} have one."
        if len(labels) == n_labelled * n_labels:
            return (
                "Every labelled actor has the same labels, so there is nothing to tell apart. "
                'Also list actors known not to have them, under a label such as "other".'
            )
        if len(labels) == n_labels:
            return (
                "No two actors share a label, so none can be learned. Labels should name groups, not actors."
            )
        if n_labels > self.settings.max_labels:
            return (
                f"There are {n_labels:,} different labels, and the limit is {self.settings.max_labels:,}. "
                "Leave out the rare ones. A config file or a Python call can also raise max_labels."
            )
        return None if len(dataset.links) else "No two actors are tied."

    def splits(self, dataset: Network, seed: int) -> Iterator[Split]:
        """Both protocols share each split, and so each fit: they differ only in how labels are chosen."""
        repeats = self.settings.repeats or (1 if _is_large(dataset) else REPEATS)
        for share in sorted(set(self.settings.shares)):
            for repeat in range(repeats):
                split = random_split(dataset, share, derive_rng(seed, self.name, share, repeat))
                for protocol in ("paper", "strict"):
                    yield replace(split, protocol=protocol, repeat=repeat, bootstrap=repeats == 1)

    def methods(self, dataset: Network) -> Mapping[str, Method]:
        names = [*self.settings.methods, *self.candidates(dataset), self.baseline]
        return {name: BehaviorMethod(name, self._features_of) for name in names}

    def runs(self, method: str, split: Split) -> bool:
        main = set(self.settings.main_shares or ()) & set(self.settings.shares)
        is_extra = method == SELECTED or method.endswith((" updated", " logistic"))
        if is_extra and main and split.setting not in map(labelled_setting, main):
            return False
        return super().runs(method, split)

    def measure(self, split: Split, scores: np.ndarray) -> dict[str, float]:
        return measure(split, scores)

    def exclusive(self, visible: Network) -> bool:
        return known_labels(visible).exclusive

    def candidates(self, dataset: Network) -> Sequence[str]:
        """A few dozen validation cases would pick by luck, so then the safest method stands alone."""
        listed = [name for name in CANDIDATES if name in self.settings.methods] or ["Stacked"]
        return listed if len(known_labels(dataset).actors) >= FEWEST_TO_CHOOSE else listed[:1]

    def validation(self, visible: Network, seed: int) -> Split:
        if len(known_labels(visible).actors) < FEWEST_TO_VALIDATE:
            raise NotApplicable(f"Validation needs at least {FEWEST_TO_VALIDATE} labelled actors.")
        return random_split(visible, 0.75, np.random.default_rng(seed))

    def predict(self, dataset: Network, model: Model, seed: int) -> Tables:
        spectrum = self._features_of(dataset).spectrum
        return {
            "predictions": predict_labels(dataset, model, self.context.top),
            "label_next": label_next(dataset, spectrum, self.settings.label_next, seed),
        }

    def describe(self, split: Split) -> pd.DataFrame:
        actors, labels = split.queries.actors, split.queries.labels
        nodes = split.visible.ids.take(np.repeat(actors, len(labels)))
        return pd.DataFrame(
            {"node": nodes, "label": labels.take(np.tile(np.arange(len(labels)), len(actors)))}
        )

    def observations(self, seed: int) -> Mapping[str, Observation]:
        features = self._features_of
        chosen: dict[str, Observation] = {"sparsity": lambda network: sparsity.sparsity(features(network))}
        if self.settings.label_next_repeats:
            chosen["labelling_curves"] = lambda network: self._labelling_curves(network, seed)
        if self.settings.sweep:
            chosen["dimension_sweep"] = lambda network: dimension_sweep(network, features(network), seed)
        if self.settings.talk_tables:
            chosen["extraction_times"] = lambda network: sparsity.extraction_times(features(network))
            chosen["density_bounds"] = lambda network: sparsity.density_bounds(features(network))
            chosen["degree_distribution"] = lambda network: sparsity.degree_distribution(features(network))
            chosen["example_partition"] = lambda _: sparsity.example_partition(seed)
        return chosen

    def samples(self, dataset: Network) -> list[str]:
        known = known_labels(dataset)
        if len(known.actors) <= known.most_trained:
            return []
        return [
            f"Classifiers train on a uniform sample of {known.most_trained:,} of the {len(known.actors):,} "
            "labelled actors, and are tested on no more. Neighbours' votes use every label."
        ]

    def summarise(self, dataset: Network, tables: Tables) -> Tables:
        return curve_tables(tables["metrics"], self.settings)

    def _labelling_curves(self, network: Network, seed: int) -> pd.DataFrame:
        method, repeats = BehaviorMethod("Stacked", self._features_of), self.settings.label_next_repeats
        return labelling_curves(network, self._features_of(network).spectrum, method, repeats, seed)

    def _features_of(self, network: Network) -> TieFeatures:
        if self._features is None or self._features.graph is not network.skeleton:
            self._features = TieFeatures(network, self.settings, self.context.dimensions)
        return self._features


def _is_large(network: Network) -> bool:
    return len(network.links) > LARGE_NETWORK_LINKS


STUDY = BehaviorStudy

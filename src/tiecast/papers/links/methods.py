"""What the links study's model is compared with: its own parts, the talk's Rotation Forest, and simple rules."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit

from tiecast.features.pairs import STANDARD_GROUPS, PairFeatures
from tiecast.graph.pair_features import FARTHEST, structure_of
from tiecast.models.base import Examples, Model
from tiecast.models.baselines import Random
from tiecast.models.blend import matrix_of
from tiecast.models.linear import Compression, Regression, log_odds
from tiecast.models.pair_model import RecentActivity, TrainingSet, regression_for, seen
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks
from tiecast.studies.links.model import training_samples
from tiecast.studies.links.study import BLEND, LinksStudy

MOST_FOREST_ROWS = 30_000
LOGARITHMIC = Compression((2.0,))
FORESTS = {
    "Rotation Forest": ("neighbourhood", "paths", "dimensions", "profile"),
    "Rotation Forest structural": ("neighbourhood", "paths", "dimensions"),
    "Rotation Forest topical": ("profile",),
    "Rotation Forest without dimensions": ("neighbourhood", "paths", "profile"),
}
TREES = {
    "Boosted trees": (*STANDARD_GROUPS, "dimensions"),
    "Boosted trees without activity": (
        "neighbourhood",
        "dimensions",
        "profile",
        "similarity",
        "relations",
        "walks",
    ),
    "Boosted trees without dimensions": STANDARD_GROUPS,
}


@dataclass(frozen=True, eq=False)
class PairForest(Model):
    """Rotation Forest on logarithmic scales. It takes no weights, so rows are kept in proportion to theirs."""

    divisible = True

    inputs: PairFeatures
    n_trees: int
    intervals: int
    names: tuple[str, ...] = ()
    compression: Compression = LOGARITHMIC
    forest: Any = None
    shift: float = 0.0

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        from tiecast.models.rotation_forest import RotationForest

        if known is None:
            data = TrainingSet.of(
                training_samples(seen(network), self.intervals, self.inputs.dimensions.seed), self.inputs
            )
            chances = data.weights * min(1, MOST_FOREST_ROWS / data.weights.sum())
            kept = np.random.default_rng(seed).random(len(chances)) < chances
            kept[[data.truth.argmax(), data.truth.argmin()]] = True
        else:
            data, kept = TrainingSet.of([(seen(network), known)], self.inputs), np.ones(len(known), bool)
        compression = self.compression.fit(data.rows[kept])
        forest = RotationForest(self.n_trees, random_state=seed).fit(
            compression(data.rows[kept]), data.truth[kept]
        )
        shift = data.shift if known is None else 0.0
        return replace(
            self, inputs=data.inputs, names=data.names, compression=compression, forest=forest, shift=shift
        )

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        columns = self.inputs.of(seen(network), examples)
        rows = (
            self.compression(matrix_of(columns, self.names, block)) for block in blocks(len(examples), 30_000)
        )
        return expit(
            log_odds(np.concatenate([self.forest.predict_proba(part)[:, 1] for part in rows])) + self.shift
        )


@dataclass(frozen=True)
class PairIndex(Model):
    """One structural feature as the score. A distance counts backwards."""

    divisible = True

    feature: str

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        view = seen(network)
        if view.two_mode:
            return structure_of(view).features(examples.pairs, [self.feature])[self.feature]
        columns = PairFeatures(
            ("paths" if self.feature in ("distance", "local_path") else "neighbourhood",)
        ).of(view, examples)
        if self.feature == "distance":
            return FARTHEST - columns.get("directed_distance", columns["distance"])
        return columns[self.feature]


@dataclass(frozen=True, eq=False)
class Rule(Model):
    """A simple rule. Given examples, its score is mapped to a probability, so that it has a threshold."""

    divisible = True

    rule: Model
    mapping: Regression | None = None

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        if known is None:
            return self
        regression = regression_for(int(known.answers.sum()))
        return replace(self, mapping=regression.fit(self.rule.score(network, known)[:, None], known.answers))

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        scores = self.rule.score(network, examples)
        return scores if self.mapping is None else expit(self.mapping.margins(scores[:, None]))


RULES: dict[str, Model] = {
    "Common neighbours": PairIndex("common_neighbors"),
    "Jaccard": PairIndex("jaccard"),
    "Adamic-Adar": PairIndex("adamic_adar"),
    "Resource allocation": PairIndex("resource_allocation"),
    "Preferential attachment": PairIndex("preferential_attachment"),
    "Local path": PairIndex("local_path"),
    "Distance": PairIndex("distance"),
    "Reverse link": PairIndex("reverse_link"),
    "Recent activity": RecentActivity(),
}
TWO_MODE_RULES = ("Preferential attachment", "Local path", "Recent activity")
"""A source and a target have no common neighbour, so `Local path` counts the paths of three steps alone."""


def link_methods(study: LinksStudy, network: Network) -> dict[str, Model]:
    settings, blend = study.settings, study.blend

    def inputs(groups: tuple[str, ...]) -> PairFeatures:
        return replace(blend.inputs, groups=groups)

    every: dict[str, Model] = {
        BLEND: blend,
        **{name: replace(blend, inputs=inputs(groups), regression=False) for name, groups in TREES.items()},
        "Logistic regression": replace(blend, trees=False),
        **{
            name: PairForest(inputs(groups), settings.forest_trees, blend.intervals)
            for name, groups in FORESTS.items()
        },
        **{name: Rule(rule) for name, rule in RULES.items()},
        "Random": Random(),
    }
    wanted = {BLEND, "Logistic regression", *settings.methods, "Random"}
    if network.two_mode:
        wanted = (wanted | {"Local path"}) - {*FORESTS, *RULES.keys() - TWO_MODE_RULES}
    possible = {"Reverse link": network.directed, "Recent activity": network.timed}
    return {name: method for name, method in every.items() if name in wanted and possible.get(name, True)}

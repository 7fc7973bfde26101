"""The methods of the links study: learners over groups of features, and single heuristics."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tiecast.config.links import LinksSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.evaluation.contract import Examples, Method, Model
from tiecast.graph.pair_features import FARTHEST
from tiecast.network.network import Network
from tiecast.studies.links.classifiers import Fit, Predict, fit_forest, fit_logistic, fit_trees
from tiecast.studies.links.features import QUICK_GROUPS, Columns, PairTable
from tiecast.studies.links.learner import Learner


@dataclass(frozen=True, eq=False)
class Heuristic:
    """One number per pair. Given examples, it is mapped to a probability, so that it has a threshold."""

    group: str
    formula: Callable[[Columns], np.ndarray]

    def fit(self, visible: Network, known: Examples | None, seed: int) -> Model:
        if known is None:
            return self
        return Thresholded(self, fit_logistic(self.score(known.queries)[:, None], known.truth, None, seed))

    def score(self, queries: PairTable) -> np.ndarray:
        return self.formula(queries.columns([self.group]))


@dataclass(frozen=True, eq=False)
class Thresholded:
    heuristic: Heuristic
    predict: Predict

    def score(self, queries: PairTable) -> np.ndarray:
        return self.predict(self.heuristic.score(queries)[:, None])


@dataclass(frozen=True)
class Chance:
    seed: int = 0

    def fit(self, visible: Network, known: Examples | None, seed: int) -> "Chance":
        return Chance(seed)

    def score(self, queries: PairTable) -> np.ndarray:
        return np.random.default_rng(self.seed).random(len(queries.pairs))


def _column(name: str, group: str = "neighbourhood") -> Heuristic:
    return Heuristic(group, lambda columns: columns[name])


HEURISTICS = {
    "Common neighbours": _column("common_neighbors"),
    "Jaccard": _column("jaccard"),
    "Adamic-Adar": _column("adamic_adar"),
    "Resource allocation": _column("resource_allocation"),
    "Preferential attachment": _column("preferential_attachment"),
    "Local path": _column("local_path", "paths"),
    "Distance": Heuristic("paths", lambda c: FARTHEST - c.get("directed_distance", c["distance"])),
    "Reverse link": _column("reverse_link"),
    "Recent activity": Heuristic("activity", lambda c: c["source_recent_links"] * c["target_recent_links"]),
}
BLEND = "Boosted trees + regression"
CANDIDATES = (BLEND, "Logistic regression")


def link_methods(network: Network, settings: LinksSettings, store: DimensionStore) -> dict[str, Method]:
    def learner(classifier: Fit, *groups: str) -> Learner:
        return Learner([classifier], groups, settings, store)

    forest = fit_forest(settings.forest_trees)
    every: dict[str, Method] = {
        # Trees find interactions, and a regression multiplies rates.
        BLEND: Learner([fit_trees, fit_logistic], QUICK_GROUPS, settings, store),
        "Boosted trees": learner(fit_trees, *QUICK_GROUPS),
        "Boosted trees without activity": learner(fit_trees, "neighbourhood", "dimensions", "profile"),
        "Boosted trees without dimensions": learner(
            fit_trees, "neighbourhood", "alignment", "profile", "activity"
        ),
        "Logistic regression": learner(fit_logistic, *QUICK_GROUPS),
        "Rotation Forest": learner(forest, "neighbourhood", "paths", "dimensions", "profile"),
        "Rotation Forest structural": learner(forest, "neighbourhood", "paths", "dimensions"),
        "Rotation Forest topical": learner(forest, "profile"),
        "Rotation Forest without dimensions": learner(forest, "neighbourhood", "paths", "profile"),
        **HEURISTICS,
        "Random": Chance(),
    }
    possible = {"Reverse link": network.directed, "Recent activity": network.timed}
    wanted = {*CANDIDATES, *settings.methods, "Random"}
    return {name: method for name, method in every.items() if name in wanted and possible.get(name, True)}

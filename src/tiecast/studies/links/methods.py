"""The methods of the links study: learners over groups of features, and single heuristics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from tiecast.config.links import LinksSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Examples, Method, Model
from tiecast.network.network import Network
from tiecast.studies.links.classifiers import Fit, Predict, fit_blend, fit_forest, fit_logistic, fit_trees
from tiecast.studies.links.features import FARTHEST, Columns, PairTable, stacked
from tiecast.studies.links.sampling import Lesson, lesson_of
from tiecast.studies.links.steps import past_steps, prepared

BLOCK = 30_000
NON_LINK_MASS = 10
"""Non-links are weighted to at most this many times the links, and the odds are corrected afterwards."""


@dataclass(frozen=True, eq=False)
class FittedLearner:
    groups: Sequence[str]
    names: Sequence[str]
    predict: Predict
    log_odds_shift: float

    def score(self, queries: PairTable) -> np.ndarray:
        columns, count = queries.columns(self.groups), len(queries.pairs)
        scores = np.empty(count)
        for start in range(0, count, BLOCK):
            stop = min(start + BLOCK, count)
            scores[start:stop] = self.predict(stacked(columns, self.names, start, stop))
        return expit(logit(scores) + self.log_odds_shift)


@dataclass(frozen=True, eq=False)
class Learner:
    """Learns from the examples that it is handed or, given none, from the visible network's own past."""

    classifier: Fit
    groups: Sequence[str]
    settings: LinksSettings
    store: DimensionStore

    def fit(self, visible: Network, known: Examples | None, seed: int) -> FittedLearner:
        if known:
            lessons = [Lesson(known.queries, known.truth, np.ones(len(known.truth)))]
        else:
            steps = past_steps(prepared(visible), self.settings.training_intervals)
            lessons = [lesson_of(step, self.settings, self.store) for step in steps]
        truth = np.concatenate([lesson.truth for lesson in lessons])
        if truth.all() or not truth.any():
            raise NotApplicable("Learning needs both pairs that linked and pairs that did not.")
        parts = [lesson.table.columns(self.groups) for lesson in lessons]
        if not (names := list(parts[0])):
            raise NotApplicable(
                "Profile features need dated items or attributes of actors (--items, --nodes)."
            )
        rows = np.concatenate(
            [stacked(part, names, 0, len(lesson.truth)) for part, lesson in zip(parts, lessons, strict=True)]
        )
        weights = np.concatenate([lesson.weights for lesson in lessons])
        weights /= weights[truth].mean()
        thinning = 1.0 if known else min(1.0, NON_LINK_MASS * truth.sum() / weights[~truth].sum())
        weights[~truth] *= thinning
        predict = self.classifier(rows, truth, None if known else weights, seed)
        return FittedLearner(self.groups, names, predict, float(np.log(thinning)))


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
        return Learner(classifier, groups, settings, store)

    forest = fit_forest(settings.forest_trees)
    every: dict[str, Method] = {
        BLEND: learner(fit_blend, "neighbourhood", "dimensions", "profile", "activity"),
        "Boosted trees": learner(fit_trees, "neighbourhood", "dimensions", "profile", "activity"),
        "Boosted trees without activity": learner(fit_trees, "neighbourhood", "dimensions", "profile"),
        "Boosted trees without dimensions": learner(fit_trees, "neighbourhood", "profile", "activity"),
        "Logistic regression": learner(fit_logistic, "neighbourhood", "dimensions", "profile", "activity"),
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

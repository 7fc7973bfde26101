"""Learn who links next from groups of features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from tiecast.config.links import LinksSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Examples
from tiecast.features.activity import clear_faded
from tiecast.models.calibration import shift_to_total
from tiecast.models.linear import log_odds
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.links.classifiers import NEGLIGIBLE, Fit, Predict
from tiecast.studies.links.features import QUICK_GROUPS, PairTable, stacked
from tiecast.studies.links.sampling import Lesson, lesson_of, present_of
from tiecast.studies.links.steps import past_steps, prepared

Groups = tuple[str, ...]

BLOCK = 30_000
NON_LINK_MASS = 10
"""Non-links are weighted to at most this many times the links, and the odds are corrected afterwards."""


@dataclass(frozen=True, eq=False)
class FittedLearner:
    groups: Groups
    names: Sequence[str]
    predict: Predict
    log_odds_shift: float

    def score(self, queries: PairTable) -> np.ndarray:
        columns, count = queries.columns(self.groups), len(queries.pairs)
        scores = np.empty(count)
        for block in blocks(count, BLOCK):
            scores[block] = self.predict(stacked(columns, self.names, block.start, block.stop))
        return expit(logit(scores) + self.log_odds_shift)


def _train(lessons: list[Lesson], classifier: Fit, groups: Groups, seed: int, sampled: bool) -> FittedLearner:
    truth = np.concatenate([lesson.truth for lesson in lessons])
    if truth.all() or not truth.any():
        raise NotApplicable("Learning needs both pairs that linked and pairs that did not.")
    parts = [lesson.table.columns(groups) for lesson in lessons]
    if not (names := list(parts[0])):
        raise NotApplicable("Profile features need dated items or attributes of actors (--items, --nodes).")
    rows = np.concatenate(
        [stacked(part, names, 0, len(lesson.truth)) for part, lesson in zip(parts, lessons, strict=True)]
    )
    clear_faded(rows, names, NEGLIGIBLE)
    if not sampled:
        return FittedLearner(groups, names, classifier(rows, truth, None, seed), 0.0)
    weights = np.concatenate([lesson.weights for lesson in lessons])
    weights /= weights[truth].mean()
    thinning = min(1.0, NON_LINK_MASS * truth.sum() / weights[~truth].sum())
    weights[~truth] *= thinning
    return FittedLearner(groups, names, classifier(rows, truth, weights, seed), float(np.log(thinning)))


@per_object
def _train_on_past(
    visible: Network, classifier: Fit, groups: Groups, settings: LinksSettings, store: DimensionStore
) -> FittedLearner:
    """One fit serves the classifier alone and in a blend, and one test's model is the next one's validation."""
    lessons = [lesson_of(step, settings, store) for step in past_steps(visible, settings.training_intervals)]
    return _train(lessons, classifier, groups, derive_seed(store.seed, "links", len(visible.events)), True)


def _blend(parts: list[FittedLearner]) -> FittedLearner:
    def predict(rows: np.ndarray) -> np.ndarray:
        return expit(np.mean([log_odds(part.predict(rows)) for part in parts], axis=0))

    return replace(parts[0], predict=predict) if len(parts) > 1 else parts[0]


@dataclass(frozen=True, eq=False)
class Learner:
    """Learns from the examples that it is handed or, given none, from the visible network's own past.

    The log odds of several `classifiers` are averaged.
    """

    classifiers: Sequence[Fit]
    groups: Groups
    settings: LinksSettings
    store: DimensionStore

    def fit(self, visible: Network, known: Examples | None, seed: int) -> FittedLearner:
        if known:
            lessons = [Lesson(known.queries, known.truth, np.ones(len(known.truth)))]
            return _blend([_train(lessons, fit, self.groups, seed, False) for fit in self.classifiers])
        visible, shared = prepared(visible), (self.settings, self.store)
        model = _blend([_train_on_past(visible, fit, self.groups, *shared) for fit in self.classifiers])
        steps = past_steps(visible, self.settings.training_intervals)
        if not steps[0].number or not set(self.groups) <= set(QUICK_GROUPS):
            return model
        totals = [lesson_of(step, *shared).total_links for step in steps]
        return self._paced(model, visible, np.average(totals, weights=0.5 ** np.arange(len(totals))))

    def _paced(self, model: FittedLearner, visible: Network, links: float) -> FittedLearner:
        """Shift the odds to expect as many links as the latest intervals had, which keeps the order of the scores.

        The features say well who links next, but their sum swings far more than the number of links does.
        """
        columns, weights = present_of(visible, self.settings, self.store)
        if weights.sum() < 2 * links:
            return model
        logits = log_odds(model.predict(stacked(columns, model.names, 0, len(weights))))
        return replace(model, log_odds_shift=shift_to_total(logits, weights, links))

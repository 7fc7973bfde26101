"""Learn who links next from groups of features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from tiecast.config.links import LinksSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.calibration import shift_to_total
from tiecast.evaluation.contract import Examples
from tiecast.learners.linear import log_odds
from tiecast.network.network import Network
from tiecast.runtime.blocks import blocks
from tiecast.structure.activity import clear_faded
from tiecast.studies.links.classifiers import NEGLIGIBLE, Fit, Predict
from tiecast.studies.links.features import QUICK_GROUPS, PairTable, stacked
from tiecast.studies.links.sampling import Lesson, lesson_of, present_of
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
        for block in blocks(count, BLOCK):
            scores[block] = self.predict(stacked(columns, self.names, block.start, block.stop))
        return expit(logit(scores) + self.log_odds_shift)


@dataclass(frozen=True, eq=False)
class Learner:
    """Learns from the examples that it is handed or, given none, from the visible network's own past."""

    classifier: Fit
    groups: Sequence[str]
    settings: LinksSettings
    store: DimensionStore

    def fit(self, visible: Network, known: Examples | None, seed: int) -> FittedLearner:
        visible, steps = prepared(visible), []
        if known:
            lessons = [Lesson(known.queries, known.truth, np.ones(len(known.truth)))]
        else:
            steps = past_steps(visible, self.settings.training_intervals)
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
        clear_faded(rows, names, NEGLIGIBLE)
        weights = np.concatenate([lesson.weights for lesson in lessons])
        weights /= weights[truth].mean()
        thinning = 1.0 if known else min(1.0, NON_LINK_MASS * truth.sum() / weights[~truth].sum())
        weights[~truth] *= thinning
        predict = self.classifier(rows, truth, None if known else weights, seed)
        model = FittedLearner(self.groups, names, predict, float(np.log(thinning)))
        if steps and steps[0].number and set(self.groups) <= set(QUICK_GROUPS):
            totals = [lesson.total_links for lesson in lessons]
            return self._paced(model, visible, np.average(totals, weights=0.5 ** np.arange(len(totals))))
        return model

    def _paced(self, model: FittedLearner, visible: Network, links: float) -> FittedLearner:
        """Shift the odds to expect as many links as the latest intervals had, which keeps the order of the scores.

        The features say well who links next, but their sum swings far more than the number of links does.
        """
        columns, weights = present_of(visible, self.settings, self.store)
        if weights.sum() < 2 * links:
            return model
        logits = log_odds(model.predict(stacked(columns, model.names, 0, len(weights))))
        return replace(model, log_odds_shift=shift_to_total(logits, weights, links))

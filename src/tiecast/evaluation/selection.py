"""Choose a model on validation data, and calibrate it there."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Model, Study
from tiecast.models.calibration import Calibration, fit_calibration
from tiecast.runtime.randomness import derive_seed


@dataclass(frozen=True)
class Choice:
    """The winning method, its calibration, and each candidate's headline score on the validation data."""

    method: str
    calibration: Calibration
    validation: dict[str, float]


@dataclass(frozen=True, eq=False)
class CalibratedModel:
    uncalibrated: Model
    choice: Choice

    def score(self, queries: Any) -> np.ndarray:
        return self.choice.calibration.apply(np.asarray(self.uncalibrated.score(queries)))


def choose(study: Study, visible: Any, seed: int) -> Choice:
    """The best candidate on a test made inside `visible`; the first, uncalibrated, if there can be none."""
    candidates, methods = study.candidates(visible), study.methods(visible)
    exclusive = study.exclusive(visible)
    unvalidated = Choice(candidates[0], Calibration(exclusive=exclusive), {})
    try:
        split = study.validation(visible, derive_seed(seed, "validation"))
    except NotApplicable:
        return unvalidated
    scores, merits = {}, {}
    for name in candidates:
        try:
            model = methods[name].fit(split.visible, split.known, derive_seed(seed, "validation", name))
        except NotApplicable:
            continue
        scores[name] = np.asarray(model.score(split.queries))
        if (merit := study.measure(split, scores[name]).get(study.headline)) is not None:
            merits[name] = merit
    if not merits:
        return unvalidated
    best = max(merits, key=merits.__getitem__)
    return Choice(best, fit_calibration(scores[best], split, exclusive), merits)


def fit_selected(study: Study, dataset: Any, seed: int) -> CalibratedModel:
    """The model behind the predictions: chosen on validation data, then refitted on everything."""
    choice = choose(study, dataset, derive_seed(seed, study.name, "choose"))
    model = study.methods(dataset)[choice.method].fit(dataset, None, derive_seed(seed, study.name, "refit"))
    return CalibratedModel(model, choice)

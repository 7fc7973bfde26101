"""Choose a model on validation data, and calibrate it there."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tiecast.errors import InputError, NotApplicable
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.calibration import Calibration, fit_calibration
from tiecast.models.metrics import Weights
from tiecast.models.own import OwnMethod
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.plain_data import PlainData
from tiecast.runtime.progress import step
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import SELECTED, Study


@dataclass(frozen=True)
class Choice(PlainData):
    """The winning method, its calibration, and each candidate's `metric` on the validation data."""

    method: str
    calibration: Calibration
    metric: str
    validation: Mapping[str, float] = field(default_factory=dict)

    def table(self) -> pd.DataFrame:
        if not self.validation:
            return pd.DataFrame({"method": [self.method], "chosen": [True]})
        rows = [(name, self.metric, merit, name == self.method) for name, merit in self.validation.items()]
        return pd.DataFrame(rows, columns=["method", "metric", "validation", "chosen"])


@dataclass(frozen=True, eq=False)
class Selected(Model):
    """The chosen method, fitted on everything, with calibrated probabilities."""

    model: Model
    choice: Choice

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        return self.choice.calibration.apply(np.asarray(self.model.score(network, examples)))

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        return self.model.features(network, examples)

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        return self.choice.calibration.explain(self.model.explain(network, examples))


def with_own(methods: Mapping[str, Model], study: Study) -> dict[str, Model]:
    """`methods`, then the user's own."""
    named = dict(methods)
    for own in study.own:
        if own.name in (*named, SELECTED):
            raise InputError(f"Two methods are called {own.name}. Give yours another `name`.")
        named[own.name] = own
    return named


def choose(study: Study, dataset: Dataset, seed: int) -> Choice:
    """The best candidate on a test made inside `dataset`; the first, uncalibrated, if there can be none."""
    candidates = with_own(study.candidates(dataset), study)
    exclusive, metric = study.exclusive(dataset), study.headline(dataset)
    unvalidated = Choice(next(iter(candidates)), Calibration(exclusive=exclusive), metric)
    try:
        split = study.validation(dataset, derive_seed(seed, "validation"))
    except NotApplicable:
        return unvalidated
    scores, merits = {}, {}
    for name, method in candidates.items():
        try:
            with step(f"Validating {name}"):
                model = method.fit(split.visible, split.known, derive_seed(seed, "validation", name))
                scores[name] = np.asarray(model.score(split.visible, split.examples.asked))
        except NotApplicable:
            continue
        if (merit := study.measure(split, scores[name], Weights.of(split.examples)).get(metric)) is not None:
            merits[name] = float(merit[0])
    if not merits:
        return unvalidated
    best = max(merits, key=merits.__getitem__)
    foreign = isinstance(candidates[best], OwnMethod)
    calibration = fit_calibration(scores[best], split.examples, exclusive, split.persistence, foreign)
    return Choice(best, calibration, metric, merits)


def fit_selected(study: Study, dataset: Dataset, seed: int) -> Selected:
    """The model behind the predictions: chosen on validation data, then refitted on everything."""
    choice = choose(study, dataset, derive_seed(seed, study.name, "choose"))
    method = with_own(study.candidates(dataset), study)[choice.method]
    with step(f"Fitting {choice.method}"):
        visible = study.prepared(dataset)
        model = method.fit(visible, None, derive_seed(seed, study.name, "refit"))
        model = study.completed(visible, model, derive_seed(seed, study.name, "complete"))
        return Selected(study.calibrated(visible, model, choice.calibration), choice)

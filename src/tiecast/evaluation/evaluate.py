"""Test a study's methods on its splits."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.calibration import calibration_tables
from tiecast.evaluation.contract import SELECTED, Model, Split, Study, Tables
from tiecast.evaluation.selection import CalibratedModel, choose
from tiecast.runtime.seeds import derive_rng, derive_seed

RESAMPLES = 40


@dataclass(frozen=True, eq=False)
class Outcome:
    model: Model
    scores: np.ndarray
    seconds: float


@dataclass(eq=False)
class Trial:
    """The fits on one training set, each made once however many splits and methods ask for it."""

    study: Study
    dataset: Any
    split: Split
    seed: int
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    def serves(self, split: Split) -> bool:
        return all(
            getattr(self.split, part) is getattr(split, part) for part in ("visible", "known", "queries")
        )

    def outcome(self, method: str) -> Outcome:
        if method not in self.outcomes:
            started = time.perf_counter()
            model, scores = self._fit_and_score(method)
            if scores.shape != self.split.truth.shape or not np.isfinite(scores).all():
                raise ValueError(f"{method} must give a finite score to each query.")
            self.outcomes[method] = Outcome(model, scores, time.perf_counter() - started)
        return self.outcomes[method]

    def _fit_and_score(self, method: str) -> tuple[Model, np.ndarray]:
        split = self.split
        seed = derive_seed(self.seed, self.study.name, method, split.setting, split.repeat)
        if method == SELECTED:
            choice = choose(self.study, split.visible, seed)
            winner = self.outcome(choice.method)
            return CalibratedModel(winner.model, choice), choice.calibration.apply(winner.scores)
        model = self.study.methods(self.dataset)[method].fit(split.visible, split.known, seed)
        return model, np.asarray(model.score(split.queries))


def method_names(study: Study, dataset: Any) -> list[str]:
    return [*study.methods(dataset), SELECTED]


def evaluate(study: Study, dataset: Any, seed: int, methods: Collection[str] | None = None) -> Tables:
    """`folds` (every metric on every split), `timings`, `skipped` and the study's details.

    A method scores the same whichever others run beside it, so a cluster can shard by `methods`.
    """
    names = [name for name in method_names(study, dataset) if methods is None or name in methods]
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    trial = None
    for order, split in enumerate(study.splits(dataset, seed)):
        if trial is None or not trial.serves(split):
            trial = Trial(study, dataset, split, seed)
        for name in (name for name in names if study.runs(name, split)):
            keys = {
                "method": name,
                "protocol": split.protocol,
                "setting": split.setting,
                "repeat": split.repeat,
            }
            for table_name, table in _test(trial, split, name).items():
                keyed = table.assign(**keys, split=order)
                parts[table_name].append(keyed[[*keys, *(column for column in keyed if column not in keys)]])
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def _test(trial: Trial, split: Split, method: str) -> Tables:
    try:
        outcome = trial.outcome(method)
    except NotApplicable as reason:
        return {"skipped": pd.DataFrame({"reason": [str(reason)]})}
    if isinstance(outcome.model, CalibratedModel):
        details = calibration_tables(split, outcome.scores, outcome.model.choice.calibration.exclusive)
        details["calibration"]["chosen"] = outcome.model.choice.method
    else:
        details = trial.study.details(split, method, outcome.model, outcome.scores)
    folds = measure_split(trial.study, split, outcome.scores, trial.seed)
    return {"folds": folds, "timings": pd.DataFrame({"seconds": [outcome.seconds]}), **details}


def measure_split(study: Study, split: Split, scores: np.ndarray, seed: int) -> pd.DataFrame:
    """`resample`, `metric`, `value`. Resample 0 is the split itself; the rest are alike for every method."""
    rows = [
        (resample, metric, value)
        for resample, version in enumerate(chain([split], _resamples(split, seed)))
        for metric, value in study.measure(version, scores).items()
    ]
    return pd.DataFrame(rows, columns=["resample", "metric", "value"])


def _resamples(split: Split, seed: int) -> Iterator[Split]:
    """Bayesian bootstrap: no weight is zero, so a rare class never vanishes from a resample."""
    rng = derive_rng(seed, "bootstrap", split.protocol, split.setting)
    for _ in range(RESAMPLES if split.bootstrap else 0):
        groups = np.arange(len(split.truth)) if split.groups is None else split.groups
        weights = rng.standard_exponential(groups.max() + 1)[groups]
        yield replace(split, weights=weights if split.weights is None else weights * split.weights)

"""Test an experiment's methods on its splits."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.experiment import Experiment
from tiecast.evaluation.folds import Folds
from tiecast.models.base import Model
from tiecast.models.calibration import calibration_tables
from tiecast.models.metrics import Weights
from tiecast.models.own import OwnMethod
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.progress import step
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import SELECTED, Split, Study, Tables
from tiecast.studies.selection import Selected, choose, with_own


@dataclass(frozen=True, eq=False)
class Outcome:
    model: Model
    scores: np.ndarray
    seconds: float


@dataclass(eq=False)
class Trial:
    """The fits on one training set, each made once however many splits and methods ask for it."""

    study: Study
    methods: Mapping[str, Model]
    split: Split
    seed: int
    models: dict[str, Model | NotApplicable] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def serves(self, split: Split) -> bool:
        return all(
            getattr(self.split, part) is getattr(split, part) for part in ("visible", "known", "examples")
        )

    @contextmanager
    def _working_on(self, method: str) -> Iterator[None]:
        started = time.perf_counter()
        with step(f"{method}, {self.split.setting}"):
            yield
        self.seconds[method] += time.perf_counter() - started

    def fitted(self, method: str) -> Model | NotApplicable:
        """The fitted model, or why there can be none."""
        if method not in self.models:
            try:
                with self._working_on(method):
                    self.models[method] = self._fit(method)
            except NotApplicable as reason:
                self.models[method] = NotApplicable(str(reason))
        return self.models[method]

    def _fit(self, method: str) -> Model | NotApplicable:
        split = self.split
        seed = derive_seed(self.seed, self.study.name, method, split.setting, split.repeat)
        if method == SELECTED:
            choice = choose(self.study, split.visible, seed)
            winner = self.fitted(choice.method)
            return Selected(winner, choice) if isinstance(winner, Model) else winner
        # With fewer labels to learn from, a split may offer a candidate that the whole dataset does not.
        unfitted = self.methods.get(method) or self.study.candidates(split.visible)[method]
        return unfitted.fit(split.visible, split.known, seed)

    def outcome(self, method: str) -> Outcome:
        if method not in self.outcomes:
            if isinstance(model := self.fitted(method), NotApplicable):
                raise model
            with self._working_on(method):
                if isinstance(model, Selected):
                    scores = model.choice.calibration.apply(self.outcome(model.choice.method).scores)
                else:
                    scores = np.asarray(model.score(self.split.visible, self.split.examples.asked))
            if scores.shape != self.split.examples.shape or not np.isfinite(scores).all():
                raise ValueError(f"{method} must give a finite score to each example.")
            self.outcomes[method] = Outcome(model, scores, self.seconds[method])
        return self.outcomes[method]


def method_names(experiment: Experiment, dataset: Dataset) -> list[str]:
    return [*with_own(experiment.methods(dataset), experiment.study), SELECTED]


def evaluate(
    experiment: Experiment, dataset: Dataset, seed: int, names: Collection[str] | None = None
) -> Tables:
    """`folds` (every metric on every split, and its resamples), `timings`, `skipped` and the details.

    A method scores the same whichever others run beside it, so a cluster can divide the work by `names`.
    """
    methods = with_own(experiment.methods(dataset), experiment.study)
    tested = [name for name in (*methods, SELECTED) if names is None or name in names]
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    folds, trial = Folds(), None
    for order, split in enumerate(experiment.splits(dataset, seed)):
        if trial is None or not trial.serves(split):
            trial = Trial(experiment.study, methods, split, seed)
        weights = Weights.of(split.examples, seed)
        running = [
            name
            for name in tested
            if experiment.runs(SELECTED if isinstance(methods.get(name), OwnMethod) else name, split)
        ]
        # Fitting reads earlier snapshots than scoring does, and a large network keeps only one at a time.
        for name in running:
            trial.fitted(name)
        for name in running:
            try:
                outcome = trial.outcome(name)
            except NotApplicable as reason:
                tables = {"skipped": pd.DataFrame({"reason": [str(reason)]})}
            else:
                folds.add(name, split, order, experiment.measure(split, outcome.scores, weights))
                tables = _details(experiment, split, name, outcome)
            keys = {
                "method": name,
                "protocol": split.protocol,
                "setting": split.setting,
                "repeat": split.repeat,
            }
            for table_name, table in tables.items():
                keyed = table.assign(**keys, split=order)
                parts[table_name].append(keyed[[*keys, *(column for column in keyed if column not in keys)]])
    return {"folds": folds.table()} | {
        name: pd.concat(found, ignore_index=True) for name, found in parts.items()
    }


def _details(experiment: Experiment, split: Split, method: str, outcome: Outcome) -> Tables:
    if isinstance(outcome.model, Selected):
        choice = outcome.model.choice
        details = calibration_tables(split.examples, outcome.scores, choice.calibration.exclusive)
        details["calibration"]["chosen"] = choice.method
        details["tests"] = _size_of(split)
    else:
        details = {}
    details |= experiment.details(split, method, outcome.model, outcome.scores)
    return {"timings": pd.DataFrame({"seconds": [outcome.seconds]}), **details}


def _size_of(split: Split) -> pd.DataFrame:
    """For the report's account of the method. `population` is what the sampled cases stand for."""
    examples, visible = split.examples, split.visible
    size = {
        "cases": len(examples),
        "true_cases": int(examples.answers.sum()),
        "population": float(Weights.of(examples).rows.sum()),
    }
    if isinstance(visible, Network):
        size |= {"actors": visible.n_actors, "ties": visible.n_links}
        size |= {"until": visible.events["time"].iloc[-1]} if visible.timed else {}
    return pd.DataFrame([size])

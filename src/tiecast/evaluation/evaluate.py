"""Test an experiment's methods on its splits."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tiecast.config.run import CASES_AT_ONCE
from tiecast.errors import NotApplicable
from tiecast.evaluation.experiment import Experiment
from tiecast.evaluation.folds import Folds
from tiecast.models.base import Examples, Model
from tiecast.models.calibration import calibration_tables
from tiecast.models.metrics import Weights
from tiecast.models.own import OwnMethod
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks
from tiecast.runtime.progress import step
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import SELECTED, Split, Study, Tables, actors_of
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
    divided: dict[str, np.ndarray] = field(default_factory=dict)
    """The scores that were made a block or a range of actors at a time."""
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

    def scores_of(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """By each fitted method that allows it, in blocks whose features all of them share and then free."""
        divisible = {
            name: each for name, each in self.models.items() if isinstance(each, Model) and each.divisible
        }
        scores = {name: np.empty(len(rows)) for name in divisible}
        for block in blocks(len(rows), CASES_AT_ONCE // 2):
            examples = Examples(self.split.examples.actors[rows[block]])
            for name, model in divisible.items():
                with self._working_on(name):
                    scores[name][block] = model.score(self.split.visible, examples)
        return scores

    def outcome(self, method: str) -> Outcome:
        if method not in self.outcomes:
            if isinstance(model := self.fitted(method), NotApplicable):
                raise model
            with self._working_on(method):
                if isinstance(model, Selected):
                    scores = model.choice.calibration.apply(self.outcome(model.choice.method).scores)
                elif method in self.divided:
                    scores = self.divided[method]
                else:
                    scores = np.asarray(model.score(self.split.visible, self.split.examples.asked))
            if scores.shape != self.split.examples.shape or not np.isfinite(scores).all():
                raise ValueError(f"{method} must give a finite score to each example.")
            self.outcomes[method] = Outcome(model, scores, self.seconds[method])
        return self.outcomes[method]


def method_names(experiment: Experiment, dataset: Dataset) -> list[str]:
    return [*with_own(experiment.methods(dataset), experiment.study), SELECTED]


def _trials(
    experiment: Experiment, dataset: Dataset, seed: int, names: Collection[str] | None
) -> Iterator[tuple[Split, Trial, list[str]]]:
    """Each split, with the methods among `names` that run on it, fitted."""
    methods, trial = with_own(experiment.methods(dataset), experiment.study), None
    for split in experiment.splits(dataset, seed):
        if trial is None or not trial.serves(split):
            trial = Trial(experiment.study, methods, split, seed)
        running = [
            name
            for name in (*methods, SELECTED)
            if (names is None or name in names)
            and experiment.runs(SELECTED if isinstance(methods.get(name), OwnMethod) else name, split)
        ]
        # Fitting reads earlier snapshots than scoring does, and a large network keeps only one at a time.
        for name in running:
            trial.fitted(name)
        yield split, trial, running


def score_range(experiment: Experiment, dataset: Dataset, seed: int, shard: int, shards: int) -> Tables:
    """One range of actors' part of each large test, by the test's number: `row`, and a column for each method."""
    names, tables = [name for name, method in experiment.methods(dataset).items() if method.divisible], {}
    for order, (split, trial, _) in enumerate(_trials(experiment, dataset, seed, names)):
        if len(split.examples) > CASES_AT_ONCE:
            first_actors = split.examples.actors[:, 0].astype(np.int64)
            rows = np.flatnonzero(first_actors * shards // actors_of(split.visible).n_actors == shard)
            tables[str(order)] = pd.DataFrame({"row": rows, **trial.scores_of(rows)})
    return tables


def evaluate(
    experiment: Experiment,
    dataset: Dataset,
    seed: int,
    names: Collection[str] | None = None,
    ranges: Sequence[Tables] = (),
) -> Tables:
    """`folds` (every metric on every split, and its resamples), `timings`, `skipped` and the details.

    A method scores the same whichever others run beside it, so a cluster can divide the work by `names`.
    `ranges` are the results of `score_range` for every shard, if the cluster has scored the large tests already.
    """
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    folds = Folds()
    for order, (split, trial, running) in enumerate(_trials(experiment, dataset, seed, names)):
        if len(split.examples) > CASES_AT_ONCE and ranges:
            merged = pd.concat(shard[str(order)] for shard in ranges).set_index("row").sort_index()
            trial.divided = {name: merged[name].to_numpy() for name in merged}
        elif len(split.examples) > CASES_AT_ONCE:
            trial.divided = trial.scores_of(np.arange(len(split.examples)))
        weights = Weights.of(split.examples, seed)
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

"""What a study provides, so that scoring, intervals and model choice are written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd

from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable

Tables = dict[str, pd.DataFrame]
Observation = Callable[[Any], pd.DataFrame]

SELECTED = "Selected"
"""The method behind `predictions.csv`: the best candidate on validation data, calibrated there."""
UNSCORED = -1e30
"""At or below this score, an outside method gave no answer, and no label may be chosen for it."""


def labelled_setting(share: float) -> str:
    return f"{100 * share:g}% labelled"


@dataclass(frozen=True, eq=False)
class Examples:
    """Answered queries that a protocol hands to a method, as cross-validation over sampled pairs does."""

    queries: Any
    truth: np.ndarray


@dataclass(frozen=True, eq=False)
class Split:
    """One test. Held-out labels and later events are absent from `visible`, so no method can see them.

    Consecutive splits with the very same `visible`, `known` and `queries` objects share each fit.
    A study may subclass this to carry more of the answer to its `measure`.

    Attributes:
        queries: what a model is asked, in any form that the study's models understand.
        truth: booleans, shaped as the scores: (queries,), or (queries, labels).
        protocol: "paper" or "strict".
        setting: what varies within a protocol, such as "40% labelled".
        repeat: the seed, fold or interval within a setting; intervals are taken over these.
        weights: how many queries each sampled one stands for.
        bootstrap: set where a setting has this split alone. The interval then comes from reweighting
            the queries, by whole `groups` (integers from 0) if given.
        persistence: for a validation split, how much of its error in the total number of events is
            expected to recur. It is below 1 forward in time, where each interval has a pace of its own.
    """

    visible: Any
    queries: Any
    truth: np.ndarray
    protocol: str
    setting: str
    repeat: int = 0
    known: Examples | None = None
    weights: np.ndarray | None = None
    bootstrap: bool = False
    groups: np.ndarray | None = None
    persistence: float = 1.0


class Model(Protocol):
    def score(self, queries: Any) -> np.ndarray:
        """Finite scores, higher for likelier. A candidate for `SELECTED` gives probabilities."""


class Method(Protocol):
    def fit(self, visible: Any, known: Examples | None, seed: int) -> Model:
        """Learn from `visible` and `known` alone, or raise `NotApplicable`. Must not change `self`."""


@dataclass(frozen=True, eq=False)
class Context:
    """What a run lends to a study.

    Attributes:
        dimensions: gives `dimensions.of(network)`, the EdgeCluster dimensions of any visible network.
        sources: labelled datasets to transfer from, by name.
        top: how many predictions to list per actor.
    """

    dimensions: DimensionStore = field(default_factory=DimensionStore)
    sources: Mapping[str, Any] = field(default_factory=dict)
    top: int = 10


class Study(ABC):
    """One question about a dataset: a `Network` or, for ties, a `ReadyGraph`.

    Tables that leave a study name actors by id. Only a column called `seconds` may differ between runs.
    """

    name: ClassVar[str]
    headline: ClassVar[str]
    """The strict metric that leads the report and chooses `SELECTED`."""
    baseline: ClassVar[str]
    """The method that shows what chance scores; it runs on every strict split."""

    def __init__(self, settings: Any, dimensions: Any, sources: Any, own: Any) -> None:
        self.settings = settings
        self.context = Context(dimensions, sources)

    @abstractmethod
    def blocker(self, dataset: Any) -> str | None:
        """Why this data cannot serve and what it would need, in the user's words. Quick, with no kernel."""

    @abstractmethod
    def splits(self, dataset: Any, seed: int) -> Iterator[Split]:
        """The tests of both protocols, made one at a time."""

    @abstractmethod
    def methods(self, dataset: Any) -> Mapping[str, Method]:
        """Every method to compare, ablations and transfer included; `SELECTED` is added for you."""

    def runs(self, method: str, split: Split) -> bool:
        """Whether `method`, which may be `SELECTED`, is tested on `split`."""
        return method != SELECTED or split.protocol == "strict"

    @abstractmethod
    def measure(self, split: Split, scores: np.ndarray) -> dict[str, float]:
        """Metrics from 0 to 1, honouring `split.weights`. Leave out any that is undefined on this split."""

    def details(self, split: Split, method: str, model: Model, scores: np.ndarray) -> Tables:
        """Small tables about one fit, such as curves; method, protocol, setting and repeat are added."""
        return {}

    def exclusive(self, visible: Any) -> bool:
        """Whether scores have a column per label and exactly one is true, so that probabilities sum to 1."""
        return False

    @abstractmethod
    def candidates(self, dataset: Any) -> Sequence[str]:
        """The few methods that compete to be `SELECTED`, the safest first: it wins ties."""

    @abstractmethod
    def validation(self, visible: Any, seed: int) -> Split:
        """A strict test inside `visible` (an inner split, its last interval), or raise `NotApplicable`."""

    @abstractmethod
    def predict(self, dataset: Any, model: Model, seed: int) -> Tables:
        """`predictions` and any companions, from the calibrated model that was refitted on everything."""

    def score_pairs(self, dataset: Any, model: Model, pairs: np.ndarray) -> pd.DataFrame:
        """Columns of probabilities, a row for each of the user's own (p, 2) pairs of actor rows."""
        raise NotApplicable(f"The {self.name} study does not score pairs.")

    @abstractmethod
    def describe(self, split: Split) -> pd.DataFrame:
        """The ids (and label) that each cell of `split.truth.ravel()` is about, for outside methods."""

    def observations(self, seed: int) -> Mapping[str, Observation]:
        """Analyses by table name. One that the data does not allow raises `NotApplicable`."""
        return {}

    def samples(self, dataset: Any) -> list[str]:
        """A sentence for the report on each cap that makes the study sample this dataset."""
        return []

    def omissions(self, dataset: Any, tables: Tables) -> list[tuple[str, str]]:
        """What else was left out, and why, for the table `skipped`."""
        return []

    def summarise(self, dataset: Any, tables: Tables) -> Tables:
        """More tables derived from the finished ones, which include `metrics`, `folds` and `timings`."""
        return {}

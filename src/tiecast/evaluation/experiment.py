"""The tests around a study: which methods are compared, on which splits, and what else is observed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from tiecast.models.base import Model
from tiecast.models.metrics import Metrics, Weights
from tiecast.models.queries import queries_of
from tiecast.studies.base import SELECTED, Data, Split, Study, Tables, actors_of

AnyStudy = TypeVar("AnyStudy", bound=Study)


@dataclass(frozen=True, eq=False)
class Experiment(Generic[Data, AnyStudy]):
    """As it stands, it tests a study's candidates on its strict splits. Each paper adds its own part.

    Only a column called `seconds` may differ between two runs.
    """

    study: AnyStudy

    def splits(self, dataset: Data, seed: int) -> Iterator[Split[Data]]:
        return self.study.splits(dataset, seed)

    def methods(self, dataset: Data) -> Mapping[str, Model]:
        """The unfitted methods to compare, with the candidates, the baseline and the simple rules among them.

        The user's own methods and `SELECTED` are added for you.
        """
        return self.study.candidates(dataset)

    def runs(self, method: str, split: Split[Data]) -> bool:
        """Whether `method`, which may be `SELECTED`, is tested on `split`. A user's own runs wherever that does."""
        return method != SELECTED or split.protocol == "strict"

    def measure(self, split: Split[Data], scores: np.ndarray, weights: Weights) -> Metrics:
        return self.study.measure(split, scores, weights)

    def details(self, split: Split[Data], method: str, model: Model, scores: np.ndarray) -> Tables:
        """Small tables about one fit, such as curves; method, protocol, setting and repeat are added."""
        return {}

    def describe(self, split: Split[Data]) -> pd.DataFrame:
        """The queries that are exported for an outside method. Of two exclusive labels, one may stand for both."""
        return queries_of(actors_of(split.visible), split.examples)

    def observations(self, seed: int) -> Mapping[str, Callable[[Data], pd.DataFrame]]:
        """Analyses by table name. One that the data does not allow raises `NotApplicable`."""
        return {}

    def samples(self, dataset: Data) -> list[str]:
        """A sentence for the report on each cap that makes the study sample this dataset."""
        return []

    def omissions(self, dataset: Data, tables: Tables) -> list[tuple[str, str]]:
        """What the tests left out, and why, for the table `skipped`."""
        return []

    def summarise(self, dataset: Data, tables: Tables) -> Tables:
        """More tables derived from the finished ones, which include `metrics`, `folds` and `timings`."""
        return {}

"""What is particular to a question, so that choosing, calibrating, saving and testing are written once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd

from tiecast.config.base import Settings
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError, NotApplicable
from tiecast.models.base import Examples, Model
from tiecast.models.calibration import Calibration
from tiecast.models.metrics import Metrics, Weights
from tiecast.models.own import OwnMethod
from tiecast.models.queries import actor_rows
from tiecast.network.ids import id_texts
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks

Tables = dict[str, pd.DataFrame]
Data = TypeVar("Data", bound=Dataset)
StudySettings = TypeVar("StudySettings", bound=Settings)

SELECTED = "Selected"
"""The method behind `predictions.csv`: the best candidate on validation data, calibrated there."""
LISTED_AT_ONCE = 200_000
UNSCORED = -1e30
"""At or below this score, an outside method gave no answer, and no label may be chosen for it."""


def labelled_setting(share: float) -> str:
    return f"{100 * share:g}% labelled"


@dataclass(frozen=True, eq=False)
class Split(Generic[Data]):
    """One test. Hidden labels and later events are absent from `visible`, so no method can see them.

    Consecutive splits with the very same `visible`, `known` and `examples` objects share each fit.

    Attributes:
        examples: the questions, with their `truth` and their independent cases (`groups`).
        protocol: "strict", or "paper" for a paper's own.
        setting: what varies within a protocol, such as "40% labelled".
        repeat: the seed, fold or interval within a setting. A metric is the mean over these.
        known: answered examples that the protocol hands to a method, as cross-validation over pairs does.
        unreached: true cases that no method is asked about, such as new links that were not candidates.
        trained: the cases whose answers are visible, where other splits of the setting test those same cases.
            Such splits share more than their test cases, and the intervals allow for that.
        persistence: for a validation split, how much of its error in the total number of events is
            expected to recur. It is below 1 forward in time, where each interval has a pace of its own.
    """

    visible: Data
    examples: Examples
    protocol: str = "strict"
    setting: str = ""
    repeat: int = 0
    known: Examples | None = None
    unreached: Examples | None = None
    trained: np.ndarray | None = None
    persistence: float = 1.0


@dataclass(frozen=True, eq=False)
class Study(ABC, Generic[Data, StudySettings]):
    """One question about a dataset. Tables that leave a study name actors by id.

    Attributes:
        dimensions: gives the EdgeCluster dimensions of any visible network, and holds the run's seed.
        sources: labelled datasets to transfer from, by name.
        own: the user's own methods.
        fitted_labels: the labels of the fitted model that is being asked, for a network that has none.
    """

    name: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    """What a query names: `node` or `source` and `target`, then `label` if the study has labels."""
    baseline: ClassVar[str]
    """The method that shows what chance scores."""
    simple_rules: ClassVar[tuple[str, ...]] = ()
    """The methods that need no fitting. The report sets the best of them beside `SELECTED`."""
    listed_by_actor: ClassVar[bool] = True
    """Whether the predictions for consecutive ranges of actors, end to end, are those for all."""
    paced: ClassVar[bool] = False
    """Whether a fitted model takes the number of events from the last intervals of the network given."""

    settings: StudySettings
    dimensions: DimensionStore = field(default_factory=DimensionStore)
    sources: Mapping[str, Dataset] = field(default_factory=dict)
    own: Sequence[OwnMethod] = ()
    fitted_labels: tuple[str, ...] = ()

    @abstractmethod
    def blocker(self, dataset: Dataset) -> str | None:
        """Why this data cannot serve and what it would need, in the user's words. Quick, with no kernel."""

    @abstractmethod
    def headline(self, dataset: Data) -> str:
        """The metric that chooses `SELECTED` and leads the report."""

    @abstractmethod
    def candidates(self, dataset: Data) -> Mapping[str, Model]:
        """The few unfitted methods that compete to be `SELECTED`, the safest first: it wins ties."""

    @abstractmethod
    def validation(self, dataset: Data, seed: int) -> Split[Data]:
        """A strict test inside `dataset` (an inner split, its last interval), or raise `NotApplicable`."""

    @abstractmethod
    def splits(self, dataset: Data, seed: int) -> Iterator[Split[Data]]:
        """The strict tests, made one at a time. The report leads with the last setting."""

    @abstractmethod
    def answered(self, dataset: Data, visible: Data, examples: Examples) -> Split[Data]:
        """The strict test that asks these `examples` of `visible`, with the answers that `dataset` holds."""

    @abstractmethod
    def measure(self, split: Split[Data], scores: np.ndarray, weights: Weights) -> Metrics:
        """Metrics from 0 to 1. Leave out any that is undefined on this split."""

    @abstractmethod
    def predict(self, dataset: Data, model: Model, actors: np.ndarray | None, top: int) -> pd.DataFrame:
        """The table of `predictions.csv`, for all actors or for the rows given.

        An actor's predictions are the same whichever others are asked about.
        """

    def predict_in_blocks(
        self, dataset: Data, model: Model, top: int, shard: int = 0, shards: int = 1
    ) -> Iterator[pd.DataFrame]:
        """`predict` for a range of the actors, a block at a time. A list that is not by actor goes to the first."""
        if isinstance(dataset, Network) and self.listed_by_actor:
            actors = np.array_split(np.arange(dataset.n_actors), shards)[shard]
            for block in blocks(len(actors), max(LISTED_AT_ONCE // top, 1)):
                yield self.predict(dataset, model, actors[block], top)
        elif shard == 0:
            yield self.predict(dataset, model, None, top)

    def completed(self, dataset: Data, model: Model, seed: int) -> Model:
        """The chosen model with whatever only the kept one needs, so that tests do not pay for it."""
        return model

    def calibrated(self, dataset: Data, model: Model, calibration: Calibration) -> Model:
        """The kept model, told of the calibration that will be applied to its scores."""
        return model

    def companions(self, dataset: Data, model: Model, top: int) -> Tables:
        """The tables that a run writes beside the predictions, such as whom to label next."""
        return {}

    def prepared(self, dataset: Data) -> Data:
        """The dataset as models may see it: the same object each time, and itself if it is prepared already."""
        return dataset

    def omissions(self, dataset: Data) -> list[tuple[str, str]]:
        """What of the dataset the models leave out, and why."""
        return []

    def caveat(self, dataset: Data) -> str | None:
        """Why the accuracy on this dataset is unknown, if it can be predicted but not tested."""
        return None

    def labels(self, dataset: Data) -> pd.Index | None:
        """The sorted labels that models are asked about, if the study has labels."""
        return None

    def exclusive(self, dataset: Data) -> bool:
        """Whether exactly one label is true, so that probabilities sum to 1."""
        return False

    def answerable(self, network: Network, actors: np.ndarray) -> np.ndarray:
        """Which of these rows of known actors the study's question applies to. The others get NaN."""
        return np.ones(len(actors), bool)

    def locate(
        self, network: Network, queries: pd.DataFrame
    ) -> tuple[Examples, np.ndarray, np.ndarray | None]:
        """The examples for the queries that can be answered, which those are, and their labels' columns."""
        actors, labels = actor_rows(network, queries, self.columns), self.labels(network)  # type: ignore[arg-type]
        usable = (actors >= 0).all(axis=1) & (np.diff(actors, axis=1) != 0).all(axis=1)
        usable[usable] = self.answerable(network, actors[usable])
        if labels is None:
            return Examples(actors[usable]), np.flatnonzero(usable), None
        columns = labels.get_indexer(id_texts(queries["label"]))
        if (columns < 0).any():
            unknown, known = str(queries["label"].iloc[columns.argmin()]), ", ".join(labels[:10])
            raise InputError(
                f"The label {unknown!r} is not among those known: {known}{'...' * (len(labels) > 10)}"
            )
        return Examples(actors[usable], labels), np.flatnonzero(usable), columns[usable]

    def score(self, dataset: Data, model: Model, queries: pd.DataFrame) -> pd.DataFrame:
        """The queries in their order, with a `probability` that is NaN where an actor is unknown."""
        network = actors_of(self.prepared(dataset))
        examples, rows, columns = self.locate(network, queries)
        probabilities = np.full(len(queries), np.nan)
        if len(rows):
            probabilities[rows] = picked(model.score(network, examples), columns)
        return queries.assign(probability=probabilities)

    def score_pairs(self, dataset: Data, model: Model, pairs: pd.DataFrame) -> pd.DataFrame:
        """The table of `pairs.csv`, for the `source` and `target` that a user listed."""
        if self.columns[0] != "source":
            raise NotApplicable(f"The {self.name} study does not score pairs.")
        return self.score(dataset, model, pairs)


def actors_of(dataset: Dataset) -> Network:
    if not isinstance(dataset, Network):
        raise NotApplicable("A ready-made factor graph has no actors to ask about.")
    return dataset


def picked(values: np.ndarray, columns: np.ndarray | None) -> np.ndarray:
    """Each row's value for its own label, where there are labels."""
    return values if columns is None else values[np.arange(len(values)), columns]

"""What every model is asked, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.runtime.plain_data import PlainData

if TYPE_CHECKING:
    from tiecast.network.ready_graph import Dataset

NO_REASON = "nothing speaks for it in particular"
SMALLEST_REASON = 0.05
"""A reason that adds less to the log odds is not worth naming."""


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows of one, two or three actors: what every study asks of its models.

    Attributes:
        actors: (n, k) rows of a network: an actor, a source and a target, or a triad with its middle actor second.
        labels: if given, each row is scored for each of these, and scores have the shape (n, labels).
        times: when each row is asked, for a model that sees only earlier events.
        truth: booleans, shaped as the scores.
        weights: how many rows each sampled one stands for.
        groups: the independent case (an actor, a pair, a source) that each row belongs to. Intervals resample
            whole cases, so a case must have the same integer in every split.
        origin: the examples that `take` drew these from, and which rows, so that features are computed once.
    """

    actors: np.ndarray
    labels: pd.Index | None = None
    times: np.ndarray | None = None
    truth: np.ndarray | None = None
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    origin: "tuple[Examples, np.ndarray] | None" = None

    def __len__(self) -> int:
        return len(self.actors)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of their scores."""
        return (len(self),) if self.labels is None else (len(self), len(self.labels))

    @cached_property
    def pairs(self) -> np.ndarray:
        """(n, 2): the source and the target, or the ends of a triad."""
        return self.actors if self.actors.shape[1] == 2 else np.ascontiguousarray(self.actors[:, [0, -1]])

    @property
    def answers(self) -> np.ndarray:
        """`truth`, where there must be some."""
        assert self.truth is not None
        return self.truth

    @cached_property
    def asked(self) -> "Examples":
        """The questions alone: all that a model is shown of a test."""
        return Examples(self.actors, self.labels, self.times, origin=self.origin)

    def take(self, rows: np.ndarray) -> Self:
        by_row = {name: getattr(self, name) for name in ("actors", "times", "truth", "weights", "groups")}
        taken = {name: values[rows] for name, values in by_row.items() if values is not None}
        # A model is shown `asked`, or these very examples if they hold no answers, and its features are filed so.
        answered = any(values is not None for values in (self.truth, self.weights, self.groups))
        return replace(self, **taken, origin=(self.asked if answered else self, rows))


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why a model gave its scores. The `baseline` and the `contributions` add up to the log odds.

    Where exactly one label is true, they add up to each label's log probability, apart from a constant per row.

    Attributes:
        baseline: a number, or an array that broadcasts to the scores.
        contributions: by reason, such as "common neighbours", each shaped as the scores.
        details: by reason, what is true of each row, such as "3 common neighbours".
        neighbours: by reason, a function from a row and a label's column (or 0) to the actors concerned.
    """

    baseline: np.ndarray | float
    contributions: Mapping[str, np.ndarray]
    details: Mapping[str, pd.Categorical] = field(default_factory=dict)
    neighbours: Mapping[str, Callable[[int, int], np.ndarray]] = field(default_factory=dict)

    def sentences(self, columns: np.ndarray | None = None, most: int = 3) -> pd.Series:
        """Each row's strongest reasons in words, for the label in `columns` if there are labels."""
        parts = [
            values if columns is None else values[np.arange(len(values)), columns]
            for values in self.contributions.values()
        ]
        strengths, words = np.column_stack(parts), [""]
        codes = np.empty(strengths.shape, np.int64)
        for place, reason in enumerate(self.contributions):
            detail = self.details.get(reason)
            codes[:, place] = len(words) + (0 if detail is None else detail.codes.astype(np.int64) + 1)
            words += [reason, *([] if detail is None else detail.categories)]
        strongest = np.argsort(-strengths, axis=1, kind="stable")[:, :most]
        codes = np.take_along_axis(codes * (strengths >= SMALLEST_REASON), strongest, axis=1)
        # Many rows share a combination, and each is put into words once.
        combinations = pd.DataFrame(codes)
        numbers = combinations.groupby(list(combinations), sort=False).ngroup()
        texts = [
            "; ".join(words[code] for code in row if code) or NO_REASON
            for row in combinations.drop_duplicates().to_numpy().tolist()
        ]
        return pd.Series(texts, dtype="str").take(numbers).reset_index(drop=True)


class Model(PlainData, ABC):
    """A method before it is fitted, and a model afterwards: a frozen dataclass with no network inside.

    Whatever depends on a network is computed when the model is asked about it, so it can answer for a later one.
    """

    divisible: ClassVar[bool] = False
    """Whether a row's score depends on no other row, so that blocks, threads and jobs may divide the rows."""

    def fit(self, network: "Dataset", known: Examples | None, seed: int) -> Self:
        """A fitted copy that learned from `network` and `known` alone; or raise `NotApplicable`."""
        return self

    @abstractmethod
    def score(self, network: "Dataset", examples: Examples) -> np.ndarray:
        """Finite scores, higher for likelier. A candidate for `Selected` gives probabilities.

        Raises `InputError`, naming it, if the network lacks something that the model learned from.
        """

    def features(self, network: "Dataset", examples: Examples) -> pd.DataFrame:
        """The model's inputs by name, a row per example."""
        raise NotApplicable("This method has no features to show.")

    def explain(self, network: "Dataset", examples: Examples) -> Explanation:
        raise NotApplicable("This method does not explain its scores.")

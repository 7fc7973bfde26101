"""The study's learners by name, and their form as methods."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from tiecast.evaluation.contract import Examples
from tiecast.network.ready_graph import Dataset
from tiecast.studies.ties import classifiers
from tiecast.studies.ties.classifiers import Predictor
from tiecast.studies.ties.graphs import CRF_PARTS, factor_graph, plain_pfg
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.stacking import stacked
from tiecast.studies.ties.store import TieStore

Learner = Callable[[LabelledTies, int], Predictor]


LEARNERS: dict[str, Learner] = {
    "SVM": classifiers.svm,
    "Logistic regression": classifiers.regression,
    "CRF": partial(factor_graph, parts=CRF_PARTS),
    "PFG": lambda ties, seed: plain_pfg(ties),
    "PFG by gradient": partial(factor_graph, by_gradient=True),
    "Stacked": stacked,
}


@dataclass(frozen=True, eq=False)
class TieModel:
    """Scores tie numbers: for the second of two types, or else for every type."""

    learn: Callable[[], Predictor]

    @cached_property
    def predictor(self) -> Predictor:
        """Trained when first asked, since a fully labelled network never asks its final model."""
        return self.learn()

    def score(self, queries: np.ndarray) -> np.ndarray:
        scores = self.predictor(queries)
        return scores[:, 1] if scores.shape[1] == 2 else scores


@dataclass(frozen=True, eq=False)
class TieMethod:
    store: TieStore
    learner: Learner

    def fit(self, visible: Dataset, known: Examples | None, seed: int) -> TieModel:
        return TieModel(partial(self.learner, self.store.of(visible), seed))

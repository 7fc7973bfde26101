"""The methods that classify each tie from its own row of features: a regression, and the stack."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from tiecast.factorgraph.propagation import normalized
from tiecast.models.base import Explanation
from tiecast.models.blend import Blend, Columns
from tiecast.models.linear import Regression
from tiecast.models.trees import BoostedTrees
from tiecast.runtime.cache import per_object
from tiecast.studies.ties.attributes import reason_of
from tiecast.studies.ties.base import TieModel
from tiecast.studies.ties.label_features import INFERRED
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.pfg import (
    L2,
    Inference,
    Pfg,
    attributes_of,
    inference,
    inferring,
    training_correlations,
)

EVEN_BLEND = 300
"""With this many labels outside the commonest type, the trees get half of their greatest share of the blend."""
# With more, the trees would cost most of the study and get too few rounds to add anything.
MOST_BOOSTED_TYPES = 8
ALL_KEPT, EASY_SHARE, HARD_ERROR = 4000, 0.15, 0.05


@per_object
def _training_counts(ties: LabelledTies, most: int) -> Columns:
    return ties.training(ties.evidence.counts, most)


def _per_type(margins: np.ndarray, two_types: bool) -> np.ndarray:
    """Two types are learned as the log odds of the second."""
    return np.stack([np.zeros_like(margins), margins], axis=-1) if two_types else margins


@dataclass(frozen=True, eq=False)
class TieRegression(TieModel):
    """Logistic regression on the attributes and the counts of known labels."""

    blend: Blend = field(default=Blend((Regression(c=1 / L2),)))
    most_kept: ClassVar[int] = 40_000
    """About this many of the training ties are learned from, at most."""

    def training_inputs(self, ties: LabelledTies, most: int) -> Columns:
        attributes = attributes_of(ties, ties.examples(most))
        return attributes | training_correlations(ties, most) | _training_counts(ties, most)

    def inputs(self, ties: LabelledTies, rows: np.ndarray) -> Columns:
        evidence, labels = ties.evidence, ties.labels
        return attributes_of(ties, rows) | evidence.correlations(labels, rows) | evidence.counts(labels, rows)

    def sampling_chances(self, columns: Columns, labels: np.ndarray, ties: LabelledTies) -> np.ndarray:
        """Each training tie's chance of being learned from. Those drawn are weighted to stand for the rest."""
        return np.ones(len(labels))

    def learn(self, ties: LabelledTies, most: int, seed: int) -> Self:
        labels, n_types = ties.labels[ties.examples(most)], len(ties.shares)
        columns = self.training_inputs(ties, most)
        chances = self.sampling_chances(columns, labels, ties)
        chances *= min(1, self.most_kept / chances.sum())
        kept = ties.draws("tie", ties.scheme.seed, "sample", ties.examples(most)) <= chances
        columns = {name: values[kept] for name, values in columns.items() if _varies(values)}
        labels, weights = labels[kept], 1 / chances[kept]
        truth, n_classes = (labels == 1, None) if n_types == 2 else (labels, n_types)
        return replace(
            self, scheme=ties.scheme, blend=self.blend.fit(columns, truth, weights, seed, n_classes)
        )

    def margins(self, ties: LabelledTies, rows: np.ndarray) -> np.ndarray:
        return _per_type(self.blend.margins(self.inputs(ties, rows)), len(ties.shares) == 2)

    def parts(self, ties: LabelledTies, rows: np.ndarray) -> Explanation:
        why, two_types = self.blend.explain(self.inputs(ties, rows), reason_of), len(ties.shares) == 2
        parts = {reason: _per_type(values, two_types) for reason, values in why.contributions.items()}
        return Explanation(_per_type(np.asarray(why.baseline), two_types), parts)


def _varies(values: np.ndarray) -> bool:
    return not ((values == values[0]).all() or np.isnan(values).all())


@dataclass(frozen=True, eq=False)
class StackedTies(TieRegression):
    """A regression and boosted trees on every feature, PFG's messages included."""

    graph: Pfg | None = None
    most_kept = 70_000

    def learn(self, ties: LabelledTies, most: int, seed: int) -> Self:
        graph = Pfg(ties.scheme).learn(ties, most, seed)
        return TieRegression.learn(replace(self, graph=graph, blend=_blend_for(ties, most)), ties, most, seed)

    def training_inputs(self, ties: LabelledTies, most: int) -> Columns:
        assert self.graph is not None
        infer = inferring(ties, self.graph)
        strength = inference(ties, self.graph).strength if len(ties.unknown) else 1.0

        def features(labels: np.ndarray, rows: np.ndarray) -> Columns:
            return ties.evidence.extras(labels, rows) | _from_graph(ties, infer(labels, [strength]), rows)

        return super().training_inputs(ties, most) | ties.training(features, most)

    def inputs(self, ties: LabelledTies, rows: np.ndarray) -> Columns:
        assert self.graph is not None
        from_graph = _from_graph(ties, inference(ties, self.graph), rows)
        return super().inputs(ties, rows) | ties.evidence.extras(ties.labels, rows) | from_graph

    def sampling_chances(self, columns: Columns, labels: np.ndarray, ties: LabelledTies) -> np.ndarray:
        """Most ties are easy and teach little, so of many, those that PFG gets right are thinned out."""
        log_odds = [np.zeros(len(labels)), *(columns[_belief(name)] for name in ties.scheme.types[1:])]
        errors = 1 - normalized(np.column_stack(log_odds))[np.arange(len(labels)), labels]
        return np.clip(errors / HARD_ERROR, min(1, max(EASY_SHARE, ALL_KEPT / len(labels))), 1)


def _belief(name: str) -> str:
    return f"{INFERRED}: log odds of {name}"


def _from_graph(ties: LabelledTies, found: Inference, rows: np.ndarray) -> Columns:
    """What PFG's factors tell each tie, and its beliefs about the ties around."""
    messages, beliefs = found.messages(rows).T, found.log_beliefs(rows).T
    columns = ties.evidence.around(found.beliefs.take(found.numbers, axis=0), rows)
    for label, name in enumerate(ties.scheme.types[1:], 1):
        columns[f"{INFERRED}: messages for {name}"] = messages[label] - messages[0]
        columns[_belief(name)] = beliefs[label] - beliefs[0]
    return columns


def _blend_for(ties: LabelledTies, most: int) -> Blend:
    """The fewer the labels, the less the trees count beside the regression."""
    linear, n_types = Regression(c=1 / L2), len(ties.shares)
    if n_types > MOST_BOOSTED_TYPES:
        return Blend((linear,))
    minority = ties.minority * min(1, most / len(ties.known))
    # Each round grows a tree per type, so many types get fewer rounds and smaller trees.
    thrift = min(1, 4 / n_types)
    rounds = int(np.clip(1.5 * np.sqrt(minority), 30, 120) * thrift)
    trees = BoostedTrees(
        rounds, 0.12, max_leaves=int(32 * thrift), feature_share=0.3, options={"max_bin": 63}
    )
    trust = 0.9 * minority / (minority + EVEN_BLEND)
    return Blend((linear, trees), (1 - trust, trust))

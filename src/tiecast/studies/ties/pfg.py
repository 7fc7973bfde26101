"""The partially labelled factor graph (PFG): attributes, and factors between ties, with weights by name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, cast

import numpy as np

from tiecast.factorgraph.conditioning import condition
from tiecast.factorgraph.model import FactorGraph, Fit
from tiecast.factorgraph.propagation import Potentials, normalized, propagate
from tiecast.factorgraph.pseudolikelihood import fit_pseudolikelihood
from tiecast.models.base import Explanation
from tiecast.models.blend import Columns
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.studies.ties.attributes import DIMENSIONS, LEADERS, reason_of
from tiecast.studies.ties.base import BLOCK, TieModel
from tiecast.studies.ties.evidence import Evidence
from tiecast.studies.ties.label_features import INFERRED
from tiecast.studies.ties.labelled import LabelledTies

PFG_PARTS = ("dimensions", "constraints", "SB", "SS", "SH", "OL")
"""Social dimensions, mirrors, and the theories: balance, status, structural holes and opinion leaders."""
L2 = 10.0
MOST_DEVIATIONS, MOST_FOR_GUESSES = 6, 10_000
DAMPING, TOLERANCE = 0.2, 1e-3
SWEEPS, FURTHER_SWEEPS = 10, 4
STRENGTHS = (1.0, 0.7, 0.5, 0.35, 0.25)
SETTLED = 2e-4


@dataclass(frozen=True, eq=False)
class Inference:
    """Every tie's log-potentials from its own features, its beliefs, and the `strength` at which they settled."""

    unary: np.ndarray
    beliefs: np.ndarray
    strength: float

    def messages(self, rows: np.ndarray) -> np.ndarray:
        """What the factors add to the log probabilities."""
        return np.log(self.beliefs[rows] + 1e-9) - np.log(normalized(self.unary[rows]) + 1e-9)


@dataclass(frozen=True, eq=False)
class Pfg(TieModel):
    """Learned by pseudo-likelihood.

    Attributes:
        parts_used: which of `PFG_PARTS` it uses.
        scales: each feature's mean and spread.
        slopes: each standardised feature's weight for each type.
        shares: the types' shares of the training labels, on which the factors are centred.
        traces: the objective after each step, by learner.
    """

    parts_used: tuple[str, ...] = PFG_PARTS
    scales: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    slopes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    intercepts: tuple[float, ...] = ()
    shares: tuple[float, ...] = ()
    factor_weights: Mapping[str, np.ndarray] = field(default_factory=dict)
    traces: Mapping[str, Sequence[float]] = field(default_factory=dict, metadata={"stored": False})

    def learn(self, ties: LabelledTies, most: int, seed: int) -> Self:
        return cast(Self, _learned(ties, self.parts_used, most))

    def _standardised(self, name: str, values: np.ndarray) -> np.ndarray:
        """A missing value becomes the mean."""
        mean, spread = self.scales[name]
        return np.nan_to_num((values - np.float32(mean)) / np.float32(spread)).clip(
            -MOST_DEVIATIONS, MOST_DEVIATIONS
        )

    def _matrix(self, columns: Columns, names: Sequence[str], size: int) -> np.ndarray:
        matrix = np.empty((len(names), size), np.float32)
        for values, name in zip(matrix, names, strict=True):
            values[:] = self._standardised(name, columns[name])
        return matrix.T

    def _effect(self, columns: Columns, size: int) -> np.ndarray:
        """(size, types): what the columns add to the log-potentials."""
        names = [name for name in self.slopes if name in columns]
        slopes = np.array([self.slopes[name] for name in names], np.float32).reshape(-1, len(self.shares))
        return self._matrix(columns, names, size) @ slopes

    def scaled_to(self, ties: LabelledTies, most: int) -> Self:
        """Ready to learn: with the scheme, the shares and the scale of each feature that varies."""
        dropped = {
            reason
            for part, reason in (("dimensions", DIMENSIONS), ("OL", LEADERS))
            if part not in self.parts_used
        }
        scales = {}
        for name, values in ties.evidence.attributes.items():
            given = values[~np.isnan(values)].astype(np.float64)
            if reason_of(name) not in dropped and len(given) and np.ptp(given) > 1e-6:
                # Scaling a rare flag up would let a few ties outweigh the penalty on its weight.
                flag = ((given == 0) | (given == 1)).all()
                scales[name] = float(given.mean()), 0.5 if flag else float(given.std())
        for name, values in training_correlations(ties, most).items():
            scales[name] = float(values.mean()), 1.0
        return replace(self, scheme=ties.scheme, scales=scales, shares=tuple(ties.shares.tolist()))

    def graph(
        self, ties: LabelledTies, most: int, groups: Mapping[str, Sequence[str]], hidden_too: bool = False
    ) -> FactorGraph:
        """With a block of attributes for each group of features.

        Counts of labels are filled in for the training ties, and for the unlabelled ones if `hidden_too`.
        """
        columns, rows = dict(ties.evidence.attributes), ties.examples(most)
        for name, values in training_correlations(ties, most).items():
            columns[name] = np.full(len(ties.labels), np.nan, np.float32)
            columns[name][rows] = values
        if hidden_too:
            for name, values in ties.evidence.correlations(ties.labels, ties.unknown).items():
                columns[name][ties.unknown] = values
        matrices = {group: self._matrix(columns, names, len(ties.labels)) for group, names in groups.items()}
        factors = ties.evidence.factors(ties.shares, self.parts_used)
        return FactorGraph(ties.labels, matrices, factors, len(ties.shares))

    def guesses(self, ties: LabelledTies, most: int) -> np.ndarray | None:
        """Every tie's probabilities from its attributes alone, which stand in for hidden neighbours."""
        if not len(ties.unknown):
            return None
        names = [name for name in self.scales if name in ties.evidence.attributes]
        matrix = self._matrix(ties.evidence.attributes, names, len(ties.labels))
        graph = FactorGraph(ties.labels, {"attributes": matrix}, n_states=len(ties.shares))
        return normalized(
            graph.unary(
                fit_pseudolikelihood(
                    [graph], l2=L2, rows=[ties.examples(min(most, MOST_FOR_GUESSES))]
                ).weights
            )
        )

    def with_weights(self, graph: FactorGraph, groups: Mapping[str, Sequence[str]], fit: Fit) -> Self:
        slopes = {
            name: tuple(weights)
            for group, names in groups.items()
            for name, weights in zip(names, fit.weights[group].tolist(), strict=True)
        }
        return replace(
            self,
            slopes=slopes,
            intercepts=tuple(fit.weights[graph.name].tolist()),
            factor_weights={factors.name: fit.weights[factors.name] for factors in graph.factors},
            traces={"pseudo-likelihood": fit.trace},
        )

    def inferring(self, evidence: Evidence) -> Callable[[np.ndarray, Sequence[float]], Inference]:
        """A function from labels, and the strengths to try, to the beliefs about the other ties."""
        size = len(next(iter(evidence.attributes.values())))
        fixed = self._effect(evidence.attributes, size) + np.array(self.intercepts)
        potentials = [
            factors.potentials(dict(self.factor_weights), len(self.shares))
            for factors in evidence.factors(np.array(self.shares), self.parts_used)
            if factors.name in self.factor_weights
        ]

        def infer(labels: np.ndarray, strengths: Sequence[float]) -> Inference:
            unary, hidden = fixed.copy(), np.flatnonzero(labels < 0)
            for rows in (hidden[block] for block in blocks(len(hidden), BLOCK)):
                unary[rows] += self._effect(evidence.correlations(labels, rows), len(rows))
            beliefs, strength = _settle(unary, potentials, labels, strengths)
            return Inference(unary.astype(np.float32), beliefs.astype(np.float32), strength)

        return infer

    def inputs(self, ties: LabelledTies, rows: np.ndarray) -> Columns:
        columns = attributes_of(ties, rows) | ties.evidence.correlations(ties.labels, rows)
        return {name: columns[name] for name in self.slopes if name in columns}

    def margins(self, ties: LabelledTies, rows: np.ndarray) -> np.ndarray:
        found = inference(ties, self)
        return found.unary[rows].astype(np.float64) + found.messages(rows)

    def parts(self, ties: LabelledTies, rows: np.ndarray) -> Explanation:
        totals = {INFERRED: inference(ties, self).messages(rows)}
        for name, values in self.inputs(ties, rows).items():
            effect = np.outer(self._standardised(name, values), self.slopes[name])
            totals[reason_of(name)] = totals.get(reason_of(name), 0) + effect
        return Explanation(np.array(self.intercepts), totals)


def attributes_of(ties: LabelledTies, rows: np.ndarray) -> Columns:
    return {name: values[rows] for name, values in ties.evidence.attributes.items()}


@per_object
def training_correlations(ties: LabelledTies, most: int) -> Columns:
    return ties.training(ties.evidence.correlations, most)


@per_object
def _learned(ties: LabelledTies, parts: tuple[str, ...], most: int) -> Pfg:
    """Once, for PFG itself and for the method that stacks on it."""
    model = Pfg(ties.scheme, parts).scaled_to(ties, most)
    guesses, groups = model.guesses(ties, most), {"features": list(model.scales)}
    graph = model.graph(ties, most, groups)
    return model.with_weights(
        graph, groups, fit_pseudolikelihood([graph], [guesses], l2=L2, rows=[ties.examples(most)])
    )


@per_object
def inference(ties: LabelledTies, model: Pfg) -> Inference:
    return model.inferring(ties.evidence)(ties.labels, STRENGTHS)


def _settle(
    unary: np.ndarray, factors: Sequence[Potentials], labels: np.ndarray, strengths: Sequence[float]
) -> tuple[np.ndarray, float]:
    """The beliefs at the first of the `strengths` at which they stop moving, and that strength.

    Weights learned among known labels can be strong enough for hidden ties to talk one another into any type at
    all. Beliefs that keep moving show this, and the factors between hidden ties are then weakened. Factors that
    share no tie, as those between mirrors, form no loop of their own and keep their strength.
    """
    unary, open_factors = condition(unary, factors, labels)
    for strength in strengths:
        weakened = [
            replace(group, log_tables=group.log_tables * strength)
            if strength < 1 and np.bincount(group.scopes.ravel()).max() > 1
            else group
            for group in open_factors
        ]
        beliefs = early = propagate(unary, weakened, SWEEPS, TOLERANCE, damping=DAMPING)
        if len(strengths) > 1:
            beliefs = propagate(unary, weakened, FURTHER_SWEEPS, TOLERANCE, damping=DAMPING, start=early)
            if np.abs(beliefs.marginals - early.marginals).sum() / 2 <= SETTLED * np.sum(labels < 0):
                break
    return beliefs.marginals, strength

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
from tiecast.models.blend import Columns, matrix_of
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.studies.ties.attributes import DIMENSIONS, LEADERS, reason_of
from tiecast.studies.ties.base import BLOCK, TieModel
from tiecast.studies.ties.evidence import Evidence, columns_of
from tiecast.studies.ties.label_features import INFERRED
from tiecast.studies.ties.labelled import LabelledTies

PFG_PARTS = ("dimensions", "constraints", "SB", "SS", "SH", "OL")
"""Social dimensions, mirrors, and the theories: balance, status, structural holes and opinion leaders."""
OWN_REASONS = {"dimensions": DIMENSIONS, "OL": LEADERS}
"""The parts that enter as attributes, and not as factors."""
L2 = 10.0
ROWS_AT_ONCE = 10_000
MOST_DEVIATIONS, MOST_FOR_GUESSES = 6, 10_000
DAMPING, TOLERANCE = 0.2, 1e-3
SWEEPS, FURTHER_SWEEPS = 10, 4
STRENGTHS = (1.0, 0.7, 0.5, 0.35, 0.25)
SETTLED = 2e-4


@dataclass(frozen=True, eq=False)
class Inference:
    """What belief propagation found.

    Attributes:
        numbers: each tie's row in the two arrays. Labelled ties share a row for each type.
        unary: the unlabelled ties' log-potentials from their own features.
        beliefs: the probability of each type.
        strength: by which the factors were scaled for the beliefs to settle.
    """

    numbers: np.ndarray
    unary: np.ndarray
    beliefs: np.ndarray
    strength: float

    def log_beliefs(self, ties: np.ndarray) -> np.ndarray:
        return np.log(self.beliefs[self.numbers[ties]] + 1e-9)

    def messages(self, ties: np.ndarray) -> np.ndarray:
        """What the factors add to the log probabilities."""
        return self.log_beliefs(ties) - np.log(normalized(self.unary[self.numbers[ties]]) + 1e-9)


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

    def standardised(self, columns: Columns, names: Sequence[str], rows: slice) -> np.ndarray:
        """Rows × names. A missing value becomes the mean."""
        matrix = matrix_of(columns, names, rows)
        means, spreads = np.array([self.scales[name] for name in names], np.float32).reshape(-1, 2).T
        matrix -= means
        matrix /= spreads
        matrix[np.isnan(matrix)] = 0
        return matrix.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS, out=matrix)

    def effect(self, columns: Columns, size: int) -> np.ndarray:
        """(size, types): what the columns add to the log-potentials."""
        names = [name for name in self.slopes if name in columns]
        slopes = np.array([self.slopes[name] for name in names], np.float32).reshape(-1, len(self.shares))
        return np.vstack(
            [self.standardised(columns, names, rows) @ slopes for rows in blocks(size, ROWS_AT_ONCE)]
        )

    def from_attributes(self, ties: LabelledTies) -> np.ndarray:
        """Every tie's log-potentials, as far as they need no labels."""
        return self.effect(ties.evidence.attributes, len(ties.labels)) + np.array(self.intercepts, np.float32)

    def scaled_to(self, ties: LabelledTies, most: int) -> Self:
        """Ready to learn: with the scheme, the shares and the scale of each feature that varies."""
        dropped = [OWN_REASONS[part] for part in OWN_REASONS if part not in self.parts_used]
        scales = {
            name: scale for name, scale in _scales(ties.evidence).items() if reason_of(name) not in dropped
        }
        for name, values in training_correlations(ties, most).items():
            scales[name] = float(values.mean()), 1.0
        return replace(self, scheme=ties.scheme, scales=scales, shares=tuple(ties.shares.tolist()))

    def training_graph(
        self, ties: LabelledTies, most: int, groups: Mapping[str, Sequence[str]]
    ) -> FactorGraph:
        """With a block for each group of features, which holds the rows of the training ties alone."""
        rows = ties.examples(most)
        columns = attributes_of(ties, rows) | training_correlations(ties, most)
        matrices = {
            group: self.standardised(columns, names, slice(0, len(rows))) for group, names in groups.items()
        }
        factors = ties.evidence.factors(ties.shares, self.parts_used)
        return FactorGraph(ties.labels, matrices, factors, len(ties.shares))

    def guesses(self, ties: LabelledTies, most: int) -> np.ndarray | None:
        """Every tie's probabilities from its attributes alone, which stand in for hidden neighbours."""
        if not len(ties.unknown):
            return None
        rows = ties.examples(min(most, MOST_FOR_GUESSES))
        names = [name for name in self.scales if name in ties.evidence.attributes]
        matrix = self.standardised(attributes_of(ties, rows), names, slice(0, len(rows)))
        graph = FactorGraph(ties.labels, {"attributes": matrix}, n_states=len(ties.shares))
        fit = fit_pseudolikelihood([graph], l2=L2, rows=[rows])
        return normalized(self.with_weights(graph, {"attributes": names}, fit).from_attributes(ties))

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

    def inputs(self, ties: LabelledTies, rows: np.ndarray) -> Columns:
        columns = attributes_of(ties, rows) | ties.evidence.correlations(ties.labels, rows)
        return {name: columns[name] for name in self.slopes if name in columns}

    def margins(self, ties: LabelledTies, rows: np.ndarray) -> np.ndarray:
        found = inference(ties, self)
        return found.unary[found.numbers[rows]].astype(np.float64) + found.messages(rows)

    def parts(self, ties: LabelledTies, rows: np.ndarray) -> Explanation:
        totals = {INFERRED: inference(ties, self).messages(rows)}
        columns = self.inputs(ties, rows)
        matrix = self.standardised(columns, list(columns), slice(0, len(rows)))
        for name, values in zip(columns, matrix.T, strict=True):
            effect = np.outer(values, self.slopes[name])
            totals[reason_of(name)] = totals.get(reason_of(name), 0) + effect
        return Explanation(np.array(self.intercepts), totals)


def attributes_of(ties: LabelledTies, rows: np.ndarray) -> Columns:
    return columns_of((name, values[rows]) for name, values in ties.evidence.attributes.items())


@per_object
def _scales(evidence: Evidence) -> dict[str, tuple[float, float]]:
    """The mean and spread of each attribute that varies."""
    scales = {}
    for name, values in evidence.attributes.items():
        given = values[~np.isnan(values)].astype(np.float64)
        if len(given) and np.ptp(given) > 1e-6:
            # Scaling a rare flag up would let a few ties outweigh the penalty on its weight.
            flag = ((given == 0) | (given == 1)).all()
            scales[name] = float(given.mean()), 0.5 if flag else float(given.std())
    return scales


@per_object
def training_correlations(ties: LabelledTies, most: int) -> Columns:
    return ties.training(ties.evidence.correlations, most)


@per_object
def _learned(ties: LabelledTies, parts: tuple[str, ...], most: int) -> Pfg:
    """Once, for PFG itself and for the method that stacks on it."""
    model = Pfg(ties.scheme, parts).scaled_to(ties, most)
    guesses, groups = model.guesses(ties, most), {"features": list(model.scales)}
    graph = model.training_graph(ties, most, groups)
    return model.with_weights(
        graph, groups, fit_pseudolikelihood([graph], [guesses], l2=L2, rows=[ties.examples(most)])
    )


@per_object
def inferring(ties: LabelledTies, model: Pfg) -> Callable[[np.ndarray, Sequence[float]], Inference]:
    """A function from any labels of these ties, and the strengths to try, to the beliefs about the rest."""
    evidence, fixed = ties.evidence, model.from_attributes(ties)
    potentials = [
        factors.potentials(dict(model.factor_weights), len(model.shares))
        for factors in evidence.factors(np.array(model.shares), model.parts_used)
        if factors.name in model.factor_weights
    ]

    def infer(labels: np.ndarray, strengths: Sequence[float]) -> Inference:
        hidden = np.flatnonzero(labels < 0).astype(np.int32)
        unary = fixed.take(hidden, axis=0)
        for block in blocks(len(hidden), BLOCK):
            unary[block] += model.effect(evidence.correlations(labels, hidden[block]), len(hidden[block]))
        conditioned, open_factors, numbers = condition(unary, potentials, labels)
        beliefs, strength = _settle(conditioned, open_factors, strengths)
        return Inference(numbers, unary, beliefs, strength)

    return infer


@per_object
def inference(ties: LabelledTies, model: Pfg) -> Inference:
    return inferring(ties, model)(ties.labels, STRENGTHS)


def _settle(
    unary: np.ndarray, factors: Sequence[Potentials], strengths: Sequence[float]
) -> tuple[np.ndarray, float]:
    """The beliefs at the first of the `strengths` at which they stop moving, and that strength.

    Weights that were learned among known labels can be so strong that hidden ties reinforce one another's errors
    around loops. Their beliefs then keep moving, and the factors are weakened. A group of factors that share no
    tie, such as those between mirrors, forms no loop and keeps its strength.
    """
    for strength in strengths:
        weakened = [
            replace(group, log_tables=group.log_tables * strength)
            if strength < 1 and np.bincount(group.scopes.ravel()).max() > 1
            else group
            for group in factors
        ]
        found = propagate(unary, weakened, SWEEPS, TOLERANCE, damping=DAMPING)
        beliefs = found.marginals.astype(np.float32)
        if len(strengths) > 1:
            found = propagate(unary, weakened, FURTHER_SWEEPS, TOLERANCE, damping=DAMPING, start=found)
            early, beliefs = beliefs, found.marginals.astype(np.float32)
            if np.abs(beliefs - early).sum() / 2 <= SETTLED * len(unary):
                break
        del found
    return beliefs, strength

"""The methods that are only compared with: simple rules, and the paper's SVM, gradient learner and TranFG."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from tiecast.errors import NotApplicable
from tiecast.factorgraph.likelihood import fit_likelihood
from tiecast.factorgraph.model import FactorGraph
from tiecast.factorgraph.pseudolikelihood import fit_pseudolikelihood
from tiecast.models.base import Examples, Model
from tiecast.models.blend import Blend, Columns
from tiecast.models.linear import Regression
from tiecast.network.ready_graph import Dataset
from tiecast.studies.ties.attributes import LEADER_PATTERNS
from tiecast.studies.ties.factors import MIRRORS, SUCCESSION
from tiecast.studies.ties.label_features import PRIOR_TIES, types_by_actor
from tiecast.studies.ties.labelled import LabelledTies, scheme_of, ties_of
from tiecast.studies.ties.layout import Layout, find_ties
from tiecast.studies.ties.methods import TieRegression
from tiecast.studies.ties.pfg import L2, PFG_PARTS, Pfg, attributes_of, training_correlations
from tiecast.studies.ties.scheme import Scheme

SOURCE_EXAMPLES = 20_000
SOURCE_PARTS = tuple(part for part in PFG_PARTS if part != "dimensions")


def usual_types(ties: LabelledTies, layout: Layout, rows: np.ndarray) -> np.ndarray:
    """The types that the source usually gives, times those that the target usually gets. A known mirror decides."""
    counts, shares = list(types_by_actor(layout, ties.labels, len(ties.shares)).values()), ties.shares
    given, received = counts[0].T[layout.source[rows]], counts[-1].T[layout.target[rows]]
    usual = (given + PRIOR_TIES * shares) * (received + PRIOR_TIES * shares) / shares
    mirrored = layout.of_mirror(ties.labels, -1)[rows, None] == np.arange(len(shares))
    return usual / usual.sum(axis=1, keepdims=True) + 10 * mirrored


def heaviest_use(ties: LabelledTies, layout: Layout, rows: np.ndarray) -> np.ndarray:
    """Of two types, the focus type goes to the ties that carry the largest share of their source's traffic."""
    totals = layout.sum_by_actor(layout.traffic, layout.source)
    share = layout.traffic[rows] / np.maximum(totals[layout.source[rows]], 1e-9)
    return np.column_stack([1 - share, share])


@dataclass(frozen=True, eq=False)
class TieRule(Model):
    """One of the two rules above, which need no fitting."""

    scheme: Scheme
    rule: Callable[[LabelledTies, Layout, np.ndarray], np.ndarray]

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        ties = ties_of(network, scheme_of(network, self.scheme))
        assert ties.layout is not None
        scores = self.rule(ties, ties.layout, find_ties(ties.layout.network, examples.actors))
        return (scores / scores.sum(axis=1, keepdims=True))[:, np.argsort(ties.scheme.types)]


@dataclass(frozen=True, eq=False)
class AttributeSvm(TieRegression):
    """A linear SVM on the attributes alone."""

    blend: Blend = field(default=Blend((Regression(c=0.1 / L2, svm=True),)))

    def training_inputs(self, ties: LabelledTies, most: int) -> Columns:
        return attributes_of(ties, ties.examples(most))

    def inputs(self, ties: LabelledTies, rows: np.ndarray) -> Columns:
        return attributes_of(ties, rows)


@dataclass(frozen=True, eq=False)
class PfgByGradient(Pfg):
    """PFG's weights, moved along the likelihood's gradient."""

    def learn(self, ties: LabelledTies, most: int, seed: int) -> Self:
        start = super().learn(ties, most, seed)
        groups = {"features": list(start.slopes)}
        # This learner needs every tie's features. Counts of labels stay missing for labelled ties outside the sample.
        columns, unknown = (
            dict(ties.evidence.attributes),
            ties.evidence.correlations(ties.labels, ties.unknown),
        )
        for name, values in training_correlations(ties, most).items():
            columns[name] = np.full(len(ties.labels), np.nan, np.float32)
            columns[name][ties.examples(most)], columns[name][ties.unknown] = values, unknown[name]
        matrix = start.standardised(columns, groups["features"], slice(0, len(ties.labels)))
        graph = replace(start.training_graph(ties, most, {}), attributes={"features": matrix})
        weights = {graph.name: np.array(start.intercepts), "features": np.array(list(start.slopes.values()))}
        steps = ties.scheme.settings.gradient_steps
        fit = fit_likelihood([graph], weights | dict(start.factor_weights), l2=L2, steps=steps, rate=0.01)
        return replace(start.with_weights(graph, groups, fit), traces={"likelihood": fit.trace})


@dataclass(frozen=True, eq=False)
class TranFg(Pfg):
    """PFG, learned jointly with a labelled source that shares the theories' weights.

    Two ready-made graphs share the weights of the attributes and factors that they name alike.
    """

    source: Callable[[], LabelledTies] | None = None

    def learn(self, ties: LabelledTies, most: int, seed: int) -> Self:
        assert self.source is not None
        source = self.source()
        if not all(len(side.scheme.types) == 2 and side.scheme.oriented for side in (ties, source)):
            raise NotApplicable(
                "TranFG needs two tie types in each network, and to know which of them means friend or "
                "superior: give --positive, or a sign column."
            )
        if type(ties.evidence) is not type(source.evidence):
            raise NotApplicable("A ready-made factor graph and a network have no weights in common.")
        ours, theirs = (
            self.scaled_to(ties, most),
            Pfg(source.scheme, SOURCE_PARTS).scaled_to(source, SOURCE_EXAMPLES),
        )
        common = [name for name in ours.scales if name in theirs.scales]
        shared = [name for name in common if name in LEADER_PATTERNS or name.startswith("attributes: ")]
        groups = {"shared": shared, "target": [name for name in ours.scales if name not in shared]}
        their_groups = {"shared": shared, "source": [name for name in theirs.scales if name not in shared]}
        graph = ours.training_graph(ties, most, groups)
        fit = fit_pseudolikelihood(
            [graph, _as_source(theirs.training_graph(source, SOURCE_EXAMPLES, their_groups))],
            [ours.guesses(ties, most), theirs.guesses(source, SOURCE_EXAMPLES)],
            l2=L2,
            rows=[ties.examples(most), source.examples(SOURCE_EXAMPLES)],
        )
        return ours.with_weights(graph, groups, fit)


def _as_source(graph: FactorGraph) -> FactorGraph:
    """With names of its own for the weights that no theory is about."""
    factors = [
        replace(group, name=f"source {group.name}") if group.name in (SUCCESSION, MIRRORS) else group
        for group in graph.factors
    ]
    return replace(graph, factors=factors, name="source intercept")

"""The talk's methods: linear models of a triad's attributes, and TriadFG, which adds correlation between triads.

In TriadFG, triads that share their closing pair close together. Their factor is an equality, which is eliminated
exactly by giving them one variable. Triads that share a tie and a middle are joined by a learned factor.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import expit

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.factorgraph.likelihood import fit_likelihood
from tiecast.factorgraph.model import FactorGraph, Weights, crowding_strengths, make_factors
from tiecast.factorgraph.pseudolikelihood import fit_pseudolikelihood
from tiecast.graph.open_triads import Triads, open_triads_of
from tiecast.models.base import Examples, Model
from tiecast.models.linear import Regression
from tiecast.models.pair_model import RecentActivity, seen
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.papers.closure.attributes import SLIDES_GROUPS, triad_attributes
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import chained, derive_rng, derive_seed
from tiecast.studies.closure.rounds import training_rounds

HIDDEN = -1
LIKELIHOOD_STEPS = 15


def triads_of(network: Dataset, examples: Examples) -> Triads:
    return _triads(examples, seen(network))


@per_object
def _triads(examples: Examples, network: Network) -> Triads:
    return open_triads_of(network).named(examples.actors)


@dataclass(frozen=True)
class ActivityAtMedian(Model):
    """Recent activity, on a scale that passes one half at its median among the known triads, if there are any."""

    median: float = 1.0

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        return (
            self if known is None else replace(self, median=np.median(RecentActivity().score(network, known)))
        )

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        product = RecentActivity().score(network, examples)
        return product / (product + max(self.median, 1e-30))


@dataclass(frozen=True, eq=False)
class SharedPair(Model):
    """Whether another sampled triad has the same closing pair: the leak of a balanced sample, and no more."""

    known: Examples | None = None

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        return replace(self, known=known)

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        triads = triads_of(network, examples)
        pairs = (triads if self.known is None else triads + triads_of(network, self.known)).pair_numbers
        return (np.bincount(pairs)[pairs[: len(triads)]] > 1).astype(float)


@dataclass(frozen=True, eq=False)
class TriadRegression(Model):
    """Logistic regression or an SVM on the attributes, learned from `known` or else from the earlier intervals."""

    settings: ClosureSettings
    groups: tuple[str, ...] = SLIDES_GROUPS
    learner: Regression = field(default_factory=Regression)

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        if known is not None:
            samples = [(seen(network), triads_of(network, known), known.answers, np.ones(len(known)))]
        else:
            rounds = training_rounds(seen(network), self.settings)
            drawn = (
                (past, past.cases(self.settings.training_triads, derive_seed(seed, past.end)))
                for past in rounds
            )
            samples = [(past.snapshot, cases.triads, cases.closed, cases.weights) for past, cases in drawn]
        parts = [
            (triad_attributes(*sample[:2], self.settings, self.groups), *sample[2:]) for sample in samples
        ]
        rows, closed, weights = map(np.concatenate, zip(*parts, strict=True))
        if closed.all() or not closed.any():
            raise NotApplicable("The triads to learn from all had the same outcome.")
        # The penalty is to weigh against the closures that were seen, not those that they stand for.
        learner = self.learner.fit(
            rows, closed, None if self.learner.svm else weights / weights[closed].mean()
        )
        return replace(self, learner=learner)

    def margins(self, network: Network, triads: Triads) -> np.ndarray:
        return self.learner.margins(triad_attributes(network, triads, self.settings, self.groups))

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        return expit(self.margins(seen(network), triads_of(network, examples)))


@dataclass(frozen=True, eq=False)
class TriadFG(Model):
    """Given `known` triads, it learns in one graph with the tested ones. Otherwise it learns on the last interval."""

    attributes: TriadRegression
    known: Examples | None = None
    weights: Weights | None = None
    seed: int = 0

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        fitted = replace(self, attributes=self.attributes.fit(network, known, seed), known=known, seed=seed)
        if known is not None:
            return fitted
        settings = self.attributes.settings
        past = training_rounds(seen(network), settings)[0]
        sample = past.open_triads.sample(settings.test_triads, derive_seed(seed, "graph"))
        sample = sample[past.observed(sample.actors[:, ::2])]
        if not (closed := past.closes(sample)).any():
            raise NotApplicable("None of the triads sampled for training closed. Raise `test_triads`.")
        graph = triad_graph(sample, fitted.attributes.margins(past.snapshot, sample), closed, seed)
        return replace(fitted, weights=_learn(graph, forward=True))

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        triads, labels = triads_of(network, examples), np.full(len(examples), HIDDEN)
        if self.known is not None:
            triads, labels = triads + triads_of(network, self.known), np.append(labels, self.known.answers)
        graph = triad_graph(triads, self.attributes.margins(seen(network), triads), labels, self.seed)
        beliefs = graph.infer(self.weights or _learn(graph, forward=False))
        return beliefs.marginals[triads.pair_numbers[: len(examples)], 1]


def triad_graph(triads: Triads, margins: np.ndarray, labels: np.ndarray, seed: int) -> FactorGraph:
    """A variable for each of `triads.pair_numbers`, whose attribute is its triads' mean log odds."""
    pairs = triads.pair_numbers
    sizes = np.bincount(pairs)
    states = np.full(len(sizes), HIDDEN)
    states[pairs[labels != HIDDEN]] = labels[labels != HIDDEN]
    # A tie of a hub lies in thousands of triads, so those are chained, in random order, not all joined.
    scopes = pairs[chained(triads.legs.ravel(), derive_rng(seed, "chains")) // 2]
    shared_tie = make_factors("shared tie", scopes, symmetric=True, strengths=crowding_strengths(scopes))
    attributes = (np.bincount(pairs, margins) / sizes).astype(np.float32)[:, None]
    return FactorGraph(states, {"attributes": attributes}, [shared_tie])


def _learn(graph: FactorGraph, forward: bool) -> Weights:
    """The slides' gradient, from a start that suits how the weights will be used.

    Pseudo-likelihood leans on the neighbours' labels. Forward in time none is known, and on a dense graph its
    weights then tip every belief one way, so there the start has no correlation.
    """
    first = replace(graph, factors=()) if forward else graph
    start = fit_pseudolikelihood([first], most_labels=len(graph.labels)).weights
    return fit_likelihood([graph], start, steps=LIKELIHOOD_STEPS, sweeps=2).weights

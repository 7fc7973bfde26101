"""Carry what one network's labels teach over to a network with few labels or none.

Counts and amounts mean different things in different networks, so the model that travels sees only each tie's rank
among the ties of its own network.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tiecast.errors import NotApplicable
from tiecast.factorgraph.propagation import normalized
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.blend import Columns
from tiecast.models.calibration import fit_calibration
from tiecast.models.linear import Regression
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.cache import per_object
from tiecast.studies.ties import attributes
from tiecast.studies.ties.attributes import reason_of
from tiecast.studies.ties.base import TieModel
from tiecast.studies.ties.evidence import NetworkEvidence, columns_of
from tiecast.studies.ties.labelled import LabelledTies, scheme_of, ties_of
from tiecast.studies.ties.methods import StackedTies
from tiecast.studies.ties.pfg import L2
from tiecast.studies.ties.scheme import Scheme, tie_types, types_of

FEWEST_LABELS = 10
MOST_SOURCE_TIES, MOST_RANKED = 20_000, 5_000
SPARSEST = 0.05
"""With this fraction of the labelled share that a model was fitted at, ranks alone predict about as well."""
PENALTY = 0.2
SOURCE_WORTH = 10
"""The source counts as much as this many of the target's labels outside its commonest type."""
UNMATCHED = (
    "Transfer needs the same names for the types in both networks, or two types in each and to know which of them "
    "means friend or superior: give --positive, or a sign column."
)


def _comparable(evidence: NetworkEvidence, rows: np.ndarray | slice) -> Columns:
    """The features that any network can have."""
    usage = columns_of((name, values[rows]) for name, values in evidence.usage.items())
    return usage | dict(attributes.undirected_usage(evidence.layout, evidence.usage, rows))


@per_object
def _sorted_samples(evidence: NetworkEvidence) -> Columns:
    """Of each comparable feature that varies."""
    columns = _comparable(evidence, slice(None, None, len(evidence.layout) // MOST_RANKED + 1))
    samples = {name: np.sort(values[~np.isnan(values)]) for name, values in columns.items()}
    return {name: sample for name, sample in samples.items() if len(sample) and sample[0] < sample[-1]}


def normal_scores(ties: LabelledTies, rows: np.ndarray) -> Columns:
    """Each feature's rank among the network's ties, as a quantile of the normal distribution; 0 if missing."""
    assert isinstance(ties.evidence, NetworkEvidence)
    values, columns = _comparable(ties.evidence, rows), {}
    for name, sample in _sorted_samples(ties.evidence).items():
        ranks = sum(sample.searchsorted(values[name], side) for side in ("left", "right"))
        scores = ndtri((ranks + 1) / (2 * len(sample) + 2))
        columns[f"{name}, as a rank"] = np.where(np.isnan(values[name]), 0, scores)
    return columns


@dataclass(frozen=True, eq=False)
class RankModel(TieModel):
    """A regression on ranks, which needs no label in the network that it is asked about.

    That network may lack times, weights or directions. The features' `covariance` then gives the slopes that best
    stand in for the full regression on the features that are left.
    """

    names: tuple[str, ...] = ()
    covariance: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    slopes: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    intercepts: np.ndarray = field(default_factory=lambda: np.empty(0))

    def ties(self, network: Dataset) -> LabelledTies:
        if not isinstance(network, Network):
            raise NotApplicable("A ready-made factor graph and a network have no features in common.")
        own = scheme_of(network, self.scheme)
        return ties_of(network, replace(own, types=self.scheme.types, focus=self.scheme.focus))

    def learn(self, ties: LabelledTies, most: int, seed: int) -> Self:
        rows = ties.examples(min(most, MOST_SOURCE_TIES))
        columns = normal_scores(ties, rows)
        matrix = np.array(list(columns.values())).reshape(-1, len(rows)).T
        # The penalty grows with the labels, since more labels of one network say little more about another.
        strength = 1 / (PENALTY * len(rows) * ties.shares.min() + L2)
        found = Regression(c=strength).fit(matrix, ties.labels[rows], n_classes=len(ties.shares))
        assert found.slopes is not None and found.intercepts is not None
        return replace(
            self,
            scheme=Scheme(ties.scheme.settings, ties.scheme.dimensions, ties.scheme.types, ties.scheme.focus),
            names=tuple(columns),
            covariance=matrix.T @ matrix / len(rows),
            slopes=found.slopes,
            intercepts=found.intercepts - found.means @ found.slopes,
        )

    def inputs(self, ties: LabelledTies, rows: np.ndarray) -> Columns:
        return {name: values for name, values in normal_scores(ties, rows).items() if name in self.names}

    def parts(self, ties: LabelledTies, rows: np.ndarray) -> Explanation:
        columns = self.inputs(ties, rows)
        kept = [self.names.index(name) for name in columns]
        ridge = self.covariance + 0.01 * np.eye(len(self.names))
        slopes = np.linalg.solve(ridge[np.ix_(kept, kept)], ridge[kept] @ self.slopes)
        totals = {attributes.DEGREES: np.zeros((len(rows), len(self.intercepts)))}
        for (name, values), slope in zip(columns.items(), slopes, strict=True):
            totals[reason_of(name)] = totals.get(reason_of(name), 0) + np.outer(values, slope)
        return Explanation(self.intercepts, totals)

    def margins(self, ties: LabelledTies, rows: np.ndarray) -> np.ndarray:
        return self.intercepts + sum(self.parts(ties, rows).contributions.values())


def matched_types(target: Dataset, source: Dataset, blank: Scheme) -> tuple[str, ...]:
    """The target's name for each of the source's types, in the order of the source's scheme."""
    if not (isinstance(target, Network) and isinstance(source, Network)):
        raise NotApplicable("A ready-made factor graph and a network have no features in common.")
    theirs, ours = blank.with_types(types_of(source), source.positive), types_of(target)
    others = [name for name in ours if name != target.positive]
    if len(theirs.types) == 2 and theirs.oriented and target.positive is not None and len(others) < 2:
        if (other := (others or theirs.types)[0]) != target.positive:
            return other, target.positive
    elif set(ours) <= set(theirs.types):
        return theirs.types
    raise NotApplicable(UNMATCHED)


@per_object
def _learned_from(source: Dataset, blank: Scheme) -> RankModel:
    return RankModel(blank).fit(source, None, blank.seed)


@dataclass(frozen=True, eq=False)
class Transferred(TieModel):
    """The source network's `RankModel`, blended with models of the target's own labels as far as there are some.

    Attributes:
        members: each model with its share of the margins. The source's is the first.
    """

    source: Dataset | None = field(default=None, metadata={"stored": False})
    members: tuple[tuple[float, TieModel], ...] = ()

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        assert self.source is not None
        types = matched_types(network, self.source, self.scheme)
        lent = _learned_from(self.source, self.scheme)
        lent = replace(lent, scheme=replace(lent.scheme, types=types))
        started = replace(self, source=None, members=((1.0, lent),))
        return started.learn(lent.ties(network), self.most_examples(known), seed)

    def learn(self, ties: LabelledTies, most: int, seed: int) -> Self:
        """The source counts for less as the target has more labels, and as it predicts those labels worse."""
        if not ties.minority:
            return replace(self, scheme=ties.scheme)
        lent, rows = self.members[0][1], ties.examples(min(most, MOST_SOURCE_TIES))
        answered = Examples(rows[:, None], truth=ties.labels[rows, None] == np.arange(len(ties.shares)))
        guesses = normalized(lent.margins(ties, rows))
        fitness = fit_calibration(guesses, answered, exclusive=True, foreign=True).slope
        scarcity = SOURCE_WORTH / (ties.minority + SOURCE_WORTH)
        trust = scarcity * min(fitness, 1)
        # On very few labels the ranks do better than the stack, with its many features.
        ranks, stack = (kind(ties.scheme).learn(ties, most, seed) for kind in (RankModel, StackedTies))
        members = (trust, lent), ((1 - trust) * scarcity, ranks), ((1 - trust) * (1 - scarcity), stack)
        return replace(self, scheme=ties.scheme, members=members)

    def inputs(self, ties: LabelledTies, rows: np.ndarray) -> Columns:
        return {
            name: values for _, model in self.members for name, values in model.inputs(ties, rows).items()
        }

    def margins(self, ties: LabelledTies, rows: np.ndarray) -> np.ndarray:
        return np.add.reduce([share * model.margins(ties, rows) for share, model in self.members])

    def parts(self, ties: LabelledTies, rows: np.ndarray) -> Explanation:
        baseline = np.zeros(len(ties.shares))
        totals: Columns = {}
        for share, model in self.members:
            found = model.parts(ties, rows)
            baseline += share * found.baseline
            for reason, values in found.contributions.items():
                totals[reason] = totals.get(reason, 0) + share * values
        return Explanation(baseline, totals)


@dataclass(frozen=True, eq=False)
class WithFallback(Model):
    """The model that a user keeps. Where a network has too few labels for `model` to go on, `fallback` answers."""

    model: TieModel
    fallback: TieModel
    fewest_labels: int
    smallest_share: float

    def _for(self, network: Dataset) -> TieModel:
        assert isinstance(network, Network)
        enough = _n_labelled(network) >= max(self.fewest_labels, self.smallest_share * len(network.links))
        return self.model if enough else self.fallback

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        return self._for(network).score(network, examples)

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        return self._for(network).features(network, examples)

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        return self._for(network).explain(network, examples)


@per_object
def _n_labelled(network: Network) -> int:
    return int(tie_types(network).count())


def with_fallback(network: Network, model: TieModel, seed: int) -> Model:
    """`model` was fitted on the `network`."""
    if isinstance(model, Transferred) and len(model.members) == 1:
        return model.members[0][1]
    # A model that transfer helped has too few labels of its own to teach another network.
    fallback = (
        model.members[0][1]
        if isinstance(model, Transferred)
        else RankModel(model.scheme).fit(network, None, seed)
    )
    labelled = _n_labelled(network)
    return WithFallback(
        model, fallback, min(FEWEST_LABELS, labelled), SPARSEST * labelled / len(network.links)
    )

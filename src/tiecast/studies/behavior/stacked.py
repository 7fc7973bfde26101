"""The strongest method: each kind of evidence votes, and one logistic model weighs the votes.

Each vote about a training actor is made without that actor's labels, so the weights are learned on
honest predictions. They are shared by all labels, so rare labels borrow strength and new ones need no refit.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, logsumexp, softmax

from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError
from tiecast.models.base import Examples, Explanation, Model
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.base import actors_of
from tiecast.studies.behavior.labels import known_labels
from tiecast.studies.behavior.voters import Poll, Voter, voters_for
from tiecast.studies.behavior.votes import holders_near

Link = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

MOST_CELLS_OF_A_CLASS = 40_000
MOST_CELLS_IN_ROWS = 200_000
CELLS_AT_ONCE = 200_000
PENALTY = 1.0
CONTEXT_TERMS = 3


@dataclass(frozen=True, eq=False)
class Stacked(Model):
    """Attributes:
    context: the weights of a constant, of the label's rate and of the actor's degree.
    weights: a row for each of the `voters`, with a weight for each scale of its vote.
    """

    store: DimensionStore
    voters: tuple[Voter, ...] = ()
    exclusive: bool = False
    context: tuple[float, ...] = ()
    weights: np.ndarray | None = None

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        network, labels = actors_of(network), known_labels(network)
        polls = [voter.poll(network) for voter in voters_for(network, self.store)]
        actors = labels.training_actors(self.store.seed)
        truth, rng = labels.of(actors), derive_rng(self.store.seed, "cells")
        cells, counts = _whole_rows(truth) if labels.exclusive else _sample_cells(truth, rng)
        rows, columns = np.divmod(cells, truth.shape[1])
        rates = labels.rates[columns]
        terms = [np.ones_like(rates), logit(rates), _activity(network)[actors[rows]]]
        for poll in polls:
            terms += _scales(poll.votes(actors).ravel()[cells], rates)
        link = partial(_one_of, truth.shape[1]) if labels.exclusive else _each_alone
        found = _fit_logistic(np.array(terms), logit(rates), truth.ravel()[cells], counts, link)
        return replace(
            self,
            voters=tuple(poll.voter for poll in polls),
            exclusive=labels.exclusive,
            context=tuple(found[:CONTEXT_TERMS].tolist()),
            weights=found[CONTEXT_TERMS:].reshape(len(polls), -1),
        )

    def _polls(self, network: Network) -> list[Poll]:
        if self.exclusive and not known_labels(network).exclusive:
            raise InputError(
                "The model was fitted where every actor had one label, but here some have several. Fit it again."
            )
        return [voter.poll(network) for voter in self.voters]

    def _margins(
        self, network: Network, polls: list[Poll], actors: np.ndarray
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Each known label's baseline, and what each reason adds to it."""
        assert self.weights is not None
        rates, (constant, of_rate, of_degree) = known_labels(network).rates, self.context
        parts: dict[str, np.ndarray] = {}
        for poll, weights in zip(polls, self.weights, strict=True):
            added = sum(map(np.multiply, weights, _scales(poll.votes(actors), rates)))
            parts[poll.reason] = parts.get(poll.reason, np.zeros(1)) + added
        if not self.exclusive:
            parts["its number of ties"] = np.outer(
                of_degree * _activity(network)[actors], np.ones(len(rates))
            )
        return constant + (1 + of_rate) * logit(rates).astype(np.float64), parts

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        seen, known = actors_of(network), known_labels(network)
        polls, actors = self._polls(seen), examples.actors[:, 0]

        def probabilities(piece: slice) -> np.ndarray:
            baseline, parts = self._margins(seen, polls, actors[piece])
            margins = sum(parts.values(), baseline)
            return softmax(margins, axis=1) if self.exclusive else expit(margins)

        pieces = blocks(len(actors), min(CELLS_AT_ONCE // len(known.names) + 1, 2048)) or [slice(0)]
        return known.in_columns(
            np.vstack(list(map(probabilities, pieces))), examples.labels, known.unseen_rate
        )

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        names, actors = known_labels(network).names, examples.actors[:, 0]
        polls = self._polls(actors_of(network))
        tables = [pd.DataFrame(poll.votes(actors), columns=f"{poll.name}: " + names) for poll in polls]
        return pd.concat(tables, axis=1)

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        seen, known = actors_of(network), known_labels(network)
        polls = self._polls(seen)
        baseline, parts = self._margins(seen, polls, examples.actors[:, 0])
        return Explanation(
            known.in_columns(baseline, examples.labels, logit(known.unseen_rate)),
            {reason: known.in_columns(values, examples.labels, 0) for reason, values in parts.items()},
            neighbours={
                poll.reason: partial(holders_near, poll.graph, known, examples)
                for poll in polls
                if poll.graph is not None
            },
        )


@per_object
def _activity(network: Network) -> np.ndarray:
    """Each actor's log degree, against the labelled actors' mean."""
    log_degrees = np.log(np.maximum(np.diff(network.skeleton.indptr), 0.5), dtype=np.float32)
    return log_degrees - log_degrees[known_labels(network).actors].mean()


def _scales(votes: np.ndarray, rates: np.ndarray) -> list[np.ndarray]:
    """What the log odds are linear in: a vote as it is, and on a scale that levels off."""
    variances = rates * (1 - rates)
    return [2 * votes / np.sqrt(variances), np.arcsinh(votes / (2 * variances))]


def _sample_cells(truth: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Cells of each class, and how many cells each stands for."""
    cells, weights = [], []
    for members in (np.flatnonzero(truth), np.flatnonzero(~truth)):
        cells.append(rng.choice(members, min(len(members), MOST_CELLS_OF_A_CLASS), replace=False))
        weights.append(np.full(len(cells[-1]), len(members) / max(len(cells[-1]), 1)))
    return np.concatenate(cells), np.concatenate(weights)


def _whole_rows(truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `_sample_cells`, with all the cells of the first actors, who are in random order."""
    rows = min(len(truth), MOST_CELLS_IN_ROWS // truth.shape[1])
    return np.arange(rows * truth.shape[1]), np.ones(rows * truth.shape[1])


def _each_alone(margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's part of the log normaliser, and its probability."""
    softplus = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))
    return softplus, np.exp(margins - softplus)


def _one_of(n_labels: int, margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same, where an actor's labels compete."""
    normalisers = logsumexp(margins.reshape(-1, n_labels), axis=1).repeat(n_labels)
    return normalisers / n_labels, np.exp(margins - normalisers)


def _fit_logistic(
    terms: np.ndarray, offsets: np.ndarray, truth: np.ndarray, weights: np.ndarray, link: Link
) -> np.ndarray:
    """Votes get no negative weight: that would learn the trace that leaving out leaves, not the network."""
    from scipy.optimize import minimize

    terms, total = terms.astype(np.float64), weights.sum()
    scales = np.sqrt(np.average(terms**2, axis=1, weights=weights)) + 0.1

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = scaled / scales
        margins = coefficients @ terms + offsets
        normalisers, probabilities = link(margins)
        value = weights @ (normalisers - truth * margins) + PENALTY * coefficients @ coefficients / 2
        gradient = terms @ (weights * (probabilities - truth)) + PENALTY * coefficients
        return value / total, gradient / scales / total

    bounds = [(None, None)] * CONTEXT_TERMS + [(0, None)] * (len(terms) - CONTEXT_TERMS)
    found = minimize(loss, np.zeros(len(terms)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7)
    return (found.x / scales).astype(np.float32)

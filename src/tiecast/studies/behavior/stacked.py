"""The strongest method: several views of the network vote, and one logistic model weighs the votes.

Each vote about a training actor is made without that actor's labels, so the weights are learned on
honest predictions at no cost in refits. They are shared by all labels, so rare labels borrow strength.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp, softmax

from tiecast.runtime.arrays import blocks
from tiecast.runtime.kernels import map_threads
from tiecast.studies.behavior.labels import KnownLabels
from tiecast.studies.behavior.ridge import Ridge, fit_ridge
from tiecast.studies.behavior.votes import label_voters

View = Callable[[np.ndarray], np.ndarray]
"""From rows of actors to their dense features, of unit length."""
Link = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

MOST_CELLS_OF_A_CLASS = 40_000
MOST_CELLS_IN_ROWS = 200_000
CELLS_AT_ONCE = 200_000
PENALTY = 1.0
CONTEXT_TERMS = 3


class Stacked:
    """Each family of `views` is represented by its member with the least leave-one-out error."""

    def __init__(
        self,
        graph: sparse.csr_array,
        views: Sequence[Sequence[View]],
        known: KnownLabels,
        rng: np.random.Generator,
    ) -> None:
        self.known = known
        actors = known.training_actors(rng)
        truth = known.of(actors)
        self.ridges = map_threads(lambda family: _best_ridge(family, actors, truth), views)
        self.voters = label_voters(graph, known, rng)
        log_degrees = np.log(np.maximum(np.diff(graph.indptr), 0.5), dtype=np.float32)
        self.activity = log_degrees - log_degrees[actors].mean()

        votes = [ridge.left_out for _, ridge in self.ridges] + self._label_votes(actors)
        cells, weights = _whole_rows(truth) if known.exclusive else _sample_cells(truth, rng)
        rows, labels = np.divmod(cells, truth.shape[1])
        rates = known.rates[labels]
        terms = _terms([vote.ravel()[cells] for vote in votes], rates, self.activity[actors[rows]])
        link = partial(_one_of, truth.shape[1]) if known.exclusive else _each_alone
        self.coefficients = _fit_logistic(np.array(terms), logit(rates), truth.ravel()[cells], weights, link)

    def __call__(self, actors: np.ndarray) -> np.ndarray:
        pieces = blocks(len(actors), min(CELLS_AT_ONCE // len(self.known.names) + 1, 4096))
        return np.vstack(map_threads(lambda piece: self._probabilities(actors[piece]), pieces))

    def _label_votes(self, actors: np.ndarray) -> list[np.ndarray]:
        return [vote for voter in self.voters for vote in voter(actors)]

    def _probabilities(self, actors: np.ndarray) -> np.ndarray:
        votes = [ridge.predict(view(actors)) for view, ridge in self.ridges] + self._label_votes(actors)
        terms = _terms(votes, self.known.rates, self.activity[actors, None])
        log_odds = sum(map(np.multiply, self.coefficients, terms), logit(self.known.rates))
        log_odds = log_odds.astype(np.float64)
        return softmax(log_odds, axis=1) if self.known.exclusive else expit(log_odds)


def _best_ridge(family: Sequence[View], actors: np.ndarray, truth: np.ndarray) -> tuple[View, Ridge]:
    return min(((view, fit_ridge(view(actors), truth)) for view in family), key=lambda fit: fit[1].error)


def _terms(votes: list[np.ndarray], rates: np.ndarray, activity: np.ndarray) -> list[np.ndarray]:
    """What the log-odds are linear in: first the context, then each vote on two scales."""
    variances = rates * (1 - rates)
    terms = [np.ones_like(rates), logit(rates), activity]
    for vote in votes:
        terms += [2 * vote / np.sqrt(variances), np.arcsinh(vote / (2 * variances))]
    return terms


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

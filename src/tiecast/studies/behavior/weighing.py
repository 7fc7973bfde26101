"""One logistic model weighs the votes.

The weights are shared by all labels, so rare labels borrow strength and new ones need no refit.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.special import expit, logit, logsumexp

from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData
from tiecast.studies.behavior.labels import known_labels
from tiecast.studies.behavior.voters import Poll, Voter

Link = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

MOST_CELLS_OF_A_CLASS = 40_000
MOST_CELLS_IN_ROWS = 200_000
CONTEXT_TERMS = 3
LASSO, STRICT_LASSO = 0.3, 1.0
"""A vote gets no weight until it is about this many standard errors from being useless."""


@dataclass(frozen=True)
class Weighing(PlainData):
    """The voters that earned a weight, with one for each scale of their vote.

    `context` weighs a constant, the log odds of the label's rate, and the actor's log degree.
    """

    voters: tuple[Voter, ...] = ()
    weights: tuple[tuple[float, ...], ...] = ()
    context: tuple[float, ...] = (0.0, 0.0, 0.0)

    @classmethod
    def fit(
        cls,
        network: Network,
        voters: Sequence[Voter],
        actors: np.ndarray,
        ties: bool,
        rng: np.random.Generator,
    ) -> Self:
        """On these labelled actors, who are in random order. The degree counts only with `ties`."""
        known, polls = known_labels(network), [voter.poll(network) for voter in voters]
        truth = known.of(actors)
        cells, counts = _whole_rows(truth) if known.exclusive else _sample_cells(truth, rng)
        rows, labels = np.divmod(cells, truth.shape[1])
        rates = known.rates[labels]
        scales = [_scales(poll, poll.votes(actors).ravel()[cells], rates) for poll in polls]
        terms = np.vstack(
            [np.ones_like(rates), logit(rates), ties * _log_degrees(network)[actors[rows]], *scales]
        )
        link = partial(_one_of, truth.shape[1]) if known.exclusive else _each_alone
        lassos = [
            LASSO if voter.usual else STRICT_LASSO
            for voter, each in zip(voters, scales, strict=True)
            for _ in each
        ]
        found = _fit_logistic(terms, logit(rates), truth.ravel()[cells], counts, link, lassos)
        context, *weights = np.split(found, np.cumsum([CONTEXT_TERMS, *map(len, scales)])[:-1])
        kept = [place for place, each in enumerate(weights) if each.any()]
        return cls(
            tuple(polls[place].voter for place in kept),
            tuple(tuple(weights[place].tolist()) for place in kept),
            tuple(context.tolist()),
        )

    def margins(
        self, network: Network, actors: np.ndarray, by_reason: bool
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Each known label's baseline, and what is added to it. Only `by_reason` is every vote taken apart."""
        known, (constant, of_rate, of_degree) = known_labels(network), self.context
        parts: dict[str, np.ndarray] = {}
        for voter, weights in zip(self.voters, self.weights, strict=True):
            poll = voter.poll(network)
            pieces = poll.parts(actors).swapaxes(0, 1) if by_reason and poll.parts else [poll.votes(actors)]
            for reason, votes in zip(poll.reasons, pieces, strict=False):
                added = sum(map(np.multiply, weights, _scales(poll, votes.astype(np.float64), known.rates)))
                parts[reason] = parts.get(reason, np.zeros(1)) + added
        # Under a softmax, a term that is the same for every label cancels.
        if of_degree and not known.exclusive:
            parts["its number of ties"] = np.outer(
                of_degree * _log_degrees(network)[actors], np.ones(len(known.names))
            )
        return constant + (1 + of_rate) * logit(known.rates).astype(np.float64), parts


@per_object
def _log_degrees(network: Network) -> np.ndarray:
    """Centred on the mean of the labelled actors."""
    log_degrees = np.log(np.maximum(np.diff(network.skeleton.indptr), 0.5), dtype=np.float32)
    return log_degrees - log_degrees[known_labels(network).actors].mean()


def _scales(poll: Poll, votes: np.ndarray, rates: np.ndarray) -> list[np.ndarray]:
    """A vote's terms in the regression. A difference of probabilities has a linear one and a concave one."""
    variances = rates * (1 - rates)
    return [votes] if poll.log_odds else [2 * votes / np.sqrt(variances), np.arcsinh(votes / (2 * variances))]


def _sample_cells(truth: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Samples of the true and of the false actor-label cells, and how many cells each one stands for."""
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
    terms: np.ndarray,
    offsets: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    link: Link,
    lassos: list[float],
) -> np.ndarray:
    """A logistic regression with a lasso, in which no vote gets a negative weight.

    Leaving an actor out makes the other labels a little less like its own. A negative weight would learn that
    artefact, which the unlabelled actors do not share.
    """
    from scipy.optimize import minimize

    information = weights * expit(offsets) * expit(-offsets)
    # In these units a coefficient's standard error is about 1, so one lasso suits every vote.
    scales = np.sqrt(np.square(terms) @ information + 1)
    standard, is_vote = terms / scales[:, None], np.arange(len(terms)) >= CONTEXT_TERMS
    lasso, ridge = (
        np.append(np.zeros(CONTEXT_TERMS), lassos),
        np.where(is_vote, 1 / (information.sum() + 1), scales**-2),
    )

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        margins = coefficients @ standard + offsets
        normalisers, probabilities = link(margins)
        value = weights @ (normalisers - truth * margins) + coefficients @ (lasso + ridge * coefficients / 2)
        return value, standard @ (weights * (probabilities - truth)) + lasso + ridge * coefficients

    bounds = [(0 if vote else None, None) for vote in is_vote]
    return (
        minimize(loss, np.zeros(len(terms)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x / scales
    )

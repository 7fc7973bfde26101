"""Votes from the labels around an actor: how far each label is above its rate, the actor's own left out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.dimensions.products import scaled, times
from tiecast.errors import NotApplicable
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.linear import log_odds
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.studies.base import actors_of
from tiecast.studies.behavior.labels import FOLDS, KnownLabels, known_labels

Votes = Callable[[np.ndarray], np.ndarray]
"""From rows of actors to actors × known labels."""

NEIGHBOURS = "its neighbours' labels"
MOST_SWEEPS = 30
ANNEALING = 0.99
SETTLED = 1e-3
MOST_BELIEFS, BELIEFS_AT_ONCE = 200_000_000, 20_000_000


def neighbour_votes(graph: sparse.csr_array, known: KnownLabels, steps: int) -> Votes:
    """From the labels one step away or, in a symmetric graph, two. Votes of few neighbours shrink towards zero."""
    degrees = np.maximum(np.bincount(graph.indices, minlength=graph.shape[1]), 1).astype(np.float32)
    # The last column counts the labelled neighbours.
    ballots = sparse.hstack([known.matrix, sparse.csr_array(known.labelled[:, None])], "csr", np.float32)
    # A tie to a hub says less, and so does a path through one.
    if steps == 1:
        passed, doubt = scaled(ballots, degrees**-0.5), np.mean(degrees**-0.5)
    else:
        relay = degrees**-1.5
        passed = scaled(graph[known.actors].T.tocsr() @ ballots[known.actors], relay)
        doubt = np.median(graph @ relay) / 2 + 1e-9

    def votes(actors: np.ndarray) -> np.ndarray:
        ties = graph[actors]
        tally = (ties @ passed).toarray()
        if steps == 2:
            tally -= scaled(ballots[actors], ties @ relay).toarray()
        return (tally[:, :-1] - tally[:, -1:] * known.rates) / (tally[:, -1:] + np.float32(doubt))

    return votes


def relaxed_beliefs(graph: sparse.csr_array, known: KnownLabels) -> np.ndarray:
    """wvRN with relaxation labelling (Macskassy & Provost 2007): an actor is the mean of its neighbours.

    Beliefs are departures from the labels' rates. A labelled actor's are zero.
    """
    if graph.shape[0] * len(known.names) > MOST_BELIEFS:
        raise NotApplicable(f"wvRN holds a belief per actor and label, and at most {MOST_BELIEFS:,} of them.")
    degrees = np.diff(graph.indptr)
    free = np.flatnonzero((degrees > 0) & ~known.labelled)
    averaging = scaled(graph[free], 1 / degrees[free])
    labelled = averaging[:, known.actors]
    among_free, everyone = averaging[:, free], np.zeros(known.matrix.shape, np.float32)
    del averaging
    for labels in blocks(len(known.names), max(BELIEFS_AT_ONCE // graph.shape[0], 16)):
        from_labelled = (labelled @ known.matrix[known.actors][:, labels]).toarray()
        from_labelled -= np.outer(labelled.sum(axis=1), known.rates[labels])
        beliefs = np.zeros_like(from_labelled)
        for sweep in range(MOST_SWEEPS):
            change = times(among_free, beliefs)
            change += from_labelled
            change -= beliefs
            change *= ANNEALING**sweep
            beliefs += change
            if max(change.max(initial=0), -change.min(initial=0)) < SETTLED:
                break
        everyone[free, labels] = beliefs
    return everyone


def spread_votes(graph: sparse.csr_array, known: KnownLabels, seed: int) -> Votes:
    """wvRN's vote, which carries further. A labelled actor's comes from a run with its fold hidden."""
    votes, actors = relaxed_beliefs(graph, known), known.shuffled(seed)
    folds = known.folds(actors)
    for hidden in (actors[folds == fold] for fold in range(FOLDS)):
        votes[hidden] = relaxed_beliefs(graph, known.without(hidden))[hidden]
    return votes.__getitem__


def holders_near(
    graph: sparse.csr_array, known: KnownLabels, examples: Examples, row: int, column: int
) -> np.ndarray:
    """The neighbours of an example's actor that have the label in `column`."""
    actor, labels = examples.actors[row, 0], known.names if examples.labels is None else examples.labels
    neighbours = graph.indices[graph.indptr[actor] : graph.indptr[actor + 1]]
    return neighbours[known.of(neighbours)[:, known.names == labels[column]].any(axis=1)]


def explained(
    network: Network, examples: Examples, probabilities: np.ndarray, usual: np.ndarray, reason: str
) -> Explanation:
    """For a method with one kind of evidence, which moves each label from its `usual` probability."""
    known = known_labels(network)
    margins = np.log if known.exclusive else log_odds
    baseline = margins(known.in_columns(usual, examples.labels, known.unseen_rate))
    concerned = partial(holders_near, network.skeleton, known, examples)
    return Explanation(baseline, {reason: margins(probabilities) - baseline}, neighbours={reason: concerned})


@dataclass(frozen=True)
class RelationalNeighbour(Model):
    """wvRN as a method of its own. It has nothing to fit."""

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        network = actors_of(network)
        known, graph, actors = known_labels(network), network.skeleton, examples.actors[:, 0]
        beliefs = _beliefs(network)[actors]
        if len(labelled := np.flatnonzero(known.labelled[actors])):
            beliefs[labelled] = neighbour_votes(graph, known, 1)(actors[labelled])
        # One neighbour's label is no certainty, and calibration needs finite odds.
        return known.in_columns(known.rates + 0.98 * beliefs, examples.labels, known.unseen_rate)

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        return pd.DataFrame(self.score(network, examples), columns=examples.labels).add_prefix("wvRN: ")

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        network, probabilities = actors_of(network), self.score(network, examples)
        return explained(network, examples, probabilities, known_labels(network).rates, NEIGHBOURS)


@per_object
def _beliefs(network: Network) -> np.ndarray:
    return relaxed_beliefs(network.skeleton, known_labels(network))

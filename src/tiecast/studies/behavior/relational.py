"""Predict an actor's labels straight from those around it."""

import numpy as np
from scipy import sparse

from tiecast.dimensions.products import scaled, times
from tiecast.errors import NotApplicable
from tiecast.studies.behavior.labels import KnownLabels, Scorer

MOST_SWEEPS = 30
ANNEALING = 0.99
SETTLED = 1e-3
MOST_BELIEFS = 200_000_000


def fit_majority(known: KnownLabels) -> Scorer:
    return lambda actors: np.tile(known.rates, (len(actors), 1))


def fit_relational_neighbour(graph: sparse.csr_array, known: KnownLabels) -> Scorer:
    """wvRN with relaxation labelling (Macskassy & Provost 2007): an actor is the mean of its neighbours."""
    if graph.shape[0] * len(known.names) > MOST_BELIEFS:
        raise NotApplicable(f"wvRN holds a belief per actor and label, and at most {MOST_BELIEFS:,} of them.")
    degrees = np.diff(graph.indptr)
    free = np.setdiff1d(np.flatnonzero(degrees), known.actors, assume_unique=True)
    averaging = scaled(graph[free], 1 / degrees[free])
    labelled = averaging[:, known.actors]
    # Beliefs are kept as departures from the labels' rates, where every unlabelled actor starts.
    from_labelled = (labelled @ known.matrix[known.actors]).toarray()
    from_labelled -= np.outer(labelled.sum(axis=1), known.rates)
    among_free, beliefs = averaging[:, free], np.zeros_like(from_labelled)
    for sweep in range(MOST_SWEEPS):
        change = times(among_free, beliefs)
        change += from_labelled
        change -= beliefs
        change *= ANNEALING**sweep
        beliefs += change
        if max(change.max(initial=0), -change.min(initial=0)) < SETTLED:
            break
    rows = np.full(graph.shape[0], -1)
    rows[free] = np.arange(len(free))

    def score(actors: np.ndarray) -> np.ndarray:
        scores, reached = np.tile(known.rates, (len(actors), 1)), rows[actors] >= 0
        scores[reached] += beliefs[rows[actors[reached]]]
        # One neighbour's label is no certainty, and calibration needs finite odds.
        return 0.98 * scores + 0.02 * known.rates

    return score

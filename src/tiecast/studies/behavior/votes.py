"""Votes from the labels around an actor: how far each label is above its rate, the actor's own left out."""

import numpy as np
from scipy import sparse

from tiecast.dimensions.products import scaled
from tiecast.studies.behavior.labels import KnownLabels
from tiecast.studies.behavior.relational import fit_relational_neighbour

FOLDS = 4
SPARSE_DEGREE = 16
MOST_SPREADING_WORK = 10_000_000


class NeighbourVotes:
    """The votes from one step and from two steps away."""

    def __init__(self, graph: sparse.csr_array, known: KnownLabels) -> None:
        self.graph, self.rates = graph, known.rates
        self.degrees = np.maximum(np.diff(graph.indptr), 1).astype(np.float32)
        # The last column counts the voters.
        voters = sparse.csr_array(np.diff(known.matrix.indptr)[:, None] > 0)
        self.ballots = sparse.hstack([known.matrix, voters], format="csr", dtype=np.float32)
        # A tie to a hub says less, and so does a path through one.
        self.direct = scaled(self.ballots, self.degrees**-0.5)
        self.relay = self.degrees**-1.5
        self.relayed = scaled(graph[known.actors].T.tocsr() @ self.ballots[known.actors], self.relay)
        self.doubts = (np.mean(self.degrees**-0.5), np.median(graph @ self.relay) / 2 + 1e-9)

    def __call__(self, actors: np.ndarray) -> list[np.ndarray]:
        ties = self.graph[actors]
        echoes = scaled(self.ballots[actors], ties @ self.relay).toarray()
        tallies = ((ties @ self.direct).toarray(), (ties @ self.relayed).toarray() - echoes)
        return [
            (tally[:, :-1] - tally[:, -1:] * self.rates) / (tally[:, -1:] + np.float32(doubt))
            for tally, doubt in zip(tallies, self.doubts, strict=True)
        ]


class SpreadVotes:
    """wvRN's vote, which carries further. A labelled actor's comes from a run with its fold hidden."""

    def __init__(self, graph: sparse.csr_array, known: KnownLabels, rng: np.random.Generator) -> None:
        self.votes = fit_relational_neighbour(graph, known)(np.arange(graph.shape[0])) - known.rates
        for fold in np.array_split(rng.permutation(known.actors), FOLDS):
            shown = np.ones(graph.shape[0])
            shown[fold] = 0
            matrix = scaled(known.matrix, shown).copy()
            matrix.eliminate_zeros()
            others = KnownLabels(known.names, matrix)
            self.votes[fold] = fit_relational_neighbour(graph, others)(fold) - others.rates

    def __call__(self, actors: np.ndarray) -> list[np.ndarray]:
        return [self.votes[actors]]


def label_voters(
    graph: sparse.csr_array, known: KnownLabels, rng: np.random.Generator
) -> list[NeighbourVotes | SpreadVotes]:
    """Two steps reach enough labels in a dense network; a sparse one needs more, if it can afford them."""
    n_actors = graph.shape[0]
    affordable = (graph.nnz + n_actors) * len(known.names) <= MOST_SPREADING_WORK
    if affordable and graph.nnz < SPARSE_DEGREE * n_actors:
        return [NeighbourVotes(graph, known), SpreadVotes(graph, known, rng)]
    return [NeighbourVotes(graph, known)]

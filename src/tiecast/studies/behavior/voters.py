"""The voters of `Stacked`. Each holds only its choices, and learns anew from the network that it is asked about.

A vote says how far each label is above its base rate. No vote about an actor uses that actor's own labels.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from tiecast.features.actor_ties import Layer, layer_matrix
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData
from tiecast.studies.behavior.evidence import Evidence
from tiecast.studies.behavior.labels import known_labels, without_labels
from tiecast.studies.behavior.ridge import PENALTIES, fit_ridge, gaussian_features
from tiecast.studies.behavior.views import (
    COMMUNITIES,
    IN_AND_AROUND,
    KERNEL_REASONS,
    View,
    embedding,
    kernel_rows,
    profiles,
    smoothed,
)
from tiecast.studies.behavior.votes import NEIGHBOURS, Votes, neighbour_votes, spread_votes

MOST_LANDMARKS = 600
LANDMARKS_PER_COLUMN = 32
TEACHER_PENALTY = 0.2
CONFIDENCE = 3.0
"""How many log odds a guessed label gets for each standard deviation of the teacher's votes."""
TAUGHT_RESTART = 0.2


@dataclass(frozen=True, eq=False)
class Poll:
    """What a voter has learned from one network.

    Attributes:
        voter: with its choices made.
        reasons: what the vote rests on, in a user's words.
        parts: for several reasons, actors × reasons × labels that add up to the votes.
        graph: the ties to the neighbours whose labels it used, if it used any.
        log_odds: whether votes are differences of log odds, and not of probabilities.
    """

    voter: "Voter"
    name: str
    votes: Votes
    reasons: tuple[str, ...]
    parts: Votes | None = None
    graph: sparse.csr_array | None = None
    log_odds: bool = False


class Voter(PlainData, ABC):
    @property
    def usual(self) -> bool:
        """Whether it helps on most networks. Other voters get a stricter lasso, against overfitting a few labels."""
        return True

    def poll(self, network: Network) -> Poll:
        polls = _polls(network)
        if self not in polls:
            learned = self.learn(network)
            polls[self] = polls[learned.voter] = learned
        return polls[self]

    @abstractmethod
    def learn(self, network: Network) -> Poll: ...


@per_object
def _polls(network: Network) -> dict[Voter, Poll]:
    return {}


@dataclass(frozen=True)
class NeighbourVoter(Voter):
    """The known labels one or two steps away, over all ties or those of a layer."""

    steps: int = 1
    layer: Layer | None = None

    @property
    def usual(self) -> bool:
        return self.layer is None

    def graph(self, network: Network) -> sparse.csr_array:
        return network.skeleton if self.layer is None else layer_matrix(without_labels(network), self.layer)

    def learn(self, network: Network) -> Poll:
        graph = self.graph(network)
        votes = neighbour_votes(graph, known_labels(network), self.steps)
        if self.steps == 2:
            return Poll(self, "labels two steps away", votes, ("the labels two steps away",))
        if self.layer is None:
            return Poll(self, "labels one step away", votes, (NEIGHBOURS,), graph=graph)
        name, reason = f"labels along {self.layer.name}", f"the labels along its {self.layer.name}"
        return Poll(self, name, votes, (reason,), graph=graph)


def neighbour_voters(evidence: Evidence) -> list[NeighbourVoter]:
    voters = [NeighbourVoter(1), NeighbourVoter(2), *(NeighbourVoter(1, layer) for layer in evidence.layers)]
    return voters if evidence.ties else []


@dataclass(frozen=True)
class SpreadVoter(Voter):
    """wvRN, which carries labels further than two steps."""

    seed: int

    def learn(self, network: Network) -> Poll:
        votes = spread_votes(network.skeleton, known_labels(network), self.seed)
        return Poll(self, "wvRN", votes, (NEIGHBOURS,), graph=network.skeleton)


@dataclass(frozen=True)
class RidgeVoter(Voter):
    """A ridge regression, on the one of `views` and with the one of `penalties` of least leave-one-out error.

    The views of `KERNEL_REASONS` go through a Gaussian kernel, and the others are node embeddings.
    """

    evidence: Evidence
    views: tuple[str, ...]
    penalties: tuple[float, ...] = PENALTIES

    @property
    def usual(self) -> bool:
        return self.views in (("walk modes",), ("smoothed profile",))

    def _view(self, network: Network, name: str, trained: np.ndarray) -> View:
        if name in KERNEL_REASONS:
            return _kernel_view(network, name, self.evidence, trained)
        return embedding(without_labels(network), name, self.evidence.store)

    def learn(self, network: Network) -> Poll:
        known = known_labels(network)
        trained = known.training_actors(self.evidence.store.seed)
        views = {name: self._view(network, name, trained) for name in self.views}
        fits = {
            name: fit_ridge(view(trained), known.of(trained), self.penalties) for name, view in views.items()
        }
        name = min(fits, key=lambda name: fits[name].error)
        view, ridge = views[name], fits[name]
        places = pd.Index(trained)

        def votes(actors: np.ndarray) -> np.ndarray:
            rows = places.get_indexer(actors)
            found = ridge.left_out[rows]
            found[rows < 0] = ridge.predict(view(actors[rows < 0]))
            return found

        chosen = replace(self, views=(name,), penalties=(ridge.penalty,))
        return Poll(chosen, name, votes, (KERNEL_REASONS.get(name, COMMUNITIES),))


def _kernel_view(network: Network, name: str, evidence: Evidence, trained: np.ndarray) -> View:
    rows = kernel_rows(without_labels(network), name, evidence)
    features = gaussian_features(rows[trained[: min(MOST_LANDMARKS, LANDMARKS_PER_COLUMN * rows.shape[1])]])
    return lambda actors: features(rows[actors])


@dataclass(frozen=True)
class SelfTrainedVoter(Voter):
    """Where labels are few, the unlabelled actors show which words or values go with each.

    A teacher guesses every actor's label from the smoothed profile. Naive Bayes learns from those guesses, and
    its evidence is smoothed over the ties.
    """

    evidence: Evidence

    def learn(self, network: Network) -> Poll:
        known, bare, name = known_labels(network), without_labels(network), "smoothed profile"
        trained = known.training_actors(self.evidence.store.seed)
        features = _kernel_view(network, name, self.evidence, trained)(np.arange(network.n_actors))
        held = sparse.hstack([profile.terms > 0 for profile in profiles(bare, self.evidence).values()], "csr")

        def taught_by(shown: np.ndarray) -> np.ndarray:
            votes = fit_ridge(features[shown], known.of(shown), (TEACHER_PENALTY,)).predict(features)
            guesses = softmax(np.log(known.rates) + CONFIDENCE * votes / (votes.std() + 1e-9), axis=1)
            guesses[shown] = known.of(shown)
            return smoothed(network.skeleton, _naive_bayes(held, guesses), TAUGHT_RESTART)

        folds, votes = known.folds(trained), taught_by(trained)
        for fold in np.unique(folds):
            votes[trained[folds == fold]] = taught_by(trained[folds != fold])[trained[folds == fold]]
        return Poll(self, "self-trained profile", votes.__getitem__, (IN_AND_AROUND,), log_odds=True)


def _naive_bayes(held: sparse.csr_array, guesses: np.ndarray) -> np.ndarray:
    """Each actor's centred log likelihood under each label, with its own guess taken out of the counts."""
    counts, (actors, terms) = held.T @ guesses + 0.5, held.nonzero()
    each = np.log(np.maximum(counts[terms] - guesses[actors], 0.5) / counts.sum(axis=0))
    summed = np.column_stack([np.bincount(actors, column, len(guesses)) for column in each.T])
    return summed - summed.mean(axis=1, keepdims=True)

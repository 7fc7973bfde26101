"""The voters of `Stacked`. Each holds only its choices, and learns anew from the network that it is asked about.

A vote says how far each label is above its rate. No vote about an actor has heard that actor's own labels.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tiecast.dimensions.store import DimensionStore
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData
from tiecast.studies.behavior.labels import known_labels, without_labels
from tiecast.studies.behavior.ridge import PENALTIES, fit_ridge
from tiecast.studies.behavior.views import tie_view
from tiecast.studies.behavior.votes import NEIGHBOURS, Votes, neighbour_votes, spread_votes

SPARSE_DEGREE = 16
MOST_SPREADING_WORK = 10_000_000


@dataclass(frozen=True, eq=False)
class Poll:
    """What a voter has learned from one network.

    Attributes:
        voter: with its choices made.
        graph: the ties along which labels were heard, if they were.
    """

    voter: "Voter"
    name: str
    reason: str
    votes: Votes
    graph: sparse.csr_array | None = None


class Voter(PlainData, ABC):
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
class RidgeVoter(Voter):
    """A ridge regression, on the one of `views` and with the one of `penalties` of least leave-one-out error."""

    views: tuple[str, ...]
    store: DimensionStore
    penalties: tuple[float, ...] = PENALTIES

    def learn(self, network: Network) -> Poll:
        known = known_labels(network)
        trained = np.sort(known.training_actors(self.store.seed))
        views = {name: tie_view(without_labels(network), name, self.store) for name in self.views}
        fits = {
            name: fit_ridge(view(trained), known.of(trained), self.penalties) for name, view in views.items()
        }
        name = min(fits, key=lambda name: fits[name].error)
        view, ridge = views[name], fits[name]

        def votes(actors: np.ndarray) -> np.ndarray:
            places = np.searchsorted(trained, actors).clip(max=len(trained) - 1)
            found, others = ridge.left_out[places], trained[places] != actors
            found[others] = ridge.predict(view(actors[others]))
            return found

        return Poll(replace(self, views=(name,), penalties=(ridge.penalty,)), name, "its communities", votes)


@dataclass(frozen=True)
class NeighbourVoter(Voter):
    steps: int

    def learn(self, network: Network) -> Poll:
        graph = without_labels(network).skeleton
        votes = neighbour_votes(graph, known_labels(network), self.steps)
        if self.steps == 1:
            return Poll(self, "one step away", NEIGHBOURS, votes, graph)
        return Poll(self, "two steps away", "the labels two steps away", votes)


@dataclass(frozen=True)
class SpreadVoter(Voter):
    seed: int

    def learn(self, network: Network) -> Poll:
        graph = without_labels(network).skeleton
        return Poll(self, "wvRN", NEIGHBOURS, spread_votes(graph, known_labels(network), self.seed), graph)


def voters_for(network: Network, store: DimensionStore) -> list[Voter]:
    families = (("broad modes",), ("coarse modes",), ("NetMF 1", "NetMF 10"), ("EdgeCluster",))
    voters: list[Voter] = [
        *(RidgeVoter(views, store) for views in families),
        NeighbourVoter(1),
        NeighbourVoter(2),
    ]
    # Two steps reach enough labels in a dense network; a sparse one needs more, if it can afford them.
    entries, n_labels = network.skeleton.nnz, len(known_labels(network).names)
    if (
        entries + network.n_actors
    ) * n_labels <= MOST_SPREADING_WORK and entries < SPARSE_DEGREE * network.n_actors:
        voters.append(SpreadVoter(store.seed))
    return voters

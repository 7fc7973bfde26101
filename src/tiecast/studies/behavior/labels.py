"""The labels that a method may learn from, and the questions that it is asked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

Scorer = Callable[[np.ndarray], np.ndarray]
"""From rows of actors to actors × known labels, each between 0 and 1."""

MOST_TRAINING_ACTORS = 20_000
MOST_TRAINING_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Queries:
    """Each of `labels` is to be scored for each of `actors`."""

    actors: np.ndarray
    labels: pd.Index


@dataclass(frozen=True, eq=False)
class KnownLabels:
    """`matrix` is all actors × `names`, with ones in the rows of the labelled `actors`."""

    names: pd.Index
    matrix: sparse.csr_array

    @cached_property
    def actors(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.matrix.indptr))

    @property
    def unlabelled(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.matrix.indptr) == 0)

    @cached_property
    def rates(self) -> np.ndarray:
        """Each label's share of the labelled actors, smoothed away from 0 and 1."""
        return ((self.matrix.sum(axis=0) + 0.5) / (len(self.actors) + 1)).astype(np.float32)

    @property
    def per_actor(self) -> float:
        return self.matrix.nnz / len(self.actors)

    @property
    def exclusive(self) -> bool:
        return self.matrix.nnz == len(self.actors)

    def of(self, actors: np.ndarray) -> np.ndarray:
        return self.matrix[actors].toarray() > 0

    @property
    def most_trained(self) -> int:
        return min(MOST_TRAINING_ACTORS, MOST_TRAINING_CELLS // len(self.names))

    def training_actors(self, rng: np.random.Generator) -> np.ndarray:
        """The labelled actors in random order; a uniform sample of them if there are very many."""
        return rng.permutation(self.actors)[: self.most_trained]


@per_object
def known_labels(network: Network) -> KnownLabels:
    codes, names = pd.factorize(network.labels["label"], sort=True)
    entries = (np.ones(len(codes), np.float32), (network.labels["node"].to_numpy(), codes.astype(np.int32)))
    return KnownLabels(pd.Index(names), sparse.csr_array(entries, shape=(network.n_actors, len(names))))


def with_labels_of(network: Network, actors: np.ndarray) -> Network:
    """The network in which only `actors` keep their labels."""
    kept = np.isin(network.labels["node"], actors, kind="table")
    visible = replace(network, labels=network.labels[kept].reset_index(drop=True))
    # The ties are unchanged, so what was derived from them is shared and not derived again.
    vars(visible).update(links=network.links, skeleton=network.skeleton, ids=network.ids)
    return visible


@dataclass(frozen=True, eq=False)
class LabelModel:
    """Answers queries about any labels with a scorer that knows only those seen in training."""

    known: KnownLabels
    scorer: Scorer

    def score(self, queries: Queries) -> np.ndarray:
        unseen_rate = 0.1 / (len(self.known.actors) + 1)
        columns = self.known.names.get_indexer(queries.labels)
        scores = self.scorer(queries.actors)[:, columns].astype(np.float64)
        scores[:, columns < 0] = unseen_rate
        return scores

"""The labels that a method may learn from, and how some of them are hidden for a test."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.errors import InputError
from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.models.base import Examples
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import Split, labelled_setting

MOST_TRAINING_ACTORS = 20_000
MOST_TRAINING_CELLS = 4_000_000
MOST_TEST_ACTORS = 20_000
MOST_TEST_CELLS = 2_000_000
FOLDS = 4

_label_free: WeakKeyDictionary[Network, Network] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class KnownLabels:
    """`matrix` is all actors × `names`, with ones in the rows of the labelled actors. `keys` hash their ids."""

    names: pd.Index
    matrix: sparse.csr_array
    keys: np.ndarray

    @cached_property
    def labelled(self) -> np.ndarray:
        """For each actor, whether it has a label."""
        return np.diff(self.matrix.indptr) > 0

    @cached_property
    def actors(self) -> np.ndarray:
        return np.flatnonzero(self.labelled)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.matrix.indices, minlength=len(self.names))

    @cached_property
    def rates(self) -> np.ndarray:
        """Each label's share of the labelled actors, smoothed away from 0 and 1."""
        return ((self.counts + 0.5) / (len(self.actors) + 1)).astype(np.float32)

    @property
    def per_actor(self) -> float:
        return self.matrix.nnz / len(self.actors)

    @property
    def exclusive(self) -> bool:
        return self.matrix.nnz == len(self.actors)

    @property
    def two_classes(self) -> bool:
        return self.exclusive and len(self.names) == 2

    @property
    def rarest(self) -> int:
        return int(self.counts.argmin())

    @property
    def most_trained(self) -> int:
        return min(MOST_TRAINING_ACTORS, MOST_TRAINING_CELLS // len(self.names))

    def of(self, actors: np.ndarray) -> np.ndarray:
        return self.matrix[actors].toarray() > 0

    def without(self, actors: np.ndarray) -> "KnownLabels":
        shown = np.ones((len(self.keys), 1), np.float32)
        shown[actors] = 0
        matrix = (self.matrix * shown).tocsr()
        matrix.eliminate_zeros()
        return KnownLabels(self.names, matrix, self.keys)

    def shuffled(self, seed: int) -> np.ndarray:
        """The labelled actors in a random order that is keyed on their ids, so that new actors leave it alone."""
        return self.actors[np.argsort(keyed_uniform(seed, self.keys[self.actors]), kind="stable")]

    def training_actors(self, seed: int) -> np.ndarray:
        """The labelled actors in random order; a uniform sample of them if there are very many."""
        return self.shuffled(derive_seed(seed, "training"))[: self.most_trained]

    def strata(self, actors: np.ndarray) -> np.ndarray:
        """Each of these labelled actors' rarest label, as its place in the order of rarity."""
        rarity, rows = self.counts.argsort(kind="stable").argsort(), self.matrix[actors]
        return np.minimum.reduceat(rarity[rows.indices], rows.indptr[:-1])

    def folds(self, actors: np.ndarray) -> np.ndarray:
        """A fold for each of these shuffled actors, with every label spread evenly over the folds."""
        return self.strata(actors).argsort(kind="stable").argsort() % FOLDS

    def in_columns(self, values: np.ndarray, labels: pd.Index | None, unseen: float) -> np.ndarray:
        """`values`, which has a column for each of `names`, with one for each of `labels` instead."""
        columns = self.names.get_indexer(self.names if labels is None else labels)
        return np.where(columns < 0, unseen, values[..., columns].astype(np.float64))

    @property
    def unseen_rate(self) -> float:
        """The probability of a label that no known actor has."""
        return 0.1 / (len(self.actors) + 1)


@per_object
def known_labels(network: Network) -> KnownLabels:
    if network.labels.empty:
        raise InputError(
            "The network has no labels. A behavior model predicts from the labels of the network that it is "
            "given, so give those that are known with --labels."
        )
    codes, names = pd.factorize(network.labels["label"], sort=True)
    entries = (np.ones(len(codes), np.float32), (network.labels["node"].to_numpy(), codes.astype(np.int32)))
    matrix = sparse.csr_array(entries, shape=(network.n_actors, len(names)))
    return KnownLabels(pd.Index(names), matrix, actor_keys(without_labels(network)))


def unlabelled_actors(network: Network) -> np.ndarray:
    """With two modes, only the first has labels to predict."""
    return np.flatnonzero(~known_labels(network).labelled[: network.n_sources])


def without_labels(network: Network) -> Network:
    """One object for a network and all of its splits. What is cached on it is shared, and has seen no label."""
    if network not in _label_free:
        _label_free[network] = _relabelled(network, network.labels.head(0))
    return _label_free[network]


def with_labels_of(network: Network, actors: np.ndarray) -> Network:
    """The network in which only `actors` keep their labels."""
    kept = np.isin(network.labels["node"], actors, kind="table")
    visible = _relabelled(network, network.labels[kept].reset_index(drop=True))
    _label_free[visible] = without_labels(network)
    return visible


def _relabelled(network: Network, labels: pd.DataFrame) -> Network:
    """Unlike `replace`, a copy keeps the matrices that were derived from the ties."""
    skeleton, changed = network.skeleton, copy(network)
    vars(changed).update(labels=labels, skeleton=skeleton)
    return changed


def split_between(
    network: Network, trained: np.ndarray, tested: np.ndarray, setting: str = "", repeat: int = 0
) -> Split[Network]:
    """A strict split. `tested` is in random order, so cutting it short leaves a uniform sample."""
    known = known_labels(network)
    tested = tested[: min(MOST_TEST_ACTORS, MOST_TEST_CELLS // len(known.names))]
    examples = Examples(tested[:, None], known.names, truth=known.of(tested), groups=tested)
    return Split(with_labels_of(network, trained), examples, setting=setting, repeat=repeat, trained=trained)


def stratified_split(network: Network, share: float, seed: int, repeat: int = 0) -> Split[Network]:
    """Train on `share` of each label's actors. A label with two or more has one on each side.

    Successive repeats move along one order, as the folds of a cross-validation do, and then start another.
    """
    known, stride = known_labels(network), min(share, 1 - share)
    round_, turn = divmod(repeat, round(1 / stride))
    actors = known.shuffled(derive_seed(seed, round_))
    strata = known.strata(actors)
    sizes = np.bincount(strata)
    quotas = np.round(share * sizes)
    # Rounding must not let a smaller label draw level with the largest, or Majority would bet on the wrong one.
    quotas -= (quotas == quotas.max()) & (sizes < sizes.max())
    quotas = np.maximum(np.minimum(quotas, sizes - 1), 1)
    places = pd.Series(strata).groupby(strata).cumcount().to_numpy() + np.round(turn * stride * sizes)[strata]
    trained = places % sizes[strata] < quotas[strata]
    trained[-1] &= not trained.all()
    return split_between(network, actors[trained], actors[~trained], labelled_setting(share), repeat)

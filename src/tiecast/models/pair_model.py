"""The model of whether a pair of actors links, which the links and closure studies share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from tiecast.errors import NotApplicable
from tiecast.features.activity import actor_activity, clear_faded
from tiecast.features.pairs import Columns, PairFeatures
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.blend import Blend, matrix_of
from tiecast.models.linear import NEGLIGIBLE, Compression, Regression
from tiecast.models.metrics import Weights
from tiecast.models.pair_reasons import explained
from tiecast.models.trees import BoostedTrees
from tiecast.network.history import friendly
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.cache import per_object

Sample = tuple[Network, Examples]
"""A snapshot, and answered pairs of its actors. Their `weights` say how many pairs each stands for."""

NON_LINK_MASS = 100
"""Non-links are weighted to at most this many times the links, and the odds are corrected afterwards."""
ENOUGH_LINKS = 1000
TREES = BoostedTrees(
    n_trees=100,
    learning_rate=0.12,
    max_leaves=32,
    l2=20.0,
    options={"extra_trees": True, "max_delta_step": 2},
)


def seen(network: Dataset) -> Network:
    assert isinstance(network, Network)
    return friendly(network)


def regression_for(links: int) -> Regression:
    """Two scales let a feature's effect bend. With few links to learn from, one scale and a firmer penalty."""
    zooms = (2.0, 30.0) if links >= ENOUGH_LINKS else (2.0,)
    return Regression(min(0.1, max(0.02, links / 20_000)), Compression(zooms))


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The features of all samples in one matrix. Adding `shift` to the log odds undoes the thinning of `weights`."""

    inputs: PairFeatures
    names: tuple[str, ...]
    rows: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    shift: float

    @classmethod
    def of(cls, samples: Sequence[Sample], inputs: PairFeatures) -> Self:
        truth = np.concatenate([examples.answers for _, examples in samples])
        if truth.all() or not truth.any():
            raise NotApplicable("Learning needs both pairs that linked and pairs that did not.")
        inputs = inputs.adapted(seen(samples[0][0]))
        # An earlier snapshot may lack a kind of item, which is then missing in its rows.
        lenient = replace(inputs, needs=())
        parts = [lenient.of(seen(past), examples) for past, examples in samples]
        if not (names := tuple(parts[0])):
            raise NotApplicable(
                "Profile features need dated items or attributes of actors (--items, --nodes)."
            )
        sizes = [slice(0, len(examples)) for _, examples in samples]
        rows = np.concatenate([matrix_of(part, names, size) for part, size in zip(parts, sizes, strict=True)])
        clear_faded(rows, names, NEGLIGIBLE)
        weights = np.concatenate([Weights.of(examples).rows for _, examples in samples])
        weights /= weights[truth].mean()
        thinning = min(1.0, NON_LINK_MASS * truth.sum() / weights[~truth].sum())
        weights[~truth] *= thinning
        return cls(inputs, names, rows, truth, weights, float(np.log(thinning)))


@per_object
def _regressions(first_sample: Examples) -> dict[tuple[object, ...], Regression]:
    """A regression is tested both alone and in the blend, and is fitted once for the two."""
    return {}


@dataclass(frozen=True, eq=False)
class PairModel(Model):
    """A regression, boosted trees or their blend, on the features of pairs.

    A study subclasses it, and its `fit` draws samples from the network's past and calls `learn`.
    """

    divisible = True

    inputs: PairFeatures = field(default_factory=PairFeatures)
    trees: bool = True
    regression: bool = True
    blend: Blend | None = None
    shift: float = 0.0

    def learn(self, samples: Sequence[Sample], seed: int) -> Self:
        """A fitted copy. The first sample should be the latest, since it decides which features there are."""
        data = TrainingSet.of(samples, self.inputs)
        learners: list[Regression | BoostedTrees] = []
        if self.trees:
            learners.append(TREES.fit(data.rows, data.truth, data.weights, seed))
        if self.regression:
            fitted, key = (
                _regressions(samples[0][1]),
                (data.inputs, *(examples for _, examples in samples[1:])),
            )
            if key not in fitted:
                fitted[key] = regression_for(int(data.truth.sum())).fit(data.rows, data.truth, data.weights)
            learners.append(fitted[key])
        blend = Blend(tuple(learners), names=data.names)
        return replace(self, inputs=data.inputs, blend=blend, shift=data.shift)

    def columns(self, network: Dataset, examples: Examples) -> Columns:
        return self.inputs.of(seen(network), examples)

    def margins(self, network: Dataset, examples: Examples) -> np.ndarray:
        """The log odds, before `offset`."""
        assert self.blend is not None
        return self.blend.margins(self.columns(network, examples))

    def offset(self, network: Dataset) -> float:
        """What is added to the log odds of every pair of the network."""
        return self.shift

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        return expit(self.margins(network, examples) + self.offset(network))

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        assert self.blend is not None
        rows = matrix_of(self.columns(network, examples), self.blend.names, slice(0, len(examples)))
        return pd.DataFrame(rows, columns=list(self.blend.names))

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        assert self.blend is not None
        why = explained(self.blend, self.inputs, seen(network), examples)
        return replace(why, baseline=why.baseline + self.offset(network))


@dataclass(frozen=True)
class RecentActivity(Model):
    """The simple rule to beat: the product of the two actors' recent new links."""

    divisible = True

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        recent = actor_activity(seen(network))["recent_links"].to_numpy(np.float64)
        return recent[examples.pairs[:, 0]] * recent[examples.pairs[:, 1]]

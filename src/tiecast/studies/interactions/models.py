"""The models of the next period and of the next event, and the simple rules that they must beat."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from tiecast.errors import NotApplicable
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.blend import Blend, Columns, matrix_of
from tiecast.models.linear import Compression, Regression
from tiecast.models.metrics import Weights, ranking_metrics
from tiecast.models.trees import BoostedTrees
from tiecast.network.links import find_keys
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks
from tiecast.runtime.plain_data import PlainData
from tiecast.studies.interactions.counters import counters_of
from tiecast.studies.interactions.features import InteractionFeatures
from tiecast.studies.interactions.periods import (
    contacts_in,
    horizon_of,
    in_periods,
    just_after,
    keys_of,
    log_of,
    observed,
    periods_of,
    span_of,
)
from tiecast.studies.interactions.reasons import reason_of, with_facts
from tiecast.studies.interactions.samples import event_sample, period_sample

BLOCK = 25_000
TIME_SINCE = re.compile(r"(pair|reverse|source|target|common|received)_(idle|age|behind)")
PERIOD_HALF_LIVES = (1 / 32, 1 / 8, 1 / 2, 2.0, 8.0, 32.0)
RULE_HALF_LIVES = (1 / 8, 1 / 4, 1 / 2, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0)
"""In horizons."""
NON_CONTACT_MASS = 1000
"""Pairs without a contact are weighted to at most this many times the others, and the odds corrected afterwards."""
# Steps are bounded because contacts are rare.
EVENT_TREES = {"max_delta_step": 2.0, "max_bin": 63, "bin_construct_sample_cnt": 5000}
# A few periods are easy to overfit, so their trees split at random thresholds.
PERIOD_TREES = EVENT_TREES | {"extra_trees": True}


def times_of(network: Network, examples: Examples) -> np.ndarray:
    """Examples without times are asked at the present."""
    return np.full(len(examples), just_after(network.now)) if examples.times is None else examples.times


@dataclass(frozen=True, eq=False)
class InteractionScorer(PlainData):
    """A blend, the features that it reads, and what is added to its log odds.

    Attributes:
        longest: a longer time since something, or its never having happened, is read as this long.
    """

    inputs: InteractionFeatures
    blend: Blend
    longest: float
    shift: float = 0.0

    def fit(self, network: Network, sample: Examples, weights: np.ndarray, seed: int) -> Self:
        if sample.answers.all() or not sample.answers.any():
            raise NotApplicable("Learning needs both pairs that were in contact and pairs that were not.")
        return replace(
            self,
            blend=self.blend.fit(self._capped(self.columns(network, sample)), sample.answers, weights, seed),
        )

    def _blocks(self, network: Network, examples: Examples) -> Iterator[tuple[np.ndarray, Columns]]:
        """Rows and their features in time order, so that all share one pass over the events."""
        self.inputs.require(network)
        times = times_of(network, examples)
        order = np.argsort(times, kind="stable")
        for block in blocks(len(order), BLOCK) or [slice(0)]:
            rows = order[block]
            yield rows, self.inputs.of(network, examples.pairs[rows], times[rows])

    def _capped(self, columns: Columns) -> Columns:
        spans = (name for name in columns if TIME_SINCE.search(name))
        return columns | {name: np.minimum(columns[name], np.float32(self.longest)) for name in spans}

    def columns(self, network: Network, examples: Examples) -> Columns:
        whole: Columns = {}
        for rows, columns in self._blocks(network, examples):
            whole = whole or {name: np.empty(len(examples), np.float32) for name in columns}
            for name, values in columns.items():
                whole[name][rows] = values
        return whole

    def margins(self, network: Network, examples: Examples) -> np.ndarray:
        margins = np.empty(len(examples))
        for rows, columns in self._blocks(network, examples):
            margins[rows] = self.blend.margins(self._capped(columns))
        return margins + self.shift

    def features(self, network: Network, examples: Examples) -> pd.DataFrame:
        columns, names = self._capped(self.columns(network, examples)), list(self.blend.names)
        return pd.DataFrame(matrix_of(columns, names, slice(0, len(examples))), columns=names)

    def explain(self, network: Network, examples: Examples) -> Explanation:
        columns = self.columns(network, examples)
        why = self.blend.explain(self._capped(columns), reason_of)
        why = replace(why, baseline=why.baseline + self.shift)
        return with_facts(why, network, examples.pairs, times_of(network, examples), columns)


@dataclass(frozen=True, eq=False)
class InteractionModel(Model):
    """Whether a pair is in contact within the horizon; and, for examples with times, whether it is the next event.

    Only the model that a user keeps has `next_event`. Waves have no single events, so there `next_period` answers
    for any time.
    """

    training_periods: int = 16
    next_period: InteractionScorer | None = None
    next_event: InteractionScorer | None = None

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        """`known` is given where the network has no earlier period, and other sources' answers stand in for one."""
        network = in_periods(network)
        sample = period_sample(network, self.training_periods, seed) if known is None else known
        if sample is None or not sample.answers.any():
            raise NotApplicable(
                "There is no earlier period with contacts to learn from. Try a shorter --horizon."
            )
        truth, horizon = sample.answers, horizon_of(network)
        weights = Weights.of(sample).rows
        weights /= weights[truth].mean()
        thinning = min(1.0, NON_CONTACT_MASS * truth.sum() / max(weights[~truth].sum(), 1))
        weights[~truth] *= thinning
        inputs = InteractionFeatures(
            ("pair", "actors", "paths", "recent", "turns"),
            tuple(horizon * each for each in PERIOD_HALF_LIVES),
            spells=() if network.waves else (horizon / 7, horizon),
        )
        trees = BoostedTrees(120, 0.1, 16, l2=30.0, feature_share=0.25, options=PERIOD_TREES)
        blend = Blend((trees, Regression(0.01, Compression((4.0,)))))
        scorer = InteractionScorer(inputs.suited_to(network), blend, 200 * horizon, float(np.log(thinning)))
        return replace(self, next_period=scorer.fit(network, sample, weights, seed))

    def with_next_event(self, network: Network, n_events: int, seed: int) -> Self:
        """Add the model of the next event, whose half-lives run from a short pause to a quarter of the log."""
        log, sample = log_of(network), event_sample(network, n_events, seed)
        span, pauses = span_of(log.times), pd.Series(log.times).groupby(log.sources).diff()
        shortest = np.fmin(pauses[pauses > 0].quantile(0.25), span / 100)
        half_lives = tuple(np.geomspace(shortest, span / 4, 6).tolist())
        calendar = ("calendar",) if network.clock == "seconds" else ()
        inputs = InteractionFeatures(
            ("pair", "actors", "paths", "recent", "turns", "successions", *calendar),
            half_lives,
            spells=half_lives[3:4],
            event_half_lives=(8.0, 64.0, 512.0, 4096.0),
        )
        n_trees = int(np.clip(0.75 * np.sqrt(sample.answers.sum()), 30, 160))
        trees = BoostedTrees(n_trees, 0.16, 31, 50, 30.0, feature_share=0.15, options=EVENT_TREES)
        scorer = InteractionScorer(inputs.suited_to(network), Blend((trees,)), 100 * span)
        return replace(self, next_event=scorer.fit(network, sample, Weights.of(sample).rows, seed))

    def _scorer(self, examples: Examples) -> InteractionScorer:
        scorer = self.next_period if examples.times is None else self.next_event or self.next_period
        assert scorer is not None
        return scorer

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        return expit(self._scorer(examples).margins(in_periods(network), examples))

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        return self._scorer(examples).features(in_periods(network), examples)

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        return self._scorer(examples).explain(in_periods(network), examples)


def pair_counts(network: Dataset, examples: Examples, half_lives: tuple[float, ...] = ()) -> pd.DataFrame:
    network = in_periods(network)
    return counters_of(network, half_lives).of_pairs(examples.pairs, ["pair"], times_of(network, examples))


@dataclass(frozen=True)
class EdgeBank(Model):
    """Whether the source has contacted the target before (Poursafaei et al. 2022)."""

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        return (pair_counts(network, examples)["pair_events"].to_numpy() > 0).astype(float)


@dataclass(frozen=True)
class LastContact(Model):
    """The more recently the source contacted the target, the higher."""

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        return 1 / (1 + pair_counts(network, examples)["pair_idle"].to_numpy(float))


@dataclass(frozen=True)
class DecayedCount(Model):
    """The source's contacts to the target, at the half-life that ranked the last three periods best."""

    half_life: float | None = None

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        network = in_periods(network)
        log, half_lives = log_of(network), tuple(horizon_of(network) * each for each in RULE_HALF_LIVES)
        pairs = log.pair_ends[:: 1 + log.pairs.nnz // 200_000]
        merits = np.zeros(len(half_lives))
        for period in periods_of(network)[:3][::-1]:
            asked = pairs[(pairs[:, 0] != pairs[:, 1]) & observed(network, period, pairs)]
            counts = counters_of(network, half_lives).of_pairs(asked, ["pair"], period.opening)
            truth = find_keys(contacts_in(network, period), keys_of(network, asked)) >= 0
            old = counts["pair_events"].to_numpy() > 0
            weights = Weights.of(Examples(asked[old]))
            for rate in range(len(half_lives)):
                found = ranking_metrics(truth[old], counts[f"pair_events_{rate}"].to_numpy()[old], weights)
                merits[rate] += found["average_precision"][0] if found else 0
        return replace(self, half_life=half_lives[merits.argmax()] if merits.any() else horizon_of(network))

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        counts = pair_counts(network, examples, (self.half_life or 1.0,))
        # A count that has decayed to nothing still ranks above none.
        return counts["pair_events_0"].to_numpy(float) + 1e-30 * counts["pair_events"].to_numpy(float)

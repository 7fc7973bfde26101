"""The next event, by the protocol of DyGLib (Yu et al. 2023) and TGB (Huang et al. 2023).

A model learns from the first 70% of the events and is tested on the last 15%. Each query may see every event that is
strictly earlier, test events too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from tiecast.config.interactions import InteractionsSettings
from tiecast.errors import NotApplicable
from tiecast.models.base import Examples, Model
from tiecast.models.metrics import Weights, ranking_metrics
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.randomness import derive_rng, sample_rows
from tiecast.studies.base import SELECTED
from tiecast.studies.interactions.models import EdgeBank, InteractionModel
from tiecast.studies.interactions.periods import in_periods, just_after, log_of
from tiecast.studies.interactions.samples import happened_at

BATCH = 200
RANKED_BLOCK = 500_000
RANDOM, HISTORICAL, MRR = "average_precision_random", "average_precision_historical", "mrr"
NETWORKS = ("collegemsg", "enron-events", "wikipedia-edits")
PUBLISHED = {
    (RANDOM, "TPNet"): (0.9735, 0.9290, 0.9932),
    (RANDOM, "DyGFormer"): (0.9579, 0.9247, 0.9903),
    (HISTORICAL, "PINT"): (0.9396, 0.8541, 0.9133),
    (MRR, "Count model"): (0.514, 0.535, 0.828),
    (MRR, "TPNet"): (None, None, 0.827),
}
"""Lu et al. (2024) for TPNet and PINT, Yu et al. (2023) for DyGFormer, and Qarkaxhija and Scholtes (2026) for the
count model, whose figure for collegemsg is among 1,000 sampled targets."""

Scorer = Callable[[Examples], np.ndarray]


@dataclass(frozen=True, eq=False)
class EventTest:
    """The events between two quantiles of the times, repeats and self-loops included, and their negatives."""

    network: Network
    seed: int
    quantiles: tuple[float, float] = (0.85, 1.0)

    @cached_property
    def _all(self) -> Examples:
        events = self.network.events
        return Examples(events[["source", "target"]].to_numpy(np.int32), times=events["time"].to_numpy())

    @cached_property
    def events(self) -> Examples:
        times = self.network.events["time"].to_numpy()
        rows = np.arange(*np.searchsorted(times, np.quantile(times, self.quantiles), side="right"))
        return self._all.take(rows)

    @cached_property
    def times(self) -> np.ndarray:
        assert self.events.times is not None
        return self.events.times

    @cached_property
    def targets(self) -> np.ndarray:
        return np.unique(log_of(self.network).targets)

    @cached_property
    def negatives(self) -> dict[str, Examples]:
        """One for each event, by measure.

        A random one keeps the source. A historical one is a pair from up to the batch's start that has no event
        during the batch; if there are too few of those, random ones fill up.
        """
        rng, pairs = derive_rng(self.seed, "negatives"), self.events.pairs
        random = np.column_stack([pairs[:, 0], rng.choice(self.targets, len(pairs))])
        historical, log = random.copy(), log_of(self.network)
        first_times = log.times[log.pairs.data]
        for batch in blocks(len(pairs), BATCH):
            start, end = self.times[batch][[0, -1]]
            quiet = first_times <= start
            quiet[log.pair_of[slice(*np.searchsorted(log.times, [start, just_after(end)]))]] = False
            drawn = sample_rows(np.flatnonzero(quiet), len(pairs[batch]), rng)
            historical[batch][: len(drawn)] = log.pair_ends[drawn]
        return {
            RANDOM: Examples(random, times=self.times),
            HISTORICAL: Examples(historical, times=self.times),
        }

    def average_precisions(self, score: Scorer) -> dict[str, float]:
        positive = score(self.events)
        return {name: batched_precision(positive, score(each)) for name, each in self.negatives.items()}

    def reciprocal_ranks(self, score: Scorer, rows: np.ndarray) -> np.ndarray:
        """Of these events' targets among all but the source's other targets at that time. Ties share their ranks."""
        found, log, width = [], log_of(self.network), len(self.targets)
        for block in blocks(len(rows), max(1, RANKED_BLOCK // width)):
            sources, true_targets = self.events.pairs[rows[block]].T
            pairs = np.column_stack([sources.repeat(width), np.tile(self.targets, len(sources))])
            asked = Examples(pairs, times=self.times[rows[block]].repeat(width))
            scores, rivals = score(asked).reshape(-1, width), ~happened_at(log, asked).reshape(-1, width)
            own = scores[np.arange(len(sources)), np.searchsorted(self.targets, true_targets), None]
            found.append(1 / (1 + (rivals * ((scores > own) + (scores == own) / 2)).sum(axis=1)))
        return np.concatenate(found)

    def sampled(self, pairs: int) -> np.ndarray:
        """As many of the events as can be ranked by scoring so many pairs."""
        rng = derive_rng(self.seed, "ranked")
        return np.sort(sample_rows(np.arange(len(self.events)), max(2, pairs // len(self.targets)), rng))

    def mean_reciprocal_rank(self, score: Scorer, rows: np.ndarray) -> tuple[float, float]:
        """And how far, with 95% confidence, the mean over all the test's events lies from that of this sample."""
        ranks = self.reciprocal_ranks(score, rows)
        return ranks.mean(), 1.96 * ranks.std() * np.sqrt(1 / len(rows) - 1 / len(self.events))


def batched_precision(positive: np.ndarray, negative: np.ndarray) -> float:
    """The mean over batches of the average precision of their events among their negatives."""
    values = []
    for batch in blocks(len(positive), BATCH):
        scores = np.append(positive[batch], negative[batch])
        truth = np.arange(len(scores)) < len(scores) // 2
        values.append(ranking_metrics(truth, scores, Weights.of(Examples(scores)))["average_precision"][0])
    return float(np.mean(values))


def training_network(network: Network) -> Network:
    return in_periods(network.before(float(np.quantile(network.events["time"], 0.7))))


def benchmark(dataset: Network, settings: InteractionsSettings, seed: int) -> pd.DataFrame:
    """`value` by `measure` and `method`, whether it is `published`, and the `events` that it was measured on.

    Where the events to rank are sampled, the MRR has the 95% interval of that sampling.
    """
    network = in_periods(dataset)
    test = EventTest(network, seed)
    if network.waves or not len(test.events):
        raise NotApplicable("The benchmark needs single events, at many different times.")
    model = InteractionModel().with_next_event(training_network(network), settings.training_events, seed)
    ranked = test.sampled(settings.benchmark_pairs)
    rows: list[dict[str, object]] = []
    methods: dict[str, Model] = {SELECTED: model, "EdgeBank": EdgeBank()}
    for name, method in methods.items():
        score = partial(method.score, network)
        for measure, value in test.average_precisions(score).items():
            rows.append({"measure": measure, "method": name, "value": value, "events": len(test.events)})
        mrr, margin = test.mean_reciprocal_rank(score, ranked)
        interval = {"ci_low": mrr - margin, "ci_high": mrr + margin}
        rows.append({"measure": MRR, "method": name, "value": mrr, "events": len(ranked), **interval})
    if settings.published:
        for (measure, name), values in PUBLISHED.items():
            if (quoted := values[NETWORKS.index(settings.published)]) is not None:
                rows.append({"measure": measure, "method": name, "value": quoted})
    table = pd.DataFrame(rows).astype({"events": "Int64"})
    return table.assign(published=table["events"].isna())

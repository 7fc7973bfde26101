"""The next event against published results and TPNet's time to fit, and the next week against decayed counts.

Every time is CPU seconds on one thread. With names of networks as arguments, only those are measured.
"""

import sys
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import Result, in_fresh_process, main, peer_python, timed

import tiecast
from tiecast.config.interactions import InteractionsSettings
from tiecast.models.base import Examples
from tiecast.models.metrics import Weights
from tiecast.network.network import Network
from tiecast.network.snapshots import cut_snapshots
from tiecast.papers.interactions.benchmark import (
    BATCH,
    HISTORICAL,
    MRR,
    NETWORKS,
    PUBLISHED,
    RANDOM,
    EventTest,
    training_network,
)
from tiecast.runtime.arrays import blocks
from tiecast.runtime.randomness import sample_rows
from tiecast.studies.base import actors_of
from tiecast.studies.interactions.models import DecayedCount, EdgeBank, InteractionModel
from tiecast.studies.interactions.periods import WEEK, in_periods, keys_of
from tiecast.studies.registry import make_study

TORCH = ("torch==2.13.0", "torch-geometric==2.8.1", "tgm-lib==0.1.0b1")
TARGETS = {RANDOM: (0.975, 0.945, 0.9932), HISTORICAL: (0.96, 0.905, 0.94), MRR: (0.62, 0.63, 0.835)}
TITLES = {
    RANDOM: "average precision, random negatives",
    HISTORICAL: "average precision, historical negatives",
    MRR: "MRR among all targets",
}
EDGEBANK = (0.7620, 0.8353, 0.9037)
IN_DESIGN = ("collegemsg", "wikipedia-edits")
WEEKLY = ("collegemsg", "enron-events")
TPNET_EPOCHS = 10
RANKED_PAIRS = 8_000_000


def next_event(name: str) -> Iterator[Result]:
    network, place, used = in_periods(tiecast.load(name)), NETWORKS.index(name), name in IN_DESIGN
    test, events = EventTest(network, seed=0), InteractionsSettings().training_events
    model, seconds = timed(
        lambda: InteractionModel().with_next_event(training_network(network), events, 0), 1, time.process_time
    )
    score, ranked = partial(model.score, network), test.sampled(RANKED_PAIRS)
    mrr, margin = test.mean_reciprocal_rank(score, ranked)
    found = test.average_precisions(score) | {MRR: mrr}
    sample = f" ± {margin:.4f}, on {len(ranked):,} of the {len(test.events):,} test events" if margin else ""
    for measure, value in found.items():
        best, rival = max(
            (values[place] or 0, method) for (each, method), values in PUBLISHED.items() if each == measure
        )
        measured, target = (
            f"{value:.4f}{sample * (measure == MRR)}; {rival} published {best}",
            TARGETS[measure][place],
        )
        yield Result(f"`{name}`: {TITLES[measure]}", str(target), measured, value >= target, used)
    yield from harness_checks(name, test)
    yield against_tpnet(name, training_network(network), seconds)


def harness_checks(name: str, test: EventTest) -> Iterator[Result]:
    """EdgeBank as it was published: it remembers only what came before the batch.

    DyGLib's does not see the training events of a random tenth of the actors, and its figure is that of the better
    memory: all events, or the latest 15% of them.
    """
    events, starts = test.network.events, test.times[::BATCH]
    pairs, times = events[["source", "target"]].to_numpy(), events["time"].to_numpy()
    keys, training = keys_of(test.network, pairs), times <= np.quantile(times, 0.7)
    withheld = sample_rows(np.unique(pairs[~training]), test.network.n_actors // 10, np.random.default_rng(0))
    seen = np.flatnonzero(~(training & np.isin(pairs, withheld).any(axis=1)))

    def remembered(asked: Examples, share: float) -> np.ndarray:
        found = []
        for batch in blocks(len(asked), BATCH):
            past = seen[seen < len(events) - len(asked) + batch.start]
            memory = keys[past[int((1 - share) * len(past)) :]]
            found.append(np.isin(keys_of(test.network, asked.pairs[batch]), memory))
        return np.concatenate(found).astype(float)

    def before_batch(asked: Examples) -> np.ndarray:
        assert asked.times is not None
        opening = starts[np.searchsorted(starts, asked.times, side="right") - 1]
        return EdgeBank().score(test.network, Examples(asked.pairs, times=opening))

    best = max(test.average_precisions(partial(remembered, share=share))[RANDOM] for share in (1, 0.15))
    checks = [(RANDOM, best, EDGEBANK[NETWORKS.index(name)])]
    if name == "wikipedia-edits":
        checks.append((MRR, test.reciprocal_ranks(before_batch, np.arange(len(test.events))).mean(), 0.495))
    for measure, value, published in checks:
        work, measured = (
            f"`{name}`: EdgeBank's {TITLES[measure]}, as a check",
            f"{value:.4f}; published {published}",
        )
        yield Result(work, str(published), measured, abs(value - published) < 0.005)


@cache
def tpnet_batch_seconds() -> float:
    """Timed on one network, since a batch has the same shape on all."""
    events = training_network(in_periods(tiecast.load("enron-events"))).events
    with TemporaryDirectory() as folder:
        file, script = Path(folder, "events.npz"), Path(__file__).parent / "peers" / "tpnet.py"
        np.savez(file, sources=events["source"], targets=events["target"], times=events["time"])
        return in_fresh_process(script, file, python=peer_python("tgm", TORCH))["seconds_per_batch"]


def against_tpnet(name: str, network: Network, seconds: float) -> Result:
    epoch = tpnet_batch_seconds() * len(network.events) / BATCH
    measured = (
        f"{seconds:.0f} s; one epoch of TPNet takes about {epoch:,.0f} s, or {epoch / seconds:.0f}× as long"
    )
    target = f"100× faster than {TPNET_EPOCHS} epochs"
    return Result(f"`{name}`: time to fit", target, measured, TPNET_EPOCHS * epoch >= 100 * seconds)


def next_week(name: str) -> Result:
    """The decayed count gets the half-life that turned out best on these very weeks."""
    study, rows = make_study("interactions", {"test_periods": 10}), []
    rules = [DecayedCount(WEEK * 2.0**power) for power in range(-4, 7)]
    for split in study.splits(cut_snapshots(actors_of(tiecast.load(name)), horizon=WEEK), seed=0):
        methods, weights = (
            [InteractionModel().fit(split.visible, None, 0), *rules],
            Weights.of(split.examples),
        )
        measured = [
            study.measure(split, each.score(split.visible, split.examples), weights) for each in methods
        ]
        rows += (
            [[each["average_precision"][0] for each in measured]]
            if "average_precision" in measured[0]
            else []
        )
    ours, *theirs = np.mean(rows, axis=0)
    text = f"{ours:.3f}, which is {ours / max(theirs):.2f}× the best decayed count's {max(theirs):.3f}"
    work = f"`{name}`: next week's pairs, mean average precision over the last {len(rows)} weeks with traffic"
    return Result(work, "1.2×", text, ours >= 1.2 * max(theirs), name in IN_DESIGN)


def run() -> Iterator[Result]:
    wanted = sys.argv[1:] or NETWORKS
    tiecast.fit(tiecast.load("social-evolution"), "interactions")  # Compiles the kernels.
    for name in NETWORKS:
        yield from next_event(name) if name in wanted else ()
    yield from (next_week(name) for name in WEEKLY if name in wanted)


if __name__ == "__main__":
    main(run)

"""The next event against published results and TPNet's time to fit, and the next week against decayed counts.

Every time is CPU seconds on one thread. With names of networks as arguments, only those are measured.
"""

import sys
import time
from collections.abc import Iterator
from functools import partial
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
from tiecast.studies.interactions.models import DecayedCount, EdgeBank, InteractionModel
from tiecast.studies.interactions.periods import WEEK, in_periods
from tiecast.studies.registry import make_study

TORCH = ("torch==2.13.0", "torch-geometric==2.8.1", "tgm-lib==0.1.0b1")
TARGETS = {RANDOM: (0.975, 0.945, 0.9932), HISTORICAL: (0.96, 0.905, 0.94), MRR: (0.62, 0.63, 0.835)}
TITLES = {
    RANDOM: "average precision, random negatives",
    HISTORICAL: "average precision, historical negatives",
    MRR: "MRR among all targets",
}
EDGEBANK = (0.7620, 0.8353, 0.9037)
IN_DESIGN = ("collegemsg", "wikipedia-edits", "manufacturing")
WEEKLY = ("collegemsg", "enron-events", "manufacturing")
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
    yield harness_check(name, test)
    yield against_tpnet(name, training_network(network), seconds)


def harness_check(name: str, test: EventTest) -> Result:
    """The published EdgeBank remembers only what came before the batch."""
    starts = test.times[::BATCH].repeat(BATCH)[: len(test.times)]

    def score(asked: Examples) -> np.ndarray:
        return EdgeBank().score(test.network, Examples(asked.pairs, times=starts))

    value, published = test.average_precisions(score)[RANDOM], EDGEBANK[NETWORKS.index(name)]
    work = f"`{name}`: EdgeBank among random negatives, as a check of the protocol"
    return Result(work, str(published), f"{value:.4f}; published {published}", abs(value - published) < 0.005)


def against_tpnet(name: str, network: Network, seconds: float) -> Result:
    with TemporaryDirectory() as folder:
        events, file = network.events, Path(folder, "events.npz")
        np.savez(file, sources=events["source"], targets=events["target"], times=events["time"])
        script = Path(__file__).parent / "peers" / "tpnet.py"
        peer = in_fresh_process(script, file, python=peer_python("tgm", TORCH))
    epoch = peer["seconds_per_batch"] * len(events) / BATCH
    measured = (
        f"{seconds:.0f} s; one epoch of TPNet takes {epoch:,.0f} s (scaled from {peer['batches']} batches), so "
        f"{TPNET_EPOCHS} take {TPNET_EPOCHS * epoch / seconds:,.0f}× as long"
    )
    return Result(f"`{name}`: time to fit", "100× faster", measured, TPNET_EPOCHS * epoch >= 100 * seconds)


def next_week(name: str) -> Result:
    """The decayed count gets the half-life that turned out best on these very weeks."""
    study, rows = make_study("interactions", {"test_periods": 10}), []
    rules = [DecayedCount(WEEK * 2.0**power) for power in range(-4, 7)]
    for split in study.splits(cut_snapshots(tiecast.load(name), horizon=WEEK), seed=0):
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
    wanted = sys.argv[1:] or (*NETWORKS, *WEEKLY)
    tiecast.fit(tiecast.load("social-evolution"), "interactions")  # Compiles the kernels.
    for name in NETWORKS:
        yield from next_event(name) if name in wanted else ()
    yield from (next_week(name) for name in WEEKLY if name in wanted)


if __name__ == "__main__":
    main(run)

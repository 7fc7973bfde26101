"""Are the intervals honest? Each study is run on many generated networks, with and without a planted signal.

An interval covers if it holds the mean of the metric over all networks from the same generator. That is more than
it claims, since it also has to allow for how one network and its fitted model differ from the next.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from harness import Result, main
from scipy.special import expit

from tiecast.config.snapshots import SnapshotSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.evaluation.conclude import leading_names
from tiecast.evaluation.evaluate import evaluate
from tiecast.evaluation.findings import Findings, leading_rows
from tiecast.evaluation.intervals import comparisons, metric_intervals
from tiecast.network.build import build_network
from tiecast.network.network import Network
from tiecast.papers.registry import experiment_of
from tiecast.studies.base import SELECTED
from tiecast.studies.fitted import with_cuts, working
from tiecast.studies.registry import make_study

NETWORKS = {
    ("behavior", 100): (154, 36),
    ("ties", 100): (160, 32),
    ("links", 100): (120, 24),
    ("closure", 100): (160, 32),
    ("interactions", 100): (52, 13),
    ("behavior", 2000): (10, 4),
    ("ties", 2000): (40, 8),
    ("links", 2000): (16, 8),
    ("closure", 2000): (40, 8),
    ("interactions", 2000): (6, 2),
}
"""By study and number of actors: how many networks without a signal, and how many with one."""
GROUPS = 4
# Smaller samples than the defaults keep the larger networks affordable. They widen the intervals, and no more.
SETTINGS: dict[str, dict[str, Any]] = {
    "links": {"test_pairs": 40_000},
    "closure": {"test_triads": 50_000, "training_triads": 3000},
}


def generated(study: str, n_actors: int, signal: bool, seed: int) -> Network:
    """Uniformly random events and labels. With a `signal`, ties form within hidden groups, and labels follow them."""
    rng = np.random.default_rng([seed, n_actors, signal])
    count = n_actors * {"behavior": 4, "ties": 3}.get(study, 10)
    size = n_actors // GROUPS if study in ("behavior", "ties") else 20
    source, target = rng.integers(n_actors, size=(2, count))
    within = rng.random(count) < 0.55 * signal
    target = np.where(within, source // size * size + target % size, target)
    events = pd.DataFrame({"source": source, "target": target})
    if study == "behavior":
        labels = np.arange(n_actors) // size if signal else rng.integers(GROUPS, size=n_actors)
        return build_network(events, labels=pd.DataFrame({"node": range(n_actors), "label": labels}))
    if study == "ties":
        liked = rng.random(count) < expit(3 * signal * rng.choice([-1, 1], n_actors)[target])
        events = events.assign(label=np.where(liked, "friend", "foe")).drop_duplicates(["source", "target"])
        return build_network(events, positive="friend")
    if study == "interactions" and not signal:
        # Among many actors, pairs repeat too seldom by chance for the study to run, so all repeats come early.
        events = pd.concat([events.head(count // 4)] * 2 + [events])
    return build_network(events.assign(time=np.arange(len(events), dtype=float)), clock="periods")


def trial(name: str, n_actors: int, signal: bool, seed: int) -> dict[str, float]:
    """The verdict, and the interval of `SELECTED`'s headline metric, as a run would give them."""
    study = make_study(name, SETTINGS.get(name, {}), DimensionStore(seed=seed))
    network = with_cuts(generated(name, n_actors, signal, seed), SnapshotSettings())
    with working(name):
        tables = evaluate(experiment_of(study), network, seed, [SELECTED, study.baseline])
    tables |= {
        "metrics": metric_intervals(tables["folds"]),
        "comparisons": comparisons(tables["folds"], SELECTED),
    }
    findings = Findings(name, tables, **leading_names(study, network))
    rows = leading_rows(tables["metrics"])
    ours = rows[(rows["method"] == SELECTED) & (rows["metric"] == findings.headline)].iloc[0]
    return {
        "found": findings.beats_chance,
        "value": ours["value"],
        "low": ours["ci_low"],
        "high": ours["ci_high"],
    }


def judged(study: str, n_actors: int, noise: pd.DataFrame, planted: pd.DataFrame) -> Result:
    """`noise` and `planted` have a row per `trial`."""
    covered = [
        ((trials["low"] <= trials["value"].mean()) & (trials["value"].mean() <= trials["high"])).sum()
        for trials in (noise, planted)
    ]
    coverage = sum(covered) / (len(noise) + len(planted))
    measured = (
        f"False alarms in {noise['found'].sum():.0f} of {len(noise)}; signal found in {planted['found'].sum():.0f} of "
        f"{len(planted)}; coverage {coverage:.1%}"
    )
    met = noise["found"].mean() <= 0.04 and 0.9 <= coverage <= 0.98 and planted["found"].mean() >= 0.8
    return Result(
        f"{study.title()}, {n_actors:,} actors", "at most 4% false; 90–98% coverage; found", measured, met
    )


def run() -> Iterator[Result]:
    """A number on the command line multiplies the numbers of networks."""
    times = int(sys.argv[1]) if sys.argv[1:] else 1
    for (study, n_actors), counts in NETWORKS.items():
        noise, planted = (
            pd.DataFrame([trial(study, n_actors, signal, seed) for seed in range(times * count)])
            for signal, count in zip((False, True), counts, strict=True)
        )
        yield judged(study, n_actors, noise, planted)


if __name__ == "__main__":
    main(run)

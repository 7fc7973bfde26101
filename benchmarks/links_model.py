"""A fitted links model: its speed beside the last release, and how steady it is. Times are CPU seconds."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from harness import Result, main, timed
from release import in_release

import tiecast
from tiecast.models.metrics import Weights
from tiecast.network.build import build_network
from tiecast.network.network import Network
from tiecast.network.synthetic import power_law_network
from tiecast.studies.fitted import FittedModel
from tiecast.studies.registry import make_study

RELEASE_SECONDS = """
import sys, time, tiecast
tiecast.predict_links(tiecast.demo_network(n_actors=700, n_links=2000), test_intervals=1)
network, started = tiecast.load(sys.argv[1]), time.process_time()
tiecast.predict_links(network)
print(time.process_time() - started)
"""


def network_named(name: str) -> Network:
    network = tiecast.load(name)
    assert isinstance(network, Network)
    return replace(network)


def fit_and_predict(network: Network) -> tuple[FittedModel, pd.DataFrame]:
    model = tiecast.fit(network, "links")
    return model, model.predict(network)


def speed(name: str) -> Result:
    network = network_named(name)
    _, ours = timed(lambda: fit_and_predict(network), 1, time.process_time)
    theirs = in_release(RELEASE_SECONDS, name)
    measured = f"{theirs / ours:.1f}× ({ours:.1f} s against {theirs:.1f} s)"
    return Result(
        f"`fit` and `predict` on {name}, against the last release's `predict_links`",
        "3×",
        measured,
        theirs >= 3 * ours,
    )


def first_recommendations(model: FittedModel, network: Network) -> pd.Series:
    return model.predict(network, top=1).set_index("source")["target"]


def steadiness(name: str) -> Iterator[Result]:
    """The two events are new links, each with a newcomer, so that the actors' rows move too."""
    network = network_named(name)
    events = network.with_ids()["events"]
    later = build_network(pd.concat([events, events.tail(2).assign(target=["0 new", "1 new"])]))
    model = tiecast.fit(network, "links")
    first = first_recommendations(model, network)
    for how, asked in (("saved model", model), ("refit", tiecast.fit(later, "links"))):
        changed = float((first_recommendations(asked, later).reindex(first.index) != first).mean())
        work = f"First recommendations that two more events change on {name}: {how}"
        yield Result(work, "under 5%", f"{changed:.1%}", changed < 0.05, True)


def ageing(name: str) -> Result:
    """On each of the last two intervals."""
    study = make_study("links", {"test_pairs": 300_000})
    splits = list(study.splits(network_named(name), 0))
    models = [tiecast.fit(split.visible, "links").selected for split in splits]

    def precision(model: int, tested: int) -> float:
        split = splits[tested]
        scores = models[model].score(split.visible, split.examples.asked)
        return float(study.measure(split, scores, Weights.of(split.examples))["average_precision"][0])

    changes = [precision(tested - 1, tested) / precision(tested, tested) - 1 for tested in (1, 2)]
    work = f"Average precision of a model fitted one interval earlier, against a refit, on {name}"
    return Result(
        work, "within 5%", " and ".join(f"{change:+.0%}" for change in changes), min(changes) >= -0.05, True
    )


def one_actor() -> Result:
    network = power_law_network(100_000, 1_000_000, 2.14, 0)
    model = tiecast.fit(network, "links", training_intervals=1)
    model.predict(network, actors=network.ids[:1])
    actors = np.random.default_rng(0).choice(network.ids, 30)
    seconds = [
        timed(partial(model.predict, network, actors=[actor]), 1, time.process_time)[1] for actor in actors
    ]
    measured = f"median {1000 * np.median(seconds):.0f} ms, slowest of 30 {1000 * max(seconds):.0f} ms"
    return Result(
        "One actor's top ten, among 100,000 synthetic actors with 1M events",
        "under 50 ms",
        measured,
        bool(np.median(seconds) < 0.05),
    )


def run() -> Iterator[Result]:
    yield from steadiness("collegemsg")
    yield from map(ageing, ("collegemsg", "bitcoin-otc"))
    yield one_actor()
    yield from map(speed, ("collegemsg", "lastfm"))


if __name__ == "__main__":
    main(run)

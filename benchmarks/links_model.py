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


def steadiness(name: str) -> Iterator[Result]:
    """The two events are the last of the log, and the earlier model has not seen the last interval."""
    network = network_named(name)
    events = network.with_ids()["events"]
    facts = {"positive": network.positive, "signed": network.signed}
    earlier = build_network(events.iloc[:-2], **facts)
    model, before = fit_and_predict(earlier)
    first = before.drop_duplicates("source").set_index("source")["target"]
    for how, later in (("saved model", model), ("refit", refit := tiecast.fit(network, "links"))):
        after = later.predict(network).drop_duplicates("source").set_index("source")["target"]
        changed = float((after.reindex(first.index) != first).mean())
        work = f"First recommendations that two more events change on {name}: {how}"
        yield Result(work, "under 5%", f"{changed:.1%}", changed < 0.05, True)
    study = refit.question
    *_, previous, split = study.splits(network, 0)
    stale, fresh = (
        study.measure(split, scores, Weights.of(split.examples))["average_precision"][0]
        for visible in (previous.visible, split.visible)
        for scores in [tiecast.fit(visible, "links").selected.score(split.visible, split.examples.asked)]
    )
    work = f"Average precision of a model fitted one interval earlier, against a refit, on {name}"
    yield Result(
        work,
        "within 5%",
        f"{stale / fresh - 1:+.1%} ({stale:.4f} against {fresh:.4f})",
        stale >= 0.95 * fresh,
        True,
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
    yield one_actor()
    yield from map(speed, ("collegemsg", "lastfm"))


if __name__ == "__main__":
    main(run)

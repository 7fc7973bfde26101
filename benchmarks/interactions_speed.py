"""The event counters on ten million synthetic events, and one actor's top ten on a million. Times are CPU time."""

import json
import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Result, in_fresh_process, main, peak_gigabytes, timed

import tiecast
from tiecast.features.event_log import EventLog
from tiecast.features.events import GROUPS, EventCounters
from tiecast.network.build import build_network

HALF_LIVES = 60.0 * 8.0 ** np.arange(6)
QUERIES = 100_000


def synthetic_events(n_events: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A year of events among a fiftieth as many actors, with hubs. A source keeps to a few targets as a rule."""
    rng, n_actors = np.random.default_rng(0), n_events // 50
    sources = (n_actors * rng.random(n_events) ** 2).astype(np.int32)
    choices = (sources * 0.6180339887 + rng.zipf(1.5, n_events).clip(max=10**6) * 0.7548776662) % 1
    return (
        sources,
        (n_actors * choices**2).astype(np.int32),
        np.sort(rng.integers(365 * 86400, size=n_events)).astype(float),
    )


def count(n_events: int) -> dict[str, float]:
    """Index the events, pass over them with every counter, and answer queries spread along the way."""
    sources, targets, times = synthetic_events(n_events)
    asked, started = slice(None, None, max(1, n_events // QUERIES)), time.process_time()
    log = EventLog.from_arrays(sources, targets, times, n_events // 50)
    EventCounters(log, HALF_LIVES.tolist()).of_pairs(
        np.column_stack([sources[asked], targets[asked]]), list(GROUPS), times[asked]
    )
    return {"seconds": time.process_time() - started, "pairs": log.pairs.nnz, "gigabytes": peak_gigabytes()}


def run() -> Iterator[Result]:
    found = in_fresh_process(__file__, 10_000_000)
    rate, work = (
        10_000_000 / found["seconds"],
        f"10M events in {found['pairs']:,} pairs, with {QUERIES:,} queries",
    )
    measured = f"{rate:,.0f} events a second, {found['gigabytes']:.2f} GB at the peak"
    yield Result(
        f"All event counters: {work}",
        "500,000 a second, 2 GB",
        measured,
        rate >= 500_000 and found["gigabytes"] < 2,
    )
    events = pd.DataFrame(dict(zip(("source", "target", "time"), synthetic_events(1_000_000), strict=True)))
    network = build_network(events)
    model, seconds = timed(lambda: tiecast.fit(network, "interactions"), 1, time.process_time)
    yield Result("`fit` on 1M events", "", f"{seconds:.0f} s", None)
    actors = iter(network.ids[:: network.n_actors // 20])
    model.predict(network, actors=[next(actors)])
    times = [
        timed(lambda: model.predict(network, actors=[next(actors)]), 1, time.process_time)[1]
        for _ in range(19)
    ]
    yield Result(
        "One actor's top ten with reasons, at 1M events",
        "50 ms",
        f"{1000 * np.median(times):.0f} ms",
        bool(np.median(times) < 0.05),
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        count(1000)
        print(json.dumps(count(int(sys.argv[1]))))
    else:
        main(run)

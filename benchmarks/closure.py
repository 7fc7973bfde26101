"""The triad kernels beside igraph's, and the closure study's targets on real networks."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import igraph
import numpy as np
import pandas as pd
from harness import Result, in_fresh_process, main, peak_gigabytes, timed

from tiecast.config.closure import ClosureSettings
from tiecast.datasets.catalogue import load
from tiecast.evaluation.conclude import conclude
from tiecast.evaluation.evaluate import evaluate
from tiecast.graph.triad_census import triad_census
from tiecast.graph.triangles import corners, list_triangles, skeleton_edges
from tiecast.network.network import Network
from tiecast.network.snapshots import cut_snapshots
from tiecast.studies.closure.study import ClosureStudy

SETTINGS = ClosureSettings(
    test_intervals=3, test_triads=300_000, training_intervals=3, balanced_triads=100_000, observed_intervals=5
)
TIMES_LOGISTIC = {"epinions-timed": 10, "mathoverflow": 5, "collegemsg": None}
RANDOM_CLOSURE_RATE = 0.01


def network_of(name: str) -> Network:
    return cast(Network, load(name))


def census() -> Result:
    network = network_of("slashdot")
    graph = igraph.Graph(network.n_actors, network.links[["source", "target"]].to_numpy(), directed=True)
    _, first = timed(lambda: triad_census(network.adjacency), 1)
    ours, seconds = timed(lambda: triad_census(network.adjacency), 5)
    theirs, peer = timed(graph.triad_census, 1)
    equal = all(theirs[shape] == count for shape, count in ours.items())
    measured = f"{peer / seconds:.0f}× ({seconds:.3f} s against {peer:.2f} s; with compiling {first:.1f} s)"
    return Result(
        "Triad census of Slashdot", "30× igraph, equal counts", measured, equal and peer >= 30 * seconds
    )


def listing() -> Result:
    skeleton = network_of("epinions-signed").skeleton
    graph = igraph.Graph(skeleton.shape[0], skeleton_edges(skeleton))
    _, first = timed(lambda: list_triangles(skeleton), 1)
    ours, seconds = timed(lambda: list_triangles(skeleton), 5)
    theirs, peer = timed(graph.list_triangles, 5)
    keys = [
        np.sort(np.ravel_multi_index(np.sort(t).T, [skeleton.shape[0]] * 3))
        for t in (corners(skeleton, ours.edges), theirs)
    ]
    measured = f"{peer / seconds:.1f}× ({seconds:.3f} s against {peer:.2f} s; with compiling {first:.1f} s)"
    met = np.array_equal(keys[0], keys[1]) and peer >= 10 * seconds
    return Result(
        f"Listing Epinions' {ours.total:,} triangles, as triples of edges (igraph: of actors)",
        "10× igraph, the same ones",
        measured,
        met,
    )


def with_random_closures(network: Network) -> Network:
    """The real history, but in the last interval every pair of actors links with the same chance."""
    past = network.before(network.cuts[-2])
    count = int(RANDOM_CLOSURE_RATE * past.n_actors**2 / 2)
    source, target = np.random.default_rng(0).integers(past.n_actors, size=(2, count), dtype=np.int32)
    links = pd.DataFrame({"source": source, "target": target, "time": network.cuts[-1]})
    return replace(
        past, events=pd.concat([past.events[list(links)], links], ignore_index=True), cuts=network.cuts
    )


def strict(table: pd.DataFrame, metric: str) -> dict[str, float]:
    rows = table[(table["protocol"] == "strict") & (table["metric"] == metric)]
    return dict(zip(rows["method"], rows["value"], strict=True))


def study_figures(name: str) -> dict[str, Any]:
    network, study = cut_snapshots(network_of(name)), ClosureStudy(SETTINGS)
    tables = conclude(study, network, [evaluate(study, network, 0)], 0)
    peak, calibration = peak_gigabytes(), tables["calibration"]
    control = evaluate(ClosureStudy(ClosureSettings()), with_random_closures(network), 0)["folds"]
    return {
        "precision": strict(tables["metrics"], "average_precision"),
        "chance": list(strict(control[control["resample"] == 0], "auc").values()),
        "events": (calibration["predicted_events"] / calibration["observed_events"]).tolist(),
        "error": calibration["calibration_error"].max(),
        "peak": peak,
    }


def study(name: str) -> Iterator[Result]:
    figures = in_fresh_process(__file__, name)
    best, graph, logistic, activity = (
        figures["precision"][method]
        for method in ("Selected", "TriadFG", "Logistic regression", "Recent activity")
    )
    work = f"Strict average precision, {name}"
    measured = f"{graph:.4f} against {logistic:.4f}"
    yield Result(f"{work}: TriadFG", "at least logistic regression's", measured, graph >= logistic)
    times = TIMES_LOGISTIC[name]
    yield Result(
        f"{work}: Selected" + ("" if times else " (left out of the design)"),
        (f"{times}× logistic regression, " if times else "") + "above recent activity",
        f"{best:.4f}: {best / logistic:.1f}×; recent activity {activity:.4f}",
        best >= (times or 0) * logistic and best > activity,
    )
    low, high = min(figures["events"]), max(figures["events"])
    yield Result(
        f"Calibration in each interval, {name}",
        "error under 0.03; closures predicted within 1.5×",
        f"at most {figures['error']:.4f}; {low:.2f}× to {high:.2f}×",
        figures["error"] < 0.03 and low >= 1 / 1.5 and high <= 1.5,
    )
    low, high = min(figures["chance"]), max(figures["chance"])
    measured = f"{low:.3f} to {high:.3f}"
    yield Result(
        f"Every method's AUC on random closures, {name}", "0.5 ± 0.03", measured, low > 0.47 and high < 0.53
    )
    if name == "epinions-timed":
        yield Result(
            f"Peak memory of the study, {name}",
            "under 3 GB",
            f"{figures['peak']:.2f} GB",
            figures["peak"] < 3,
        )


def run() -> Iterator[Result]:
    yield census()
    yield listing()
    for name in TIMES_LOGISTIC:
        yield from study(name)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(study_figures(sys.argv[1])))
    else:
        main(run)

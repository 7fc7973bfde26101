"""The ties model's accuracy, and its speed against the last release, in CPU seconds."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from harness import Result, main, timed
from release import in_release
from ties import strict_experiment

import tiecast
from tiecast.evaluation.evaluate import evaluate
from tiecast.evaluation.intervals import INTERVAL, metric_intervals
from tiecast.evaluation.wording import interval_text

AUTHORS_F1 = {"coauthor": 0.803, "coauthor-example": 0.817, "mobile": 0.51}
NETWORKS = ("highschool", "manufacturing", "enron-managers", "bitcoin-otc", "slashdot")
LEFT_OUT = "glasgow-closeness"
IN_RELEASE = """
import json, sys, time, dataclasses, numpy as np, tiecast
tiecast.predict_ties(tiecast.demo_network(n_actors=100, n_links=700), repeats=1)
seconds = {}
for name in sys.argv[1:]:
    network = tiecast.load(name)
    events = network.events
    hidden = (events["source"].astype("int64") + events["target"]) % 5 == 0
    network = dataclasses.replace(network, events=events.assign(label=events["label"].mask(hidden)))
    started = time.process_time()
    tiecast.predict_ties(network)
    seconds[name] = time.process_time() - started
print(json.dumps(seconds))
"""


def tested(name: str, methods: list[str]) -> tuple[pd.DataFrame, float]:
    """The strict metrics at 80% labelled, or on the authors' split, and the calibration error of Selected."""
    tables = evaluate(strict_experiment(0.8), tiecast.load(name), 0, [*methods, "Selected"])
    metrics = metric_intervals(tables["folds"]).query("protocol == 'strict'").set_index(["method", "metric"])
    return metrics[INTERVAL], tables["calibration"]["calibration_error"].mean()


def accuracy() -> Iterator[Result]:
    for name, theirs in AUTHORS_F1.items():
        f1 = tested(name, ["PFG"])[0].xs("f1", level="metric")["value"]
        measured = f"PFG {f1['PFG']:.3f}, Selected {f1['Selected']:.3f}; the authors' program {theirs}"
        yield Result(
            f"F1 on {name}, the authors' split", "Above their program", measured, f1.min() > theirs, True
        )
    for name in (*NETWORKS, LEFT_OUT):
        metrics, error = tested(name, ["PFG", "SVM"] if name == LEFT_OUT else [])
        auc, f1 = (interval_text(*metrics.loc["Selected", metric]) for metric in ("auc", "macro_f1"))
        others = metrics.xs("auc", level="metric")["value"].drop("Selected")
        beside = "".join(f"; AUC of {method} {value:.3f}" for method, value in others.items())
        measured = f"AUC {auc}, macro-F1 {f1}, calibration error {error:.3f}{beside}"
        yield Result(f"Selected on {name}, strict, 80% labelled", "", measured, None, name != LEFT_OUT)


def partly_labelled(name: str) -> Any:
    """Without the labels of a fifth of the pairs, as `IN_RELEASE` hides them."""
    network: Any = tiecast.load(name)
    events = network.events
    hidden = (events["source"].astype("int64") + events["target"]) % 5 == 0
    return replace(network, events=events.assign(label=events["label"].mask(hidden)))


def fitted_and_asked(network: Any) -> tuple[Any, pd.DataFrame]:
    model = tiecast.fit(network, "ties")
    return model, model.predict(network)


def speed() -> Iterator[Result]:
    names = ("highschool", "bitcoin-alpha", "slashdot")
    before = in_release(IN_RELEASE, *names)
    fitted_and_asked(tiecast.demo_network(n_actors=100, n_links=700))
    for name in names:
        network = partly_labelled(name)
        (model, table), seconds = timed(partial(fitted_and_asked, network), 1, time.process_time)
        yield Result(
            f"`fit` and `predict` on {name} ({len(network.links):,} ties), against the last release's `predict_ties`",
            "3×",
            f"{before[name] / seconds:.1f}×: {seconds:.1f} s against {before[name]:.1f} s",
            before[name] >= 3 * seconds,
            name != "bitcoin-alpha",
        )
    asked = table["source"].iloc[len(table) // 2]
    _, scoring = timed(lambda: model.score(network, table[table["source"] == asked]), 1, time.process_time)
    _, listing = timed(lambda: model.predict(network, actors=[asked]), 1, time.process_time)
    measured = f"`predict` {listing * 1e3:.0f} ms, `score` {scoring * 1e3:.0f} ms"
    yield Result(f"One actor's ties on {name}, once seen", "Under 50 ms", measured, listing < 0.05)


def steadiness() -> Iterator[Result]:
    network = partly_labelled("bitcoin-alpha")
    model, before = fitted_and_asked(replace(network, events=network.events[:-2]))
    for how, after in (("the same model", model.predict(network)), ("a refit", fitted_and_asked(network)[1])):
        both = before.merge(after, on=["source", "target"])
        changed = (both["label_x"] != both["label_y"]).mean()
        work = f"Predicted types on bitcoin-alpha that change when two events are added, with {how}"
        yield Result(work, "Under 5%", f"{changed:.1%}", changed < 0.05, False)


def run() -> Iterator[Result]:
    for part in (speed, steadiness, accuracy):
        yield from part()


if __name__ == "__main__":
    main(run)

"""Accuracy of the links study forward in time, beside the best simple rule."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from harness import Result, main

import tiecast
from tiecast.evaluation.evaluate import evaluate
from tiecast.evaluation.intervals import paired_differences
from tiecast.network.network import Network
from tiecast.papers.registry import experiment_of
from tiecast.studies.base import SELECTED, Tables
from tiecast.studies.registry import make_study

RULES = ("Recent activity", "Resource allocation", "Preferential attachment", "Common neighbours")
IN_DESIGN = {
    "manufacturing": False,
    "bitcoin-otc": True,
    "collegemsg": True,
    "mathoverflow": True,
    "epinions-timed": True,
}


def strict_test(network: Network) -> Tables:
    study = make_study("links", {"methods": RULES, "ratios": []})
    return evaluate(experiment_of(study), network, 0, [SELECTED, *RULES])


def forward(name: str) -> Iterator[Result]:
    network = tiecast.load(name)
    assert isinstance(network, Network)
    tables = strict_test(network)
    rows = tables["folds"].query("metric == 'average_precision' and resample == 0")
    precision = rows.groupby("method")["value"].mean()
    ours, rules = precision[SELECTED], precision.drop(SELECTED)
    measured = f"{ours / rules.max():.1f}× ({ours:.4f}; {rules.idxmax()} {rules.max():.4f})"
    work = f"Average precision on {name}, against the best simple rule"
    yield Result(work, "3×", measured, ours >= 3 * rules.max(), IN_DESIGN[name])
    ratios = tables["calibration"]["predicted_events"] / tables["calibration"]["observed_events"]
    work, each = (
        f"Predicted over real new links in each interval, {name}",
        ", ".join(f"{ratio:.2f}" for ratio in ratios),
    )
    yield Result(work, "within a factor of 1.5", each, ratios.between(1 / 1.5, 1.5).all(), IN_DESIGN[name])


def friendships() -> Result:
    network = tiecast.load("social-evolution")
    assert isinstance(network, Network)
    knowing, blind = (
        strict_test(each)["folds"]
        for each in (network, replace(network, relations=network.relations.head(0)))
    )
    both = pd.concat([knowing, blind[blind["method"] == SELECTED].assign(method="blind")])
    gains = paired_differences(both, SELECTED, "blind").set_index("metric")
    means = both.query("resample == 0").groupby(["metric", "method"])["value"].mean()
    measured = "; ".join(
        f"{title} {means[metric, SELECTED]:.3f} against {means[metric, 'blind']:.3f}, a gain of "
        f"{gains.loc[metric, 'ci_low']:.3f} to {gains.loc[metric, 'ci_high']:.3f}"
        for metric, title in (("auc", "AUC"), ("average_precision", "average precision"))
    )
    return Result("First calls in social-evolution, with friendships and without", "", measured, None, False)


def run() -> Iterator[Result]:
    yield friendships()
    for name in IN_DESIGN:
        yield from forward(name)


if __name__ == "__main__":
    main(run)

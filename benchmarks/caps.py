"""What sampling costs: each study's accuracy with its default caps, and with ten times as much, on the same test."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from unittest.mock import patch

import numpy as np
from harness import Result, main

import tiecast
from tiecast.config.closure import ClosureSettings
from tiecast.config.links import LinksSettings
from tiecast.models.metrics import Weights
from tiecast.network.network import Network
from tiecast.network.snapshots import cut_snapshots
from tiecast.network.synthetic import power_law_network
from tiecast.runtime.randomness import draw_distinct
from tiecast.studies.base import actors_of
from tiecast.studies.closure.study import ClosureStudy
from tiecast.studies.links import predictions, sampling
from tiecast.studies.links.steps import tested_steps
from tiecast.studies.links.study import LinksStudy

NETWORKS: dict[str, Callable[[], Network]] = {
    "epinions-timed": lambda: actors_of(tiecast.load("epinions-timed")),
    "1M synthetic events": lambda: power_law_network(100_000, 1_000_000, seed=1),
    "10M synthetic events": lambda: power_law_network(500_000, 10_000_000, seed=1),
}
MORE = 10
LISTED_ACTORS = 20_000
MOST_LOSS = 0.03


@contextmanager
def raised(factor: int, module: ModuleType, *caps: str) -> Iterator[None]:
    with ExitStack() as stack:
        for cap in caps:
            stack.enter_context(patch.object(module, cap, factor * getattr(module, cap)))
        yield


def links(network: Network) -> Iterator[tuple[str, list[float]]]:
    """The model learns from the interval before the last, and lists ten links for a uniform sample of the actors."""
    hits, precisions = {}, []
    for factor in (1, MORE):
        # A new cut, so that the larger model cannot take the smaller one's training sample from the cache.
        study = LinksStudy(LinksSettings(test_intervals=1))
        seen = study.prepared(cut_snapshots(network))
        split, step = next(study.splits(seen, 0)), tested_steps(seen, 1, 0)[0]
        with raised(factor, sampling, "MOST_LINKS", "MOST_NON_LINKS", "MOST_SCANNED"):
            model = study.blend.fit(split.visible, None, 0)
        scores = model.score(split.visible, split.examples.asked)
        precisions.append(study.measure(split, scores, Weights.of(split.examples))["average_precision"][0])
        actors = draw_distinct(split.visible.n_actors, min(LISTED_ACTORS, split.visible.n_actors), 0)
        settings = LinksSettings(candidate_pairs=factor * LinksSettings().candidate_pairs)
        with raised(factor, predictions, "SHORTEST_LIST"):
            listed = predictions.top_links(split.visible, model, settings, actors, 10)
        pairs = np.column_stack([split.visible.rows_of(listed[end]) for end in ("source", "target")])
        hits[factor] = float(step.formed(pairs).sum())
    yield "links: average precision, by the training sample", precisions
    yield "links: true links in the top tens, by that and the candidates", list(hits.values())


def closure(network: Network) -> Iterator[tuple[str, list[float]]]:
    network, usual = cut_snapshots(network), ClosureSettings()
    split = next(ClosureStudy(ClosureSettings(test_triads=MORE * usual.test_triads)).splits(network, 0))
    precisions = []
    for factor in (1, MORE):
        study = ClosureStudy(ClosureSettings(training_triads=factor * usual.training_triads))
        model = study.candidates(network)["Boosted trees + pair regression"].fit(split.visible, None, 0)
        scores = model.score(split.visible, split.examples.asked)
        precisions.append(study.measure(split, scores, Weights.of(split.examples))["average_precision"][0])
    yield "closure: average precision, by the training sample", precisions


def run() -> Iterator[Result]:
    for name in sys.argv[1:] or NETWORKS:
        network = NETWORKS[name]()
        for study in (links, closure):
            for work, (default, more) in study(network):
                measured = f"{default:.4g} against {more:.4g}: {default / more - 1:+.1%}"
                yield Result(
                    f"{name}, {work}", "loses at most 3%", measured, default >= (1 - MOST_LOSS) * more
                )


if __name__ == "__main__":
    main(run)

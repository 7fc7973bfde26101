"""The paper's protocol: cross-validation over sampled pairs at distance 2, within one interval."""

from collections.abc import Iterator

import numpy as np

from tiecast.config.links import LinksSettings
from tiecast.errors import NotApplicable
from tiecast.graph.entries import as_rows
from tiecast.graph.pair_sampling import common_neighbours, pairs_at_distance_two
from tiecast.models.base import Examples
from tiecast.models.metrics import Confusion, Metrics, Weights, ranking_metrics
from tiecast.network.history import Step
from tiecast.network.network import Network
from tiecast.papers.links.estimates import MOST_LINKS
from tiecast.runtime.randomness import derive_rng, derive_seed, sample_rows
from tiecast.studies.base import Split
from tiecast.studies.links.splits import HIDDEN, cases_of
from tiecast.studies.links.steps import forward_steps, hidden_step

BALANCED = "1:1"
UNBALANCED_GROWTH = 5


def paper_step(network: Network, number: int | None) -> Step | None:
    """The interval of that number, or the last; None if the network has no intervals."""
    steps = forward_steps(network)
    if number is None:
        return next(steps, None)
    for step in steps:
        if step.number == number:
            return step
    raise NotApplicable(f"links.paper_interval is {number}, but no known actors linked in such an interval.")


def paper_splits(network: Network, settings: LinksSettings, seed: int) -> Iterator[Split[Network]]:
    """A ratio for which there are fewer links or non-links than the folds need is left out.

    In a two-mode network no pair at distance 2 can link, so there are no such splits.
    """
    if not settings.ratios or network.two_mode:
        return
    step = paper_step(network, settings.paper_interval) or hidden_step(network, derive_seed(seed, "test"), 0)
    snapshot, rng = step.snapshot, derive_rng(seed, "paper")
    links = sample_rows(step.new_links, max(MOST_LINKS, settings.paper_pairs), rng)
    links = links[common_neighbours(snapshot, links) > 0][: settings.paper_pairs // 2]
    most = min(max(settings.ratios) * len(links), UNBALANCED_GROWTH * settings.paper_pairs)
    others = pairs_at_distance_two(snapshot, most + min(len(step.new_links), most), rng)
    pairs = as_rows(np.concatenate([links, others[~step.formed(others) & step.answered(others)][:most]]))
    examples = Examples(pairs, truth=np.arange(len(pairs)) < len(links), groups=cases_of(snapshot, pairs))
    for ratio in dict.fromkeys(settings.ratios):
        if (count := min(len(links), (len(pairs) - len(links)) // ratio)) < settings.folds:
            continue
        # Both classes are in random order already, so dealing them out gives stratified folds.
        rows = np.append(np.arange(count), len(links) + np.arange(count * ratio))
        setting = f"1:{ratio}" if step.number else f"1:{ratio}, {HIDDEN}"
        for fold in range(settings.folds):
            tested = np.arange(len(rows)) % settings.folds == fold
            yield Split(
                snapshot, examples.take(rows[tested]), "paper", setting, fold, examples.take(rows[~tested])
            )


def is_balanced(split: Split[Network]) -> bool:
    return split.setting.partition(",")[0] == BALANCED


def paper_metrics(split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
    """Precision, recall and F1 at 0.5: of the links, and averaged over both classes as the slides' seem to be."""
    confusion = Confusion.of(split.examples.answers, scores >= 0.5, weights)
    weighted = {
        f"weighted_{name}": np.average(getattr(confusion, name), axis=0, weights=confusion.actual)
        for name in ("precision", "recall", "f1")
    }
    return ranking_metrics(split.examples.answers, scores, weights) | confusion.of_label(1) | weighted

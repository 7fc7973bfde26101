"""The paper's protocol: cross-validation over sampled pairs at distance 2, within one interval."""

from collections.abc import Iterator

import numpy as np

from tiecast.config.links import LinksSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.evaluation.contract import Examples, Split
from tiecast.graph.pair_sampling import common_neighbours, pairs_at_distance_two
from tiecast.models.metrics import Confusion, Ranking
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng, derive_seed, sample_rows
from tiecast.studies.links.features import PairTable
from tiecast.studies.links.steps import held_out_step, paper_step, working_copy

BALANCED = "1:1"
UNBALANCED_GROWTH = 5


def paper_splits(
    network: Network, settings: LinksSettings, store: DimensionStore, seed: int
) -> Iterator[Split]:
    """A ratio for which there are fewer links or non-links than the folds need is left out."""
    if not settings.ratios:
        return
    step = paper_step(network, settings.paper_interval) or held_out_step(network, derive_seed(seed, 0))
    snapshot, rng = working_copy(step), derive_rng(seed, "paper")
    links = step.new_links[common_neighbours(snapshot, step.new_links) > 0]
    links = sample_rows(links, settings.paper_pairs // 2, rng)
    most = min(max(settings.ratios) * len(links), UNBALANCED_GROWTH * settings.paper_pairs)
    others = pairs_at_distance_two(snapshot, most + min(len(step.new_links), most), rng)
    others = others[~step.formed(others)][:most]
    table = PairTable(snapshot, np.concatenate([links, others]), store)
    for ratio in dict.fromkeys(settings.ratios):
        if (count := min(len(links), len(others) // ratio)) < settings.folds:
            continue
        rows = np.append(np.arange(count), len(links) + np.arange(count * ratio))
        # Both classes are in random order already, so dealing them out gives stratified folds.
        truth, folds = rows < len(links), np.arange(len(rows)) % settings.folds
        for fold in range(settings.folds):
            tested = folds == fold
            yield Split(
                visible=step.snapshot,
                queries=table.part(rows[tested]),
                truth=truth[tested],
                protocol="paper",
                setting=f"1:{ratio}" if step.number else f"1:{ratio}, held-out edges",
                repeat=fold,
                known=Examples(table.part(rows[~tested]), truth[~tested]),
            )


def is_balanced(split: Split) -> bool:
    return split.setting.partition(",")[0] == BALANCED


def paper_metrics(split: Split, scores: np.ndarray) -> dict[str, float]:
    """Precision, recall and F1 at 0.5: of the links, and averaged over both classes as the slides' seem to be."""
    confusion = Confusion.of(split.truth, scores >= 0.5, split.weights)
    weighted = {
        f"weighted_{name}": float(np.average(getattr(confusion, name), weights=confusion.actual))
        for name in ("precision", "recall", "f1")
    }
    return Ranking.of(split.truth, scores, split.weights).metrics() | confusion.of_label(1) | weighted

"""Hide the labels of some actors, chosen at random."""

import numpy as np

from tiecast.evaluation.contract import Split, labelled_setting
from tiecast.network.network import Network
from tiecast.studies.behavior.decisions import paper_f1, strict_f1
from tiecast.studies.behavior.labels import Queries, known_labels, with_labels_of

MOST_TEST_ACTORS = 20_000
MOST_TEST_CELLS = 2_000_000


def split_between(network: Network, trained: np.ndarray, tested: np.ndarray, setting: str = "") -> Split:
    """A strict split. `tested` is in random order, so cutting it short leaves a uniform sample."""
    known = known_labels(network)
    tested = tested[: min(MOST_TEST_ACTORS, MOST_TEST_CELLS // len(known.names))]
    visible = with_labels_of(network, trained)
    return Split(visible, Queries(tested, known.names), known.of(tested), "strict", setting)


def random_split(network: Network, share: float, rng: np.random.Generator) -> Split:
    """Train on `share` of the labelled actors, with at least one actor on each side."""
    actors = rng.permutation(known_labels(network).actors)
    cut = int(np.clip(round(share * len(actors)), 1, len(actors) - 1))
    return split_between(network, actors[:cut], actors[cut:], labelled_setting(share))


def measure(split: Split, scores: np.ndarray) -> dict[str, float]:
    if split.protocol == "paper":
        return paper_f1(split.truth, scores, split.weights)
    return strict_f1(split.truth, scores, known_labels(split.visible).per_actor, split.weights)

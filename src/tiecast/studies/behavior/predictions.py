"""The tables of predictions: actors' likeliest labels, labels' likeliest actors, and whom to label next."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import linalg

from tiecast.dimensions.spectrum import Spectrum
from tiecast.errors import NotApplicable
from tiecast.models.base import Examples, Explanation, Model
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.studies.behavior.labels import MOST_TRAINING_ACTORS, known_labels, unlabelled_actors
from tiecast.studies.behavior.views import COARSE

Ranked = tuple[np.ndarray, np.ndarray]
"""Labels or actors, the best first, and their probabilities."""

CELLS_AT_ONCE = 200_000
MOST_EXPLAINING_WORK = 100_000_000
"""Actors times labels squared, since each label is explained against all the others."""
NOISE = 3.0
HALF_RELIABLE_DEGREE = 2
MOST_CANDIDATES = 5000


def _likeliest(
    network: Network, model: Model, actors: np.ndarray, top: int, count: int
) -> tuple[Ranked, Ranked]:
    """From one pass in blocks: actors × their `top` labels, and each label's `count` best actors × labels."""
    n_labels = len(known_labels(network).names)
    labels = np.empty((len(actors), min(top, n_labels)), np.min_scalar_type(-n_labels))
    label_chances = np.empty(labels.shape)
    members, chances = np.empty((0, n_labels), int), np.empty((0, n_labels))
    for block, examples in _in_blocks(network, actors):
        scores = model.score(network, examples)
        labels[block] = np.argsort(-scores, axis=1, kind="stable")[:, :top]
        label_chances[block] = np.take_along_axis(scores, labels[block], axis=1)
        rivals = (scores > chances[-1]).any(axis=1) if len(chances) == count else slice(None)
        members = np.vstack([members, examples.actors[rivals].repeat(n_labels, axis=1)])
        chances = np.vstack([chances, scores[rivals]])
        best = np.argsort(-chances, axis=0, kind="stable")[:count]
        members, chances = (np.take_along_axis(cells, best, axis=0) for cells in (members, chances))
    return (labels, label_chances), (members, chances)


def likeliest_labels_of(network: Network, model: Model, actors: np.ndarray | None, top: int) -> pd.DataFrame:
    """`node`, `label`, `probability`, `reason`: the `top` labels of all unlabelled actors, or of those given."""
    unlabelled = unlabelled_actors(network)
    asked = unlabelled if actors is None else np.intersect1d(actors, unlabelled, assume_unique=True)
    labels, chances = _likeliest(network, model, asked, top, 1)[0]
    return _listing(
        network, model, asked.astype(np.int32).repeat(labels.shape[1]), labels.ravel(), chances.ravel()
    )


def likeliest_members(network: Network, model: Model, count: int) -> pd.DataFrame:
    """`label`, `rank`, `node`, `probability`, `reason`: each label's `count` likeliest unlabelled actors."""
    members, chances = _likeliest(network, model, unlabelled_actors(network), 1, count)[1]
    order = np.argsort(members, axis=None, kind="stable")
    ranks, labels = np.divmod(order, members.shape[1])
    table = _listing(network, model, members.flat[order], labels, chances.flat[order])
    table.insert(0, "label", table.pop("label"))
    table.insert(1, "rank", ranks + 1)
    return table.take(np.lexsort((ranks, labels))).reset_index(drop=True)


def _in_blocks(network: Network, actors: np.ndarray) -> list[tuple[slice, Examples]]:
    names = known_labels(network).names
    pieces = blocks(len(actors), CELLS_AT_ONCE // len(names) + 1) or [slice(0, 0)]
    return [(piece, Examples(actors[piece, None], names)) for piece in pieces]


def _listing(
    network: Network, model: Model, actors: np.ndarray, labels: np.ndarray, probabilities: np.ndarray
) -> pd.DataFrame:
    """A row for each of the sorted `actors` with its label, and a reason where that is affordable."""
    names = known_labels(network).names
    table = pd.DataFrame(
        {"node": network.ids.take(actors), "label": names.take(labels), "probability": probabilities},
        copy=False,
    )
    if network.n_sources * len(names) ** 2 <= MOST_EXPLAINING_WORK:
        with suppress(NotApplicable):
            table["reason"] = _reasons(network, model, actors, labels)
    return table


def _reasons(network: Network, model: Model, actors: np.ndarray, labels: np.ndarray) -> pd.Series:
    distinct, places = np.unique(actors, return_inverse=True)
    sentences = []
    for block, examples in _in_blocks(network, distinct):
        why, cells = model.explain(network, examples), slice(*places.searchsorted([block.start, block.stop]))
        rows = places[cells] - block.start
        listed = {reason: values[rows, labels[cells]] for reason, values in why.contributions.items()}
        details = {reason: detail[rows] for reason, detail in why.details.items()}
        sentences.append(Explanation(0, listed, details).sentences())
    return pd.concat(sentences, ignore_index=True)


def most_informative(
    spectrum: Spectrum, labelled: np.ndarray, candidates: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` of the candidates, and the share of the uncertainty about them all that each removes.

    Greedy variance reduction in a Bayesian linear model on the spectrum: each choice allows for those
    before it, so the list spreads over the network. An actor with few ties is a less reliable example.
    """
    degrees = spectrum.degrees
    candidates = rng.permutation(candidates[degrees[candidates] > 0])[: max(MOST_CANDIDATES, count)]
    seen = spectrum.directions(rng.permutation(labelled)[:MOST_TRAINING_ACTORS], COARSE)
    places = spectrum.directions(candidates, COARSE)
    covariance = linalg.inv(seen.T @ seen / NOISE + np.eye(seen.shape[1], dtype=np.float32))
    spread, loadings = places.T @ places, places @ covariance
    variances, reach = np.sum(loadings * places, axis=1), np.sum((loadings @ spread) * loadings, axis=1)
    reliability, total = degrees[candidates] / (degrees[candidates] + HALF_RELIABLE_DEGREE), variances.sum()
    chosen, gains = np.empty(min(count, len(candidates)), int), np.empty(min(count, len(candidates)))
    for turn in range(len(chosen)):
        merits = reliability * reach / (NOISE + variances)
        merits[chosen[:turn]] = -np.inf
        best = chosen[turn] = merits.argmax()
        gains[turn] = merits[best] / max(total, 1e-12)
        # The rank-one change that this label makes to the covariance, and so to every candidate.
        learned = covariance @ places[best] / np.sqrt(NOISE + variances[best])
        felt, pull = places @ learned, spread @ learned
        reach += felt * (felt * (learned @ pull) - 2 * (places @ (covariance @ pull)))
        variances -= felt * felt
        covariance -= np.outer(learned, learned)
    return candidates[chosen], gains

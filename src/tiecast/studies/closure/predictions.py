"""The open triads likeliest to close."""

from contextlib import suppress

import numpy as np
import pandas as pd

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.graph.entries import entry_places
from tiecast.graph.open_triads import OpenTriads, count_open_triads, open_triads_of
from tiecast.models.base import Examples, Model
from tiecast.models.queries import queries_of
from tiecast.network.history import foes, present_actors
from tiecast.network.links import find_keys
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks, top_per_group
from tiecast.studies.closure.model import BLOCK, triad_sampler
from tiecast.studies.closure.rounds import end_keys

CANDIDATE_TILT = 1.5


def likeliest_overall(
    dataset: Network, network: Network, model: Model, settings: ClosureSettings, top: int, seed: int
) -> pd.DataFrame:
    """The likeliest pairs of all, each listed once, and no actor in more than `top` of them.

    `network` is the `dataset` as models see it.
    """
    if count_open_triads(network) <= settings.candidate_triads:
        candidates = open_triads_of(network).sample(settings.candidate_triads, seed)
    else:
        sampler = triad_sampler(network, CANDIDATE_TILT)
        candidates = sampler.draw(settings.candidate_triads / sampler.total, seed)
    pairs = _able_to_link(dataset, candidates.closing_pairs)
    probabilities, listed, best = _scores(network, model, pairs), np.zeros(network.n_actors, int), []
    for row in np.argsort(-probabilities, kind="stable"):
        if listed[pairs[row]].max() < top:
            listed[pairs[row]] += 1
            best.append(row)
            if len(best) == settings.predictions:
                break
    return _table(network, model, _newest_triads(open_triads_of(network), pairs[best]), probabilities[best])


def likeliest_of_actors(
    dataset: Network, network: Network, model: Model, actors: np.ndarray, top: int
) -> pd.DataFrame:
    """The `top` triads that each of the actors would close, with that actor as `a`."""
    skeleton = network.skeleton
    two_steps = (skeleton[actors] @ skeleton).sorted_indices().tocoo()
    pairs = np.column_stack([actors[two_steps.row], two_steps.col]).astype(np.int32)
    pairs = _able_to_link(
        dataset, pairs[(pairs[:, 0] != pairs[:, 1]) & (entry_places(skeleton, *pairs.T) < 0)]
    )
    probabilities = _scores(network, model, pairs)
    best, _ = top_per_group(pairs[:, 0], probabilities, top)
    middles = _newest_triads(open_triads_of(network), pairs[best])[:, 1]
    return _table(network, model, np.insert(pairs[best], 1, middles, axis=1), probabilities[best])


def _able_to_link(dataset: Network, pairs: np.ndarray) -> np.ndarray:
    """Not those who have a hostile tie, though it plays no part in the triads, nor anyone who has left."""
    pairs = pairs[entry_places(foes(dataset).skeleton, *pairs.T) < 0]
    return pairs[present_actors(dataset)[pairs].all(axis=1)]


def _scores(network: Network, model: Model, pairs: np.ndarray) -> np.ndarray:
    parts = (model.score(network, Examples(pairs[block])) for block in blocks(len(pairs), BLOCK))
    return np.concatenate([np.empty(0), *parts])


def _newest_triads(every: OpenTriads, pairs: np.ndarray) -> np.ndarray:
    """For each pair, the actors of the triad whose second tie formed last."""
    triads, n_actors = every.between(pairs), len(every.degrees)
    newest_first = triads.actors[np.argsort(every.seniority[triads.legs[:, 1]], kind="stable")]
    keys, first = np.unique(end_keys(newest_first, n_actors), return_index=True)
    return newest_first[first[find_keys(keys, end_keys(pairs, n_actors))]]


def _table(network: Network, model: Model, actors: np.ndarray, probabilities: np.ndarray) -> pd.DataFrame:
    table = queries_of(network, Examples(actors)).assign(probability=probabilities, reason="")
    with suppress(NotApplicable):
        if len(actors):
            table["reason"] = model.explain(network, Examples(Examples(actors).pairs)).sentences()
    return table

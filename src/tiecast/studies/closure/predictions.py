"""The open triads likeliest to close."""

import numpy as np
import pandas as pd

from tiecast.config.closure import ClosureSettings
from tiecast.evaluation.contract import Model
from tiecast.graph.open_triads import Triads, open_triads_of
from tiecast.network.history import friendly
from tiecast.network.links import find_keys, is_hostile, pair_keys
from tiecast.network.network import Network
from tiecast.studies.closure.prospects import prospects_of

TILT = 1.5


def name_triads(network: Network, triads: Triads) -> pd.DataFrame:
    return pd.DataFrame({name: network.ids[rows] for name, rows in zip("abc", triads.actors.T, strict=True)})


def _foes(network: Network, triads: Triads) -> np.ndarray:
    """Ends who have had a hostile tie are no strangers, though that tie plays no part in the triads."""
    events, n_actors = network.events, network.n_actors
    hostile = events[is_hostile(events, network.positive)]
    keys = np.sort(pair_keys(hostile["source"], hostile["target"], n_actors, directed=False))
    return find_keys(keys, pair_keys(triads.actors[:, 0], triads.actors[:, 2], n_actors, directed=False)) >= 0


def likeliest_triads(network: Network, model: Model, settings: ClosureSettings, seed: int) -> pd.DataFrame:
    """`a`, `b`, `c`, `probability`. A closing pair is listed once, by its newest triad."""
    every = open_triads_of(friendly(network))
    if every.count <= settings.candidate_triads:
        candidates = every.sample(settings.candidate_triads, seed)
    else:
        prospects = prospects_of(friendly(network), TILT)
        candidates = prospects.draw(settings.candidate_triads / prospects.total, seed)
    if network.signed:
        candidates = candidates[~_foes(network, candidates)]
    probabilities = np.zeros(len(candidates.closing_pairs))
    probabilities[candidates.pair_numbers] = model.score(candidates)
    best = np.sort(np.argsort(-probabilities, kind="stable")[: settings.predictions])
    triads = every.between(candidates.closing_pairs[best])
    newest_first = np.argsort(-every.formed[triads.legs[:, 1]], kind="stable")
    chosen = newest_first[np.unique(triads.pair_numbers[newest_first], return_index=True)[1]]
    table = name_triads(network, triads[chosen]).assign(probability=probabilities[best])
    return table.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

"""Views of the actors: rows of about unit length, made without any label, on which the labels are regressed.

A profile is an actor's attributes and items. Every function here takes the network `without_labels`, so that all
splits share its results.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.dimensions.products import scaled, times, unit_rows
from tiecast.dimensions.store import DimensionStore
from tiecast.features.actor_profiles import (
    MOST_COMPONENTS,
    Profile,
    attribute_profile,
    item_profile,
    items_held,
)
from tiecast.features.actor_ties import layer_counts, layer_matrix, neighbour_means, tie_counts
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.behavior.evidence import Evidence

View = Callable[[np.ndarray], np.ndarray]
"""From rows of actors to their dense features."""

COARSE = 0.85
SKETCH_DIMENSIONS = 256
MOST_ACTORS_STORED = 25_000
RESTART = 0.1
SMOOTHING_STEPS = 12
NAMED_COMPONENTS = 16
NAMED_MODES = 32
MOST_NAMED_ATTRIBUTES = 30

COMMUNITIES = "its communities"
POSITION = "its position in the network"
AROUND = "its neighbours' profiles"
IN_AND_AROUND = "the profiles in and around it"
KERNEL_REASONS = {"position": POSITION, "smoothed profile": IN_AND_AROUND, "neighbours' profiles": AROUND}


@per_object
def embedding(network: Network, name: str, store: DimensionStore) -> View:
    """A node embedding of the ties: "EdgeCluster", "walk modes", or "NetMF" and a window."""
    if name == "EdgeCluster":
        affiliations = store.of(network)
        return lambda actors: sparse.csr_array(unit_rows(affiliations[actors])).toarray()
    spectrum = store.spectrum(network)
    if name.startswith("NetMF"):
        from tiecast.dimensions.net_mf import WalkSketch

        window, count = int(name.split()[-1]), min(SKETCH_DIMENSIONS, len(spectrum.values))
        view: View = WalkSketch(spectrum, window, count, derive_rng(store.seed, "sketch", window)).rows
    else:
        view = partial(spectrum.directions, decay=COARSE)
    # On a large network, rows are made when asked for, since a fit needs few of them.
    return view if network.n_actors > MOST_ACTORS_STORED else view(np.arange(network.n_actors)).__getitem__


def profiles(network: Network, evidence: Evidence) -> dict[str, Profile]:
    """The attributes under "", and the items of each kind."""
    attributes = {"": attribute_profile(network, evidence.attributes)} if evidence.attributes else {}
    return attributes | {kind: item_profile(network, kind) for kind in evidence.items}


def reason_for(evidence: Evidence, kind: str, source: str) -> str:
    """The words for a column of the profile `kind` that stems from the attribute or item `source`."""
    if kind:
        return f"its items of the kind “{kind}”"
    named = len(evidence.attributes) <= MOST_NAMED_ATTRIBUTES and source
    return f"its attribute {source}" if named else "its attributes"


def _item_counts(network: Network, evidence: Evidence) -> pd.DataFrame:
    counts = {kind: np.diff(items_held(network, kind)[0].indptr) for kind in evidence.items}
    table = pd.DataFrame(counts, index=pd.RangeIndex(network.n_actors), dtype=np.float32)
    return np.log1p(table.rename(columns="number of items ({})".format))


def _around(graph: sparse.csr_array, table: pd.DataFrame) -> list[pd.DataFrame]:
    """The means of the columns one step and two steps away."""
    near = neighbour_means(graph, table.to_numpy())
    steps = {", one step away": near, ", two steps away": neighbour_means(graph, near)}
    return [pd.DataFrame(means, columns=[name + step for name in table]) for step, means in steps.items()]


def _positions(network: Network, evidence: Evidence) -> pd.DataFrame:
    """How connected and how active each actor is, and the same of its neighbours and of theirs."""
    own = pd.concat([tie_counts(network), _item_counts(network, evidence)], axis=1)
    around = _around(network.skeleton, own - own.mean())
    return pd.concat([own, *around, layer_counts(network, evidence.layers)], axis=1)


@per_object
def named_columns(network: Network, evidence: Evidence) -> tuple[pd.DataFrame, list[str]]:
    """A row per actor, for trees and for a user's own model, and the reason that each column belongs to."""
    parts: list[tuple[pd.DataFrame, list[str]]] = []
    for kind, profile in profiles(network, evidence).items():
        rows, names = profile.components, profile.names
        if profile.is_wide:
            rows = rows[:, :NAMED_COMPONENTS]
            names = [(f"component {number + 1}", "") for number in range(rows.shape[1])]
        table = pd.DataFrame(rows, columns=[f"{kind}: {name}" if kind else name for name, _ in names])
        parts.append((table, [reason_for(evidence, kind, source) for _, source in names]))
    if evidence.ties:
        modes = unit_rows(evidence.store.spectrum(network).vectors[:, :NAMED_MODES].astype(np.float32))
        tables = [(around, AROUND) for table, _ in parts for around in _around(network.skeleton, table)]
        tables += [
            (_positions(network, evidence), POSITION),
            (pd.DataFrame(modes).add_prefix("mode "), COMMUNITIES),
        ]
        parts += [(table, [reason] * table.shape[1]) for table, reason in tables]
    else:
        parts.append(
            (_item_counts(network, evidence), [reason_for(evidence, kind, "") for kind in evidence.items])
        )
    joined = pd.concat([table for table, _ in parts], axis=1)
    in_one_block = pd.DataFrame(joined.to_numpy(np.float32), columns=joined.columns, copy=False)
    return in_one_block, [reason for _, some in parts for reason in some]


@per_object
def kernel_rows(network: Network, name: str, evidence: Evidence) -> np.ndarray:
    """Every actor's row in one of the views of `KERNEL_REASONS`."""
    if name == "position":
        table = _positions(network, evidence)
        rows = np.empty(table.shape, np.float32)
        for place, (_, column) in enumerate(table.items()):
            standard = (column - column.mean()) / max(1e-4, column.std())
            rows[:, place] = standard.clip(-5, 5) / np.sqrt(table.shape[1])
        return rows
    found = profiles(network, evidence).values()
    room = MOST_COMPONENTS // max(sum(profile.is_wide for profile in found), 1)
    own = _joined([_unit_on_average(each.components[:, : room if each.is_wide else None]) for each in found])
    if name == "smoothed profile":
        return _levelled(smoothed(network.skeleton, own, RESTART))
    near = neighbour_means(network.skeleton, own)
    steps = [near, neighbour_means(network.skeleton, near)]
    if own.shape[1] * len(evidence.layers) <= MOST_COMPONENTS:
        steps += [neighbour_means(layer_matrix(network, layer), own) for layer in evidence.layers]
    return _joined([_levelled(step) for step in steps])


def smoothed(graph: sparse.csr_array, rows: np.ndarray, restart: float) -> np.ndarray:
    """Personalised PageRank: each actor's row mixed with those around it, the nearer the more."""
    looped = graph + sparse.eye_array(len(rows), dtype=np.float32, format="csr")
    scales = np.diff(looped.indptr) ** -0.5
    walk, mixed = scaled(looped, (1 - restart) * scales, scales), rows
    for _ in range(SMOOTHING_STEPS):
        mixed = times(walk, mixed) + restart * rows
    return mixed


def _joined(views: list[np.ndarray]) -> np.ndarray:
    return np.hstack(views) * len(views) ** -0.5


def _unit_on_average(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.sum(rows**2) / len(rows) + 1e-12)


def _levelled(rows: np.ndarray) -> np.ndarray:
    """Centred rows of about unit length. With few columns a row's length is information, so more of it stays."""
    centred = _unit_on_average(rows - rows.mean(axis=0))
    return _unit_on_average(centred / np.sqrt(np.sum(centred**2, axis=1, keepdims=True) + 4 / rows.shape[1]))

"""Views of the actors: rows of unit length, made without any label, on which the labels are regressed."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from tiecast.dimensions.products import unit_rows
from tiecast.dimensions.spectrum import Spectrum, affordable_modes
from tiecast.dimensions.store import DimensionStore
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng

View = Callable[[np.ndarray], np.ndarray]
"""From rows of actors to their dense features."""

BROAD, COARSE = 0.4, 0.85
SKETCH_DIMENSIONS = 256
MOST_ACTORS_STORED = 100_000


@per_object
def spectrum_of(network: Network, seed: int) -> Spectrum:
    return Spectrum.of(network.skeleton, affordable_modes(network.skeleton), derive_rng(seed, "spectrum"))


@per_object
def tie_view(network: Network, name: str, store: DimensionStore) -> View:
    if name == "EdgeCluster":
        affiliations = sparse.csr_array(unit_rows(store.of(network)))
        return lambda actors: affiliations[actors].toarray()
    spectrum = spectrum_of(network, store.seed)
    if name.startswith("NetMF"):
        from tiecast.dimensions.net_mf import WalkSketch

        window, count = int(name.split()[-1]), min(SKETCH_DIMENSIONS, len(spectrum.values))
        view: View = WalkSketch(spectrum, window, count, derive_rng(store.seed, "sketch", window)).rows
    else:
        view = partial(spectrum.directions, decay={"broad modes": BROAD, "coarse modes": COARSE}[name])
    # On a large network, rows are made when asked for, since all of them would fill the memory.
    return view if network.n_actors > MOST_ACTORS_STORED else view(np.arange(network.n_actors)).__getitem__

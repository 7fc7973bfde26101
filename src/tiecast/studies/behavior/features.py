"""Everything that the methods derive from the ties alone, made once for all splits."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from tiecast.config.behavior import BehaviorSettings
from tiecast.dimensions.products import Matrix, unit_rows
from tiecast.dimensions.spectrum import Spectrum, affordable_modes
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.network.links import link_matrix
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng, derive_seed
from tiecast.studies.behavior.labels import with_labels_of
from tiecast.studies.behavior.stacked import View

BROAD, COARSE = 0.4, 0.85
WINDOWS = (1, 10)
SKETCH_DIMENSIONS = 256
MOST_ACTORS_STORED = 100_000
MOST_DENSE_ENTRIES = 250_000_000
UPDATED_SHARE = 0.1


class TieFeatures:
    """It keeps the network without its labels, so nothing made here can depend on one."""

    def __init__(self, network: Network, settings: BehaviorSettings, store: DimensionStore) -> None:
        self.network = with_labels_of(network, np.empty(0, np.int32))
        self.graph, self.settings, self.store = network.skeleton, settings, store
        self._dimensions: dict[str, Matrix] = {}

    def dimensions(self, name: str) -> Matrix:
        """The social dimensions of the method called `name`, with rows of unit length."""
        if name not in self._dimensions:
            self._dimensions[name] = unit_rows(self._extract(name))
        return self._dimensions[name]

    @cached_property
    def shared_dimensions(self) -> sparse.csr_array:
        """The run's EdgeCluster dimensions, which the other studies use too."""
        return self.store.of(self.network)

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum.of(self.graph, affordable_modes(self.graph), derive_rng(self.store.seed, "spectrum"))

    @cached_property
    def views(self) -> list[list[View]]:
        """The families of views that `Stacked` learns from."""
        affiliations, spectrum = sparse.csr_array(unit_rows(self.shared_dimensions)), self.spectrum
        return [
            [self._stored(partial(spectrum.directions, decay=BROAD))],
            [self._stored(partial(spectrum.directions, decay=COARSE))],
            [self._stored(self._sketch(window)) for window in WINDOWS],
            [lambda actors: affiliations[actors].toarray()],
        ]

    def extractor(self, name: str, n_dimensions: int) -> Any:
        # The estimators bring in scikit-learn, which a command that only asks for the blocker can do without.
        from tiecast.dimensions.baselines import BlockModel, ModMax, NodeCluster
        from tiecast.dimensions.edge_cluster import EdgeCluster

        kinds = {
            "EdgeCluster": EdgeCluster,
            "ModMax": ModMax,
            "Block model": BlockModel,
            "NodeCluster": NodeCluster,
        }
        if name in ("ModMax", "Block model") and self.network.n_actors * n_dimensions > MOST_DENSE_ENTRIES:
            raise NotApplicable(f"{name}'s dense dimensions would exceed {MOST_DENSE_ENTRIES:,} numbers.")
        return kinds[name](n_dimensions, random_state=derive_seed(self.store.seed, name))

    def n_dimensions(self, name: str) -> int:
        shared = self.shared_dimensions.shape[1]
        if name == "EdgeCluster":
            return self.settings.n_dimensions or shared
        return min(shared, self.settings.blocks) if name == "Block model" else shared

    def _extract(self, name: str) -> Matrix:
        if name == "EdgeCluster" and self.settings.n_dimensions is None:
            return self.shared_dimensions
        if name == "EdgeCluster updated":
            return self._updated()
        if name == "NetMF":
            return self.views[2][-1](np.arange(self.network.n_actors))
        return self.extractor(name, self.n_dimensions(name)).fit_transform(self.graph)

    def _updated(self) -> sparse.csr_array:
        """EdgeCluster fitted on the older links, then updated with the newest.

        Without times, actors and links arrive at random, and a link waits for both of its actors.
        """
        links, n_actors = self.network.links, self.network.n_actors
        if self.network.timed:
            arrivals = links["first"].to_numpy()
        else:
            rng = derive_rng(self.store.seed, "arrivals")
            joined = rng.random(n_actors)
            arrivals = np.max(
                [joined[links["source"]], joined[links["target"]], rng.random(len(links))], axis=0
            )
        new = np.argsort(arrivals, kind="stable").argsort() >= (1 - UPDATED_SHARE) * len(links)
        model = self.extractor("EdgeCluster", self.n_dimensions("EdgeCluster"))
        model.fit(link_matrix(links[~new], n_actors)).partial_fit(link_matrix(links[new], n_actors))
        return model.transform(self.graph)

    def _sketch(self, window: int) -> View:
        from tiecast.dimensions.net_mf import WalkSketch

        count = min(SKETCH_DIMENSIONS, len(self.spectrum.values))
        return WalkSketch(self.spectrum, window, count, derive_rng(self.store.seed, "sketch", window)).rows

    def _stored(self, view: View) -> View:
        """On a large network, rows are made when asked for, since all of them would fill the memory."""
        if self.network.n_actors > MOST_ACTORS_STORED:
            return view
        return view(np.arange(self.network.n_actors)).__getitem__

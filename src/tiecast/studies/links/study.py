"""The links study: who links to whom next or, without times, which links are missing."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from tiecast.config.links import LinksSettings
from tiecast.errors import NotApplicable
from tiecast.features.pairs import PairFeatures
from tiecast.graph.entries import entry_places
from tiecast.models.base import Examples, Model
from tiecast.models.calibration import Calibration
from tiecast.models.metrics import Metrics, Weights
from tiecast.models.queries import actor_rows
from tiecast.network.history import present_actors
from tiecast.network.leaks import unfixed_omissions
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import Split, Study
from tiecast.studies.links.metrics import link_metrics
from tiecast.studies.links.model import LinkModel
from tiecast.studies.links.predictions import top_links
from tiecast.studies.links.splits import answered_split, strict_split, validation_split
from tiecast.studies.links.steps import forward_steps, prepared, tested_steps, training_steps

FEWEST_LINKS = 20
RECENT_EVENTS = 100_000
WELL_CALIBRATED = 1000
"""With fewer links the model can overfit, so its probabilities need calibrating."""
BLEND = "Boosted trees + regression"


class LinksStudy(Study[Network, LinksSettings]):
    name = "links"
    columns = ("source", "target")
    baseline = "Random"
    paced = True
    simple_rules = (
        "Recent activity",
        "Common neighbours",
        "Jaccard",
        "Adamic-Adar",
        "Resource allocation",
        "Preferential attachment",
        "Local path",
        "Distance",
        "Reverse link",
    )

    def blocker(self, dataset: Dataset) -> str | None:
        if not isinstance(dataset, Network):
            return "Predicting links needs a network of actors."
        # The last events mostly settle it, which spares a large network the work.
        recent = replace(dataset, events=dataset.events.tail(RECENT_EVENTS)).positive_only()
        if recent.n_links < FEWEST_LINKS and (links := prepared(dataset).n_links) < FEWEST_LINKS:
            kind = "positive links" if dataset.signed else "links"
            return (
                f"Predicting links needs at least {FEWEST_LINKS} {kind} to learn from, and there are {links}."
            )
        pairs = dataset.n_sources * (dataset.n_actors - (dataset.first_target or 1)) // (2 - dataset.directed)
        if len(dataset.events) >= pairs and dataset.n_links == pairs:
            return "Every pair of actors is linked already, so there is no new link to predict."
        return None

    def headline(self, dataset: Network) -> str:
        return "average_precision"

    def prepared(self, dataset: Network) -> Network:
        return prepared(dataset)

    def omissions(self, dataset: Network) -> list[tuple[str, str]]:
        return unfixed_omissions(dataset)

    @cached_property
    def blend(self) -> LinkModel:
        """Always the same object, so that it is fitted to each snapshot once."""
        return LinkModel(PairFeatures(dimensions=self.dimensions), intervals=self.settings.training_intervals)

    def candidates(self, dataset: Network) -> Mapping[str, Model]:
        return {BLEND: self.blend}

    def calibrated(self, dataset: Network, model: Model, calibration: Calibration) -> Model:
        return model.under(calibration, prepared(dataset)) if isinstance(model, LinkModel) else model

    def validation(self, dataset: Network, seed: int) -> Split[Network]:
        network = prepared(dataset)
        if not self.own and network.n_links >= WELL_CALIBRATED:
            raise NotApplicable(
                "There is nothing to choose, and the model is fitted to probabilities already."
            )
        step = training_steps(network, 1, self.dimensions.seed)[0]
        if step.number and not any(forward_steps(step.snapshot)):
            raise NotApplicable("Validation needs an interval to test on and an earlier one to learn from.")
        return validation_split(step, self.dimensions.seed)

    def splits(self, dataset: Network, seed: int) -> Iterator[Split[Network]]:
        network = prepared(dataset)
        for repeat, step in enumerate(tested_steps(network, self.settings.test_intervals, seed)):
            with suppress(NotApplicable):
                split = strict_split(network, step, self.settings, derive_seed(seed, "test", repeat))
                yield replace(split, repeat=step.number or repeat)

    def answered(self, dataset: Network, visible: Network, examples: Examples) -> Split[Network]:
        return answered_split(prepared(dataset), visible, examples.pairs, self.settings)

    def measure(self, split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
        return link_metrics(split, scores, weights)

    def predict(self, dataset: Network, model: Model, actors: np.ndarray | None, top: int) -> pd.DataFrame:
        return top_links(dataset, model, self.settings, actors, top)

    def answerable(self, network: Network, actors: np.ndarray) -> np.ndarray:
        """An actor who has left is as unknown, and a pair that is linked already cannot link anew."""
        return present_actors(network)[actors].all(axis=1) & (entry_places(network.adjacency, *actors.T) < 0)

    def score_pairs(self, dataset: Network, model: Model, pairs: pd.DataFrame) -> pd.DataFrame:
        """A pair that is tied already, if only as foes, gets no probability."""
        scored, rows = self.score(dataset, model, pairs), actor_rows(dataset, pairs, self.columns)
        linked = (rows >= 0).all(axis=1) & (entry_places(dataset.adjacency, *rows.clip(0).T) >= 0)
        return scored.assign(probability=scored["probability"].mask(linked), already_linked=linked)


STUDY = LinksStudy

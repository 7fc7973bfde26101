"""The closure study: which open triads close in the next interval?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from tiecast.config.closure import ClosureSettings
from tiecast.features.pairs import PairFeatures
from tiecast.graph.entries import entry_places
from tiecast.models.base import Examples, Model
from tiecast.models.metrics import Metrics, Weights, ranking_metrics
from tiecast.network.derived import take_turns
from tiecast.network.history import friendly, present_actors
from tiecast.network.leaks import unfixed_omissions
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import Split, Study
from tiecast.studies.closure.model import ClosingPairModel
from tiecast.studies.closure.predictions import likeliest_of_actors, likeliest_overall
from tiecast.studies.closure.rounds import Round, end_keys, last_informative, rounds_of

FORWARD = "forward in time"
FEWEST_LINKS = 10
# Past these sizes the search for a triangle is left to the study, which explains itself if nothing closed.
MOST_EVENTS, MOST_WEDGES = 200_000, 5_000_000
# A model that runs high or low in one interval tends to do so again, but each also has a pace of its own.
PERSISTENCE = 0.5
TOP_SHARE = 0.01


class ClosureStudy(Study[Network, ClosureSettings]):
    name = "closure"
    columns = ("source", "target")
    baseline = "Random"
    simple_rules = ("Recent activity",)
    listed_by_actor = False

    def blocker(self, dataset: Dataset) -> str | None:
        if not isinstance(dataset, Network):
            return "It needs a network of actors, and this dataset is a ready-made factor graph."
        if dataset.two_mode:
            return "It needs ties among actors of one kind, since a two-mode network has no triangles."
        if not dataset.timed:
            return "It needs to know when each link formed. Add a time column to the edges."
        if len(dataset.cuts) < 3:
            return (
                "It needs two intervals after the first snapshot, one to learn from and one to test on: "
                "links at three or more different times, and a horizon under half of the history."
            )
        if len(dataset.events) > MOST_EVENTS:
            return None
        events = dataset.positive_only().events[["source", "target"]]
        ever_linked = replace(dataset, events=events)
        kind = "positive links" if dataset.signed else "links"
        if len(ever_linked.links) < FEWEST_LINKS:
            return f"It needs at least {FEWEST_LINKS} {kind}, and the network has {len(ever_linked.links)}."
        if _lacks_triangles(ever_linked):
            return f"It needs triads that closed, and the {kind} form no triangle."
        return None

    def prepared(self, dataset: Network) -> Network:
        return friendly(with_place(dataset, self.settings.place))

    def omissions(self, dataset: Network) -> list[tuple[str, str]]:
        return unfixed_omissions(with_place(dataset, self.settings.place))

    def headline(self, dataset: Network) -> str:
        return "average_precision"

    def candidates(self, dataset: Network) -> Mapping[str, Model]:
        inputs = PairFeatures(ordered=False, dimensions=self.dimensions)
        return {
            "Pair regression": ClosingPairModel(inputs, trees=False, settings=self.settings),
            "Boosted trees + pair regression": ClosingPairModel(inputs, settings=self.settings),
        }

    def validation(self, dataset: Network, seed: int) -> Split[Network]:
        """Weighted cases of the last interval. They suit the candidates, which score each triad on its own."""
        past = last_informative(self.prepared(dataset))
        cases = past.cases(self.settings.test_triads // 2, seed)
        examples = Examples(cases.triads.actors, truth=cases.closed, weights=cases.weights)
        return Split(past.snapshot, examples, persistence=PERSISTENCE)

    def splits(self, dataset: Network, seed: int) -> Iterator[Split[Network]]:
        """The latest intervals that have one before them, each on a uniform sample drawn blind to the outcome."""

        def test_of(past: Round) -> Split[Network]:
            triads = past.open_triads.sample(
                self.settings.test_triads, derive_seed(seed, "forward", past.end)
            )
            return _forward(dataset, past, triads.actors[past.observed(triads.actors[:, ::2])])

        tests = (test_of(past) for past, _ in pairwise(rounds_of(self.prepared(dataset))))
        latest = list(
            islice((test for test in tests if has_both(test.examples.answers)), self.settings.test_intervals)
        )
        return (replace(test, repeat=repeat) for repeat, test in enumerate(reversed(latest)))

    def answered(self, dataset: Network, visible: Network, examples: Examples) -> Split[Network]:
        past = next(past for past in rounds_of(self.prepared(dataset)) if past.snapshot.cuts == visible.cuts)
        return _forward(dataset, past, visible.positions_in(past.snapshot)[examples.actors].astype(np.int32))

    def measure(self, split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
        truth = split.examples.answers
        if not (metrics := ranking_metrics(truth, scores, weights)):
            return {}
        # Triads with the very score at the cut are all in, so that the order of the rows decides nothing.
        top = np.flatnonzero(scores >= np.quantile(scores, 1 - TOP_SHARE, method="lower"))
        return metrics | {"hit_rate_at_top": weights.take(top).mean(truth[top])}

    def answerable(self, network: Network, actors: np.ndarray) -> np.ndarray:
        return present_actors(network)[actors].all(axis=1) & (entry_places(network.skeleton, *actors.T) < 0)

    def predict(self, dataset: Network, model: Model, actors: np.ndarray | None, top: int) -> pd.DataFrame:
        network = self.prepared(dataset)
        if actors is None:
            return likeliest_overall(dataset, network, model, self.settings, top, self.dimensions.seed)
        return likeliest_of_actors(dataset, network, model, actors, top)


def with_place(network: Network, place: str | None) -> Network:
    """Naming a column as the actors' `place` says that it does not depend on the links."""
    return network if place is None or place in network.fixed else _fixing(network, place)


@per_object
def _fixing(network: Network, name: str) -> Network:
    return take_turns(network, replace(network, fixed=(*network.fixed, name)))


def closing_pair_numbers(dataset: Network, snapshot: Network, triads: np.ndarray) -> np.ndarray:
    """The independent cases: a number for each closing pair, the same in every snapshot."""
    return end_keys(snapshot.positions_in(dataset)[triads], dataset.n_actors)


def has_both(closed: np.ndarray) -> bool:
    return bool(closed.any() and not closed.all())


def _forward(dataset: Network, past: Round, triads: np.ndarray) -> Split[Network]:
    closed = past.new_states(triads[:, 0], triads[:, 2]) > 0
    examples = Examples(triads, truth=closed, groups=closing_pair_numbers(dataset, past.snapshot, triads))
    return Split(past.snapshot, examples, setting=FORWARD)


def _lacks_triangles(network: Network) -> bool:
    inner = np.flatnonzero(np.diff(network.skeleton.indptr) > 1)
    core = network.skeleton[inner][:, inner]
    if np.square(np.diff(core.indptr), dtype=float).sum() > MOST_WEDGES:
        return False
    return not (core @ core).multiply(core).nnz


STUDY = ClosureStudy

"""The links study."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from tiecast.config.links import LinksSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import SELECTED, Method, Model, Observation, Split, Study, Tables
from tiecast.features.candidates import Candidates
from tiecast.graph.entries import as_rows, entry_places
from tiecast.network.network import Network
from tiecast.studies.links import details
from tiecast.studies.links.features import PairTable
from tiecast.studies.links.learner import FittedLearner
from tiecast.studies.links.methods import BLEND, CANDIDATES, link_methods
from tiecast.studies.links.observations.catalogue import link_observations, link_tests
from tiecast.studies.links.paper import is_balanced, paper_metrics, paper_splits
from tiecast.studies.links.predictions import top_links
from tiecast.studies.links.steps import forward_steps, past_steps, prepared
from tiecast.studies.links.strict import RankingSplit, ranking_split, strict_splits

FEWEST_LINKS = 20
MAIN_METHODS = ("Rotation Forest", BLEND)
CURVE_METHODS = (
    *MAIN_METHODS,
    "Rotation Forest structural",
    "Rotation Forest topical",
    "Resource allocation",
)


class LinksStudy(Study):
    name = "links"
    headline = "average_precision"
    baseline = "Random"
    settings: LinksSettings

    def blocker(self, dataset: object) -> str | None:
        if not isinstance(dataset, Network):
            return "Predicting links needs a network of actors."
        links, n_actors = len(dataset.positive_only().links), dataset.n_actors
        if links < FEWEST_LINKS:
            kind = "positive links" if dataset.signed else "links"
            return (
                f"Predicting links needs at least {FEWEST_LINKS} {kind} to learn from, and there are {links}."
            )
        if len(dataset.links) * (1 if dataset.directed else 2) == n_actors * (n_actors - 1):
            return "Every pair of actors is linked already, so there is no new link to predict."
        return None

    def splits(self, dataset: Network, seed: int) -> Iterator[Split]:
        for protocol in (paper_splits, strict_splits):
            yield from protocol(prepared(dataset), self.settings, self.context.dimensions, seed)

    def methods(self, dataset: Network) -> Mapping[str, Method]:
        return link_methods(dataset, self.settings, self.context.dimensions)

    def runs(self, method: str, split: Split) -> bool:
        if split.protocol == "strict":
            return True
        return method != SELECTED if is_balanced(split) else method in MAIN_METHODS

    def measure(self, split: Split, scores: np.ndarray) -> dict[str, float]:
        return split.measure(scores) if isinstance(split, RankingSplit) else paper_metrics(split, scores)

    def details(self, split: Split, method: str, model: Model, scores: np.ndarray) -> Tables:
        tables = {"curves": details.curves(split, scores)} if method in CURVE_METHODS else {}
        if method in MAIN_METHODS and is_balanced(split) and isinstance(model, FittedLearner):
            tables["importance"] = details.importance(split, model)
        return tables

    def candidates(self, dataset: Network) -> Sequence[str]:
        return CANDIDATES

    def validation(self, visible: Network, seed: int) -> Split:
        (step,) = past_steps(prepared(visible), 1)
        if step.number and not any(forward_steps(step.snapshot)):
            raise NotApplicable("Validation needs an interval to test on and an earlier one to learn from.")
        return ranking_split(step, self.settings, self.context.dimensions, seed)

    def predict(self, dataset: Network, model: Model, seed: int) -> Tables:
        return {"predictions": top_links(dataset, model, self.settings, self.context)}

    def score_pairs(self, dataset: Network, model: Model, pairs: np.ndarray) -> pd.DataFrame:
        """A pair that is tied already, if only as foes, cannot link anew, so it gets no probability."""
        network = prepared(dataset)
        probabilities = model.score(PairTable(network, as_rows(pairs), self.context.dimensions))
        linked = entry_places(dataset.adjacency, pairs[:, 0], pairs[:, 1]) >= 0
        return pd.DataFrame(
            {"probability": np.where(linked, np.nan, probabilities), "already_linked": linked}
        )

    def describe(self, split: Split) -> pd.DataFrame:
        ids, pairs = split.visible.ids, split.queries.pairs
        return pd.DataFrame({"source": ids.take(pairs[:, 0]), "target": ids.take(pairs[:, 1])})

    def observations(self, seed: int) -> Mapping[str, Observation]:
        return link_observations(self.settings, seed)

    def samples(self, dataset: Network) -> list[str]:
        settings = self.settings
        if Candidates(prepared(dataset), settings.candidate_pairs).bounds.sum() <= settings.test_pairs:
            return []
        return [
            f"A test ranks up to about {settings.test_pairs:,} candidates, of sources drawn at known rates and "
            f"weighted to stand for all. Beyond {settings.candidate_pairs:,} candidates, each actor keeps its most "
            "promising, and the links that this loses count as missed."
        ]

    def summarise(self, dataset: Network, tables: Tables) -> Tables:
        return details.averaged(tables) | link_tests(tables)


STUDY = LinksStudy

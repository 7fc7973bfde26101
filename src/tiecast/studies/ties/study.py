"""The ties study, after Tang, Lou & Kleinberg (WSDM 2012)."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tiecast.config.ties import TiesSettings
from tiecast.errors import InputError, NotApplicable
from tiecast.evaluation.contract import (
    SELECTED,
    Model,
    Observation,
    Split,
    Study,
    Tables,
    labelled_setting,
)
from tiecast.evaluation.selection import CalibratedModel
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.studies.ties import classifiers, listed_pairs, predictions, scoring, splits, summaries
from tiecast.studies.ties.blockers import blocker
from tiecast.studies.ties.graphs import PFG_PARTS, Marginals, factor_graph
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.labelling import labelling_curve
from tiecast.studies.ties.methods import LEARNERS, Learner, TieMethod, TieModel
from tiecast.studies.ties.observations import OBSERVATIONS
from tiecast.studies.ties.store import TieStore

CANDIDATES = ("Stacked", "PFG", "Logistic regression")
FEWEST_TO_CHOOSE = 400


class TiesStudy(Study):
    name, headline, baseline = "ties", "auc", "Majority"
    settings: TiesSettings

    def __init__(self, settings: TiesSettings, *rest: Any) -> None:
        super().__init__(settings, *rest)
        self.store = TieStore(settings, self.context.dimensions)

    def blocker(self, dataset: Dataset) -> str | None:
        return blocker(dataset)

    def splits(self, dataset: Dataset, seed: int) -> Iterator[Split]:
        return splits.make_splits(self.store, dataset, seed)

    def methods(self, dataset: Dataset) -> Mapping[str, TieMethod]:
        settings = self.settings
        chosen = {*settings.methods, *self.candidates(dataset)}
        if settings.ablations or settings.transfer_from:
            chosen.add("PFG")
        learners: dict[str, Learner] = {self.baseline: classifiers.majority}
        learners |= {name: learner for name, learner in LEARNERS.items() if name in chosen}
        for order, name in enumerate(settings.transfer_from):
            learners[f"TranFG from {name}" if order else "TranFG"] = partial(self._transfer, name)
        if settings.ablations and not isinstance(dataset, ReadyGraph):
            for part in ("SH", "SB", "OL", *["SS"] * dataset.directed, "dimensions"):
                learners[f"PFG without {part}"] = partial(factor_graph, parts=PFG_PARTS - {part})
        return {name: TieMethod(self.store, learner) for name, learner in learners.items()}

    def _transfer(self, name: str, ties: LabelledTies, seed: int) -> Marginals:
        if name not in self.context.sources:
            raise InputError(f"The source network {name!r} of transfer_from was not loaded.")
        source = self.context.sources[name]
        if reason := blocker(source):
            raise NotApplicable(f"{name} cannot be transferred from. {reason}")
        return factor_graph(ties, seed, source=self.store.of(source))

    def _compared(self, protocol: str) -> set[str]:
        """The settings at which all methods run."""
        shares = self.settings.strict_shares if protocol == "strict" else self.settings.paper_shares
        return {splits.OWN_SPLIT, *map(labelled_setting, shares)}

    def runs(self, method: str, split: Split) -> bool:
        strict, shares = split.protocol == "strict", self.settings.strict_shares
        if split.setting not in self._compared(split.protocol):
            return method in (self.baseline, "PFG") or method.startswith("TranFG")
        if method.startswith("PFG without"):
            return strict and split.setting == labelled_setting(min(shares))
        if method == SELECTED:
            return strict and split.setting in (splits.OWN_SPLIT, labelled_setting(max(shares)))
        return True

    def measure(self, split: Split, scores: np.ndarray) -> dict[str, float]:
        return scoring.measure(self.store.of(split.visible), split, scores)

    def details(self, split: Split, method: str, model: Model, scores: np.ndarray) -> Tables:
        fit = model.predictor if isinstance(model, TieModel) else None
        if not isinstance(fit, Marginals):
            return {}
        tables = {"propagation": pd.DataFrame({"strength": [fit.strength]})}
        if method in ("PFG", "PFG by gradient") and (split.protocol, split.repeat) == ("paper", 0):
            learner, trace = list(fit.traces.items())[-1]
            # Where the optimiser stops depends on rounding, so the table has a fixed length.
            steps = np.arange(self.settings.gradient_steps)
            objective = np.take(trace or [0.0], steps, mode="clip")
            tables["learning"] = pd.DataFrame({"learner": learner, "step": steps + 1, "objective": objective})
        return tables

    def exclusive(self, visible: Dataset) -> bool:
        """Two types get one column of scores."""
        return len(self.store.of(visible).shares) > 2

    def candidates(self, dataset: Dataset) -> Sequence[str]:
        """With few examples of the rarer types, validation would choose by noise, so the first stands."""
        ties = self.store.of(dataset)
        minority = len(ties.known) * (1 - ties.shares.max())
        offered = [name for name in CANDIDATES if name in self.settings.methods] or ["Logistic regression"]
        return offered if minority >= FEWEST_TO_CHOOSE else offered[:1]

    def validation(self, visible: Dataset, seed: int) -> Split:
        return splits.validation_split(self.store, visible, seed)

    def predict(self, dataset: Dataset, model: Model, seed: int) -> Tables:
        return predictions.predict(self.store.of(dataset), model, self.context.top)

    def score_pairs(self, dataset: Dataset, model: Model, pairs: np.ndarray) -> pd.DataFrame:
        if isinstance(dataset, ReadyGraph):
            return super().score_pairs(dataset, model, pairs)

        def refit(grown: Dataset) -> Model:
            assert isinstance(model, CalibratedModel)
            method = self.methods(dataset)[model.choice.method]
            return CalibratedModel(method.fit(grown, None, seed=0), model.choice)

        return listed_pairs.score_pairs(self.store, dataset, model, refit, pairs)

    def describe(self, split: Split) -> pd.DataFrame:
        ties = self.store.of(split.visible)
        types = ties.evidence.types[split.truth.ndim == 1 :]
        names = predictions.names_of(ties, split.queries.repeat(len(types)))
        return names.assign(label=np.tile(types, len(split.queries)))

    def observations(self, seed: int) -> Mapping[str, Observation]:
        analyses: dict[str, Any] = dict(OBSERVATIONS)
        if self.settings.labelling_curve:
            analyses["labelling_curve"] = labelling_curve

        def observe(name: str, dataset: Dataset) -> pd.DataFrame:
            return analyses[name](self.store.of(dataset), seed)

        return {name: partial(observe, name) for name in analyses}

    def samples(self, dataset: Dataset) -> list[str]:
        ties, settings = self.store.of(dataset), self.settings
        triangles = ties.layout.triangles.total if ties.layout else 0
        caps = {
            "Factors, counts and rates use a uniform sample of {:,} of the {:,} triangles.": (
                settings.most_triangles,
                triangles,
            ),
            "Methods train and are tested on uniform samples of up to {:,} of the {:,} labelled ties.": (
                settings.most_examples,
                len(ties.known),
            ),
        }
        return [text.format(most, count) for text, (most, count) in caps.items() if count > most]

    def omissions(self, dataset: Dataset, tables: Tables) -> list[tuple[str, str]]:
        layout = self.store.of(dataset).layout
        withheld = [
            (f"column {name}", "The tie's type follows from it, so it is not used as a feature.")
            for name in (layout.withheld if layout else ())
        ]
        return withheld + listed_pairs.left_unscored(tables)

    def summarise(self, dataset: Dataset, tables: Tables) -> Tables:
        found = summaries.summarise(dataset, tables, self._compared("paper") | self._compared("strict"))
        return found | {"dataset": summaries.dataset_counts(dataset, self.store.of(dataset))}


STUDY = TiesStudy

"""The closure study's side of the Study contract."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from tiecast.evaluation.contract import SELECTED, Method, Model, Observation, Split, Study, Tables
from tiecast.evaluation.intervals import paired_gains
from tiecast.graph.open_triads import open_triads_of
from tiecast.models.metrics import Confusion, Ranking
from tiecast.network.history import friendly
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.studies.closure.attributes import GROUPS
from tiecast.studies.closure.baselines import Random, RecentActivity, SharedPair
from tiecast.studies.closure.blocker import obstacle
from tiecast.studies.closure.case_study import case_study
from tiecast.studies.closure.demography import has_demography
from tiecast.studies.closure.linear import Linear
from tiecast.studies.closure.observations import observations
from tiecast.studies.closure.pair_models import PairMethod
from tiecast.studies.closure.predictions import likeliest_triads, name_triads
from tiecast.studies.closure.splits import RANDOM_SPLIT, balanced_splits, forward_splits, validation_split
from tiecast.studies.closure.summaries import closure_tests
from tiecast.studies.closure.triadfg import TriadFG

LOGISTIC, NO_HISTORY = "Logistic regression", "TriadFG without history"
CANDIDATES = ("Pair regression", "Boosted trees + pair regression")
THRESHOLD = 0.5
NO_FORWARD_TEST = (
    "After the first interval, no sample held both triads that closed and triads that stayed open. "
    "On a large network, raise `test_triads`."
)


class ClosureStudy(Study):
    name = "closure"
    headline = "average_precision"
    baseline = "Random"

    def blocker(self, dataset: Dataset) -> str | None:
        return obstacle(dataset)

    def splits(self, dataset: Network, seed: int) -> Iterator[Split]:
        yield from balanced_splits(dataset, self.settings, seed)
        yield from forward_splits(dataset, self.settings, seed)

    def methods(self, dataset: Network) -> Mapping[str, Method]:
        settings = self.settings
        removable = [
            name for name in GROUPS if name != "demography" or has_demography(dataset, settings.place)
        ]
        return {
            "Random": Random(),
            "Shared pair": SharedPair(),
            "Recent activity": RecentActivity(),
            "SVM": Linear(settings, svm=True),
            LOGISTIC: Linear(settings),
            "TriadFG": TriadFG(settings),
            **{
                f"TriadFG without {name}": TriadFG(settings, name) for name in removable if settings.ablations
            },
            CANDIDATES[0]: PairMethod(settings, trees=False),
            CANDIDATES[1]: PairMethod(settings, trees=True),
        }

    def runs(self, method: str, split: Split) -> bool:
        return split.protocol == "strict" or method not in (*CANDIDATES, SELECTED)

    def measure(self, split: Split, scores: np.ndarray) -> dict[str, float]:
        metrics = Ranking.of(split.truth, scores, split.weights).metrics()
        if split.protocol == "strict":
            return metrics
        confusion = Confusion.of(split.truth, scores > THRESHOLD, split.weights)
        return {**confusion.of_label(1), "accuracy": confusion.micro_f1, **metrics}

    def details(self, split: Split, method: str, model: Model, scores: np.ndarray) -> Tables:
        if (split.setting, split.repeat) == (RANDOM_SPLIT, 0) and method in ("SVM", LOGISTIC, "TriadFG"):
            return {"case_study": case_study(split, scores > THRESHOLD)}
        return {}

    def candidates(self, dataset: Network) -> Sequence[str]:
        return CANDIDATES

    def validation(self, visible: Network, seed: int) -> Split:
        return validation_split(visible, self.settings, seed)

    def predict(self, dataset: Network, model: Model, seed: int) -> Tables:
        return {"predictions": likeliest_triads(dataset, model, self.settings, seed)}

    def describe(self, split: Split) -> pd.DataFrame:
        return name_triads(split.visible, split.queries)

    def observations(self, seed: int) -> Mapping[str, Observation]:
        return observations(self.settings, seed)

    def samples(self, dataset: Network) -> list[str]:
        count, most = open_triads_of(friendly(dataset)).count, self.settings.test_triads
        if count <= most:
            return []
        return [
            f"There are {count:,} open triads. A test uses a uniform sample of up to {most:,}, and training and "
            "rates use weighted samples. The census is exact."
        ]

    def omissions(self, dataset: Network, tables: Tables) -> list[tuple[str, str]]:
        tested = "strict" in set(tables["folds"]["protocol"])
        return [] if tested else [("the strict protocol", NO_FORWARD_TEST)]

    def summarise(self, dataset: Network, tables: Tables) -> Tables:
        # AUC is the one metric that every setting shares on one scale.
        auc = tables["folds"].query("metric == 'auc'")
        gain = paired_gains(auc, ["TriadFG", NO_HISTORY, "Shared pair"], over=LOGISTIC)
        return {"closure_tests": closure_tests(tables), "gain": gain}


STUDY = ClosureStudy

"""The talk's protocol on a balanced sample of one interval, beside the strict one."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tiecast.evaluation.experiment import Experiment
from tiecast.evaluation.intervals import paired_gains
from tiecast.graph.open_triads import count_open_triads, open_triads_of
from tiecast.models.base import Examples, Model
from tiecast.models.baselines import Random
from tiecast.models.linear import Regression
from tiecast.models.metrics import Confusion, Metrics, Weights, ranking_metrics
from tiecast.network.network import Network
from tiecast.papers.closure.attributes import GROUPS, has_demography
from tiecast.papers.closure.methods import ActivityAtMedian, SharedPair, TriadFG, TriadRegression
from tiecast.papers.closure.observations import Observation, closure_tests, observations
from tiecast.runtime.randomness import derive_rng, derive_seed
from tiecast.studies.base import SELECTED, Split, Tables
from tiecast.studies.closure.rounds import last_informative
from tiecast.studies.closure.study import ClosureStudy, closing_pair_numbers, has_both

RANDOM_SPLIT, GROUPED = "random split", "closing pairs grouped"
LOGISTIC = "Logistic regression"
THRESHOLD = 0.5
NO_FORWARD_TEST = (
    "After the first interval, no sample held both triads that closed and triads that stayed open. "
    "On a large network, raise `test_triads`."
)
PER_OUTCOME = 5
OUTCOMES = np.array([["rightly left open", "false alarm"], ["miss", "hit"]])
TIES = np.array(["", "from the middle", "to the middle", "mutual"])


class ClosureExperiment(Experiment[Network, ClosureStudy]):
    def splits(self, dataset: Network, seed: int) -> Iterator[Split[Network]]:
        yield from self._balanced_splits(dataset, seed)
        yield from self.study.splits(dataset, seed)

    def _balanced_splits(self, dataset: Network, seed: int) -> Iterator[Split[Network]]:
        """As many triads that closed as that did not, half of them labelled: at random, then by closing pair."""
        past, settings = last_informative(self.study.prepared(dataset)), self.study.settings
        for repeat in range(settings.repeats):
            rng = derive_rng(seed, "balanced", repeat)
            cases = past.cases(settings.balanced_triads, derive_seed(seed, "balanced", repeat))
            outcomes = [rng.permutation(np.flatnonzero(cases.closed == closed)) for closed in (True, False)]
            half = min(settings.balanced_triads // 2, *map(len, outcomes))
            rows = rng.permutation(np.concatenate([outcome[:half] for outcome in outcomes]))
            triads, closed = cases.triads[rows], cases.closed[rows]
            pairs = closing_pair_numbers(dataset, past.snapshot, triads.actors)
            for setting, units in ((RANDOM_SPLIT, np.arange(len(rows))), (GROUPED, triads.pair_numbers)):
                labelled = rng.permutation(units.max(initial=0) + 1)[units] % 2 == 0
                if has_both(closed[labelled]) and has_both(closed[~labelled]):
                    known, tested = (
                        Examples(triads.actors[side], truth=closed[side], groups=pairs[side])
                        for side in (labelled, ~labelled)
                    )
                    yield Split(past.snapshot, tested, "paper", setting, repeat, known, trained=known.groups)

    def methods(self, dataset: Network) -> Mapping[str, Model]:
        settings = self.study.settings

        def factor_graph(without: str | None = None) -> TriadFG:
            return TriadFG(TriadRegression(settings, tuple(name for name in GROUPS if name != without)))

        removable = [
            name for name in GROUPS if name != "demography" or has_demography(dataset, settings.place)
        ]
        return {
            "Random": Random(),
            "Shared pair": SharedPair(),
            "Recent activity": ActivityAtMedian(),
            "SVM": TriadRegression(settings, learner=Regression(svm=True)),
            LOGISTIC: TriadRegression(settings),
            "TriadFG": factor_graph(),
            **{f"TriadFG without {name}": factor_graph(name) for name in removable if settings.ablations},
            **self.study.candidates(dataset),
        }

    def runs(self, method: str, split: Split[Network]) -> bool:
        return split.protocol == "strict" or method not in (*self.study.candidates(split.visible), SELECTED)

    def measure(self, split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
        if split.protocol == "strict":
            return self.study.measure(split, scores, weights)
        confusion = Confusion.of(split.examples.answers, scores > THRESHOLD, weights)
        ranking = ranking_metrics(split.examples.answers, scores, weights)
        return {**confusion.of_label(1), "accuracy": confusion.micro_f1, **ranking}

    def details(self, split: Split[Network], method: str, model: Model, scores: np.ndarray) -> Tables:
        if (split.setting, split.repeat) == (RANDOM_SPLIT, 0) and method in ("SVM", LOGISTIC, "TriadFG"):
            return {"case_study": _case_study(split, scores > THRESHOLD)}
        return {}

    def observations(self, seed: int) -> Mapping[str, Observation]:
        return observations(self.study.settings, seed)

    def samples(self, dataset: Network) -> list[str]:
        count, most = count_open_triads(self.study.prepared(dataset)), self.study.settings.test_triads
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
        gain = paired_gains(auc, ["TriadFG", "TriadFG without history", "Shared pair"], over=LOGISTIC)
        return {"closure_tests": closure_tests(tables), "gain": gain}


def _case_study(split: Split[Network], decisions: np.ndarray) -> pd.DataFrame:
    """Up to ten test triads around one middle, their ends numbered from 0.

    The middle is the least connected of those that show both outcomes best. No score has a say in it.
    """
    every, middles, truth = open_triads_of(split.visible), split.examples.actors[:, 1], split.examples.answers
    outcomes = (truth, ~truth)
    closed, still_open = (
        np.bincount(middles[rows], minlength=len(every.degrees)).clip(max=PER_OUTCOME) for rows in outcomes
    )
    middle = np.lexsort((every.degrees, -closed - still_open, -np.minimum(closed, still_open)))[0]
    rows = np.concatenate([np.flatnonzero((middles == middle) & rows)[:PER_OUTCOME] for rows in outcomes])
    triads = every.named(split.examples.actors[rows])
    a, c = pd.factorize(triads.actors[:, ::2].ravel())[0].reshape(-1, 2).T
    a_tie, c_tie = TIES[every.dyads.data[triads.legs.T]]
    outcome = OUTCOMES[truth[rows].astype(int), decisions[rows].astype(int)]
    return pd.DataFrame({"a": a, "c": c, "a_tie": a_tie, "c_tie": c_tie, "outcome": outcome})


EXPERIMENT = ClosureExperiment

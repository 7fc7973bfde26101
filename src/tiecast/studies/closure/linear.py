"""Linear models of a triad's attributes: two of the slides' baselines, and TriadFG's attribute factors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Examples
from tiecast.graph.open_triads import Triads
from tiecast.models.old_linear import Margins, fit_log_odds, linear_svm
from tiecast.network.history import friendly
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.closure.attributes import SLIDES_GROUPS, triad_attributes
from tiecast.studies.closure.rounds import training_rounds


@dataclass(frozen=True, eq=False)
class Scorer:
    score: Callable[[Triads], np.ndarray]


def fit_margins(
    visible: Network,
    known: Examples | None,
    seed: int,
    settings: ClosureSettings,
    groups: Sequence[str] = SLIDES_GROUPS,
    svm: bool = False,
) -> Callable[[Network, Triads], np.ndarray]:
    """A linear function of the attributes, learned from `known` or else from the earlier intervals."""
    if known is not None:
        rows, closed = triad_attributes(visible, known.queries, settings, groups), known.truth
        weights = np.ones(len(closed))
    else:
        blocks = []
        for past in training_rounds(visible, settings):
            cases = past.cases(settings.training_triads, derive_seed(seed, past.end))
            attributes = triad_attributes(past.snapshot, cases.triads, settings, groups)
            blocks.append((attributes, cases.closed, cases.weights))
        rows, closed, weights = map(np.concatenate, zip(*blocks, strict=True))
    if closed.all() or not closed.any():
        raise NotApplicable("The triads to learn from all had the same outcome.")
    if svm:
        margins = Margins.of(linear_svm().fit(rows.astype(np.float64), closed))
    else:
        # The penalty is to weigh against the closures that were seen, not those that they stand for.
        margins = fit_log_odds(rows, closed, weights / weights[closed].mean())
    return lambda network, triads: margins(triad_attributes(network, triads, settings, groups))


@dataclass(frozen=True)
class Linear:
    """Logistic regression or an SVM on the slides' attributes."""

    settings: ClosureSettings
    svm: bool = False

    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        margins = fit_margins(visible, known, seed, self.settings, svm=self.svm)
        return Scorer(lambda triads: expit(margins(friendly(visible), triads)))

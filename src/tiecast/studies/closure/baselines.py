"""Methods that judge each triad alone. Every score is a probability, or like one is to be cut at a half."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Examples
from tiecast.learners.linear import linear_svm, logistic_regression
from tiecast.network.network import Network
from tiecast.runtime.seeds import derive_rng, derive_seed
from tiecast.structure.activity import actor_activity
from tiecast.structure.open_triads import Triads
from tiecast.studies.closure.attributes import SLIDES_GROUPS, triad_attributes
from tiecast.studies.closure.rounds import Round, friendly, rounds_of


@dataclass(frozen=True, eq=False)
class Scorer:
    score: Callable[[Triads], np.ndarray]


def training_rounds(visible: Network, settings: ClosureSettings) -> list[Round]:
    """The latest rounds in which some triads closed and some did not, until they hold enough closures."""
    rounds = []
    for past in (past for past in rounds_of(visible) if past.informative):
        rounds.append(past)
        closings = sum(len(taken.closings[0]) for taken in rounds)
        if len(rounds) == settings.training_intervals or closings >= settings.training_triads:
            break
    if not rounds:
        raise NotApplicable("No earlier interval has both triads that closed and triads that stayed open.")
    return rounds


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
    rows = rows.astype(np.float64)
    if svm:
        classifier = linear_svm(balanced=True).fit(rows, closed)
    else:
        # The penalty is to weigh against the closures that were seen, not those that they stand for.
        weights = weights / weights[closed].mean()
        classifier = logistic_regression().fit(rows, closed, logisticregression__sample_weight=weights)
    scaler, linear = classifier[-2], classifier[-1]
    slopes = linear.coef_[0] / scaler.scale_
    intercept = linear.intercept_[0] - slopes @ scaler.mean_

    def margins(network: Network, triads: Triads) -> np.ndarray:
        # Column by column, so that equal triads get equal scores to the last bit on any processor.
        columns = triad_attributes(network, triads, settings, groups).T
        return sum((slope * column for slope, column in zip(slopes, columns, strict=True)), intercept)

    return margins


@dataclass(frozen=True)
class Linear:
    """Logistic regression or an SVM on the slides' attributes."""

    settings: ClosureSettings
    svm: bool = False

    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        margins = fit_margins(visible, known, seed, self.settings, svm=self.svm)
        return Scorer(lambda triads: expit(margins(friendly(visible), triads)))


class RecentActivity:
    """The product of A's and C's recent new links, cut at its median among the known triads."""

    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        activity = actor_activity(friendly(visible))["recent_links"].to_numpy(np.float64)

        def product(triads: Triads) -> np.ndarray:
            return activity[triads.actors[:, 0]] * activity[triads.actors[:, 2]]

        cut = 1.0 if known is None else np.median(product(known.queries))
        return Scorer(lambda triads: product(triads) / (product(triads) + cut))


class SharedPair:
    """Whether another sampled triad has the same closing pair: the leak of a balanced sample, and no more."""

    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        def score(triads: Triads) -> np.ndarray:
            pairs = (triads if known is None else triads + known.queries).pair_numbers
            return (np.bincount(pairs)[pairs[: len(triads)]] > 1).astype(float)

        return Scorer(score)


class Random:
    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        return Scorer(lambda triads: derive_rng(seed, "random").random(len(triads)))

"""The voters that have no leave-one-out formula, and so are fitted once without each fold of the labelled actors."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit

from tiecast.dimensions.products import scaled, times, unit_rows
from tiecast.features.actor_ties import Layer, layer_matrix
from tiecast.models.blend import Blend, Columns
from tiecast.models.trees import BoostedTrees
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import map_threads
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.behavior.evidence import Evidence
from tiecast.studies.behavior.labels import FOLDS, known_labels, without_labels
from tiecast.studies.behavior.one_vs_rest import OneVsRest, logistic
from tiecast.studies.behavior.ridge import PENALTIES, fit_ridge
from tiecast.studies.behavior.views import named_columns, profiles, reason_for
from tiecast.studies.behavior.voters import Poll, Voter, neighbour_voters
from tiecast.studies.behavior.votes import Votes, neighbour_votes

MIX = "the mix of labels around it"
STRENGTHS = (1.0, 5.0, 25.0, 125.0)
MOST_WEIGHTS = 4_000_000
TREES = BoostedTrees(60, 0.14, max_leaves=16, min_leaf=20, feature_share=0.3, options={"max_bin": 63})


def cross_fitted(
    trained: np.ndarray, folds: np.ndarray, answer: Callable[[int, np.ndarray], np.ndarray]
) -> Votes:
    """Votes from one fit per fold, which `answer(fold, actors)` asks.

    A training actor gets the answer of the fit that left its fold out, and any other actor the mean of all fits.
    """
    places = pd.Index(trained)

    def votes(actors: np.ndarray) -> np.ndarray:
        own = np.append(folds, -1)[places.get_indexer(actors)]
        for fold in range(FOLDS):
            rows = np.flatnonzero((own == fold) | (own < 0))
            found = answer(fold, actors[rows])
            if not fold:
                totals = np.zeros((len(actors), *found.shape[1:]))
            totals[rows] += found
        totals[own < 0] /= FOLDS
        return totals

    return votes


def _labels_around(network: Network, evidence: Evidence, hidden: np.ndarray) -> Votes:
    """All the neighbours' votes side by side, without the labels of the `hidden` actors.

    Leaving out an actor's own label is not enough for a model that learns from these votes: the label would
    still reach the model through its neighbours' rows.
    """
    known = known_labels(network)
    shown = known.without(hidden)
    heard = [
        neighbour_votes(voter.graph(network), shown, voter.steps) for voter in neighbour_voters(evidence)
    ]
    # With two classes, the votes for the first are those for the second, negated.
    return lambda actors: np.hstack(
        [np.empty((len(actors), 0), np.float32), *(votes(actors)[:, known.two_classes :] for votes in heard)]
    )


@dataclass(frozen=True)
class MixVoter(Voter):
    """A ridge regression that learns which labels go with which neighbours' labels, alike or not."""

    evidence: Evidence
    penalties: tuple[float, ...] = PENALTIES

    @property
    def usual(self) -> bool:
        return False

    def learn(self, network: Network) -> Poll:
        known = known_labels(network)
        trained = known.training_actors(self.evidence.store.seed)
        folds, penalties, around, ridges = known.folds(trained), self.penalties, [], []
        for fold in range(FOLDS):
            around.append(_labels_around(network, self.evidence, trained[folds == fold]))
            shown = trained[folds != fold]
            ridges.append(fit_ridge(around[fold](shown), known.of(shown), penalties))
            penalties = (ridges[0].penalty,)
        votes = cross_fitted(trained, folds, lambda fold, actors: ridges[fold].predict(around[fold](actors)))
        return Poll(replace(self, penalties=penalties), "label mix", votes, (MIX,))


@dataclass(frozen=True)
class LogisticVoter(Voter):
    """A logistic regression on the rows of the profile `kind` or, with None, on who the actor's neighbours are.

    Its C, the inverse of the penalty, rises through `STRENGTHS` while the held-out folds are predicted better.
    `strength` is the C that was chosen.
    """

    evidence: Evidence
    kind: str | None
    strength: float | None = None

    @property
    def usual(self) -> bool:
        return self.kind is not None

    def _rows(self, network: Network) -> tuple[sparse.csr_array, pd.Categorical]:
        """Every actor's row, and the reason that each column belongs to."""
        if self.kind is None:
            matrix = _neighbour_rows(network, self.evidence.layers)
            return matrix, pd.Categorical.from_codes(
                np.zeros(matrix.shape[1], int), ["who its neighbours are"]
            )
        profile = profiles(network, self.evidence)[self.kind]
        return profile.terms, pd.Categorical(
            [reason_for(self.evidence, self.kind, each) for each in profile.sources]
        )

    def learn(self, network: Network) -> Poll:
        known, (matrix, reasons) = known_labels(network), self._rows(without_labels(network))
        trained = known.training_actors(self.evidence.store.seed)
        uses = np.bincount(matrix[trained].indices, minlength=matrix.shape[1])
        most = min(np.count_nonzero(uses), MOST_WEIGHTS // len(known.names))
        used = np.sort(np.argsort(-uses, kind="stable")[:most])
        matrix, codes, folds = matrix[:, used], reasons.codes[used], known.folds(trained)
        rows, truth = matrix[trained], known.of(trained)
        means = rows.sum(axis=0) / len(trained)
        problems = [OneVsRest(rows[folds != fold], truth[folds != fold], logistic) for fold in range(FOLDS)]

        def votes_with(weights: list[np.ndarray]) -> Votes:
            levels = [means @ each for each in weights]
            return cross_fitted(
                trained, folds, lambda fold, actors: times(matrix[actors], weights[fold]) - levels[fold]
            )

        best = -np.inf
        # Each fit starts from the last one's weights, so a saved model takes the same steps to get the same votes.
        for strength in (each for each in STRENGTHS if each <= (self.strength or np.inf)):
            found = [problem.fit(strength, tolerance=1e-3).weights for problem in problems]
            # The stack will scale the votes, so only their correlation with the labels counts.
            departures = expit(votes_with(found)(trained) + logit(known.rates))
            departures -= departures.mean(axis=0)
            merit = np.sum(departures * truth) / (np.linalg.norm(departures) + 1e-9)
            if merit <= best and self.strength is None:
                break
            best, chosen, weights = merit, replace(self, strength=strength), found

        def parts(actors: np.ndarray) -> np.ndarray:
            masks = (codes[:, None] == code for code in range(len(reasons.categories)))
            return np.stack([votes_with([each * mask for each in weights])(actors) for mask in masks], axis=1)

        name = "neighbours' identities" if self.kind is None else f"own {self.kind or 'attributes'}"
        return Poll(chosen, name, votes_with(weights), tuple(reasons.categories), parts, log_odds=True)


@per_object
def _neighbour_rows(network: Network, layers: tuple[Layer, ...]) -> sparse.csr_array:
    """The rows of the adjacency and of the layers that select ties, in which a tie to a hub counts less."""
    joined = sparse.hstack(
        [network.skeleton, *(layer_matrix(network, layer) for layer in layers if layer.value)], "csr"
    )
    rarity = np.log1p(network.n_actors / (1 + np.bincount(joined.indices, minlength=joined.shape[1])))
    return sparse.csr_array(unit_rows(scaled(joined, np.ones(network.n_actors), rarity)))


@dataclass(frozen=True)
class TreeVoter(Voter):
    """Boosted trees for each label. They find what matters in combination, such as age within a community."""

    evidence: Evidence

    def learn(self, network: Network) -> Poll:
        known, seed = known_labels(network), self.evidence.store.seed
        table, reason_of = named_columns(without_labels(network), self.evidence)
        values, trained = table.to_numpy(np.float32), known.training_actors(seed)
        folds, truth = known.folds(trained), known.of(trained)
        labels = range(known.two_classes, len(known.names))
        signs = np.array([[-1, 1]]) if known.two_classes else np.eye(len(labels))
        around = [_labels_around(network, self.evidence, trained[folds == fold]) for fold in range(FOLDS)]
        reason_of = reason_of + [MIX] * around[0](trained[:0]).shape[1]
        reasons = tuple(dict.fromkeys(reason_of))

        def columns(fold: int, actors: np.ndarray) -> Columns:
            rows = np.hstack([values[actors], around[fold](actors)])
            return {str(number): column for number, column in enumerate(rows.T)}

        def grown(fold: int) -> list[Blend]:
            inputs, answers = columns(fold, trained[folds != fold]), truth[folds != fold]
            return [
                Blend((TREES,)).fit(inputs, answers[:, label], None, derive_seed(seed, "trees", fold))
                for label in labels
            ]

        blends = map_threads(grown, range(FOLDS))
        baselines = [
            [blend.explain(columns(fold, trained[:1]), str).baseline for blend in blends[fold]]
            for fold in range(FOLDS)
        ]

        def votes(fold: int, actors: np.ndarray) -> np.ndarray:
            inputs = columns(fold, actors)
            margins = np.column_stack([blend.margins(inputs) for blend in blends[fold]])
            return (margins - baselines[fold]) @ signs

        def parts(fold: int, actors: np.ndarray) -> np.ndarray:
            inputs = columns(fold, actors)
            found = [blend.explain(inputs, lambda number: reason_of[int(number)]) for blend in blends[fold]]
            return np.transpose([list(why.contributions.values()) for why in found]) @ signs

        whole, apart = cross_fitted(trained, folds, votes), cross_fitted(trained, folds, parts)
        return Poll(self, "trees", whole, reasons, apart, log_odds=True)

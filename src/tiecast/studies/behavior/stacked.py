"""The strongest method: each kind of evidence votes, and the votes are weighed by how well they predict.

Each vote about a training actor is made without that actor's labels, so the weights are learned on
out-of-sample predictions, and useless evidence gets none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from tiecast.errors import InputError
from tiecast.features.actor_ties import layer_matrix
from tiecast.models.base import Examples, Explanation, Model
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.base import actors_of
from tiecast.studies.behavior.cross_fitted import LogisticVoter, MixVoter, TreeVoter
from tiecast.studies.behavior.evidence import Evidence, require
from tiecast.studies.behavior.labels import known_labels, unlabelled_actors, without_labels
from tiecast.studies.behavior.views import named_columns, profiles, reason_for
from tiecast.studies.behavior.voters import (
    RidgeVoter,
    SelfTrainedVoter,
    SpreadVoter,
    Voter,
    neighbour_voters,
)
from tiecast.studies.behavior.votes import holders_near
from tiecast.studies.behavior.weighing import Weighing

EMBEDDINGS = (("walk modes",), ("NetMF 1", "NetMF 10"), ("EdgeCluster",))
SPARSE_DEGREE = 16
FEW_LABELS = 20
MOST_TREE_LABELS, MOST_TREE_LABELS_WITHOUT_PROFILES = 10, 4
"""Each label needs trees of its own, and they add little where there is no profile to combine with the ties."""
TREE_ACTORS_PER_LABEL = 100
FEW_LABELLED = 0.25
MOST_TEACHERS = 1000
MOST_WORK = 10_000_000
"""Entries of a sparse matrix times labels, beyond which a voter that sweeps it many times is left out."""
FEWEST_TO_WEIGH = 30
CELLS_AT_ONCE = 200_000
QUOTA_SPREAD = 1.1
MOST_FOR_RATES = 5000
RATE_ROUNDS = 5
BASE_RATES = Weighing()


def voters_for(network: Network, evidence: Evidence) -> list[Voter]:
    """The voters that the evidence allows, less those that need more labelled actors or would cost too much."""
    known, entries = known_labels(network), network.skeleton.nnz
    n_labels, n_trained = len(known.names), min(len(known.actors), known.most_trained)
    found = profiles(without_labels(network), evidence)
    voters: list[Voter] = [LogisticVoter(evidence.attributes_alone(), kind) for kind in found]
    most_tree_labels = MOST_TREE_LABELS if found else MOST_TREE_LABELS_WITHOUT_PROFILES
    if n_labels <= min(most_tree_labels, n_trained // TREE_ACTORS_PER_LABEL):
        voters.append(TreeVoter(evidence))
    if not evidence.ties:
        return voters
    # The position takes much memory for a moment, so it comes before the embeddings, which keep theirs.
    voters += [RidgeVoter(replace(evidence, attributes=()), ("position",)), *neighbour_voters(evidence)]
    voters += [RidgeVoter(Evidence(evidence.store), views) for views in EMBEDDINGS]
    if n_labels <= FEW_LABELS:
        voters.append(MixVoter(evidence.ties_alone()))
        if entries * n_trained / network.n_actors * n_labels <= MOST_WORK:
            voters.append(LogisticVoter(evidence.ties_alone(), None))
    # Two steps reach enough labels in a dense network; a sparse one needs more.
    if entries < SPARSE_DEGREE * network.n_actors and (entries + network.n_actors) * n_labels <= MOST_WORK:
        voters.append(SpreadVoter(evidence.store.seed))
    if found:
        voters += [RidgeVoter(evidence, (view,)) for view in ("smoothed profile", "neighbours' profiles")]
        # Its kernel has a column per labelled actor, and a dense entry costs a tenth of a sparse one.
        work = entries + n_trained * network.n_actors // 10 + sum(each.terms.nnz for each in found.values())
        few = n_trained <= min(MOST_TEACHERS, FEW_LABELLED * network.n_actors)
        if known.exclusive and few and work * n_labels <= MOST_WORK:
            voters.append(SelfTrainedVoter(evidence))
    return voters


@dataclass(frozen=True, eq=False)
class Stacked(Model):
    """A fitted stack holds two weighings of its voters: one for actors with ties, and one for those without.

    A `quick` one uses only the voters that help on most networks.
    """

    evidence: Evidence
    quick: bool = False
    exclusive: bool = False
    tied: Weighing = BASE_RATES
    isolated: Weighing = BASE_RATES

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        seen, evidence = actors_of(network), self.evidence
        actors = known_labels(seen).training_actors(evidence.store.seed)
        voters = [voter for voter in voters_for(seen, evidence) if voter.usual or not self.quick]
        alone = _isolated(without_labels(seen), evidence)[actors]

        def weighed(voters: Sequence[Voter], actors: np.ndarray, ties: bool = evidence.ties) -> Weighing:
            return Weighing.fit(seen, voters, actors, ties, derive_rng(evidence.store.seed, "cells"))

        tied = weighed(voters, actors[~alone] if (~alone).sum() >= FEWEST_TO_WEIGH else actors)
        if alone.sum() >= FEWEST_TO_WEIGH:
            isolated = weighed(voters, actors[alone])
        else:
            # Too few labelled actors lack ties, so the profile alone is weighed, on all of the labelled actors.
            own = [voter for voter in voters if isinstance(voter, LogisticVoter) and not voter.evidence.ties]
            isolated = weighed(own, actors, False) if own else BASE_RATES
        return replace(self, exclusive=known_labels(seen).exclusive, tied=tied, isolated=isolated)

    def _weighings(self, network: Network, actors: np.ndarray) -> list[tuple[Weighing, np.ndarray]]:
        """Each set of weights that this network needs, and which of the actors it serves."""
        require(without_labels(network), self.evidence)
        if len(known_labels(network).actors) < 2:
            raise InputError(
                "The model learns from the labels of the network given, so it needs at least two."
            )
        if self.exclusive and not known_labels(network).exclusive:
            raise InputError(
                "The model was fitted where every actor had one label, but here some have several. Fit it again."
            )
        alone = _isolated(without_labels(network), self.evidence)
        return [(self.tied, ~alone[actors]), *[(self.isolated, alone[actors])] * bool(alone.any())]

    def _margins(
        self, network: Network, actors: np.ndarray, by_reason: bool
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        baseline = np.empty((len(actors), len(known_labels(network).names)))
        parts: dict[str, np.ndarray] = {}
        for weighing, rows in self._weighings(network, actors):
            baseline[rows], added = weighing.margins(network, actors[rows], by_reason)
            for reason, values in added.items():
                parts.setdefault(reason, np.zeros_like(baseline))[rows] = values
        return baseline, parts

    def total_margins(self, network: Network, actors: np.ndarray) -> np.ndarray:
        """Actors × known labels."""
        size = min(CELLS_AT_ONCE // len(known_labels(network).names) + 1, 8192)
        pieces = blocks(len(actors), size) or [slice(0)]
        found = (self._margins(network, actors[piece], False) for piece in pieces)
        return np.vstack([sum(parts.values(), baseline) for baseline, parts in found])

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        seen, known = actors_of(network), known_labels(actors_of(network))
        margins = self.total_margins(seen, examples.actors[:, 0]) + _prior_shift(seen, self)
        probabilities = softmax(margins, axis=1) if self.exclusive else expit(margins)
        return known.in_columns(probabilities, examples.labels, known.unseen_rate)

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        """What describes the actor, then each weighed vote on each label."""
        seen, actors = actors_of(network), examples.actors[:, 0]
        names = known_labels(seen).names
        voters = dict.fromkeys(
            voter for weighing, _ in self._weighings(seen, actors) for voter in weighing.voters
        )
        polls = [voter.poll(seen) for voter in voters]
        described = named_columns(without_labels(seen), self.evidence)[0].take(actors).reset_index(drop=True)
        votes = [pd.DataFrame(poll.votes(actors), columns=f"vote of {poll.name}: " + names) for poll in polls]
        return pd.concat([described, *votes], axis=1)

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        seen, actors = actors_of(network), examples.actors[:, 0]
        known, (baseline, parts) = known_labels(seen), self._margins(seen, actors, True)
        parts = parts or {"its neighbours and profile": np.zeros_like(baseline)}
        polls = [voter.poll(seen) for voter in self.tied.voters]
        attributes = {reason_for(self.evidence, "", name): name for name in self.evidence.attributes}
        return Explanation(
            known.in_columns(baseline + _prior_shift(seen, self), examples.labels, logit(known.unseen_rate)),
            {reason: known.in_columns(values, examples.labels, 0) for reason, values in parts.items()},
            {
                reason: _in_words(seen.nodes[name].take(actors))
                for reason, name in attributes.items()
                if reason in parts and len(attributes) == len(self.evidence.attributes)
            },
            {
                poll.reasons[0]: partial(holders_near, poll.graph, known, examples)
                for poll in polls
                if poll.graph is not None
            },
        )


def _in_words(values: pd.Series) -> pd.Categorical:
    codes, distinct = pd.factorize(values)
    words = [f"{value:.7g}" if isinstance(value, float) else str(value) for value in distinct]
    return pd.Categorical([f"{values.name} is {word}" for word in (*words, "missing")])[codes]


@per_object
def _isolated(network: Network, evidence: Evidence) -> np.ndarray:
    """For each actor, whether ties count and it has none, in any relation."""
    graphs = [network.skeleton, *(layer_matrix(network, layer) for layer in evidence.layers)]
    return ~np.any([np.diff(graph.indptr) for graph in graphs], axis=0) & evidence.ties


@per_object
def _prior_shift(network: Network, model: Stacked) -> np.ndarray:
    """What to add to each label's margin if the labels were collected by quota, and otherwise zeros.

    Equally many actors of each label say nothing of how common each is. A few rounds of expectation-maximisation
    then move the rates towards those of the unlabelled actors.
    """
    known, unlabelled = known_labels(network), unlabelled_actors(network)
    shift = np.zeros(len(known.names))
    by_quota = model.exclusive and known.counts.max() <= QUOTA_SPREAD * known.counts.min()
    if by_quota and len(unlabelled) > len(known.actors):
        margins = model.total_margins(network, unlabelled[:: len(unlabelled) // MOST_FOR_RATES + 1])
        for _ in range(RATE_ROUNDS):
            shift = np.log((softmax(margins + shift, axis=1).sum(axis=0) + known.counts) / known.rates)
            shift -= shift.mean()
    return shift

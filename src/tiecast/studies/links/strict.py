"""The strict protocol: rank every candidate of each tested source, and count the other new links as missed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from tiecast.config.links import LinksSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Split
from tiecast.features.candidates import Candidates
from tiecast.models.metrics import Ranking
from tiecast.network.history import Step
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng, derive_seed
from tiecast.studies.links.features import PairTable
from tiecast.studies.links.sampling import sample_sources
from tiecast.studies.links.standing import Standing
from tiecast.studies.links.steps import affordable, forward_steps, held_out_step, working_copy

FORWARD, HELD_OUT = "forward in time", "held-out edges"
K = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingSplit(Split):
    """`groups` numbers the tested sources, whose pairs lie together and share one weight.

    `first_pairs` is where each source's pairs begin, and `new_links` counts its links, candidates or not.
    """

    groups: np.ndarray
    weights: np.ndarray
    first_pairs: np.ndarray
    new_links: np.ndarray
    latest: list[Standing] = field(default_factory=list)

    def standing(self, scores: np.ndarray) -> Standing:
        """Kept for the latest scores, because the bootstrap asks again with other weights."""
        if not self.latest or self.latest[0].scores is not scores:
            self.latest[:] = [Standing(scores, self.truth, self.groups, K)]
        return self.latest[0]

    def ranking(self, scores: np.ndarray) -> tuple[Ranking, float]:
        """The ranking of the candidates, and the weight of the new links that were not among them."""
        ranking = self.standing(scores).ranking(self.weights)
        return ranking, max(np.sum(self.weights[self.first_pairs] * self.new_links) - ranking.hits[-1], 0.0)

    def measure(self, scores: np.ndarray) -> dict[str, float]:
        standing, (ranking, missed) = self.standing(scores), self.ranking(scores)
        linking = self.weights[self.first_pairs] * (self.new_links > 0)
        return ranking.metrics(missed) | {
            f"precision_at_{K}": float(np.average(standing.hits_at_k / K, weights=linking)),
            "mean_reciprocal_rank": float(np.average(standing.reciprocal_ranks, weights=linking)),
            "candidate_recall": float(ranking.hits[-1] / (ranking.hits[-1] + missed)),
        }


def ranking_split(step: Step, settings: LinksSettings, store: DimensionStore, seed: int) -> RankingSplit:
    snapshot = working_copy(step)
    candidates = Candidates(snapshot, settings.candidate_pairs)
    sources, weights = sample_sources(candidates, settings.test_pairs, derive_rng(seed, "sources"))
    pairs = np.concatenate([block.pairs for block in candidates.blocks(sources)])
    truth = step.formed(pairs)
    if truth.all() or not truth.any():
        raise NotApplicable("A test needs both candidates that linked and candidates that did not.")
    begins = np.diff(pairs[:, 0], prepend=-1) != 0
    # An undirected link is a candidate of each of its ends.
    linkers = step.new_links[:, 0] if snapshot.directed else step.new_links.ravel()
    return RankingSplit(
        visible=step.snapshot,
        queries=PairTable(snapshot, pairs, store),
        truth=truth,
        protocol="strict",
        setting=FORWARD if step.number else HELD_OUT,
        repeat=step.number,
        weights=weights[np.searchsorted(sources, pairs[:, 0])],
        # Learners take their pace from several intervals, which one more would only unsettle.
        persistence=0.0 if step.number else 1.0,
        groups=np.cumsum(begins) - 1,
        first_pairs=np.flatnonzero(begins),
        new_links=np.bincount(linkers, minlength=snapshot.n_actors)[pairs[begins, 0]],
    )


def _tested_steps(network: Network, count: int, seed: int) -> list[Step]:
    """Oldest first. The very first interval has no past to learn from, so it is tested only if it is alone."""
    steps = list(islice(forward_steps(network), count))
    steps = [step for step in steps if step.number > 1] or steps
    return steps[::-1] or [held_out_step(network, derive_seed(seed, repeat)) for repeat in range(count)]


def strict_splits(
    network: Network, settings: LinksSettings, store: DimensionStore, seed: int
) -> Iterator[Split]:
    splits = []
    for repeat, step in enumerate(_tested_steps(network, affordable(network, settings.test_intervals), seed)):
        try:
            split = ranking_split(step, settings, store, derive_seed(seed, "test", repeat))
        except NotApplicable:
            continue
        splits.append(replace(split, repeat=step.number or repeat))
    alone = len(splits) == 1
    while splits:
        yield replace(splits.pop(0), bootstrap=alone)

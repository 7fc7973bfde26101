"""Samples of a step's candidates. Which sources are drawn never depends on what happened next."""

from dataclasses import dataclass

import numpy as np

from tiecast.config.links import LinksSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.network.network import Network
from tiecast.runtime.memo import per_object
from tiecast.runtime.seeds import derive_rng
from tiecast.structure.candidates import Candidates
from tiecast.structure.pair_sampling import sample_rows
from tiecast.studies.links.features import PairTable
from tiecast.studies.links.steps import Step

SCANNED_FOR_TRAINING = 8_000_000
MOST_LINKS = 6000
MOST_NON_LINKS = 22_000
NON_LINKS_PER_LINK = 15


@per_object
def candidates_of(network: Network, budget: int) -> Candidates:
    return Candidates(network, budget)


def inclusion_chances(importance: np.ndarray, costs: np.ndarray, budget: float) -> np.ndarray:
    """Chances in proportion to `importance`, but at most 1, whose expected cost is `budget`."""
    certain = np.zeros(len(costs), bool)
    while not certain.all() and costs.sum() > budget:
        chances = importance * (budget - costs[certain].sum()) / (importance * costs)[~certain].sum()
        if (chances[~certain] <= 1).all():
            return np.where(certain, 1.0, chances)
        certain |= chances > 1
    return np.ones(len(costs))


def sample_sources(
    candidates: Candidates, budget: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Sources with about `budget` candidates, and the weight of each: one over its chance of being drawn.

    Prominent actors make most new links, so favouring them steadies every metric.
    """
    chances = inclusion_chances(candidates.prominence + 0.1, candidates.bounds, budget)
    sources = np.flatnonzero(rng.random(len(chances)) < chances)
    return sources, 1 / chances[sources]


@dataclass(frozen=True, eq=False)
class Lesson:
    """Answered pairs, and how many candidates each stands for."""

    table: PairTable
    truth: np.ndarray
    weights: np.ndarray


@per_object
def lesson_of(step: Step, settings: LinksSettings, store: DimensionStore) -> Lesson:
    """The new links among a step's candidates, and a sample of the rest that favours the hard cases.

    All methods and tests that learn from a step share this one sample.
    """
    rng = derive_rng(step.number, "lesson")
    candidates = candidates_of(step.snapshot, settings.candidate_pairs)
    # A source is drawn for what it was, so its pairs need no weight to give the right probabilities.
    blocks = list(candidates.blocks(sample_sources(candidates, SCANNED_FOR_TRAINING, rng)[0]))
    pairs = np.concatenate([block.pairs for block in blocks])
    formed = np.concatenate([step.formed(block.pairs) for block in blocks])
    hardness = np.sqrt(np.concatenate([b.promise * candidates.prominence[b.pairs[:, 0]] for b in blocks]))
    hardness[formed] = 0
    links = np.sort(sample_rows(np.flatnonzero(formed), MOST_LINKS, rng))
    wanted = min(MOST_NON_LINKS, max(NON_LINKS_PER_LINK * len(links), 500))
    chances = np.minimum(hardness * wanted / max(hardness.sum(), 1e-9), 1)
    others = np.flatnonzero(rng.random(len(pairs)) < chances)
    weights = np.append(np.full(len(links), formed.sum() / max(len(links), 1)), 1 / chances[others])
    rows = np.append(links, others)
    return Lesson(PairTable(step.snapshot, pairs[rows], store), formed[rows], weights)

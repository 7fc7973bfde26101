"""Samples of a step's candidates. Which sources are drawn never depends on what happened next."""

from dataclasses import dataclass, replace

import numpy as np

from tiecast.config.links import LinksSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.features.candidates import Candidates
from tiecast.network.history import Step
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng, sample_rows
from tiecast.studies.links.features import GROUPS, QUICK_GROUPS, Columns, PairTable
from tiecast.studies.links.steps import working_copy

SCANNED_FOR_TRAINING = 6_000_000
MOST_LINKS = 6000
FEWEST_NON_LINKS = 500
MOST_NON_LINKS = 22_000
NON_LINKS_PER_LINK = 15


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
    chances = inclusion_chances(candidates.importance, candidates.bounds, budget)
    sources = np.flatnonzero(rng.random(len(chances)) < chances)
    return sources, 1 / chances[sources]


@dataclass(frozen=True, eq=False)
class Lesson:
    """Answered pairs, and how many of the drawn sources' candidates each stands for.

    A source is drawn for what it was, so `weights` alone give the right probabilities. Totals over the whole
    snapshot need `source_weights` too.
    """

    table: PairTable
    truth: np.ndarray
    weights: np.ndarray
    source_weights: np.ndarray | float = 1.0

    @property
    def total_links(self) -> float:
        return float(np.sum(self.weights * self.source_weights * self.truth))


@per_object
def lesson_of(step: Step, settings: LinksSettings, store: DimensionStore) -> Lesson:
    """The new links among a step's candidates, and a sample of the rest that favours the hard cases.

    All methods and tests that learn from a step share this one sample.
    """
    snapshot = working_copy(step)
    lesson = _sample(replace(step, snapshot=snapshot), settings, store, FEWEST_NON_LINKS)
    if snapshot is not step.snapshot:
        lesson.table.columns(list(GROUPS))
    return replace(lesson, table=replace(lesson.table, network=step.snapshot))


@per_object
def present_of(
    visible: Network, settings: LinksSettings, store: DimensionStore
) -> tuple[Columns, np.ndarray]:
    """The features of a sample of the candidates that are open now, and how many each stands for."""
    step = Step(visible, np.empty((0, 2), np.int32))
    sample = _sample(replace(step, snapshot=working_copy(step)), settings, store, MOST_NON_LINKS)
    return sample.table.columns(QUICK_GROUPS), sample.weights * sample.source_weights


def _sample(step: Step, settings: LinksSettings, store: DimensionStore, fewest: int) -> Lesson:
    rng = derive_rng(step.number, "lesson")
    candidates = Candidates(step.snapshot, settings.candidate_pairs)
    sources, source_weights = sample_sources(candidates, SCANNED_FOR_TRAINING, rng)
    blocks = list(candidates.blocks(sources))
    pairs = np.concatenate([block.pairs for block in blocks])
    formed = np.concatenate([step.formed(block.pairs) for block in blocks])
    hardness = np.sqrt(np.concatenate([b.promise * candidates.prominence[b.pairs[:, 0]] for b in blocks]))
    hardness[formed] = 0
    links = np.sort(sample_rows(np.flatnonzero(formed), MOST_LINKS, rng))
    wanted = min(MOST_NON_LINKS, max(NON_LINKS_PER_LINK * len(links), fewest))
    chances = np.minimum(hardness * wanted / max(hardness.sum(), 1e-9), 1)
    others = np.flatnonzero(rng.random(len(pairs)) < chances)
    weights = np.append(np.full(len(links), formed.sum() / max(len(links), 1)), 1 / chances[others])
    rows = np.append(links, others)
    table = PairTable(step.snapshot, pairs[rows], store)
    return Lesson(table, formed[rows], weights, source_weights[np.searchsorted(sources, pairs[rows, 0])])

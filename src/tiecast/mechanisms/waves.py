"""Waves: which ties form and which survive, as logistic regressions on terms from the wave before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from tiecast.config.mechanisms import MechanismsSettings
from tiecast.features.event_log import EventLog
from tiecast.mechanisms.alternatives import CHOSEN, RiskSet, draw_sample
from tiecast.mechanisms.effects import FORMATION, SURVIVAL, Outcome
from tiecast.mechanisms.events import MOST_VALUES, Events
from tiecast.mechanisms.history import Dyads, History
from tiecast.mechanisms.logit import Design
from tiecast.mechanisms.terms import Notes, Term, term_values
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.runtime.arrays import sorted_distinct
from tiecast.runtime.randomness import derive_rng

MOST_PAIRS, MOST_DRAWS = 1_000_000, 100
MOST_BASELINES = 12
"""Each step from a wave to the next has its own base rate. Where there are more, neighbouring steps share one."""

Cases = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""The arguments of `Design.logistic`."""


@dataclass(frozen=True, eq=False)
class Transition:
    """From one wave to the next. A tie is observed if its source answered both, and its target was in both.

    Attributes:
        before, after: the two waves' ties, as sorted `pair_keys`.
        needs_reply: whether the model needs the target's own answers in the earlier wave too.
    """

    network: Network
    start: float
    end: float
    before: np.ndarray
    after: np.ndarray
    needs_reply: bool

    @cached_property
    def sources(self) -> np.ndarray:
        first_mode = np.arange(self.network.n_actors) < self.network.n_sources
        return self.network.answering(self.start) & self.network.answering(self.end) & first_mode

    @cached_property
    def targets(self) -> np.ndarray:
        last_mode = np.arange(self.network.n_actors) >= self.network.first_target
        present = self.network.present(self.start) & self.network.present(self.end)
        return present & last_mode if self.network.directed else self.sources

    @cached_property
    def risk(self) -> RiskSet:
        return RiskSet.of(self.targets & (self.network.answering(self.start) | (not self.needs_reply)))

    @cached_property
    def history(self) -> History:
        size, times = self.network.n_actors, np.full(len(self.before), self.start)
        log = EventLog.from_arrays(*np.divmod(self.before, size), times, size, self.network.directed)
        return History(self.network, log)

    def turnover(self) -> dict[str, float]:
        before, after = (keys[self._observed(keys)] for keys in (self.before, self.after))
        kept = int(np.count_nonzero(find_keys(after, before) >= 0))
        return {
            "from_wave": self.start,
            "to_wave": self.end,
            "ties_before": len(self.before),
            "ties_after": len(self.after),
            "made": len(after) - kept,
            "kept": kept,
            "lost": len(before) - kept,
            "unknown_after": len(self.before) - len(before),
            "unknown_before": len(self.after) - len(after),
            "jaccard": kept / max(len(before) + len(after) - kept, 1),
        }

    def _observed(self, keys: np.ndarray) -> np.ndarray:
        sources, targets = np.divmod(keys, self.network.n_actors)
        return self.sources[sources] & self.targets[targets]

    def _at_risk(self, keys: np.ndarray) -> np.ndarray:
        sources, targets = np.divmod(keys, self.network.n_actors)
        once = True if self.network.directed else sources < targets
        return self.sources[sources] & self.risk.admits(sources, targets, np.array(self.end)) & once

    @cached_property
    def standing(self) -> np.ndarray:
        return self.before[self._at_risk(self.before)]

    @cached_property
    def made(self) -> np.ndarray:
        return self.after[self._at_risk(self.after) & (find_keys(self.before, self.after) < 0)]

    def _dyads(self, keys: np.ndarray) -> Dyads:
        pairs = np.column_stack(np.divmod(keys, self.network.n_actors)).astype(np.int32)
        return Dyads(self.history, pairs, np.full(len(keys), np.nextafter(self.start, np.inf)))

    def _cases(self, terms: Sequence[Term], dyads: Dyads, rates: np.ndarray | None = None) -> Cases:
        ends = dyads.pairs.T
        tied = find_keys(self.after, pair_keys(ends[0], ends[1], self.network.n_actors)) >= 0
        return term_values(terms, dyads), tied, np.ones((1, len(tied))) if rates is None else rates, ends

    def survival(self, terms: Sequence[Term], share: float, rng: np.random.Generator) -> Cases:
        return self._cases(terms, self._dyads(self.standing[rng.random(len(self.standing)) < share]))

    def formation(
        self, terms: Sequence[Term], share: float, draws: int | None, rng: np.random.Generator
    ) -> Cases:
        """Every pair without a tie, or else a `share` of the new ties and `draws` other targets for each source."""
        size, sources = self.network.n_actors, np.flatnonzero(self.sources).astype(np.int32)
        if draws is None:
            keys = pair_keys(sources[:, None], self.risk.actors, size).ravel()
            untied = self._at_risk(keys) & (find_keys(self.before, keys) < 0)
            return self._cases(terms, self._dyads(keys[untied]))
        times = np.full(len(sources), np.nextafter(self.start, np.inf))
        sample = draw_sample(self.history, terms, self.risk, sources, times, draws, rng)
        keys = pair_keys(sources[:, None], sample.targets, size).ravel()
        untied = self._at_risk(keys) & (find_keys(self.before, keys) < 0) & (find_keys(self.after, keys) < 0)
        made = self.made[rng.random(len(self.made)) < share]
        dyads = self._dyads(np.append(made, keys[untied]))
        kinds = np.append(np.full(len(made), CHOSEN), sample.kinds.ravel()[untied])
        weights = sample.weights(dyads, np.searchsorted(sources, dyads.pairs[:, 0]), kinds)
        return self._cases(terms, dyads, weights * share / draws)

    def new_ties(self) -> Events:
        dyads = self._dyads(self.made)
        return Events(self.history, self.risk, dyads.pairs, dyads.times, first_only=True)


def transitions(network: Network, terms: Sequence[Term]) -> list[Transition]:
    events = network.events[network.events["source"] != network.events["target"]]
    keys = pair_keys(events["source"], events["target"], network.n_actors, network.directed)
    waves = np.union1d(network.events["time"], network.absences["time"])
    ties = map(sorted_distinct, np.split(keys, np.searchsorted(events["time"], waves[1:])))
    needs_reply = any(term.name == "reciprocity" for term in terms)
    return [
        Transition(network, start, end, before, after, needs_reply)
        for (start, before), (end, after) in pairwise(zip(waves, ties, strict=True))
    ]


def turnover(steps: Sequence[Transition]) -> pd.DataFrame:
    return pd.DataFrame([step.turnover() for step in steps])


def wave_outcomes(
    steps: Sequence[Transition], terms: Sequence[Term], settings: MechanismsSettings, seed: int, notes: Notes
) -> Iterator[tuple[Outcome, Events | None]]:
    """Each outcome, and for formation the last wave's new ties, on which its fit is tested."""
    if not steps[0].network.directed:
        terms = [term.of_either_end() for term in terms]
    steps = [step for step in steps if step.sources.any() and len(step.risk.actors)]
    rng = derive_rng(seed, "waves")
    most = min(MOST_PAIRS, MOST_VALUES // 2 // (len(terms) + min(len(steps), MOST_BASELINES)))
    n_sources = [int(step.sources.sum()) for step in steps]
    draws = settings.alternatives
    if draws is None and np.dot(n_sources, [len(step.risk.actors) for step in steps]) > most:
        draws = int(np.clip(most // sum(n_sources), 2, MOST_DRAWS))
    made, standing = sum(len(step.made) for step in steps), sum(len(step.standing) for step in steps)
    if made:
        cases = [step.formation(terms, min(settings.cases / made, 1), draws, rng) for step in steps]
        yield _outcome(FORMATION, cases, terms, made, draws, steps[-1].start), steps[-1].new_ties()
    else:
        notes.append((FORMATION, "No tie was seen to form."))
    if standing:
        cases = [step.survival(terms, settings.cases / standing, rng) for step in steps]
        yield _outcome(SURVIVAL, cases, terms, standing, None, steps[-1].start), None
    else:
        notes.append((SURVIVAL, "No tie could be followed into the next wave."))


def _outcome(
    name: str, cases: Sequence[Cases], terms: Sequence[Term], count: int, draws: int | None, cut: float
) -> Outcome:
    values, tied, rates, pairs = (np.concatenate(columns, axis=-1) for columns in zip(*cases, strict=True))
    sizes, n_baselines = [len(case[1]) for case in cases], min(len(cases), MOST_BASELINES)
    baseline_of = (np.arange(len(cases)) * n_baselines // len(cases)).repeat(sizes)
    columns = np.vstack([baseline_of == np.arange(n_baselines)[:, None], values])
    design = Design.logistic(columns, tied, rates, pairs)
    fitted = int(tied.sum()) if name == FORMATION else len(tied)
    return Outcome(name, design, terms, count, fitted, draws, cut, sum(sizes[:-1]), n_baselines)

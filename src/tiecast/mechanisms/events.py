"""The relational event model: given that a source acts, which of the actors at risk does it choose?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tiecast.config.mechanisms import MechanismsSettings
from tiecast.features.event_log import EventLog
from tiecast.mechanisms.alternatives import CHOSEN, RiskSet, Sample, draw_sample
from tiecast.mechanisms.effects import ALL_EVENTS, FIRST_LINKS, Outcome
from tiecast.mechanisms.history import Dyads, History
from tiecast.mechanisms.logit import Design
from tiecast.mechanisms.terms import Notes, Term, term_values
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.randomness import derive_rng, sample_rows

MOST_ROWS, MOST_VALUES, ROWS_AT_ONCE = 2_000_000, 30_000_000, 200_000
"""By default a model has at most so many alternatives, and so many values of terms."""
SAMPLED_ROWS, FEWEST_DRAWS, MOST_DRAWS = 1_500_000, 15, 30
"""Beyond that, alternatives are drawn: about so many in all, and within these limits for each event."""
LATE_CHANCE, LATE_SHARE, FEWEST_LATE = 0.05, 0.15, 30
"""An actor is late if its wait had less than this chance. A network grows if such a share and number are."""
EARLIER_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Contests:
    """Targets that were chosen, each followed by the others that its source could have chosen then.

    Attributes:
        starts: where each contest begins, and then where the last one ends.
        values: (terms, rows).
        weights: see `Sample.weights`; one row of ones if nothing was sampled.
    """

    starts: np.ndarray
    pairs: np.ndarray
    values: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Events:
    """Choices of a target, in time order.

    Attributes:
        first_only: whether the source's earlier targets are out of the running.
    """

    history: History
    risk: RiskSet
    pairs: np.ndarray
    times: np.ndarray
    first_only: bool

    @classmethod
    def at(cls, history: History, risk: RiskSet, first_only: bool, rows: np.ndarray) -> "Events":
        """These rows of the history's log."""
        log = history.log
        return cls(
            history,
            risk,
            np.column_stack([log.sources[rows], log.targets[rows]]),
            log.times[rows],
            first_only,
        )

    def __len__(self) -> int:
        return len(self.times)

    def sample(self, most: int, rng: np.random.Generator) -> "Events":
        rows = np.sort(sample_rows(np.arange(len(self)), most, rng))
        return replace(self, pairs=self.pairs[rows], times=self.times[rows])

    def against(self, terms: Sequence[Term], others: np.ndarray, sample: Sample | None = None) -> Contests:
        """`others` has a row of targets for each event, or one row for all. They may be those of a `sample`."""
        others = np.broadcast_to(others, (len(self), others.shape[-1]))
        size = max(ROWS_AT_ONCE // (others.shape[1] + 1), 1)
        parts = [self._rows(block, terms, others[block], sample) for block in blocks(len(self), size)]
        sets, pairs, values, weights = (
            np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True)
        )
        return Contests(np.searchsorted(sets, np.arange(len(self) + 1)), pairs, values, weights)

    def _rows(
        self, block: slice, terms: Sequence[Term], others: np.ndarray, sample: Sample | None
    ) -> tuple[np.ndarray, ...]:
        sources, chosen, times = self.pairs[block, :1], self.pairs[block, 1:], self.times[block, None]
        targets = np.hstack([chosen, others])
        kept = self.risk.admits(sources, targets, times)
        if sample is None:  # In a sample, the weights allow for draws of the chosen target, so those stay.
            kept[:, 1:] &= others != chosen
        sets = np.arange(block.start, block.stop).repeat(kept.sum(axis=1))
        pairs = np.array([self.pairs[sets, 0], targets[kept]])
        dyads = Dyads(self.history, pairs.T, self.times[sets])
        weights = np.ones((1, len(sets)))
        if sample is not None:
            weights = sample.weights(dyads, sets, np.insert(sample.kinds[block], 0, CHOSEN, axis=1)[kept])
        rows = (sets, pairs, term_values(terms, dyads), weights)
        if not self.first_only:
            return rows
        return tuple(column.compress(~dyads.contacted, axis=-1) for column in rows)


def event_outcomes(
    network: Network, terms: Sequence[Term], settings: MechanismsSettings, seed: int, notes: Notes
) -> Iterator[tuple[Outcome, Events]]:
    """Each outcome, with the later events that its fit is to be tested on."""
    log = EventLog.of(network)
    history, risk = History(network, log), _risk_set(network, log, settings, notes)
    possible = risk.admits(log.sources, log.targets, log.times)
    repeats = log.pairs.nnz < len(log) and (log.times > log.times[log.pairs.data][log.pair_of]).any()
    # The fit is tested on the events after the cut, which is moved back if it would leave none.
    cut = min(log.times[int(EARLIER_SHARE * (len(log) - 1))], np.nextafter(log.times[-1], -np.inf))
    for name, cases in ((ALL_EVENTS, possible), (FIRST_LINKS, possible & log.is_first)):
        if name == ALL_EVENTS and not repeats and any(term.name == "inertia" for term in terms):
            notes.append(
                (name, "No pair has a later event, so inertia has no estimate and all are first links.")
            )
        elif not cases.any():
            notes.append((name, "No event has a target that was at risk."))
        else:
            rng, events = derive_rng(seed, name), partial(Events.at, history, risk, name == FIRST_LINKS)
            fitted = events(np.sort(sample_rows(np.flatnonzero(cases), settings.cases, rng)))
            outcome = _outcome(name, fitted, int(cases.sum()), cut, terms, settings, rng)
            yield outcome, events(cases & (log.times > cut))


def _outcome(
    name: str,
    events: Events,
    n_cases: int,
    cut: float,
    terms: Sequence[Term],
    settings: MechanismsSettings,
    rng: np.random.Generator,
) -> Outcome:
    at_risk, draws = events.risk.actors, settings.alternatives
    if draws is None and len(events) * len(at_risk) > min(MOST_ROWS, MOST_VALUES // len(terms)):
        draws = int(np.clip(SAMPLED_ROWS // len(events), FEWEST_DRAWS, MOST_DRAWS))
        if "cases" not in settings.model_dump(exclude_defaults=True):
            events = events.sample(MOST_VALUES // len(terms) // draws, rng)
    if draws is None or draws >= len(at_risk):
        draws, contests = None, events.against(terms, at_risk)
    else:
        sample = draw_sample(events.history, terms, events.risk, events.pairs[:, 0], events.times, draws, rng)
        contests = events.against(terms, sample.targets, sample)
    design = Design.of(contests.starts, contests.values, contests.weights, contests.pairs)
    # The log has an undirected event twice, once as each end's choice.
    cases, fitted = (
        count // (1 if events.history.network.directed else 2) for count in (n_cases, len(events))
    )
    earlier = int(np.searchsorted(events.times, cut, "right"))
    return Outcome(name, design, terms, cases, fitted, draws, cut, earlier)


def _risk_set(network: Network, log: EventLog, settings: MechanismsSettings, notes: Notes) -> RiskSet:
    """In a growing network only those seen so far are at risk. That biases nothing, but loses events to newcomers."""
    targets = np.arange(network.n_actors) >= network.first_target
    first_event = np.full(network.n_actors, len(log))
    for actors in (log.sources, log.targets):
        np.minimum.at(first_event, actors, np.arange(len(log)))
    if settings.risk_set == "all" or (settings.risk_set == "auto" and not _grows(network, log, first_event)):
        return RiskSet.of(targets)
    since = np.where(targets, np.append(log.times, np.inf)[first_event], np.inf)
    cause = "Many actors join late, so an" if settings.risk_set == "auto" else "An"
    notes.append(
        (
            f"the {np.count_nonzero(since[log.targets] == log.times):,} events that go to an actor not seen before",
            f"{cause} actor counts as a possible target only after its first event. If all were there from the "
            "start, set risk_set to all.",
        )
    )
    return RiskSet(since)


def _grows(network: Network, log: EventLog, first_event: np.ndarray) -> bool:
    """Whether many actors first appear too late to have been there all along, given how many events they have."""
    counts = np.bincount(log.targets if network.two_mode else log.sources, minlength=network.n_actors)
    silence = (1 - first_event[counts > 0] / len(log)) ** counts[counts > 0]
    late = np.count_nonzero(silence < LATE_CHANCE)
    return bool(late >= max(FEWEST_LATE, LATE_SHARE * len(silence)))

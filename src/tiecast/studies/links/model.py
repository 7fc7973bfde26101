"""The pair model as the links study fits it: on the network's own past, and at the pace of its last intervals."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from scipy.special import expit

from tiecast.models.base import Examples
from tiecast.models.calibration import Calibration, shift_to_total
from tiecast.models.pair_model import PairModel, Sample, seen
from tiecast.network.history import Step, present_actors
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.links.sampling import MOST_NON_LINKS, PairSample, draw_pairs, training_sample
from tiecast.studies.links.steps import past_intervals, prepared, training_steps


def training_samples(network: Network, intervals: int, seed: int) -> list[Sample]:
    """Answered pairs from the network's last `intervals` or, without times, from links hidden in turn."""
    steps = training_steps(network, intervals, seed)
    return [(step.snapshot, training_sample(step, seed).examples) for step in steps]


@dataclass(frozen=True, eq=False)
class LinkModel(PairModel):
    """It learns from the examples that it is handed or, given none, from the network's last `intervals`.

    If it learned forward in time it is `paced`: on any network it expects as many new links as that network's own
    last intervals had. The features say well who links next, but their sum swings far more than that number does.

    Attributes:
        calibration: what will be applied to its scores. The pace must hold after that, or a slope would damp it.
        surplus: how many links the calibrated scores expect for each link of the pace.
    """

    intervals: int = 3
    paced: bool = False
    calibration: Calibration | None = None
    surplus: float = 1.0

    @property
    def seed(self) -> int:
        """The run's seed, so that all methods and tests share their samples."""
        return self.inputs.dimensions.seed

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        if known is not None:
            return self.learn([(seen(network), known)], seed)
        return cast(Self, _fitted(prepared(seen(network)), self))

    def under(self, calibration: Calibration, network: Network) -> Self:
        """A copy whose calibrated scores follow any network's pace, and stay as they are on this one."""
        if not self.paced or calibration == Calibration() or (pace := _pace(network, self)) is None:
            return self
        total = pace.calibrated_total(self.offset(network), calibration)
        return replace(self, calibration=calibration, surplus=total / pace.links)

    def offset(self, network: Dataset) -> float:
        return _paced_offset(prepared(seen(network)), self) if self.paced else self.shift


@per_object
def _fitted(network: Network, model: LinkModel) -> LinkModel:
    """One test's model is the next one's validation."""
    fitted = model.learn(
        training_samples(network, model.intervals, model.seed), derive_seed(model.seed, "links")
    )
    return replace(fitted, paced=bool(past_intervals(network, 1)))


def expected_links(network: Network, intervals: int) -> float | None:
    """The mean number of new links in the last intervals, each counting half as much as the next."""
    counts = [len(step.new_links) / _answered_share(step) for step in past_intervals(network, intervals)]
    return float(np.average(counts, weights=0.5 ** np.arange(len(counts)))) if counts else None


def _answered_share(step: Step) -> float:
    """Of the pairs of actors who were there at the start of the step, roughly."""
    if step.observed_ends is None:
        return 1.0
    present = present_actors(step.snapshot)
    ends = slice(step.snapshot.n_sources), slice(step.snapshot.first_target, None)
    return float(
        np.prod(
            [
                known[rows].sum() / present[rows].sum()
                for known, rows in zip(step.observed_ends, ends, strict=True)
            ]
        )
    )


@per_object
def _open_pairs(network: Network, seed: int) -> PairSample:
    return draw_pairs(Step(network, np.empty((0, 2), np.int32)), seed, MOST_NON_LINKS)


@dataclass(frozen=True, eq=False)
class Pace:
    """A sample of the open pairs, how many pairs each stands for, and how many `links` they should form."""

    margins: np.ndarray
    totals: np.ndarray
    links: float

    def calibrated_total(self, offset: float, calibration: Calibration) -> float:
        return float(self.totals @ calibration.apply(expit(self.margins + offset)))


def _pace(network: Network, model: LinkModel) -> Pace | None:
    """None if the network has no interval to tell it, or too few open pairs to keep it up."""
    if (links := expected_links(network, model.intervals)) is None:
        return None
    sample = _open_pairs(network, model.seed)
    if sample.totals.sum() < 2 * links:
        return None
    return Pace(model.margins(network, sample.examples), sample.totals, links)


@per_object
def _paced_offset(network: Network, model: LinkModel) -> float:
    if (pace := _pace(network, model)) is None:
        return model.shift
    offset, line = shift_to_total(pace.margins, pace.totals, pace.links), model.calibration
    total = model.surplus * pace.links
    if line is None or total >= pace.totals.sum() or np.isclose(pace.calibrated_total(offset, line), total):
        return offset
    return shift_to_total(line.slope * pace.margins + line.intercept, pace.totals, total) / line.slope

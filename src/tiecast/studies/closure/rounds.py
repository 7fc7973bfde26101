"""A network's past as rounds: a snapshot, and which of its open triads closed in the next interval."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.graph.entries import entry_places
from tiecast.graph.open_triads import OpenTriads, Triads, census_of, count_open_triads, open_triads_of
from tiecast.graph.pair_sampling import common_neighbours
from tiecast.graph.triad_shapes import BACKWARD, MUTUAL, OPEN_SHAPES, REVERSED, SHAPE_OF_DYADS, SHAPES
from tiecast.network.history import Step, friendly, steps_back
from tiecast.network.links import pair_keys
from tiecast.network.network import Network
from tiecast.runtime.arrays import sorted_distinct
from tiecast.runtime.randomness import derive_seed, draw_distinct

MOST_TIES_SCANNED = 5_000_000


def end_keys(rows: np.ndarray, n_actors: int) -> np.ndarray:
    """A number for the two ends of each pair or triad, in either order."""
    return pair_keys(rows[:, 0], rows[:, -1], n_actors, directed=False)


@dataclass(frozen=True, eq=False)
class Cases:
    """Triads drawn by their outcome, each with the number that it stands for."""

    triads: Triads
    closed: np.ndarray
    weights: np.ndarray


class Round(Step):
    """A step, as its snapshot's open triads see it."""

    @property
    def open_triads(self) -> OpenTriads:
        return open_triads_of(self.snapshot)

    def new_states(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The state of each dyad (x, y), counting new links only."""
        pairs = np.column_stack([x, y])
        if not self.snapshot.directed:
            return MUTUAL * self.formed(pairs)
        return self.formed(pairs) + BACKWARD * self.formed(pairs[:, ::-1])

    def closes(self, triads: Triads) -> np.ndarray:
        return self.new_states(triads.actors[:, 0], triads.actors[:, 2]) > 0

    def observed(self, pairs: np.ndarray) -> np.ndarray:
        """Whether it is known if each pair linked. In waves, that takes an answer from both of its actors."""
        return self.answered(pairs) & self.answered(pairs[:, ::-1])

    def shapes_after(self, triads: Triads) -> np.ndarray:
        """Positions in `SHAPES`, once all the interval's links are added."""
        a, b, c = triads.actors.T
        ba, bc = self.open_triads.dyads.data[triads.legs].T
        ab, bc = REVERSED[ba] | self.new_states(a, b), bc | self.new_states(b, c)
        return SHAPE_OF_DYADS[ab, bc, self.new_states(a, c)]

    @cached_property
    def closings(self) -> tuple[np.ndarray, np.ndarray]:
        """The (p, 2) pairs that closed any triad, and how many each closed."""
        n_actors = self.snapshot.n_actors
        keys = sorted_distinct(end_keys(self.new_links, n_actors))
        pairs = np.column_stack(np.divmod(keys, n_actors)).astype(np.int32)
        pairs = pairs[(entry_places(self.snapshot.skeleton, *pairs.T) < 0) & self.observed(pairs)]
        middles = common_neighbours(self.snapshot, pairs)
        return pairs[middles > 0], middles[middles > 0].astype(np.int32)

    @property
    def n_closed(self) -> int:
        return int(self.closings[1].sum())

    @property
    def n_open(self) -> int:
        return count_open_triads(self.snapshot)

    @property
    def informative(self) -> bool:
        return 0 < self.n_closed < self.n_open

    def cases(self, size: int, seed: int) -> Cases:
        """Up to about `size` triads of each outcome. Which were drawn gives the outcome away: never test on it."""
        every = self.open_triads
        pairs = every.affordable(self.closings[0], MOST_TIES_SCANNED, derive_seed(seed, "pairs"))
        closed = every.between(pairs)
        closed = closed[draw_distinct(len(closed), min(size, len(closed)), derive_seed(seed, "closed"))]
        drawn = every.sample(size, derive_seed(seed, "open"))
        still_open = drawn[~self.closes(drawn)]
        known = self.observed(still_open.actors[:, ::2])
        closed_weights = np.full(len(closed), self.n_closed / max(len(closed), 1))
        # The census is exact, so the triads of each shape are weighted to add up to it.
        shapes, census = every.shapes(still_open), census_of(self.snapshot)
        remaining = np.array([census[shape] if shape in OPEN_SHAPES else 0 for shape in SHAPES], float)
        remaining -= np.bincount(every.shapes(closed), closed_weights, len(SHAPES))
        weights = np.append(closed_weights, (remaining[shapes] / np.bincount(shapes)[shapes]).clip(1)[known])
        return Cases(closed + still_open[known], np.arange(len(weights)) < len(closed), weights)


def rounds_of(network: Network) -> Iterator[Round]:
    """Latest first."""
    return steps_back(friendly(network), Round)


def last_informative(network: Network) -> Round:
    for past in rounds_of(network):
        if past.informative:
            return past
    raise NotApplicable("It needs an interval in which some open triads closed and others stayed open.")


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

"""A network's past as rounds: a snapshot, and which of its open triads closed in the next interval."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.network.snapshots import intervals_of
from tiecast.runtime.memo import per_object
from tiecast.runtime.seeds import derive_seed
from tiecast.structure.open_triads import OpenTriads, Triads, open_triads_of
from tiecast.structure.pair_features import structure_of
from tiecast.structure.pair_sums import entry_places
from tiecast.structure.triad_shapes import BACKWARD, MUTUAL, OPEN_SHAPES, REVERSED, SHAPE_OF_DYADS, SHAPES
from tiecast.structure.triangles import draw_distinct

MOST_TIES_SCANNED = 5_000_000


@dataclass(frozen=True, eq=False)
class Cases:
    """Triads drawn by their outcome, each with the number that it stands for."""

    triads: Triads
    closed: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Round:
    """`new_links` holds the sorted keys of the links that the snapshot's actors formed by the time `end`."""

    snapshot: Network
    new_links: np.ndarray
    end: float

    @property
    def open_triads(self) -> OpenTriads:
        return open_triads_of(self.snapshot)

    def new_states(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The state of each dyad (x, y), counting new links only."""
        n_actors, directed = self.snapshot.n_actors, self.snapshot.directed
        forward = find_keys(self.new_links, pair_keys(x, y, n_actors, directed)) >= 0
        if not directed:
            return MUTUAL * forward
        return forward + BACKWARD * (find_keys(self.new_links, pair_keys(y, x, n_actors)) >= 0)

    def closes(self, triads: Triads) -> np.ndarray:
        return self.new_states(triads.actors[:, 0], triads.actors[:, 2]) > 0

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
        keys = np.unique(pair_keys(*np.divmod(self.new_links, n_actors), n_actors, directed=False))
        pairs = np.column_stack(np.divmod(keys, n_actors)).astype(np.int32)
        pairs = pairs[entry_places(self.snapshot.skeleton, *pairs.T) < 0]
        middles = structure_of(self.snapshot).features(pairs, ["common_neighbors"])["common_neighbors"]
        return pairs[middles > 0], middles[middles > 0].astype(np.int64)

    @property
    def n_closed(self) -> int:
        return int(self.closings[1].sum())

    @property
    def informative(self) -> bool:
        return 0 < self.n_closed < self.open_triads.count

    def cases(self, size: int, seed: int) -> Cases:
        """Up to about `size` triads of each outcome. Which were drawn gives the outcome away: never test on it."""
        every = self.open_triads
        pairs = every.affordable(self.closings[0], MOST_TIES_SCANNED, derive_seed(seed, "pairs"))
        closed = every.between(pairs)
        closed = closed[draw_distinct(len(closed), min(size, len(closed)), derive_seed(seed, "closed"))]
        drawn = every.sample(size, derive_seed(seed, "open"))
        still_open = drawn[~self.closes(drawn)]
        closed_weights = np.full(len(closed), self.n_closed / max(len(closed), 1))
        # The census is exact, so the triads of each shape are weighted to add up to it.
        shapes = every.shapes(still_open)
        remaining = np.array([every.census[shape] if shape in OPEN_SHAPES else 0 for shape in SHAPES], float)
        remaining -= np.bincount(every.shapes(closed), closed_weights, len(SHAPES))
        weights = np.append(closed_weights, (remaining[shapes] / np.bincount(shapes)[shapes]).clip(1))
        return Cases(closed + still_open, np.arange(len(weights)) < len(closed), weights)


def friendly(network: Network) -> Network:
    """Without hostile ties; the same object every time, so that what is derived from it is shared."""
    return _positive_only(network) if network.signed else network


@per_object
def _positive_only(network: Network) -> Network:
    return _bare(network.positive_only())


def _bare(network: Network) -> Network:
    """Without the columns of events that this study never reads, since several snapshots are kept at once."""
    return replace(network, events=network.events.filter(["source", "target", "time", "until"]))


@per_object
def _last_round(network: Network) -> Round:
    interval = intervals_of(_bare(network))[-1]
    snapshot, links = interval.snapshot, interval.new_links
    return Round(snapshot, pair_keys(links["source"], links["target"], snapshot.n_actors), interval.end)


def rounds_of(network: Network) -> Iterator[Round]:
    """Newest first. Each snapshot is cut from the one after it, so all that see an interval share its round."""
    network = friendly(network)
    while len(network.cuts) > 1:
        latest = _last_round(network)
        if latest.snapshot.links.empty:
            return
        yield latest
        network = latest.snapshot

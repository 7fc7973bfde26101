"""The engine of event counters: what was known of a source and a target just before a given time."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tiecast.features.event_counts import ActorCounts, Counter, PairCounts, PathCounts, Questions
from tiecast.features.event_log import EventLog
from tiecast.features.event_sequences import Calendar, RecentPartners, Successions, Turns

GROUPS: dict[str, type[Counter]] = {
    "pair": PairCounts,
    "actors": ActorCounts,
    "paths": PathCounts,
    "recent": RecentPartners,
    "turns": Turns,
    "successions": Successions,
    "calendar": Calendar,
}


class EventCounters:
    """Answers queries from strictly earlier events only. Its memory follows the actors and the distinct pairs.

    Each group of columns is counted when it is first asked for, and stays where the last query left it. Calls
    that move forward in time, or stay at the end, thus share one pass over the events. An earlier time starts the
    pass again.

    Args:
        log: the events.
        half_lives: of the decayed counts, in the unit of the log's times.

    Examples:
        >>> log = EventLog.from_arrays([0, 0, 1], [1, 1, 2], [1.0, 2.0, 3.0], n_actors=3)
        >>> counters = EventCounters(log, half_lives=[1.0])
        >>> counters.of_pairs([[0, 1]], ["pair"], times=[2.0])[["pair_events", "pair_events_0"]].to_numpy()
        array([[1. , 0.5]], dtype=float32)
    """

    def __init__(self, log: EventLog, half_lives: Sequence[float] = ()) -> None:
        self.log, self.half_lives = log, np.array(half_lives, np.float64)
        self._counters: dict[str, Counter] = {}
        self._lock = Lock()

    def of_pairs(
        self, pairs: ArrayLike, groups: Sequence[str], times: ArrayLike | None = None
    ) -> pd.DataFrame:
        """A float32 row for each (source, target), with the columns of the `GROUPS` named.

        Args:
            pairs: (queries, 2) rows of actors, in any order. The row -1 is an actor without a history.
            groups: which columns to give.
            times: when each is asked, or one time for all; just after the last event by default.
        """
        names = {group: GROUPS[group].columns(len(self.half_lives)) for group in groups}
        return self._answers(np.reshape(pairs, (-1, 2)), names, times)

    def of_actors(self, actors: ArrayLike | None = None, times: ArrayLike | None = None) -> pd.DataFrame:
        """The columns of the group "actors" for single actors, or for every actor in the order of their rows."""
        rows = np.arange(self.log.n_actors) if actors is None else actors
        names = {"actors": ActorCounts.own_columns(len(self.half_lives))}
        return self._answers(np.reshape(rows, (-1, 1)), names, times)

    def _answers(
        self, actors: np.ndarray, names: dict[str, list[str]], times: ArrayLike | None
    ) -> pd.DataFrame:
        actors = np.ascontiguousarray(np.where(actors < 0, self.log.n_actors, actors), np.int32)
        when = np.full(len(actors), self.log.end if times is None else times, np.float64)
        order = np.argsort(when, kind="stable") if (when[1:] < when[:-1]).any() else None
        if order is not None:
            actors, when = actors[order], when[order]
        changes = np.flatnonzero(np.append(True, when[1:] != when[:-1])[: len(when)])
        earlier = np.searchsorted(self.log.times, when[changes]).repeat(np.diff(changes, append=len(when)))
        columns = [name for group in names.values() for name in group]
        out, first_column = np.empty((len(columns), len(actors)), np.float32), 0
        with self._lock:
            for group in names if len(actors) else ():
                counter = self._counters.pop(group, None)
                if counter is None or (counter.done > earlier[0] and not counter.any_order):
                    counter = GROUPS[group](self.log, self.half_lives)
                own = out[first_column : first_column + len(names[group])]
                counter.answer(Questions(actors, when, earlier, counter.done, own))
                counter.done, first_column = int(earlier[-1]), first_column + len(own)
                self._counters[group] = counter
        if order is not None:
            out[:, order] = out.copy()
        return pd.DataFrame(out.T, columns=columns, copy=False)

"""Counters of order: whom an actor met last, which target follows which, and at what hours actors are awake.

A message is all the events that one source has at one time.
"""

import numpy as np
from scipy import sparse

from tiecast.features.event_counts import Arrays, Counter, Questions, decay, find_entry
from tiecast.features.event_log import numbered_pairs
from tiecast.runtime.kernels import kernel

RECENT = 16
"""How many of an actor's latest partners, and of the latest messages to it, are remembered."""
LATEST_TARGETS = 4
TURN_HALF_LIVES = (2.0, 8.0, 32.0, 128.0)
"""In messages of the source, or in messages to the target."""


@kernel(inline="always")
def _move_to_front(lists: np.ndarray, row: int, member: int) -> int:
    """Returns the place that it came from. A new member pushes the last one out."""
    place = 0
    while place < lists.shape[1] - 1 and lists[row, place] != member and lists[row, place] >= 0:
        place += 1
    for later in range(place, 0, -1):
        lists[row, later] = lists[row, later - 1]
    lists[row, 0] = member
    return place


class RecentPartners(Counter):
    """From each actor's `RECENT` latest partners, in either direction, and the latest messages to it.

    `target_place` is the target's place among the source's partners, from 0, and `source_place` the reverse.
    `recent_common` counts the partners of both, and `recent_common_idle` is the time since both met one.
    `two_steps` and `three_steps` count the walks between the two, each step weighted by 1 / (1 + its place).
    `co_received` counts the messages that went to both, and `co_received_idle` is the time since the last.
    """

    def start(self, n_actors: int, n_pairs: int) -> None:
        # `meetings` holds the last event with each partner, and an inbox holds each message's first event.
        partners, meetings, inboxes = (np.full((n_actors, RECENT), -1, np.int32) for _ in range(3))
        self.state = (partners, meetings, inboxes, np.zeros((n_actors, 2), np.float32))

    @staticmethod
    def columns(n_rates: int) -> list[str]:
        walks = ["recent_common", "recent_common_idle", "two_steps", "three_steps"]
        return ["target_place", "source_place", *walks, "co_received", "co_received_idle"]

    def answer(self, asked: Questions) -> None:
        _count_recent(self.events, self.state, asked)


@kernel
def _spread(partners: np.ndarray, source: int, scratch: np.ndarray, keep: int) -> None:
    """Write into `scratch` each actor's place among the source's partners, from 1, and its walks of two steps.

    With `keep` at 0, the same cells are cleared again.
    """
    for place in range(RECENT):
        middle = partners[source, place]
        if middle < 0:
            break
        scratch[middle, 0] = keep * (place + 1)
        for onward in range(RECENT):
            reached = partners[middle, onward]
            if reached < 0:
                break
            scratch[reached, 1] = keep * (scratch[reached, 1] + np.float32(1) / ((place + 1) * (onward + 1)))


@kernel
def _count_recent(events: Arrays, state: Arrays, asked: Questions) -> None:
    sources, targets, event_times = events
    partners, meetings, inboxes, scratch = state
    actors, times, earlier, done, out = asked
    spread = -1
    for query in range(len(times)):
        source, target, message = actors[query, 0], actors[query, 1], done
        if spread >= 0 and (spread != source or done < earlier[query]):
            _spread(partners, spread, scratch, 0)
            spread = -1
        for event in range(done, earlier[query]):
            if sources[event] != sources[message] or event_times[event] != event_times[message]:
                message = event
            if sources[event] != targets[event]:
                _move_to_front(inboxes, targets[event], message)
                for actor, partner in ((sources[event], targets[event]), (targets[event], sources[event])):
                    for place in range(_move_to_front(partners, actor, partner), 0, -1):
                        meetings[actor, place] = meetings[actor, place - 1]
                    meetings[actor, 0] = event
        done = earlier[query]
        if spread < 0:
            _spread(partners, source, scratch, 1)
            spread = source
        source_place, common, both_met, two_steps, three_steps = RECENT, 0, -1, 0.0, 0.0
        for place in range(RECENT):
            third = partners[target, place]
            if third < 0:
                break
            if third == source:
                source_place = place
                continue
            three_steps += scratch[third, 1] / (place + 1)
            own_place = int(scratch[third, 0])
            if own_place > 0:
                common += 1
                two_steps += 1 / (own_place * (place + 1))
                both_met = max(both_met, min(meetings[source, own_place - 1], meetings[target, place]))
        # Both inboxes are in descending order.
        shared, last_shared, own, other = 0, -1, 0, 0
        while own < RECENT and other < RECENT and min(inboxes[source, own], inboxes[target, other]) >= 0:
            mine, theirs = inboxes[source, own], inboxes[target, other]
            if mine == theirs:
                shared, last_shared = shared + 1, max(last_shared, mine)
            own, other = own + (mine >= theirs), other + (theirs >= mine)
        row = out[:, query]
        row[0] = scratch[target, 0] - 1 if scratch[target, 0] else RECENT
        row[1], row[2] = source_place, common
        row[3] = times[query] - event_times[both_met] if common else np.inf
        row[4], row[5], row[6] = two_steps, three_steps, shared
        row[7] = times[query] - event_times[last_shared] if shared else np.inf
    if spread >= 0:
        _spread(partners, spread, scratch, 0)


class Turns(Counter):
    """The pair's messages on the clock of the source's own messages (`out`), and of those to the target (`in`).

    `turns_since` counts the messages since the pair's last, and `share` is the pair's part of the messages, at
    each of `TURN_HALF_LIVES`. These hold up however the pace of a log changes.
    """

    def start(self, n_actors: int, n_pairs: int) -> None:
        decayed = np.zeros((n_pairs, 2, len(TURN_HALF_LIVES)), np.float32)
        self.state = (np.zeros((n_actors, 2), np.int32), np.zeros((n_pairs, 2), np.int32), decayed)

    @staticmethod
    def columns(n_rates: int) -> list[str]:
        names = ["turns_since_{}", *(f"share_{{}}_{rate}" for rate in range(len(TURN_HALF_LIVES)))]
        return [name.format(way) for way in ("out", "in") for name in names]

    def answer(self, asked: Questions) -> None:
        _count_turns((*self.events, self.log.pair_of), self.state, asked, self.log.numbers(*asked.actors.T))


@kernel
def _count_turns(events: Arrays, state: Arrays, asked: Questions, numbers: np.ndarray) -> None:
    sources, targets, event_times, pair_of = events
    turns, last_turns, decayed = state
    actors, times, earlier, done, out = asked
    for query in range(len(times)):
        for event in range(done, earlier[query]):
            pair, same_time = pair_of[event], event > 0 and event_times[event] == event_times[event - 1]
            if same_time and pair == pair_of[event - 1]:
                continue
            turns[sources[event], 0] += not (same_time and sources[event] == sources[event - 1])
            turns[targets[event], 1] += 1
            for way in range(2):
                turn = turns[targets[event] if way else sources[event], way]
                for rate, half_life in enumerate(TURN_HALF_LIVES):
                    kept = decay(turn - last_turns[pair, way], half_life)
                    decayed[pair, way, rate] = decayed[pair, way, rate] * kept + 1
                last_turns[pair, way] = turn
        done, pair = earlier[query], numbers[query]
        for way in range(2):
            row, turn = out[way * (1 + len(TURN_HALF_LIVES)) :, query], turns[actors[query, way], way]
            since = turn - last_turns[pair, way] if last_turns[pair, way] else np.inf
            row[0] = since
            for rate, half_life in enumerate(TURN_HALF_LIVES):
                row[1 + rate] = 0
                if since < np.inf:
                    whole = (1 - decay(turn, half_life)) / (1 - decay(1, half_life))
                    row[1 + rate] = decayed[pair, way, rate] * decay(since, half_life) / whole


class Successions(Counter):
    """Which target follows which, in the order of each source's events. A repeat within a message is skipped.

    `follows` is how often anyone went from the source's last target to this one, and `follows_share` divides
    that by one more than all who went on from there. `follows_lately` adds those shares over the source's
    `LATEST_TARGETS`, weighted by 1 / (1 + place), and `precedes_lately` does so for steps in the other direction.
    The `own_` columns count the source's own steps alone. `source_repeats` and `target_repeats` are the shares
    of the source's steps, and of the steps from the target, that stayed with the same target.
    """

    def start(self, n_actors: int, n_pairs: int) -> None:
        log = self.log
        before = _previous_events(*self.events, np.full(n_actors, -1, np.int32))
        moves = before >= 0
        before, onward = before[moves], log.targets[moves]
        # `steps` has a row for each target, which counts anyone's steps from it, and then a row for each pair,
        # which counts its source's own.
        step_of = np.zeros((len(log), 2), np.int32)
        parts: list[sparse.csr_array] = []
        for own, (origins, count) in enumerate(((log.targets, n_actors), (log.pair_of, n_pairs))):
            steps, places = numbered_pairs(origins[before], onward, (count, n_actors))
            step_of[moves, own] = places + sum(part.nnz for part in parts)
            parts.append(steps)
        steps, departures = sparse.vstack(parts, format="csr"), np.zeros(n_actors + n_pairs, np.int32)
        latest = np.full((n_actors, LATEST_TARGETS), -1, np.int32)  # Each source's latest pairs, by number.
        # An actor's steps, those of them that stayed with one target, and anyone's steps that stayed with it.
        repeats = np.zeros((n_actors, 3), np.int32)
        self.events = (log.sources, log.pair_of, log.pairs.indices, moves, step_of)
        self.state = (steps.indptr, steps.indices, steps.data, departures, latest, repeats)

    @staticmethod
    def columns(n_rates: int) -> list[str]:
        names = ["follows", "follows_share", "follows_lately"]
        own = [f"own_{name}" for name in names]
        return [*names, *own, "precedes_lately", "source_repeats", "target_repeats"]

    def answer(self, asked: Questions) -> None:
        _count_successions(self.events, self.state, asked)


@kernel
def _previous_events(
    sources: np.ndarray, targets: np.ndarray, times: np.ndarray, last: np.ndarray
) -> np.ndarray:
    """For each event, its source's event before it; -1 for a source's first, and for a repeat within a message."""
    before = np.empty(len(sources), np.int32)
    for event in range(len(sources)):
        previous, last[sources[event]] = last[sources[event]], event
        repeat = previous >= 0 and times[previous] == times[event] and targets[previous] == targets[event]
        before[event] = -1 if repeat else previous
    return before


@kernel
def _count_successions(events: Arrays, state: Arrays, asked: Questions) -> None:
    sources, pair_of, target_of, moves, step_of = events
    starts, onward, steps, departures, latest, repeats = state
    actors, times, earlier, done, out = asked
    n_actors = len(latest)
    for query in range(len(times)):
        for event in range(done, earlier[query]):
            source, pair = sources[event], pair_of[event]
            if moves[event]:
                left = latest[source, 0]
                steps[step_of[event, 0]] += 1
                steps[step_of[event, 1]] += 1
                departures[target_of[left]] += 1
                departures[n_actors + left] += 1
                repeats[source, 0] += 1
                repeats[source, 1] += left == pair
                repeats[target_of[left], 2] += left == pair
            _move_to_front(latest, source, pair)
        done, source, target, row = earlier[query], actors[query, 0], actors[query, 1], out[:, query]
        row[:7] = 0
        for place in range(LATEST_TARGETS):
            pair = latest[source, place]
            if pair < 0:
                break
            # The step from that target to this one: by anyone, by the source, and by anyone in reverse.
            for kind in range(3):
                origin = (np.int64(target_of[pair]), np.int64(n_actors + pair), np.int64(target))[kind]
                step = find_entry(
                    onward, starts[origin], starts[origin + 1], target_of[pair] if kind == 2 else target
                )
                if step >= 0:
                    share = steps[step] / (departures[origin] + 1)
                    row[min(3 * kind + 2, 6)] += share / (place + 1)
                    if place == 0 and kind < 2:
                        row[3 * kind], row[3 * kind + 1] = steps[step], share
        row[7] = repeats[source, 1] / (repeats[source, 0] + 1)
        row[8] = repeats[target, 2] / (departures[target] + 1)


class Calendar(Counter):
    """For times in seconds since 1970: the `hour` and the `weekday` in UTC, from 0 on Monday.

    `source_at_hour` is how much likelier than at a random hour the source is to send within an hour of this
    one, and `source_on_weekday` the same for the day. For the target, events that it receives count too.
    """

    def start(self, n_actors: int, n_pairs: int) -> None:
        # Each actor's events as a source and as either end: by hour, by weekday, and in all.
        self.state = (np.zeros((n_actors, 2, 24 + 7 + 1), np.int32),)

    @staticmethod
    def columns(n_rates: int) -> list[str]:
        habits = [f"{end}_{name}" for end in ("source", "target") for name in ("at_hour", "on_weekday")]
        return ["hour", "weekday", *habits]

    def answer(self, asked: Questions) -> None:
        _count_calendar(self.events, self.state, asked)


@kernel(inline="always")
def _hour_and_weekday(time: float) -> tuple[int, int]:
    hours = int(np.floor(time / 3600))
    return hours % 24, (hours // 24 + 3) % 7


@kernel
def _count_calendar(events: Arrays, state: Arrays, asked: Questions) -> None:
    (sources, targets, event_times), (counts,) = events, state
    actors, times, earlier, done, out = asked
    for query in range(len(times)):
        for event in range(done, earlier[query]):
            hour, weekday = _hour_and_weekday(event_times[event])
            for place in (hour, 24 + weekday, 31):
                counts[sources[event], 0, place] += 1
                counts[sources[event], 1, place] += 1
                counts[targets[event], 1, place] += 1
        done, row = earlier[query], out[:, query]
        hour, weekday = _hour_and_weekday(times[query])
        row[0], row[1] = hour, weekday
        for end in range(2):
            own = counts[actors[query, end], end]
            near = own[(hour + 23) % 24] + own[hour] + own[(hour + 1) % 24]
            row[2 + 2 * end] = (near + 1) / (own[31] / 8 + 1)
            row[3 + 2 * end] = (own[24 + weekday] + 1) / (own[31] / 7 + 1)

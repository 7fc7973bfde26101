"""The event counters against a brute-force reading of their definitions."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from tiecast.features.event_log import EventLog
from tiecast.features.event_sequences import LATEST_TARGETS, RECENT, TURN_HALF_LIVES
from tiecast.features.events import GROUPS, EventCounters

HALF_LIVES = (2.0, 15.0)


def random_events(seed, n_actors=12, n_events=150):
    """With hubs, self-loops and many equal times."""
    rng = np.random.default_rng(seed)
    ends = (n_actors * rng.random((n_events, 2)) ** 3).astype(int)
    return [
        (int(s), int(t), float(time))
        for (s, t), time in zip(ends, rng.integers(0, 60, n_events), strict=True)
    ]


def counters_of(events, n_actors, directed=True):
    return EventCounters(EventLog.from_arrays(*np.reshape(events, (-1, 3)).T, n_actors, directed), HALF_LIVES)


def random_queries(seed, n_actors, count=120):
    rng = np.random.default_rng(seed + 100)
    return rng.integers(-1, n_actors, (count, 2)), rng.integers(0, 63, count).astype(float)


def counted(name, times, now):
    decayed = {
        f"{name}_{k}": sum(0.5 ** ((now - time) / half) for time in times)
        for k, half in enumerate(HALF_LIVES)
    }
    return {name: len(times), **decayed}


def elapsed(times, now):
    distinct = [-np.inf, -np.inf, *sorted(set(times))]
    return {
        "idle": now - distinct[-1],
        "idle_before": now - distinct[-2],
        "age": now - min(times, default=-np.inf),
    }


def expected_counts(events, source, target, now):
    past, row = [event for event in events if event[2] < now], {}
    for way, pair in (("pair", (source, target)), ("reverse", (target, source))):
        times = [event[2] for event in past if event[:2] == pair]
        row |= {
            f"{way}_{name}": value
            for name, value in (counted("events", times, now) | elapsed(times, now)).items()
        }
    for end, actor in (("source", source), ("target", target)):
        for side, (way, verb, partners) in enumerate(
            (("out", "sent", "contacted"), ("in", "received", "contacted_by"))
        ):
            own = [event for event in past if event[side] == actor]
            times = [event[2] for event in own]
            firsts = [
                min(event[2] for event in own if event[:2] == pair) for pair in {event[:2] for event in own}
            ]
            row |= counted(f"{end}_{verb}", times, now) | counted(f"{end}_{partners}", firsts, now)
            row |= {f"{end}_{name}_{way}": value for name, value in elapsed(times, now).items()}
    arcs = {event[:2] for event in past}
    thirds = {actor for arc in arcs for actor in arc} - {source, target}
    row["paths"] = sum((source, z) in arcs and (z, target) in arcs for z in thirds)
    row["cycles"] = sum((target, z) in arcs and (z, source) in arcs for z in thirds)
    row["common_neighbours"] = sum(all({(a, z), (z, a)} & arcs for a in (source, target)) for z in thirds)
    return row


def assert_matches(found, rows):
    expected = pd.DataFrame(rows).astype(np.float32)
    pd.testing.assert_frame_equal(found, expected, check_like=True, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize(("seed", "n_actors", "directed"), [(0, 12, True), (1, 12, False), (2, 80, True)])
def test_counts_match_their_definitions(seed, n_actors, directed):
    events = random_events(seed, n_actors, 300)
    pairs, times = random_queries(seed, n_actors)
    pairs[::3, 0] = pairs[1::5, 1] = 0
    found = counters_of(events, n_actors, directed).of_pairs(pairs, ["pair", "actors", "paths"], times)
    events += [] if directed else [(t, s, time) for s, t, time in events if s != t]
    assert_matches(
        found, [expected_counts(events, *pair, now) for pair, now in zip(pairs.tolist(), times, strict=True)]
    )


def test_paths_from_one_source_to_many_targets():
    events, queries = (
        random_events(9, 30, 120),
        [(source, target) for source in (0, 5) for target in range(30)] * 2,
    )
    pairs = np.repeat(queries, 20, axis=0)
    times = np.repeat([20.0, 50.0], len(pairs) // 2)
    found = counters_of(events, 30).of_pairs(pairs, ["paths"], times)[::20].reset_index(drop=True)
    rows = [expected_counts(events, *pair, now) for pair, now in zip(queries, times[::20], strict=True)]
    assert_matches(found, pd.DataFrame(rows)[list(found)])


def test_answers_do_not_depend_on_earlier_calls_or_on_the_order_of_rows():
    events, (pairs, times) = random_events(3), random_queries(3, 12)
    whole, counters = counters_of(events, 12).of_pairs(pairs, GROUPS, times), counters_of(events[::-1], 12)
    for rows in (times < 20, times >= 40, (times >= 20) & (times < 40), times < 0):
        assert counters.of_pairs(pairs[rows], GROUPS, times[rows]).equals(whole[rows].reset_index(drop=True))


def test_events_at_or_after_a_query_change_nothing():
    events, (pairs, _) = random_events(4), random_queries(4, 12)
    past = [event for event in events if event[2] < 30]
    other = past + [event for event in random_events(5) if event[2] >= 30]
    first, *others = (counters_of(log, 12).of_pairs(pairs, GROUPS, 30.0) for log in (events, past, other))
    assert all(first.equals(table) for table in others)
    assert not first.equals(counters_of(other, 12).of_pairs(pairs, GROUPS, 30.5))


def test_without_a_time_every_event_counts():
    events = random_events(6)
    sent = counters_of(events, 12).of_actors()["sent"]
    assert sent.tolist() == np.bincount([source for source, _, _ in events], minlength=12).tolist()


def test_an_empty_log_has_no_history():
    found = counters_of([], 3).of_pairs([[0, 1]], GROUPS)
    assert found.loc[0, ["pair_events", "paths", "source_idle_out"]].tolist() == [0, 0, np.inf]


def latest_first(values, most):
    return list(dict.fromkeys(reversed(values)))[:most]


def expected_recent(past, source, target, now):
    meetings = [(s, t, time) for a, b, time in past if a != b for s, t in ((a, b), (b, a))]
    met = {(s, t): time for s, t, time in meetings}

    def weights(actor):
        partners = latest_first([t for s, t, _ in meetings if s == actor], RECENT)
        return {partner: 1 / (1 + place) for place, partner in enumerate(partners)}

    def inbox(actor):
        return set(latest_first([(time, s) for s, t, time in past if t == actor != s], RECENT))

    own, other = weights(source), weights(target)
    common, shared = own.keys() & other.keys(), inbox(source) & inbox(target)
    return {
        "target_place": list(own).index(target) if target in own else RECENT,
        "source_place": list(other).index(source) if source in other else RECENT,
        "recent_common": len(common),
        "recent_common_idle": now
        - max((min(met[source, z], met[target, z]) for z in common), default=-np.inf),
        "two_steps": sum(own[z] * other[z] for z in common),
        "three_steps": sum(
            own[y] * w * other.get(z, 0) for y in own for z, w in weights(y).items() if z != source
        ),
        "co_received": len(shared),
        "co_received_idle": now - max(shared, default=(-np.inf,))[0],
    }


def expected_turns(past, source, target):
    row, distinct = {}, sorted({(time, s, t) for s, t, time in past}, reverse=True)
    sent = sorted({time for time, s, _ in distinct if s == source}, reverse=True)
    hits_by_way = {
        "out": [(time, source, target) in distinct for time in sent],
        "in": [s == source for _, s, t in distinct if t == target],
    }
    for way, hits in hits_by_way.items():
        row[f"turns_since_{way}"] = hits.index(True) if any(hits) else np.inf
        for rate, half in enumerate(TURN_HALF_LIVES):
            row[f"share_{way}_{rate}"] = (
                np.average(hits, weights=0.5 ** (np.arange(len(hits)) / half)) if hits else 0
            )
    return row


def expected_successions(past, source, target):
    visits = {
        actor: [t for s, t, _ in dict.fromkeys(past) if s == actor]
        for actor in {source, *(e[0] for e in past)}
    }
    own, anyone = (
        list(pairwise(visits[source])),
        [step for path in visits.values() for step in pairwise(path)],
    )
    latest, row = latest_first(visits[source], LATEST_TARGETS), {}

    def share(steps, origin, end):
        return steps.count((origin, end)) / (1 + sum(first == origin for first, _ in steps))

    for prefix, steps in (("", anyone), ("own_", own)):
        row[f"{prefix}follows"] = sum(steps.count((last, target)) for last in latest[:1])
        row[f"{prefix}follows_share"] = sum(share(steps, last, target) for last in latest[:1])
        row[f"{prefix}follows_lately"] = sum(
            share(steps, last, target) / (1 + k) for k, last in enumerate(latest)
        )
    return row | {
        "precedes_lately": sum(share(anyone, target, last) / (1 + k) for k, last in enumerate(latest)),
        "source_repeats": sum(first == second for first, second in own) / (1 + len(own)),
        "target_repeats": share(anyone, target, target),
    }


@pytest.mark.parametrize(("seed", "n_actors"), [(7, 8), (8, 40)])
def test_sequences_match_their_definitions(seed, n_actors):
    events = sorted(random_events(seed, n_actors, 400), key=lambda event: (event[2], *event[:2]))
    pairs, times = random_queries(seed, n_actors)
    pairs[::3, 0] = pairs[1::5, 1] = 0
    rows = []
    for pair, now in zip(pairs.tolist(), times, strict=True):
        past = [event for event in events if event[2] < now]
        rows.append(
            expected_recent(past, *pair, now)
            | expected_turns(past, *pair)
            | expected_successions(past, *pair)
        )
    assert_matches(
        counters_of(events, n_actors).of_pairs(pairs, ["recent", "turns", "successions"], times), rows
    )


def test_the_calendar_knows_an_actors_hours():
    tuesdays = [pd.Timestamp("2024-01-02 09:30").timestamp() + week * 7 * 86400 for week in range(57)]
    counters = counters_of([(0, 1, time) for time in tuesdays[:-1]], 2)
    found = counters.of_pairs(
        [[0, 1], [1, 0], [0, 1]], ["calendar"], np.add(tuesdays[-1], [0, 0, 86400 + 7200])
    )
    expected = [
        [9, 1, 57 / 8, 57 / 9, 57 / 8, 57 / 9],
        [9, 1, 1, 1, 57 / 8, 57 / 9],
        [11, 2, 1 / 8, 1 / 9, 1 / 8, 1 / 9],
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-6)

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import tiecast
from tiecast.errors import InputError
from tiecast.network.build import build_network
from tiecast.papers.interactions.benchmark import HISTORICAL, MRR, RANDOM, EventTest, batched_precision
from tiecast.report.figures.interactions import FIGURES
from tiecast.studies.interactions.models import LastContact
from tiecast.studies.interactions.periods import in_periods


@pytest.mark.parametrize("form", [{}, {"directed": False}, {"two_mode": True}])
def test_events_at_or_after_a_query_change_nothing(events, form):
    rng, ids = np.random.default_rng(0), [*map(str, range(40)), "00 late"]
    events = events.head(900).assign(kind=rng.choice(["call", "mail"], 900), weight=rng.integers(1, 4, 900))
    now = events["time"][600]
    ties = events.sample(200, random_state=0)[["source", "target", "time"]]
    ties = pd.concat(
        [ties, pd.DataFrame({"source": ["00 late", "1"], "target": ["2", "00 late"], "time": 0.0})]
    )
    ties = ties.assign(relation="team", until=ties["time"] + 5e5)

    def network_of(events, ties):
        present = sorted({*events["source"], *events["target"]})
        nodes = pd.DataFrame({"node": present, "age": [len(name) + int(name[0]) for name in present]})
        return build_network(events, relations=ties, nodes=nodes, **form)

    model = tiecast.fit(network_of(events, ties), "interactions", training_events=400, training_periods=2)
    past, later = events[events["time"] < now], events[events["time"] >= now]
    changed = later.assign(
        source=rng.choice(ids, len(later)), target=rng.choice(ids, len(later)), time=now, kind="x"
    )
    known_ties = ties[ties["time"] < now].assign(
        until=ties["until"].where(ties["until"] < now)[ties["time"] < now].array
    )
    queries = pd.DataFrame(
        [(source, target, now) for source in ids for target in ids[::4]], columns=["source", "target", "time"]
    )
    networks = [
        network_of(events, ties),
        network_of(past, known_ties),
        network_of(pd.concat([past, changed]), ties),
    ]
    first, *others = (model.features(each, queries) for each in networks)
    assert all(first.equals(table) for table in others)
    assert {"kind", "relation"} <= {name.partition(":")[0] for name in first}
    first, *others = (model.score(each, queries) for each in networks)
    assert np.isfinite(first["score"]).all() and all(first.equals(table) for table in others)
    assert not first["score"].equals(model.score(networks[2], queries.assign(time=now + 1))["score"])


def test_a_reply_is_expected_soon_after_a_message(result, events):
    now = events["time"].max() + 1000
    asked = pd.DataFrame(
        {"source": "1", "target": ["2", "2", "stranger"], "time": [now, now + 600, now + 600]}
    )
    later = build_network(
        pd.concat([events, pd.DataFrame({"source": ["2"], "target": ["1"], "time": [now]})])
    )
    before, after, stranger = result.model.score(later, asked)["score"]
    assert after > max(before, stranger) + 2


def test_an_unknown_actor_ranks_below_known_strangers(events):
    """Newcomers keep joining, and each has a single event."""
    joining = events.iloc[::25].assign(source=lambda rows: "new" + rows.index.astype("str"))
    network = build_network(pd.concat([events, joining]))
    model = tiecast.fit(network, "interactions", training_events=2000, training_periods=1)
    pairs = pd.DataFrame([(a, b) for a in map(str, range(40)) for b in map(str, range(40)) if a != b])
    pairs = (
        pairs.set_axis(["source", "target"], axis=1)
        .merge(events, how="left_anti")
        .assign(time=network.now + 1)
    )
    known = model.score(network, pairs)["score"].median()
    for end in ("source", "target"):
        assert model.score(network, pairs.assign(**{end: "nobody"}))["score"].median() < known


def test_times_may_be_dates_and_explanations_add_up(result, network, events, tmp_path):
    queries = events.iloc[[2000, 100, 1500]]
    scores = result.model.score(network, queries)["score"]
    result.model.save(tmp_path)
    dated = queries.assign(time=pd.to_datetime(queries["time"], unit="s").astype("str"))
    assert tiecast.load_model(tmp_path).score(network, dated)["score"].equals(scores)
    reasons = result.model.explain(network, queries)
    np.testing.assert_allclose(reasons.groupby("time", sort=False)["contribution"].sum(), scores, atol=1e-6)
    common = reasons[reasons["reason"] == "common partners"].iloc[2]
    assert common["detail"].startswith(f"{len(common['neighbours'].split('; '))} common partner")
    with pytest.raises(InputError, match="no time"):
        result.model.score(network, queries.assign(time=[np.nan, 1.7e9, 1.7e9]))


def test_the_benchmark_finds_a_planted_signal(result):
    table = result.tables["benchmark"]
    scores = table.pivot(index="measure", columns="method", values="value")
    assert set(scores.index) == {RANDOM, HISTORICAL, MRR} and not table["published"].any()
    assert (scores["Selected"] > scores["EdgeBank"] + 0.1).all()
    for chart in FIGURES:
        assert chart.draw(result.tables[chart.table].assign(dataset="planted")).axes


def test_the_protocol_against_its_definitions(events):
    events = events.assign(time=events["time"] // 20_000)
    network = in_periods(build_network(events))
    test, rows = (
        EventTest(network, 0),
        list(network.events[["source", "target", "time"]].itertuples(index=False)),
    )
    expected = []
    for (source, target), now in zip(test.events.pairs[:40].tolist(), test.times, strict=False):
        last = {t: time for s, t, time in rows if s == source and time < now}
        rivals = [last.get(t, -1) for t in range(40) if (source, t, now) not in rows]
        own = last.get(target, -1)
        expected.append(1 / (1 + sum(rival > own for rival in rivals) + rivals.count(own) / 2))
    np.testing.assert_allclose(
        test.reciprocal_ranks(lambda asked: LastContact().score(network, asked), np.arange(40)), expected
    )
    start, end = test.times[[0, 199]]
    quiet = {row[:2] for row in rows if row.time <= start} - {
        row[:2] for row in rows if start <= row.time <= end
    }
    drawn = set(map(tuple, test.negatives[HISTORICAL].pairs[:200].tolist()))
    assert len(drawn) == 200 and drawn <= quiet
    positive, negative = np.random.default_rng(0).integers(5, size=(2, 400))
    batches = [
        average_precision_score([1] * 200 + [0] * 200, [*positive[k : k + 200], *negative[k : k + 200]])
        for k in (0, 200)
    ]
    assert batched_precision(positive, negative) == pytest.approx(np.mean(batches))

import networkx as nx
import numpy as np
import pytest

from tiecast.graph.triad_shapes import SHAPES
from tiecast.papers.closure.attributes import recent_closures
from tiecast.studies.closure import rounds
from tiecast.studies.closure.model import TriadSampler
from tiecast.studies.closure.rounds import rounds_of


@pytest.mark.parametrize("directed", [True, False])
def test_outcomes_and_shapes_equal_the_next_snapshot(timed_network, directed):
    rows = np.random.default_rng(0).integers([25, 25, 3], size=(200, 3)).tolist()
    for past in rounds_of(timed_network(rows, directed=directed)):
        later = nx.DiGraph((str(u), str(v)) for u, v, time in rows if time <= past.end and u != v)
        later = later if directed else later.to_undirected().to_directed()
        cases = past.cases(10_000, seed=0)
        names = past.snapshot.ids.to_numpy()[cases.triads.actors]
        assert cases.closed.tolist() == [later.has_edge(a, c) or later.has_edge(c, a) for a, _, c in names]
        assert [SHAPES[shape] for shape in past.shapes_after(cases.triads)] == [
            nx.triad_type(later.subgraph(triad)) for triad in names
        ]
        assert (len(names), cases.closed.sum()) == (past.open_triads.count, past.n_closed)
        assert (cases.weights == 1).all()


def test_weights_restore_the_totals_when_both_outcomes_are_thinned(grown, monkeypatch):
    monkeypatch.setattr(rounds, "MOST_TIES_SCANNED", 500)
    past = next(rounds_of(grown))
    cases = past.cases(500, seed=0)
    assert cases.closed.sum() < past.n_closed
    assert cases.weights[cases.closed].sum() == pytest.approx(past.n_closed)
    assert cases.weights.sum() == pytest.approx(past.open_triads.count)


def test_hostile_ties_make_no_triad(grown):
    latest = next(rounds_of(grown)).snapshot
    assert (
        len(latest.links) == len(grown.before(grown.cuts[-2]).positive_only().links) < 0.85 * len(grown.links)
    )


def test_history_counts_the_triads_that_the_newest_ties_closed(timed_network):
    network = timed_network([("b", "a", 1), ("b", "c", 1), ("b", "d", 1), ("a", "c", 2), ("d", "a", 2)])
    counts = network.skeleton.copy()
    counts.data = recent_closures(network)
    assert counts.toarray().tolist() == [[0, 0, 0, 0], [2, 0, 1, 1], [0, 0, 0, 0], [0, 0, 0, 0]]


def test_pairs_are_drawn_at_the_stated_chances(grown):
    snapshot = next(rounds_of(grown)).snapshot
    prospects = TriadSampler(snapshot, tilt=1.0)
    pairs = prospects.every.sample(10**6, seed=0).closing_pairs
    index = [value for *_, value in nx.adamic_adar_index(nx.Graph(snapshot.skeleton), pairs.tolist())]
    chances = prospects.chances(pairs, np.array(index), intensity := 3000 / prospects.total)
    drawn = np.zeros(snapshot.skeleton.shape)
    for seed in range(200):
        drawn[*prospects.draw(intensity, seed).closing_pairs.T] += 1 / 200
    errors = (drawn[*pairs.T] - chances) / np.sqrt(chances * (1 - chances) / 200 + 1e-9)
    assert errors.mean() == pytest.approx(0, abs=0.05)
    assert errors.std() == pytest.approx(1, abs=0.1)

from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tiecast.config.ties import TiesSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.graph.roles import hole_spanners, opinion_leaders
from tiecast.network.build import build_network
from tiecast.studies.ties import factors, observations
from tiecast.studies.ties.attributes import leader_patterns
from tiecast.studies.ties.label_features import triad_counts
from tiecast.studies.ties.scoring import decide
from tiecast.studies.ties.splits import draw_hidden
from tiecast.studies.ties.store import TieStore


def ties_of(events, **facts):
    return TieStore(TiesSettings(), DimensionStore()).of(build_network(pd.DataFrame(events), **facts))


def random_ties(seed, known=0.7, mutual=True):
    rng = np.random.default_rng(seed)
    pairs = rng.integers(14, size=(90, 2))
    if not mutual:
        pairs = np.array([rng.permutation(pair) for pair in np.unique(np.sort(pairs), axis=0)])
    labels = pd.Series(rng.choice(["+", "-"], len(pairs))).where(rng.random(len(pairs)) < known)
    return ties_of({"source": pairs[:, 0], "target": pairs[:, 1], "label": labels}, positive="+", signed=True)


def arcs_of(ties):
    return dict(zip(zip(ties.layout.source, ties.layout.target, strict=True), ties.labels, strict=True))


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_triad_counts_match_enumeration(seed):
    ties = random_ties(seed)
    arcs, rows = arcs_of(ties), np.flatnonzero(ties.labels < 0)
    expected = np.zeros((len(rows), 2, 2, 3, 3))
    for place, (u, v) in enumerate(np.array(list(arcs))[rows]):
        for w, i, j in np.ndindex(14, 2, 2):
            near, far = [(u, w), (w, u)][i], [(v, w), (w, v)][j]
            if near in arcs and far in arcs:
                expected[place, i, j, arcs[near], arcs[far]] += 1
    found = np.expm1(triad_counts(ties.layout, ties.labels, 2, rows)[:, :36])
    np.testing.assert_allclose(found, expected.reshape(len(rows), -1), atol=1e-4)


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_each_triangle_has_one_factor_in_reading_order(seed):
    layout = random_ties(seed).layout
    scopes, shapes = factors.triads(layout)
    source, target = layout.source[scopes], layout.target[scopes]
    x, y, z, cyclic = source[:, 0], target[:, 0], target[:, 1], shapes == factors.CYCLIC
    assert (source[:, 1] == y).all()
    assert (source[:, 2] == np.where(cyclic, z, x)).all()
    assert (target[:, 2] == np.where(cyclic, x, z)).all()
    assert (
        len(scopes)
        == sum(nx.triangles(nx.Graph(zip(layout.source, layout.target, strict=True))).values()) // 3
    )


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_theories_match_enumeration(seed):
    ties = random_ties(seed, known=1, mutual=False)
    arcs, balanced, ordered = arcs_of(ties), [], []
    for trio in (clique for clique in nx.enumerate_all_cliques(nx.Graph(list(arcs))) if len(clique) == 3):
        sides = [arc for arc in permutations(trio, 2) if arc in arcs]
        balanced.append(sum(arcs[side] for side in sides) % 2)
        ordered.append(nx.is_directed_acyclic_graph(nx.DiGraph([s if arcs[s] else s[::-1] for s in sides])))
    leaders = opinion_leaders(ties.layout.network)
    higher = [leaders[v if label else u] for (u, v), label in arcs.items() if leaders[u] != leaders[v]]
    tables = [observe(ties, 0) for observe in observations.OBSERVATIONS.values()]
    values = pd.concat(tables).set_index("statistic")["value"]
    assert values["balanced by type"] == pytest.approx(np.mean(balanced))
    assert values["fit an order"] == pytest.approx(np.mean(ordered))
    assert values["leader is higher"] == pytest.approx(np.mean(higher))


def test_ties_used_in_quick_succession_are_joined():
    calls = {
        "source": list("aaab"),
        "target": list("bcdc"),
        "time": [0, 60, 9000, 9010],
        "label": list("xyxy"),
    }
    assert factors.successions(ties_of(calls).layout, 600).tolist() == [[0, 1]]


def test_strict_repeats_hide_whole_pairs_and_test_each_tie_about_once():
    ties = random_ties(0, known=1)
    hidden = [draw_hidden(ties, "pair", 0.8, repeat, 0) for repeat in range(5)]
    for part in hidden:
        assert set(ties.layout.mirror[part]) - {-1} <= set(part)
    assert (np.bincount(np.concatenate(hidden), minlength=len(ties.labels)) == 1).mean() > 0.8


def test_types_are_decided_at_their_known_shares():
    scores = np.array([0.1, 0.4, 0.2, 0.3, 0.0])
    assert decide(np.column_stack([-scores, scores]), np.array([0.6, 0.4])).tolist() == [0, 1, 0, 1, 0]
    assert decide(np.zeros((5, 2)), np.array([0.2, 0.8])).tolist() == [1] * 5


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_a_hole_factor_joins_two_strangers_ties_with_one_spanner(seed):
    pairs = np.random.default_rng(seed).integers(150, size=(500, 2))
    layout = ties_of(
        {"source": pairs[:, 0], "target": pairs[:, 1], "label": np.resize(["+", "-"], 500)}
    ).layout
    graph = nx.Graph(zip(layout.source, layout.target, strict=True))
    spanners = set(np.flatnonzero(hole_spanners(layout.network)))
    joined = factors.hole_pairs(layout, "his")
    assert len(joined)
    for ties in joined:
        one, other = ({layout.source[tie], layout.target[tie]} for tie in ties)
        assert one & other and one & other <= spanners
        assert not graph.has_edge(*(one ^ other))


def test_leader_flags_follow_the_direction_of_the_tie():
    ends = [(f"fan {i}", "star") for i in range(20)] + [("star", "fan 0"), ("fan 1", "fan 2")]
    layout = ties_of(pd.DataFrame(ends, columns=["source", "target"]).assign(label=["+", "-"] * 11)).layout
    named = layout.ids(np.arange(len(layout)))
    expected = np.column_stack(
        [named["target"] == "star", named["source"] == "star", np.zeros(len(named), bool)]
    )
    np.testing.assert_array_equal(leader_patterns(layout), expected)

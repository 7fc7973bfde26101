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
from tiecast.papers.ties import theories
from tiecast.studies.ties import factors
from tiecast.studies.ties.attributes import leader_patterns
from tiecast.studies.ties.label_features import recent_labels, triad_counts
from tiecast.studies.ties.splits import decide, draw_hidden
from tiecast.studies.ties.study import STUDY


def ties_of(events, seed=0, **facts):
    return STUDY(TiesSettings(), DimensionStore(seed=seed)).ties(build_network(pd.DataFrame(events), **facts))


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
    found = np.expm1([values for _, values in triad_counts(ties.layout, ties.labels, "-+", rows)][:36]).T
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
    tables = [observe(ties, 0) for observe in theories.OBSERVATIONS.values()]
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
    named = pd.DataFrame({end: layout.network.ids[rows] for end, rows in layout.ends.items()})
    expected = np.column_stack(
        [named["target"] == "star", named["source"] == "star", np.zeros(len(named), bool)]
    )
    np.testing.assert_array_equal(np.column_stack(list(dict(leader_patterns(layout)).values())), expected)


def test_recent_labels_are_the_nearest_known_ones_of_the_same_actor():
    labels = ["+", "-", None, None, "+", "-"]
    ties = ties_of(
        {"source": list("aaaaab"), "target": list("cdefgc"), "time": range(6), "label": labels}, positive="+"
    )
    found = {
        name.partition(": ")[2]: list(values)
        for name, values in recent_labels(ties.layout, ties.labels, 1, ties.unknown)
    }
    assert found["source's tie before"] == [-1, -1]
    assert found["source's tie after"] == [1, 1]
    assert found["target's tie before"] == [0, 0]


def test_folds_follow_the_seed_and_hardly_move_when_actors_and_ties_are_added():
    pairs = np.unique(np.random.default_rng(0).integers(10, 70, size=(600, 2)), axis=0)
    events = pd.DataFrame(pairs, columns=["source", "target"]).assign(label=np.resize(["+", "-"], len(pairs)))
    later = pd.concat([events, pd.DataFrame({"source": [0, 1], "target": [11, 12], "label": "+"})])

    def folds(table, seed):
        ties = ties_of(table, seed)
        ids = ties.layout.network.ids.to_numpy()[ties.layout.pairs()]
        return {(*ids[tie], number) for number, fold in enumerate(ties.folds) for tie in fold}

    first = folds(events, 0)
    assert len(first & folds(later, 0)) > 0.95 * len(first)
    assert len(first & folds(events, 1)) < 0.2 * len(first)


def test_with_many_types_a_pair_of_ties_has_a_weight_for_sharing_each():
    joined = factors.interaction_factors("mirror", np.array([[0, 1]]), np.full(30, 1 / 30))
    tables = joined.basis.toarray().T.reshape(-1, 30, 30)
    assert [divmod(table.argmax(), 30) for table in tables] == [(label, label) for label in range(1, 30)]


def test_a_training_tie_never_sees_its_own_label_or_its_mirrors():
    ties = random_ties(0, known=1)

    def visible(labels, rows):
        return {
            "own": labels[rows],
            "mirror": ties.layout.of_mirror(labels, -1)[rows],
            "any": np.full(len(rows), labels.max()),
        }

    seen = ties.training(visible, 50)
    assert {name: values.tolist() for name, values in seen.items()} == {
        "own": [-1] * 50,
        "mirror": [-1] * 50,
        "any": [1] * 50,
    }

from collections import Counter
from itertools import combinations
from math import comb

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiecast.graph.open_triads import OpenTriads
from tiecast.graph.triad_shapes import SHAPES
from tiecast.network.build import build_network
from tiecast.network.network import Network
from tiecast.runtime.randomness import draw_distinct

events = st.lists(st.tuples(*[st.sampled_from("abcdefgh")] * 2, st.integers(1, 4)), min_size=1, max_size=30)


def network_of(rows, directed=True):
    return build_network(pd.DataFrame(rows, columns=["source", "target", "time"]), directed=directed)


def star(leaves):
    links = pd.DataFrame({"source": 0, "target": np.arange(1, leaves + 1), "time": 1.0})
    return Network(pd.DataFrame({"node": np.arange(leaves + 1).astype(str)}), links)


@given(events, st.booleans())
def test_all_triads_with_shapes_and_times_equal_enumeration(rows, directed):
    network = network_of(rows, directed)
    graph = nx.from_scipy_sparse_array(network.adjacency, create_using=nx.DiGraph)
    ties = graph.to_undirected()
    expected = [(b, a, c) for b in ties for a, c in combinations(sorted(ties[b]), 2) if c not in ties[a]]
    every = OpenTriads(network)
    assert every.count == len(expected)
    pairs = np.array(list(combinations(graph, 2)), np.int32).reshape(-1, 2)
    for triads in (every.sample(1000, seed=0), every.between(pairs)):
        assert sorted((b, min(a, c), max(a, c)) for a, b, c in triads.actors.tolist()) == sorted(expected)
        assert np.array_equal(triads.closing_pairs[triads.pair_numbers], np.sort(triads.actors[:, ::2]))
        for actors, shape, seniority in zip(
            triads.actors, every.shapes(triads), every.seniority[triads.legs], strict=True
        ):
            assert SHAPES[shape] == nx.triad_type(graph.subgraph(actors))
            a, b, c = network.ids[actors]
            first = [min(time for *ends, time in rows if set(ends) == {b, end}) for end in (a, c)]
            assert first == sorted(first)
            assert seniority.tolist() == [1 + (network.links["first"] > time).sum() for time in first]


def test_a_sample_is_uniform():
    every = OpenTriads(network_of([(str(u), str(v), 1) for u, v in nx.florentine_families_graph().edges]))
    drawn = Counter(tuple(row) for seed in range(1000) for row in every.sample(5, seed).actors.tolist())
    assert len(drawn) == every.count
    assert list(drawn.values()) == pytest.approx([drawn.total() / every.count] * every.count, rel=0.3)


def test_a_hub_with_billions_of_triads_is_counted_and_sampled():
    every = OpenTriads(star(200_000))
    a, b, c = every.sample(20_000, seed=0).actors.T
    assert every.count == comb(200_000, 2) > 2**34
    assert len(set(zip(a, c, strict=True))) == 20_000 and (a != c).all() and not b.any()
    assert np.minimum(a, c).mean() == pytest.approx(200_000 / 3, rel=0.02)
    assert (a < c).mean() == pytest.approx(0.5, abs=0.02), "row order must not settle equal times"


@given(st.integers(0, 2000), st.floats(0, 1))
def test_distinct_draws(total, share):
    drawn = draw_distinct(total, count := int(total * share**3), seed=0)
    assert len(drawn) == count and (np.diff(drawn, prepend=-1, append=total) > 0).all()

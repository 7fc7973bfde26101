import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tiecast.features.embeddings import SCALES, alignments
from tiecast.network.build import build_network


def test_alignments_equal_those_of_a_dense_decomposition():
    rng = np.random.default_rng(0)
    network = build_network(pd.DataFrame(rng.integers(400, size=(6000, 2)), columns=["source", "target"]))
    ties = np.zeros((400, 400))
    ties[network.links["source"], network.links["target"]] = 1 + np.log(network.links["count"])
    ties += ties.T
    sizes = np.sqrt(ties.sum(axis=1) + ties.sum(axis=1).mean())
    values, vectors = (part[..., ::-1][..., :42] for part in np.linalg.eigh(ties / np.outer(sizes, sizes)))
    u, v = rng.integers(400, size=(2, 500))
    found = alignments(network, np.column_stack([u, v]))
    for scale, count in SCALES.items():
        places = (vectors * values)[:, 1:count]
        places /= np.linalg.norm(places, axis=1, keepdims=True)
        assert found[f"{scale}_alignment"] == pytest.approx((places @ places.T)[u, v], abs=5e-3)
    expected = (vectors * values) @ vectors.T * np.outer(sizes, sizes)
    assert found["expected_tie"] == pytest.approx(expected[u, v], abs=5e-3)


def test_strangers_of_one_community_align_and_an_actor_without_ties_does_not():
    graph = nx.planted_partition_graph(8, 100, 0.1, 0.002, seed=0)
    names = [f"{actor:03d}" for actor in range(801)]
    events = pd.DataFrame([(names[u], names[v]) for u, v in graph.edges], columns=["source", "target"])
    network = build_network(events, nodes=pd.DataFrame({"node": names}), directed=False)
    pairs = np.array([(u, v) for u, v in nx.non_edges(graph) if (u + v) % 50 == 0])
    coarse = alignments(network, pairs)["coarse_alignment"]
    together = pairs[:, 0] // 100 == pairs[:, 1] // 100
    assert coarse[together].mean() > 0.8 > 0.1 > coarse[~together].mean()
    assert not np.any(list(alignments(network, np.array([[800, 0]])).values()))

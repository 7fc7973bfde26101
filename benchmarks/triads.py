"""The triad kernels beside igraph's."""

from collections.abc import Iterator
from typing import cast

import igraph
import numpy as np
from harness import Result, main, timed

from tiecast.datasets.catalogue import load
from tiecast.graph.triad_census import triad_census
from tiecast.graph.triangles import corners, list_triangles, skeleton_edges
from tiecast.network.network import Network


def network_of(name: str) -> Network:
    return cast(Network, load(name))


def census() -> Result:
    network = network_of("slashdot")
    graph = igraph.Graph(network.n_actors, network.links[["source", "target"]].to_numpy(), directed=True)
    _, first = timed(lambda: triad_census(network.adjacency), 1)
    ours, seconds = timed(lambda: triad_census(network.adjacency), 5)
    theirs, peer = timed(graph.triad_census, 1)
    equal = all(theirs[shape] == count for shape, count in ours.items())
    measured = f"{peer / seconds:.0f}× ({seconds:.3f} s against {peer:.2f} s; with compiling {first:.1f} s)"
    return Result(
        "Triad census of Slashdot", "30× igraph, equal counts", measured, equal and peer >= 30 * seconds
    )


def listing() -> Result:
    skeleton = network_of("epinions-signed").skeleton
    graph = igraph.Graph(skeleton.shape[0], skeleton_edges(skeleton))
    _, first = timed(lambda: list_triangles(skeleton), 1)
    ours, seconds = timed(lambda: list_triangles(skeleton), 5)
    theirs, peer = timed(graph.list_triangles, 5)
    keys = [
        np.sort(np.ravel_multi_index(np.sort(t).T, [skeleton.shape[0]] * 3))
        for t in (corners(skeleton, ours.edges), theirs)
    ]
    measured = f"{peer / seconds:.1f}× ({seconds:.3f} s against {peer:.2f} s; with compiling {first:.1f} s)"
    met = np.array_equal(keys[0], keys[1]) and peer >= 10 * seconds
    return Result(
        f"Listing Epinions' {ours.total:,} triangles, as triples of edges (igraph: of actors)",
        "10× igraph, the same ones",
        measured,
        met,
    )


def run() -> Iterator[Result]:
    yield census()
    yield listing()


if __name__ == "__main__":
    main(run)

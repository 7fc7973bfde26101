"""Every sum over a pair's common neighbours. Finding those is the costly part, so all sums share one pass."""

import numpy as np

from tiecast.features.activity import age_levels, decay, tie_age_codes
from tiecast.graph.pair_features import ANY, BY_DEGREE, DIRECTIONS, ONE, SUMS, inverse, structure_of
from tiecast.graph.pair_sums import CodedValues, Term, shared_sums
from tiecast.graph.triad_census import dyad_states
from tiecast.graph.triangles import triangles_by_actor, triangles_by_entry
from tiecast.network.derived import Arrays, bulky, shared
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks

# Rows of the two tables from `_legs`, after those of `DIRECTIONS` and of `PairStructure.weights`.
EMBEDDED, RECENT, LASTING = range(3, 6)
BY_SQUARED_DEGREE = 4
EMBEDDED_SUMS = {
    "embedded_common_neighbors": Term(EMBEDDED, EMBEDDED, ONE),
    "embedded_resource_allocation": Term(EMBEDDED, EMBEDDED, BY_DEGREE),
    "squared_resource_allocation": Term(ANY, ANY, BY_SQUARED_DEGREE),
}
"""These weigh each common neighbour by how much its ties to the two actors lie in triangles, or by its degree."""
DECAYED_SUMS = {
    "recent_common_neighbors": Term(RECENT, RECENT, ONE),
    "recent_resource_allocation": Term(RECENT, RECENT, BY_DEGREE),
    "lasting_resource_allocation": Term(LASTING, LASTING, BY_DEGREE),
    "source_recent_resource_allocation": Term(RECENT, ANY, BY_DEGREE),
    "target_recent_resource_allocation": Term(ANY, RECENT, BY_DEGREE),
}
"""In these, old ties count for less."""
LEVELS = 1 << 16
BLOCK = 1_000_000


@bulky
@shared
def embeddedness(network: Network) -> Arrays:
    """Each actor's `triangles`, and for each entry of the skeleton the `share` of its possible ones, as a code."""
    skeleton = network.skeleton
    degree, counts = np.diff(skeleton.indptr), triangles_by_entry(skeleton)
    own_degree, shares = degree.repeat(degree), np.empty(len(counts), np.uint16)
    for block in blocks(len(counts), BLOCK):
        room = np.minimum(own_degree[block], degree[skeleton.indices[block]])
        shares[block] = np.round(counts[block] / room * (LEVELS - 1))
    return {"triangles": triangles_by_actor(skeleton, counts), "share": shares}


@bulky
def _legs(network: Network) -> tuple[CodedValues, np.ndarray]:
    """What each tie to a common neighbour is like, and the weights of the neighbours."""
    columns = [embeddedness(network)["share"], dyad_states(network.adjacency).data]
    levels, fields = [*DIRECTIONS, np.linspace(0, 1, LEVELS)], [1, 1, 1, 0]
    if network.timed:
        columns.append(tie_age_codes(network))
        levels += [decay(age_levels(network), span) for span in ("recent", "lasting")]
        fields += [2, 2]
    table = np.array([np.resize(row, LEVELS) for row in levels], np.float32)
    graph = structure_of(network)
    weights = np.vstack([graph.weights, inverse(graph.degree) ** 2])
    return CodedValues(np.column_stack(columns), table, np.array(fields, np.uint32)), weights


def common_neighbour_sums(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """`SUMS`, `EMBEDDED_SUMS` and `DECAYED_SUMS`, as far as the network has directions and times."""
    if network.two_mode:
        return {}
    terms = {name: term for name, term in SUMS.items() if network.directed or term.first == ANY}
    terms |= EMBEDDED_SUMS | (DECAYED_SUMS if network.timed else {})
    sums = shared_sums(network.skeleton, pairs, *_legs(network), list(terms.values()))
    return dict(zip(terms, np.ascontiguousarray(sums.T), strict=True))

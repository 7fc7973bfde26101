"""Structural features of pairs of actors."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from tiecast.errors import InputError
from tiecast.graph.distances import pair_distances, three_step_walks
from tiecast.graph.entries import as_rows, column_counts, entry_places
from tiecast.graph.matrices import simple_arcs
from tiecast.graph.pair_sums import CodedValues, Term, shared_sums
from tiecast.graph.triad_census import dyad_states
from tiecast.network.derived import bulky
from tiecast.network.links import skeleton_of
from tiecast.network.network import Network

LOCAL_PATH_EPSILON = 0.01
FARTHEST = 8
"""The studies look no further for a path, since on a ring or a grid each search would cross the network."""
INDICES = ("common_neighbors", "jaccard", "adamic_adar", "resource_allocation", "preferential_attachment")

ANY, OUT, IN = range(3)
DIRECTIONS = np.array([[0, 1, 1, 1], [0, 1, 0, 1], [0, 0, 1, 1]], np.float32)
"""Whether a dyad in each of its four states has a link of each of those directions."""
ONE, BY_LOG_DEGREE, BY_DEGREE, BY_OUT_DEGREE = range(4)
SUMS = {
    "common_neighbors": Term(ANY, ANY, ONE),
    "adamic_adar": Term(ANY, ANY, BY_LOG_DEGREE),
    "resource_allocation": Term(ANY, ANY, BY_DEGREE),
    "directed_common_neighbors": Term(OUT, IN, ONE),
    "directed_adamic_adar": Term(OUT, IN, BY_LOG_DEGREE),
    "directed_resource_allocation": Term(OUT, IN, BY_OUT_DEGREE),
    "reverse_common_neighbors": Term(IN, OUT, ONE),
    "common_targets": Term(OUT, OUT, ONE),
    "common_sources": Term(IN, IN, ONE),
}


def inverse(values: np.ndarray) -> np.ndarray:
    """1 / values, and 0 where they are 0."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values > 0)


class PairStructure:
    """A graph made ready to describe many blocks of pairs. `arcs` is as `simple_arcs` returns it."""

    def __init__(self, arcs: sparse.csr_array, skeleton: sparse.csr_array, farthest: int = FARTHEST) -> None:
        self.arcs, self.skeleton, self.farthest = arcs, skeleton, farthest
        self.symmetric = arcs.nnz == skeleton.nnz
        self.degree = np.diff(skeleton.indptr).astype(float)
        self.out_degree = np.diff(arcs.indptr).astype(float)
        divisors = [np.ones_like(self.degree), np.log(self.degree.clip(1)), self.degree, self.out_degree]
        self.weights = inverse(np.stack(divisors))

    @cached_property
    def reversed_arcs(self) -> sparse.csr_array:
        return self.arcs if self.symmetric else self.arcs.T.tocsr()

    @cached_property
    def in_degree(self) -> np.ndarray:
        return column_counts(self.arcs).astype(float)

    @cached_property
    def directions(self) -> CodedValues:
        """Rows ANY, OUT and IN: whether each entry of the skeleton is a link of that direction."""
        states = dyad_states(self.arcs).data.astype(np.uint16)
        return CodedValues(states[:, None], DIRECTIONS, np.zeros(len(DIRECTIONS), np.uint32))

    def features(
        self, pairs: np.ndarray, names: Sequence[str], known: Mapping[str, np.ndarray] | None = None
    ) -> dict[str, np.ndarray]:
        """The named features of (p, 2) valid rows. The sums that are not `known` yet share one pass."""
        pairs, sums = as_rows(pairs), dict(known or {})
        needed = {DERIVED[name][0] if name in DERIVED else name for name in names}
        summed = [name for name in SUMS if name in needed and name not in sums]
        sums |= zip(summed, self._sum(pairs, [SUMS[name] for name in summed]), strict=True)
        return {
            name: sums[name] if name in SUMS else DERIVED[name][1](self, pairs, sums.get(DERIVED[name][0]))
            for name in names
        }

    def _sum(self, pairs: np.ndarray, terms: list[Term]) -> np.ndarray:
        if not terms:
            return np.empty((0, len(pairs)))
        directed = any(term.first != ANY for term in terms)
        values = self.directions if directed else self.skeleton.data[None]
        return shared_sums(self.skeleton, pairs, values, self.weights, terms).T


def _jaccard(shared: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return shared / np.maximum(sizes - shared, 1)


def _distance(
    arcs: sparse.csr_array, back: sparse.csr_array, pairs: np.ndarray, shared: Any, farthest: int
) -> np.ndarray:
    """Most pairs of interest are settled by a link or a common neighbour, and need no search."""
    distances = np.where(entry_places(arcs, *pairs.T) >= 0, 1.0, 2.0)
    unsettled = (shared == 0) & (distances == 2) | (pairs[:, 0] == pairs[:, 1])
    distances[unsettled] = pair_distances(arcs, back, pairs[unsettled], farthest)
    return distances


def _end(degree: str, side: int) -> tuple[str, "Formula"]:
    return "", lambda graph, pairs, _: getattr(graph, degree).take(pairs[:, side])


Formula = Callable[[PairStructure, np.ndarray, Any], np.ndarray]
# Each feature's sum from SUMS, if it needs one, and its formula of the graph, the pairs and that sum.
DERIVED: dict[str, tuple[str, Formula]] = {
    "jaccard": (
        "common_neighbors",
        lambda g, p, shared: _jaccard(shared, g.degree.take(p[:, 0]) + g.degree.take(p[:, 1])),
    ),
    "preferential_attachment": ("", lambda g, p, _: g.degree.take(p[:, 0]) * g.degree.take(p[:, 1])),
    "distance": (
        "common_neighbors",
        lambda g, p, shared: _distance(g.skeleton, g.skeleton, p, shared, g.farthest),
    ),
    "local_path": (
        "common_neighbors",
        lambda g, p, shared: shared + LOCAL_PATH_EPSILON * three_step_walks(g.skeleton, g.skeleton, p),
    ),
    "directed_jaccard": (
        "directed_common_neighbors",
        lambda g, p, shared: _jaccard(shared, g.out_degree[p[:, 0]] + g.in_degree[p[:, 1]]),
    ),
    "directed_preferential_attachment": ("", lambda g, p, _: g.out_degree[p[:, 0]] * g.in_degree[p[:, 1]]),
    "directed_distance": (
        "directed_common_neighbors",
        lambda g, p, shared: _distance(g.arcs, g.reversed_arcs, p, shared, g.farthest),
    ),
    "directed_local_path": (
        "directed_common_neighbors",
        lambda g, p, shared: shared + LOCAL_PATH_EPSILON * three_step_walks(g.arcs, g.reversed_arcs, p),
    ),
    "reverse_link": ("", lambda g, p, _: (entry_places(g.arcs, p[:, 1], p[:, 0]) >= 0).astype(float)),
    **{
        f"{end}_{degree}": _end(degree, side)
        for side, end in enumerate(("source", "target"))
        for degree in ("degree", "out_degree", "in_degree")
    },
}
FEATURES = (*SUMS, *DERIVED)


@bulky
def structure_of(network: Network) -> PairStructure:
    return PairStructure(network.adjacency, network.skeleton)


def pair_features(adjacency: Any, pairs: ArrayLike, features: Sequence[str] = INDICES) -> pd.DataFrame:
    """One row per pair (u, v), and one column per feature; `FEATURES` lists them.

    Give a `Network` and pairs of ids, or any adjacency matrix and pairs of row numbers.
    Weights and self-loops are ignored. So is direction, except by `reverse_link`, the in- and out-degrees,
    `common_targets`, `common_sources`, `reverse_common_neighbors` (v → z → u) and the `directed_` forms
    (u → z → v). The distance between actors that no path joins is infinite.

    >>> path = sparse.csr_array([[0, 1, 0], [0, 0, 1], [0, 0, 0]])
    >>> pair_features(path, [(0, 2)], features=["common_neighbors", "resource_allocation"])
       common_neighbors  resource_allocation
    0               1.0                  0.5
    """
    names = [features] if isinstance(features, str) else list(features)
    if unknown := [name for name in names if name not in FEATURES]:
        raise InputError(f"There is no pair feature {unknown[0]!r}. Choose from: {', '.join(FEATURES)}.")
    if isinstance(adjacency, Network):
        adjacency, pairs = adjacency.adjacency, _rows_of_ids(adjacency, pairs)
    arcs = simple_arcs(adjacency)
    rows = checked_pairs(pairs, arcs.shape[0])
    columns = PairStructure(arcs, skeleton_of(arcs), farthest=arcs.shape[0]).features(rows, names)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(rows)), copy=False)


def _rows_of_ids(network: Network, pairs: Any) -> np.ndarray:
    ids = np.array(pairs, object)
    if ids.size and (ids.ndim != 2 or ids.shape[1] != 2):
        raise InputError("Each pair must hold exactly two ids.")
    ids = ids.reshape(-1, 2)
    rows = np.column_stack([network.rows_of(ids[:, 0]), network.rows_of(ids[:, 1], target=True)])
    if (rows < 0).any():
        raise InputError(f"The network has no actor {str(ids[rows < 0][0])!r}.")
    return rows


def checked_pairs(pairs: ArrayLike, n_actors: int) -> np.ndarray:
    """A user's pairs as (p, 2) rows that are safe to hand to a kernel."""
    try:
        rows = np.asarray(pairs)
    except ValueError as error:
        raise InputError("Each pair must hold exactly two row numbers.") from error
    if rows.shape in {(0,), (0, 2)}:
        return np.empty((0, 2), np.int32)
    if rows.ndim != 2 or rows.shape[1] != 2:
        raise InputError(f"Pairs must have shape (p, 2), but these have shape {rows.shape}.")
    if rows.dtype.kind not in "iu":
        raise InputError(f"Pairs must be whole row numbers, but these are of type {rows.dtype}.")
    if rows.min() < 0 or rows.max() >= n_actors:
        wrong = rows[((rows < 0) | (rows >= n_actors)).any(axis=1)][0].tolist()
        raise InputError(f"The pair {wrong} lies outside the network, whose rows are 0 to {n_actors - 1}.")
    return as_rows(rows)

"""What is true of each tie that a model explains, and which neighbours its reasons are about."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.features.relations import layers_of
from tiecast.graph.pair_features import structure_of
from tiecast.models.base import Examples, Explanation
from tiecast.studies.ties.attributes import COMMON, VOLUME, relation_reason
from tiecast.studies.ties.label_features import MIRROR, TRIANGLES, own_ties, types_by_actor
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.layout import find_ties

MOST_TYPES_NAMED = 3


def with_details(why: Explanation, ties: LabelledTies, examples: Examples) -> Explanation:
    if (layout := ties.layout) is None:
        return why
    network, types, pairs = layout.network, ties.scheme.types, examples.actors
    if not network.directed:
        degree, (low, high) = structure_of(network).degree, np.sort(pairs).T
        turned = (degree[low] > degree[high])[:, None]
        pairs = np.where(turned, np.column_stack([high, low]), np.column_stack([low, high]))
    labels, numbers = np.append(ties.labels, -1), find_ties(network, pairs)
    assert examples.labels is not None
    type_of_column = pd.Index(types, dtype="str").get_indexer(examples.labels)

    def label_between(first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
        return labels[find_ties(network, np.column_stack(np.broadcast_arrays(first, second)))]

    def with_that_type(side: int, row: int, column: int) -> np.ndarray:
        """Those to whom the source gave the type asked about, or from whom the target received it."""
        actor, others = pairs[row, side], _neighbours(network.skeleton, pairs[row, side])
        found = label_between(others, actor) if side else label_between(actor, others)
        return others[(found >= 0) & (found == type_of_column[column]) & (others != pairs[row, 1 - side])]

    def in_labelled_triangles(row: int, column: int) -> np.ndarray:
        common = _common_neighbours(network.skeleton, pairs, row, column)
        sides = [
            np.maximum(label_between(end, common), label_between(common, end)) >= 0 for end in pairs[row]
        ]
        return common[sides[0] | sides[1]]

    shared = structure_of(network).features(pairs, ["common_neighbors"])["common_neighbors"].astype(int)
    events = np.append(network.links["count"], 0)[numbers]
    details = {
        COMMON: _worded(shared[:, None], lambda count: f"{count:,} common neighbour{'s' * (count != 1)}"),
        VOLUME: _worded(events[:, None], lambda count: f"{VOLUME} ({count:,} event{'s' * (count != 1)})"),
        MIRROR: pd.Categorical.from_codes(
            label_between(pairs[:, 1], pairs[:, 0]), [f"the reverse tie is {name}" for name in types]
        ),
    }
    neighbours: dict[str, Callable[[int, int], np.ndarray]] = {
        COMMON: partial(_common_neighbours, network.skeleton, pairs),
        TRIANGLES: in_labelled_triangles,
    }
    by_actor = list(types_by_actor(layout, ties.labels, len(types)).values())
    own_type = labels[numbers][:, None] == np.arange(len(types))
    for side, (name, counts) in enumerate(zip(layout.ends, (by_actor[0], by_actor[-1]), strict=True)):
        whose = f"the {name}'s other {('outgoing ', 'incoming ')[side] * network.directed}ties"
        others = counts.T[pairs[:, side]] - own_type
        details[own_ties(name)] = _worded(others, partial(_tally, whose, types))
        neighbours[own_ties(name)] = partial(with_that_type, side)
    for layer in layers_of(network) if ties.scheme.relations else ():
        neighbours[relation_reason(layer.name)] = partial(_common_neighbours, layer.skeleton, pairs)
    return replace(why, details=details, neighbours=neighbours)


def _neighbours(skeleton: sparse.csr_array, actor: int) -> np.ndarray:
    return skeleton.indices[skeleton.indptr[actor] : skeleton.indptr[actor + 1]]


def _common_neighbours(skeleton: sparse.csr_array, pairs: np.ndarray, row: int, column: int) -> np.ndarray:
    return np.intersect1d(_neighbours(skeleton, pairs[row, 0]), _neighbours(skeleton, pairs[row, 1]))


def _worded(numbers: np.ndarray, words: Callable[..., str]) -> pd.Categorical:
    """`words(*row)` for each row of numbers, worded once for each distinct row."""
    table = pd.DataFrame(numbers)
    texts = pd.Categorical([words(*row) for row in table.drop_duplicates().to_numpy().tolist()])
    return texts.take(table.groupby(list(table), sort=False).ngroup().to_numpy())


def _tally(whose: str, types: Sequence[str], *counts: int) -> str:
    ranked = sorted(zip(counts, types, strict=True), reverse=True)[:MOST_TYPES_NAMED]
    tally = ", ".join(f"{count:,} {name}" for count, name in ranked if count)
    return f"{whose} ({tally or 'none labelled'})"

"""Similarity of profiles and of places against social distance, each beside its null model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.errors import NotApplicable
from tiecast.features.items import Holdings, holdings_of
from tiecast.features.places import nearby, place_columns, same_place
from tiecast.graph.matrices import simple_arcs
from tiecast.graph.pair_features import PairStructure, structure_of
from tiecast.network.links import skeleton_of
from tiecast.network.network import Network
from tiecast.papers.links.estimates import Estimate, pair_mean, sampled_ties
from tiecast.papers.links.profile_null import shuffled_holdings

PAIRS = 60_000
FARTHEST = 6
FEWEST_PAIRS = 10
OBSERVED, NULL, DIFFERENCE = "observed", "null model", "difference"


def pairs_by_distance(graph: PairStructure, rng: np.random.Generator) -> dict[int, np.ndarray]:
    """A uniform sample of the pairs at each distance, direction aside."""
    n_actors = len(graph.degree)
    pairs = np.column_stack(
        np.divmod(rng.choice(n_actors**2, min(2 * PAIRS, n_actors**2), replace=False), n_actors)
    )
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    distances = graph.features(pairs, ["distance"])["distance"]
    found = {distance: pairs[distances == distance] for distance in range(2, FARTHEST + 1)}
    return {1: sampled_ties(graph.skeleton, PAIRS, rng), **found}


def _rows(kind: str, distance: int, estimates: tuple[Estimate | None, ...]) -> Iterator[dict[str, object]]:
    for series, estimate in zip((OBSERVED, NULL, DIFFERENCE), estimates, strict=True):
        if estimate and estimate.count >= FEWEST_PAIRS:
            lowest = -1 if series == DIFFERENCE else 0
            yield {"kind": kind, "series": series, "distance": distance, **estimate.row(lowest, 1)}


def similarity_by_distance(network: Network, rng: np.random.Generator) -> pd.DataFrame:
    """Mean cosine of the pairs who both hold items of a kind, and of the same pairs with shuffled items."""
    if not holdings_of(network):
        raise NotApplicable("Comparing profiles needs actors' items (--items).")
    samples, rows = pairs_by_distance(structure_of(network), rng), list[dict[str, object]]()
    for kind, held in holdings_of(network).items():
        shuffled = Holdings(shuffled_holdings(held.matrix, rng))
        for distance, pairs in samples.items():
            real, null = held.compare(pairs)["cosine"], shuffled.compare(pairs)["cosine"]
            rows += _rows(
                kind, distance, tuple(pair_mean(values, pairs) for values in (real, null, real - null))
            )
    return pd.DataFrame(rows)


def _shared_places(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    places = {f"same {column}": same_place(network, column, pairs) for column in place_columns(network)}
    return places | ({"nearby": nearby(network, pairs)} if "distance" in network.pairs else {})


def _rewired(network: Network, rng: np.random.Generator) -> PairStructure:
    """The ends of the ties are matched at random, so each actor keeps its degree, but for loops and repeats."""
    ends = rng.permutation(network.skeleton.indices).reshape(2, -1)
    ties = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=network.skeleton.shape)
    skeleton = skeleton_of(simple_arcs(ties))
    return PairStructure(skeleton, skeleton)


def place_by_distance(network: Network, rng: np.random.Generator) -> pd.DataFrame:
    """The share of pairs from the same place, in the network and in a rewired one."""
    if not _shared_places(network, np.empty((0, 2), np.int32)):
        raise NotApplicable(
            "Comparing places needs a place per actor, such as a town or a country (--nodes)."
        )
    samples = [pairs_by_distance(graph, rng) for graph in (structure_of(network), _rewired(network, rng))]
    rows: list[dict[str, object]] = []
    for distance in samples[0]:
        real, null = (
            {
                kind: pair_mean(same, sample[distance])
                for kind, same in _shared_places(network, sample[distance]).items()
            }
            for sample in samples
        )
        for kind, observed in real.items():
            expected = null[kind]
            rows += _rows(
                kind, distance, (observed, expected, observed - expected if observed and expected else None)
            )
    return pd.DataFrame(rows)

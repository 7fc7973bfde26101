"""Mixing, assortativity, reciprocity and transitivity, each against networks with the same degrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from tiecast.evaluation.wording import number_text
from tiecast.graph.pair_sums import Term, shared_sums
from tiecast.mechanisms.attributes import MISSING, categories, is_quantity, quantities
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.runtime.kernels import kernel

MOST_LINKS, FEWEST_REWIRINGS = 2_000_000, 10
"""The rewired networks together hold about so many links, unless that would leave fewer networks than this."""
FIRST_SWAPS, LATER_SWAPS = 5, 1
"""Swaps tried per link, before the first rewired network and between later ones. A swap moves two links."""
MOST_GROUPS, BANDS = 12, 4
OTHER = "(other)"


@dataclass(frozen=True, eq=False)
class Rewirings:
    """A network's links in the first row, and those of a rewired network in each further row.

    Attributes:
        sources, targets: (networks, links). An undirected link is there in both directions.
    """

    network: Network
    sources: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, network: Network, count: int, rng: np.random.Generator) -> Self:
        links = network.links[["source", "target"]].to_numpy().T
        count = min(count, max(MOST_LINKS // links.shape[1], FEWEST_REWIRINGS))
        ends = np.empty((count + 1, *links.shape), np.int32)
        ends[0] = links
        _rewire(ends, network.n_actors, network.directed, rng)
        if not network.directed:
            ends = np.concatenate([ends, ends[:, ::-1]], axis=2)
        return cls(network, ends[:, 0], ends[:, 1])

    def tally(self, codes: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
        """(networks, size): how many of each network's links have each code."""
        cells = (codes + size * np.arange(len(codes))[:, None]).ravel()
        counted = None if weights is None else weights.ravel()
        return np.bincount(cells, counted, size * len(codes)).reshape(-1, size)

    def correlation(self, of_source: np.ndarray, of_target: np.ndarray) -> np.ndarray:
        """Pearson's, between the two ends of the links at which both values are known."""
        scale = np.nanmax(np.abs([of_source, of_target]))
        ends = np.array([(of_source / scale)[self.sources], (of_target / scale)[self.targets]])
        known = ~np.isnan(ends).any(axis=0)
        ends = np.where(known, ends, 0)
        ends = (ends - ends.sum(axis=2, keepdims=True) / known.sum(axis=1, keepdims=True)) * known
        spreads = np.square(ends).sum(axis=2)
        scales = np.where((spreads > 1e-24).all(axis=0), np.sqrt(spreads.prod(axis=0)), np.nan)
        return ends.prod(axis=0).sum(axis=1) / scales

    def assortativity(self, attribute: str) -> np.ndarray:
        """Newman's (2003), without the links of actors whose value is missing."""
        if is_quantity(self.network.nodes[attribute]):
            values = quantities(self.network, attribute)
            return self.correlation(values, values)
        codes, names = categories(self.network, attribute)
        has_value = self.network.nodes[attribute].notna().to_numpy()
        known = has_value[self.sources] & has_value[self.targets]
        first, second, total = codes[self.sources], codes[self.targets], known.sum(axis=1)
        sent, received = (self.tally(end, len(names), known) for end in (first, second))
        by_chance = (sent * received).sum(axis=1) / total**2
        return (((first == second) & known).sum(axis=1) / total - by_chance) / (1 - by_chance)

    def degree_assortativity(self) -> np.ndarray:
        """Between the source's out-degree and the target's in-degree."""
        sent, received = (
            np.bincount(end[0], None, self.network.n_actors) for end in (self.sources, self.targets)
        )
        return self.correlation(sent, received)

    def reciprocity(self) -> np.ndarray:
        """The share of links that are returned."""
        onward = np.sort(pair_keys(self.sources, self.targets, self.network.n_actors))
        back = np.sort(pair_keys(self.targets, self.sources, self.network.n_actors))
        return np.array([np.mean(find_keys(*keys) >= 0) for keys in zip(onward, back, strict=True)])

    def transitivity(self) -> np.ndarray:
        """The share of paths s → z → t, between different s and t, for which s → t is a link too."""
        size, n_links = self.network.n_actors, self.sources.shape[1]
        walks = np.bincount(self.sources[0], minlength=size) @ np.bincount(self.targets[0], minlength=size)
        ones, closed = np.ones(2 * n_links, np.float32), []
        for sources, targets in zip(self.sources, self.targets, strict=True):
            # Rows of out-neighbours, and below them rows of in-neighbours.
            cells = (np.append(sources, size + targets), np.append(targets, sources))
            rows = sparse.csr_array((ones, cells), (2 * size, size))
            pairs = np.column_stack([sources, size + targets])
            closed.append(shared_sums(rows, pairs, ones[None], np.ones((1, size)), [Term()]).sum())
        returning = np.round(self.reciprocity() * n_links) if self.network.directed else n_links
        return np.array(closed) / (walks - returning)


@kernel
def _rewire(ends: np.ndarray, n_actors: int, directed: bool, rng: np.random.Generator) -> None:
    """Fill the later rows by swapping the targets of two links, unless that makes a loop or repeats a link."""

    def key(source: int, target: int) -> int:
        return source * n_actors + target if directed or source < target else target * n_actors + source

    n_links, sources, targets = ends.shape[2], ends[0, 0].astype(np.int64), ends[0, 1].astype(np.int64)
    linked = {key(sources[link], targets[link]): True for link in range(n_links)}
    for network in range(1, len(ends)):
        for _ in range(n_links * (FIRST_SWAPS if network == 1 else LATER_SWAPS)):
            one, other = int(rng.random() * n_links), int(rng.random() * n_links)
            if not directed and rng.random() < 0.5:
                sources[one], targets[one] = targets[one], sources[one]
            a, b, c, d = sources[one], targets[one], sources[other], targets[other]
            if a != d and c != b and key(a, d) not in linked and key(c, b) not in linked:
                del linked[key(a, b)], linked[key(c, d)]
                linked[key(a, d)] = linked[key(c, b)] = True
                targets[one], targets[other] = d, b
        for link in range(n_links):
            ends[network, 0, link], ends[network, 1, link] = sources[link], targets[link]


def _against_rewired(values: np.ndarray) -> dict[str, np.ndarray]:
    """The first row beside the mean of the others, and the range in which one more would fall 95 times in 100."""
    rewired, count = values[1:], len(values) - 1
    mean = rewired.mean(axis=0)
    margin = stdtrit(count - 1, 0.975) * rewired.std(axis=0, ddof=1) * np.sqrt(1 + 1 / count)
    # Rare things are counted in a few whole numbers, whose tail is longer than the normal one.
    low, high = np.quantile(rewired, [0.025, 0.975], axis=0)
    low, high = np.minimum(low, mean - margin), np.maximum(high, mean + margin)
    return {"observed": values[0], "rewired": mean, "rewired_low": low, "rewired_high": high}


def structure_table(rewirings: Rewirings, attributes: Sequence[str], whole: bool) -> pd.DataFrame:
    """Each attribute's assortativity and, if `whole`, the statistics of the network itself."""
    network, found = rewirings.network, {}
    with np.errstate(divide="ignore", invalid="ignore"):
        if whole:
            if network.directed and not network.two_mode:
                found["reciprocity"] = rewirings.reciprocity()
            if not network.two_mode:
                found["transitivity"] = rewirings.transitivity()
            found["degree assortativity"] = rewirings.degree_assortativity()
        shares = [name for name in found if name != "degree assortativity"]
        found |= {f"assortativity by {name}": rewirings.assortativity(name) for name in attributes}
    found = {name: values for name, values in found.items() if np.isfinite(values).all()}
    columns = _against_rewired(np.reshape(list(found.values()), (len(found), len(rewirings.sources))).T)
    columns["rewired_low"] = np.maximum(
        columns["rewired_low"], [0 if name in shares else -1 for name in found]
    )
    columns["rewired_high"] = np.minimum(columns["rewired_high"], 1)
    return pd.DataFrame({"statistic": pd.Series(list(found), dtype="str"), **columns})


def mixing_table(rewirings: Rewirings, attributes: Sequence[str]) -> pd.DataFrame:
    """The ties from each group of actors to each. An undirected tie between two groups is in both of their cells."""
    parts: list[dict[str, Any]] = []
    for attribute in attributes:
        codes, names = _groups(rewirings.network, attribute)
        size = len(names)
        counts = rewirings.tally(codes[rewirings.sources] * size + codes[rewirings.targets], size * size)
        if not rewirings.network.directed:
            counts[:, :: size + 1] //= 2
        square = counts[0].reshape(size, size)
        cells = np.flatnonzero(np.outer(square.any(axis=1), square.any(axis=0)))
        source, target = np.array(names)[np.array(np.divmod(cells, size))]
        groups = {"attribute": np.full(len(cells), attribute), "source_group": source, "target_group": target}
        parts.append(groups | _against_rewired(counts[:, cells]))
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    ratio = columns["observed"] / np.where(columns["rewired"] > 0, columns["rewired"], np.nan)
    return pd.DataFrame(columns | {"rewired_low": columns["rewired_low"].clip(0), "ratio": ratio})


def _groups(network: Network, attribute: str) -> tuple[np.ndarray, list[str]]:
    """The categories, with the rarest as one; or a quantity's quartiles, if it has many values."""
    codes, names = categories(network, attribute)
    if len(names) <= MOST_GROUPS:
        return codes, names
    if is_quantity(network.nodes[attribute]):
        values = quantities(network, attribute)
        edges = np.unique(np.nanquantile(values, np.linspace(0, 1, BANDS + 1), method="lower"))
        digits = next(
            (d for d in range(3, 15) if len({number_text(edge, d) for edge in edges}) == len(edges)), 15
        )
        bands = [
            f"{number_text(low, digits)} to {number_text(high, digits)}" for low, high in pairwise(edges)
        ]
        return np.where(np.isnan(values), len(bands), np.searchsorted(edges[1:-1], values)), [*bands, MISSING]
    kept = np.sort(np.argsort(-np.bincount(codes), kind="stable")[: MOST_GROUPS - 1])
    places = find_keys(kept, codes)
    return np.where(places < 0, len(kept), places), [*(names[code] for code in kept), OTHER]

"""Mixing, assortativity, reciprocity and transitivity, each against networks with the same degrees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from tiecast.evaluation.wording import number_text
from tiecast.graph.pair_sums import Term, shared_sums
from tiecast.mechanisms.attributes import MISSING, categories, is_quantity, quantities
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.kernels import kernel

MOST_LINKS, FEWEST_REWIRINGS = 2_000_000, 10
"""The rewired networks together hold about so many links, unless that would leave fewer networks than this."""
FIRST_SWAPS, LATER_SWAPS = 5, 1
"""Swaps tried per link, before the first rewired network and between later ones. A swap moves two links."""
MOST_GROUPS, BANDS = 12, 4
OTHER = "(other)"


@dataclass(frozen=True, eq=False)
class Rewirings:
    """Some networks with the same degrees, a row for each.

    Attributes:
        sources, targets: (networks, links). An undirected link is there in both directions.
    """

    network: Network
    sources: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, network: Network, count: int, rng: np.random.Generator) -> Iterator[Self]:
        """The network itself and then the rewired ones, in batches of about `MOST_LINKS` links."""
        links = np.array(network.links[["source", "target"]].to_numpy().T, np.int32, order="C")
        at_once = MOST_LINKS // links.shape[1]
        swaps = np.full(1 + min(count, max(at_once, FEWEST_REWIRINGS)), LATER_SWAPS)
        swaps[:2] = 0, FIRST_SWAPS
        for batch in blocks(len(swaps), at_once + 1):
            ends = _rewire(links, swaps[batch], network.n_actors, network.directed, rng)
            if not network.directed:
                ends = np.concatenate([ends, ends[:, ::-1]], axis=2)
            yield cls(network, ends[:, 0], ends[:, 1])

    def statistics(self, attributes: Sequence[str], whole: bool) -> dict[str, np.ndarray]:
        network, found = self.network, {}
        if whole and not network.two_mode:
            found = {"reciprocity": self.reciprocity()} if network.directed else {}
            found["transitivity"] = self.transitivity(found.get("reciprocity", 1))
        if whole:
            found["degree assortativity"] = self.degree_assortativity()
        return found | {f"assortativity by {name}": self.assortativity(name) for name in attributes}

    def tally(self, codes: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
        """(networks, size): how many of each network's links have each code."""
        cells = (codes + size * np.arange(len(codes))[:, None]).ravel()
        counted = None if weights is None else weights.ravel()
        return np.bincount(cells, counted, size * len(codes)).reshape(-1, size)

    def correlation(self, of_source: np.ndarray, of_target: np.ndarray) -> np.ndarray:
        """Pearson's, between the two ends of the links at which both values are known."""
        scale = np.nanmax(np.abs([of_source, of_target]))
        ends = (of_source / scale)[self.sources], (of_target / scale)[self.targets]
        known = ~np.isnan(ends[0]) & ~np.isnan(ends[1])
        for values in ends:
            values -= values.sum(axis=1, where=known, keepdims=True) / known.sum(axis=1, keepdims=True)
            values[~known] = 0
        spreads = np.array([np.vecdot(values, values) for values in ends])
        return np.vecdot(*ends) / np.where(
            (spreads > 1e-24).all(axis=0), np.sqrt(spreads.prod(axis=0)), np.nan
        )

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

    def transitivity(self, reciprocity: np.ndarray | int) -> np.ndarray:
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
        return np.array(closed) / (walks - np.round(reciprocity * n_links))


@kernel
def _rewire(
    links: np.ndarray, swaps: np.ndarray, n_actors: int, directed: bool, rng: np.random.Generator
) -> np.ndarray:
    """Keep swapping the targets of two `links`, unless that makes a loop or repeats a link.

    Returns a copy of them after each of the numbers of `swaps` per link.
    """

    def key(source: int, target: int) -> int:
        return source * n_actors + target if directed or source < target else target * n_actors + source

    n_links, sources, targets = links.shape[1], links[0], links[1]
    ends = np.empty((len(swaps), 2, n_links), np.int32)
    linked = {key(sources[link], targets[link]): True for link in range(n_links)}
    for network in range(len(swaps)):
        for _ in range(n_links * swaps[network]):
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
    return ends


def _compared(values: np.ndarray) -> dict[str, np.ndarray]:
    """The first row beside the mean of the others, and the range in which one more would fall 95 times in 100."""
    rewired, count = values[1:], len(values) - 1
    mean = rewired.mean(axis=0)
    margin = stdtrit(count - 1, 0.975) * rewired.std(axis=0, ddof=1) * np.sqrt(1 + 1 / count)
    # Rare things are counted in a few whole numbers, whose tail is longer than the normal one.
    low, high = np.quantile(rewired, [0.025, 0.975], axis=0)
    low, high = np.minimum(low, mean - margin), np.maximum(high, mean + margin)
    return {"observed": values[0], "rewired": mean, "rewired_low": low, "rewired_high": high}


def against_rewired(
    network: Network, attributes: Sequence[str], whole: bool, count: int, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """The tables `structure` and `mixing`. With `whole`, the first also has reciprocity and the like."""
    groups = {attribute: _groups(network, attribute) for attribute in attributes}
    statistics: dict[str, list[float]] = defaultdict(list)
    mixing: dict[str, list[np.ndarray]] = defaultdict(list)
    for batch in Rewirings.of(network, count, rng):
        with np.errstate(divide="ignore", invalid="ignore"):
            for name, values in batch.statistics(attributes, whole).items():
                statistics[name].extend(values)
        for name, (codes, names) in groups.items():
            mixing[name].extend(
                batch.tally(codes[batch.sources] * len(names) + codes[batch.targets], len(names) ** 2)
            )
    tables = {"structure": _structure_table(statistics)}
    if attributes:
        parts = [
            _mixing_cells(name, groups[name][1], np.array(mixing[name]), network.directed) for name in groups
        ]
        tables["mixing"] = _mixing_table(parts)
    return tables


def _structure_table(found: dict[str, list[float]]) -> pd.DataFrame:
    n_networks = len(next(iter(found.values())))
    found = {name: values for name, values in found.items() if np.isfinite(values).all()}
    columns = _compared(np.reshape(list(found.values()), (len(found), n_networks)).T)
    columns["rewired_low"] = np.maximum(
        columns["rewired_low"], [0 if name in ("reciprocity", "transitivity") else -1 for name in found]
    )
    columns["rewired_high"] = np.minimum(columns["rewired_high"], 1)
    return pd.DataFrame({"statistic": pd.Series(list(found), dtype="str"), **columns})


def _mixing_cells(
    attribute: str, names: list[str], counts: np.ndarray, directed: bool
) -> dict[str, np.ndarray]:
    """The ties from each group of actors to each. An undirected tie between two groups is in both of their cells."""
    size = len(names)
    if not directed:
        counts[:, :: size + 1] //= 2
    square = counts[0].reshape(size, size)
    cells = np.flatnonzero(np.outer(square.any(axis=1), square.any(axis=0)))
    source, target = np.array(names)[np.array(np.divmod(cells, size))]
    groups = {"attribute": np.full(len(cells), attribute), "source_group": source, "target_group": target}
    return groups | _compared(counts[:, cells])


def _mixing_table(parts: list[dict[str, np.ndarray]]) -> pd.DataFrame:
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

"""Actors' attributes and items as numbers. No label is used, and no unit or extreme value matters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtri

from tiecast.dimensions.eigen import leading_eigenpairs
from tiecast.dimensions.products import scaled, times, unit_rows
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

KNOTS = 5
MOST_CURVED = 50
"""With more attributes than this, a number's effect is a straight line in its rank."""
MOST_PLAIN_COLUMNS = 60
MOST_COMPONENTS = 128
FEWEST_COMPONENTS = 16
MOST_COMPONENT_ENTRIES = 32_000_000


@dataclass(frozen=True, eq=False)
class Profile:
    """Actors × terms, with rows of about unit length.

    Attributes:
        terms: what a regression adds up. Each column stems from the attribute or item in `sources`.
        plain: the same with one column for each number, for distances and for trees. `names` gives each of its
            columns' name and source.
    """

    terms: sparse.csr_array
    sources: np.ndarray
    plain: sparse.csr_array
    names: list[tuple[str, str]]

    @property
    def is_wide(self) -> bool:
        return len(self.names) > MOST_PLAIN_COLUMNS

    @cached_property
    def components(self) -> np.ndarray:
        """`plain` as centred dense rows: all of its columns or, if it `is_wide`, its principal components."""
        matrix, means = self.plain, self.plain.mean(axis=0).astype(np.float32)
        count = int(np.clip(MOST_COMPONENT_ENTRIES // matrix.shape[0], FEWEST_COMPONENTS, MOST_COMPONENTS))
        if not self.is_wide:
            return matrix.toarray() - means
        transposed = matrix.T.tocsr()

        def covariance(block: np.ndarray) -> np.ndarray:
            return times(transposed, times(matrix, block) - means @ block)

        # Any start leads to the same components, so it needs no seed.
        spreads, axes = leading_eigenpairs(
            covariance, len(means), min(count, len(means)), np.random.default_rng(0), rounds=2
        )
        # The later components are the noisier, so they count for less than their variance says.
        axes *= np.maximum(spreads, 0) ** 0.25
        return times(matrix, axes) - means @ axes


def is_quantity(values: pd.Series) -> bool:
    return values.dtype.kind in "biufmM"


@per_object
def attribute_profile(network: Network, attributes: tuple[str, ...]) -> Profile:
    """Many columns that are mostly zero, such as counts of words, are weighted as items are."""
    table = network.nodes[list(attributes)]
    counts = [name for name, values in table.items() if values.dtype.kind in "biuf" and _mostly_zero(values)]
    counts = counts if len(counts) > MOST_CURVED else []
    others = table.drop(columns=counts)
    parts = [_encoded(values, len(others.columns) <= MOST_CURVED) for _, values in others.items()]
    if counts:
        held = sparse.hstack([sparse.csc_array(table[[name]].fillna(0).to_numpy(float)) for name in counts])
        parts.append(_weighted(held.tocsr(), counts))
    # The counts together weigh as much as all the other attributes.
    weights = [len(others.columns) ** -0.5 for _ in others] + [1.0] * bool(counts)
    terms, plain = (
        sparse.hstack(
            [weight * getattr(part, name) for weight, part in zip(weights, parts, strict=True)], "csr"
        )
        for name in ("terms", "plain")
    )
    names = [name for part in parts for name in part.names]
    sources = np.concatenate([part.sources for part in parts])
    return Profile(terms.astype(np.float32), sources, plain.astype(np.float32), names)


def _mostly_zero(values: pd.Series) -> bool:
    numbers = values.to_numpy(float, na_value=0)
    return bool(numbers.min() >= 0 and np.count_nonzero(numbers) < len(numbers) / 2)


def _encoded(values: pd.Series, curved: bool) -> Profile:
    """A category has a column for each value that recurs, and a quantity is its rank. Missing is a value too."""
    name, missing = str(values.name), values.isna().to_numpy()
    if not is_quantity(values):
        codes, levels = pd.factorize(values.astype("str").fillna("missing"), sort=True)
        holders = np.bincount(codes)
        recurring = np.flatnonzero(holders >= min(2, holders.max()))
        indicators = _indicators(np.arange(len(codes)), codes, np.ones(len(codes)), len(levels))[:, recurring]
        names = [(f"{name}: {level}", name) for level in levels[recurring]]
        return Profile(indicators, np.full(len(names), name, object), indicators, names)
    ranks = values.rank().to_numpy(float, na_value=np.nan) - 0.5
    ranks = np.nan_to_num(ranks / max((~missing).sum(), 1), nan=0.5)
    # Normal scores keep the tails apart, which is where a rare class tends to lie.
    columns = {name: ndtri(ranks)} | ({f"{name}: missing": missing} if missing.any() else {})
    terms = plain = sparse.csr_array(np.column_stack(list(columns.values())))
    if curved and values.nunique() > 2:
        # Each value is shared between the two nearest knots, which makes its effect piecewise linear.
        fractions, knots = np.modf(ranks * (KNOTS - 1))
        rows, shares = np.arange(len(ranks)).repeat(2), np.column_stack([1 - fractions, fractions])
        bends = _indicators(
            rows, (knots[:, None] + [0, 1]).ravel(), (shares * ~missing[:, None]).ravel(), KNOTS
        )
        terms = sparse.hstack([plain, bends], "csr")
    return Profile(
        terms, np.full(terms.shape[1], name, object), plain, [(column, name) for column in columns]
    )


def _indicators(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array((values, (rows, columns.astype(np.int32))), shape=(rows[-1] + 1, width))


@per_object
def items_held(network: Network, kind: str) -> tuple[sparse.csr_array, list[str]]:
    """Actors × the items of this kind, with how much of each they hold, and those items' names."""
    rows = network.items[network.items["kind"] == kind]
    items, names = pd.factorize(rows["item"], sort=True, use_na_sentinel=False)
    amounts = rows.reindex(columns=["weight"])["weight"].astype(float).fillna(1).clip(lower=0).to_numpy()
    held = sparse.csr_array((amounts, (rows["node"], items)), shape=(network.n_actors, len(names)))
    held.eliminate_zeros()
    return held, names.tolist()


@per_object
def item_profile(network: Network, kind: str) -> Profile:
    return _weighted(*items_held(network, kind))


def _weighted(held: sparse.csr_array, names: list[str]) -> Profile:
    """TF-IDF, in rows of unit length: rare items count for more, and large amounts for little more."""
    amounts = held.data.clip(max=1e300)
    damped = np.log1p(amounts / np.median(amounts)) if len(amounts) else amounts
    matrix = sparse.csr_array((damped.astype(np.float32), held.indices, held.indptr), shape=held.shape)
    rarity = 1 + np.log((1 + held.shape[0]) / (1 + np.bincount(held.indices, minlength=len(names))))
    rows = sparse.csr_array(unit_rows(scaled(matrix, np.ones(held.shape[0]), rarity)))
    return Profile(rows, np.array(names, object), rows, list(zip(names, names, strict=True)))

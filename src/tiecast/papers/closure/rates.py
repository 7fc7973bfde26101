"""Rates among weighted triads, with intervals that allow for the triads of one closing pair moving together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.intervals import wilson_interval
from tiecast.graph.open_triads import Triads
from tiecast.models.metrics import share
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.closure.rounds import Cases, Round, rounds_of

LEFT_OUT = -1
FEWEST_DRAWN = 5


@dataclass(frozen=True, eq=False)
class Observed:
    """The cases of several rounds, end to end."""

    rounds: list[Round]
    cases: list[Cases]

    def of_each(self, describe: Callable[[Round, Triads], np.ndarray]) -> np.ndarray:
        parts = zip(self.rounds, self.cases, strict=True)
        return np.concatenate([describe(past, cases.triads) for past, cases in parts])

    @cached_property
    def closed(self) -> np.ndarray:
        return np.concatenate([cases.closed for cases in self.cases])

    @cached_property
    def weights(self) -> np.ndarray:
        return np.concatenate([cases.weights for cases in self.cases])

    @cached_property
    def pairs(self) -> np.ndarray:
        """A number for each closing pair in each round."""
        starts = np.cumsum([0, *(len(cases.triads) for cases in self.cases)])
        return np.concatenate([cases.triads.pair_numbers + starts[i] for i, cases in enumerate(self.cases)])

    def closure_rates(self, patterns: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
        """A row for each pattern, given as positions in `names`, that the sample can speak for."""
        table = clustered_rates(patterns, names, self.closed, self.weights, self.pairs)
        if (self.weights[~self.closed] > 1).any():
            # Closures are kept more often than the rest, so a rare pattern might show closures alone.
            drawn = np.bincount(patterns[~self.closed & (patterns != LEFT_OUT)], minlength=len(names))
            table = table[drawn[table.index] >= FEWEST_DRAWN]
        return table.rename(columns={"triads": "open_triads", "hits": "closed_triads"}).reset_index(drop=True)


@per_object
def observe(network: Network, settings: ClosureSettings, seed: int) -> Observed:
    with_triads = (past for past in rounds_of(network) if past.n_open)
    if not (rounds := list(islice(with_triads, settings.observed_intervals))[::-1]):
        raise NotApplicable("No snapshot has an open triad.")
    return Observed(
        rounds, [past.cases(settings.observed_triads, derive_seed(seed, past.end)) for past in rounds]
    )


def clustered_rates(
    patterns: np.ndarray, names: Sequence[str], hit: np.ndarray, weights: np.ndarray, clusters: np.ndarray
) -> pd.DataFrame:
    """The weighted share of hits in each pattern that occurs, indexed by its position in `names`.

    The interval is Wilson's, for as many independent trials as would give the variance between clusters.
    """
    kept = patterns != LEFT_OUT
    cells, shape = (clusters[kept], patterns[kept]), (clusters.max(initial=0) + 1, len(names))
    mass, hits = (sparse.csr_array((part[kept], cells), shape=shape) for part in (weights, weights * hit))
    totals, hit_totals = mass.sum(axis=0), hits.sum(axis=0)
    rates = share(hit_totals, totals).clip(0, 1)
    variances = share((hits - mass.multiply(rates[None])).power(2).sum(axis=0), totals**2)
    # Where all clusters agree there is no variance to go by, and each cluster counts as one trial.
    trials = np.where(
        variances > 1e-20, share(rates * (1 - rates), variances), share(totals**2, mass.power(2).sum(axis=0))
    )
    seen = np.flatnonzero(totals > 0)
    trials = np.minimum(trials, totals)[seen]
    counts = {
        "triads": totals[seen].round().astype(np.int64),
        "hits": hit_totals[seen].round().astype(np.int64),
    }
    interval = wilson_interval(rates[seen] * trials, trials)
    return pd.DataFrame({"pattern": np.array(names)[seen], **interval, **counts}, index=seen)


def difference(rates: pd.DataFrame, pattern: str, other: str) -> dict[str, float] | None:
    """One rate less another, with Newcombe's interval; None if either is missing."""
    rows = rates.set_index("pattern")
    if pattern not in rows.index or other not in rows.index:
        return None
    one, two = rows.loc[pattern], rows.loc[other]
    value = one["value"] - two["value"]
    return {
        "value": value,
        "ci_low": value - np.hypot(one["value"] - one["ci_low"], two["ci_high"] - two["value"]),
        "ci_high": value + np.hypot(one["ci_high"] - one["value"], two["value"] - two["ci_low"]),
    }

"""Degree and activity: their distributions, how they go together, and whether like links to like."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.intervals import Z, bounded, mean_intervals, wilson_interval
from tiecast.features.items import holdings_of
from tiecast.graph.entries import column_counts, row_totals
from tiecast.network.network import Network
from tiecast.papers.links.estimates import MOST_LINKS, pair_mean, sampled_ties

FEWEST_IN_BIN = 3


def _out_degree(network: Network) -> np.ndarray:
    return np.diff(network.adjacency.indptr)


def _item_counts(network: Network) -> dict[str, np.ndarray]:
    return {f"{kind} items": held.counts for kind, held in holdings_of(network).items()}


def distributions(network: Network) -> pd.DataFrame:
    """The share of actors with at least so many links or items."""
    quantities = {"out-degree" if network.directed else "degree": _out_degree(network)}
    if network.directed:
        quantities["in-degree"] = column_counts(network.adjacency)
    parts = []
    for name, values in (quantities | _item_counts(network)).items():
        levels = np.unique(np.geomspace(1, max(values.max(), 1), 20).round().astype(int))
        reaching = len(values) - np.searchsorted(np.sort(values), levels)
        parts.append(
            pd.DataFrame({"quantity": name, "at_least": levels, **wilson_interval(reaching, len(values))})
        )
    return pd.concat(parts, ignore_index=True)


def _binned(quantity: str, levels: np.ndarray, values: np.ndarray) -> pd.DataFrame:
    """The mean of `values` over actors whose level lies from `level` up to twice that."""
    table = pd.DataFrame({"level": 2 ** (np.frexp(levels[levels > 0])[1] - 1), "value": values[levels > 0]})
    means = mean_intervals(table, ["level"]).query(f"count >= {FEWEST_IN_BIN}").sort_values("level")
    return bounded(means, high=None).assign(quantity=quantity)[["quantity", *means]]


def activity_by_degree(network: Network) -> pd.DataFrame:
    if not (counts := _item_counts(network)):
        raise NotApplicable("Activity is the number of an actor's items, and there are none (--items).")
    return pd.concat(
        [_binned(name, _out_degree(network), values) for name, values in counts.items()], ignore_index=True
    )


def assortativity(network: Network) -> pd.DataFrame:
    """The mean degree, or activity, of those whom an actor links to, against its own."""
    degree = _out_degree(network)
    parts = [
        _binned(name, values * (degree > 0), row_totals(network.adjacency, values) / degree.clip(1))
        for name, values in ({"degree": degree} | _item_counts(network)).items()
    ]
    return pd.concat(parts, ignore_index=True)


def correlations(network: Network, rng: np.random.Generator) -> pd.DataFrame:
    """Newman's degree assortativity, direction aside, and Spearman's correlation of activity with out-degree."""
    rows = []
    degree = np.diff(network.skeleton.indptr).astype(float)
    links = sampled_ties(network.skeleton, MOST_LINKS, rng)
    if (ends := degree[links]).std() > 0:
        x, y = ((ends - ends.mean()) / ends.std()).T
        value = float(np.mean(x * y))
        # Each link's influence on a correlation; the variance of its mean is the correlation's.
        if influence := pair_mean(x * y - value * (x**2 + y**2) / 2, links):
            rows.append(
                {
                    "statistic": "degree_assortativity",
                    "kind": "links",
                    **replace(influence, value=value).row(-1, 1),
                }
            )
    for kind, held in holdings_of(network).items():
        ranks = pd.DataFrame({"degree": _out_degree(network), "items": held.counts}).rank()
        if len(ranks) > 3 and ranks.nunique().min() > 1:
            value = float(np.clip(ranks.corr().iloc[0, 1], -0.999999, 0.999999))
            low, high = np.tanh(
                np.arctanh(value) + np.array([-Z, Z]) * np.sqrt((1 + value**2 / 2) / (len(ranks) - 3))
            )
            estimate = {"value": value, "ci_low": low, "ci_high": high, "count": len(ranks)}
            rows.append({"statistic": "activity_degree_correlation", "kind": kind, **estimate})
    return pd.DataFrame(rows)

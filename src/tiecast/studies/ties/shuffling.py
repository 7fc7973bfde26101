"""Measure a pattern of tie types beside what shuffled labels give."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.intervals import Z, wilson_interval
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.ties.labelled import LabelledTies

RATES = ["value", "ci_low", "ci_high", "shuffled", "shuffled_low", "shuffled_high"]
SHUFFLES = 40
Tests = Callable[[np.ndarray], Mapping[str, tuple[np.ndarray, np.ndarray]]]
"""From the cases' labels to, by name, which cases pass and which count."""


def against_shuffles(
    ties: LabelledTies, cases: np.ndarray, clusters: np.ndarray, tests: Tests, seed: int
) -> pd.DataFrame:
    """Each test's rate among `cases` (rows of tie numbers, -1 for none), beside its rate under shuffling.

    Cases around one actor are not independent, so the interval treats each of `clusters` as one observation.
    """
    rng = derive_rng(seed, "shuffles")
    involved, places = np.unique(cases, return_inverse=True)
    labels, pool = np.append(ties.labels, -2)[involved], ties.labels[ties.known]
    observed, nulls = tests(labels[places]), []
    labelled = np.flatnonzero(labels >= 0)
    for _ in range(SHUFFLES):
        labels[labelled] = rng.choice(pool, len(labelled), replace=False)
        outcomes = tests(labels[places]).items()
        nulls.append({name: passed[counted].mean() for name, (passed, counted) in outcomes if counted.any()})
    null, rows = pd.DataFrame(nulls), []
    for name, (passed, counted) in observed.items():
        if counted.any() and name in null:
            rate = _clustered_rate(np.bincount(clusters, passed & counted), np.bincount(clusters, counted))
            rows.append((name, *rate, null[name].mean(), *null[name].quantile([0.025, 0.975]), counted.sum()))
    if not rows:
        raise NotApplicable("Too few of the ties that this theory is about are labelled.")
    return pd.DataFrame(rows, columns=["statistic", *RATES, "cases"])


def _clustered_rate(hits: np.ndarray, sizes: np.ndarray) -> tuple[float, float, float]:
    """A rate and its cluster-robust interval, which is never narrower than that of independent cases."""
    total, n_clusters = sizes.sum(), np.count_nonzero(sizes)
    rate, independent = hits.sum() / total, wilson_interval(hits.sum(), total)
    margin = Z * np.sqrt(np.sum((hits - rate * sizes) ** 2) * n_clusters / max(n_clusters - 1, 1)) / total
    low, high = min(rate - margin, independent["ci_low"]), max(rate + margin, independent["ci_high"])
    return float(rate), max(float(low), 0.0), min(float(high), 1.0)

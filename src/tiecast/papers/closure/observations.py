"""The study's descriptive tables, and the statistics that decide the talk's claims."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.intervals import bounded, mean_intervals
from tiecast.features.neighbours import embeddedness
from tiecast.graph.open_triads import census_of
from tiecast.graph.triad_shapes import CLOSED_SHAPES, OPEN_SHAPES
from tiecast.network.history import friendly
from tiecast.network.network import Network
from tiecast.papers.closure import patterns
from tiecast.papers.closure.rates import Observed, difference, observe
from tiecast.studies.base import Tables
from tiecast.studies.closure.study import with_place

ROLE_COMPARISONS = (("111", "000"), ("1XX", "0XX"), ("X1X", "X0X"))
Observation = Callable[[Network], pd.DataFrame]
Tabulate = Callable[[Observed, ClosureSettings], pd.DataFrame]

PATTERN_TABLES: dict[str, Tabulate] = {
    "closure_counts": patterns.by_interval,
    "closure_by_shape": patterns.by_shape,
    "transitions": patterns.transitions,
    "closure_by_order": patterns.by_order,
    "closure_by_age": patterns.by_age,
    "closure_by_gender": patterns.by_gender,
    "closure_by_place": patterns.by_place,
    "closure_by_role": patterns.by_role,
}


def observations(settings: ClosureSettings, seed: int) -> dict[str, Observation]:
    def on_network(tabulate: Tabulate) -> Observation:
        return lambda network: tabulate(
            observe(with_place(network, settings.place), settings, seed), settings
        )

    tables = {name: on_network(tabulate) for name, tabulate in PATTERN_TABLES.items()}
    return {"triangle_law": triangle_law, "census": census, **tables}


def census(network: Network) -> pd.DataFrame:
    """Exact counts of the 13 connected shapes, at the end of the history."""
    counts = census_of(friendly(network))
    rows = [(shape, shape in CLOSED_SHAPES, counts[shape]) for shape in (*OPEN_SHAPES, *CLOSED_SHAPES)]
    return pd.DataFrame(rows, columns=["shape", "closed", "triads"])


def triangle_law(network: Network) -> pd.DataFrame:
    """Mean triangles in half-octave bands of degree, and the power law that least squares fits to the logs."""
    seen = friendly(network)
    actors = pd.DataFrame({"degree": np.diff(seen.skeleton.indptr), "value": embeddedness(seen)["triangles"]})
    actors = actors[actors["degree"] > 1]
    actors["band"] = np.frexp(actors["degree"].astype(float) ** 2)[1]
    table = bounded(mean_intervals(actors, ["band"]), high=None).rename(columns={"count": "actors"})
    table.insert(0, "degree", table.pop("band").map(actors.groupby("band")["degree"].mean()))
    table = table[table["value"] > 0].sort_values("degree", ignore_index=True)
    if len(table) < 3:
        raise NotApplicable("The actors that are in triangles differ too little in degree.")
    degrees = np.log(table["degree"])
    (exponent, intercept), covariance = np.polyfit(degrees, np.log(table["value"]), 1, cov=True)
    margin = stdtrit(len(table) - 2, 0.975) * np.sqrt(covariance[0, 0])
    return table.assign(
        fitted=np.exp(intercept + exponent * degrees), exponent=exponent, exponent_margin=margin
    )


def closure_tests(tables: Tables) -> pd.DataFrame:
    """`statistic`, `value`, `ci_low`, `ci_high`, for those that the data allows."""
    found: dict[str, dict[str, float] | None] = {}
    if "triangle_law" in tables:
        value, margin = tables["triangle_law"].loc[0, ["exponent", "exponent_margin"]]
        found["triangle_exponent"] = {"value": value, "ci_low": value - margin, "ci_high": value + margin}
    if "closure_by_gender" in tables:
        found["men_minus_women"] = difference(tables["closure_by_gender"], "111", "000")
    for role, rates in tables["closure_by_role"].groupby("role") if "closure_by_role" in tables else ():
        for pattern, other in ROLE_COMPARISONS:
            found[f"{role}_{pattern}_minus_{other}"] = difference(rates, pattern, other)
    rows = [{"statistic": name, **interval} for name, interval in found.items() if interval]
    return pd.DataFrame(rows, columns=["statistic", "value", "ci_low", "ci_high"])

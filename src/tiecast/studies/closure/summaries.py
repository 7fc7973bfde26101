"""The statistics that decide the talk's claims."""

import pandas as pd

from tiecast.evaluation.contract import Tables
from tiecast.studies.closure.rates import difference

ROLE_COMPARISONS = (("111", "000"), ("1XX", "0XX"), ("X1X", "X0X"))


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

import pandas as pd
import pytest

from tiecast.report.drift import differences


def moved(name, row, **changes):
    tables = [{name: pd.DataFrame([values])} for values in (row, row | changes)]
    return list(differences(*tables))


@pytest.mark.parametrize(
    ("gain", "margin", "harmless", "harmful"),
    [(0.05, 0.02, 0.055, 0.06), (0.001, 0.0004, 0.0012, 0.0005), (0.0, 0.0, 1e-9, 0.01)],
    ids=["ordinary", "on rare events", "against the chosen method itself"],
)
def test_a_gain_over_another_method_may_move_a_little_and_never_out_of_its_interval(
    gain, margin, harmless, harmful
):
    row = {"against": "Jaccard", "value": gain, "ci_low": gain - margin, "ci_high": gain + margin}
    assert moved("comparisons", row, value=harmless) == []
    assert moved("comparisons", row, value=harmful) == [
        f"comparisons.csv, Jaccard: value was {gain:g} and is {harmful:g}"
    ]


def test_the_relative_calibration_error_may_move_by_what_one_case_can_do():
    row = {"method": "Selected", "calibration_error": 0.0001, "relative_error": 0.2}
    assert moved("calibration", row | {"rarer_outcomes": 20}, relative_error=0.3) == []
    assert moved("calibration", row | {"rarer_outcomes": 2000}, relative_error=0.3)
    assert moved("calibration", row | {"rarer_outcomes": 20}, relative_error=1.0)

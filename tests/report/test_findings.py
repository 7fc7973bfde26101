import pandas as pd
import pytest

from tiecast.report.findings import finding
from tiecast.runtime.tables import StoredTables, write_tables


@pytest.mark.parametrize(
    ("ours", "random", "events", "verdict"),
    [
        ((0.98, 0.96, 0.99), 0.99, 50, "can be predicted better than chance"),
        ((0.61, 0.41, 0.81), 0.2, 50, "are not clearly predicted better"),
        ((0.45, 0.40, 0.50), 0.2, 50, "no better than chance"),
        ((0.98, 0.96, 0.99), 0.5, 1, "too few test cases"),
    ],
)
def test_one_lucky_draw_of_the_baseline_does_not_decide(tmp_path, ours, random, events, verdict):
    keys = {"protocol": "strict", "setting": "forward"}
    rows = [("Selected", *ours), ("Random", random, random, random)]
    tables = {
        "metrics": pd.DataFrame(rows, columns=["method", "value", "ci_low", "ci_high"]).assign(
            **keys, metric="auc"
        ),
        "calibration": pd.DataFrame([keys | {"observed_events": 500, "rarer_outcomes": events}]),
        "predictions": pd.DataFrame(columns=["probability"]),
    }
    write_tables(tmp_path / "tables.json", tables, headline="auc", baseline="Random")
    assert verdict in finding("links", StoredTables(tmp_path / "tables.json"))

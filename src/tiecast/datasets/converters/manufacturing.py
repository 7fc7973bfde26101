"""Mail within a manufacturing company, typed by who reports to whom."""

from pathlib import Path

import numpy as np
import pandas as pd

from tiecast.network.build import build_network
from tiecast.network.network import Network


def convert(communication: Path, reports_to: Path) -> Network:
    """Technical and former accounts have a remark in place of a manager, and their mail stays unlabelled."""
    mail = pd.read_csv(communication, sep=";", parse_dates=["EventDate"])
    managers = pd.to_numeric(pd.read_csv(reports_to, sep=";", index_col="ID")["ReportsToID"], errors="coerce")
    manager = mail["Sender"].map(managers)
    # The chief executive is listed as reporting to the same account.
    upward = (mail["Recipient"] == manager) & (mail["Recipient"] != mail["Sender"])
    events = {
        "source": mail["Sender"],
        "target": mail["Recipient"],
        "time": (mail["EventDate"] - pd.Timestamp(0)).dt.total_seconds(),
        "label": pd.Series(np.where(upward, "manager", "other")).where(manager.notna()),
    }
    return build_network(pd.DataFrame(events), positive="manager")

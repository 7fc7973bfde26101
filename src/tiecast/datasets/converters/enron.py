"""Two extracts of Enron's mail. Neither converter keeps a name or a subject line."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd

from tiecast.network.build import build_network
from tiecast.network.links import pair_keys
from tiecast.network.network import Network


def convert_mail(employees: Path, messages: Path, recipients: Path) -> Network:
    """Perry and Wolfe's tables: one event for each recipient of each message."""
    nodes = _columns(employees, {0: "node", 2: "department", 5: "gender", 6: "seniority"})
    sent = _columns(messages, {0: "message", 2: "time", 4: "source"})
    events = sent.merge(_columns(recipients, {0: "message", 2: "target"}), on="message")
    return build_network(
        events[["source", "target", "time"]],
        nodes=nodes.assign(gender=nodes["gender"].str.lower()),
        fixed=("department", "seniority"),
    )


def convert_managers(addresses: Path, sent_to: Path, people: Path, managers: Path) -> Network:
    """Namata, Kok and Getoor's tables. They do not say which of a pair manages, so ties are undirected."""
    owner = _linqs_numbers(addresses, {1: "address", 3: "person"}).set_index("address")["person"]
    mail = _linqs_numbers(sent_to, {1: "source", 3: "target", 5: "weight"})
    events = mail.assign(source=mail["source"].map(owner), target=mail["target"].map(owner))
    nodes = _columns(people, {0: "node", 4: "title"}, skip=2)
    nodes["title"] = nodes["title"].str.extract(r"title=(\w+)", expand=False)

    def keys(table: pd.DataFrame) -> np.ndarray:
        return pair_keys(table["source"], table["target"], nodes["node"].max() + 1, directed=False)

    managed = np.isin(keys(events), keys(_linqs_numbers(managers, {1: "source", 2: "target"})))
    events["label"] = np.where(managed, "manager", "other")
    return build_network(events, nodes=nodes, directed=False, positive="manager")


def _columns(path: Path, names: dict[int, str], skip: int = 0) -> pd.DataFrame:
    table = pd.read_csv(
        path, sep="\t", header=None, usecols=list(names), skiprows=skip, quoting=csv.QUOTE_NONE
    )
    return table.rename(columns=names)


def _linqs_numbers(path: Path, names: dict[int, str]) -> pd.DataFrame:
    """The numbers in cells such as `person:17` and `numexchanged=2.0`, below the two lines of header."""
    cells = _columns(path, names, skip=2)
    return cells.apply(lambda column: column.str.extract(r"[:=](\d+)", expand=False).astype("int64"))

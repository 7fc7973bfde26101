"""The benchmarks of missing links and of the next interaction."""

from pathlib import Path

import pandas as pd
from scipy import io, sparse

from tiecast.network.build import build_network
from tiecast.network.network import Network


def convert_matrix(path: Path) -> Network:
    """A symmetric matrix called `net`. Actors count from 1, and isolated ones are kept."""
    matrix = io.loadmat(path, spmatrix=False)["net"]
    source, target = sparse.triu(matrix).nonzero()
    nodes = pd.DataFrame({"node": range(1, matrix.shape[0] + 1)})
    return build_network(
        pd.DataFrame({"source": source + 1, "target": target + 1}), nodes=nodes, directed=False
    )


def convert_mails(path: Path) -> Network:
    events = pd.read_csv(path, usecols=["u", "i", "ts"])
    return build_network(events.rename(columns={"u": "source", "i": "target", "ts": "time"}))


def convert_edits(path: Path) -> Network:
    return build_network(pd.read_csv(path, sep=" ", names=["source", "target", "time"]), two_mode=True)

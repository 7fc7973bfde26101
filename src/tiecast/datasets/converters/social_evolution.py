"""Calls and named friends in a student residence, saved by R."""

from pathlib import Path

from tiecast.network.build import build_network
from tiecast.network.network import Network

ENDS = {"sender": "source", "receiver": "target"}


def convert(path: Path) -> Network:
    """A friendship stands from its first naming, since the file records none that ends."""
    import rdata  # slow to load

    data = rdata.read_rda(path, default_encoding="ascii")
    actors = data["actors"].rename(columns={"label": "node", "gradeType": "grade"}).reset_index(drop=True)
    codes = {name: actors[name].astype("Int64").astype("str") for name in ("floor", "grade")}
    calls, friends = (
        data[name].rename(columns=ENDS)[["source", "target", "time"]] for name in ("calls", "friendship")
    )
    friends = friends.sort_values("time").drop_duplicates(["source", "target"]).assign(relation="friendship")
    return build_network(calls, nodes=actors[["node"]].assign(**codes), relations=friends, fixed=tuple(codes))

"""SocioPatterns' proximity contacts in a high school, typed by a friendship survey."""

from pathlib import Path

import numpy as np
import pandas as pd

from tiecast.network.build import build_network
from tiecast.network.links import pair_keys
from tiecast.network.network import Network


def convert(contacts: Path, friendships: Path, pupils: Path) -> Network:
    """A pair is labelled only if both pupils answered the survey: "friend" if either named the other."""
    events = pd.read_csv(contacts, sep=" ", usecols=[0, 1, 2], names=["time", "source", "target"])
    named = pd.read_csv(friendships, sep=" ", names=["source", "target"])
    nodes = pd.read_csv(pupils, sep="\t", names=["node", "class", "gender"])
    nodes["gender"] = nodes["gender"].map({"F": "female", "M": "male"})

    def keys(table: pd.DataFrame) -> np.ndarray:
        return pair_keys(table["source"], table["target"], nodes["node"].max() + 1, directed=False)

    surveyed = events["source"].isin(named["source"]) & events["target"].isin(named["source"])
    label = pd.Series(np.where(np.isin(keys(events), keys(named)), "friend", "other")).where(surveyed)
    return build_network(
        events[["source", "target", "time"]].assign(label=label),
        nodes=nodes[nodes["node"].isin(events["source"]) | nodes["node"].isin(events["target"])],
        directed=False,
        fixed=("class",),
        positive="friend",
    )

"""HetRec's Last.fm tables: undated friendships and listening counts, and dated tags."""

from pathlib import Path

import pandas as pd

from tiecast.network.build import build_network
from tiecast.network.network import Network

FOUNDED = 2002


def convert_artists(friends: Path, artists: Path) -> Network:
    """Users and the artists that they listen to, with the users' friendships as a relation."""
    listened = pd.read_csv(artists, sep="\t", header=0, names=["source", "target", "weight"])
    relations = pd.read_csv(friends, sep="\t", header=0, names=["source", "target"]).assign(
        relation="friendship"
    )
    return build_network(listened, relations=relations, two_mode=True, fixed=("friendship",))


def convert(friends: Path, artists: Path, tags: Path) -> Network:
    events = pd.read_csv(friends, sep="\t", header=0, names=["source", "target"])
    listened = pd.read_csv(artists, sep="\t", header=0, names=["node", "item", "weight"])
    tagged = pd.read_csv(tags, sep="\t").rename(columns={"userID": "node", "tagID": "item"})
    # A few tags are dated decades before the site existed; those count as undated.
    dates = pd.to_datetime(tagged[["year", "month", "day"]]).where(tagged["year"] >= FOUNDED)
    tagged = tagged[["node", "item"]].assign(weight=1, time=(dates - pd.Timestamp(0)).dt.total_seconds())
    return build_network(
        events[events["source"] < events["target"]],  # each friendship is listed both ways
        items=pd.concat([listened.assign(kind="artist"), tagged.assign(kind="tag")], ignore_index=True),
        directed=False,
    )

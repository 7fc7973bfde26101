"""SNAP's edge lists: signed, rated and temporal."""

from pathlib import Path

import numpy as np
import pandas as pd

from tiecast.network.build import build_network
from tiecast.network.network import Network

RATED_COLUMNS = ["source", "target", "rating", "time"]


def convert_temporal(edges: Path) -> Network:
    return build_network(pd.read_csv(edges, sep=" ", names=["source", "target", "time"]))


def convert_signed(edges: Path) -> Network:
    return _signed(pd.read_csv(edges, sep="\t", comment="#", names=["source", "target", "rating"]))


def convert_rated(edges: Path) -> Network:
    return _signed(pd.read_csv(edges, names=RATED_COLUMNS))


def convert_rating_bands(edges: Path) -> Network:
    """Three tie types. Over half of all ratings are exactly 1, so that is a band of its own."""
    events = pd.read_csv(edges, names=RATED_COLUMNS)
    bands = pd.cut(
        events.pop("rating"), [-np.inf, 0, 1, np.inf], labels=["distrust", "weak trust", "strong trust"]
    )
    return build_network(events.assign(label=bands), positive="strong trust")


def _signed(events: pd.DataFrame) -> Network:
    # The rating gives the type away, so it must not stay as a column.
    signs = pd.cut(events.pop("rating"), [-np.inf, 0, np.inf], labels=["negative", "positive"])
    return build_network(events.assign(label=signs), positive="positive", signed=True)

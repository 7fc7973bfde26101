"""The graph-learning benchmarks with labels and attributes. Their own splits are left to whoever runs them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from tiecast.network.build import build_network
from tiecast.network.network import Network


def convert_cora(citations: Path, words: Path, topics: Path) -> Network:
    events = pd.read_csv(citations, sep="\t", usecols=[0, 1], names=["source", "target"])
    papers = pd.read_csv(words, sep="\t", names=["node", "item"])
    items = papers.assign(item=papers["item"].str.findall(r"(\d+):"), kind="word").explode("item").dropna()
    return build_network(
        events[events["source"] < events["target"]],  # each citation is listed both ways
        labels=pd.read_csv(topics, sep="\t", names=["node", "label"]),
        items=items,
        directed=False,
    )


def convert_with_words(path: Path) -> Network:
    events, features, labels = _arrays(path)
    node, item = np.nonzero(features)
    items = pd.DataFrame({"node": node, "item": item, "kind": "word"})
    return build_network(events, labels=labels, items=items, directed=False)


def convert_with_attributes(path: Path) -> Network:
    events, features, labels = _arrays(path)
    nodes = pd.DataFrame(features.astype(float)).add_prefix("attribute_").assign(node=labels["node"])
    return build_network(events, labels=labels, nodes=nodes, directed=False)


def _arrays(path: Path) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame]:
    with np.load(path) as arrays:
        labels = pd.DataFrame({"label": arrays["node_labels"]}).reset_index(names="node")
        return pd.DataFrame(arrays["edges"], columns=["source", "target"]), arrays["node_features"], labels


def convert_twitch(friendships: Path, games: Path, streamers: Path, label: str) -> Network:
    """`label` is "mature" or "partner", and the other of the two is left out."""
    actors = pd.read_csv(streamers).rename(columns={"new_id": "node", label: "label"})
    liked = pd.Series(json.loads(games.read_text(encoding="utf-8")), name="item").explode().dropna()
    return build_network(
        pd.read_csv(friendships, header=0, names=["source", "target"]),
        nodes=actors[["node", "days", "views"]],
        labels=actors.assign(label=actors["label"].map({True: label, False: f"not {label}"})),
        items=liked.reset_index().rename(columns={"index": "node"}).drop_duplicates().assign(kind="game"),
        directed=False,
    )

"""The chance of each type for a user's own pairs, tied or not."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.evaluation.contract import Model, Tables
from tiecast.network.network import Network
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.layout import Layout
from tiecast.studies.ties.predictions import likeliest, probabilities_of
from tiecast.studies.ties.store import TieStore

ALWAYS_ADDED, LARGEST_GROWTH = 100, 0.25
TOO_MANY = (
    "So many new ties would change the network itself. To get their types, list at most "
    f"{ALWAYS_ADDED} of them, or up to {LARGEST_GROWTH:.0%} of the number of ties."
)


def score_pairs(
    store: TieStore, network: Network, model: Model, refit: Callable[[Network], Model], pairs: np.ndarray
) -> pd.DataFrame:
    """A known type has probability 1. Untied pairs are scored as if they all became tied at the last event."""
    ties = store.of(network)
    assert ties.layout is not None
    rows = ties.layout.find(*pairs.T)
    tied = rows >= 0
    probabilities = np.full((len(pairs), len(ties.shares)), np.nan)
    probabilities[tied] = _chances(ties, model, rows[tied])
    new = np.unique(pairs[~tied] if network.directed else np.sort(pairs[~tied]), axis=0)
    if 0 < len(new) <= max(ALWAYS_ADDED, LARGEST_GROWTH * len(ties.layout)):
        grown = _with_ties(network, ties.layout, new)
        later = store.of(grown)
        assert later.layout is not None
        probabilities[~tied] = _chances(later, refit(grown), later.layout.find(*pairs[~tied].T))
    best = likeliest(ties, probabilities)
    each = pd.DataFrame(probabilities, columns=[f"probability_{name}" for name in ties.evidence.types])
    return best.where(best["probability"].notna(), axis=0).assign(already_tied=tied).join(each)


def left_unscored(tables: Tables) -> list[tuple[str, str]]:
    """The row for `skipped`, if `score_pairs` was given too many untied pairs."""
    pairs = tables.get("pairs")
    if pairs is None or not (pairs["already_tied"].notna() & pairs["probability"].isna()).any():
        return []
    return [("listed pairs that are not tied", TOO_MANY)]


def _chances(ties: LabelledTies, model: Model, rows: np.ndarray) -> np.ndarray:
    probabilities = np.eye(len(ties.shares))[ties.labels[rows]]
    hidden = ties.labels[rows] < 0
    asked, places = np.unique(rows[hidden], return_inverse=True)
    probabilities[hidden] = probabilities_of(ties, model, asked)[places]
    return probabilities


def _with_ties(network: Network, layout: Layout, pairs: np.ndarray) -> Network:
    added = pd.DataFrame(pairs, columns=["source", "target"], dtype=np.int32)
    if network.timed:
        added["time"] = network.events["time"].max()
    # A tie that has ended must not hand its old type to the new one.
    events = layout.network.events.assign(label=network.events["label"].where(layout.tie_of_event >= 0))
    return replace(network, events=pd.concat([events, added], ignore_index=True))

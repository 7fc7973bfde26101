"""Why a dataset cannot serve the closure study. Quick, and without a kernel."""

from dataclasses import replace

import numpy as np

from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset

FEWEST_LINKS = 10
# Past these sizes the search for a triangle is left to the study, which explains itself if nothing closed.
MOST_EVENTS, MOST_WEDGES = 200_000, 5_000_000


def obstacle(dataset: Dataset) -> str | None:
    if not isinstance(dataset, Network):
        return "It needs a network of actors, and this dataset is a ready-made factor graph."
    if not dataset.timed:
        return "It needs to know when each link formed. Add a time column to the edges."
    if len(dataset.cuts) < 3:
        return (
            "It needs two intervals after the first snapshot, one to learn from and one to test on: "
            "links at three or more different times, and a horizon under half of the history."
        )
    if len(dataset.events) > MOST_EVENTS:
        return None
    events = dataset.positive_only().events[["source", "target"]]
    ever_linked = replace(dataset, events=events)
    kind = "positive links" if dataset.signed else "links"
    if len(ever_linked.links) < FEWEST_LINKS:
        return f"It needs at least {FEWEST_LINKS} {kind}, and the network has {len(ever_linked.links)}."
    if _lacks_triangles(ever_linked):
        return f"It needs triads that closed, and the {kind} form no triangle."
    return None


def _lacks_triangles(network: Network) -> bool:
    inner = np.flatnonzero(np.diff(network.skeleton.indptr) > 1)
    core = network.skeleton[inner][:, inner]
    if np.square(np.diff(core.indptr), dtype=float).sum() > MOST_WEDGES:
        return False
    return not (core @ core).multiply(core).nnz

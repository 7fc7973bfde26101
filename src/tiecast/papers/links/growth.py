"""How the network grows: its snapshots, and the classes of its new links."""

from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tiecast.errors import NotApplicable
from tiecast.graph.pair_features import IN, OUT, structure_of
from tiecast.graph.pair_sampling import common_neighbours
from tiecast.graph.pair_sums import Term, shared_sums
from tiecast.network.history import Step, working_copy
from tiecast.network.network import Network
from tiecast.papers.links.estimates import pair_mean
from tiecast.studies.links.steps import affordable, forward_steps

MOST_INTERVALS = 12
MOST_KINDS = 8
UNION = "all"
NEEDS_TIME = "This needs times, and links that form between actors who were there before."


def observed_steps(network: Network) -> list[Step]:
    """Oldest first."""
    if steps := list(islice(forward_steps(network), affordable(network, MOST_INTERVALS))):
        return steps[::-1]
    raise NotApplicable(NEEDS_TIME)


def snapshots(network: Network) -> pd.DataFrame:
    """Actors, links and the giant (weak) component at each cut, for each kind of link and their union."""
    events = network.events[network.events["source"] != network.events["target"]]
    kinds = events["kind"].value_counts().index[:MOST_KINDS] if "kind" in events else []
    ends = events[["source", "target"]].to_numpy()
    ends = ends if network.directed else np.sort(ends, axis=1)
    rows = []
    for number, cut in enumerate(network.cuts or (np.inf,), 1):
        standing = np.ones(len(events), bool)
        if network.timed:
            standing &= events["time"].to_numpy() <= cut
        if "until" in events:
            standing &= ~(events["until"].to_numpy() <= cut)
        for kind in [*(sorted(kinds) if len(kinds) > 1 else []), None]:
            kept = ends[standing if kind is None else standing & (events["kind"] == kind).to_numpy()]
            links = sparse.csr_array((np.ones(len(kept)), tuple(kept.T)), shape=(network.n_actors,) * 2)
            present = np.bincount(kept.ravel(), minlength=network.n_actors) > 0
            giant = np.bincount(connected_components(links, directed=False)[1][present], minlength=1).max()
            rows.append((number, UNION if kind is None else kind, present.sum(), links.nnz, giant))
    return pd.DataFrame(rows, columns=["snapshot", "kind", "actors", "links", "giant_component"])


def classes_of(step: Step) -> dict[str, np.ndarray]:
    """Which new links are in each class. Classes overlap, and an undirected link can only be a closure."""
    links, snapshot = step.new_links, working_copy(step.snapshot)
    graph = structure_of(snapshot)
    if not snapshot.directed:
        return {"closure": common_neighbours(snapshot, links) > 0}
    found = graph.features(links, ["reverse_link", "directed_common_neighbors"])
    mutual = (graph.directions[OUT] * graph.directions[IN])[None]
    return {
        "direct": found["reverse_link"] == 0,
        "reciprocated": found["reverse_link"] > 0,
        "bidirectional": step.formed(links[:, ::-1]),
        "closure": found["directed_common_neighbors"] > 0,
        "double closure": shared_sums(
            graph.skeleton, links, mutual, np.ones((1, len(graph.degree))), [Term()]
        )[:, 0]
        > 0,
    }


def link_classes(network: Network) -> pd.DataFrame:
    """Each class's share of the new links, per interval and, as interval "all", over them all."""
    samples = {
        str(step.number): (
            pd.DataFrame(classes_of(step)),
            step.snapshot.positions_in(network)[step.new_links],
        )
        for step in observed_steps(network)
    }
    flags, actors = zip(*samples.values(), strict=True)
    samples[UNION] = pd.concat(flags), np.concatenate(actors)
    return pd.DataFrame(
        {"interval": interval, "class": name, **share.row(0, 1)}
        for interval, (classes, links) in samples.items()
        for name, members in classes.items()
        if (share := pair_mean(members.to_numpy(float), links))
    )

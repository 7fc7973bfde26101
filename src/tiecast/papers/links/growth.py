"""How the network grows: its snapshots, and the classes of its new links."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.graph.communities import find_components
from tiecast.graph.pair_features import DIRECTIONS, IN, OUT, structure_of
from tiecast.graph.pair_sampling import common_neighbours
from tiecast.graph.pair_sums import Term, shared_sums
from tiecast.network.derived import take_turns
from tiecast.network.history import Step
from tiecast.network.network import Network
from tiecast.papers.links.estimates import MOST_LINKS, pair_mean
from tiecast.runtime.randomness import sample_rows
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
    events, rows = network.events, []
    kinds = sorted(events["kind"].value_counts().index[:MOST_KINDS]) if "kind" in events else []
    for number, cut in enumerate(network.cuts or (None,), 1):
        snapshot = network if cut is None else network.before(cut)
        for kind in [*(kinds if len(kinds) > 1 else []), None]:
            kept = snapshot.events if kind is None else snapshot.events[snapshot.events["kind"] == kind]
            view = replace(snapshot, events=kept.filter(["source", "target", "until"]), as_of=snapshot.now)
            skeleton = take_turns(network, view).skeleton
            present = np.diff(skeleton.indptr) > 0
            giant = np.bincount(find_components(skeleton)[present], minlength=1).max()
            rows.append((number, UNION if kind is None else kind, present.sum(), view.n_links, giant))
    return pd.DataFrame(rows, columns=["snapshot", "kind", "actors", "links", "giant_component"])


def classes_of(step: Step, links: np.ndarray) -> dict[str, np.ndarray]:
    """Which of the step's `links` are in each class. Classes overlap, and an undirected link can only be a closure."""
    graph = structure_of(step.snapshot)
    if not step.snapshot.directed:
        return {"closure": common_neighbours(step.snapshot, links) > 0}
    found = graph.features(links, ["reverse_link", "directed_common_neighbors"])
    mutual = graph.directions._replace(levels=DIRECTIONS[[OUT]] * DIRECTIONS[[IN]])
    return {
        "direct": found["reverse_link"] == 0,
        "reciprocated": found["reverse_link"] > 0,
        "bidirectional": step.formed(links[:, ::-1]),
        "closure": found["directed_common_neighbors"] > 0,
        "double closure": shared_sums(graph.skeleton, links, mutual, graph.weights, [Term()])[:, 0] > 0,
    }


def link_classes(network: Network, rng: np.random.Generator) -> pd.DataFrame:
    """Each class's share of the new links, per interval and, as interval "all", over them all."""
    samples = {}
    for step in observed_steps(network):
        links = sample_rows(step.new_links, MOST_LINKS, rng)
        samples[str(step.number)] = (
            pd.DataFrame(classes_of(step, links)),
            step.snapshot.positions_in(network)[links],
        )
    flags, actors = zip(*samples.values(), strict=True)
    samples[UNION] = pd.concat(flags), np.concatenate(actors)
    return pd.DataFrame(
        {"interval": interval, "class": name, **share.row(0, 1)}
        for interval, (classes, links) in samples.items()
        for name, members in classes.items()
        if (share := pair_mean(members.to_numpy(float), links))
    )

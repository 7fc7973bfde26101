"""The strict protocol: rank every candidate of each tested source, and count the other new links as missed."""

from dataclasses import dataclass, replace

import numpy as np

from tiecast.config.links import LinksSettings
from tiecast.errors import NotApplicable
from tiecast.features.candidates import Candidates
from tiecast.features.keys import actor_keys
from tiecast.graph.entries import as_rows, entry_places
from tiecast.models.base import Examples
from tiecast.network.history import Step
from tiecast.network.links import pair_keys
from tiecast.network.network import Network
from tiecast.studies.base import Split
from tiecast.studies.links.sampling import inclusion_chances, links_by_source, source_weights, training_sample

FORWARD, HIDDEN = "forward in time", "held-out edges"


@dataclass(frozen=True, eq=False)
class LinkSplit(Split[Network]):
    """`among_known` is the share of the interval's new links that had no newcomer at either end."""

    among_known: float = 1.0


def cases_of(network: Network, pairs: np.ndarray) -> np.ndarray:
    """The independent cases are the sources. Both listings of an undirected pair belong to one of its ends."""
    keys = actor_keys(network)
    return keys[pairs[:, 0]] if network.directed else np.minimum(*keys[pairs.T])


def strict_split(network: Network, step: Step, settings: LinksSettings, seed: int) -> LinkSplit:
    """`step` is one of the network's. Beyond `test_pairs` candidates, sources are sampled."""
    candidates = Candidates(step.snapshot, settings.candidate_pairs)
    weights = source_weights(step.snapshot, candidates, settings.test_pairs, seed)
    pairs = candidates.of(step.snapshot, np.flatnonzero(weights)).pairs
    split = _split(network, step, pairs[step.answered(pairs)], weights)
    if split.examples.answers.all() or not split.examples.answers.any():
        raise NotApplicable("A test needs both candidates that linked and candidates that did not.")
    return split


def _split(network: Network, step: Step, pairs: np.ndarray, weights: np.ndarray) -> LinkSplit:
    snapshot, links, truth = step.snapshot, links_by_source(step), step.formed(pairs)
    links = links[weights[links[:, 0]] > 0]
    every, listed = (pair_keys(each[:, 0], each[:, 1], snapshot.n_actors) for each in (links, pairs[truth]))
    missed = links[~np.isin(every, listed)]
    examples, unreached = (
        Examples(as_rows(rows), truth=answers, weights=weights[rows[:, 0]], groups=cases_of(snapshot, rows))
        for rows, answers in ((pairs, truth), (missed, np.ones(len(missed), bool)))
    )
    known = len(step.new_links) / max(len(step.new_links) + _newcomers_links(network, step), 1)
    setting = FORWARD if step.number else HIDDEN
    return LinkSplit(
        snapshot, examples, "strict", setting, step.number, unreached=unreached, among_known=known
    )


def _newcomers_links(network: Network, step: Step) -> int:
    if not step.number:
        return 0
    first, last = network.events["time"].searchsorted([step.snapshot.now, step.end], "right")
    ends = network.events[["source", "target"]].iloc[first:last].to_numpy()
    ends = ends[(network.positions_in(step.snapshot) < 0)[ends].any(axis=1) & (ends[:, 0] != ends[:, 1])]
    return len(np.unique(pair_keys(ends[:, 0], ends[:, 1], network.n_actors, network.directed)))


def validation_split(step: Step, seed: int) -> Split[Network]:
    """The step's training sample, so that the final fit reuses its features."""
    # The model takes its pace from several intervals, so one interval's error in the total is not carried over.
    return Split(step.snapshot, training_sample(step, seed).examples, persistence=0.0 if step.number else 1.0)


def answered_split(
    network: Network, visible: Network, pairs: np.ndarray, settings: LinksSettings
) -> LinkSplit:
    """The test that asks about these pairs of `visible`, which is a snapshot or lacks some hidden links."""
    later = [cut for cut in network.cuts if visible.cuts and cut > visible.cuts[-1]]
    if later and len(visible.events) == network.events["time"].searchsorted(visible.cuts[-1], "right"):
        step = Step.last_of(replace(network, cuts=(*visible.cuts, later[0])))
        links = step.snapshot.positions_in(visible)[step.new_links]
        step = Step(visible, links, step.number, step.end)
    else:
        links = network.positions_in(visible)[network.links[["source", "target"]].to_numpy()]
        step = Step(visible, links[entry_places(visible.adjacency, *links.T) < 0])
    candidates, asked = (
        Candidates(visible, settings.candidate_pairs),
        np.bincount(pairs[:, 0], minlength=visible.n_actors) > 0,
    )
    chances = inclusion_chances(candidates.importance, candidates.bounds, settings.test_pairs)
    return _split(network, step, pairs, asked / np.where(chances > 0, chances, 1))

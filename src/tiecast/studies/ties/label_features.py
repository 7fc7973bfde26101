"""What the known labels around a tie say about it, as named columns.

`labels` holds each tie's place in `types`, or -1. The ties asked about, `rows`, must be unlabelled.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.special import logit

from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.graph.triangles import skeleton_edges
from tiecast.network.links import stable_order
from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import kernel
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.ties.attributes import Named
from tiecast.studies.ties.layout import Layout

MIRROR = "the type of the reverse tie"
TRIANGLES = "the types of their ties with common neighbours"
TASTES = "who gives which type to whom"
RECENT = "the types of ties formed around the same time"
INFERRED = "what the surrounding ties imply"

TRIAD_TYPES = 3
PRIOR_TIES = 2.0
RANK, EPOCHS, LEARNING_RATE, DECAY = 8, 8, 0.3, 0.03


def own_ties(side: str) -> str:
    return f"the types of the {side}'s other ties"


def type_shares(labels: np.ndarray, n_types: int) -> np.ndarray:
    counts = np.bincount(labels + 1, minlength=n_types + 1)[1:] + 0.5
    return counts / counts.sum()


def types_by_actor(layout: Layout, labels: np.ndarray, n_types: int) -> dict[str, np.ndarray]:
    """(types, actors) counts of the labelled ties that each actor has "given" and "received", or "held"."""
    n_actors = layout.network.n_actors
    offsets = (labels + 1) * np.int64(n_actors)
    given, received = (
        np.bincount(offsets + end, None, (n_types + 1) * n_actors).reshape(-1, n_actors)[1:]
        for end in (layout.source, layout.target)
    )
    return {"given": given, "received": received} if layout.network.directed else {"held": given + received}


def actor_counts(layout: Layout, labels: np.ndarray, types: Sequence[str], rows: np.ndarray) -> Named:
    """Log counts and smoothed shares of each type among the ties of both ends."""
    shares = type_shares(labels, len(types))[:, None].astype(np.float32)
    for way, by_actor in types_by_actor(layout, labels, len(types)).items():
        for side, end in layout.ends.items():
            known = by_actor.take(end[rows], axis=1).astype(np.float32)
            smoothed = (known + PRIOR_TIES * shares) / (known.sum(axis=0) + PRIOR_TIES)
            for label, name in enumerate(types):
                yield f"{own_ties(side)}: {name} {way}", np.log1p(known[label])
                if label:
                    yield f"{own_ties(side)}: share of {name} {way}", 2 * (smoothed[label] - shares[label])


def mirror_flags(layout: Layout, labels: np.ndarray, types: Sequence[str], rows: np.ndarray) -> Named:
    if layout.network.directed:
        reverse = np.append(labels, -1)[layout.mirror[rows]]
        yield from ((f"{MIRROR}: {name}", reverse == label) for label, name in enumerate(types))


@kernel
def _count_triads(
    edges: np.ndarray,
    row_of: np.ndarray,
    states: np.ndarray,
    closeness: np.ndarray,
    counts: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Arrays are indexed by pair and direction. The pair of corners i and j is `edges[:, i + j - 1]`."""
    for triangle in range(len(edges)):
        for source in range(3):
            for target in range(3):
                if source == target:
                    continue
                row = row_of[edges[triangle, source + target - 1], int(source > target)]
                if row < 0:
                    continue
                third = 3 - source - target
                near, far = edges[triangle, source + third - 1], edges[triangle, target + third - 1]
                for far_way in range(2):
                    far_state = states[far, far_way ^ int(target > third)]
                    if far_state < 0:
                        continue
                    votes[row, far_way, far_state] += closeness[near, int(source > third)]
                    for near_way in range(2):
                        near_state = states[near, near_way ^ int(source > third)]
                        if near_state >= 0:
                            counts[row, near_way, far_way, near_state, far_state] += 1


@per_object
def _closeness(layout: Layout) -> np.ndarray:
    """(pairs, 2): the share of the lower- and of the higher-numbered actor's traffic that is with the other."""
    traffic = np.bincount(layout.pair, layout.traffic).astype(np.float32)
    ends = skeleton_edges(layout.network.skeleton)
    totals = sum(np.bincount(end, traffic, layout.network.n_actors) for end in ends.T)
    return traffic[:, None] / np.maximum(totals, 1e-9, dtype=np.float32)[ends]


def triad_counts(layout: Layout, labels: np.ndarray, types: Sequence[str], rows: np.ndarray) -> Named:
    """Log counts of a tie's triangles by the direction and type of the source's side and of the target's.

    Then the types of the target's ties with the source's contacts, weighted by how close those contacts are.
    Beyond `TRIAD_TYPES`, the rarer types count as one.
    """
    unknown = min(len(types), TRIAD_TYPES)
    states = np.append(np.where(labels < 0, unknown, np.minimum(labels, unknown - 1)), -1).astype(np.int8)
    row_of = np.full(len(labels) + 1, -1, np.int32)
    row_of[rows] = np.arange(len(rows))
    counts = np.zeros((len(rows), 2, 2, unknown + 1, unknown + 1), np.float32)
    votes = np.zeros((len(rows), 2, unknown + 1), np.float32)
    ties = layout.ties_of_pair
    _count_triads(layout.triangles.edges, row_of[ties], states[ties], _closeness(layout), counts, votes)
    names = [*types[: unknown - 1], types[-1] if len(types) == unknown else "(rarer)", "(unlabelled)"]
    ways = [" out", " in"]
    if not layout.network.directed:
        ways, counts, votes = [""], counts.sum(axis=(1, 2)), votes.sum(axis=1)
    sides = (
        f"{near}{way} and {far}{far_way}" for way, far_way, near, far in product(ways, ways, names, names)
    )
    for name, values in zip(sides, np.log1p(counts.reshape(len(rows), -1).T, order="C"), strict=True):
        yield f"{TRIANGLES}: {name}", values
    for (way, name), values in zip(product(ways, names), votes.reshape(len(rows), -1).T, strict=True):
        yield f"{TRIANGLES}: {name}{way} by closeness", np.sqrt(values)


@kernel(fastmath={"contract"})
def _factorise(
    ties: np.ndarray, start: float, givers: np.ndarray, takers: np.ndarray, squares: np.ndarray
) -> None:
    """Logistic matrix factorisation by AdaGrad. `ties` is (source, target, outcome); column 0 is a bias."""
    for _ in range(EPOCHS):
        for tie in range(len(ties)):
            source, target = ties[tie, 0], ties[tie, 1]
            margin = start + givers[source, 0] + takers[target, 0]
            for k in range(1, RANK):
                margin += givers[source, k] * takers[target, k]
            error = ties[tie, 2] - 1 / (1 + np.exp(-margin))
            squares[0, source] += error * error
            squares[1, target] += error * error
            giving = LEARNING_RATE / np.sqrt(squares[0, source])
            taking = LEARNING_RATE / np.sqrt(squares[1, target])
            givers[source, 0] += giving * (error - DECAY * givers[source, 0])
            takers[target, 0] += taking * (error - DECAY * takers[target, 0])
            for k in range(1, RANK):
                given, taken = givers[source, k], takers[target, k]
                givers[source, k] += giving * (error * taken - DECAY * given)
                takers[target, k] += taking * (error * given - DECAY * taken)


@per_object
def _factorisation_start(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The order in which the ties are visited, and each actor's random taste."""
    draws = keyed_uniform(
        derive_seed(layout.seed, "tastes"), actor_keys(layout.network)[:, None], np.arange(RANK)
    )
    tastes = (0.35 * (draws - 0.5)).astype(np.float32)
    tastes[:, 0] = 0
    return np.argsort(layout.draws("tie", layout.seed, "visits")).astype(np.int32), tastes


def tastes(layout: Layout, labels: np.ndarray, focus: int, rows: np.ndarray) -> Named:
    """Both ends' bias to give and to receive the type `focus`, and how well their latent tastes match."""
    order, first_tastes = _factorisation_start(layout)
    known = order[labels[order] >= 0]
    ties = np.column_stack([layout.source[known], layout.target[known], labels[known] == focus])
    # An actor starts with one taste in both roles, and in an undirected network keeps it.
    givers = first_tastes.copy()
    takers = givers.copy() if layout.network.directed else givers
    start = float(logit((ties[:, 2].sum() + 0.5) / (len(ties) + 1)))
    _factorise(ties, start, givers, takers, np.full((2, len(givers)), 0.3, np.float32))
    source, target = layout.source[rows], layout.target[rows]
    ways = {"": (source, target), " in reverse": (target, source)}
    for way, (giver, taker) in list(ways.items())[: 1 + layout.network.directed]:
        gives, takes = givers[giver], takers[taker]
        match = np.einsum("ij,ij->i", gives[:, 1:], takes[:, 1:])
        yield f"{TASTES}: giver's bias{way}", gives[:, 0]
        yield f"{TASTES}: receiver's bias{way}", takes[:, 0]
        yield f"{TASTES}: match{way}", match
        if not way:
            yield f"{TASTES}: log odds", gives[:, 0] + takes[:, 0] + match


@per_object
def _in_time_order(layout: Layout) -> list[np.ndarray]:
    """The ties by source and by target, each actor's in the order in which they formed."""
    by_time = np.argsort(layout.network.links["first"].to_numpy(), kind="stable").astype(np.int32)
    return [by_time[stable_order(end[by_time].astype(np.int64))] for end in (layout.source, layout.target)]


def recent_labels(layout: Layout, labels: np.ndarray, focus: int, rows: np.ndarray) -> Named:
    """At both ends, the labelled ties formed just before and just after: ± for `focus`, and their nearness."""
    if not layout.network.timed:
        return
    first = layout.network.links["first"].to_numpy()
    span = np.log1p(np.ptp(first)) + 1
    for (side, end), order in zip(layout.ends.items(), _in_time_order(layout), strict=True):
        labelled, passed = labels[order] >= 0, np.empty(len(order), np.int32)
        passed[order] = np.cumsum(labelled, dtype=np.int32)
        known = np.append(order[labelled], np.int32(0))
        for when, steps in (("before", [-1, -2, -3]), ("after", [0, 1, 2])):
            places = passed[rows] + np.array(steps)[:, None]
            others = known.take(places, mode="clip")
            found = (places >= 0) & (places < len(known) - 1) & (end[others] == end[rows])
            signs = found * np.where(labels[others] == focus, 1, -1)
            weighted = signs * (1 - np.log1p(np.abs(first[others] - first[rows])) / span)
            yield f"{RECENT}: {side}'s tie {when}", signs[0]
            yield f"{RECENT}: {side}'s tie {when}, by nearness", weighted[0]
            yield f"{RECENT}: {side}'s three {when}, by nearness", weighted.sum(axis=0)


def beliefs_around(layout: Layout, chances: np.ndarray, rows: np.ndarray) -> Named:
    """As log odds: the mirror's chance of a type, and the mean chance of the other ties at each end."""
    mean, mirror = chances.mean(), layout.mirror[rows]
    around = {MIRROR: np.where(mirror >= 0, chances[mirror], mean)} if layout.network.directed else {}
    for side, end in layout.ends.items():
        total, count = (
            layout.sum_by_actor(values, end)[end[rows]] for values in (chances, np.ones(len(layout)))
        )
        around[own_ties(side)] = (total - chances[rows] + mean) / count
    yield from (
        (f"{reason}: inferred", logit(values.clip(1e-3, 1 - 1e-3))) for reason, values in around.items()
    )

"""Further evidence from known labels, for the stacked method: actors' leanings, and labels close in time."""

import numpy as np
from scipy.special import logit

from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import kernel
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.ties.layout import Layout

RANK, EPOCHS, RATE, DECAY = 8, 8, 0.3, 0.03


@kernel(fastmath={"contract"})
def _fit_leanings(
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
            giving, taking = RATE / np.sqrt(squares[0, source]), RATE / np.sqrt(squares[1, target])
            givers[source, 0] += giving * (error - DECAY * givers[source, 0])
            takers[target, 0] += taking * (error - DECAY * takers[target, 0])
            for k in range(1, RANK):
                given, taken = givers[source, k], takers[target, k]
                givers[source, k] += giving * (error * taken - DECAY * given)
                takers[target, k] += taking * (error * given - DECAY * taken)


def leanings(layout: Layout, labels: np.ndarray, focus: int, rows: np.ndarray) -> np.ndarray:
    """Both ends' bias to give and to receive the type `focus`, and how well their latent tastes match."""
    rng, n_actors = derive_rng(0, "leanings"), layout.network.n_actors
    known = rng.permutation(np.flatnonzero(labels >= 0))
    ties = np.column_stack([layout.source[known], layout.target[known], labels[known] == focus])
    givers = rng.standard_normal((n_actors, RANK), np.float32) * np.float32(0.1)
    givers[:, 0] = 0
    # An actor starts with one taste in both roles, and in an undirected network keeps it.
    takers = givers.copy() if layout.network.directed else givers
    start = float(logit((ties[:, 2].sum() + 0.5) / (len(ties) + 1)))
    _fit_leanings(ties.astype(np.int32), start, givers, takers, np.full((2, n_actors), 0.3, np.float32))
    source, target = layout.source[rows], layout.target[rows]
    gives, takes, gives_back, takes_back = givers[source], takers[target], givers[target], takers[source]
    match, match_back = ((a * b)[:, 1:].sum(axis=1) for a, b in ((gives, takes), (gives_back, takes_back)))
    biases = [part[:, 0] for part in (gives, takes, gives_back, takes_back)]
    return np.column_stack([*biases, match, match_back, biases[0] + biases[1] + match])


@per_object
def _in_time_order(layout: Layout) -> list[np.ndarray]:
    """The ties by source and by target, each actor's in the order in which they formed."""
    first = layout.network.links["first"].to_numpy()
    return [np.lexsort((first, end)).astype(np.int32) for end in (layout.source, layout.target)]


def recent_labels(layout: Layout, labels: np.ndarray, focus: int, rows: np.ndarray) -> np.ndarray:
    """At both ends, the labelled ties formed just before and just after: ± for `focus`, and their nearness."""
    first, columns = layout.network.links["first"].to_numpy(), []
    span = np.log1p(np.ptp(first)) + 1
    for end, order in zip((layout.source, layout.target), _in_time_order(layout), strict=True):
        labelled, passed = labels[order] >= 0, np.empty(len(order), np.int32)
        passed[order] = np.cumsum(labelled)
        known = order[labelled]
        for steps in ((-1, -2, -3), (0, 1, 2)):
            signs, nearness = [], []
            for step in steps:
                place = passed[rows] + step
                other = known[place.clip(0, len(known) - 1)]
                found = (place >= 0) & (place < len(known)) & (end[other] == end[rows])
                signs.append(found * np.where(labels[other] == focus, 1, -1))
                nearness.append(found * (1 - np.log1p(np.abs(first[other] - first[rows])) / span))
            columns += [signs[0], 2 * signs[0] * nearness[0], np.multiply(signs, nearness).sum(axis=0)]
    return np.column_stack(columns).astype(np.float32)


def beliefs_around(layout: Layout, chances: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """As log-odds: the mirror's chance of a type, and the mean chance of the other ties at each end."""
    mean, own, mirror = chances.mean(), chances[rows], layout.mirror[rows]
    columns, ones = [np.where(mirror >= 0, chances[mirror], mean)], np.ones(len(layout))
    for end in (layout.source, layout.target):
        total, count = (layout.sum_by_actor(values, end)[end[rows]] for values in (chances, ones))
        columns.append((total - own + mean) / count)
    return logit(np.column_stack(columns).clip(1e-3, 1 - 1e-3)) / 2

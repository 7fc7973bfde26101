"""Reduce a factor graph to what its known labels leave open."""

from collections.abc import Sequence

import numpy as np

from tiecast.factorgraph.propagation import Potentials, clamp, propagate
from tiecast.factorgraph.sweeps import add_log_messages


def condition(
    unary: np.ndarray, factors: Sequence[Potentials], labels: np.ndarray
) -> tuple[np.ndarray, list[Potentials], np.ndarray]:
    """A smaller graph with the same marginals given `labels` (-1 for hidden), and each variable's number in it.

    `unary` has a row for each hidden variable. These come first in the smaller graph, and one clamped variable for
    each state then stands for all that are known to have it. A factor without a hidden variable is dropped. One
    with a single hidden variable always sends it the same message, which moves into the unary potentials.
    """
    (count, n_states), hidden = unary.shape, (labels < 0).astype(np.int8)
    numbers = labels.astype(np.uint32) + np.uint32(count)
    numbers[labels < 0] = np.arange(count)
    unary = np.vstack([unary, clamp(np.zeros((n_states, n_states)), np.arange(n_states))])
    settled: list[Potentials] = []
    remaining: list[Potentials] = []
    for group in factors:
        n_hidden = sum(hidden[column] for column in group.scopes.T)
        for kept, chosen in ((settled, n_hidden == 1), (remaining, n_hidden > 1)):
            if len(rows := np.flatnonzero(chosen)):
                scopes = numbers[group.scopes.take(rows, axis=0)]
                kept.append(Potentials(scopes, group.kinds[rows], group.log_tables))
    for group, sent in zip(settled, propagate(unary, settled, 1, 0.0).messages, strict=True):
        add_log_messages(group.scopes, sent, unary)
    return unary, remaining, numbers

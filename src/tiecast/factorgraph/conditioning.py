"""Spare belief propagation the factors that known labels have already settled."""

from collections.abc import Sequence

import numpy as np

from tiecast.factorgraph.propagation import Potentials, clamp, propagate
from tiecast.factorgraph.sweeps import add_log_messages


def condition(
    unary: np.ndarray, factors: Sequence[Potentials], labels: np.ndarray
) -> tuple[np.ndarray, list[Potentials]]:
    """A smaller graph with the same marginals given `labels` (-1 for unknown).

    A factor without a hidden variable says nothing, and one with a single hidden variable always sends it
    the same message, which moves into `unary`.
    """
    unary, hidden = clamp(unary, labels), (labels < 0).astype(np.int8)
    settled: list[Potentials] = []
    remaining: list[Potentials] = []
    for group in factors:
        n_hidden = sum(hidden.take(column) for column in group.scopes.T)
        for kept, rows in (
            (settled, np.flatnonzero(n_hidden == 1)),
            (remaining, np.flatnonzero(n_hidden > 1)),
        ):
            if len(rows):
                kept.append(Potentials(group.scopes.take(rows, axis=0), group.kinds[rows], group.log_tables))
    for group, sent in zip(settled, propagate(unary, settled, 1, 0.0).messages, strict=True):
        add_log_messages(group.scopes, sent, unary)
    return unary, remaining

"""Infer hidden types without letting beliefs run away around loops."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tiecast.factorgraph.conditioning import condition
from tiecast.factorgraph.propagation import Beliefs, Potentials, propagate

DAMPING, TOLERANCE = 0.2, 1e-3
SWEEPS, FURTHER_SWEEPS = 10, 4
STRENGTHS = (1.0, 0.7, 0.5, 0.35, 0.25)
SETTLED = 2e-4


def _weakened(factors: Sequence[Potentials], strength: float) -> list[Potentials]:
    """Factors that share no variable, as mirrors' do not, form no loop of their own and keep their strength."""
    return [
        replace(group, log_tables=group.log_tables * strength)
        if strength < 1 and np.bincount(group.scopes.ravel()).max() > 1
        else group
        for group in factors
    ]


def infer_at(
    strength: float, unary: np.ndarray, factors: Sequence[Potentials], labels: np.ndarray
) -> Beliefs:
    unary, open_factors = condition(unary, factors, labels)
    return propagate(unary, _weakened(open_factors, strength), SWEEPS, TOLERANCE, damping=DAMPING)


def infer_calmly(
    unary: np.ndarray, factors: Sequence[Potentials], labels: np.ndarray
) -> tuple[Beliefs, float]:
    """The beliefs at the greatest of `STRENGTHS` at which they settle, and that strength.

    Weights learned among known labels can be strong enough for hidden ties to talk one another into
    any type at all. Beliefs that keep moving show this, and need no label to do so. Only the factors
    between hidden ties are weakened.
    """
    unary, open_factors = condition(unary, factors, labels)
    for strength in STRENGTHS:
        weakened = _weakened(open_factors, strength)
        early = propagate(unary, weakened, SWEEPS, TOLERANCE, damping=DAMPING)
        beliefs = propagate(unary, weakened, FURTHER_SWEEPS, TOLERANCE, damping=DAMPING, start=early)
        if np.abs(beliefs.marginals - early.marginals).sum() / 2 <= SETTLED * np.sum(labels < 0):
            break
    return beliefs, strength

"""Loopy belief propagation on discrete factor graphs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from tiecast.errors import InputError
from tiecast.factorgraph import sweeps


@dataclass(frozen=True, eq=False)
class Potentials:
    """Factors of one arity: factor `i` joins `scopes[i]` (uint32) under `log_tables[kinds[i]]` (flat)."""

    scopes: np.ndarray
    kinds: np.ndarray
    log_tables: np.ndarray


@dataclass(frozen=True, eq=False)
class Beliefs:
    """What belief propagation found.

    Attributes:
        marginals: (variables, states), each row summing to 1; max-marginals under max-product.
        converged: whether no message changed by more than `tol` in the last sweep.
        sweeps: the passes made over the factors.
    """

    marginals: np.ndarray
    converged: bool
    sweeps: int
    messages: list[np.ndarray] = field(repr=False)

    @property
    def states(self) -> np.ndarray:
        """Each variable's likeliest state."""
        return self.marginals.argmax(axis=1)


def belief_propagation(
    unary: ArrayLike,
    factors: Iterable[tuple[ArrayLike, ArrayLike]],
    max_sweeps: int = 200,
    tol: float = 1e-8,
    *,
    damping: float = 0.0,
    max_product: bool = False,
    clamped: ArrayLike | None = None,
) -> Beliefs:
    """The marginals of a factor graph: exact on a tree, and the Bethe approximation elsewhere.

    Args:
        unary: (variables, states) log-potentials; `-inf` rules a state out.
        factors: pairs of `scopes`, (factors, arity) variable numbers, and the one log table that they
            share, with an axis per variable or flattened.
        max_sweeps: the most passes over the factors.
        tol: the relative change of a message below which it counts as settled.
        damping: the weight, from 0 up to 1, of a message's old value. Raise it if messages oscillate.
        max_product: find the likeliest joint state instead.
        clamped: each variable's known state, or -1.

    >>> agree = np.log([[3, 1], [1, 3]])
    >>> belief_propagation(np.zeros((2, 2)), [([[0, 1]], agree)], clamped=[1, -1]).marginals.round(2)
    array([[0.  , 1.  ],
           [0.25, 0.75]])
    """
    log_beliefs = np.array(unary, dtype=float, order="C")
    if log_beliefs.ndim != 2 or not log_beliefs.shape[1]:
        raise InputError(f"unary must have the shape (variables, states), not {log_beliefs.shape}.")
    if not 0 <= damping < 1:
        raise InputError(f"damping must be at least 0 and below 1, not {damping}.")
    if clamped is not None:
        log_beliefs = clamp(log_beliefs, np.asarray(clamped))
    if not np.isfinite(row_maxima(log_beliefs)).all():
        raise InputError("unary must hold no NaN or +inf, and must leave each variable a possible state.")
    checked = [_checked(scopes, table, *log_beliefs.shape) for scopes, table in factors if np.size(scopes)]
    return propagate(log_beliefs, checked, max_sweeps, tol, damping=damping, max_product=max_product)


def clamp(unary: np.ndarray, states: np.ndarray) -> np.ndarray:
    """`unary` with all but the known state of each variable ruled out."""
    n_variables, n_states = unary.shape
    if states.shape != (n_variables,) or not np.isin(states, np.arange(-1, n_states)).all():
        raise InputError(
            f"clamped must give each of the {n_variables} variables -1 or a state below {n_states}."
        )
    penalties = np.vstack([np.where(np.eye(n_states), 0.0, -np.inf), np.zeros(n_states)])
    return unary + penalties.take(states.astype(np.intp), axis=0)


def _checked(scopes: ArrayLike, table: ArrayLike, n_variables: int, n_states: int) -> Potentials:
    scopes, table = np.asarray(scopes), np.asarray(table, dtype=float)
    if scopes.ndim != 2 or scopes.dtype.kind not in "iu":
        raise InputError("scopes must be whole numbers in the shape (factors, arity).")
    arity = scopes.shape[1]
    if scopes.min() < 0 or scopes.max() >= n_variables:
        raise InputError(f"scopes must name variables from 0 to {n_variables - 1}.")
    if any((scopes[:, i] == scopes[:, j]).any() for i in range(arity) for j in range(i)):
        raise InputError("A factor names the same variable twice.")
    if table.shape not in {(n_states,) * arity, (n_states**arity,)}:
        raise InputError(
            f"A table over {arity} variables needs the shape {(n_states,) * arity}, not {table.shape}."
        )
    if not np.isfinite(table.max()):
        raise InputError("A table must hold no NaN or +inf, and must allow some joint state.")
    kinds = np.zeros(len(scopes), np.uint16)
    return Potentials(np.ascontiguousarray(scopes, np.uint32), kinds, table.reshape(1, -1))


def propagate(
    unary: np.ndarray,
    factors: Sequence[Potentials],
    max_sweeps: int,
    tol: float,
    *,
    damping: float = 0.0,
    max_product: bool = False,
    start: Beliefs | None = None,
) -> Beliefs:
    """`belief_propagation` on checked input. It resumes from the messages of `start`, and overwrites them."""
    log_beliefs = np.array(unary, dtype=float, order="C")
    n_states = log_beliefs.shape[1]
    messages = start.messages if start else [np.ones((*f.scopes.shape, n_states - 1)) for f in factors]
    if start:
        for potentials, sent in zip(factors, messages, strict=True):
            sweeps.add_log_messages(potentials.scopes, sent, log_beliefs)
    tables = [np.exp(f.log_tables - f.log_tables.max(axis=1, keepdims=True)) for f in factors]
    arguments = [(f.scopes, f.kinds, t, m) for f, t, m in zip(factors, tables, messages, strict=True)]
    by_odds = n_states == 2 and not max_product and all(map(_suits_odds, factors))
    if by_odds:
        excess = log_beliefs[:, 1] - log_beliefs[:, 0]
        odds = excess.clip(-sweeps.LARGEST_LOG_ODDS, sweeps.LARGEST_LOG_ODDS)
        excess -= odds
        np.exp(odds, out=odds)

    def sweep(given: tuple[np.ndarray, ...], backward: bool) -> float:
        if by_odds:
            return float(sweeps.sweep_odds(*given, odds, excess, float(damping), backward))
        arity = given[0].shape[1]
        work = (log_beliefs, sweeps.table_cells(n_states, arity), np.empty((3, arity, n_states)))
        return float(sweeps.sweep_states(*given, *work, float(damping), backward, bool(max_product)))

    done, converged = 0, not factors
    while done < max_sweeps and not converged:
        # Going back and forth carries evidence along a whole chain in two sweeps.
        backward = done % 2 == 1
        changes = [sweep(given, backward) for given in arguments[:: -1 if backward else 1]]
        done, converged = done + 1, all(change <= tol for change in changes)
    if by_odds:
        marginals = log_beliefs  # Its memory is free by now.
        marginals[:, 0] = 1 / (1 + odds)
        marginals[:, 1] = odds * marginals[:, 0]
        certain = np.flatnonzero(np.isinf(excess))
        marginals[certain] = marginals[certain].round()
        return Beliefs(marginals, converged, done, messages)
    return Beliefs(normalized(log_beliefs), converged, done, messages)


def _suits_odds(potentials: Potentials) -> bool:
    widest = np.ptp(potentials.log_tables, axis=1).max()
    return potentials.scopes.shape[1] in (2, 3) and bool(widest <= sweeps.WIDEST_ODDS_TABLE)


def row_maxima(values: np.ndarray) -> np.ndarray:
    # Many times faster than `max(axis=1)` on rows this short.
    return reduce(np.maximum, values.T)


def normalized(log_values: np.ndarray) -> np.ndarray:
    """Each row as probabilities."""
    values = np.exp(log_values - row_maxima(log_values)[:, None])
    return values / reduce(np.add, values.T)[:, None]

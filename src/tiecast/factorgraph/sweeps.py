"""One pass of belief propagation over a set of factors, each seeing the messages of those before it.

A message is stored as each state's ratio to state 0: an array (factors, arity, states - 1). A sweep
returns the largest relative change that a message asked for, measured before damping.
"""

import numpy as np

from tiecast.runtime.kernels import kernel

# Two-state sweeps multiply odds, with no exp or log. Within these limits no product overflows, and the
# log-odds held back in `excess` could change no message by more than exp(-40).
WIDEST_ODDS_TABLE = 100.0
LARGEST_LOG_ODDS = 240.0
HIGH_ODDS = float(np.exp(LARGEST_LOG_ODDS - 1))
LOW_ODDS = 1 / HIGH_ODDS
SMALLEST_MESSAGE = 1e-300


@kernel
def _saturated(odds: float, excess: np.ndarray, variable: int) -> float:
    total = np.log(odds) + excess[variable]
    kept = min(max(total, -LARGEST_LOG_ODDS), LARGEST_LOG_ODDS)
    excess[variable] = total - kept
    return np.exp(kept)


@kernel
def _damped(old: float, new: float, damping: float) -> float:
    """A weighted mean that, like the geometric one, treats both states alike, but needs no logarithm."""
    middle = np.sqrt(old) * np.sqrt(new)
    return middle * (damping * old + (1 - damping) * middle) / (damping * middle + (1 - damping) * old)


@kernel(fastmath={"contract"})
def sweep_odds(
    scopes: np.ndarray,
    kinds: np.ndarray,
    tables: np.ndarray,
    messages: np.ndarray,
    odds: np.ndarray,
    excess: np.ndarray,
    damping: float,
    backward: bool,
) -> float:
    """Sum-product for pairs or triples of two-state variables, whose log-odds are log(odds) + excess."""
    count, arity = scopes.shape
    change = 0.0
    for step in range(count):
        factor = np.uint32(count - 1 - step if backward else step)
        kind = kinds[factor]
        inverse_a, inverse_b = 1 / messages[factor, 0, 0], 1 / messages[factor, 1, 0]
        a, b = odds[scopes[factor, 0]] * inverse_a, odds[scopes[factor, 1]] * inverse_b
        t0, t1, t2, t3 = tables[kind, 0], tables[kind, 1], tables[kind, 2], tables[kind, 3]
        c = to_c = inverse_c = 1.0
        if arity == 3:
            t4, t5, t6, t7 = tables[kind, 4], tables[kind, 5], tables[kind, 6], tables[kind, 7]
            inverse_c = 1 / messages[factor, 2, 0]
            c = odds[scopes[factor, 2]] * inverse_c
            to_c = (t1 + t3 * b + a * (t5 + t7 * b)) / (t0 + t2 * b + a * (t4 + t6 * b))
            t0, t1, t2, t3 = t0 + t1 * c, t2 + t3 * c, t4 + t5 * c, t6 + t7 * c
        to_a, to_b = (t2 + t3 * b) / (t0 + t1 * b), (t1 + t3 * a) / (t0 + t2 * a)
        asked = max(abs(to_a * inverse_a - 1), abs(to_b * inverse_b - 1), abs(to_c * inverse_c - 1))
        change = max(change, asked)
        for place in range(3):
            if place == arity:
                break
            cavity = a if place == 0 else b if place == 1 else c
            message = to_a if place == 0 else to_b if place == 1 else to_c
            if damping > 0:
                message = _damped(messages[factor, place, 0], message, damping)
            messages[factor, place, 0] = message
            variable = scopes[factor, place]
            updated = cavity * message
            if LOW_ODDS < updated < HIGH_ODDS and LOW_ODDS < odds[variable] < HIGH_ODDS:
                odds[variable] = updated
            elif abs(excess[variable]) < np.inf:
                odds[variable] = _saturated(updated, excess, variable)
    return change


@kernel
def sweep_states(
    scopes: np.ndarray,
    kinds: np.ndarray,
    tables: np.ndarray,
    messages: np.ndarray,
    log_beliefs: np.ndarray,
    cells: np.ndarray,
    scratch: np.ndarray,
    damping: float,
    backward: bool,
    maximize: bool,
) -> float:
    """Sum- or max-product for any states and arity. `cells` lists the states of each cell of a table."""
    count, arity = scopes.shape
    n_states = log_beliefs.shape[1]
    old, cavity, new = scratch[0], scratch[1], scratch[2]
    change = 0.0
    for step in range(count):
        factor = count - 1 - step if backward else step
        for place in range(arity):
            largest = -np.inf
            for state in range(n_states):
                old[place, state] = np.log(messages[factor, place, state - 1]) if state else 0.0
                cavity[place, state] = log_beliefs[scopes[factor, place], state] - old[place, state]
                largest = max(largest, cavity[place, state])
            for state in range(n_states):
                cavity[place, state] = np.exp(cavity[place, state] - largest)
                new[place, state] = SMALLEST_MESSAGE
        for cell in range(len(cells)):
            for place in range(arity):
                term = tables[kinds[factor], cell]
                for other in range(arity):
                    if other != place:
                        term *= cavity[other, cells[cell, other]]
                state = cells[cell, place]
                new[place, state] = max(new[place, state], term) if maximize else new[place, state] + term
        for place in range(arity):
            for state in range(1, n_states):
                asked = np.log(new[place, state] / new[place, 0]) - old[place, state]
                change = max(change, abs(asked))
                messages[factor, place, state - 1] = np.exp(old[place, state] + (1 - damping) * asked)
                log_beliefs[scopes[factor, place], state] += (1 - damping) * asked
    return change


@kernel
def add_log_messages(scopes: np.ndarray, messages: np.ndarray, log_beliefs: np.ndarray) -> None:
    for factor in range(len(scopes)):
        for place in range(scopes.shape[1]):
            for state in range(messages.shape[2]):
                log_beliefs[scopes[factor, place], state + 1] += np.log(messages[factor, place, state])


def table_cells(n_states: int, arity: int) -> np.ndarray:
    """The variables' states at each cell of a flattened table: (n_states**arity, arity)."""
    return np.ascontiguousarray(np.indices((n_states,) * arity).reshape(arity, -1).T)

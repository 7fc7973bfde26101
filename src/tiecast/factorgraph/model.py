"""Exponential-linear factor graphs. Weights have names, and all that bear one name share them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
from scipy import sparse

from tiecast.factorgraph.conditioning import condition
from tiecast.factorgraph.propagation import Beliefs, Potentials, propagate
from tiecast.factorgraph.sweeps import table_cells

Weights = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Factors:
    """Factors of one arity whose log tables are linear in the weights called `name`. See `make_factors`.

    Factor `i` joins `scopes[i]` under table `kinds[i]`; the tables, end to end, are `basis @ weights`.
    """

    name: str
    scopes: np.ndarray
    kinds: np.ndarray
    basis: sparse.csr_array

    def potentials(self, weights: Weights, n_states: int) -> Potentials:
        tables = (self.basis @ weights[self.name]).reshape(-1, n_states ** self.scopes.shape[1])
        return Potentials(self.scopes, self.kinds, tables)


def make_factors(
    name: str,
    scopes: np.ndarray,
    n_states: int = 2,
    *,
    symmetric: bool = False,
    kinds: np.ndarray | None = None,
    features: np.ndarray | None = None,
    strengths: np.ndarray | None = None,
) -> Factors:
    """Factors over the rows of `scopes`, each of distinct variables, with one weight per cell by default.

    Args:
        symmetric: cells that differ only in the order of their states share a weight.
        kinds, features: instead, factor `i` has the log table `features[kinds[i]] @ weights`, where
            `features` is (kinds, n_states**arity, weights).
        strengths: a multiplier in (0, 1] of each factor's log table, rounded to a power of √2. It keeps
            a variable with many factors from being overwhelmed; see `crowding_strengths`.
    """
    if features is None:
        features = cell_indicators(n_states, scopes.shape[1], symmetric)[None]
    kinds = np.zeros(len(scopes), np.uint16) if kinds is None else kinds.astype(np.uint16)
    basis = sparse.csr_array(features.reshape(-1, features.shape[2]), dtype=float)
    if strengths is not None and len(scopes):
        levels = np.rint(-2 * np.log2(strengths)).astype(np.uint16)
        kinds = kinds + levels * np.uint16(len(features))
        basis = sparse.vstack([basis * 2 ** (-level / 2) for level in range(levels.max() + 1)], format="csr")
    return Factors(name, np.ascontiguousarray(scopes, np.uint32), kinds, basis)


def cell_indicators(n_states: int, arity: int, symmetric: bool = False) -> np.ndarray:
    """(cells, weights): which weight each cell of a table takes."""
    cells = table_cells(n_states, arity)
    _, weight = np.unique(np.sort(cells, axis=1) if symmetric else cells, axis=0, return_inverse=True)
    return np.eye(weight.max() + 1)[weight]


def crowding_strengths(scopes: np.ndarray, power: float = 0.5, busiest: bool = True) -> np.ndarray:
    """Per factor, load to the power `-power`, where a variable's load is its number of these factors.

    A factor takes the load of its `busiest` variable, or else the geometric mean of them all.
    """
    size = int(scopes.max(initial=0)) + 1
    counts = sum(np.bincount(column, minlength=size) for column in scopes.T)
    log_load = np.log(np.maximum(counts, 1), dtype=np.float32)
    loads = (log_load[column] for column in scopes.T)
    return np.exp(-power * (reduce(np.maximum, loads) if busiest else sum(loads) / scopes.shape[1]))


@dataclass(frozen=True, eq=False)
class FactorGraph:
    """Variables with attributes, joined by factors, some with known labels.

    Attributes:
        labels: each variable's known state, or -1.
        attributes: named, standardised blocks (variables, features), each with weights (features, states).
        name: the name of the states' own weights, the intercept.
    """

    labels: np.ndarray
    attributes: Mapping[str, np.ndarray] = field(default_factory=dict)
    factors: Sequence[Factors] = ()
    n_states: int = 2
    name: str = "intercept"

    def zero_weights(self) -> Weights:
        weights: Weights = {self.name: np.zeros(self.n_states)}
        weights |= {
            name: np.zeros((block.shape[1], self.n_states)) for name, block in self.attributes.items()
        }
        return weights | {factors.name: np.zeros(factors.basis.shape[1]) for factors in self.factors}

    def unary(self, weights: Weights) -> np.ndarray:
        unary = np.tile(weights[self.name], (len(self.labels), 1))
        for name, block in self.attributes.items():
            unary += block @ weights[name].astype(np.result_type(block, np.float32))
        return unary

    def potentials(self, weights: Weights) -> list[Potentials]:
        return [factors.potentials(weights, self.n_states) for factors in self.factors]

    def infer(
        self, weights: Weights, *, max_sweeps: int = 30, tol: float = 1e-3, damping: float = 0.0
    ) -> Beliefs:
        """Every variable's marginals, given the known labels."""
        hidden = self.unary(weights)[self.labels < 0]
        unary, factors, numbers = condition(hidden, self.potentials(weights), self.labels)
        beliefs = propagate(unary, factors, max_sweeps, tol, damping=damping)
        return replace(beliefs, marginals=beliefs.marginals[numbers])


@dataclass(frozen=True, eq=False)
class Fit:
    """Learned weights, and the objective per known label after each step."""

    weights: Weights
    trace: list[float]


def joint_zero_weights(graphs: Sequence[FactorGraph]) -> Weights:
    weights: Weights = {}
    for graph in graphs:
        for name, zeros in graph.zero_weights().items():
            if weights.setdefault(name, zeros).shape != zeros.shape:
                raise ValueError(f"The weights called {name!r} have different shapes in two graphs.")
    return weights


def flatten(weights: Weights) -> np.ndarray:
    return np.concatenate([values.ravel() for values in weights.values()])


def unflatten(vector: np.ndarray, like: Weights) -> Weights:
    """Named views into `vector`."""
    pieces = np.split(vector, np.cumsum([values.size for values in like.values()])[:-1])
    return {name: piece.reshape(like[name].shape) for name, piece in zip(like, pieces, strict=True)}

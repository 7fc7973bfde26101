"""Learn from partial labels by the likelihood's gradient: expected features when clamped, less when free."""

from collections.abc import Sequence

import numpy as np

from tiecast.factorgraph.model import FactorGraph, Fit, Weights, flatten, joint_zero_weights, unflatten
from tiecast.factorgraph.propagation import Beliefs, clamp, propagate
from tiecast.factorgraph.sweeps import add_log_messages, table_cells
from tiecast.runtime.kernels import kernel, map_threads


@kernel
def _count_cells(
    scopes: np.ndarray,
    kinds: np.ndarray,
    tables: np.ndarray,
    messages: np.ndarray,
    marginals: np.ndarray,
    cells: np.ndarray,
    cavity: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
) -> float:
    """Add each factor's joint beliefs to `counts`. Returns the sum of their log normalisers."""
    log_normalizers = 0.0
    for factor in range(len(scopes)):
        kind = kinds[factor]
        for place in range(scopes.shape[1]):
            variable = scopes[factor, place]
            cavity[place, 0] = marginals[variable, 0]
            for state in range(1, marginals.shape[1]):
                cavity[place, state] = marginals[variable, state] / messages[factor, place, state - 1]
        total = 1e-300
        for cell in range(len(cells)):
            term = tables[kind, cell]
            for place in range(scopes.shape[1]):
                term *= cavity[place, np.uint32(cells[cell, place])]
            terms[cell] = term
            total += term
        log_normalizers += np.log(total)
        for cell in range(len(cells)):
            counts[kind, cell] += terms[cell] * (1 / total)
    return log_normalizers


def expectations(graph: FactorGraph, weights: Weights, beliefs: Beliefs) -> tuple[float, Weights]:
    """The Bethe estimate of the log partition function, and its gradient: the expected features."""
    marginals, unary = beliefs.marginals, graph.unary(weights)
    expected = graph.zero_weights()
    expected[graph.name] += np.ones(len(marginals)) @ marginals
    for name, block in graph.attributes.items():
        expected[name] += block.T @ marginals.astype(np.result_type(block, np.float32))
    log_partition = 0.0
    for factors, sent in zip(graph.factors, beliefs.messages, strict=True):
        log_tables = factors.potentials(weights, graph.n_states).log_tables
        cells = table_cells(graph.n_states, factors.scopes.shape[1])
        counts, cavity = np.zeros(log_tables.shape), np.empty((cells.shape[1], graph.n_states))
        given = (factors.scopes, factors.kinds, np.exp(log_tables), sent, marginals, cells)
        log_partition += _count_cells(*given, cavity, np.empty(len(cells)), counts)
        expected[factors.name] += factors.basis.T @ counts.ravel()
        add_log_messages(factors.scopes, sent, unary)
    # Any possible state gives a variable's normaliser; the likeliest does so most accurately.
    likeliest = np.arange(len(unary)), beliefs.states
    return log_partition + float((unary[likeliest] - np.log(marginals[likeliest])).sum()), expected


class Likelihood:
    """The log-likelihood of the known labels of several graphs. Each call resumes the last one's messages."""

    def __init__(self, graphs: Sequence[FactorGraph], max_sweeps: int, tol: float, damping: float) -> None:
        self.graphs, self.max_sweeps, self.tol, self.damping = graphs, max_sweeps, tol, damping
        self._beliefs: dict[tuple[FactorGraph, bool], Beliefs] = {}

    def __call__(self, weights: Weights) -> tuple[float, Weights]:
        """Its value and gradient."""

        def run(task: tuple[FactorGraph, bool]) -> tuple[float, Weights]:
            graph, clamped = task
            unary = clamp(graph.unary(weights), graph.labels) if clamped else graph.unary(weights)
            given = unary, graph.potentials(weights), self.max_sweeps, self.tol
            self._beliefs[task] = propagate(*given, damping=self.damping, start=self._beliefs.get(task))
            return expectations(graph, weights, self._beliefs[task])

        tasks = [(graph, clamped) for graph in self.graphs for clamped in (True, False)]
        value, gradient = 0.0, {name: np.zeros_like(values) for name, values in weights.items()}
        for (_, clamped), (log_partition, expected) in zip(tasks, map_threads(run, tasks), strict=True):
            sign = 1 if clamped else -1
            value += sign * log_partition
            for name, values in expected.items():
                gradient[name] += sign * values
        return value, gradient


def fit_likelihood(
    graphs: Sequence[FactorGraph],
    start: Weights | None = None,
    *,
    l2: float = 1.0,
    steps: int = 60,
    rate: float = 0.05,
    sweeps: int = 4,
    damping: float = 0.2,
) -> Fit:
    """Maximise the likelihood of the known labels, less `l2 / 2` times the squared weights.

    Plain gradient steps oscillate, so this takes Adam's, at a `rate` that falls to zero. Start from the
    weights of `fit_pseudolikelihood`; those missing from `start` begin at zero.
    """
    zeros = joint_zero_weights(graphs)
    vector = flatten({name: (start or {}).get(name, zero) for name, zero in zeros.items()})
    n_known = max(sum(int((graph.labels >= 0).sum()) for graph in graphs), 1)
    likelihood = Likelihood(graphs, sweeps, 1e-3, damping)
    mean, square, trace = np.zeros_like(vector), np.zeros_like(vector), []
    for step in range(1, steps + 1):
        value, gradients = likelihood(unflatten(vector, zeros))
        trace.append(float(value - l2 / 2 * vector @ vector) / n_known)
        gradient = (flatten(gradients) - l2 * vector) / n_known
        mean += 0.2 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        direction = mean / (1 - 0.8**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
        vector = vector + rate * min(step / 5, 1) * (1 - (step - 1) / steps) * direction
    return Fit(unflatten(vector, zeros), trace)

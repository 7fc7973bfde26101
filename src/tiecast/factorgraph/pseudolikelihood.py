"""Learn by pseudo-likelihood: predict each known label from its attributes and its neighbours' labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from tiecast.factorgraph.model import FactorGraph, Fit, Weights, flatten, joint_zero_weights, unflatten
from tiecast.factorgraph.propagation import normalized
from tiecast.factorgraph.sweeps import table_cells
from tiecast.runtime.kernels import kernel
from tiecast.runtime.randomness import derive_rng


@kernel
def _add_factor_features(
    scopes: np.ndarray,
    kinds: np.ndarray,
    basis: tuple[np.ndarray, np.ndarray, np.ndarray],
    cells: np.ndarray,
    states: np.ndarray,
    row_of: np.ndarray,
    features: np.ndarray,
) -> None:
    """Sum the features of each chosen variable's factors, by its state, over the others' `states`."""
    starts, columns, values = basis
    for factor in range(len(scopes)):
        for place in range(scopes.shape[1]):
            row = row_of[scopes[factor, place]]
            if row < 0:
                continue
            for cell in range(len(cells)):
                chance = 1.0
                for other in range(scopes.shape[1]):
                    if other != place:
                        chance *= states[scopes[factor, other], cells[cell, other]]
                if chance > 0:
                    line = kinds[factor] * len(cells) + cell
                    for entry in range(starts[line], starts[line + 1]):
                        features[row, cells[cell, place], columns[entry]] += chance * values[entry]


class _Conditionals:
    """The known labels at `rows` as a multinomial regression. The graph has the attributes of these rows alone."""

    def __init__(self, graph: FactorGraph, guesses: np.ndarray | None, rows: np.ndarray) -> None:
        self.name, self.truth = graph.name, np.eye(graph.n_states)[graph.labels[rows]]
        self.attributes = graph.attributes
        self.factors: dict[str, np.ndarray] = {}
        if not graph.factors:
            return
        shares = (self.truth.sum(axis=0) + 1) / (len(rows) + graph.n_states)
        states = np.vstack([np.eye(graph.n_states), shares], dtype=np.float32).take(graph.labels, axis=0)
        if guesses is not None:
            np.copyto(states, guesses, where=graph.labels[:, None] < 0)
        row_of = np.full(len(states), -1, np.int32)
        row_of[rows] = np.arange(len(rows))
        for factors in graph.factors:
            basis = factors.basis
            features = np.zeros((len(rows), graph.n_states, basis.shape[1]), np.float32)
            lines = (basis.indptr.astype(np.int64), basis.indices.astype(np.int64), basis.data)
            cells = table_cells(graph.n_states, factors.scopes.shape[1])
            _add_factor_features(factors.scopes, factors.kinds, lines, cells, states, row_of, features)
            contrasts = (features[:, 1:] - features[:, :1]).reshape(-1, basis.shape[1])
            self.factors[factors.name] = self.factors.get(factors.name, 0) + contrasts

    def add_curvature(self, curvature: Weights) -> None:
        curvature[self.name] += len(self.truth)
        for name, block in self.attributes.items():
            curvature[name] += np.square(block).sum(axis=0)[:, None]
        for name, block in self.factors.items():
            curvature[name] += np.square(block).sum(axis=0)

    def add_gradient(self, weights: Weights, gradient: Weights) -> float:
        """Returns the log pseudo-likelihood."""
        scores = np.tile(weights[self.name], (len(self.truth), 1))
        for name, block in self.attributes.items():
            scores += block @ weights[name].astype(np.result_type(block, np.float32))
        for name, block in self.factors.items():
            scores[:, 1:] += (block @ weights[name].astype(np.float32)).reshape(
                len(scores), scores.shape[1] - 1
            )
        chances = normalized(scores)
        errors = (self.truth - chances).astype(np.float32)
        gradient[self.name] += np.ones(len(errors)) @ errors
        for name, block in self.attributes.items():
            gradient[name] += block.T @ errors
        for name, block in self.factors.items():
            gradient[name] += errors[:, 1:].ravel() @ block
        return float(np.log(np.einsum("ij,ij->i", chances, self.truth) + 1e-300).sum())


def fit_pseudolikelihood(
    graphs: Sequence[FactorGraph],
    guesses: Sequence[np.ndarray | None] | None = None,
    *,
    l2: float = 1.0,
    steps: int = 150,
    most_labels: int | Sequence[int] = 100_000,
    seed: int = 0,
    rows: Sequence[np.ndarray] | None = None,
) -> Fit:
    """Maximise the pseudo-likelihood of the known labels, less `l2 / 2` times the squared weights.

    Args:
        graphs: learned jointly; they share the weights that they name alike.
        guesses: per graph, (variables, states) probabilities that stand in for hidden neighbours; by
            default the known labels' shares. They must not depend on nearby labels, or they give away
            the label being predicted.
        most_labels: a graph with more known labels is learned from a uniform sample of this many;
            one number, or one per graph.
        rows: per graph, the known variables to learn from, in place of that sample. The graph's blocks of
            attributes then hold these rows alone, in this order, which saves a large graph's memory.
    """
    parts = []
    limits = np.broadcast_to(most_labels, len(graphs))
    for number, (graph, guess) in enumerate(zip(graphs, guesses or [None] * len(graphs), strict=True)):
        if rows:
            parts.append(_Conditionals(graph, guess, rows[number]))
            continue
        known = np.flatnonzero(graph.labels >= 0)
        if len(known) > limits[number]:
            known = np.sort(derive_rng(seed, "pseudolikelihood").choice(known, limits[number], replace=False))
        attributes = {name: block[known] for name, block in graph.attributes.items()}
        parts.append(_Conditionals(replace(graph, attributes=attributes), guess, known))
    n_known = max(sum(len(part.truth) for part in parts), 1)
    curvature = joint_zero_weights(graphs)
    for part in parts:
        part.add_curvature(curvature)
    # L-BFGS works on rescaled weights, since counts of factors vary far more than attributes do.
    scale = np.sqrt(n_known / (0.1 * flatten(curvature) + l2 + 1e-9))

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        vector = scaled * scale
        gradient = -l2 * vector
        weights, views = unflatten(vector, curvature), unflatten(gradient, curvature)
        value = sum(part.add_gradient(weights, views) for part in parts) - l2 / 2 * vector @ vector
        return -value / n_known, -gradient * scale / n_known

    trace: list[float] = []
    found = minimize(
        loss,
        np.zeros(len(scale)),
        jac=True,
        method="L-BFGS-B",
        callback=lambda intermediate_result: trace.append(-float(intermediate_result.fun)),
        options={"maxiter": steps, "ftol": 1e-6, "maxcor": 20},
    )
    return Fit(unflatten(found.x * scale, curvature), trace)

"""Hundreds of leading eigenvectors of a large symmetric operator, by Chebyshev subspace iteration."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from tiecast.runtime.arrays import blocks

Operator = Callable[[np.ndarray], np.ndarray]

COLUMNS_AT_ONCE = 64
ROWS_AT_ONCE = 32_768
LONG_BASIS = 300_000
LANCZOS_STEPS = 20
# A filter may favour the top eigenvector by this much before float32 loses the others.
LARGEST_GAIN = 1000
HIGHEST_DEGREE = 10


def leading_eigenpairs(
    operator: Operator,
    size: int,
    count: int,
    rng: np.random.Generator,
    rounds: int = 5,
    start: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenvalues, descending, and their float32 eigenvectors as columns.

    `operator` multiplies a block of columns. Small problems are solved exactly. In large ones the last
    few vectors are approximate, and the memory needed is little more than the result's. `start`, a float32
    basis that is overwritten, replaces the random one.
    """
    if size <= max(3 * count, 600):
        values, vectors = linalg.eigh(operator(np.eye(size, dtype=np.float32)), driver="evd")
        return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])
    lowest, highest = _spectral_range(operator, size, rng)
    basis = rng.standard_normal((size, count), dtype=np.float32) if start is None else start
    if highest - lowest < 1e-6:
        return np.zeros(count, np.float32), np.zeros_like(basis)
    floor, cut = lowest + 0.05 * (highest - lowest), 0.0
    for remaining in reversed(range(rounds)):
        for columns in _column_blocks(basis):
            basis[:, columns] = _filtered(operator, basis[:, columns], lowest, max(cut, floor), highest)
        if not remaining:
            # Filtered columns are nearly parallel. Only the last round needs the precision that this restores.
            _rotate(basis, _orthonormalising(basis))
        values = _rotate_to_ritz_vectors(operator, basis)
        cut = min(values[-1], highest - 0.02 * (highest - lowest))
    return values, basis


def _column_blocks(basis: np.ndarray) -> list[slice]:
    """Filtering a block takes four times its memory, so a long basis gets narrower ones."""
    return blocks(basis.shape[1], COLUMNS_AT_ONCE if len(basis) <= LONG_BASIS else COLUMNS_AT_ONCE // 4)


def _spectral_range(operator: Operator, size: int, rng: np.random.Generator) -> tuple[float, float]:
    """Slightly beyond the extreme eigenvalues, from a few Lanczos steps."""
    vector = rng.standard_normal((size, 1), dtype=np.float32)
    previous, length = np.zeros_like(vector), float(np.linalg.norm(vector))
    diagonal: list[float] = []
    lengths = []
    while len(diagonal) < LANCZOS_STEPS and length > 1e-5:
        vector /= length
        image = operator(vector) - length * previous
        diagonal.append(float(np.sum(image * vector)))
        previous, vector = vector, image - diagonal[-1] * vector
        length = float(np.linalg.norm(vector))
        lengths.append(length)
    values = linalg.eigvalsh_tridiagonal(diagonal, lengths[:-1])
    margin = 0.01 * (values[-1] - values[0])
    return values[0] - margin, values[-1] + margin


def _filtered(operator: Operator, block: np.ndarray, lowest: float, cut: float, highest: float) -> np.ndarray:
    """Damp the eigenvalues from `lowest` to `cut`, and raise those above."""
    centre, radius = float(cut + lowest) / 2, float(cut - lowest) / 2
    growth = np.arccosh(max((highest - centre) / radius, 1.001))
    degree = int(np.clip(np.arccosh(LARGEST_GAIN) / growth, 1, HIGHEST_DEGREE))
    previous, current = np.zeros(1, np.float32), np.ascontiguousarray(block)
    for step in range(degree):
        following = operator(current)
        following -= centre * current
        following *= (2 if step else 1) / radius
        following -= previous
        previous, current = current, following
    return current / np.sqrt(np.einsum("ij,ij->j", current, current))


def _orthonormalising(basis: np.ndarray) -> np.ndarray:
    """The matrix whose product with `basis` has orthonormal columns."""
    spreads, axes = linalg.eigh((basis.T @ basis).astype(np.float64), driver="evd")
    return axes / np.sqrt(np.maximum(spreads, 1e-6 * spreads[-1]))


def _rotate_to_ritz_vectors(operator: Operator, basis: np.ndarray) -> np.ndarray:
    """Turn `basis`, in place, into the best eigenvectors within its span; return their values."""
    count = basis.shape[1]
    projected = np.zeros((count, count))
    for columns in _column_blocks(basis):
        below = slice(columns.start, count)
        projected[below, columns] = basis[:, below].T @ operator(basis[:, columns])
    symmetric, change = np.tril(projected) + np.tril(projected, -1).T, _orthonormalising(basis)
    values, axes = linalg.eigh(change.T @ symmetric @ change, driver="evd")
    _rotate(basis, change @ axes[:, ::-1])
    return values[::-1].astype(np.float32)


def _rotate(basis: np.ndarray, rotation: np.ndarray) -> None:
    rotation = np.ascontiguousarray(rotation, dtype=np.float32)
    for rows in blocks(len(basis), ROWS_AT_ONCE):
        basis[rows] = basis[rows] @ rotation

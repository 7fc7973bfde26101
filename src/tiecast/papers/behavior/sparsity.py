"""The talk's tables about the dimensions themselves: their density, memory and cost."""

import time
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.intervals import interval
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.behavior.socio_dim import extractor

YOUTUBE_EXPONENT, YOUTUBE_DIMENSIONS = 2.14, 1000
EXPONENTS = (2.05, YOUTUBE_EXPONENT, 2.5, 3.0)
CLUSTER_COUNTS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
EXAMPLE_TIES = ("12", "13", "14", "23", "34", "45", "46", "56", "57", "58", "67", "68", "78", "79")
EXAMPLE_STARTS = 30
SMALLEST_TAIL = 10
MOST_STARTS = 60


def degree_bound(degrees: np.ndarray, n_dimensions: int) -> float:
    """Σ min(degree, k) / (n·k), which holds exactly."""
    return float(np.minimum(degrees, n_dimensions).mean() / n_dimensions)


def power_law_bound(exponent: float, n_dimensions: ArrayLike) -> np.ndarray:
    """The same bound if degrees follow a power law from 1 upwards, with an exponent above 2."""
    k, mean_degree = np.asarray(n_dimensions, dtype=float), (exponent - 1) / (exponent - 2)
    return mean_degree / k - (mean_degree - 1) * k ** (1 - exponent)


def power_law_tail(degrees: ArrayLike, exponent: float, start: int) -> np.ndarray:
    """Among degrees of at least `start`, the share that reach each of `degrees`."""
    return ((np.asarray(degrees) - 0.5) / (start - 0.5)) ** (1 - exponent)


def fit_power_law(degrees: np.ndarray) -> tuple[float, int]:
    """The exponent by maximum likelihood, and the degree from which the law fits best.

    The start minimises the Kolmogorov–Smirnov distance, as in Clauset, Shalizi & Newman (2009).
    """
    values, counts = np.unique(degrees[degrees > 0], return_counts=True)
    reaching = np.cumsum(counts[::-1])[::-1]
    usable = np.count_nonzero(reaching[:-2] >= SMALLEST_TAIL)
    if not usable:
        raise NotApplicable("The degrees vary too little to fit a power law.")
    fits = []
    for first in np.unique(np.geomspace(1, usable, MOST_STARTS).round().astype(int) - 1):
        start, tail = int(values[first]), values[first:]
        exponent = 1 + reaching[first] / np.sum(counts[first:] * np.log(tail / (start - 0.5)))
        distance = np.abs(reaching[first:] / reaching[first] - power_law_tail(tail, exponent, start)).max()
        fits.append((distance, float(exponent), start))
    return min(fits)[1:]


def density_of(dimensions: sparse.csr_array) -> float:
    return dimensions.nnz / (dimensions.shape[0] * dimensions.shape[1])


def sparsity(network: Network, store: DimensionStore, talk_tables: bool) -> pd.DataFrame:
    """Memory is that of the arrays, with ModMax's dense one in float32 as well."""
    dimensions = store.of(network)
    n_actors, count = dimensions.shape
    bound = degree_bound(np.diff(network.skeleton.indptr), count)
    sparse_bytes, dense_bytes = 8 * dimensions.nnz + 4 * (n_actors + 1), 4 * n_actors * count
    statistics = {
        "dimensions": count,
        "density": density_of(dimensions),
        "degree_bound": bound,
        "density_over_bound": density_of(dimensions) / bound,
        "edgecluster_megabytes": sparse_bytes / 1e6,
        "modmax_megabytes": dense_bytes / 1e6,
        "memory_reduction": 1 - sparse_bytes / dense_bytes,
    }
    if talk_tables:
        statistics["youtube_bound"] = float(power_law_bound(YOUTUBE_EXPONENT, YOUTUBE_DIMENSIONS))
    return pd.DataFrame({"statistic": list(statistics), **interval(list(statistics.values()), 0)})


def extraction_times(network: Network, store: DimensionStore) -> pd.DataFrame:
    count, rows = store.of(network).shape[1], []
    for name in ("EdgeCluster", "ModMax", "NodeCluster"):
        with suppress(NotApplicable):
            method = extractor(name, count, network.n_actors, store.seed)
            method.fit(_example_graph())  # Compiles the kernels.
            started = time.perf_counter()
            method.fit_transform(network.skeleton)
            rows.append((name, count, time.perf_counter() - started))
    return pd.DataFrame(rows, columns=["method", "dimensions", "seconds"])


def density_bounds(network: Network, store: DimensionStore) -> pd.DataFrame:
    """Density against k: as measured, as this network's degrees bound it, and as power laws do."""
    degrees, rows = np.diff(network.skeleton.indptr), []
    for count in CLUSTER_COUNTS:
        method = extractor("EdgeCluster", count, network.n_actors, store.seed)
        measured = density_of(method.fit_transform(network.skeleton))
        rows += [
            ("measured", count, measured),
            ("bound from these degrees", count, degree_bound(degrees, count)),
        ]
        rows += [(f"power law {alpha:g}", count, float(power_law_bound(alpha, count))) for alpha in EXPONENTS]
    return pd.DataFrame(rows, columns=["curve", "dimensions", "density"])


def degree_distribution(network: Network) -> pd.DataFrame:
    """The share of actors that reach each degree, and the power law fitted to its tail."""
    degrees = np.sort(np.diff(network.skeleton.indptr))
    exponent, start = fit_power_law(degrees)
    points = np.union1d(np.geomspace(1, degrees[-1], 40).round().astype(int), [start])
    shares = 1 - np.searchsorted(degrees, points) / len(degrees)
    tail = points[points >= start]
    fitted = shares[points == start] * power_law_tail(tail, exponent, start)
    curves = [
        pd.DataFrame({"curve": "measured", "degree": points, "share": shares}),
        pd.DataFrame({"curve": "fit", "degree": tail, "share": fitted}),
    ]
    return pd.concat(curves, ignore_index=True).assign(exponent=exponent)


def example_partition(seed: int) -> pd.DataFrame:
    """The most cohesive of several two-cluster partitions of a network of nine actors."""
    from tiecast.dimensions.edge_cluster import EdgeCluster

    starts = (derive_seed(seed, "example", start) for start in range(EXAMPLE_STARTS))
    fits = [EdgeCluster(2, random_state=start).fit(_example_graph()) for start in starts]
    best = max(fits, key=lambda fit: fit.cohesion_)
    edges = pd.DataFrame(best.edges_ + 1, columns=["source", "target"])
    return edges.assign(cluster=pd.factorize(best.labels_)[0] + 1)


def _example_graph() -> sparse.coo_array:
    ends = np.array([[int(actor) - 1 for actor in tie] for tie in EXAMPLE_TIES])
    return sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(9, 9))

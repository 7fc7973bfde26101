"""Extract a network's social dimensions and walk modes once, for every job and split that sees the same ties."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from tiecast.dimensions.spectrum import Spectrum, affordable_modes
from tiecast.network.network import Network
from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.cache import per_object
from tiecast.runtime.folders import claim_files, read_manifest, write_manifest
from tiecast.runtime.plain_data import PlainData
from tiecast.runtime.randomness import derive_rng, derive_seed

KEPT_IN_MEMORY = 4
MOST_TIE_ENDS = 20_000_000
SPECTRUM_PARTS = ("values", "vectors")
_files: dict[str, Path] = {}
_recent: dict[str, sparse.csr_array] = {}


@dataclass(frozen=True)
class DimensionStore(PlainData):
    """Dimensions are filed under a digest of the ties they came from, so a later snapshot's cannot be served."""

    n_dimensions: int = 500
    seed: int = 0

    def of(self, network: Network) -> sparse.csr_array:
        """EdgeCluster's actors × dimensions for the network's ties, whatever their direction or type."""
        key = _key(network, self)
        dimensions = _recent.pop(key, None)
        if dimensions is None:
            path = _saved(f"{key}.npz")
            dimensions = sparse.load_npz(path) if path else self._extract(network)
        _recent[key] = dimensions
        if len(_recent) > KEPT_IN_MEMORY:
            del _recent[next(iter(_recent))]
        return dimensions

    def spectrum(self, network: Network) -> Spectrum:
        """The modes of a random walk on the network's ties. Saved ones are mapped from disk, so jobs share them."""
        return _spectrum(network, self)

    def save(self, networks: Iterable[Network], manifest: Path, spectrum_of: Network | None = None) -> None:
        extracted = {f"{_key(network, self)}.npz": self.of(network) for network in networks}
        if spectrum_of is not None:
            key, spectrum = _key(spectrum_of, self), self.spectrum(spectrum_of)
            extracted |= {f"{key}-{part}.npy": getattr(spectrum, part) for part in SPECTRUM_PARTS}
        claim_files(manifest.parent, extracted)
        for name, matrix in extracted.items():
            with atomic_path(manifest.with_name(name)) as scratch, scratch.open("wb") as file:
                if isinstance(matrix, np.ndarray):
                    np.save(file, matrix)
                else:
                    sparse.save_npz(file, matrix, compressed=False)
        write_manifest(manifest, extracted, n_dimensions=self.n_dimensions, seed=self.seed)

    @classmethod
    def load(cls, manifest: Path) -> Self:
        """From now on, this process reads the saved dimensions in place of extracting them again."""
        content = read_manifest(manifest)
        _files.update({name: manifest.with_name(name).absolute() for name in content["files"]})
        return cls(content["n_dimensions"], content["seed"])

    def _extract(self, network: Network) -> sparse.csr_array:
        from tiecast.dimensions.edge_cluster import EdgeCluster

        # With a cluster for every few ties, two actors' overlap would only repeat whether they are tied.
        n_dimensions = max(2, min(self.n_dimensions, network.skeleton.nnz // 100))
        extractor = EdgeCluster(n_dimensions=n_dimensions, random_state=derive_seed(self.seed, "dimensions"))
        return sparse.csr_array(extractor.fit_transform(_thinned(network.skeleton, self.seed)))


def _thinned(graph: sparse.csr_array, seed: int) -> sparse.csr_array:
    """At most about `MOST_TIE_ENDS` entries. Actors with few ties keep all, and the others equally many each."""
    if graph.nnz <= MOST_TIE_ENDS:
        return graph
    degrees = np.diff(graph.indptr)
    kept_by_cap = np.cumsum(len(degrees) - np.cumsum(np.bincount(degrees)))
    counts = np.minimum(degrees, max(int(np.sum(kept_by_cap <= MOST_TIE_ENDS)), 1))
    starts, actors = np.append(0, np.cumsum(counts)), np.arange(len(counts), dtype=np.int32).repeat(counts)
    # A row keeps evenly spaced entries, from a random start.
    steps = np.arange(len(actors)) - starts[actors] + derive_rng(seed, "thinning").random(len(counts))[actors]
    places = graph.indptr[actors] + (steps * degrees[actors] / counts[actors]).astype(np.int32)
    return sparse.csr_array((graph.data[places], graph.indices[places], starts), graph.shape)


@per_object
def _key(network: Network, store: DimensionStore) -> str:
    digest = hashlib.sha256(f"{store.n_dimensions} {store.seed}".encode())
    digest.update(network.skeleton.indptr)
    digest.update(network.skeleton.indices)
    return digest.hexdigest()[:20]


def _saved(name: str) -> Path | None:
    return _files[name] if name in _files and _files[name].exists() else None


@per_object
def _spectrum(network: Network, store: DimensionStore) -> Spectrum:
    graph = network.skeleton
    values, vectors = (_saved(f"{_key(network, store)}-{part}.npy") for part in SPECTRUM_PARTS)
    if values and vectors:
        return Spectrum(np.load(values), np.asarray(np.load(vectors, mmap_mode="r")), np.diff(graph.indptr))
    return Spectrum.of(graph, affordable_modes(graph), derive_rng(store.seed, "spectrum"))

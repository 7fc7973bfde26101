"""Extract a network's social dimensions once, for every study and split that sees the same ties."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scipy import sparse

from tiecast.network.network import Network
from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.folders import claim_files, read_manifest, write_manifest
from tiecast.runtime.plain_data import PlainData
from tiecast.runtime.randomness import derive_seed

KEPT_IN_MEMORY = 4
_files: dict[str, Path] = {}
_recent: dict[str, sparse.csr_array] = {}


@dataclass(frozen=True)
class DimensionStore(PlainData):
    """Dimensions are filed under a digest of the ties they came from, so a later snapshot's cannot be served."""

    n_dimensions: int = 500
    seed: int = 0

    def of(self, network: Network) -> sparse.csr_array:
        """EdgeCluster's actors × dimensions for the network's ties, whatever their direction or type."""
        key = self._key(network)
        dimensions = _recent.pop(key, None)
        if dimensions is None:
            stored = key in _files and _files[key].exists()
            dimensions = sparse.load_npz(_files[key]) if stored else self._extract(network)
        _recent[key] = dimensions
        if len(_recent) > KEPT_IN_MEMORY:
            del _recent[next(iter(_recent))]
        return dimensions

    def save(self, networks: Iterable[Network], manifest: Path) -> None:
        extracted = {f"{self._key(network)}.npz": self.of(network) for network in networks}
        claim_files(manifest.parent, extracted)
        for name, dimensions in extracted.items():
            with atomic_path(manifest.with_name(name)) as scratch:
                sparse.save_npz(scratch, dimensions, compressed=False)
        write_manifest(manifest, extracted, n_dimensions=self.n_dimensions, seed=self.seed)

    @classmethod
    def load(cls, manifest: Path) -> Self:
        """From now on, this process reads the saved dimensions in place of extracting them again."""
        content = read_manifest(manifest)
        _files.update({Path(name).stem: manifest.with_name(name).absolute() for name in content["files"]})
        return cls(content["n_dimensions"], content["seed"])

    def _key(self, network: Network) -> str:
        digest = hashlib.sha256(f"{self.n_dimensions} {self.seed}".encode())
        digest.update(network.skeleton.indptr)
        digest.update(network.skeleton.indices)
        return digest.hexdigest()[:20]

    def _extract(self, network: Network) -> sparse.csr_array:
        from tiecast.dimensions.edge_cluster import EdgeCluster

        # With a cluster for every few ties, two actors' overlap would only repeat whether they are tied.
        n_dimensions = max(2, min(self.n_dimensions, network.skeleton.nnz // 100))
        extractor = EdgeCluster(n_dimensions=n_dimensions, random_state=derive_seed(self.seed, "dimensions"))
        return sparse.csr_array(extractor.fit_transform(network.skeleton))

from dataclasses import replace

import numpy as np
import pytest

import tiecast
from tiecast.dimensions import store
from tiecast.dimensions.store import DimensionStore


@pytest.fixture(scope="module")
def network():
    return tiecast.demo_network(n_actors=150, n_links=1200)


def test_saved_dimensions_and_modes_are_read_and_not_extracted_again(network, tmp_path, monkeypatch):
    fresh = DimensionStore(seed=41)
    dimensions, spectrum = fresh.of(network), fresh.spectrum(network)
    fresh.save([network], tmp_path / "dimensions.json", network)
    monkeypatch.setattr(store, "_recent", {})
    monkeypatch.delattr(DimensionStore, "_extract")
    monkeypatch.delattr(store.Spectrum, "of")
    loaded, twin = DimensionStore.load(tmp_path / "dimensions.json"), replace(network)
    assert (loaded.of(twin) != dimensions).nnz == 0
    np.testing.assert_equal(vars(loaded.spectrum(twin)), vars(spectrum))


def test_thinning_takes_ties_from_the_best_connected_actors_alone(network, monkeypatch):
    monkeypatch.setattr(store, "MOST_TIE_ENDS", 1000)
    graph = network.skeleton
    thinned, degrees = store._thinned(graph, 0), np.diff(graph.indptr)
    cap = max(cap for cap in range(degrees.max()) if np.minimum(degrees, cap).sum() <= 1000)
    kept = thinned.toarray()
    assert (kept <= graph.toarray()).all()
    assert kept.sum(axis=1).tolist() == np.minimum(degrees, cap).tolist()

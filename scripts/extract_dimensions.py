"""Extract the social dimensions of a whole network and of each of its snapshots."""

from itertools import chain
from pathlib import Path

from tiecast.dimensions.store import DimensionStore
from tiecast.io.storage import load_dataset
from tiecast.network.history import LARGE, friendly
from tiecast.network.network import Network
from tiecast.pipeline.job import run_job
from tiecast.runtime.folders import read_manifest

SNAPSHOTS_IF_LARGE = 4


def extract_dimensions(network: Path, snapshots: Path, most: int, seed: int, out: Path) -> None:
    dataset = load_dataset(network)
    store = DimensionStore(most, seed)
    if isinstance(dataset, Network):
        cuts = read_manifest(snapshots)["cuts"]
        # A study extracts for itself whatever it misses here.
        wanted = cuts[-SNAPSHOTS_IF_LARGE:] if len(dataset.events) > LARGE else cuts
        views = chain([dataset], map(friendly(dataset).before, wanted))
        store.save((view for view in views if len(view.links)), out)
    else:
        store.save([], out)


run_job(extract_dimensions)

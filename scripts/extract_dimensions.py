"""Extract the social dimensions of a network, and what else of its ties the run's studies will share."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

from tiecast.dimensions.store import DimensionStore
from tiecast.io.storage import load_dataset
from tiecast.network.derived import LARGE
from tiecast.network.history import friendly
from tiecast.network.network import Network
from tiecast.pipeline.job import run_job
from tiecast.runtime.folders import read_manifest


def extract_dimensions(
    network: Path, snapshots: Path, studies: list[str], most: int, seed: int, out: Path
) -> None:
    """A study extracts for itself whatever it misses here, so `studies` changes no result."""
    dataset, store = load_dataset(network), DimensionStore(most, seed)
    if not isinstance(dataset, Network):
        store.save([], out)
        return
    cuts = read_manifest(snapshots)["cuts"] if "links" in studies else []
    wanted = cuts if len(dataset.events) <= LARGE else cuts[-3:-1]
    whole = _ties_alone(dataset)
    views = chain((_ties_alone(friendly(dataset).before(cut)) for cut in wanted), [whole])
    store.save(views, out, whole if "behavior" in studies and len(dataset.labels) else None)


def _ties_alone(network: Network) -> Network:
    """Without times and types, the table of links takes a quarter of the memory."""
    return replace(network, events=network.events.filter(["source", "target", "until"]), as_of=network.now)


run_job(extract_dimensions)

"""Choose the times at which a network is cut. Later stages take each snapshot with `Network.before`."""

from pathlib import Path

from tiecast.config.snapshots import SnapshotSettings
from tiecast.io.storage import load_dataset
from tiecast.network.network import Network
from tiecast.network.snapshots import cut_by, describe_horizon
from tiecast.pipeline.job import run_job
from tiecast.runtime.folders import write_manifest


def split_snapshots(network: Path, settings: SnapshotSettings, out: Path) -> None:
    dataset = load_dataset(network)
    if isinstance(dataset, Network):
        dataset = cut_by(dataset, settings)
        write_manifest(out, [], cuts=dataset.cuts, horizon=describe_horizon(dataset))
    else:
        write_manifest(out, [], cuts=[], horizon=None)


run_job(split_snapshots)

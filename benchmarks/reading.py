"""Reading and indexing 10M edges with text ids, beside pandas' read_csv and factorize."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from harness import Result, main, timed
from pyarrow import csv

from tiecast.io.read import read_network
from tiecast.network.links import pair_keys
from tiecast.network.network import Network

EDGES = 10_000_000
ACTORS = 1_000_000


def write_edges(path: Path, edges: int, actors: int) -> None:
    """Ids of 11 to 14 characters, drawn with the skew of a social network's degrees."""
    random = np.random.default_rng(0)
    ids = pa.array([f"user_{number:x}" for number in random.permutation(actors) * 7919 + 1_000_000])
    ends = {end: ids.take((actors * random.random(edges) ** 2.5).astype(int)) for end in ("source", "target")}
    csv.write_csv(pa.table(ends), path, csv.WriteOptions(quoting_style="none"))


def with_pandas(path: Path) -> tuple[np.ndarray, pd.Index]:
    frame = pd.read_csv(path)
    return pd.factorize(pd.concat([frame["source"], frame["target"]]))


def agree(network: Network, codes: np.ndarray, ids: pd.Index) -> bool:
    source, target = np.split(network.ids.get_indexer(ids)[codes], 2)
    ours = pair_keys(network.events["source"], network.events["target"], len(ids))
    return len(ids) == network.n_actors and np.array_equal(ours, np.sort(pair_keys(source, target, len(ids))))


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        write_edges(path, EDGES, ACTORS)
        _, first = timed(lambda: read_network(path), repeats=1)
        network, ours = timed(lambda: read_network(path))
        (codes, ids), theirs = timed(lambda: with_pandas(path))
    yield Result(
        "Reading and indexing 10M edges with text ids, against pandas read_csv and factorize",
        "2×",
        f"{theirs / ours:.1f}× ({ours:.2f} s against {theirs:.2f} s; with compiling {first:.2f} s)",
        theirs >= 2 * ours and agree(network, codes, ids),
    )


if __name__ == "__main__":
    main(run)

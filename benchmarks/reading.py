"""Reading and indexing edge lists, beside pandas' read_csv and factorize, in CPU seconds."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from harness import Result, main, timed
from pyarrow import csv

from tiecast.io.read import read_network
from tiecast.network.links import pair_keys
from tiecast.network.network import Network

CASES = {"text ids": 10_000_000, "numbered ids": 5_000_000, "text ids and dates": 2_000_000}


def write_edges(path: Path, edges: int, case: str) -> None:
    """Text ids of 11 to 14 characters, drawn with the skew of a social network's degrees."""
    random, actors = np.random.default_rng(0), edges // 10
    numbers = random.permutation(actors)
    ids = pa.array(
        [f"user_{number:x}" for number in numbers * 7919 + 1_000_000] if "text" in case else numbers
    )
    ends = {end: ids.take((actors * random.random(edges) ** 2.5).astype(int)) for end in ("source", "target")}
    if "dates" in case:
        ends["time"] = pa.array(random.integers(1_600_000_000, 1_700_000_000, edges), pa.timestamp("s"))
    csv.write_csv(pa.table(ends), path, csv.WriteOptions(quoting_style="none"))


def with_pandas(path: Path) -> tuple[np.ndarray, pd.Index]:
    frame = pd.read_csv(path)
    if "time" in frame:
        frame = frame.assign(time=pd.to_datetime(frame["time"])).sort_values("time")
    return pd.factorize(pd.concat([frame["source"], frame["target"]]))


def agree(network: Network, codes: np.ndarray, ids: pd.Index) -> bool:
    source, target = np.split(network.ids.get_indexer(ids.astype("str"))[codes], 2)
    ours = pair_keys(network.events["source"], network.events["target"], len(ids))
    return len(ids) == network.n_actors and np.array_equal(
        np.sort(ours), np.sort(pair_keys(source, target, len(ids)))
    )


def run() -> Iterator[Result]:
    for case, edges in CASES.items():
        clocked = partial(timed, repeats=2, clock=time.process_time)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "edges.csv"
            write_edges(path, edges, case)
            network, ours = clocked(partial(read_network, path))
            (codes, ids), theirs = clocked(partial(with_pandas, path))
        peer = (
            "read_csv, to_datetime, sort_values and factorize"
            if "dates" in case
            else "read_csv and factorize"
        )
        yield Result(
            f"Reading {edges:,} edges with {case}, against pandas' {peer}",
            "1×",
            f"{theirs / ours:.1f}× ({ours:.2f} s against {theirs:.2f} s)",
            theirs >= ours and agree(network, codes, ids),
        )


if __name__ == "__main__":
    main(run)

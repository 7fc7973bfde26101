"""The ties study beside its peers: belief propagation against PGMax, and accuracy against SDGNN."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import Result, in_fresh_process, main, peak_gigabytes, peer_python, timed

from tiecast.factorgraph.propagation import belief_propagation

PEERS = Path(__file__).parent / "peers"
JAX = ("jax==0.4.30", "jaxlib==0.4.30", "numba==0.60.0", "numpy==1.26.4", "scipy==1.13.1", "absl-py==2.1.0")
TORCH = ("torch==2.13.0", "torch-geometric==2.8.1", "torch-geometric-signed-directed==1.2.0", "pandas==3.0.0")
SWEEPS = 30


def time_sweeps(folder: Path) -> dict[str, float]:
    """As for the peer: a whole call, set-up included, divided by its sweeps."""
    given = np.load(folder / "graph.npz")
    unary, factors = given["unary"], [(given["scopes"], given["table"])]
    _, first = timed(lambda: belief_propagation(unary, factors, max_sweeps=1), 1)
    found, seconds = timed(lambda: belief_propagation(unary, factors, max_sweeps=SWEEPS, tol=0))
    np.save(folder / "ours.npy", found.marginals)
    return {"seconds": seconds / found.sweeps, "first_call": first, "gigabytes": peak_gigabytes()}


def against_pgmax() -> Iterator[Result]:
    from tiecast.datasets.catalogue import load
    from tiecast.graph.triangles import list_triangles

    network: Any = load("slashdot")
    skeleton, rng = network.skeleton, np.random.default_rng(0)
    scopes = list_triangles(skeleton).edges
    # Weak enough for one fixed point, which any order of updates must then reach.
    table, unary = rng.normal(scale=0.02, size=(2, 2, 2)), rng.normal(size=(skeleton.nnz // 2, 2))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savez(folder / "graph.npz", scopes=scopes, table=table, unary=unary)
        ours = in_fresh_process(__file__, "sweeps", folder)
        python = peer_python("pgmax", JAX, ["pgmax==0.6.1"])
        peer = in_fresh_process(PEERS / "pgmax_sweep.py", folder, SWEEPS, python=python)
        gap = np.abs(np.load(folder / "ours.npy") - np.load(folder / "pgmax.npy")).max()
    speed, memory = peer["seconds"] / ours["seconds"], peer["gigabytes"] / ours["gigabytes"]
    yield Result(
        f"One sweep over Slashdot's {len(scopes):,} triangles",
        "15× PGMax, with the same marginals",
        f"{speed:.1f}×: {ours['seconds'] * 1e3:.1f} ms against {peer['seconds'] * 1e3:.0f} ms; marginals "
        f"within {gap:.0e}; with compiling {ours['first_call']:.1f} s",
        speed >= 15 and gap < 1e-3,
    )
    measured = f"1/{memory:.1f}: {ours['gigabytes']:.2f} GB against {peer['gigabytes']:.2f} GB"
    yield Result("Peak memory of that process", "A fifth of PGMax's", measured, memory >= 5)


def strict_experiment(share: float) -> Any:
    from tiecast.papers.registry import experiment_of
    from tiecast.studies.registry import make_study

    return experiment_of(make_study("ties", {"paper_shares": (), "strict_shares": (share,)}))


def against_sdgnn() -> Iterator[Result]:
    """Through the door that `tiecast score` uses, so both methods answer the same queries."""
    from tiecast.datasets.catalogue import load
    from tiecast.evaluation.evaluate import evaluate
    from tiecast.evaluation.outside import YOURS, compare, export

    experiment, network = strict_experiment(0.8), load("bitcoin-otc")
    with tempfile.TemporaryDirectory() as folder:
        export(experiment, network, 0, manifest := Path(folder) / "manifest.json")
        in_fresh_process(PEERS / "sdgnn.py", folder, python=peer_python("sdgnn", TORCH))
        answers = pd.read_csv(Path(folder) / "scores.csv", dtype=str).astype({"score": float})
        folds = evaluate(experiment, network, 0, ["Selected"])["folds"]
        tables = compare(experiment, network, 0, answers, folds, manifest)
    metrics = tables["metrics"].pivot_table("value", "metric", "method").loc[["auc", "macro_f1"]]
    yield Result(
        "AUC / macro-F1 against SDGNN on one strict split of bitcoin-otc; SDGNN sees no times or hidden ties",
        "Higher AUC, by a paired test",
        "{:.3f} / {:.3f} against {:.3f} / {:.3f}".format(*metrics["Selected"], *metrics[YOURS]),
        tables["differences"].set_index(["against", "metric"]).loc[("Selected", "auc"), "ci_high"] < 0,
        in_design=True,
    )


def run() -> Iterator[Result]:
    yield from against_pgmax()
    yield from against_sdgnn()


if __name__ == "__main__":
    if sys.argv[1:2] == ["sweeps"]:
        print(json.dumps(time_sweeps(Path(sys.argv[2]))))
    else:
        main(run)

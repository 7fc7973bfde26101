"""Belief propagation against PGMax, and the ties study's accuracy and memory."""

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


def strict_study(share: float) -> Any:
    from tiecast.config.ties import TiesSettings
    from tiecast.studies.ties.study import STUDY

    return STUDY(TiesSettings(paper_shares=(), strict_shares=(share,)))


def measured(name: str, share: float, methods: list[str]) -> dict[str, Any]:
    """Each method's strict metrics, and the peak memory of loading, training and testing."""
    from tiecast.datasets.catalogue import load
    from tiecast.evaluation.evaluate import evaluate

    tables = evaluate(strict_study(share), load(name), 0, methods)
    folds = tables["folds"].query("resample == 0 and protocol == 'strict'")
    found = folds.pivot_table("value", "metric", "method").to_dict()
    error = tables.get("calibration", pd.DataFrame({"calibration_error": [0.0]}))["calibration_error"].mean()
    return found | {"gigabytes": peak_gigabytes(), "calibration_error": error}


def authors_files() -> Iterator[Result]:
    for name, theirs, goal in (
        ("coauthor", 0.803, 0.83),
        ("coauthor-example", 0.817, 0.92),
        ("mobile", 0.51, 0.80),
    ):
        found = measured(name, 0.4, ["PFG", "Selected"])
        pfg, best = found["PFG"]["f1"], found["Selected"]["f1"]
        yield Result(
            f"F1 of PFG on {name}", f"Above the authors' program, {theirs}", f"{pfg:.3f}", pfg > theirs
        )
        yield Result(f"F1 of Selected on {name}", f"{goal:.2f}", f"{best:.3f}", best >= goal)


def signs() -> Iterator[Result]:
    for name, goal in (("slashdot", 0.81), ("epinions-signed", 0.89)):
        found = in_fresh_process(__file__, "pfg", name)
        pfg, regression = (found[method]["macro_f1"] for method in ("PFG", "Logistic regression"))
        work, target = f"Macro-F1 of PFG on {name}, strict, 40% labelled", f"{goal}, and the regression's"
        yield Result(work, target, f"{pfg:.4f}; regression {regression:.4f}", pfg >= max(goal, regression))
    peak = found["gigabytes"]
    yield Result(
        "Peak memory on Epinions, all triangles, with training", "Under 3 GB", f"{peak:.2f} GB", peak < 3
    )
    for name, auc, f1 in (
        ("epinions-signed", 0.975, 0.91),
        ("slashdot", 0.935, 0.83),
        ("bitcoin-otc", 0.965, 0.86),
    ):
        found = measured(name, 0.8, ["Selected"])
        best, error = found["Selected"], found["calibration_error"]
        yield Result(
            f"AUC / macro-F1 of Selected on {name}, strict, 80% labelled",
            f"{auc} / {f1}, calibration error under 0.03",
            f"{best['auc']:.4f} / {best['macro_f1']:.4f}, {error:.3f}",
            best["auc"] >= auc and best["macro_f1"] >= f1 and error < 0.03,
        )


def held_out() -> Iterator[Result]:
    found = measured("glasgow-closeness", 0.8, ["Selected", "PFG", "SVM"])
    best, graph, machine = (found[method]["auc"] for method in ("Selected", "PFG", "SVM"))
    work = "on glasgow-closeness (left out of the design), strict, 80% labelled"
    yield Result(
        f"AUC of Selected {work}",
        "At least the paper's methods'",
        f"{best:.3f}; PFG {graph:.3f}, SVM {machine:.3f}",
        best >= max(graph, machine),
    )
    error = found["calibration_error"]
    yield Result(f"Calibration error {work}", "Under 0.03", f"{error:.3f}", error < 0.03)


def against_sdgnn() -> Iterator[Result]:
    """Through the door that `tiecast score` uses, so both methods answer the same queries."""
    from tiecast.datasets.catalogue import load
    from tiecast.evaluation.evaluate import evaluate
    from tiecast.evaluation.outside import YOURS, compare, export

    study, network = strict_study(0.8), load("bitcoin-otc")
    with tempfile.TemporaryDirectory() as folder:
        export(study, network, 0, Path(folder) / "manifest.json")
        in_fresh_process(PEERS / "sdgnn.py", folder, python=peer_python("sdgnn", TORCH))
        answers = pd.read_csv(Path(folder) / "scores.csv", dtype=str).astype({"score": float})
    tables = compare(study, network, 0, answers, evaluate(study, network, 0, ["Selected"])["folds"])
    metrics = tables["metrics"].pivot_table("value", "metric", "method").loc[["auc", "macro_f1"]]
    yield Result(
        "AUC / macro-F1 against SDGNN on one strict split of bitcoin-otc; SDGNN sees no times or hidden ties",
        "Higher AUC, by a paired test",
        "{:.3f} / {:.3f} against {:.3f} / {:.3f}".format(*metrics["Selected"], *metrics[YOURS]),
        tables["differences"].set_index("metric").loc["auc", "ci_high"] < 0,
    )


def run() -> Iterator[Result]:
    for part in (against_pgmax, authors_files, signs, held_out, against_sdgnn):
        yield from part()


if __name__ == "__main__":
    if sys.argv[1:2] == ["sweeps"]:
        print(json.dumps(time_sweeps(Path(sys.argv[2]))))
    elif sys.argv[1:2] == ["pfg"]:
        print(json.dumps(measured(sys.argv[2], 0.4, ["PFG", "Logistic regression"])))
    else:
        main(run)

"""EdgeCluster's speed, memory and accuracy, and the behavior study's best method against DeepWalk."""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from harness import Result, in_fresh_process, main, peak_gigabytes, peer_python, timed
from scipy import sparse
from threadpoolctl import threadpool_limits

from tiecast.config.behavior import BehaviorSettings
from tiecast.datasets.catalogue import load
from tiecast.dimensions.edge_cluster import EdgeCluster
from tiecast.dimensions.edge_ledger import cluster_counts
from tiecast.dimensions.graph import edge_keys
from tiecast.dimensions.products import unit_rows
from tiecast.dimensions.store import DimensionStore
from tiecast.evaluation.evaluate import evaluate
from tiecast.evaluation.folds import Folds
from tiecast.evaluation.intervals import INTERVAL, metric_intervals, paired_differences
from tiecast.models.metrics import Weights
from tiecast.network.network import Network
from tiecast.network.synthetic import power_law_network
from tiecast.papers.behavior.curves import share_curves
from tiecast.papers.behavior.experiment import EXPERIMENT
from tiecast.papers.behavior.sparsity import degree_bound
from tiecast.runtime.kernels import thread_count
from tiecast.studies.base import Split
from tiecast.studies.behavior.decisions import paper_f1
from tiecast.studies.behavior.labels import stratified_split
from tiecast.studies.behavior.socio_dim import SocioDim, fit_classifier, tuned_c
from tiecast.studies.behavior.stacked import EMBEDDINGS
from tiecast.studies.behavior.study import STUDY
from tiecast.studies.behavior.views import embedding

PECANPY = ("pecanpy==2.0.9", "gensim==4.4.0", "numba==0.68.1", "numpy==1.26.4")
SHARES = tuple(tenths / 10 for tenths in range(1, 10))


@cache
def network_of(name: str) -> Network:
    return cast(Network, load(name))


def measured(network: Network, method: str, **settings: Any) -> pd.DataFrame:
    """One method's metrics under the paper's protocol, over ten splits."""
    study = STUDY(BehaviorSettings.model_validate({"methods": [method], "repeats": 10, **settings}))
    folds = evaluate(EXPERIMENT(study), network, 0, [method])["folds"]
    return metric_intervals(folds).query("protocol == 'paper'")


def svm_scores(dimensions: Any, split: Split[Network]) -> np.ndarray:
    rows = unit_rows(dimensions)
    svm = fit_classifier(rows, split.visible, "svm", tuned_c(rows, split.visible, "svm", 0), 0)
    return svm.margins(rows[split.examples.actors[:, 0]])


def micro_f1(network: Network, dimensions: Any) -> float:
    """The mean of five splits at 50% labelled, in percent."""
    splits = [stratified_split(network, 0.5, seed) for seed in range(5)]
    found = [paper_f1(s.examples.answers, svm_scores(dimensions, s), Weights.of(s.examples)) for s in splits]
    return 100 * float(np.mean([metrics["micro_f1"] for metrics in found]))


def published_accuracy(network: Network) -> Iterator[Result]:
    metrics = measured(network, "EdgeCluster", shares=SHARES, n_dimensions=5000)
    gaps = share_curves(metrics, BehaviorSettings(shares=SHARES, published="blogcatalog"))[
        "against_published"
    ]
    for metric, allowed in (("micro_f1", 0), ("macro_f1", -1)):
        points = 100 * gaps.loc[gaps["metric"] == metric, "value"]
        work = f"EdgeCluster's {metric} less the published, BlogCatalog, nine shares"
        yield Result(
            work,
            f"≥ {allowed} points",
            f"{points.min():+.1f} to {points.max():+.1f}",
            points.min() >= allowed,
        )
    density = EdgeCluster(500).fit_transform(network.skeleton).mean()
    yield Result("Density, BlogCatalog, k = 500", "5–7%", f"{density:.2%}", 0.05 <= density <= 0.07)


def compiling() -> Result:
    _, seconds = timed(lambda: EdgeCluster(2).fit_transform(1 - np.eye(5)), 1)
    return Result("Compiling EdgeCluster", "", f"{seconds:.1f} s", None)


def against_k_means(network: Network, k: int, target: int) -> Result:
    from sklearn.cluster import KMeans

    model = EdgeCluster(k).fit(network.skeleton)
    ours, seconds = timed(lambda: model.fit_transform(network.skeleton))
    ends = model.edges_.ravel()
    starts = np.arange(0, len(ends) + 1, 2, dtype=np.int32)
    edges = sparse.csr_array((np.ones(len(ends), np.float32), ends, starts))
    with threadpool_limits(thread_count()):
        peer, peer_seconds = timed(lambda: KMeans(k, init="random", n_init=1, random_state=0).fit(edges), 1)
    theirs = (
        cluster_counts(edge_keys(network.skeleton)[0], peer.labels_, ours.shape).sign().astype(np.float32)
    )
    f1, peer_f1, ratio = micro_f1(network, ours), micro_f1(network, theirs), peer_seconds / seconds
    return Result(
        f"EdgeCluster against scikit-learn's KMeans, BlogCatalog, k = {k:,}",
        f"{target}×, F1 no worse",
        f"{ratio:.0f}× ({seconds:.2f} s against {peer_seconds:.1f} s); Micro-F1 {f1:.1f} against {peer_f1:.1f}",
        ratio >= target and f1 >= peer_f1,
    )


def updating(network: Network) -> Result:
    methods = (SocioDim(f"EdgeCluster{end}", DimensionStore(), count=5000) for end in (" updated", ""))
    updated, refit = (micro_f1(network, method.dimensions(network)) for method in methods)
    work = "Micro-F1 after adding BlogCatalog's last 10% by partial_fit"
    return Result(
        work, "within 1 point of a refit", f"{updated:.1f} against {refit:.1f}", updated >= refit - 1
    )


def youtube_size() -> Result:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.npz"
        sparse.save_npz(path, power_law_network(1_100_000, 3_000_000, 2.14, 0).skeleton, compressed=False)
        seconds, peak, density, bound = in_fresh_process(__file__, path)
    return Result(
        "EdgeCluster, 1.1M actors, 3M edges (synthetic), k = 1,000",
        "under 1 GB; density under the bound",
        f"{peak:.2f} GB, {seconds:.1f} s; density {density:.2%}, bound {bound:.2%}",
        peak < 1 and density <= bound,
    )


def fit_saved_graph(path: str) -> list[float]:
    graph = sparse.load_npz(path)
    dimensions, seconds = timed(lambda: EdgeCluster(1000).fit_transform(graph), 1)
    density = dimensions.nnz / (1000 * graph.shape[0])
    return [seconds, peak_gigabytes(), density, degree_bound(np.diff(graph.indptr), 1000)]


def best_accuracy(name: str, share: float, micro: float, macro: float) -> Result:
    f1 = 100 * measured(network_of(name), "Stacked", shares=[share]).set_index("metric")["value"]
    return Result(
        f"Stacked Micro/Macro-F1, {name}, {share:.0%} labelled, paper protocol",
        f"{micro} / {macro}",
        f"{f1['micro_f1']:.1f} / {f1['macro_f1']:.1f}",
        round(f1["micro_f1"], 1) >= micro and round(f1["macro_f1"], 1) >= macro,
        True,
    )


def against_deepwalk(network: Network) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        edges, saved = Path(folder) / "edges.tsv", Path(folder) / "embedding.npy"
        network.links[["source", "target"]].to_csv(edges, sep="\t", header=False, index=False)
        script, python = Path(__file__).parent / "peers" / "deepwalk.py", peer_python("pecanpy", PECANPY)
        peer_seconds = in_fresh_process(script, edges, saved, thread_count(), python=python)["seconds"]
        deepwalk = np.load(saved)

    # A copy of the network and another seed, so that nothing is served from a cache.
    fresh, store, names = replace(network), DimensionStore(seed=1), sum(EMBEDDINGS, ())
    views, seconds = timed(lambda: {name: embedding(fresh, name, store) for name in names}, 1)
    f1 = micro_f1(network, views["walk modes"](np.arange(network.n_actors)))
    peer_f1 = micro_f1(network, deepwalk)
    yield Result(
        "All of Stacked's embeddings against PecanPy's DeepWalk, BlogCatalog",
        "10×, higher F1",
        f"{peer_seconds / seconds:.0f}× ({seconds:.1f} s against {peer_seconds:.0f} s); "
        f"Micro-F1 of the spectral one {f1:.1f} against {peer_f1:.1f}, by the same SVM",
        peer_seconds >= 10 * seconds and f1 > peer_f1,
    )

    study = STUDY(BehaviorSettings(methods=("Stacked",), shares=(0.5,)))
    folds = Folds()
    for split in study.splits(network, 0):
        stacked = study.method(network, "Stacked").fit(split.visible, None, 0)
        scores = {
            "Stacked": stacked.score(split.visible, split.examples.asked),
            "DeepWalk": svm_scores(deepwalk, split),
        }
        for name, found in scores.items():
            folds.add(name, split, split.repeat, study.measure(split, found, Weights.of(split.examples, 0)))
    differences = paired_differences(folds.table(), "Stacked", "DeepWalk")
    gain = 100 * differences.set_index("metric").loc["micro_f1", INTERVAL].to_numpy()
    work = "Stacked less DeepWalk, strict Micro-F1, BlogCatalog, 50% labelled, paired"
    yield Result(work, "above 0", "{:+.1f} points ({:+.1f} to {:+.1f})".format(*gain), gain[1] > 0)


def run() -> Iterator[Result]:
    yield compiling()
    blogcatalog = network_of("blogcatalog")
    yield from published_accuracy(blogcatalog)
    yield against_k_means(blogcatalog, 500, 10)
    yield against_k_means(blogcatalog, 5000, 200)
    yield updating(blogcatalog)
    yield youtube_size()
    yield best_accuracy("blogcatalog", 0.1, 41.3, 26.5)
    yield best_accuracy("blogcatalog", 0.9, 46.2, 32.9)
    yield best_accuracy("ppi", 0.5, 25.5, 21.0)
    yield from against_deepwalk(blogcatalog)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(fit_saved_graph(sys.argv[1])))
    else:
        main(run)

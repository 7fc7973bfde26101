"""Speed and memory of the links study's kernels, each beside its peer."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igraph
import numpy as np
from harness import NETWORKIT, Result, in_fresh_process, main, peak_gigabytes, peer_python, timed
from sklearn.metrics import roc_auc_score

import tiecast
from tiecast.config.links import LinksSettings
from tiecast.features.candidates import Candidates
from tiecast.features.pairs import PairFeatures
from tiecast.graph.pair_features import pair_features
from tiecast.models.blend import matrix_of
from tiecast.models.rotation_forest import RotationForest
from tiecast.network.network import Network
from tiecast.papers.links.protocol import paper_splits
from tiecast.runtime.kernels import thread_count
from tiecast.studies.links.steps import prepared

PEERS = Path(__file__).parent / "peers"
TREES, SEEDS = 30, 20
UNLIMITED = 10**10


def network_named(name: str) -> Network:
    network = tiecast.load(name)
    assert isinstance(network, Network)
    return network


def pair_indices(folder: Path) -> Iterator[Result]:
    """Our time includes checking the input. The peers get their graph and their list of pairs ready-made."""
    network = network_named("blogcatalog")
    edges = network.links[["source", "target"]].to_numpy()
    pairs = np.random.default_rng(0).integers(network.n_actors, size=(1_010_000, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]][:1_000_000]
    _, first = timed(lambda: pair_features(network.adjacency, pairs[:10]), 1)
    table, ours = timed(lambda: pair_features(network.adjacency, pairs), 5)
    graph, listed = igraph.Graph(network.n_actors, edges.tolist()), list(map(tuple, pairs.tolist()))
    jaccard, by_igraph = timed(lambda: graph.similarity_jaccard(pairs=listed, loops=False), 5)
    np.savez(folder / "pairs.npz", edges=edges, pairs=pairs)
    python = peer_python("networkit", NETWORKIT)
    other = in_fresh_process(
        PEERS / "networkit_jaccard.py", folder / "pairs.npz", thread_count(), python=python
    )
    agree = np.allclose(table["jaccard"], jaccard) and np.isclose(table["jaccard"].sum(), other["total"])
    ratio = min(by_igraph, other["seconds"]) / ours
    yield Result(
        "Five pair indices, a million BlogCatalog pairs",
        "3× the faster of igraph and NetworKit (Jaccard alone)",
        f"{ratio:.1f}× ({ours:.3f} s; igraph {by_igraph:.2f} s, NetworKit {other['seconds']:.2f} s; "
        f"with compiling {first:.1f} s)",
        agree and ratio >= 3,
    )


def _fit_and_predict(data: dict[str, np.ndarray], seed: int) -> np.ndarray:
    forest = RotationForest(TREES, random_state=seed).fit(data["train"], data["train_truth"])
    return forest.predict_proba(data["test"])[:, 1]


def rotation_forest(folder: Path) -> Iterator[Result]:
    """Both forests get the same structural features of a balanced sample: half to fit and half to predict."""
    python = peer_python("aeon", ["aeon==1.6.0"])
    for name, size in (("collegemsg", 2000), ("mathoverflow", 12_000)):
        split = next(paper_splits(prepared(network_named(name)), LinksSettings(folds=2, paper_pairs=size), 0))
        assert split.known
        data: dict[str, np.ndarray] = {}
        for part, examples in (("train", split.known), ("test", split.examples)):
            columns = PairFeatures(("neighbourhood", "paths")).of(split.visible, examples)
            rows = matrix_of(columns, list(columns), slice(0, len(examples)))
            data |= {part: np.log1p(rows), f"{part}_truth": examples.answers}
        np.savez(folder / "forest.npz", allow_pickle=False, **data)
        _, first = timed(partial(_fit_and_predict, data, 0), 1)
        runs = [timed(partial(_fit_and_predict, data, seed), 1) for seed in range(SEEDS)]
        auc, ours = (
            np.mean([roc_auc_score(split.examples.answers, scores) for scores, _ in runs]),
            min(run[1] for run in runs),
        )
        peer = in_fresh_process(
            PEERS / "aeon_forest.py", folder / "forest.npz", TREES, thread_count(), SEEDS, python=python
        )
        yield Result(
            f"Rotation Forest of {TREES} trees, fit and predict, {2 * len(split.examples.answers):,} pairs of {name}",
            "2× aeon, with AUC no worse",
            f"{peer['seconds'] / ours:.1f}× ({ours:.2f} s against {peer['seconds']:.2f} s; "
            f"first call {first:.1f} s), mean AUC over {SEEDS} seeds {auc:.4f} against {peer['auc']:.4f}",
            peer["seconds"] >= 2 * ours and auc >= peer["auc"],
        )


def rank_everything() -> dict[str, float]:
    """Learn, then score every candidate of the largest snapshot with the default model."""
    network = prepared(network_named("epinions-timed"))
    model = tiecast.fit(network, "links", candidate_pairs=UNLIMITED, predicted_pairs=UNLIMITED)
    started = time.perf_counter()
    model.predict(network)
    seconds = time.perf_counter() - started
    candidates = Candidates(network, UNLIMITED)
    pairs = sum(
        len(candidates.of(network, part).pairs) for part in candidates.parts(np.arange(network.n_actors))
    )
    return {"pairs": pairs, "seconds": seconds, "peak": peak_gigabytes()}


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        yield from pair_indices(Path(folder))
        yield from rotation_forest(Path(folder))
    found = in_fresh_process(__file__, "rank")
    yield Result(
        f"Ranking all {found['pairs'] / 1e6:.0f} million candidates of epinions-timed",
        "under 2 GB",
        f"{found['peak']:.2f} GB, {found['seconds']:.0f} s",
        found["peak"] < 2,
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["rank"]:
        print(json.dumps(rank_everything()))
    else:
        main(run)

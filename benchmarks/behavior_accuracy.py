"""The default behavior model on networks with attributes, against published figures, regressions and a GCN."""

import json
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from harness import Result, in_fresh_process, main, peer_python, timed
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import tiecast
from tiecast.config.behavior import BehaviorSettings
from tiecast.config.catalogue import find_entry
from tiecast.datasets.download import local_folder
from tiecast.dimensions.products import unit_rows
from tiecast.evaluation.folds import Folds
from tiecast.evaluation.intervals import INTERVAL, comparisons, metric_intervals
from tiecast.features.actor_profiles import item_profile, items_held
from tiecast.models.metrics import Weights
from tiecast.models.queries import queries_of
from tiecast.network.network import Network
from tiecast.studies.base import Split
from tiecast.studies.behavior.evidence import without_giveaways
from tiecast.studies.behavior.labels import known_labels, split_between
from tiecast.studies.behavior.study import STUDY
from tiecast.studies.behavior.views import smoothed

TORCH = ("torch==2.13.0", "torch-geometric==2.8.1", "scikit-learn==1.9.1")
MEASURE = STUDY(BehaviorSettings()).measure
# The measure, the best published figure, the target, and the published GCN's layers, width and epochs.
PUBLISHED = {
    "cora": ("accuracy", 85.1, 85.5, (3, 512, 500)),
    "chameleon": ("accuracy", 46.3, 47.0, (5, 512, 200)),
    "tolokers": ("auc", 85.9, 86.5, (1, 512, 1000)),
}
TIMED_EPOCHS = 4
WORDS = {"accuracy": "Accuracy", "auc": "AUC", "average_precision": "Average precision"}


def own_splits(name: str, network: Network) -> list[list[np.ndarray]]:
    """The training, validation and test actors of each split that comes with the dataset.

    Cora's lists are read from the mirror, which `TIECAST_MIRROR` names.
    """
    folder = local_folder(find_entry(name))
    if name == "cora":
        return [
            [network.rows_of(np.loadtxt(folder / f"{part}.txt", int)) for part in ("train", "dev", "test")]
        ]
    with np.load(next(folder.glob("*.npz"))) as file:
        masks = zip(*(file[f"{part}_masks"] for part in ("train", "val", "test")), strict=True)
        return [[network.rows_of(np.flatnonzero(mask)) for mask in split] for split in masks]


def our_scores(split: Split[Network]) -> np.ndarray:
    """As a user gets them. The validation actors' labels are not used at all."""
    model = tiecast.fit(split.visible, "behavior")
    answers = model.score(split.visible, queries_of(split.visible, split.examples))
    return answers["probability"].to_numpy().reshape(split.examples.shape)


def numbers_of(network: Network) -> np.ndarray:
    """The attributes on a log scale, standardised."""
    logs = np.log1p(network.attributes.to_numpy(np.float32))
    return (logs - logs.mean(axis=0)) / logs.std(axis=0)


def gcn(
    network: Network, trained: np.ndarray, validated: np.ndarray, **settings: Any
) -> tuple[np.ndarray, float]:
    """Every actor's scores, and the CPU seconds of an epoch."""
    items = [items_held(network, kind)[0].sign().toarray() for kind in network.items["kind"].unique()]
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            Path(folder) / "data.npz",
            features=np.hstack([numbers_of(network), *items], dtype=np.float32),
            classes=known_labels(network).matrix.toarray().argmax(axis=1),
            edges=np.array(network.skeleton.nonzero(), np.int64),
            trained=trained,
            validated=validated,
        )
        script, python = Path(__file__).parent / "peers" / "gcn.py", peer_python("gcn", TORCH)
        seconds = in_fresh_process(script, folder, json.dumps(settings), python=python)["epoch_seconds"]
        return np.load(Path(folder) / "scores.npy"), seconds


def regression(rows: Any, truth: np.ndarray, trained: np.ndarray, validated: np.ndarray) -> np.ndarray:
    """Every actor's scores, with the penalty of the best validation AUC."""
    fits = (
        LogisticRegression(max_iter=500).fit(rows[trained], truth[trained], np.full(len(trained), c))
        for c in (0.03, 0.3, 3.0, 30.0)
    )
    scores = (fit.predict_proba(rows) for fit in fits)
    return max(scores, key=lambda found: roc_auc_score(truth[validated], found[validated, 1]))


def points(row: pd.Series, sign: str = "") -> str:
    return "{0:{3}.1f} ({1:{3}.1f} to {2:{3}.1f})".format(*(100 * row[INTERVAL]), sign)


def against_published(name: str) -> Iterator[Result]:
    metric, published, target, (layers, width, epochs) = PUBLISHED[name]
    network, folds, seconds = cast(Network, tiecast.load(name)), Folds(), []
    parts = own_splits(name, network)
    for repeat, (trained, _, tested) in enumerate(parts):
        split = split_between(network, trained, tested, repeat=repeat)
        scores, spent = timed(partial(our_scores, split), 1, time.process_time)
        folds.add("ours", split, repeat, MEASURE(split, scores, Weights.of(split.examples, 0)))
        seconds.append(spent)
    ours = metric_intervals(folds.table()).set_index("metric").loc[metric]
    work, measured = (
        f"{WORDS[metric]} on `{name}`, its own splits",
        f"{points(ours)}; best published {published}",
    )
    yield Result(work, str(target), measured, 100 * ours["value"] >= target, True)
    # Only the first fit pays for the embeddings, which later splits share.
    peer = epochs * gcn(network, *parts[0][:2], layers=layers, width=width, epochs=1 + TIMED_EPOCHS)[1]
    yield Result(
        f"Fit and score `{name}`, against a GCN of {layers} × {width} units and {epochs:,} epochs",
        "10×",
        f"{peer / seconds[0]:.0f}× ({seconds[0]:.1f} s against {peer:.0f} s, scaled from {TIMED_EPOCHS} epochs)",
        peer >= 10 * seconds[0],
    )


def against_peers(name: str, metrics: tuple[str, ...]) -> Iterator[Result]:
    """On one random split: half to train on, a quarter for the peers' validation, and a quarter to test."""
    # Some of Twitch's items encode who is a partner, and no method may see those.
    network, folds = without_giveaways(cast(Network, tiecast.load(name))), Folds()
    known = known_labels(network)
    trained, validated, tested = np.split(
        known.shuffled(0), [len(known.actors) // 2, 3 * len(known.actors) // 4]
    )
    split, truth = split_between(network, trained, tested), known.matrix.toarray()[:, 1]
    ours, seconds = timed(partial(our_scores, split), 1, time.process_time)
    games = item_profile(network, "game")
    mixed = smoothed(network.skeleton, np.hstack([numbers_of(network), unit_rows(games.components)]), 0.3)
    deep, epoch_seconds = gcn(network, trained, validated, layers=2, width=64, epochs=100, residual=True)
    peers = {
        "regression": regression(
            sparse.hstack([numbers_of(network), games.terms], "csr"), truth, trained, validated
        ),
        "smoothed regression": regression(mixed / mixed.std(), truth, trained, validated),
        "GCN": deep,
    }
    for method, scores in {"ours": ours, **{peer: found[tested] for peer, found in peers.items()}}.items():
        folds.add(method, split, 0, MEASURE(split, scores, Weights.of(split.examples, 0)))
    table, gains = metric_intervals(folds.table()), comparisons(folds.table(), "ours")
    for metric in metrics:
        rows = table[table["metric"] == metric].set_index("method")
        theirs = ", ".join(f"{peer} {100 * rows['value'][peer]:.1f}" for peer in peers)
        gain = gains[gains["metric"] == metric].sort_values("value").iloc[0]
        measured = f"{points(rows.loc['ours'])}; {theirs}; over the best, {points(gain, '+')}"
        yield Result(
            f"{WORDS[metric]} on `{name}`", "above the best peer", measured, gain["value"] > 0, False
        )
    measured = f"{seconds:.1f} s against {100 * epoch_seconds:.0f} s"
    yield Result(
        f"Fit and score `{name}`, against that GCN of 2 × 64 units and 100 epochs", "", measured, None
    )


def run() -> Iterator[Result]:
    warm = tiecast.demo_network(n_actors=700, n_links=5000, n_groups=2)
    tiecast.fit(warm, "behavior").predict(warm)  # Compiles the kernels.
    for name in PUBLISHED:
        yield from against_published(name)
    yield from against_peers("twitch-de", ("auc",))
    yield from against_peers("twitch-de-partner", ("auc", "average_precision"))


if __name__ == "__main__":
    main(run)

"""Missing links and recommendation, through `tiecast.fit`, beside published results and `implicit`'s ALS."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from harness import Result, main
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from sklearn.metrics import roc_auc_score

import tiecast
from tiecast.features.candidates import Candidates
from tiecast.features.similarity import smoothed_profiles_of
from tiecast.graph.entries import entry_places
from tiecast.models.queries import actor_rows
from tiecast.network.history import Step
from tiecast.network.network import Network
from tiecast.studies.links.sampling import links_by_source
from tiecast.studies.links.steps import hidden_step, prepared, tested_steps

SPLITS = 3
"""The published figures are means of ten splits."""
PUBLISHED = {
    "usair": (96.6, 92.1),
    "netscience": (98.9, 90.0),
    "political-blogs": (94.7, 52.6),
    "celegans": (90.3, 74.3),
    "power-grid": (87.6, 32.7),
}
"""SEAL's AUC (Zhang and Chen 2018) and MPLP's Hits@50 (Dong, Guo and Chawla 2024)."""
UNSEEN = ("netscience", "political-blogs")
ALS_GRID = list(product((32, 128), ((10, 3), (60, 10), (200, 30))))
"""Factors, then the penalty and the confidence of a link."""


def network_named(name: str) -> Network:
    network = tiecast.load(name)
    assert isinstance(network, Network)
    return prepared(network)


def hidden_scores(
    network: Network, visible: float, tested: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities of a `tested` share of the links and of as many non-links, from a `visible` share."""
    rng, count = np.random.default_rng(seed), len(network.events)
    order = rng.permutation(count)
    seen = replace(
        network, events=network.events.take(np.sort(order[: round(visible * count)])).reset_index(drop=True)
    )
    links = network.events[["source", "target"]].to_numpy()[order[-round(tested * count) :]]
    others = rng.integers(network.n_actors, size=(2 * len(links), 2))
    others = others[(others[:, 0] != others[:, 1]) & (entry_places(network.adjacency, *others.T) < 0)][
        : len(links)
    ]
    ids = network.ids.to_numpy()[np.concatenate([links, others])]
    scored = tiecast.fit(seen, "links").score(seen, pd.DataFrame(ids, columns=["source", "target"]))
    return scored["probability"].to_numpy()[: len(links)], scored["probability"].to_numpy()[len(links) :]


def static_links() -> Iterator[Result]:
    found = []
    for name, (seal, mplp) in PUBLISHED.items():
        network, aucs, hits = network_named(name), [], []
        for seed in range(SPLITS):
            links, others = hidden_scores(network, 0.9, 0.1, seed)
            aucs.append(roc_auc_score(np.repeat([1, 0], [len(links), len(others)]), np.append(links, others)))
            links, others = hidden_scores(network, 0.7, 0.2, seed)
            hits.append(np.mean(links > np.sort(others)[-50]))
        found.append((auc := 100 * np.mean(aucs), hit := 100 * np.mean(hits)))
        measured = f"{auc:.1f} against SEAL's {seal}; {hit:.1f} against MPLP's {mplp}"
        yield Result(
            f"AUC and Hits@50 on {name}",
            "above both",
            measured,
            auc > seal and hit > mplp,
            name not in UNSEEN,
        )
    (auc, hit), (seal, mplp) = np.mean(found, axis=0), np.mean(list(PUBLISHED.values()), axis=0)
    measured = f"{auc:.1f} against {seal:.1f}; {hit:.1f} against {mplp:.1f}"
    yield Result("Their means", "97; 73", measured, auc >= 97 and hit >= 73)


def top_ten(step: Step) -> np.ndarray:
    predictions = tiecast.fit(step.snapshot, "links").predict(step.snapshot)
    return actor_rows(step.snapshot, predictions, ("source", "target"))


def best_ten(network: Network, scores: np.ndarray) -> np.ndarray:
    """From a dense matrix of sources by actors."""
    scores[network.adjacency.nonzero()] = scores[:, : network.first_target] = -np.inf
    np.fill_diagonal(scores, -np.inf)
    targets = np.argpartition(-scores, 10, axis=1)[:, :10]
    return np.column_stack([np.repeat(np.arange(len(scores)), 10), targets.ravel()])


def sparse_networks() -> Iterator[Result]:
    for name, target in (("power-grid", 0.6), ("cora", 0.8)):
        steps = [hidden_step(network_named(name), 1, number) for number in range(SPLITS)]
        shares = []
        for step in steps:
            found = Candidates(step.snapshot, 20_000_000).of(step.snapshot, np.arange(step.snapshot.n_actors))
            shares.append(step.formed(found.pairs).sum() / len(links_by_source(step)))
        share = float(np.mean(shares))
        yield Result(
            f"Share of hidden links among the candidates, {name}",
            f"{target}",
            f"{share:.2f}",
            share >= target,
            True,
        )
    recalls = []
    for step in steps:
        profiles = smoothed_profiles_of(step.snapshot)["word"].rows
        lists = top_ten(step), best_ten(step.snapshot, (profiles @ profiles.T).toarray())
        recalls.append([step.formed(pairs).sum() / len(links_by_source(step)) for pairs in lists])
    ours, cosine = np.mean(recalls, axis=0)
    measured = f"{ours:.3f} against {cosine:.3f} for the cosine of smoothed profiles"
    yield Result("Recall at 10 on cora, with its words", "0.55", measured, ours >= 0.55, True)


def precision(step: Step, pairs: np.ndarray) -> float:
    """At 10, over the sources that link."""
    return step.formed(pairs).sum() / (10 * len(np.unique(step.new_links[:, 0])))


def als_precision(step: Step, factors: int, penalties: tuple[int, int]) -> float:
    network = step.snapshot
    model = AlternatingLeastSquares(factors, *penalties, iterations=10, num_threads=1, random_state=0)
    model.fit(
        sparse.csr_matrix(network.adjacency[: network.n_sources, network.first_target :]), show_progress=False
    )
    scores = np.zeros((network.n_sources, network.n_actors), np.float32)
    scores[:, network.first_target :] = model.user_factors @ model.item_factors.T
    return precision(step, best_ten(network, scores))


def two_modes() -> Iterator[Result]:
    """One split: a hidden tenth, or the last interval. ALS is tuned on a split of the same kind inside it."""
    for name in ("lastfm-artists", "wikipedia-edits"):
        (step,) = tested_steps(network_named(name), 1, 0)
        (validation,) = tested_steps(step.snapshot, 1, 1)
        theirs = als_precision(step, *max(ALS_GRID, key=lambda choice: als_precision(validation, *choice)))
        ours = precision(step, top_ten(step))
        measured = f"{ours / theirs:.2f}× ({ours:.4f} against {theirs:.4f})"
        yield Result(f"Precision at 10 on {name}, against ALS", "1.2×", measured, ours >= 1.2 * theirs, True)


def run() -> Iterator[Result]:
    yield from static_links()
    yield from sparse_networks()
    yield from two_modes()


if __name__ == "__main__":
    main(run)

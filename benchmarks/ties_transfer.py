"""Does a labelled source network help to type the ties of a network that has few labels or none?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from harness import Result, main
from sklearn.metrics import roc_auc_score

import tiecast
from tiecast.evaluation.intervals import mean_intervals
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.registry import make_study
from tiecast.studies.ties.labelled import LabelledTies, with_hidden
from tiecast.studies.ties.splits import answered_examples

LABELS = (0, 10, 30, 100)
MOST_TESTED = 10_000
PAIRS = (
    ("enron-managers", "manufacturing", 10, True),
    ("manufacturing", "enron-managers", 10, True),
    ("slashdot", "bitcoin-otc", 6, True),
    ("bitcoin-otc", "slashdot", 2, True),
    ("epinions-signed", "bitcoin-alpha", 6, False),
    ("bitcoin-alpha", "epinions-signed", 2, False),
)
"""The source, the target, how many times the labels are drawn, and whether the pair was used in design."""


def drawn(ties: LabelledTies, count: int, rng: np.random.Generator) -> np.ndarray:
    """Labelled ties in the types' proportions, but with the two of the rarer that learning without transfer needs."""
    shuffled = rng.permutation(ties.known)
    rare = ties.labels[shuffled] == ties.shares.argmin()
    n_rare = min(count, max(2, round(count * ties.shares.min())))
    return np.append(shuffled[rare][:n_rare], shuffled[~rare][: count - n_rare])


def aucs(study: Any, target: Any, count: int, draw: int) -> dict[str, float]:
    """With transfer; without it, as the default method; and without it, by the same ranks on the target alone."""
    ties, rng = study.ties(target), derive_rng(draw, "labels", count)
    hidden = np.setdiff1d(ties.known, drawn(ties, count, rng))
    visible = with_hidden(target, ties, hidden)
    examples = answered_examples(target, ties, rng.permutation(hidden)[:MOST_TESTED], "tie")
    transferred = study.offered(visible)["Transferred"].fit(visible, None, draw)
    # Its other two members are just the models that the target's labels give by themselves.
    models = {"transfer": transferred} | dict(
        zip(("ranks", "stack"), (model for _, model in transferred.members[1:]), strict=False)
    )
    return {
        name: roc_auc_score(examples.answers[:, 1], model.score(visible, examples.asked)[:, 1])
        for name, model in models.items()
    }


def run() -> Iterator[Result]:
    for source, name, n_draws, in_design in PAIRS:
        study = make_study("ties", {"transfer_from": [source]}, sources={source: tiecast.load(source)})
        target = tiecast.load(name)
        for count in LABELS:
            table = pd.DataFrame(
                [aucs(study, target, count, draw) for draw in range(n_draws if count else 1)]
            )
            mean, work = table.mean(), f"AUC from {source} to {name}, {count} labels"
            if not count:
                yield Result(work, "", f"{mean['transfer']:.3f} against 0.5", None, in_design)
                continue
            gains = pd.DataFrame({"labels": count, "value": 100 * (table["transfer"] - table["stack"])})
            gain = mean_intervals(gains, ["labels"]).iloc[0]
            spread = f" ({gain['ci_low']:+.1f} to {gain['ci_high']:+.1f})" if n_draws > 2 else ""
            measured = (
                f"{mean['transfer']:.3f} against {mean['stack']:.3f}: {gain['value']:+.1f} points{spread}; "
                f"ranks alone {mean['ranks']:.3f}"
            )
            aimed = count == 30
            yield Result(work, "5 points" * aimed, measured, gain["value"] >= 5 if aimed else None, in_design)


if __name__ == "__main__":
    main(run)

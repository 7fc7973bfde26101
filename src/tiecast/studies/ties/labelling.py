"""Which ties to label next, and a trial of that order against a random one."""

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Split
from tiecast.evaluation.intervals import mean_intervals
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.ties.classifiers import regression
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.scoring import measure
from tiecast.studies.ties.splits import as_truth, draw_hidden, strict_unit

REPEATS, ROUNDS, STEP, TEST_SHARE = 5, 5, 0.05, 0.3


def labelling_order(probabilities: np.ndarray) -> np.ndarray:
    """The rows of (ties, types) `probabilities`, the most doubtful first."""
    return np.argsort(np.square(probabilities).sum(axis=1), kind="stable")


def labelling_curve(ties: LabelledTies, seed: int) -> pd.DataFrame:
    """The regression's scores on a fixed test set, as each order adds `STEP` of the labels at a time."""
    if ties.layout is None:
        raise NotApplicable("A ready-made factor graph has no actors to label ties of.")
    records = []
    for repeat in range(REPEATS):
        test = draw_hidden(ties, strict_unit(ties), 1 - TEST_SHARE, repeat, seed)
        pool = ties.hiding(test)
        split = Split(None, test, as_truth(ties.labels[test], len(ties.shares)), "strict", "labelling")
        for order in ("label_next", "random"):
            rng = derive_rng(seed, "labelling", repeat)
            waiting = draw_hidden(pool, "tie", STEP / (1 - TEST_SHARE), 0, seed + repeat)
            for done in range(ROUNDS + 1):
                shown = pool.hiding(waiting)
                scores, doubts = np.split(regression(shown, seed)(np.append(test, waiting)), [len(test)])
                # Chosen labels are no fair sample of the types, so types are decided at the pool's shares.
                found = measure(pool, split, scores[:, 1] if split.truth.ndim == 1 else scores)
                records += [
                    (order, (done + 1) * STEP, name, found[name]) for name in ("auc", "macro_f1") if found
                ]
                picks = labelling_order(doubts) if order == "label_next" else rng.permutation(len(waiting))
                waiting = waiting[picks[round(STEP * len(ties.known)) :]]
    if not records:
        raise NotApplicable("Too few ties are labelled to try out an order of labelling.")
    keys = ["order", "labelled_share", "metric"]
    return mean_intervals(pd.DataFrame(records, columns=[*keys, "value"]).round({"labelled_share": 6}), keys)

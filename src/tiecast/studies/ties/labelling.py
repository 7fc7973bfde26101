"""Which ties to label next, and a trial of that order against a random one."""

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Split
from tiecast.evaluation.intervals import mean_intervals
from tiecast.runtime.seeds import derive_rng
from tiecast.studies.ties.classifiers import regression
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.layout import rank_within
from tiecast.studies.ties.scoring import measure
from tiecast.studies.ties.splits import as_truth, draw_hidden, strict_unit

REPEATS, ROUNDS, STEP, TEST_SHARE = 5, 5, 0.05, 0.3
MODE = 0


def labelling_order(ties: LabelledTies, rows: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Positions in the unlabelled `rows`, most useful first.

    A label is worth the doubt about its own tie, and more if its actors have many other doubtful ties
    and few labels. Each pick counts as a label for the next, which spreads the picks over actors.
    """
    assert ties.layout is not None
    layout, doubt = ties.layout, 1 - np.square(probabilities).sum(axis=1)
    by_tie, reach = np.zeros(len(layout)), np.zeros(len(rows))
    by_tie[rows] = doubt
    for end in (layout.source, layout.target):
        actors = end[rows]
        labels = layout.sum_by_actor(ties.labels >= 0, end)[actors] + rank_within(actors, doubt)
        reach += layout.sum_by_actor(by_tie, end)[actors] / (labels + 2)
    return np.argsort(-doubt * [np.sqrt(reach), 1, reach, reach**2][MODE], kind="stable")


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
                picks = (
                    labelling_order(shown, waiting, doubts)
                    if order == "label_next"
                    else rng.permutation(len(waiting))
                )
                waiting = waiting[picks[round(STEP * len(ties.known)) :]]
    if not records:
        raise NotApplicable("Too few ties are labelled to try out an order of labelling.")
    keys = ["order", "labelled_share", "metric"]
    return mean_intervals(pd.DataFrame(records, columns=[*keys, "value"]).round({"labelled_share": 6}), keys)

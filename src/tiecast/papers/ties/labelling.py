"""A trial of labelling ties in the order of `label_next.csv` against labelling at random."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.folds import Folds
from tiecast.evaluation.intervals import INTERVAL, metric_intervals
from tiecast.factorgraph.propagation import normalized
from tiecast.models.metrics import Weights
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.ties.labelled import LabelledTies, ties_of
from tiecast.studies.ties.layout import find_ties
from tiecast.studies.ties.methods import TieRegression
from tiecast.studies.ties.predictions import labelling_order
from tiecast.studies.ties.splits import draw_hidden, hold_out, measure, strict_unit

REPEATS, ROUNDS, STEP, TEST_SHARE = 5, 5, 0.05, 0.3
METRICS = ("auc", "macro_f1")


def labelling_curve(dataset: Dataset, ties: LabelledTies, seed: int) -> pd.DataFrame:
    """The regression's scores on a fixed test set, as each order adds `STEP` of the labels at a time."""
    if ties.layout is None:
        raise NotApplicable("A ready-made factor graph has no actors to label ties of.")
    folds, by_name, most = Folds(), np.argsort(ties.scheme.types), ties.scheme.settings.most_examples
    for repeat in range(REPEATS):
        split = hold_out(dataset, ties, strict_unit(ties), 1 - TEST_SHARE, repeat, seed, most)
        if not len(split.examples):
            continue
        pool, test = (
            ties_of(split.visible, ties.scheme),
            find_ties(ties.layout.network, split.examples.actors),
        )
        weights = Weights.of(split.examples, seed)
        for order in ("label_next", "random"):
            rng = derive_rng(seed, "labelling", repeat)
            waiting = draw_hidden(pool, "tie", STEP / (1 - TEST_SHARE), 0, seed + repeat)
            for done in range(1, ROUNDS + 2):
                shown = pool.hiding(waiting)
                model = TieRegression(ties.scheme).learn(shown, most, seed)
                scores, doubts = np.split(
                    normalized(model.margins(shown, np.append(test, waiting))), [len(test)]
                )
                # Chosen labels are no fair sample of the types, so types are decided at the pool's shares.
                found = measure(pool, split.examples, scores[:, by_name], weights)
                kept = {name: values for name, values in found.items() if name in METRICS}
                folds.add(order, replace(split, setting=f"{done * STEP:.6f}"), repeat, kept)
                picks = labelling_order(doubts) if order == "label_next" else rng.permutation(len(waiting))
                waiting = waiting[picks[round(STEP * len(ties.known)) :]]
    if (table := folds.table()).empty:
        raise NotApplicable("Too few ties are labelled to try out an order of labelling.")
    curve = metric_intervals(table).rename(columns={"method": "order", "setting": "labelled_share"})
    return curve.astype({"labelled_share": float})[["order", "labelled_share", "metric", *INTERVAL]]

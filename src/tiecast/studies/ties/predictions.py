"""The answers for a user's unlabelled ties."""

import numpy as np
import pandas as pd

from tiecast.evaluation.contract import Model, Tables
from tiecast.runtime.arrays import top_per_group
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.labelling import labelling_order

LISTED_TO_LABEL = 200


def names_of(ties: LabelledTies, rows: np.ndarray) -> pd.DataFrame:
    """`source` and `target`. A ready-made graph has only the number of its variable, which serves as both."""
    if ties.layout is None:
        return pd.DataFrame({"source": rows, "target": rows}, dtype="str")
    return ties.layout.ids(rows)


def probabilities_of(ties: LabelledTies, model: Model, rows: np.ndarray) -> np.ndarray:
    """(rows, types), each row summing to 1."""
    if not len(rows):
        return np.empty((0, len(ties.shares)))
    scores = model.score(rows)
    return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores / scores.sum(axis=1)[:, None]


def likeliest(ties: LabelledTies, probabilities: np.ndarray) -> pd.DataFrame:
    labels = pd.Index(ties.evidence.types).take(probabilities.argmax(axis=1))
    return pd.DataFrame({"label": labels, "probability": probabilities.max(axis=1)})


def predict(ties: LabelledTies, model: Model, top: int) -> Tables:
    rows = np.flatnonzero(ties.labels < 0)
    probabilities = probabilities_of(ties, model, rows)
    predictions = names_of(ties, rows).join(likeliest(ties, probabilities))
    if ties.layout is None:
        return {"predictions": predictions}
    order = labelling_order(probabilities)[:LISTED_TO_LABEL]
    return {
        "predictions": predictions,
        "candidates": _candidates(ties, rows, probabilities, top),
        "label_next": predictions.iloc[order].assign(rank=np.arange(len(order)) + 1).reset_index(drop=True),
    }


def _candidates(ties: LabelledTies, rows: np.ndarray, probabilities: np.ndarray, top: int) -> pd.DataFrame:
    """Each actor's `top` unlabelled ties by the probability of the rarest type."""
    assert ties.layout is not None
    layout, rarest = ties.layout, int(ties.shares.argmin())
    source, target, chances = layout.source[rows], layout.target[rows], probabilities[:, rarest]
    if not layout.network.directed:
        source, target, chances = np.append(source, target), np.append(target, source), np.tile(chances, 2)
    kept, ranks = top_per_group(source, chances, top)
    ends = {"source": layout.network.ids.take(source[kept]), "target": layout.network.ids.take(target[kept])}
    label = ties.evidence.types[rarest]
    return pd.DataFrame(ends).assign(label=label, probability=chances[kept], rank=ranks + 1)

"""The likeliest labels of each actor that has none."""

import numpy as np
import pandas as pd

from tiecast.evaluation.contract import Model
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.studies.behavior.labels import Queries, known_labels

CELLS_AT_ONCE = 2_000_000


def predict_labels(network: Network, model: Model, top: int) -> pd.DataFrame:
    """`node`, `label`, `probability`: the `top` labels of each unlabelled actor, the likeliest first."""
    known = known_labels(network)
    actors, top = known.unlabelled, min(top, len(known.names))
    labels, probabilities = np.empty((len(actors), top), np.int32), np.empty((len(actors), top))
    for block in blocks(len(actors), CELLS_AT_ONCE // len(known.names)):
        scores = model.score(Queries(actors[block], known.names))
        labels[block] = np.argsort(-scores, axis=1, kind="stable")[:, :top]
        probabilities[block] = np.take_along_axis(scores, labels[block], axis=1)
    return pd.DataFrame(
        {
            "node": network.ids.take(np.repeat(actors, top)),
            "label": known.names.take(labels.ravel()),
            "probability": probabilities.ravel(),
        }
    )

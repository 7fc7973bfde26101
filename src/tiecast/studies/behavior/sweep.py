"""EdgeCluster's F1 against the number of clusters."""

import pandas as pd

from tiecast.dimensions.products import unit_rows
from tiecast.evaluation.intervals import mean_intervals
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.behavior.decisions import paper_f1
from tiecast.studies.behavior.features import TieFeatures
from tiecast.studies.behavior.labels import LabelModel, known_labels
from tiecast.studies.behavior.socio_dim import fit_socio_dim
from tiecast.studies.behavior.splits import random_split

REPEATS = 5


def dimension_sweep(network: Network, features: TieFeatures, seed: int) -> pd.DataFrame:
    """Under the paper's protocol, at the middle one of the labelled shares."""
    shares = sorted(features.settings.shares)
    share = shares[len(shares) // 2]
    splits = [random_split(network, share, derive_rng(seed, "sweep", repeat)) for repeat in range(REPEATS)]
    rows = []
    for count in features.settings.sweep:
        dimensions = unit_rows(features.extractor("EdgeCluster", count).fit_transform(features.graph))
        for split in splits:
            known = known_labels(split.visible)
            model = LabelModel(known, fit_socio_dim(dimensions, known, "svm", derive_rng(seed, "tuning")))
            measured = paper_f1(split.truth, model.score(split.queries))
            rows += [(split.setting, count, metric, value) for metric, value in measured.items()]
    keys = ["setting", "dimensions", "metric"]
    return mean_intervals(pd.DataFrame(rows, columns=[*keys, "value"]), keys).drop(columns="count")

"""F1 against the labelled share, against the number of clusters, and against the order of labelling."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.config.behavior import BehaviorSettings
from tiecast.config.paths import workflow_root
from tiecast.errors import NotApplicable
from tiecast.evaluation.folds import Folds
from tiecast.evaluation.intervals import INTERVAL, metric_intervals
from tiecast.models.base import Model
from tiecast.models.metrics import Metrics, Weights
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng, derive_seed
from tiecast.studies.base import Split, Tables, labelled_setting
from tiecast.studies.behavior.decisions import paper_f1, strict_metrics
from tiecast.studies.behavior.evidence import Evidence
from tiecast.studies.behavior.labels import known_labels, split_between, stratified_split, without_labels
from tiecast.studies.behavior.predictions import most_informative
from tiecast.studies.behavior.socio_dim import SocioDim
from tiecast.studies.behavior.stacked import Stacked
from tiecast.studies.behavior.study import BehaviorStudy

KEYS = ["method", "metric", "labelled_percent"]
F1 = ("micro_f1", "macro_f1")
SWEEP_REPEATS = 5
FEWEST_TO_SIMULATE = 60
LARGEST_START = 200
GROWTH = (1, 2, 4)


def f1_of(split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
    """Micro- and Macro-F1 under the split's protocol."""
    if split.protocol == "paper":
        return paper_f1(split.examples.answers, scores, weights)
    metrics = strict_metrics(split.examples.answers, scores, known_labels(split.visible).per_actor, weights)
    return {name: metrics[name] for name in F1}


def _tested(method: Model, split: Split[Network], seed: int) -> Metrics:
    scores = method.fit(split.visible, None, seed).score(split.visible, split.examples.asked)
    return f1_of(split, scores, Weights.of(split.examples, seed))


def share_curves(metrics: pd.DataFrame, settings: BehaviorSettings) -> Tables:
    """`f1_curves` and, where a published curve applies, `against_published`: ours less theirs."""
    percents = {labelled_setting(share): round(100 * share, 6) for share in settings.shares}
    ours = metrics[metrics["metric"].isin(F1)]
    ours = ours.assign(labelled_percent=ours["setting"].map(percents), source="measured")
    ours = ours[["source", "protocol", *KEYS, *INTERVAL]]
    if settings.published is None:
        return {"f1_curves": ours} if len(percents) > 1 else {}
    theirs = pd.read_csv(workflow_root() / "config" / "published-node-labels.csv")
    theirs = theirs[theirs["dataset"] == settings.published].astype({"labelled_percent": float})
    theirs = theirs[KEYS].assign(published=(theirs["value"] / 100).round(4))
    both = ours[ours["protocol"] == "paper"].merge(theirs, on=KEYS)
    both[INTERVAL] = both[INTERVAL].sub(both["published"], axis=0)
    quoted = theirs.assign(
        source="published", protocol="paper", **dict.fromkeys(INTERVAL, theirs["published"])
    )
    return {
        "f1_curves": pd.concat([ours, quoted[ours.columns]], ignore_index=True),
        "against_published": both[[*KEYS, "published", *INTERVAL]],
    }


def dimension_sweep(network: Network, study: BehaviorStudy, seed: int) -> pd.DataFrame:
    """EdgeCluster's F1 under the paper's protocol, at the middle one of the labelled shares."""
    share, folds = sorted(study.settings.shares)[len(study.settings.shares) // 2], Folds()
    for repeat in range(SWEEP_REPEATS):
        split = replace(
            stratified_split(network, share, derive_seed(seed, "sweep"), repeat), protocol="paper"
        )
        for count in study.settings.sweep:
            method = SocioDim("EdgeCluster", study.dimensions, count=count)
            folds.add(str(count), split, repeat, _tested(method, split, seed))
    table = metric_intervals(folds.table(), ["setting", "method", "metric"])
    return table.rename(columns={"method": "dimensions"}).astype({"dimensions": int})


def labelling_curves(network: Network, study: BehaviorStudy, seed: int) -> pd.DataFrame:
    """Strict F1 on a fixed third of the labelled actors, as a few known labels grow in either order."""
    labelled, folds = known_labels(network).actors, Folds()
    if len(labelled) < FEWEST_TO_SIMULATE:
        raise NotApplicable(f"Comparing orders of labelling needs {FEWEST_TO_SIMULATE} labelled actors.")
    first = int(np.clip(len(labelled) // 20, 6, LARGEST_START))
    spectrum = study.dimensions.spectrum(without_labels(network))
    method = Stacked(Evidence.of(network, study.dimensions), quick=True)
    for repeat in range(study.settings.label_next_repeats):
        rng = derive_rng(seed, "labelling", repeat)
        start, tested, pool = np.split(rng.permutation(labelled), [first, first + len(labelled) // 3])
        suggested = most_informative(spectrum, start, pool, first * (GROWTH[-1] - 1), rng)[0]
        orders = {"suggested": np.concatenate([suggested, pool[~np.isin(pool, suggested)]]), "random": pool}
        at_start = _tested(method, split_between(network, start, tested), seed)
        for name, order in orders.items():
            for size in (first * growth for growth in GROWTH):
                split = split_between(network, np.append(start, order)[:size], tested, str(size))
                folds.add(name, split, repeat, at_start if size == first else _tested(method, split, seed))
    table = metric_intervals(folds.table(), ["method", "setting", "metric"])
    return table.rename(columns={"method": "order", "setting": "labelled"}).astype({"labelled": int})

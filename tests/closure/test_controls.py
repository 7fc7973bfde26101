from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tiecast.config.closure import ClosureSettings
from tiecast.config.synthetic import SyntheticSettings
from tiecast.evaluation.evaluate import Trial, evaluate, method_names
from tiecast.models.metrics import Weights
from tiecast.network.snapshots import cut_snapshots
from tiecast.network.synthetic import generate
from tiecast.papers.closure.experiment import ClosureExperiment
from tiecast.studies.closure.study import ClosureStudy


def experiment_with(**settings):
    return ClosureExperiment(ClosureStudy(ClosureSettings(**settings)))


def aucs(**strengths):
    settings = SyntheticSettings.chance(
        n_actors=400, n_links=9000, negative_ties=0, items_per_actor=0, **strengths
    )
    experiment = experiment_with(test_triads=60_000, training_triads=4000, test_intervals=2, repeats=2)
    folds = evaluate(experiment, cut_snapshots(generate(settings, 0)), 0)["folds"]
    return folds.query("metric == 'auc' and resample == 0").groupby(["setting", "method"])["value"].mean()


def test_on_random_links_only_the_balanced_sample_scores_above_chance():
    auc = aucs()
    assert len(auc["forward in time"]) == 9
    assert auc["forward in time"].to_numpy() == pytest.approx(0.5, abs=0.04)
    assert auc["random split", "Logistic regression"] == pytest.approx(0.5, abs=0.04)
    for setting in ("random split", "closing pairs grouped"):
        assert auc[setting, "Shared pair"] > 0.8
        assert auc[setting, "TriadFG"] > 0.8


def test_planted_bursts_are_found():
    auc = aucs(burstiness=0.9)["forward in time"]
    assert auc["Selected"] > auc["Recent activity"] > 0.7
    assert auc["TriadFG"] > max(auc["Logistic regression"], 0.6)


def test_no_strict_score_depends_on_what_came_later(grown):
    later = grown.events["time"] > grown.cuts[-2]
    targets = grown.events["target"].mask(later, np.roll(grown.events["target"], 7))
    experiment = experiment_with(training_triads=2000, test_triads=5000)
    answers = []
    for network in (grown, replace(grown, events=grown.events.assign(target=targets))):
        split = list(experiment.splits(network, 0))[-1]
        trial = Trial(experiment.study, experiment.methods(network), split, 0)
        scores = {name: trial.outcome(name).scores for name in method_names(experiment, network)}
        answers.append((split.examples.truth, experiment.describe(split).assign(**scores)))
    assert not np.array_equal(answers[0][0], answers[1][0])
    pd.testing.assert_frame_equal(answers[0][1], answers[1][1], check_exact=True)


def test_grouping_keeps_each_closing_pair_on_one_side(grown):
    for split in experiment_with().splits(grown, 0):
        if split.protocol == "paper":
            hidden, known = (set(map(frozenset, side.pairs)) for side in (split.examples, split.known))
            assert hidden.isdisjoint(known) == (split.setting == "closing pairs grouped")
            assert np.append(split.examples.truth, split.known.truth).mean() == 0.5


def test_triadfg_keeps_its_bearings_on_a_dense_network_with_no_label_known(real_dataset):
    network = cut_snapshots(real_dataset("manufacturing"))
    experiment = experiment_with(test_intervals=3)
    splits = list(experiment.study.splits(network, 0))
    assert len(splits) == 3
    for split in splits:
        scores = Trial(experiment.study, experiment.methods(network), split, 0).outcome("TriadFG").scores
        assert experiment.measure(split, scores, Weights.of(split.examples))["auc"] > 0.55
        assert 0.5 < scores.mean() / split.examples.truth.mean() < 2

import numpy as np
import pandas as pd
import pytest

import tiecast
from tiecast.network.build import build_network
from tiecast.studies.interactions.periods import in_periods
from tiecast.studies.interactions.samples import period_sample
from tiecast.studies.registry import make_study

SILENT = [str(actor) for actor in range(10)]


def survey(waves, n_actors=60):
    """Mutual ties last, and most others end. The `SILENT` give no answer in the last wave."""
    rng, tables = np.random.default_rng(0), []
    tied = rng.random((n_actors, n_actors)) < 0.04
    tied |= tied.T & (rng.random(tied.shape) < 0.5)
    for wave, following in zip(waves, [*waves[1:], np.nan], strict=True):
        np.fill_diagonal(tied, False)
        ties = pd.DataFrame(np.argwhere(tied).astype(str), columns=["source", "target"])
        tables.append(ties.assign(time=wave, until=following))
        tied = rng.random(tied.shape) < np.where(tied, np.where(tied.T, 0.95, 0.2), 0.02)
    tables[-1] = tables[-1][~tables[-1]["source"].isin(SILENT)]
    absences = pd.DataFrame({"node": SILENT, "time": waves[-1], "left": False})
    return build_network(pd.concat(tables), absences=absences, waves=True, clock="periods")


@pytest.mark.parametrize("waves", [(1.0, 2.0), (1995.0, 1996.0, 2000.0)])
def test_one_way_ties_are_found_to_dissolve(waves):
    result = tiecast.predict_interactions(network := survey(waves))
    scores = result.metrics.set_index(["method", "metric"])["value"]
    assert result.beats_chance and scores["Selected", "fading_auc"] > 0.8
    events, fading = network.with_ids()["events"], result.tables["fading"]
    last_answer = np.where(events["source"].isin(SILENT), waves[-2], waves[-1])
    standing = events[events["time"] == last_answer]
    assert len(fading) == len(standing) == len(fading.merge(standing))


def test_a_missing_answer_is_neither_tested_nor_learned():
    network = survey((1.0, 2.0, 3.0))
    (split,) = make_study("interactions", {}).splits(network, 0)
    sources, targets = (set(split.visible.ids[ends]) for ends in split.examples.pairs.T)
    assert not sources & set(SILENT) and set(SILENT) <= targets
    sample = period_sample(in_periods(network), 2, seed=0)
    silent = np.isin(network.ids[sample.pairs[:, 0]], SILENT)
    assert silent[sample.times < 2].any() and not silent[sample.times > 2].any()

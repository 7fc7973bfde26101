import pandas as pd
import pytest

import tiecast
from tiecast.config.snapshots import SnapshotSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.evaluation import evaluate
from tiecast.io import results
from tiecast.io.results import write_frames
from tiecast.papers.registry import experiment_of
from tiecast.pipeline.plan import Plan
from tiecast.pipeline.study_files import answer_shard, merged_answers
from tiecast.runtime.atomic import write_json
from tiecast.studies import base
from tiecast.studies.fitted import with_cuts
from tiecast.studies.registry import make_study


@pytest.fixture(scope="module")
def network():
    return with_cuts(tiecast.demo_network(n_actors=60, n_links=400), SnapshotSettings())


@pytest.mark.parametrize("study", ["behavior", "links", "closure", "interactions"])
def test_ranges_of_actors_merge_into_the_predictions_for_all(network, study, tmp_path, monkeypatch):
    monkeypatch.setattr(base, "LISTED_AT_ONCE", 24)
    monkeypatch.setattr(results, "ROWS_AT_ONCE", 25)
    model = tiecast.fit(network, study)
    manifests = [tmp_path / str(shard) / "answers.json" for shard in range(3)]
    for shard, manifest in enumerate(manifests):
        write_frames(manifest, answer_shard(model.question, network, model.selected, 3, None, shard, 3))
    (tables, blocks), expected = merged_answers(manifests), model.predict(network, top=3)
    pd.testing.assert_frame_equal(pd.concat(blocks, ignore_index=True), expected)
    pd.testing.assert_frame_equal(tables["predictions"], expected.drop(columns="reason"))
    assert {len(block) for block in list(blocks)[:-1]} == {25}
    pd.testing.assert_frame_equal(
        pd.concat(model.predict_in_blocks(network, top=3), ignore_index=True), expected
    )


@pytest.mark.parametrize("study, settings", [("links", {"test_intervals": 1, "ratios": []}), ("closure", {})])
def test_a_test_scores_the_same_whole_in_blocks_and_by_ranges_of_actors(
    network, study, settings, monkeypatch
):
    experiment = experiment_of(make_study(study, settings, DimensionStore(), {}))
    whole = evaluate.evaluate(experiment, network, 0)["folds"]
    monkeypatch.setattr(evaluate, "CASES_AT_ONCE", 1000)
    pd.testing.assert_frame_equal(evaluate.evaluate(experiment, network, 0)["folds"], whole)

    ranges = [evaluate.score_range(experiment, network, 0, shard, 3) for shard in range(3)]
    assert all(len(table) for shard in ranges for table in shard.values())
    pd.testing.assert_frame_equal(evaluate.evaluate(experiment, network, 0, ranges=ranges)["folds"], whole)
    for table in ranges[1].values():
        table.iloc[:, 1:] = 0.5
    assert not evaluate.evaluate(experiment, network, 0, ranges=ranges)["folds"].equals(whole)


@pytest.mark.parametrize("events, threads", [(1000, 1), (3_000_000, 4), (9_000_000, 8)])
def test_one_machine_runs_few_of_a_large_networks_jobs_at_once(events, threads, tmp_path):
    plan = Plan.of({"output": str(tmp_path)})
    write_json(plan.layout.network("demo"), {"counts": {"ties": events}})
    assert plan.threads("demo", 8, local=True) == plan.threads(None, 8, local=True) == threads
    assert plan.threads("demo", 8, local=False) == 1

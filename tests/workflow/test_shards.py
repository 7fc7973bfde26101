import pandas as pd
import pytest

import tiecast
from tiecast.config.snapshots import SnapshotSettings
from tiecast.io.results import write_frames
from tiecast.pipeline.study_files import answer_shard, merged_answers
from tiecast.studies.fitted import with_cuts


@pytest.mark.parametrize("study", ["links", "interactions"])
def test_ranges_of_actors_merge_into_the_predictions_for_all(study, tmp_path):
    network = with_cuts(tiecast.demo_network(n_actors=60, n_links=400), SnapshotSettings())
    model = tiecast.fit(network, study)
    manifests = [tmp_path / str(shard) / "answers.json" for shard in range(3)]
    for shard, manifest in enumerate(manifests):
        write_frames(manifest, answer_shard(model.question, network, model.selected, 3, None, shard, 3))
    pd.testing.assert_frame_equal(merged_answers(manifests)["predictions"], model.predict(network, top=3))

"""A folder that the first release wrote still scores, serves as a source to transfer from, and reruns."""

import io
import os
import subprocess
import tarfile

import pandas as pd
import pytest

import tiecast
from tiecast.config.paths import workflow_root

RELEASE = "fc7aa2d"
STUDIES = ("behavior", "ties", "links", "closure")


@pytest.fixture(scope="module")
def stored(cli, tmp_path_factory):
    """The arguments of a run, and the folder that the release made from them."""
    archive = subprocess.run(
        ["git", "archive", RELEASE], cwd=workflow_root(), capture_output=True, check=False
    )
    if archive.returncode:
        pytest.skip("needs the git history")
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "release", filter="data")
    tables = tiecast.demo_network(n_actors=60, n_links=400, n_groups=3).with_ids()
    tables["events"][["source", "target", "time", "label"]].to_csv(folder / "net.csv", index=False)
    tables["labels"].to_csv(folder / "labels.csv", index=False)
    arguments = ["run", folder / "net.csv", "--labels", folder / "labels.csv", "--positive", "positive"]
    arguments += [*(f"--study={study}" for study in STUDIES), "--export-splits", "--out", folder / "out"]
    # On so small a network, compiling the release's kernels would cost far more than running them as Python.
    environment = os.environ | {"PYTHONPATH": str(folder / "release/src"), "NUMBA_DISABLE_JIT": "1"}
    cli(*arguments, "--", "--config", "figures=[]", env=environment)
    assert not list(folder.glob("out/net/*/model"))
    return arguments, folder / "out"


@pytest.mark.parametrize("study", STUDIES)
def test_it_scores(call, stored, tmp_path, study):
    results = stored[1] / "net" / study
    queries = pd.concat(map(pd.read_parquet, results.glob("splits/*-queries.parquet")))
    queries.assign(score=1).to_csv(tmp_path / "scores.csv", index=False)
    said = call("score", stored[1], tmp_path / "scores.csv", "--study", study)
    assert f"You scored {len(queries):,} of {len(queries):,} queries" in said
    assert {"Yours", "Selected"} <= set(pd.read_csv(results / "yours/metrics.csv")["method"])


def test_it_serves_as_a_source(call, stored, tmp_path):
    arguments, out = stored
    call("fit", *arguments[1:6], "--study", "ties", "--transfer-from", out, "--out", tmp_path)
    assert tiecast.load_model(tmp_path).settings.transfer_from


def test_it_reruns(cli, stored):
    arguments, out = stored
    cli(*arguments, "--", "--config", "figures=[]")
    assert [tiecast.load_model(out / "net" / study / "model").study for study in STUDIES] == list(STUDIES)
    assert not list(out.glob("net/*/yours/*.csv"))

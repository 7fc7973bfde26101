"""A folder that the first release wrote still scores, serves as a source to transfer from, and reruns."""

import io
import json
import os
import subprocess
import tarfile

import pandas as pd
import pytest

import tiecast
from tiecast.config.paths import workflow_root

RELEASE = "fc7aa2d"
QUICK = {
    "behavior": {"methods": ["wvRN"], "repeats": 2, "label_next_repeats": 0},
    "ties": {"methods": ["Logistic regression"], "repeats": 1},
    "links": {
        "methods": ["Common neighbours"],
        "test_intervals": 1,
        "training_intervals": 1,
        "folds": 2,
        "paper_pairs": 100,
    },
    "closure": {
        "test_triads": 500,
        "training_intervals": 1,
        "training_triads": 200,
        "balanced_triads": 100,
        "observed_intervals": 1,
    },
}
STUDIES = list(QUICK)
# What `tiecast run` did with its options, which could not ask for such small settings.
RUN = """
import json, pathlib, sys
from tiecast.cli.session import run_config
run_config(json.loads(sys.argv[1]), pathlib.Path(sys.argv[2]), None, [])
"""


@pytest.fixture(scope="module")
def stored(cli, tmp_path_factory):
    """The options that read a network, and the folder that the release made from it."""
    archive = subprocess.run(
        ["git", "archive", RELEASE], cwd=workflow_root(), capture_output=True, check=False
    )
    if archive.returncode:
        pytest.skip("needs the git history")
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "release", filter="data")
    edges, labels = folder / "net.csv", folder / "labels.csv"
    tables = tiecast.demo_network(n_actors=50, n_links=250, n_groups=3).with_ids()
    tables["events"][["source", "target", "time", "label"]].to_csv(edges, index=False)
    tables["labels"].to_csv(labels, index=False)
    source = {"input": {"edges": str(edges), "labels": str(labels), "positive": "positive"}}
    config = {
        "export_splits": True,
        "figures": [],
        "datasets": {"net": {"source": source, "studies": STUDIES}},
    }
    # On so small a network, compiling the release's kernels would cost far more than running them as Python.
    environment = os.environ | {"PYTHONPATH": str(folder / "release/src"), "NUMBA_DISABLE_JIT": "1"}
    cli(json.dumps(config | QUICK), folder / "out", start=("-c", RUN), env=environment)
    assert json.loads((folder / "out/summary/run.json").read_text())["format_version"] == 1
    return [edges, "--labels", labels, "--positive", "positive"], folder / "out"


@pytest.mark.parametrize("study", STUDIES)
def test_it_scores(call, stored, tmp_path, study):
    results = stored[1] / "net" / study
    queries = pd.concat(map(pd.read_parquet, results.glob("splits/*-queries.parquet")))
    queries.assign(score=1).to_csv(tmp_path / "scores.csv", index=False)
    said = call("score", stored[1], tmp_path / "scores.csv", "--study", study)
    assert f"You scored {len(queries):,} of {len(queries):,} queries" in said
    assert {"Yours", "Selected"} <= set(pd.read_csv(results / "yours/metrics.csv")["method"])


def test_it_serves_as_a_source(call, stored, tmp_path):
    files, out = stored
    call("fit", *files, "--study", "ties", "--transfer-from", out, "--out", tmp_path)
    assert "Transferred" in tiecast.load_model(tmp_path).selected.choice.validation


def test_it_reruns_from_its_config_and_the_command_takes_it_as_its_own(cli, stored):
    files, out = stored
    saved = ["--snakefile", workflow_root() / "Snakefile", "--configfile", out / "config.yaml"]
    cli(*saved, "--cores", "all", "--config", "explore=false", start=("-m", "snakemake"), cwd=out)
    assert [tiecast.load_model(out / "net" / study / "model").study for study in STUDIES] == STUDIES
    assert not list(out.glob("net/*/yours/*.csv"))
    assert "rule fit_model" in cli("run", *files, "--out", out, "--", "--dry-run")

import base64
import json
import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import tiecast
from tiecast.config.paths import workflow_root
from tiecast.config.run import PREDICTIVE_STUDIES
from tiecast.runtime.atomic import read_json

PREDICTED = {
    "behavior": ["node", "label", "probability"],
    "ties": ["source", "target", "label", "probability"],
    "links": ["source", "target", "probability", "reason"],
    "closure": ["a", "b", "c", "probability"],
    "interactions": ["source", "target", "probability", "reason"],
}
AFTER_THE_MODEL = {
    "apply_model",
    "conclude_study",
    "draw_figures",
    "export_network",
    "write_explorer",
    "write_summary",
    "write_report",
}


def snakemake(folder, *arguments):
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        workflow_root() / "Snakefile",
        "-c",
        "all",
        *arguments,
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain snakemake")
    done = snakemake(folder)
    assert done.returncode == 0, done.stderr
    return folder / "results"


@pytest.mark.parametrize("study", PREDICTIVE_STUDIES)
def test_each_study_writes_its_tables_and_figures(results, study):
    folder = results / "demo" / study
    metrics, predictions = (pd.read_csv(folder / f"{name}.csv") for name in ("metrics", "predictions"))
    assert list(metrics) == ["method", "protocol", "setting", "metric", "value", "ci_low", "ci_high"]
    assert metrics.eval("0 <= ci_low <= value <= ci_high <= 1").all()
    required = {"micro_f1", "macro_f1"} if study == "behavior" else {"auc", "average_precision"}
    assert required <= set(metrics.query("protocol == 'strict' and method == 'Selected'")["metric"])
    assert "paper" in set(metrics["protocol"]) or study == "interactions"
    assert list(predictions)[: len(PREDICTED[study])] == PREDICTED[study]
    assert tiecast.load_model(folder / "model").study == study
    assert len(predictions) and predictions["probability"].between(0, 1).all()
    drawn = [{path.stem for path in folder.glob(f"figures/*.{kind}")} for kind in ("png", "pdf", "csv")]
    assert drawn[0] == drawn[1] == drawn[2] >= {"comparison", "reliability"}


def test_the_run_also_estimates_mechanisms_and_writes_the_explorer_and_the_export(results):
    assert "reciprocity" in set(pd.read_csv(results / "demo/mechanisms/effects.csv")["term"])
    assert all((results / name).stat().st_size > 10_000 for name in ("explore.html", "demo/network.graphml"))


def test_the_report_holds_every_figure_and_names_the_data_as_synthetic(results):
    page = (results / "report.html").read_text()
    embedded = set(map(base64.b64decode, re.findall(r'src="data:image/png;base64,([^"]+)"', page)))
    drawn = [*results.glob("**/figures/*.png"), results / "work/demo/overview/network.png"]
    assert embedded == {path.read_bytes() for path in drawn}
    assert page.count("can be predicted better than chance") == len(PREDICTIVE_STUDIES)
    assert "Synthetic data" in page


MEASURE = """<script>onload = () => { document.title = JSON.stringify({
  broken: [...document.images].filter(image => !image.naturalWidth).length,
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  fetched: performance.getEntriesByType("resource").length,
  dead: [...document.links].filter(link => !document.querySelector(link.hash)).length}) }</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize("width", [700, 1280])
def test_the_page_stands_alone_and_fits_a_browser(results, tmp_path, width):
    page = tmp_path / "alone.html"
    page.write_text(re.sub("<meta http-equiv.*?>", MEASURE, (results / "report.html").read_text()))
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    command = ["chromium", "--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)]
    command += ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.check_output(
        [*command, f"--window-size={width},900", "--dump-dom", page.as_uri()], text=True
    )
    assert json.loads(re.search("<title>(.*?)</title>", shown)[1]) == {
        "broken": 0,
        "overflow": 0,
        "fetched": 0,
        "dead": 0,
    }


def test_the_record_has_versions_and_costs(results):
    record = read_json(results / "summary" / "run.json")
    assert {"tiecast", "numba"} <= set(record["versions"])
    assert record["jobs"]["demo/links/conclude_study"]["peak_mb"] > 50


def planned(folder, *arguments):
    done = snakemake(folder, "--dry-run", *arguments)
    assert done.returncode == 0, done.stderr
    return set(re.findall(r"^(?:local)?rule (\w+):", done.stdout + done.stderr, re.MULTILINE)) - {"all"}


def test_a_changed_setting_reruns_only_what_depends_on_it_and_a_preview_changes_nothing(results):
    assert planned(results.parent, "--config", "top=3") == AFTER_THE_MODEL
    assert planned(results.parent) == set()


def test_a_changed_setting_is_noticed_without_snakemakes_records(results, tmp_path):
    shutil.copytree(results, tmp_path / "results")
    assert planned(tmp_path, "--config", "top=3") == AFTER_THE_MODEL


def test_a_wrong_key_stops_the_run_before_any_job(tmp_path):
    done = snakemake(tmp_path, "--config", "sed=1")
    assert done.returncode and "sed: unknown key" in done.stderr
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("predict", "cap"),
    [
        (tiecast.predict_ties, {"most_triangles": 123}),
        (tiecast.predict_links, {"test_pairs": 1234}),
        (tiecast.predict_closure, {"test_triads": 1234}),
    ],
)
def test_a_study_says_when_it_samples(predict, cap):
    network = tiecast.demo_network(n_actors=80, n_links=500)
    assert "samples" not in predict(network).tables
    (sentence,) = predict(network, **cap).tables["samples"]["sample"]
    assert f" {next(iter(cap.values())):,}" in sentence

import json
import os
import re
import subprocess
import sys

import pandas as pd
import pytest
from typer.main import get_command

import tiecast
from tiecast.cli.folder import save_config
from tiecast.cli.main import app
from tiecast.cli.workflow import compute
from tiecast.config.paths import workflow_root
from tiecast.errors import InputError
from tiecast.pipeline.launch import ADDRESS
from tiecast.runtime.folders import cache_folder

RISKY = ["<script>alert(1)</script>", "$x^$", "=1+1"]


@pytest.fixture(scope="module")
def own_run(cli, small, tmp_path_factory):
    """Two studies of a file whose name, ids and labels are all awkward."""
    folder = tmp_path_factory.mktemp("own")
    events = small["events"][["source", "target", "time"]]
    renamed = dict(
        zip(events["source"].value_counts().index, ["<script>x", "$y^$", "=A1", "007", "NA"], strict=False)
    )
    labels = small["labels"].replace(dict(zip(small["labels"]["label"].unique(), RISKY, strict=True)))
    edges, out = folder / "my 'net' {a}<v2>.csv", folder / 'out "{b}" <v3> $x'
    events.replace(renamed).to_csv(edges, index=False)
    labels.replace(renamed).to_csv(folder / "labels.csv", index=False)
    (folder / "pairs.csv").write_text("source,target\n007,NA\n007,stranger\n")
    options = ["--labels", folder / "labels.csv", "--pairs", folder / "pairs.csv", "--export-splits"]
    studies = ["--study", "behavior", "--study", "ties", "--study", "links"]
    return edges, out, cli("run", edges, *options, *studies, "--out", out)


def test_run_tells_what_it_read_skipped_and_found(own_run):
    _, out, output = own_run
    assert "120 actors" in output
    assert re.search("ties +skipped", output)
    assert "Actors' labels can be predicted better than chance" in output
    assert output.endswith(f"Report: {out / 'report.html'}\n")


def test_users_text_stays_text(own_run):
    _, out, _ = own_run
    page, behavior = (out / "report.html").read_text(), out / "my 'net' (a)(v2)" / "behavior"
    assert "<script" not in page and "&lt;script&gt;" in page
    assert set(pd.read_parquet(behavior / "predictions.parquet")["label"]) == set(RISKY)
    assert set(pd.read_csv(behavior / "predictions.csv")["label"]) == {*RISKY[:2], "'=1+1"}


def test_each_listed_pair_gets_a_row(own_run):
    pairs = pd.read_parquet(next(own_run[1].glob("*/links/pairs.parquet")))
    assert pairs["target"].tolist() == ["NA", "stranger"]
    assert pairs["probability"].notna().tolist() == [True, False]


def test_python_gives_the_same_tables_as_the_command(own_run):
    edges, out, _ = own_run
    result = tiecast.predict_links(tiecast.read_network(edges, labels=edges.with_name("labels.csv")))
    pd.testing.assert_frame_equal(
        result.predictions, pd.read_parquet(next(out.glob("*/links/predictions.parquet")))
    )
    pd.testing.assert_frame_equal(
        result.metrics, pd.read_csv(next(out.glob("*/links/metrics.csv"))), rtol=1e-5
    )


def test_a_runs_model_repeats_its_predictions(call, own_run, tmp_path):
    edges, out, _ = own_run
    results, labels = next(out.glob("*/links")), edges.with_name("labels.csv")
    call("predict", results / "model", edges, "--labels", labels, "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (results / "predictions.csv").read_bytes()


def test_the_saved_config_reruns_with_plain_snakemake(own_run, tmp_path):
    command = [
        "-m",
        "snakemake",
        "-s",
        workflow_root() / "Snakefile",
        "--configfile",
        own_run[1] / "config.yaml",
    ]
    done = subprocess.run(
        [sys.executable, *command, "-c1"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "Nothing to be done" in done.stderr


def test_outside_scores_are_judged_on_the_same_splits(call, own_run, tmp_path):
    edges, out, _ = own_run
    folder = next(out.glob("*/behavior"))
    queries = pd.concat(map(pd.read_parquet, folder.glob("splits/*-queries.parquet")))
    visible = pd.read_parquet(folder / "splits/0-labels.parquet")
    assert not set(visible["node"]) & set(queries.query("split == 0")["node"])
    answers = queries.merge(pd.read_csv(edges.with_name("labels.csv"), dtype="str", keep_default_na=False))

    def micro_f1(rows):
        rows.assign(score=1).to_csv(tmp_path / "scores.csv", index=False)
        call("score", out, tmp_path / "scores.csv", "--study", "behavior")
        return pd.read_csv(folder / "yours/metrics.csv").query("method == 'Yours' and metric == 'micro_f1'")[
            "value"
        ]

    assert micro_f1(answers).item() > 0.9
    assert micro_f1(answers.head(1)).item() < 0.05


def test_inspect_prints_one_json_object(call, tmp_path):
    (tmp_path / "e.csv").write_text("From;To;Date\na;b;2020-01-30\nb;b;2020-01-31\na;b;2020-02-01\n")
    found = json.loads(call("inspect", tmp_path / "e.csv", "--json"))
    assert [found[key] for key in ("nodes", "edges", "self_loops", "repeats")] == [2, 1, 1, 1]
    assert found["blocked"]["links"]


def test_inspect_takes_every_option_of_run(call, behavior_run):
    commands = get_command(app).commands
    options = [
        {name for option in commands[each].params for name in option.opts} for each in ("run", "inspect")
    ]
    assert options[0] < options[1]
    said = call("inspect", *behavior_run[1:], "--out", "unused", "--export-splits", "--", "--dry-run")
    assert re.search("behavior +can run", said) and "closure" not in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--labels", "absent.csv"], "absent.csv"),
        (["--horizon", "soon"], "such as 30d"),
        (["--horizon", "30d"], "no times"),
        (["--transfer-from", "nowhere"], "slashdot"),
        (["--method", "absent:Mine"], "no module absent"),
    ],
)
def test_bad_input_exits_2_with_its_cause(call, behavior_run, tmp_path, options, cause):
    assert cause in call(*behavior_run, *options, "--out", tmp_path / "out", status=2)


@pytest.mark.parametrize(
    "name",
    [
        "report.html",
        "config.yaml",
        "net/behavior/metrics.csv",
        "net/behavior/model/model.json",
        "logs/net/convert_dataset.log",
        "work/net/snapshots.json",
        "work",
    ],
)
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    theirs = tmp_path / "out" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    config = {"datasets": {"net": {"source": {"synthetic": {}}, "studies": ["behavior"]}}}
    with pytest.raises(InputError, match=f"{name} is in the way"):
        compute(config, tmp_path / "out", None, [])
    assert theirs.read_text() == "mine"


def test_a_failed_job_exits_1_with_its_cause_and_log(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TIECAST_MIRROR", str(tmp_path))
    output = cli("paper", "--only", "ppi", "--out", tmp_path / "out", status=1)
    assert "The mirror has no" in output and "Homo_sapiens.mat.log" in output


def test_an_input_without_a_suffix_runs_in_its_own_folder_and_without_a_home(cli, files, tmp_path):
    edges = files[0].rename(tmp_path / "net")
    # Nothing can be made below a file. The kernels that are compiled already save this test a minute.
    homeless = {
        "HOME": str(edges),
        "XDG_CACHE_HOME": str(edges),
        "NUMBA_CACHE_DIR": str(cache_folder() / "numba"),
    }
    environment = {name: value for name, value in os.environ.items() if name != ADDRESS} | homeless
    cli("run", "net", *files[1:], "--study", "behavior", "--out", ".", cwd=tmp_path, env=environment)
    assert (tmp_path / "net-network/behavior/predictions.csv").exists() and edges.is_file()
    del environment["NUMBA_CACHE_DIR"]
    assert "can run" in cli("inspect", "net", cwd=tmp_path, env=environment)


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "tiecast", "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Example:" in done.stdout
    assert not {"numpy", "pandas", "snakemake"} & {line.split()[-1] for line in done.stderr.splitlines()}


def test_a_figure_is_redrawn_from_the_reference(call, tmp_path):
    assert "behavior/comparison" in call("paper", "--list")
    call("paper", "--from-reference", "--only", "ppi", "--figure", "behavior/comparison", "--out", tmp_path)
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.pdf")] == [
        "ppi/behavior/figures/comparison.pdf"
    ]


def test_a_fault_in_the_pairs_shows_before_any_job(call, behavior_run, tmp_path):
    (tmp_path / "pairs.csv").write_text("source,target\nnobody,stranger\n")
    said = call(*behavior_run, "--pairs", tmp_path / "pairs.csv", "--out", tmp_path / "out", status=2)
    assert "pairs.csv" in said and "Progress" not in said


def test_an_edited_config_is_kept_when_the_command_replaces_it(tmp_path, capsys):
    config = tmp_path / "config.yaml"
    for seed in (0, 1):
        save_config({"seed": seed}, tmp_path)
    assert not capsys.readouterr().out
    for number in (1, 2):
        config.write_text(edited := config.read_text() + f"# note {number}\n")
        save_config({"seed": 0}, tmp_path)
        assert f"config.edited-{number}.yaml" in capsys.readouterr().out
        assert config.with_name(f"config.edited-{number}.yaml").read_text() == edited

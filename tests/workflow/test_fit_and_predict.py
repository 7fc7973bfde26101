"""The commands that need no workflow, and what the others do on a system that cannot run one."""

import os

import pandas as pd
import pytest

import tiecast

ORACLE = """
import pandas as pd

class Oracle:
    def score(self, network, queries):
        known = pd.read_csv("labels.csv").assign(held=1.0)
        return queries.merge(known, how="left")["held"].fillna(0)
"""
LIKE_WINDOWS = """
import os, socket, sys
import subprocess, zoneinfo, tempfile
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "grp", "termios", "tty", "pty", "snakemake"]))
del os.fork, os.getuid, socket.AF_UNIX
from tiecast.cli.main import app
for command in sys.argv[1:]:
    print("status", app(command.split(), standalone_mode=False) or 0, flush=True)
"""


@pytest.fixture
def model(call, files, tmp_path):
    call("fit", *files, "--study", "behavior", "--out", tmp_path / "model")
    return tmp_path / "model"


def test_the_commands_give_what_the_python_calls_do(call, files, model, tmp_path):
    network = tiecast.read_network(files[0], labels=files[2])
    expected = tiecast.fit(network, "behavior").predict(network, top=2)
    call("predict", model, *files, "--top", 2, "--out", tmp_path / "all.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "all.parquet"), expected)
    actor = expected["node"].iloc[-1]
    assert "2 rows" in call(
        "predict", model, *files, "--top", 2, "--actor", actor, "--out", tmp_path / "one.csv"
    )
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "one.csv"),
        expected.tail(2).reset_index(drop=True),
        rtol=1e-5,
        check_dtype=False,
    )


def test_a_links_model_names_what_it_left_out_and_scores_pairs_of_a_later_network(call, small, tmp_path):
    events, actors = small["events"][["source", "target", "time"]], small["nodes"]["node"]
    events.head(1100).to_csv(tmp_path / "earlier.csv", index=False)
    events.replace({actors[0]: "=SUM(A1)"}).to_csv(tmp_path / "later.csv", index=False)
    pd.DataFrame({"node": actors, "modularity_class": actors.index % 3}).to_csv(
        tmp_path / "nodes.csv", index=False
    )
    (tmp_path / "pairs.csv").write_text(f"source,target\n=SUM(A1),{actors[1]}\n{actors[1]},stranger\n")
    options = ["--nodes", tmp_path / "nodes.csv", "--study", "links", "--horizon", "60d"]
    said = call("fit", tmp_path / "earlier.csv", *options, "--out", tmp_path / "model")
    assert "60 days ahead" in said and "modularity_class" in said.partition("Left out")[2]
    asked = [tmp_path / "model", tmp_path / "later.csv", "--pairs", tmp_path / "pairs.csv"]
    call("predict", *asked, "--out", tmp_path / "scored.csv")
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert scored["source"][0] == "'=SUM(A1)"
    assert scored["probability"].notna().tolist() == [True, False]


def test_a_method_of_ones_own_can_win_and_must_be_named_again(call, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "oracle.py").write_text(ORACLE)
    call("fit", *files, "--study", "behavior", "--method", "oracle:Oracle", "--out", "model")
    assert "--method" in call("predict", "model", *files, "--out", "out.csv", status=2)
    call("predict", "model", *files, "--method", "oracle:Oracle", "--out", "out.csv")
    assert len(pd.read_csv("out.csv"))


@pytest.mark.parametrize("name", ["net.csv", "labels.csv", "link.csv"])
def test_predictions_never_replace_an_input(call, files, model, tmp_path, name):
    os.link(tmp_path / "net.csv", tmp_path / "link.csv")
    before = (tmp_path / name).read_bytes()
    assert "is an input" in call("predict", model, *files, "--out", tmp_path / name, status=2)
    assert (tmp_path / name).read_bytes() == before


def test_bad_requests_exit_2_with_their_cause(call, files, model, tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/model.json").write_text("mine")
    out = ["--out", tmp_path / "out.csv"]
    for cause, arguments in {
        "in the way": ["fit", *files, "--study", "behavior", "--out", tmp_path / "theirs"],
        "is a file": ["fit", *files, "--study", "behavior", "--out", files[0]],
        "time": ["fit", *files, "--study", "closure", "--out", tmp_path / "new"],
        "ties study": ["fit", *files, "--study", "links", "--transfer-from", "slashdot", "--out", model],
        "not a saved model": ["predict", tmp_path, *files, *out],
        "no actor 'nobody'": ["predict", model, *files, "--actor", "nobody", *out],
        "does not score pairs": ["predict", model, *files, "--pairs", files[0], *out],
        ".csv or .parquet": ["predict", model, *files, "--out", tmp_path / "out.xlsx"],
    }.items():
        assert cause in call(*arguments, status=2)
    assert (tmp_path / "theirs/model.json").read_text() == "mine"
    assert not list(tmp_path.glob("out.*"))


def test_without_posix_modules_a_command_works_or_says_to_use_wsl(cli, files, tmp_path):
    read = "net.csv --labels labels.csv"
    working = [
        f"inspect {read}",
        f"fit {read} --study behavior --out model",
        f"predict model {read} --out out.csv",
        "paper --list",
    ]
    refused = [f"run {read} --out out", "demo --out out", "paper --out out", "check"]
    said = cli(*working, *refused, "score . out.csv --study links", start=("-c", LIKE_WINDOWS), cwd=tmp_path)
    statuses = [int(line.split()[1]) for line in said.splitlines() if line.startswith("status")]
    assert statuses == [0] * len(working) + [1] * len(refused) + [2]
    assert said.count("use WSL") == len(refused)
    assert "not the folder of a run" in said

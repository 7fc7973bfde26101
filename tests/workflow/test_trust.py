"""What must hold when a run is repeated, edited, killed or checked."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from tiecast.config.paths import workflow_root


def tables_in(out):
    return {path.name: path.read_bytes() for path in out.glob("net/*/*.csv") if path.name != "timings.csv"}


def stages(output):
    return [line.split()[1] for line in output.splitlines() if line.startswith("  [")]


@pytest.fixture
def editable(tmp_path):
    """A copy of the project, and the environment that makes the command use it."""
    copy = tmp_path / "copy"
    for name in ("src", "scripts", "workflow", "config", "envs"):
        shutil.copytree(workflow_root() / name, copy / name)
    shutil.copy(workflow_root() / "Snakefile", copy)
    return copy / "src" / "tiecast", os.environ | {"PYTHONPATH": str(copy / "src")}


def test_a_killed_run_resumes_to_the_same_tables_and_keeps_others_out(cli, behavior_run, small, tmp_path):
    cli(*behavior_run, "--out", tmp_path / "clean", "--cores", 2)
    shuffled = small["events"][["source", "target"]].sample(frac=1, random_state=0)
    shuffled.to_csv(tmp_path / "net.csv", index=False)
    arguments = [*behavior_run, "--out", tmp_path / "out", "--cores", 1]
    victim = subprocess.Popen([sys.executable, "-m", "tiecast", *map(str, arguments)], start_new_session=True)
    try:
        while not (tmp_path / "out/logs/net/behavior/conclude_study.log").exists():
            assert victim.poll() is None
            time.sleep(0.02)
        os.killpg(victim.pid, signal.SIGSTOP)
        assert "Another run is using" in cli(*arguments, status=1)
    finally:
        os.killpg(victim.pid, signal.SIGKILL)
        victim.wait()
    assert stages(cli(*arguments))[0] == "Predict"
    assert tables_in(tmp_path / "out") == tables_in(tmp_path / "clean") != {}


def test_edits_rerun_what_depends_on_them_and_the_check_sees_a_broken_method(
    cli, behavior_run, editable, tmp_path
):
    library, environment = editable
    out = tmp_path / "out"

    def rerun():
        return stages(cli(*behavior_run, "--out", out, env=environment))

    def edit(module, old, new):
        text = (library / module).read_text()
        assert old in text
        (library / module).write_text(text.replace(old, new))

    rerun()
    edit("factorgraph/model.py", "import ", "import  ")
    assert rerun() == []
    edit("report/figures/base.py", '"font.size": 9', '"font.size": 10')
    assert sorted(rerun()) == ["Draw", "Summarise", "Write"]
    assert "agree with the reference" in cli("check", "--reference", out, env=environment)
    edit("studies/behavior/decisions.py", "remaining.argmax", "remaining.argmin")
    moved = cli("check", "--reference", out, env=environment, status=1)
    assert "net/behavior/metrics.csv, EdgeCluster / paper / 80% labelled / micro_f1: value was" in moved


def test_an_input_replaced_by_an_older_file_is_noticed_and_stale_results_go(
    cli, behavior_run, small, tmp_path
):
    out = tmp_path / "out"
    cli(*behavior_run, "--out", out)
    (out / "net/behavior/notes.txt").write_text("mine")
    small["events"][["source", "target"]].head(700).to_csv(tmp_path / "net.csv", index=False)
    os.utime(tmp_path / "net.csv", (0, 0))
    assert stages(cli(*behavior_run[:-1], "links", "--out", out))[0] == "Convert"
    assert len(pd.read_parquet(out / "work/net/network/events.parquet")) == 700
    assert not list(out.glob("net/behavior/**/*.csv"))
    assert (out / "net/behavior/notes.txt").read_text() == "mine"

"""What must hold when a run is repeated, edited, interrupted, killed, divided or checked."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from tiecast.runtime.atomic import read_json, write_json

METHOD = """
from zlib import crc32

from rule import SIGN

class Mine:
    def score(self, network, queries):
        return [SIGN * crc32(text.encode()) for text in queries["node"] + queries["label"]]
"""
RUN = ["run", "net.csv", "--labels", "labels.csv", "--method", "mine:Mine", "--export-splits", "--out", "out"]
BEHAVIOR = [*RUN, "--study", "behavior"]


def tables_in(out):
    return {path.name: path.read_bytes() for path in out.glob("net/*/*.csv") if path.name != "timings.csv"}


@pytest.fixture(scope="module")
def first_run(cli, small, tmp_path_factory):
    """The folder of a user who has run a method of their own, and a copy of it as it then was."""
    folder, kept = tmp_path_factory.mktemp("user"), tmp_path_factory.mktemp("kept") / "copy"
    small["events"][["source", "target"]].to_csv(folder / "net.csv", index=False)
    small["labels"].to_csv(folder / "labels.csv", index=False)
    (folder / "mine.py").write_text(METHOD)
    (folder / "rule.py").write_text("SIGN = 1\n")
    cli(*BEHAVIOR, cwd=folder)
    return folder, shutil.copytree(folder, kept)


@pytest.fixture
def out(first_run, monkeypatch):
    """That run's results, as new, with the user's folder as the working directory."""
    folder, kept = first_run
    shutil.rmtree(folder)
    monkeypatch.chdir(shutil.copytree(kept, folder))
    return folder / "out"


def started(arguments, until):
    command = [sys.executable, "-m", "tiecast", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, start_new_session=True, text=True, **pipes)
    while not until.exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    return process


def test_an_interrupted_then_killed_run_resumes_to_the_same_tables_in_any_number_of_shards(cli, out, stages):
    expected = tables_in(out)
    shutil.rmtree(out)
    pd.read_csv("net.csv").sample(frac=1, random_state=0).to_csv("net.csv", index=False)
    arguments = [*BEHAVIOR, "--cores", "1", "--", "--config", "shards=3"]
    interrupted = started(arguments, until=out / "logs/net/split_snapshots.log")
    os.killpg(interrupted.pid, signal.SIGINT)
    said = interrupted.communicate(timeout=60)[0]
    assert interrupted.returncode == 130 and "The same command resumes" in said and "failed" not in said
    killed = started(arguments, until=out / "logs/net/behavior/conclude_study.log")
    try:
        os.killpg(killed.pid, signal.SIGSTOP)
        assert "Another run is using" in cli(*arguments, status=1)
    finally:
        os.killpg(killed.pid, signal.SIGKILL)
        killed.communicate()
    assert not [stage for stage in stages(cli(*arguments)) if stage.startswith(("Convert", "Test", "Fit"))]
    assert len(list(out.glob("work/net/answers/behavior/*"))) == 3
    assert tables_in(out) == expected != {}


def test_deleted_results_come_back_and_nothing_is_tested_again(cli, out, stages):
    lost = [out / "net/behavior/figures/comparison.png", out / "net/behavior/splits/0-queries.csv"]
    contents = [path.read_bytes() for path in lost]
    for path in [*lost, out / "report.html"]:
        path.unlink()
    redone = {stage.split()[0] for stage in stages(cli(*BEHAVIOR))}
    assert redone == {"Draw", "Export", "Write"}
    assert [path.read_bytes() for path in lost] == contents and (out / "report.html").exists()
    assert stages(cli(*BEHAVIOR)) == []
    (out / "net/behavior/selection.csv").unlink()
    assert (
        "rule conclude_study" in (planned := cli(*BEHAVIOR, "--", "-n")) and "rule fit_model" not in planned
    )


def test_editing_a_module_of_ones_own_shows_in_the_check_and_reruns_its_jobs(cli, call, out, stages):
    queries = pd.concat(map(pd.read_parquet, out.glob("net/behavior/splits/*-queries.parquet")))
    queries.assign(score=1).to_csv("scores.csv", index=False)
    call("score", out, "scores.csv", "--study", "behavior")
    record = read_json(out / "summary/run.json")
    write_json(out / "summary/run.json", record | {"versions": record["versions"] | {"numpy": "1.0"}})
    Path("rule.py").write_text("SIGN = -1\n")

    moved = cli("check", "--reference", out, cwd=out, status=1)
    lines = [line for line in moved.splitlines() if line.startswith("net/")]
    assert any(line.startswith("net/behavior/metrics.csv, Mine / strict") for line in lines)
    assert not any(line.startswith("net/behavior/metrics.csv, Stacked") for line in lines)
    assert f"numpy {record['versions']['numpy']} in place of 1.0" in moved

    redone = stages(cli(*BEHAVIOR))
    assert "Fit the behavior model on net" in redone and "Convert net" not in redone
    assert not list(out.glob("net/behavior/yours/*.csv"))


def test_an_input_replaced_by_an_older_file_is_noticed_and_stale_results_go(cli, out, stages):
    (out / "net/behavior/notes.txt").write_text("mine")
    pd.read_csv("net.csv").head(700).to_csv("net.csv", index=False)
    os.utime("net.csv", (0, 0))
    assert stages(cli("run", "net.csv", "--study", "links", "--out", "out"))[0] == "Convert net"
    assert read_json(out / "work/net/network/dataset.json")["counts"]["events"] == 700
    left = [path.name for path in out.glob("net/behavior/**/[!.]*") if path.is_file()]
    assert left == ["notes.txt"]


def test_a_run_whose_work_folder_was_deleted_is_still_ours(cli, out):
    shutil.rmtree(out / "work")
    assert "rule write_report" in cli(*BEHAVIOR, "--top", 1, "--", "-n")

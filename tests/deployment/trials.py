"""What the opt-in scripts beside this file share. docs/running.md says what each needs."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

import tiecast

CHECKOUT = Path(__file__).resolve().parents[2]
TIECAST = [sys.executable, "-m", "tiecast"]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
ISOLATED = "TIECAST_TEST_ISOLATED"


def isolate(*namespaces):
    """Start this script again in namespaces of its own, so that its mounts and processes end with it."""
    if ISOLATED not in os.environ:
        command = ["unshare", "--mount", "--pid", "--mount-proc", "--kill-child", *namespaces]
        os.execvpe("unshare", [*command, sys.executable, *sys.argv], os.environ | {ISOLATED: "1"})


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def small_run(folder):
    """Write a small network into `folder`, and return the arguments of the quickest whole run on it."""
    network = tiecast.demo_network(n_actors=120, n_links=900, n_groups=3)
    edges, labels = folder / "my net.csv", folder / "labels.csv"
    pd.DataFrame({end: network.ids[network.events[end]] for end in ("source", "target")}).to_csv(
        edges, index=False
    )
    network.labels.assign(node=network.ids[network.labels["node"]]).to_csv(labels, index=False)
    return ["run", edges, "--labels", labels, "--study", "behavior"]


def tables_in(out):
    """Every table of a run, as text, without its timings."""
    return {
        str(path.relative_to(out)): pd.read_csv(path, dtype=str)
        .drop(columns="seconds", errors="ignore")
        .to_csv()
        for path in out.glob("[!.]*/**/*.csv")
    }


def assert_same_tables(out, expected):
    ours, theirs = tables_in(out), tables_in(expected)
    different = sorted(name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name))
    assert theirs
    assert not different, f"These tables differ: {different}"
    return len(ours)

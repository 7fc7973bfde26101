"""Run the demo and a network of one's own through a real one-node Slurm, and compare with local runs.

Needs root, Debian's slurmctld, slurmd, slurm-client, munge and iproute2, and the `slurm` extra.
The cluster lives in namespaces of its own: no port is opened to others, and /etc/slurm is only covered.
"""

import argparse
import json
import os
import subprocess
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from trials import CHECKOUT, SNAKEMAKE, TIECAST, assert_same_tables, isolate, run, small_run

from tiecast.config.layout import Layout

CONFIG = """\
ClusterName=tiecast
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
MinJobAge=43200
NodeName=localhost CPUs=8 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
"""
PROFILE = CHECKOUT / "workflow/profiles/slurm"
WITHOUT_ACCOUNTING = ["--slurm-status-command", "squeue", "--slurm-no-account"]
IMPATIENT = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]


def start_cluster(home):
    (home / "etc").mkdir(parents=True)
    (home / "etc/slurm.conf").write_text(CONFIG.format(home=home))
    run("mount", "--bind", home / "etc", "/etc/slurm")
    run("hostname", "localhost")
    run("ip", "link", "set", "lo", "up")
    run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    run("mungekey", "--create", "--keyfile", home / "munge.key")
    files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "log", "pid", "seed")]
    # munged wants its socket within every user's reach, and this folder is private.
    run("munged", "--force", f"--socket={home}/munge.socket", *files)
    daemons = [subprocess.Popen([name, "-D"], stderr=subprocess.DEVNULL) for name in ("slurmctld", "slurmd")]
    deadline = time.monotonic() + 60
    while "idle" not in subprocess.getoutput("sinfo"):
        assert time.monotonic() < deadline, "".join(log.read_text() for log in home.glob("*.log"))
        time.sleep(0.5)
    return daemons


def submitted_jobs():
    return run("squeue", "--noheader", "--states=all", "--format=%T %c %k").splitlines()


def check_own_network(folder):
    command = [*TIECAST, *small_run(folder)]
    run(*command, "--out", folder / "own-local")
    run(*command, "--out", folder / "own run", "--", "--profile", "slurm", *WITHOUT_ACCOUNTING, *IMPATIENT)
    shards = [job for job in submitted_jobs() if job.startswith("COMPLETED 4 rule_classify_behavior")]
    ranges = [job for job in submitted_jobs() if job.startswith("COMPLETED 4 rule_apply_model")]
    assert len(shards) == len(ranges) == 4, submitted_jobs()
    print(f"tiecast run: {assert_same_tables(folder / 'own run', folder / 'own-local')} tables are identical")


def check_demo(folder):
    snakemake = [*SNAKEMAKE, "--snakefile", CHECKOUT / "Snakefile", "--directory"]
    before = len(submitted_jobs())
    run(*snakemake, folder / "cluster", "--profile", PROFILE, *WITHOUT_ACCOUNTING, *IMPATIENT)
    jobs = len(submitted_jobs()) - before
    assert len(list((folder / "cluster").rglob("scores.json"))) == 20 < jobs
    run(*snakemake, folder / "local", "--cores", "all")
    tables = assert_same_tables(folder / "cluster/results", folder / "local/results")
    print(f"demo: {jobs} Slurm jobs, and {tables} tables are identical")


def kill_first(rule):
    """Kill a job of that rule once it is at work, as a failing node would. Returns its number."""
    while True:
        for line in run("squeue", "--noheader", "--states=running", "--format=%i %k").splitlines():
            if (job := line.split())[1].startswith(f"rule_{rule}"):
                time.sleep(2)
                run("scancel", "--signal=KILL", "--full", job[0])
                return job[0]
        time.sleep(0.2)


def check_killed_job(folder):
    """A test of over a million pairs is divided by ranges of actors, as the predictions are."""
    links = {
        "test_pairs": 3_000_000,
        "test_intervals": 1,
        "training_intervals": 1,
        "ratios": [],
        "methods": [],
    }
    dataset = {
        "source": {"synthetic": {"n_actors": 4000, "n_links": 24_000}},
        "studies": ["links"],
        "links": links,
    }
    (config := folder / "ranges.json").write_text(
        json.dumps({"explore": False, "datasets": {"ranges": dataset}})
    )
    snakemake = [*SNAKEMAKE, "--snakefile", CHECKOUT / "Snakefile", "--configfile", config, "--directory"]
    killed = []
    Thread(target=lambda: killed.append(kill_first("score_tests")), daemon=True).start()
    run(*snakemake, folder / "killed", "--profile", PROFILE, *WITHOUT_ACCOUNTING, *IMPATIENT)
    states = Counter(job.split()[0] for job in submitted_jobs() if " rule_score_tests" in job)
    assert killed and states.pop("COMPLETED") == 4 and states.total() == 1, submitted_jobs()
    ranges = Layout(folder / "killed/results").ranges("ranges", "links", 0).parents[1]
    assert len(list(ranges.glob("*/*.parquet"))) == 4
    run(*snakemake, folder / "whole", "--cores", "all")
    tables = assert_same_tables(folder / "killed/results", folder / "whole/results")
    print(f"four ranges of actors, with one job {next(iter(states)).lower()}: {tables} tables are identical")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    checks = {"run": check_own_network, "demo": check_demo, "killed": check_killed_job}
    parser.add_argument("--only", choices=checks)
    only = parser.parse_args().only
    isolate("--net", "--uts")
    for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_"))]:
        del os.environ[name]
    with TemporaryDirectory() as scratch:
        daemons = start_cluster(Path(scratch) / "slurm")
        try:
            for name in [only] if only else checks:
                checks[name](Path(scratch))
        finally:
            for daemon in daemons:
                daemon.terminate()
                daemon.wait()
